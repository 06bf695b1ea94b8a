package check

import (
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// loop builds a While, for which first is the initial condition, or a For, for which it is the trip count. iterate
// checks the body once the loop-carried variables are set. It takes a For's index, and returns a While's next condition.
//
// Types are found by iterating to a fixed point: it first assumes that each variable keeps its type and shape, and
// checks the body again whenever that widens one.
func (c *checker) loop(s syntax.Stmt, op graph.Op, first *graph.Node, iterate func(index *graph.Node) []*graph.Node) {
	names := c.assigned(s)
	before := c.values(names)
	var vars []phiVar
	for i, v := range before {
		if v.Node != nil {
			vars = append(vars, phiVar{names[i], c.NewPhi(v.Value)})
		}
	}
	var body *graph.Block
	for converged := false; !converged; c.restore(names, before) {
		c.at(s)
		c.Open()
		var index *graph.Node
		if op == graph.For {
			index = c.b.Param(graph.Scalar(tensor.Int))
			c.AssumeSize(index)
		}
		c.unflatten(vars, c.b.Param)
		c.hideUnset(names)
		start := c.carried(vars)
		var nextCond []*graph.Node
		c.Tentatively(func() bool {
			nextCond = iterate(index)
			c.at(s)
			c.requireSameLists(names, before)
			converged = c.widen(vars, start)
			return converged
		})
		body = c.Close(append(nextCond, c.flatten(vars, c.scope.vars)...)...)
	}
	control := c.b.Control(op, append([]*graph.Node{first}, c.flatten(vars, c.scope.vars)...), body)
	for _, name := range names {
		c.markUnset(name)
	}
	c.extract(vars, control)
}

// hideUnset stops a loop from reading a const, or asking about a variable, that it goes on to assign.
// The answer would hold for the first iteration only.
func (c *checker) hideUnset(names []string) {
	for _, name := range names {
		if _, isSet := c.scope.vars[name]; !isSet {
			c.markUnset(name)
		}
	}
}

// requireSameLists fails if an iteration has put something else in place of a list, which no loop carries.
func (c *checker) requireSameLists(names []string, before []value) {
	for i, v := range before {
		if v.isList && !c.scope.vars[names[i]].isList {
			c.Fail(listIsFixed)
		}
	}
}

func (c *checker) carried(vars []phiVar) []value {
	values := make([]value, len(vars))
	for i, m := range vars {
		values[i] = c.lookup(m.name)
	}
	return values
}

// widen merges the values at the end of an iteration into the phis, and reports whether none of their types changed.
func (c *checker) widen(vars []phiVar, start []value) (converged bool) {
	converged = true
	for i, v := range c.carried(vars) {
		ok, changed := c.MergeIteration(&vars[i].Phi, v.Value)
		if !ok {
			c.Fail("%s", typeMismatch(vars[i].name, start[i], v))
		}
		converged = converged && !changed
	}
	return converged
}

func (c *checker) whileLoop(s *syntax.While) {
	c.loop(s, graph.While, c.condition(s.Cond), func(*graph.Node) []*graph.Node {
		c.block(s.Body)
		return []*graph.Node{c.condition(s.Cond)}
	})
}

// forLoop checks a for, or a parfor, which runs in the same order.
func (c *checker) forLoop(s *syntax.For) {
	from, to, step := c.loopBound(s.From), c.loopBound(s.To), c.Literal(tensor.Scalar(1))
	if s.Step != nil {
		step = c.loopBound(s.Step)
		c.Assert(c.Cell(graph.NotEqual, step, c.Literal(tensor.Scalar(0))).Node, "the step of a loop cannot be 0")
	}
	c.at(s)
	count := c.TripCount(from, to, step)
	if c.unrolled[s] && count.Op == graph.Const {
		c.unroll(s, from, step, count.Value.Int())
		return
	}
	c.loop(s, graph.For, count, func(index *graph.Node) []*graph.Node {
		c.loops[index] = countedLoop{s, count}
		c.Counting(index, count, func() {
			c.set(s.Var.Name, c.Term(from, step, index))
			c.block(s.Body)
		})
		return nil
	})
}

func (c *checker) loopBound(x syntax.Expr) infer.Value {
	v := c.operand(x)
	c.at(x)
	c.RequireNumbers(v)
	return c.Unsized(c.Scalar(v, "the range of a loop"))
}
