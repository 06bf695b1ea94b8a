package infer

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Integer arithmetic must stay exact. A comparison of f32s has the type f32, so that it fuses with them, but it does
// not narrow the integers that it is combined with.

// isCount reports whether v is an f32 only because it comes from comparisons of f32s.
func (b *Builder) isCount(v Value) bool {
	return v.Elem() == tensor.Float32 && b.rangeOf(v.Node).content == integers
}

// needsF64 reports whether v has no float type of its own, and holds integers that an f32 would round.
func (b *Builder) needsF64(v Value) bool {
	if v.IsString() || v.Node.Type.IsFloat() && (!v.Untyped || v.IsConst()) {
		return false
	}
	r := b.rangeOf(v.Node)
	return r.bound > exactInF32 && (r.content == integers || r.content == someIntegers && v.Matrix)
}

// keepIntegers widens the f32 operands to untyped f64 where f32 would round another operand's integers. In arithmetic,
// an f32 that is not a count keeps its type. If the op only moves cells or divides exactly, an int matrix widens
// that too.
func (b *Builder) keepIntegers(operands []Value, moved bool) {
	if anySized(operands...) {
		b.meet(operands, moved)
	}
	isF32 := func(v Value) bool { return v.Elem() == tensor.Float32 }
	if !slices.ContainsFunc(operands, isF32) || !slices.ContainsFunc(operands, b.needsF64) {
		return
	}
	hasFloat := slices.ContainsFunc(operands, func(v Value) bool { return isF32(v) && !b.isCount(v) })
	if hasFloat && (!moved || !slices.ContainsFunc(operands, func(v Value) bool { return v.Matrix && b.needsF64(v) })) {
		return
	}
	for i, v := range operands {
		if isF32(v) {
			operands[i] = Value{Node: b.As(v, tensor.Float64), Matrix: v.Matrix, Untyped: true}
		}
	}
}

// mixesIntWithF32 reports whether an f32 that is not a count meets integers that it would round.
func (b *Builder) mixesIntWithF32(operands []Value) bool {
	rounds := func(v Value) bool {
		if v.IsConst() && v.Node.Value.Convert(tensor.Float32).Float64() == v.Node.Value.Float64() {
			return false
		}
		return b.needsF64(v) && b.rangeOf(v.Node).content == integers
	}
	return slices.ContainsFunc(operands, func(v Value) bool { return v.Elem() == tensor.Float32 && !b.isCount(v) }) && slices.ContainsFunc(operands, rounds)
}

// compareExactly compares an f32 x with an integer k, and stays in f32: x - f32(k) is exact where x is close to k, so
// it is compared with what the conversion of k lost.
func (b *Builder) compareExactly(op graph.Op, operands []Value) Value {
	i := slices.IndexFunc(operands, b.needsF64)
	k := b.Convert(operands[i], tensor.Float64)
	rounded := b.Convert(k, tensor.Float32)
	operands[i] = b.Convert(b.Cell(graph.Sub, k, b.Convert(rounded, tensor.Float64)), tensor.Float32)
	operands[1-i] = b.Cell(graph.Sub, operands[1-i], rounded)
	return b.Cell(op, operands...)
}

// keepSelectedIntegers is keepIntegers for the three operands of a Select.
func (b *Builder) keepSelectedIntegers(operands []Value) {
	test, sides := &operands[0], operands[1:]
	b.keepIntegers(sides, true)
	if elem, _ := Promote(sides...); elem != tensor.Float32 && test.Elem() == tensor.Float32 && slices.ContainsFunc(sides, b.needsF64) {
		*test = Value{Node: b.Graph.Convert(b.truth(*test), tensor.Float64), Matrix: test.Matrix, Untyped: true}
	}
}

// As returns the node of v in an element type. A count that an f32 may have rounded is counted again in f64.
func (b *Builder) As(v Value, elem tensor.Type) *graph.Node {
	if elem.IsInteger() && elem != tensor.Int {
		return b.toSized(v, elem)
	}
	if (elem == tensor.Float64 || elem == tensor.Int) && b.isCount(v) {
		v.Node = b.recomputeInF64(v.Node, map[*graph.Node]*graph.Node{})
	}
	return b.Graph.Convert(v.Node, elem)
}

// recomputeInF64 rebuilds integer arithmetic of f32s in f64.
func (b *Builder) recomputeInF64(n *graph.Node, done map[*graph.Node]*graph.Node) *graph.Node {
	if done[n] != nil {
		return done[n]
	}
	b.host.Spend(1)
	wide := b.Graph.Convert(n, tensor.Float64)
	if b.rangeOf(n).bound > exactInF32 && n.Op != graph.Convert && (n.Op.Has(graph.Moves) || n.Op.Has(graph.ClosedOnInts)) {
		args := slices.Clone(n.Args)
		for i, arg := range args {
			if slices.Contains(cellArgs(n), arg) {
				args[i] = b.recomputeInF64(arg, done)
			}
		}
		t := n.Type
		t.Elem = tensor.Float64
		wide = b.Graph.Rebuild(n, t, args)
	}
	done[n] = wide
	return wide
}

// needsExactOperands reports whether op is an integer division or equality test, which a rounded operand would make
// wrong.
func (b *Builder) needsExactOperands(op graph.Op, args []*graph.Node) bool {
	switch op {
	case graph.Quotient, graph.Remainder:
	case graph.Equal, graph.NotEqual:
		if args[0] == args[1] || args[0].IsZero() || args[1].IsZero() {
			return false
		}
	default:
		return false
	}
	return b.rangeOf(args[0]).union(b.rangeOf(args[1])).content == integers
}

// requireExact makes the call fail if the integer arithmetic that gave n has left the range in which f64 is exact.
func (b *Builder) requireExact(n *graph.Node) {
	if n.Type.Elem == tensor.Float64 && b.rangeOf(n).content == integers {
		b.checkRange(n, true, map[*graph.Node]bool{})
	}
}

// checkRange checks that the results and the operands of arithmetic are below 2^53. An operand that is only selected
// from, as in min(id, limit), may be of any size, so it is checked only if all its cells are used.
func (b *Builder) checkRange(n *graph.Node, used bool, visited map[*graph.Node]bool) {
	if seenUsed, seen := visited[n]; seen && (seenUsed || !used) || !n.Type.IsFloat() || n.Op.IsPredicate() {
		return
	}
	visited[n] = used
	b.host.Spend(1)
	g, computes := b.Graph, n.Op.Has(graph.ClosedOnInts)
	var inRange *graph.Node
	if (used || computes) && b.rangeOf(n).bound > exactInF64 {
		sizes := g.Cell(graph.Abs, n)
		if n.Op == graph.ReduceSum { // its terms may cancel after they have been rounded
			sizes = g.Aggregate(graph.ReduceSum, n.Axis, g.Cell(graph.Abs, n.Args[0]))
		}
		tooLarge := g.Cell(graph.LessEqual, g.Number(tensor.Float64, exactInF64), g.Aggregate(graph.ReduceMax, graph.AllCells, sizes))
		if inRange = g.Cell(graph.Equal, tooLarge, g.Const(tensor.Scalar(false))); g.Holds(inRange) {
			return
		}
	}
	if (computes || n.Op.Has(graph.Moves)) && !b.converted[n] {
		for _, arg := range cellArgs(n) {
			b.checkRange(arg, computes, visited)
		}
	}
	if inRange != nil {
		b.Assert(inRange, "an integer reaches 2^53 here, and only an int scalar is exact from there on")
	}
}
