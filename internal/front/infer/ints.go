package infer

import (
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// IntMatrix returns a matrix as an int matrix. Inside a function that is an untyped f64 which holds whole numbers.
func (b *Builder) IntMatrix(v Value) Value {
	if v = b.Widen(v); v.IsSized() {
		return b.sizedToIntMatrix(v)
	}
	g, n := b.Graph, BeforeTruncation(b.beforeInt(v))
	r := valueRange{integers, exactInF64}
	if from := b.rangeOf(n); from.content == integers || from.content == wholeConsts {
		r.bound = min(r.bound, from.bound)
	}
	switch zero := g.Number(n.Type.Elem, 0); {
	case n.Type.IsScalar():
		n, r = g.Convert(n, tensor.Int), anyInt
	case n.Type.IsFloat() && n.Op != graph.Iota:
		n = g.Cell(graph.Select, g.Cell(graph.Equal, n, n), g.Cell(graph.Add, g.Cell(graph.Trunc, n), zero), zero)
	}
	return b.intMatrix(n, r)
}

// PositionMatrix returns the row or column numbers that v holds as an int matrix.
func (b *Builder) PositionMatrix(v Value) Value {
	return b.intMatrix(v.Node, valueRange{integers, scalar.Choose[float64](v.Elem() == tensor.Float32, exactInF32, maxCells)})
}

// intMatrix returns a matrix of whole numbers in a range as an int matrix.
func (b *Builder) intMatrix(n *graph.Node, r valueRange) Value {
	if n = b.Graph.Convert(n, tensor.Float64); n.Op != graph.Const {
		b.ranges[n], b.converted[n] = r, true
	}
	return Value{Node: n, Matrix: true, Untyped: true}
}

// beforeInt returns the node to convert to int for v, and checks that no integer was rounded in computing it.
func (b *Builder) beforeInt(v Value) *graph.Node {
	if b.isCount(v) && b.rangeOf(v.Node).bound > exactInF32 {
		v = Value{Node: b.As(v, tensor.Float64), Untyped: true}
	}
	if v.Untyped && !v.IsConst() {
		b.requireExact(v.Node)
	}
	return v.Node
}

// toInt converts a scalar to int.
func (b *Builder) toInt(v Value) *graph.Node { return b.Graph.Convert(b.beforeInt(v), tensor.Int) }

// BeforeTruncation returns the input of the truncation that [Builder.IntMatrix] adds, or else n without a conversion
// to f64. A conversion to int truncates anyway, so it can skip those steps.
func BeforeTruncation(n *graph.Node) *graph.Node {
	if n.Op == graph.Convert && n.Type.Elem == tensor.Float64 {
		n = n.Args[0]
	}
	if n.Op != graph.Select || !n.Args[2].IsZero() {
		return n
	}
	test, sum := n.Args[0], n.Args[1]
	if test.Op != graph.Equal || sum.Op != graph.Add || sum.Args[0].Op != graph.Trunc || !sum.Args[1].IsZero() {
		return n
	}
	if x := sum.Args[0].Args[0]; test.Args[0] == x && test.Args[1] == x {
		return x
	}
	return n
}
