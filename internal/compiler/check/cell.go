package check

import (
	"slices"

	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/tensor"
)

// cell applies cell-wise work by the language's rules for types and broadcasting. It may change the slice.
func (c *checker) cell(op graph.Op, operands ...value) value {
	c.broadcast(operands)
	truths := 0
	switch op {
	case graph.And, graph.Or:
		truths = 2
	case graph.Select:
		truths = 1
	}
	c.numbers(operands[:truths]...)
	if slices.ContainsFunc(operands, isString) {
		return c.stringCell(op, operands)
	}
	switch {
	case op == graph.Select:
		c.keepChosenIntegers(operands)
	case truths == 0 && !op.NeedsFloats():
		c.keepIntegers(operands, false)
	}
	elem, result := cellType(op, operands, truths)
	nodes := make([]*graph.Node, len(operands))
	for i, v := range operands {
		if nodes[i] = v.node; i < truths && v.elem() != elem {
			nodes[i] = c.truth(v)
		}
		if i >= truths || result.matrix {
			nodes[i] = c.as(v.with(nodes[i]), elem)
		}
	}
	if result.untyped && c.needsEveryDigit(op, nodes) {
		c.requireExact(nodes[0])
		c.requireExact(nodes[1])
	}
	switch op {
	case graph.Pow:
		result.node = c.b.Power(nodes[0], nodes[1])
	case graph.Quotient, graph.Remainder:
		if elem == tensor.Int && !c.b.Holds(c.b.Cell(graph.LessEqual, c.b.Int(1), nodes[1])) {
			c.assert(c.b.Cell(graph.NotEqual, nodes[1], c.b.Int(0)), "an int is divided by 0")
		}
		fallthrough
	default:
		result.node = c.b.Cell(op, nodes...)
	}
	if result.matrix {
		result.node = c.b.Convert(result.node, elem)
	}
	result.untyped = result.untyped && result.elem() != tensor.Bool
	return result
}

// cellType returns the type that the operands convert to, of which the first few are truth values.
func cellType(op graph.Op, operands []value, truths int) (tensor.Type, value) {
	if op == graph.Select && !operands[0].matrix {
		operands = operands[truths:]
	}
	elem, result := unify(operands...)
	switch {
	case elem != tensor.Int:
	case op.NeedsFloats():
		elem, result.untyped = tensor.Float64, true
	case (op == graph.Select || op == graph.Equal || op == graph.NotEqual) && operands[0].elem() == tensor.Bool && operands[1].elem() == tensor.Bool:
		elem = tensor.Bool
	}
	return elem, result
}

// truth returns a truth value in a form that any conversion keeps.
func (c *checker) truth(v value) *graph.Node {
	switch {
	case v.node.Type.IsScalar():
		return c.b.Convert(v.node, tensor.Bool)
	case v.node.Op.IsPredicate():
		return v.node
	}
	return c.b.Cell(graph.NotEqual, v.node, c.b.Number(v.elem(), 0))
}

// stringCell joins, compares or selects strings. Only a join takes a number beside one.
func (c *checker) stringCell(op graph.Op, operands []value) value {
	if op != graph.Add && op != graph.Select && !op.IsPredicate() {
		c.numbers(operands...)
	}
	nodes, length := make([]*graph.Node, len(operands)), 0
	for i, v := range operands {
		nodes[i] = c.scalar(v, c.subject()+" with a string").node
		switch {
		case op == graph.Add:
			nodes[i] = c.b.Convert(nodes[i], tensor.String)
		case !isString(v) && (op != graph.Select || i > 0):
			c.fail("%s cannot mix a string with %s", c.subject(), describe(v))
		}
		if nodes[i].Op == graph.Const {
			length += len(nodes[i].Value.Text())
		}
	}
	c.spend(length / bytesPerStep)
	c.reserve(length, 1, tensor.String)
	return value{node: c.b.Cell(op, nodes...)}
}

// assert fails unless truth holds: at once if it never can and the code is sure to run, else at the call.
func (c *checker) assert(truth *graph.Node, text string) {
	if truth.Op == graph.Const && !truth.Value.Bool() && c.branches == 0 {
		c.fail("%s", text)
	}
	c.b.Check(truth, text)
}
