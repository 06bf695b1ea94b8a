package infer

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Cell applies a cell-wise op by the language's rules for types and broadcasting. It may modify operands.
func (b *Builder) Cell(op graph.Op, operands ...Value) Value {
	b.BroadcastShapes(operands)
	truths := 0
	switch op {
	case graph.And, graph.Or:
		truths = 2
	case graph.Select:
		truths = 1
	}
	b.RequireNumbers(operands[:truths]...)
	if slices.ContainsFunc(operands, Value.IsString) {
		return b.stringCell(op, operands)
	}
	if anySized(operands...) {
		if result, done := b.sizedCell(op, operands); done {
			return result
		}
	}
	switch {
	case op == graph.Select:
		b.keepSelectedIntegers(operands)
	case op.IsPredicate() && truths == 0 && b.mixesIntWithF32(operands):
		return b.compareExactly(op, operands)
	case truths == 0 && !op.NeedsFloats():
		b.keepIntegers(operands, op == graph.Max || op == graph.Min || op == graph.Quotient || op == graph.Remainder)
	}
	elem, result := cellType(op, operands, truths)
	nodes := make([]*graph.Node, len(operands))
	for i, v := range operands {
		if nodes[i] = v.Node; i < truths && v.Elem() != elem {
			nodes[i] = b.truth(v)
		}
		if i >= truths || result.Matrix {
			nodes[i] = b.As(v.With(nodes[i]), elem)
		}
	}
	if result.Untyped && b.needsExactOperands(op, nodes) {
		b.requireExact(nodes[0])
		b.requireExact(nodes[1])
	}
	switch op {
	case graph.Pow:
		result.Node = b.Graph.Power(nodes[0], nodes[1])
	case graph.Quotient, graph.Remainder:
		if elem == tensor.Int && !b.Graph.Holds(b.Graph.Cell(graph.LessEqual, b.Graph.Int(1), nodes[1])) {
			b.Assert(b.Graph.Cell(graph.NotEqual, nodes[1], b.Graph.Int(0)), "an int is divided by 0")
		}
		fallthrough
	default:
		result.Node = b.Graph.Cell(op, nodes...)
	}
	if result.Matrix {
		result.Node = b.Graph.Convert(result.Node, elem)
	}
	result.Untyped = result.Untyped && result.Elem() != tensor.Bool
	return result
}

// cellType returns the type that the operands convert to, and the kind of the result. The first truths operands are
// conditions.
func cellType(op graph.Op, operands []Value, truths int) (tensor.Type, Value) {
	if op == graph.Select && !operands[0].Matrix {
		operands = operands[truths:]
	}
	elem, result := Promote(operands...)
	switch {
	case elem != tensor.Int:
	case op.NeedsFloats():
		elem, result.Untyped = tensor.Float64, true
	case (op == graph.Select || op == graph.Equal || op == graph.NotEqual) && operands[0].Elem() == tensor.Bool && operands[1].Elem() == tensor.Bool:
		elem = tensor.Bool
	}
	return elem, result
}

// truth returns a condition as a Bool, or as ones and zeros, which no conversion can change.
func (b *Builder) truth(v Value) *graph.Node {
	switch {
	case v.Node.Type.IsScalar():
		return b.Graph.Convert(v.Node, tensor.Bool)
	case v.Node.Op.IsPredicate():
		return v.Node
	}
	return b.Graph.Cell(graph.NotEqual, v.Node, b.Graph.Number(v.Elem(), 0))
}

// stringCell concatenates, compares or selects strings. Only concatenation may mix a string with a number. Tensors
// can only be selected from and tested for equality.
func (b *Builder) stringCell(op graph.Op, operands []Value) Value {
	isTensor := func(v Value) bool { return v.coded || !v.Node.Type.IsScalar() }
	switch {
	case op != graph.Add && op != graph.Select && !op.IsPredicate():
		b.RequireNumbers(operands...)
	case (op == graph.Select || op == graph.Equal || op == graph.NotEqual) && slices.ContainsFunc(operands, isTensor):
		return b.codedCell(op, operands)
	}
	nodes, length := make([]*graph.Node, len(operands)), 0
	for i, v := range operands {
		nodes[i] = b.Scalar(v, b.Subject()+" with a string").Node
		switch {
		case op == graph.Add:
			nodes[i] = b.Graph.Convert(nodes[i], tensor.String)
		case !v.IsString() && (op != graph.Select || i > 0):
			b.Fail("%s cannot mix a string with %s", b.Subject(), v.String())
		}
		if nodes[i].Op == graph.Const {
			length += len(nodes[i].Value.Text())
		}
	}
	b.host.Reserve(length, 1, tensor.String)
	return Value{Node: b.Graph.Cell(op, nodes...)}
}

// Assert fails unless truth holds: at compile time if it is false and the code is sure to run, and otherwise at run
// time.
func (b *Builder) Assert(truth *graph.Node, text string) {
	if truth.Op == graph.Const && !truth.Value.Bool() && !b.IsConditional() {
		b.Fail("%s", text)
	}
	b.Graph.Check(truth, text)
}
