package infer

import (
	"math"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Sequence returns the values that a For over the same range takes, as an untyped column.
func (b *Builder) Sequence(from, to, step Value) Value {
	g := b.Graph
	b.RequireNumbers(from, to, step)
	from, to, step = b.whole(b.Scalar(from, b.Subject())), b.whole(b.Scalar(to, b.Subject())), b.whole(b.Scalar(step, b.Subject()))
	wide := func(v Value) *graph.Node { return b.As(v, tensor.Float64) }
	b.Assert(b.Cell(graph.NotEqual, step, b.Literal(tensor.Scalar(0))).Node, "the step of a sequence cannot be 0")
	for _, v := range []Value{from, to, step} {
		if v.Node.Type.IsFloat() {
			b.Assert(g.Cell(graph.Less, g.Cell(graph.Abs, wide(v)), g.Number(tensor.Float64, math.Inf(1))), "a sequence needs finite numbers")
		}
	}
	length := b.TripCount(from, to, step)
	if !b.isNonNegative(length) {
		length = g.Cell(graph.Max, length, g.Int(0))
	}
	cells, one := g.Iota(tensor.Float64, graph.SizeOf(length)), g.Number(tensor.Float64, 1)
	if wide(from) != one || wide(step) != one {
		cells = g.Cell(graph.Add, g.Cell(graph.Mul, g.Cell(graph.Sub, cells, one), wide(step)), wide(from))
	}
	return Value{Node: cells, Matrix: true, Untyped: true}
}

// whole returns a float that is known to be a small whole number as an int, so that sizes made from it stay symbolic.
func (b *Builder) whole(v Value) Value {
	if v = b.Unsized(v); v.IsConst() && v.Node.Type.IsFloat() && v.Node.Value.Float64() == float64(int32(v.Node.Value.Int())) {
		return b.Literal(tensor.Scalar(v.Node.Value.Int()))
	}
	return v
}

// Positions returns the numbers of the rows of x as a column, or of its columns as a row. They have the type of x if
// that is a float.
func (b *Builder) Positions(x Value, axis int) Value {
	g, size := b.Graph, x.side(axis)
	if x = b.Widen(x); x.IsSized() {
		x = Value{Node: g.Number(tensor.Float64, 0), Matrix: true, Untyped: true}
	}
	if x.Elem() == tensor.Float32 {
		m := Messagef("%s cannot number the %ss of %s exactly; convert it with f64", b.Subject(), axisNouns[axis], x)
		b.Require(g.Cell(graph.LessEqual, g.Size(size), g.Int(exactInF32-1)), m)
	}
	if axis == 0 {
		return x.With(g.Iota(x.Elem(), size))
	}
	return x.With(g.Reshape(g.Iota(x.Elem(), size), graph.One, size))
}

// TripCount returns the length of seq(from, to, step), which is not positive if the step leads away from the end.
func (b *Builder) TripCount(from, to, step Value) *graph.Node {
	bounds := []Value{from, to, step}
	for i, v := range bounds {
		if x := v.Node.Value; v.IsConst() && v.Node.Type.IsFloat() && math.Abs(x.Float64()) < math.MaxInt && x.Float64() == float64(x.Int()) {
			bounds[i] = b.Literal(tensor.Scalar(x.Int()))
		}
	}
	if elem, _ := Promote(bounds...); elem != tensor.Int {
		return b.floatTripCount(from, to, step)
	}
	from, to, step = bounds[0], bounds[1], bounds[2]
	if isShortStep(step) {
		return b.Cell(graph.Quotient, b.Cell(graph.Add, b.Cell(graph.Sub, to, from), step), step).Node
	}
	// to - from may overflow an int, so each end is divided by the step separately.
	g, zero := b.Graph, b.Graph.Int(0)
	divided := func(op graph.Op) *graph.Node {
		return g.Cell(graph.Sub, b.Cell(op, to, step).Node, b.Cell(op, from, step).Node)
	}
	rest, by := divided(graph.Remainder), g.Convert(step.Node, tensor.Int)
	over := g.Cell(graph.Remainder, rest, by)
	short := g.Cell(graph.Select, g.Cell(graph.Less, by, zero), g.Cell(graph.Less, zero, over), g.Cell(graph.Less, over, zero))
	steps := g.Cell(graph.Add, divided(graph.Quotient), g.Cell(graph.Quotient, rest, by))
	return g.Cell(graph.Add, steps, g.Cell(graph.Select, short, zero, g.Int(1)))
}

// isShortStep reports whether the step is so small that a range which overflows an int could never be run to its end.
func isShortStep(step Value) bool {
	return step.IsConst() && math.Abs(step.Node.Value.Float64()) <= 1<<10
}

// floatTripCount is TripCount for floats. It allows for the rounding of each bound that has a fraction: in f32, 1 /
// 0.1 is just under 10.
func (b *Builder) floatTripCount(from, to, step Value) *graph.Node {
	const minSlack, maxSlack = 1e-10, 0.25
	g := b.Graph
	number := func(x float64) *graph.Node { return g.Number(tensor.Float64, x) }
	wide := func(v Value) *graph.Node { return b.As(v, tensor.Float64) }
	steps := g.Cell(graph.Div, g.Cell(graph.Sub, wide(to), wide(from)), wide(step))
	slack := number(minSlack)
	for i, v := range []Value{from, to, step} {
		inSteps := scalar.Choose(i == 2, steps, g.Cell(graph.Div, wide(v), wide(step)))
		roundingError := g.Cell(graph.Mul, g.Cell(graph.Abs, inSteps), number(scalar.Choose(v.Elem() == tensor.Float32, 0x1p-24, 0x1p-51)))
		if v.Node.Type.IsFloat() {
			isWhole := g.Cell(graph.Equal, g.Cell(graph.Trunc, wide(v)), wide(v))
			slack = g.Cell(graph.Add, slack, g.Cell(graph.Select, isWhole, number(0), roundingError))
		}
	}
	steps = g.Cell(graph.Add, steps, g.Cell(graph.Min, slack, number(maxSlack)))
	return g.Convert(g.Cell(graph.Add, g.Cell(graph.Floor, steps), number(1)), tensor.Int)
}

// Term returns from + index * step. With a large int step the product may overflow, so it is added in three parts.
func (b *Builder) Term(from, step Value, index *graph.Node) Value {
	parts := []*graph.Node{index}
	if elem, _ := Promote(from, step); elem == tensor.Int && !isShortStep(step) {
		half := b.Graph.Cell(graph.Quotient, index, b.Graph.Int(2))
		parts = []*graph.Node{half, half, b.Graph.Cell(graph.Remainder, index, b.Graph.Int(2))}
	}
	for _, steps := range parts {
		from = b.Cell(graph.Add, from, b.Cell(graph.Mul, Value{Node: steps}, step))
	}
	return from
}
