package operator

import (
	"math"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

const reducedAxes = "keepdims axes@-17 noop_with_empty_axes@18-"

var reductions = []row{
	{"ReduceSum", 1, "data:N axes?:L@13-", "keepdims axes@-12 noop_with_empty_axes@13-", reduce(axisList.sum)},
	{"ReduceProd", 1, "data:N axes?:L@18-", reducedAxes, reduce(func(l axisList, x array) array { return l.reduce(graph.ReduceProd, x) })},
	{"ReduceMin", 1, "data:O axes?:L@18-", reducedAxes, reduce(func(l axisList, x array) array { return l.reduce(graph.ReduceMin, x) })},
	{"ReduceMax", 1, "data:O axes?:L@18-", reducedAxes, reduce(func(l axisList, x array) array { return l.reduce(graph.ReduceMax, x) })},
	{"ReduceMean", 1, "data:N axes?:L@18-", reducedAxes, reduce(axisList.mean)},
	{"ReduceL1", 1, "data:N axes?:L@18-", reducedAxes, reduce(func(l axisList, x array) array { return l.sum(x.Abs()) })},
	{"ReduceSumSquare", 1, "data:N axes?:L@18-", reducedAxes, reduce(func(l axisList, x array) array { return l.sum(x.Square()) })},
	{"ReduceL2", 1, "data:N axes?:L@18-", reducedAxes, reduceFloats(func(l axisList, x array) array { return l.sum(x.Square()).Sqrt() })},
	{"ReduceLogSum", 1, "data:N axes?:L@18-", reducedAxes, reduceFloats(func(l axisList, x array) array { return l.sum(x).Log() })},
	{"ReduceLogSumExp", 1, "data:N axes?:L@18-", reducedAxes, reduceFloats(axisList.logSumExp)},
	{"ArgMax", 1, "data:N", "axis keepdims select_last_index@12-", argReduce(graph.ReduceMax)},
	{"ArgMin", 1, "data:N", "axis keepdims select_last_index@12-", argReduce(graph.ReduceMin)},
	{"CumSum", 11, "x:N axis:L", "exclusive reverse", cumulate(graph.ReduceSum, 0)},
	{"CumProd", 26, "x:N axis:L", "exclusive reverse", cumulate(graph.ReduceProd, 1)},
}

// reduce defines a reduction by a function that keeps the axes.
func reduce(f func(axisList, array) array) func(*Call) array {
	return func(c *Call) array {
		x, list := c.in(0), c.list("axes", 1)
		count := x.Rank()
		if c.flag("noop_with_empty_axes") {
			count = 0
		}
		if len(list) == 0 {
			list = nil
		}
		axes := c.axesOf(list, x.Rank(), count)
		if x = f(axes, x); c.intAttr("keepdims", 1) == 0 {
			return axes.squeeze(x)
		}
		return x
	}
}

func reduceFloats(f func(axisList, array) array) func(*Call) array {
	return reduce(func(l axisList, x array) array { return inFloats(x, func(x array) array { return f(l, x) }) })
}

func (l axisList) reduce(op graph.Op, x array) array {
	if axes, known := l.known(); known {
		return x.Reduce(op, axes...)
	}
	return l.each(x, func(x array, axis int) array { return x.Reduce(op, axis) })
}

func (l axisList) sum(x array) array { return l.reduce(graph.ReduceSum, x) }

func (l axisList) mean(x array) array {
	terms := l.c.Int(1)
	for axis, size := range x.Shape() {
		terms = terms.Mul(l.has(axis).Choose(size, 1))
	}
	if x.Elem().IsInteger() && x.Elem().Size() < 8 { // the sum must not wrap
		return l.sum(x.Cast(tensor.Int64)).Div(terms).Cast(x.Elem())
	}
	return l.sum(x).Div(terms)
}

func (l axisList) logSumExp(x array) array {
	greatest := l.reduce(graph.ReduceMax, x)
	shift := greatest.Abs().Less(math.Inf(1)).Where(greatest, 0)
	return l.sum(x.Sub(shift).Exp()).Log().Add(shift)
}

func argReduce(op graph.Op) func(*Call) array {
	return func(c *Call) array {
		axis := c.intAttr("axis", 0)
		c.Require(c.in(0).Dim(axis).AtLeast(1), "axis %v of %v is empty", axis, c.in(0))
		y := c.in(0).ArgReduce(op, axis, c.flag("select_last_index"))
		if c.intAttr("keepdims", 1) == 0 {
			return y.Squeeze(axis)
		}
		return y
	}
}

func cumulate(op graph.Op, identity int) func(*Call) array {
	return func(c *Call) array {
		return c.axesOf(c.Ints(c.in(1).Int("axis")), c.in(0).Rank(), 0).each(c.in(0), func(x array, axis int) array {
			if c.flag("reverse") {
				x = x.Flip(axis)
			}
			if c.flag("exclusive") {
				x = x.Pad(axis, 1, 0, identity).Crop(axis, 0, 1)
			}
			if x = x.Scan(op, axis); c.flag("reverse") {
				return x.Flip(axis)
			}
			return x
		})
	}
}
