package check

import (
	"fmt"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

func (c *checker) condition(x syntax.Expr) *graph.Node {
	v := c.operand(x)
	c.at(x)
	return c.Convert(c.Scalar(v, "a condition"), tensor.Bool).Node
}

// values returns the current values of variables. That of an unset variable has no node.
func (c *checker) values(names []string) []value {
	values := make([]value, len(names))
	for i, name := range names {
		values[i] = c.scope.vars[name]
	}
	return values
}

// restore undoes the assignments since values was called.
func (c *checker) restore(names []string, values []value) {
	for i, name := range names {
		if c.scope.vars[name] = values[i]; values[i].Node == nil && values[i].errMsg == "" {
			delete(c.scope.vars, name)
		}
	}
}

// phiVar is a variable whose value comes from one of two places: two branches, or before a loop and its last iteration.
type phiVar struct {
	name string
	infer.Phi
}

func typeMismatch(name string, x, y value) string {
	return fmt.Sprintf("%s must keep one type through a loop or a branch, but is %s and then %s", name, x.Value, y.Value)
}

// flatten lists the nodes that stand for the variables.
func (c *checker) flatten(vars []phiVar, values map[string]value) (nodes []*graph.Node) {
	for _, m := range vars {
		nodes = append(nodes, c.Flatten(m.Phi, values[m.name].Value)...)
	}
	return nodes
}

// unflatten sets the variables from nodes that next makes, in the order of flatten.
func (c *checker) unflatten(vars []phiVar, next func(graph.Type) *graph.Node) {
	for _, m := range vars {
		c.set(m.name, c.Unflatten(m.Phi, next))
	}
}

// extract sets the variables from the results of control flow.
func (c *checker) extract(vars []phiVar, control *graph.Node) {
	i := -1
	c.unflatten(vars, func(t graph.Type) *graph.Node {
		i++
		return c.b.Extract(control, i, t)
	})
}

func (c *checker) markUnset(name string) {
	c.scope.vars[name] = value{errMsg: name + " is not assigned on every path that leads here"}
}

// branch checks an if. With a constant condition only one side is checked, which lets a recursion end.
func (c *checker) branch(s *syntax.If) {
	test, sides := c.condition(s.Cond), [2][]syntax.Stmt{s.Then, s.Else}
	if test.Op == graph.Const {
		if test.Value.Bool() {
			c.block(s.Then)
		} else {
			c.block(s.Else)
		}
		return
	}
	names := c.assigned(s)
	before := c.values(names)
	var blocks [2]*graph.Block
	var after [2]map[string]value
	for i, stmts := range sides {
		c.Open()
		c.block(stmts)
		blocks[i], after[i] = c.Close(), make(map[string]value, len(names))
		for _, name := range names {
			after[i][name] = c.scope.vars[name]
		}
		c.restore(names, before)
	}
	c.at(s)
	vars := c.mergeBranches(names, after)
	for i, block := range blocks {
		c.b.Reopen(block)
		c.b.Close(c.flatten(vars, after[i])...)
	}
	c.extract(vars, c.b.Control(graph.If, []*graph.Node{test}, blocks[:]...))
}

// mergeBranches returns the variables that get a phi after an if. The others that it assigns become unusable.
func (c *checker) mergeBranches(names []string, after [2]map[string]value) (vars []phiVar) {
	for _, name := range names {
		x, y := after[0][name], after[1][name]
		if x.Node == nil || y.Node == nil {
			c.markUnset(name)
		} else if m := (phiVar{name, c.NewPhi(x.Value)}); c.Merge(&m.Phi, y.Value) {
			vars = append(vars, m)
		} else {
			c.scope.vars[name] = value{errMsg: typeMismatch(name, x, y)}
		}
	}
	return vars
}
