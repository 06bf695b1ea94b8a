package check

import (
	"maps"
	"slices"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// The builder shares equal nodes and folds constants, so a node does not identify a variable. Each value of a variable
// that grad names is therefore held by a Watch, from its assignment until the function is finished.

// interest is why a name is watched.
type interest uint8

const (
	passed interest = iota + 1 // to a parameter that is watched
	named                      // by grad
)

// watchlist has the names that the text of a function or a formula may differentiate by.
type watchlist struct {
	differentiates bool // itself, or in a function that it calls
	variables      map[string]interest
	consts         map[string]interest // for the functions that it calls too
}

func note(names *map[string]interest, name string, why interest) {
	if *names == nil {
		*names = map[string]interest{}
	}
	(*names)[name] = max((*names)[name], why)
}

func (c *checker) watchlistOf(decl *syntax.Func) *watchlist {
	if w := c.watchlists[decl]; w != nil {
		return w
	}
	w := &watchlist{}
	c.watchlists[decl] = w
	syntax.Calls(decl.Body, func(x *syntax.Call) { c.noteCall(w, x) })
	if w.differentiates {
		local := map[string]bool{}
		for _, param := range decl.Params {
			local[param.Name] = true
		}
		c.walkAssigned(decl.Body, func(name string) { local[name] = true })
		c.noteConsts(w, local)
	}
	return w
}

func (c *checker) noteConsts(w *watchlist, local map[string]bool) {
	for name, why := range w.variables {
		if c.consts[name] != nil && !local[name] {
			note(&w.consts, name, why)
		}
	}
}

func (c *checker) noteCall(w *watchlist, x *syntax.Call) {
	var params []*syntax.Param
	callee, why := &watchlist{}, passed
	if decl := c.funcs[x.Name]; decl != nil {
		params, callee = decl.Params, c.watchlistOf(decl)
	} else if x.Name == "grad" || x.Name == "GRAD" {
		params, why = opcode.Lookup(x.Name)[0].Definition().Params, named
		callee = &watchlist{differentiates: true, variables: map[string]interest{params[1].Name: named}}
	}
	if !callee.differentiates {
		return
	}
	w.differentiates = true
	c.at(x)
	c.Spend(len(callee.consts) + bindingSteps(params, len(x.Args)))
	for name, why := range callee.consts {
		note(&w.consts, name, why)
	}
	places, _ := syntax.Bind(params, false, x.Labels()) // the call itself reports a fault
	for i, place := range places {
		if name, ok := x.Args[i].Value.(*syntax.Ident); ok && callee.variables[params[place].Name] != 0 {
			note(&w.variables, name.Name, why)
		}
	}
}

// watchFormula prepares for the gradients in an expression that stands alone.
func (c *checker) watchFormula(x syntax.Expr, params []*syntax.Param) {
	w := &watchlist{}
	syntax.CallsIn(func(call *syntax.Call) { c.noteCall(w, call) }, x)
	c.noteConsts(w, nil)
	c.startWatching(w, params)
}

// startWatching prepares for the gradients of the current scope, whose parameters are bound.
func (c *checker) startWatching(w *watchlist, params []*syntax.Param) {
	if c.scope.watched = w.variables; !w.differentiates {
		return
	}
	if c.gradients == nil {
		c.gradients = newGradients(c)
		for _, name := range slices.Sorted(maps.Keys(w.consts)) {
			if k := c.consts[name]; !c.IsConditional() {
				c.constants[k] = c.watch(name, c.useConstant(k), w.consts[name])
			}
		}
	}
	for _, p := range params {
		if why := w.variables[p.Name]; why != 0 {
			v := c.watch(p.Name, c.scope.vars[p.Name].Value, why)
			c.scope.vars[p.Name], c.gradients.parameters[v.Node] = plainValue(v), true
		}
	}
}

// watch gives a float a node of its own. The 3 of x = 3 counts as one, if grad names x.
func (c *checker) watch(name string, v infer.Value, why interest) infer.Value {
	if why == named && v.Untyped && v.Elem() == tensor.Int {
		v = c.Float(v)
	}
	if why != 0 && v.Node.Type.IsFloat() {
		v.Node = c.b.Watch(v.Node, "", 0)
		v.Node.Name = name
	}
	return v
}

// withoutWatches rebuilds a finished function, which shares and folds what the watches kept apart.
func withoutWatches(f *graph.Func) *graph.Func {
	return graph.Rewrite(f, func(b *graph.Builder, old *graph.Node, args []*graph.Node) *graph.Node {
		switch old.Op {
		case graph.Watch:
			return args[0]
		case graph.Pow:
			return b.Power(args[0], args[1])
		case graph.Const:
			n := b.Const(old.Value)
			n.Text = old.Text
			return n
		}
		return nil
	})
}
