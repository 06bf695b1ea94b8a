package check

import (
	"slices"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/source"
)

// A for loop is unrolled only if a read needs its variable to be a constant. The checker learns that when it reaches
// the read, which may be many calls deep, so it marks the loop and checks the declaration again.

// retry is the panic that abandons an attempt at a declaration.
type retry struct {
	// needsCaller says that the read at pos depends on the function's own parameters. Otherwise loops were marked.
	needsCaller bool
	pos         source.Pos
}

// readSite is a read in a function, or in one that it calls.
type readSite struct {
	function string
	pos      source.Pos
}

// countedLoop is a for loop that is being checked, and is not unrolled.
type countedLoop struct {
	*syntax.For
	count *graph.Node
}

// attempt runs check with a new checker, until it marks no more loops. If it needs a caller, attempt returns why.
func (p *plan) attempt(check func(*checker)) *retry {
	for {
		if r := p.attemptOnce(check); r == nil || r.needsCaller {
			return r
		}
	}
}

func (p *plan) attemptOnce(check func(*checker)) (r *retry) {
	depth := p.depth
	defer func() {
		if cause := recover(); cause != nil {
			if r, _ = cause.(*retry); r == nil {
				panic(cause)
			}
			p.depth = depth
		}
	}()
	check(p.newChecker())
	return nil
}

// functions checks each function for any arguments. It leaves out one that computes a key from its parameters, if the
// plan calls it with constants: that one is only inlined.
func (p *plan) functions(decls []*syntax.Func) []*graph.Func {
	funcs, postponed := make([]*graph.Func, len(decls)), make([]*retry, len(decls))
	for i, decl := range decls {
		postponed[i] = p.attempt(func(c *checker) {
			c.mayPostpone = true
			funcs[i] = c.function(decl)
		})
	}
	for i, decl := range decls {
		if r := postponed[i]; r != nil && !p.inlinedReads[readSite{decl.Name, r.pos}] {
			p.attempt(func(c *checker) { funcs[i] = c.function(decl) })
		}
	}
	return slices.DeleteFunc(funcs, func(f *graph.Func) bool { return f == nil })
}

// retryIfConstant abandons the attempt if the scalars are computed from nothing but constants, the variables of for
// loops over such bounds, and the function's parameters.
func (c *checker) retryIfConstant(scalars []*graph.Node) {
	var loops []*syntax.For
	seen, needsCaller := map[*graph.Node]bool{}, false
	for len(scalars) > 0 {
		n := scalars[len(scalars)-1]
		if scalars = scalars[:len(scalars)-1]; seen[n] {
			continue
		}
		seen[n] = true
		c.Spend(1)
		switch loop, isIndex := c.loops[n]; {
		case isIndex:
			loops, scalars = append(loops, loop.For), append(scalars, loop.count)
		case c.params[n]:
			needsCaller = true
		case n.Op.IsCellwise() && n.Type.IsScalar():
			scalars = append(scalars, n.Args...)
		case n.Op != graph.Const:
			return
		}
	}
	if needsCaller {
		if c.mayPostpone {
			panic(&retry{needsCaller: true, pos: c.b.Pos})
		}
		return
	}
	marked := len(c.unrolled)
	for _, loop := range loops {
		c.unrolled[loop] = true
	}
	if len(c.unrolled) > marked {
		panic(&retry{})
	}
}

// unroll checks the body of a for loop once for each iteration. As in any loop, a variable that it is the first to
// assign belongs to one iteration.
func (c *checker) unroll(s *syntax.For, from, step infer.Value, count int) {
	c.Spend(min(max(count, 0), 1<<28)) // all at once, so that a huge loop is refused before it reads anything
	local := slices.DeleteFunc(c.assigned(s), func(name string) bool {
		v := c.scope.vars[name]
		return v.Node != nil || v.isList
	})
	forget := func() {
		c.Spend(len(local))
		for _, name := range local {
			c.markUnset(name)
		}
	}
	forget()
	for i := range count {
		c.at(s)
		c.set(s.Var.Name, c.Term(from, step, c.b.Int(i)))
		c.block(s.Body)
		forget()
	}
}
