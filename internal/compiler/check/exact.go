package check

import (
	"slices"

	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/tensor"
)

// An integer is never rounded on its way to another integer. A comparison of f32s is an f32, so that it fuses with
// them, but it does not give that type to the integers that it meets.

// isCount reports whether v is an f32 only because it comes from comparisons of f32s.
func (c *checker) isCount(v value) bool {
	return v.elem() == tensor.Float32 && c.rangeOf(v.node).content == integers
}

// needsF64 reports whether v has no float type of its own, and holds integers that an f32 would round.
func (c *checker) needsF64(v value) bool {
	if isString(v) || v.node.Type.IsFloat() && (!v.untyped || v.isConst()) {
		return false
	}
	r := c.rangeOf(v.node)
	return r.bound > exactInF32 && (r.content == integers || r.content == someIntegers && v.matrix)
}

// keepIntegers makes the f32 operands untyped, where their type would round another operand's integers. In arithmetic
// a true float still wins. Where cells are only moved, it does not win over an int matrix.
func (c *checker) keepIntegers(operands []value, moved bool) {
	isF32 := func(v value) bool { return v.elem() == tensor.Float32 }
	if !slices.ContainsFunc(operands, isF32) || !slices.ContainsFunc(operands, c.needsF64) {
		return
	}
	hasFloat := slices.ContainsFunc(operands, func(v value) bool { return isF32(v) && !c.isCount(v) })
	if hasFloat && (!moved || !slices.ContainsFunc(operands, func(v value) bool { return v.matrix && c.needsF64(v) })) {
		return
	}
	for i, v := range operands {
		if isF32(v) {
			operands[i] = value{node: c.as(v, tensor.Float64), matrix: v.matrix, untyped: true}
		}
	}
}

// keepChosenIntegers is keepIntegers for a condition and its two sides.
func (c *checker) keepChosenIntegers(operands []value) {
	test, sides := &operands[0], operands[1:]
	c.keepIntegers(sides, true)
	if elem, _ := unify(sides...); elem != tensor.Float32 && test.elem() == tensor.Float32 && slices.ContainsFunc(sides, c.needsF64) {
		*test = value{node: c.b.Convert(c.truth(*test), tensor.Float64), matrix: test.matrix, untyped: true}
	}
}

// as returns the node of v in an element type. A count that an f32 may have rounded is counted again in f64.
func (c *checker) as(v value, elem tensor.Type) *graph.Node {
	if (elem == tensor.Float64 || elem == tensor.Int) && c.isCount(v) {
		v.node = c.widen64(v.node, map[*graph.Node]*graph.Node{})
	}
	return c.b.Convert(v.node, elem)
}

// widen64 rebuilds integer arithmetic of f32s in f64.
func (c *checker) widen64(n *graph.Node, done map[*graph.Node]*graph.Node) *graph.Node {
	if done[n] != nil {
		return done[n]
	}
	c.spend(1)
	wide := c.b.Convert(n, tensor.Float64)
	if c.rangeOf(n).bound > exactInF32 && n.Op != graph.Convert && (n.Op.Has(graph.Moves) || n.Op.Has(graph.ClosedOnInts)) {
		args := slices.Clone(n.Args)
		for i, arg := range args {
			if slices.Contains(cellArgs(n), arg) {
				args[i] = c.widen64(arg, done)
			}
		}
		t := n.Type
		t.Elem = tensor.Float64
		wide = c.b.Rebuild(n, t, args)
	}
	done[n] = wide
	return wide
}

// needsEveryDigit reports whether op is work on two integers that the rounding of either would make plain wrong.
func (c *checker) needsEveryDigit(op graph.Op, args []*graph.Node) bool {
	switch op {
	case graph.Quotient, graph.Remainder:
	case graph.Equal, graph.NotEqual:
		if args[0] == args[1] || args[0].IsZero() || args[1].IsZero() {
			return false
		}
	default:
		return false
	}
	return c.rangeOf(args[0]).union(c.rangeOf(args[1])).content == integers
}

// requireExact makes the call fail if the integer arithmetic that gave n has left the range in which f64 is exact.
func (c *checker) requireExact(n *graph.Node) {
	if n.Type.Elem == tensor.Float64 && c.rangeOf(n).content == integers {
		c.checkRange(n, true, map[*graph.Node]bool{})
	}
}

// checkRange checks the results and the operands of arithmetic. A number that is only chosen from, as in
// min(id, limit), may be of any size, so it is checked only if all its cells are used.
func (c *checker) checkRange(n *graph.Node, used bool, visited map[*graph.Node]bool) {
	if seenUsed, seen := visited[n]; seen && (seenUsed || !used) || !n.Type.IsFloat() || n.Op.IsPredicate() {
		return
	}
	visited[n] = used
	c.spend(1)
	b, computes := c.b, n.Op.Has(graph.ClosedOnInts)
	var inRange *graph.Node
	if (used || computes) && c.rangeOf(n).bound > exactInF64 {
		sizes := b.Cell(graph.Abs, n)
		if n.Op == graph.ReduceSum { // its terms may cancel after they have been rounded
			sizes = b.Aggregate(graph.ReduceSum, n.Axis, b.Cell(graph.Abs, n.Args[0]))
		}
		tooLarge := b.Cell(graph.LessEqual, b.Number(tensor.Float64, exactInF64), b.Aggregate(graph.ReduceMax, graph.AllCells, sizes))
		if inRange = b.Cell(graph.Equal, tooLarge, b.Const(tensor.Scalar(false))); b.Holds(inRange) {
			return
		}
	}
	if (computes || n.Op.Has(graph.Moves)) && !c.converted[n] {
		for _, arg := range cellArgs(n) {
			c.checkRange(arg, computes, visited)
		}
	}
	if inRange != nil {
		c.assert(inRange, "an integer reaches 2^53 here, and only an int scalar is exact from there on")
	}
}
