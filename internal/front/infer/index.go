package infer

import (
	"strconv"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Range is an inclusive range of indices, counted from 1. The zero Range is all of them.
type Range struct{ From, To Value }

// bounds is a range that has been checked: an integer that counts from 0, and a length.
type bounds struct {
	first *graph.Node
	size  graph.Size
}

// counter is the index of a For in progress, which is less than count.
type counter struct{ index, count *graph.Node }

var axisNouns = [...]string{"row", "column"}

// Slice returns the part of x in a range of each of its last axes.
func (b *Builder) Slice(x Value, ranges ...Range) Value {
	x = b.Tensor(x)
	first, shape := b.allBounds(x, ranges)
	return x.With(b.Graph.SliceAxes(x.Node, first, shape))
}

// UpdateSlice returns x with y in a range of each of its last axes. It keeps the type of x, if it has one. A scalar y
// fills the whole part.
func (b *Builder) UpdateSlice(x, y Value, ranges ...Range) Value {
	switch x = b.Tensor(x); {
	case x.coded:
		parts := []Value{x, y}
		b.encodeAll(parts)
		y.Node, y.coded = parts[1].Node, true
	case anySized(x, y):
		b.RequireNumbers(y)
	default:
		y = b.Float(y)
	}
	if parts := []Value{x, y}; x.Untyped || b.isCount(x) {
		b.keepIntegers(parts, true)
		x, y = parts[0], parts[1]
	}
	first, shape := b.allBounds(x, ranges)
	elem := x.Node.Type.Elem
	if x.Untyped {
		elem, x.Untyped = y.Elem(), y.Untyped
	}
	if y.Matrix {
		y = b.ConformShape(y, shape, Messagef("cannot store %s in a range of %s", y, Shape(graph.Shaped(scalar.Choose(x.coded, tensor.String, elem), shape...))))
	}
	cells := b.Graph.Broadcast(b.As(y, elem), shape...)
	return x.With(b.Graph.UpdateAxes(b.Graph.Convert(x.Node, elem), cells, first))
}

// Gather returns, on each of some axes of x, the indices that a vector lists, counted from 1.
func (b *Builder) Gather(x Value, axes []int, lists []Value) Value {
	x = b.Tensor(x)
	columns := make([]*graph.Node, len(lists))
	for i, list := range lists {
		list = b.Matrix(list)
		m := Messagef("a list of %s must be a vector, not %s", scalar.Choose(x.Rank() == 2, "rows", "indices"), list)
		if list = b.Conform(list, list.Rows(), list.Cols(), m); list.Rows() == graph.One {
			list.Node = b.Graph.Reshape(list.Node, list.Cols(), graph.One)
		}
		columns[i] = b.As(b.Conform(list, list.Rows(), graph.One, m), tensor.Float64)
	}
	return x.With(b.Graph.GatherAxes(x.Node, axes, columns))
}

// Scatter returns a matrix with the given rows, each the sum of the rows of x that the column list sends to it.
func (b *Builder) Scatter(x, list Value, rows graph.Size) Value {
	x, list = b.Unbatched(b.FloatMatrix(x)), b.FloatMatrix(list)
	list = b.Conform(list, x.Rows(), graph.One, Messagef("%s needs a column with a place for each row of %s, not %s", b.Subject(), x, list))
	return x.With(b.Graph.Scatter(x.Node, list.Node, rows))
}

// allBounds returns the first index and the length of the part of x on each axis. The ranges are those of the last axes.
func (b *Builder) allBounds(x Value, ranges []Range) (first []*graph.Node, shape []graph.Size) {
	for axis, r := range append(make([]Range, x.Rank()-len(ranges)), ranges...) {
		checked := b.bounds(x, axis, r)
		first, shape = append(first, checked.first), append(shape, checked.size)
	}
	return first, shape
}

// bounds makes sure that a subscript lies within x. A range that ends just before its start is empty.
func (b *Builder) bounds(x Value, axis int, s Range) bounds {
	g, size := b.Graph, x.Shape()[axis]
	if s.From.Node == nil {
		return bounds{g.Int(0), size}
	}
	b.RequireNumbers(s.From, s.To)
	from, to := b.As(b.Scalar(s.From, "an index"), tensor.Int), b.As(b.Scalar(s.To, "an index"), tensor.Int)
	first := g.Cell(graph.Sub, from, g.Int(1))
	length := g.Cell(graph.Sub, to, first)
	if first == g.Int(0) && graph.SizeOf(to) == size {
		return bounds{first, size}
	}
	var m Message
	switch batched := x.Node.Type.IsBatched(); {
	case batched && from == to:
		m = Messagef("index %s is outside axis %s of %s", graph.SizeOf(from), strconv.Itoa(axis+1), x)
	case batched:
		m = Messagef("%s:%s is not a range of axis %s of %s", graph.SizeOf(from), graph.SizeOf(to), strconv.Itoa(axis+1), x)
	case from == to:
		m = Messagef("%s %s is outside %s", axisNouns[axis], graph.SizeOf(from), x)
	default:
		m = Messagef("%ss %s:%s are not a range of %s", axisNouns[axis], graph.SizeOf(from), graph.SizeOf(to), x)
	}
	b.Require(g.Cell(graph.And, b.atMost(g.Int(0), first), b.atMost(to, g.Size(size))), m)
	b.Require(b.atMost(g.Int(0), length), m)
	return bounds{first, graph.SizeOf(length)}
}

// atMost returns x <= y for integers, as a constant if signs or the count of a loop prove it.
func (b *Builder) atMost(x, y *graph.Node) *graph.Node {
	g := b.Graph
	truth := g.Cell(graph.LessEqual, x, y)
	if truth.Op == graph.Const {
		return truth
	}
	slack := g.Cell(graph.Sub, y, x)
	proved := b.isNonNegative(slack)
	for _, loop := range b.counters[max(len(b.counters)-SearchDepth, 0):] {
		remaining := g.Cell(graph.Sub, g.Cell(graph.Sub, loop.count, g.Int(1)), loop.index)
		proved = proved || b.isNonNegative(g.Cell(graph.Sub, slack, remaining))
	}
	if proved {
		return g.Const(tensor.Scalar(true))
	}
	return truth
}
