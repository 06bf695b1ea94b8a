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

// watchReason is why a name is watched.
type watchReason uint8

const (
	passedToWatched watchReason = iota + 1 // to a parameter that is watched
	namedByGrad                            // by grad
)

// watchlist has the names that the text of a function or a formula may differentiate by.
type watchlist struct {
	differentiates bool // itself, or in a function that it calls
	variables      map[string]watchReason
	consts         map[string]watchReason // for the functions that it calls too
}

func addWatch(names *map[string]watchReason, name string, reason watchReason) {
	if *names == nil {
		*names = map[string]watchReason{}
	}
	(*names)[name] = max((*names)[name], reason)
}

func (c *checker) watchlistOf(decl *syntax.Func) *watchlist {
	if w := c.watchlists[decl]; w != nil {
		return w
	}
	w := &watchlist{}
	c.watchlists[decl] = w
	syntax.Calls(decl.Body, func(x *syntax.Call) { c.watchCall(w, x) })
	if w.differentiates {
		local := map[string]bool{}
		for _, param := range decl.Params {
			local[param.Name] = true
		}
		c.walkAssigned(decl.Body, func(name string) { local[name] = true })
		c.watchConsts(w, local)
	}
	return w
}

func (c *checker) watchConsts(w *watchlist, local map[string]bool) {
	for name, reason := range w.variables {
		if c.consts[name] != nil && !local[name] {
			addWatch(&w.consts, name, reason)
		}
	}
}

func (c *checker) watchCall(w *watchlist, x *syntax.Call) {
	var params []*syntax.Param
	callee, reason := &watchlist{}, passedToWatched
	if decl := c.funcs[x.Name]; decl != nil && x.Namespace == "" {
		params, callee = decl.Params, c.watchlistOf(decl)
	} else if x.Name == "grad" || x.Name == "GRAD" {
		params, reason = opcode.Lookup(x.Name)[0].Definition().Params, namedByGrad
		callee = &watchlist{differentiates: true, variables: map[string]watchReason{params[1].Name: namedByGrad}}
	}
	if !callee.differentiates {
		return
	}
	w.differentiates = true
	c.at(x)
	c.Spend(len(callee.consts) + bindingSteps(params, len(x.Args)))
	for name, reason := range callee.consts {
		addWatch(&w.consts, name, reason)
	}
	positions, _ := syntax.Bind(params, false, x.Labels()) // checking the call reports any error
	for i, position := range positions {
		if name, ok := x.Args[i].Value.(*syntax.Ident); ok && callee.variables[params[position].Name] != 0 {
			addWatch(&w.variables, name.Name, reason)
		}
	}
}

// watchFormula prepares for the gradients in an expression that stands alone.
func (c *checker) watchFormula(x syntax.Expr, params []*syntax.Param) {
	w := &watchlist{}
	syntax.CallsIn(func(call *syntax.Call) { c.watchCall(w, call) }, x)
	c.watchConsts(w, nil)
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
		if reason := w.variables[p.Name]; reason != 0 {
			v := c.watch(p.Name, c.scope.vars[p.Name].Value, reason)
			c.scope.vars[p.Name], c.gradients.parameters[v.Node] = plainValue(v), true
		}
	}
}

// watch wraps a float in a Watch node. An untyped integer, as in x = 3, becomes a float first if grad names x.
func (c *checker) watch(name string, v infer.Value, reason watchReason) infer.Value {
	if reason == namedByGrad && v.Untyped && v.Elem() == tensor.Int {
		v = c.Float(v)
	}
	if reason != 0 && v.Elem().IsFloat() {
		v.Node = c.b.Watch(v.Node, "", 0)
		v.Node.Name = name
	}
	return v
}

// withoutWatches rebuilds a finished function without its Watch nodes, so that the CSE and folding they blocked happen.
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
