package ndarray

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// accumulated returns x in a type that kernels do a reduction or a product in. Converting back wraps.
func (x Array) accumulated(op graph.Op) Array {
	if x.elem == tensor.String || x.elem == tensor.Bool && op.Has(graph.ClosedOnInts) {
		x.b.Fail("%v is not defined for %v", op, x.elem)
	}
	if x = x.Widened(); op.Has(graph.ClosedOnInts) && x.elem.Size() < 4 {
		return x.Cast(tensor.Int32)
	}
	return x
}

// Reduce returns a reduction along some axes, which stay with the size 1.
func (x Array) Reduce(op graph.Op, axes ...int) Array {
	axes, shape, terms := x.Axes(axes...), x.Shape(), x.accumulated(op)
	for _, axis := range axes {
		shape[axis] = x.b.Int(1)
	}
	return terms.with(x.b.g.ReduceAxes(op, terms.node, axes...), shape).As(x.elem)
}

// Sum is [Array.Reduce] for ReduceSum.
func (x Array) Sum(axes ...int) Array { return x.Reduce(graph.ReduceSum, axes...) }

// Mean is [Array.Sum], divided by the number of terms.
func (x Array) Mean(axes ...int) Array {
	return x.Sum(axes...).Div(x.b.Product(graph.Permuted(x.Shape(), x.Axes(axes...))...))
}

// AxesFrom returns the axes from the given one to the last.
func (x Array) AxesFrom(first int) []int {
	var axes []int
	for axis := first; axis < x.rank; axis++ {
		axes = append(axes, axis)
	}
	return axes
}

// All returns whether every bool is true.
func (x Array) All() Bool { return x.Flat().Reduce(graph.ReduceMin, 0).Bool("the bools") }

// ArgReduce returns the index of the first or the last cell along an axis that ReduceMin or ReduceMax gives, as i64.
// The axis stays with the size 1. If it is empty, the index lies outside it.
func (x Array) ArgReduce(op graph.Op, axis int, last bool) Array {
	size, index := x.Dim(axis), tensor.Int64
	if size.AtMost(math.MaxInt32).IsTrue() && x.elem.Size() <= 4 {
		index = tensor.Int32 // the kernel keeps its narrow lanes
	}
	chosen := x.Equal(x.Reduce(op, axis))
	if x.elem.IsFloat() {
		chosen = chosen.Or(x.IsNaN())
	}
	if last {
		return chosen.Where(x.Positions(index, axis), 0).Reduce(graph.ReduceMax, axis).Cast(tensor.Int64)
	}
	return chosen.Where(x.Positions(index, axis), size).Reduce(graph.ReduceMin, axis).Cast(tensor.Int64)
}

// Softmax returns exp(x), scaled to a sum of 1 along an axis.
func (x Array) Softmax(axis int) Array {
	e := x.Sub(x.Reduce(graph.ReduceMax, axis)).Exp()
	return e.Div(e.Sum(axis))
}

// LogSoftmax returns the logarithm of [Array.Softmax], without its underflow.
func (x Array) LogSoftmax(axis int) Array {
	shifted := x.Sub(x.Reduce(graph.ReduceMax, axis))
	return shifted.Sub(shifted.Exp().Sum(axis).Log())
}

// Scan returns the running reduction along an axis.
func (x Array) Scan(op graph.Op, axis int) Array {
	axis, terms := x.Axis(axis), x.accumulated(op)
	front := terms.MoveAxis(axis, 0)
	columns := front.Merge(1, x.rank)
	return front.with(x.b.g.Scan(op, columns.node), front.Shape()).MoveAxis(0, axis).As(x.elem)
}

// MatMul returns NumPy's product: of the last two axes, while the others broadcast. An array of rank 1 is a row on the
// left and a column on the right, and the result lacks that axis.
func (x Array) MatMul(y Array) Array {
	switch {
	case x.rank == 0 || x.Like(y).rank == 0:
		x.b.Fail("a product needs an axis in both %v and %v", x, y)
	case y.rank == 1:
		return x.MatMul(y.Unsqueeze(1)).Squeeze(-1)
	case x.rank == 1:
		return x.Unsqueeze(0).MatMul(y).Squeeze(-2)
	}
	inner := x.b.Agree(x.Dim(-1), y.Dim(-2), "%v and %v cannot be multiplied", x, y)
	factors, batch := x.b.broadcast([]Array{x.accumulated(graph.MatMul), y.accumulated(graph.MatMul)}, 2)
	left, right := factors[0], factors[1]
	left, right = left.with(left.node, replaced(left.Shape(), x.rank-1, inner)), right.with(right.node, replaced(right.Shape(), y.rank-2, inner))
	return left.with(x.b.g.MatMul(left.node, right.node), slices.Concat(batch, []Int{x.Dim(-2), y.Dim(-1)})).As(x.elem)
}
