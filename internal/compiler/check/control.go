package check

import (
	"fmt"

	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/internal/syntax"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func (c *checker) condition(x syntax.Expr) *graph.Node {
	v := c.operand(x)
	c.at(x)
	return c.convert(c.scalar(v, "a condition"), tensor.Bool).node
}

func (c *checker) open() {
	if c.branches++; c.branches > syntax.MaxNesting {
		c.failWith(status.OutOfMemory, "blocks nest more than %d deep once calls are inlined", syntax.MaxNesting)
	}
	c.b.Open()
}

func (c *checker) close(results ...*graph.Node) *graph.Block {
	c.branches--
	return c.b.Close(results...)
}

// values returns what the variables hold. One that is not set gives no node.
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
		if c.scope.vars[name] = values[i]; values[i].node == nil && values[i].fault == "" {
			delete(c.scope.vars, name)
		}
	}
}

// merged is a variable whose value comes from one of two places: two branches, or before a loop and its last iteration.
type merged struct {
	name   string
	kind   value // without a node
	t      graph.Type
	varies [2]bool // whether the rows, and the columns, are a value of their own
	cells  valueRange
}

func (c *checker) newMerged(name string, v value) merged {
	return merged{name: name, kind: v.with(nil), t: v.node.Type, cells: c.mergedRange(v)}
}

// mergedRange is the range of v, as far as a variable that is merged needs it.
func (c *checker) mergedRange(v value) valueRange {
	if v.untyped || v.elem() == tensor.Int || c.isCount(v) {
		return c.rangeOf(v.node)
	}
	return valueRange{}
}

// admit widens m to hold v as well. It reports false if no one type holds both.
func (c *checker) admit(m *merged, v value) bool {
	isNumber := func(t graph.Type) bool { return t.IsFloat() || t.Elem == tensor.Int }
	yields := func(kind value, from, to graph.Type) bool {
		return kind.untyped && isNumber(to) && (to.IsFloat() || !from.IsFloat())
	}
	cells := m.cells.union(c.mergedRange(v))
	switch t := v.node.Type; {
	case m.kind.matrix != v.matrix && (!t.IsScalar() || !m.t.IsScalar() || m.varies != [2]bool{}):
		return false
	case cells.content == integers && cells.bound > exactInF32 && (t.Elem == tensor.Float32 || m.t.Elem == tensor.Float32):
		m.t.Elem, m.kind.untyped = tensor.Float64, true // a count gives no integer its type
	case t.Elem == m.t.Elem:
		m.kind.untyped = m.kind.untyped && v.untyped
	case yields(v, t, m.t):
	case yields(m.kind, m.t, t):
		m.t.Elem, m.kind.untyped = t.Elem, v.untyped
	default:
		return false
	}
	if m.kind.matrix, m.cells = m.kind.matrix || v.matrix, cells; !m.kind.untyped && cells.content == someIntegers {
		m.cells = valueRange{}
	}
	m.varies = [2]bool{m.varies[0] || v.rows() != m.t.Rows, m.varies[1] || v.cols() != m.t.Cols}
	return true
}

func twoTypes(name string, x, y value) string {
	return fmt.Sprintf("%s must keep one type through a loop or a branch, but is %s and then %s", name, describe(x), describe(y))
}

// flatten lists the nodes that stand for the variables: the sizes that vary, each before its matrix.
func (c *checker) flatten(vars []merged, values map[string]value) (nodes []*graph.Node) {
	for _, m := range vars {
		v := values[m.name]
		for axis, varies := range m.varies {
			if varies {
				nodes = append(nodes, c.b.Size(sizeAlong(v, axis)))
			}
		}
		nodes = append(nodes, c.as(v, m.t.Elem))
	}
	return nodes
}

// unflatten sets the variables from nodes that next makes, in the order of flatten.
func (c *checker) unflatten(vars []merged, next func(graph.Type) *graph.Node) {
	for _, m := range vars {
		for axis, size := range [...]*graph.Size{&m.t.Rows, &m.t.Cols} {
			if m.varies[axis] {
				*size = graph.Size{Node: next(graph.Scalar(tensor.Int))}
				c.natural[size.Node] = true
			}
		}
		n := next(m.t)
		if m.t.IsFloat() {
			c.ranges[n] = m.cells
		}
		c.set(m.name, m.kind.with(n))
	}
}

// pick sets the variables from the results of control flow.
func (c *checker) pick(vars []merged, control *graph.Node) {
	i := -1
	c.unflatten(vars, func(t graph.Type) *graph.Node {
		i++
		return c.b.Extract(control, i, t)
	})
}

func (c *checker) markUnset(name string) {
	c.scope.vars[name] = value{fault: name + " is not assigned on every path that leads here"}
}

// branch checks an if. With a constant condition only one side is looked at, which lets a recursion end.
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
		c.open()
		c.block(stmts)
		blocks[i], after[i] = c.close(), make(map[string]value, len(names))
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
	c.pick(vars, c.b.Control(graph.If, []*graph.Node{test}, blocks[:]...))
}

// mergeBranches returns the variables that an if gives. Using any other that it sets is a fault.
func (c *checker) mergeBranches(names []string, after [2]map[string]value) (vars []merged) {
	for _, name := range names {
		x, y := after[0][name], after[1][name]
		if x.node == nil || y.node == nil {
			c.markUnset(name)
		} else if m := c.newMerged(name, x); c.admit(&m, y) {
			vars = append(vars, m)
		} else {
			c.scope.vars[name] = value{fault: twoTypes(name, x, y)}
		}
	}
	return vars
}
