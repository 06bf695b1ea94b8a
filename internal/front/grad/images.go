package grad

import (
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
)

// padFill is the derivative of a Pad with respect to its fill value: the sum of g over the margin.
func padFill(d *step, g node) node {
	margin := d.b.Pad(d.filled(0, d.other()), d.number(1), d.n.Padding())
	return d.b.Aggregate(graph.ReduceSum, graph.AllCells, d.where(margin, g))
}

func pool(d *step, g node) node {
	if d.n.Reducer == graph.ReduceSum {
		return d.b.PoolGrad(graph.ReduceSum, g, nil, d.n.Window())
	}
	return d.b.PoolGrad(d.n.Reducer, g, d.x, d.n.Window())
}

// poolGrad gives each window the sum of g over the pixels that received its gradient. For ReduceMax that is one pixel,
// which a PoolGrad of ones marks. Overlapping windows would see each other's marks, so they are handled in separate
// phases.
func poolGrad(d *step, g node) node {
	w := d.n.Window()
	if d.n.Reducer == graph.ReduceSum {
		return d.b.Pool(graph.ReduceSum, g, w)
	}
	var phases [len(w.Out)]int
	count := 1
	for axis := range phases {
		phases[axis] = d.phases(d.b.Span(w, axis), w.Stride[axis])
		count = scalar.MulInts(count, phases[axis])
	}
	sums := d.filled(0, d.x)
	for phase := range count {
		d.host.Spend(1)
		active := d.number(1)
		if count > 1 {
			active = d.b.Convert(d.equal(d.phaseOfEachWindow(w, phases[:]), d.toIndex(d.b.Int(phase))), d.n.Type.Elem)
		}
		marks := d.b.PoolGrad(d.n.Reducer, d.b.Broadcast(active, d.x.Type.Shape()...), d.n.Args[1], w)
		sums = d.ifElse(active, d.b.Pool(graph.ReduceSum, d.where(marks, g), w), sums)
	}
	return sums
}

// phases returns the fewest strides between two windows that do not overlap, which must be known at compile time.
func (d *step) phases(size, stride node) int {
	if size == stride || size == d.b.Int(1) {
		return 1
	}
	if size.Op != graph.Const || stride.Op != graph.Const {
		d.refuse(d.n)
	}
	return (size.Value.Int()-1)/stride.Value.Int() + 1
}

// phaseOfEachWindow returns a row that numbers the windows of an image in a pattern that has so many phases along each axis.
func (d *step) phaseOfEachWindow(w graph.Window, phases []int) node {
	quotient := func(x, y node) node { return d.cell(graph.Floor, d.over(x, d.toIndex(y))) }
	remainder := func(x, y node) node { return d.minus(x, d.times(quotient(x, y), d.toIndex(y))) }
	count := d.x.Type.Cols
	position := d.minus(d.b.Reshape(d.b.Iota(indexType, count), graph.One, count), d.b.Number(indexType, 1))
	phase := d.b.Number(indexType, 0)
	for axis, period := range slices.Backward(phases) {
		if period > 1 {
			phase = d.plus(d.times(phase, d.toIndex(d.b.Int(period))), remainder(remainder(position, w.Out[axis]), d.b.Int(period)))
		}
		position = quotient(position, w.Out[axis])
	}
	return phase
}
