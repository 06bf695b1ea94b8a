package infer

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// These are the rules for the sized types: the sized integers, the 16-bit floats and matrices of bools.

// IsSized reports whether v has a sized type.
func (v Value) IsSized() bool { return isSized(v.Node.Type, v) }

func isSized(t graph.Type, kind Value) bool {
	return t.IsSizedInt() && !kind.coded || t.IsHalf() || t.Elem == tensor.Bool && kind.Matrix
}

func anySized(values ...Value) bool { return slices.ContainsFunc(values, Value.IsSized) }

// Widen returns a 16-bit float as an f32, and any other value as it is.
func (b *Builder) Widen(v Value) Value {
	if v.Node.Type.IsHalf() {
		v.Node, v.Float = b.Graph.Convert(v.Node, tensor.Float32), true
	}
	return v
}

// IsWhole reports whether v is held in floats only for want of a type: it is an int matrix, it comes from comparisons,
// or it is an untyped matrix of whole constants.
func (b *Builder) IsWhole(v Value) bool {
	if !v.Node.Type.IsFloat() || v.Float || v.IsConst() && !v.Matrix {
		return false
	}
	content := b.rangeOf(v.Node).content
	return content == integers || content == wholeConsts && v.Untyped && v.Matrix
}

// meet converts operands, of which some are sized, to one sized type, or else leaves none of them sized. In arithmetic an
// int takes the sized type and wraps. If exact is set, the type widens to hold it.
func (b *Builder) meet(operands []Value, exact bool) {
	b.RequireNumbers(operands...)
	if exact && !slices.ContainsFunc(operands, func(v Value) bool { return v.Elem() != operands[0].Elem() }) {
		return
	}
	for i, v := range operands {
		operands[i] = b.Widen(v)
	}
	floats := slices.DeleteFunc(slices.Clone(operands), func(v Value) bool { return !v.Node.Type.IsFloat() })
	if slices.ContainsFunc(operands, func(v Value) bool { return v.Node.Type.IsSizedInt() }) {
		if floats = slices.DeleteFunc(floats, b.IsWhole); len(floats) == 0 {
			b.meetIntegers(operands, exact)
			return
		}
	}
	b.meetFloats(operands, floats)
}

// meetFloats converts the sized operands to the type of some floats, or to an untyped one if there are none.
func (b *Builder) meetFloats(operands, floats []Value) {
	t, kind := tensor.Float64, Value{Untyped: true}
	if len(floats) > 0 {
		t, kind = Promote(floats...)
	}
	for i, v := range operands {
		if v.IsSized() {
			operands[i] = Value{Node: b.Graph.Convert(v.Node, t), Matrix: v.Matrix, Untyped: kind.Untyped, Float: v.Elem() != tensor.Bool}
		}
	}
}

func (b *Builder) meetIntegers(operands []Value, exact bool) {
	t := tensor.Bool
	for _, v := range operands {
		if v.Node.Type.IsSizedInt() {
			t = b.join(t, v.Elem())
		}
	}
	for _, v := range operands {
		switch {
		case v.IsSized() || !exact && (!v.Matrix || b.rangeOf(v.Node).bound <= greatest(t)):
		case t != tensor.Uint64:
			t = b.join(t, b.narrowestFor(v, t))
		case exact:
			least := b.Graph.Aggregate(graph.ReduceMin, graph.AllCells, b.toSized(v, tensor.Int64))
			b.Assert(b.Graph.Cell(graph.LessEqual, b.Graph.Number(tensor.Int64, 0), least), "a negative int meets a u64; convert one of them")
		}
	}
	for i, v := range operands {
		operands[i] = Value{Node: b.As(v, t), Matrix: v.Matrix}
	}
}

func greatest(t tensor.Type) float64 {
	_, most := elem.Range(t)
	return float64(most)
}

var signedInts = []tensor.Type{tensor.Int8, tensor.Int16, tensor.Int32, tensor.Int64}

// join returns the narrowest integer type that holds two others.
func (b *Builder) join(s, t tensor.Type) tensor.Type {
	for _, both := range append([]tensor.Type{s, t}, signedInts...) {
		if graph.Holds(both, s) && graph.Holds(both, t) {
			return both
		}
	}
	b.Fail("no type holds both %v and %v in %s; convert one of them", s, t, b.Subject())
	return tensor.Invalid
}

// narrowestFor returns a type that holds an int, a bool or a whole float: the preferred one, or else a signed one.
func (b *Builder) narrowestFor(v Value, preferred tensor.Type) tensor.Type {
	n := v.Node
	if n.Op == graph.Broadcast {
		n = n.Args[0]
	}
	low, high := -b.rangeOf(n).bound, b.rangeOf(n).bound
	if n.IsScalarConst() {
		low, high = n.Value.Float64(), n.Value.Float64()
	} else if n.Op.IsPredicate() || n.Type.Elem == tensor.Bool {
		low = 0
	}
	for _, t := range append([]tensor.Type{preferred}, signedInts...) {
		if least, _ := elem.Range(t); float64(least) <= low && high <= greatest(t) {
			return t
		}
	}
	return tensor.Int64
}

// toSized converts v to a sized integer type. A whole float is an integer to the user, so it wraps and loses no digit.
func (b *Builder) toSized(v Value, to tensor.Type) *graph.Node {
	n := v.Node
	if b.IsWhole(v) {
		through := b.narrowestFor(v, to)
		if n.Op != graph.Convert || n.Args[0].Type.Elem != tensor.Int {
			n = b.beforeInt(v)
		}
		n = b.Graph.Convert(BeforeTruncation(n), through)
	}
	return b.Graph.Convert(n, to)
}

// sizedCell is [Builder.Cell] for operands of which some are sized. It reports false if it has converted them to floats,
// for the usual rules to apply.
func (b *Builder) sizedCell(op graph.Op, operands []Value) (result Value, done bool) {
	g := b.Graph
	b.RequireNumbers(operands...)
	for i, v := range operands {
		operands[i], result.Matrix = b.Widen(v), result.Matrix || v.Matrix
	}
	isBool := func(v Value) bool { return v.Elem() == tensor.Bool }
	truth := func(v Value) Value { return Value{Node: g.Convert(v.Node, tensor.Bool), Matrix: v.Matrix} }
	switch x, y := operands[0], operands[len(operands)-1]; {
	case !anySized(operands...):
	case op == graph.And || op == graph.Or:
		operands[0], operands[1] = truth(x), truth(y)
	case op == graph.Select:
		sides := operands[1:]
		if anySized(sides...) {
			b.meet(sides, true)
		}
		if !anySized(sides...) && (!isBool(sides[0]) || !isBool(sides[1])) && x.IsSized() {
			operands[0] = truth(x)
			b.meet(operands, false)
		}
	case op.Has(graph.Rounds):
		return x, true
	case op.NeedsFloats():
		b.meetFloats(operands, slices.DeleteFunc(slices.Clone(operands), func(v Value) bool { return !v.Node.Type.IsFloat() || b.IsWhole(v) }))
	case op.IsPredicate() && (isBool(x) || isBool(y)) && !x.Node.Type.IsFloat() && !y.Node.Type.IsFloat():
		for i, v := range operands {
			if isBool(v) {
				operands[i].Node = g.Convert(v.Node, tensor.Int8)
			}
		}
		b.meet(operands, true)
	case op.IsPredicate() || op == graph.Quotient || op == graph.Remainder || op == graph.Min || op == graph.Max:
		b.meet(operands, x.Elem() != tensor.Bool || y.Elem() != tensor.Bool)
	default:
		b.meet(operands, false)
	}
	if !anySized(operands...) {
		return result, false
	}
	nodes := make([]*graph.Node, len(operands))
	for i, v := range operands {
		nodes[i] = v.Node
	}
	if op == graph.Quotient || op == graph.Remainder {
		b.requireDivisor(nodes[1])
	}
	return result.With(g.Cell(op, nodes...)), true
}

// Shift applies ShiftLeft or ShiftRight to operands that meet in a sized integer type. The count must not be negative.
func (b *Builder) Shift(op graph.Op, x, count Value) Value {
	g := b.Graph
	if count.Elem().IsSigned() {
		holds := g.Cell(graph.LessEqual, g.Number(count.Elem(), 0), count.Node)
		b.Assert(g.Convert(g.Aggregate(graph.ReduceMin, graph.AllCells, holds), tensor.Bool), "cannot shift by a negative number of bits")
	}
	if !count.IsSized() { // it is about to wrap
		count = b.Cell(graph.Min, count, Value{Node: g.Int(64)})
	}
	return b.Cell(op, x, count)
}

func (b *Builder) requireDivisor(divisor *graph.Node) {
	g := b.Graph
	nonZero := g.Cell(graph.NotEqual, divisor, g.Number(divisor.Type.Elem, 0))
	b.Assert(g.Aggregate(graph.ReduceMin, graph.AllCells, nonZero), "an integer is divided by 0")
}

// accumulated returns v in the type that a reduction of it is done in. Sums and products of integers take 64 bits, so
// that they are exact. The compiler uses 32 where that gives the same.
func (b *Builder) accumulated(op graph.Op, v Value) Value {
	switch v = b.Widen(v); {
	case !v.IsSized() || !op.Has(graph.ClosedOnInts):
	case v.Elem() == tensor.Bool:
		return b.FloatMatrix(v)
	case v.Elem() != tensor.Uint64:
		v.Node = b.Graph.Convert(v.Node, tensor.Int64)
	}
	return v
}

// Unsized returns v in a type that library routines, convolutions and sparse matrices take: an f32 for a 16-bit float,
// and an int or an int matrix for the others. The call fails if that would change a number.
func (b *Builder) Unsized(v Value) Value {
	g := b.Graph
	switch v = b.Widen(v); {
	case !v.IsSized():
		return v
	case v.Elem() == tensor.Uint64 && !v.Matrix:
		b.Assert(g.Cell(graph.LessEqual, v.Node, g.Const(tensor.Scalar[uint64](math.MaxInt64))), b.Subject()+" takes no u64 from 2^63 on")
		fallthrough
	case !v.Matrix:
		return Value{Node: g.Convert(v.Node, tensor.Int)}
	}
	return b.IntMatrix(v)
}

// sizedToIntMatrix is [Builder.IntMatrix] for a sized integer or a bool.
func (b *Builder) sizedToIntMatrix(v Value) Value {
	if graph.Holds(tensor.Float64, v.Elem()) {
		least, _ := elem.Range(v.Elem())
		return b.intMatrix(v.Node, valueRange{integers, max(-float64(least), greatest(v.Elem()))})
	}
	// The conversion from Int to f64 fails the call past 2^53.
	return b.intMatrix(b.Graph.Convert(v.Node, tensor.Int), scalar.Choose(v.Node.Type.IsScalar(), anyInt, valueRange{integers, exactInF64}))
}
