package grad

import (
	"math"

	"github.com/opcc/opcc/internal/ir/graph"
)

// derivative returns the gradient of the argument d.x, given the gradient g of the result d.n. For a cell-wise op both
// may have any shape that broadcasts to the result's. It is called only for differentiable arguments.
type derivative func(d *step, g node) node

// derivatives has a row for each primitive with a derivative, unless that is a formula in [graph.Primitive.Gradient].
var derivatives = map[graph.Op]derivative{
	graph.Watch:     same,
	graph.Convert:   same,
	graph.Broadcast: same,
	graph.Add:       same,
	graph.Sub:       either(same, negated),
	graph.Neg:       negated,
	graph.Mul:       func(d *step, g node) node { return d.times(g, d.other()) },
	graph.Div: either(
		func(d *step, g node) node { return d.over(g, d.other()) },
		func(d *step, g node) node { return d.neg(d.times(d.over(g, d.x), d.n)) }),
	graph.Remainder: either(same, func(d *step, g node) node { return d.neg(d.times(g, d.cell(graph.Quotient, d.other(), d.x))) }),
	graph.Min:       func(d *step, g node) node { return d.unless(d.cell(graph.Less, d.other(), d.x), d.halvedOnTie(g)) },
	graph.Max:       func(d *step, g node) node { return d.unless(d.cell(graph.Less, d.x, d.other()), d.halvedOnTie(g)) },
	graph.Select:    func(d *step, g node) node { return mask{d.n.Args[0], d.i == 1}.apply(d.b, g) },
	graph.Abs: func(d *step, g node) node {
		return d.unless(d.isZero(d.x), d.ifElse(d.cell(graph.Less, d.x, d.number(0)), d.neg(g), g))
	},

	graph.Pow:   either(powBase, powExponent),
	graph.Atan2: either(atan2Grad, func(d *step, g node) node { return atan2Grad(d, d.neg(g)) }),

	graph.ReduceSum:  func(d *step, g node) node { return d.b.Broadcast(g, d.x.Type.Shape()...) },
	graph.ReduceProd: product,
	graph.ReduceMin:  extreme,
	graph.ReduceMax:  extreme,

	graph.MatMul:    either(leftFactor, rightFactor),
	graph.Permute:   func(d *step, g node) node { return d.b.Permute(g, graph.Inverse(d.n.Axes.Of(g.Type.Rank()))...) },
	graph.Transpose: transposed,
	graph.Reshape:   same,

	graph.Slice:     func(d *step, g node) node { return d.b.UpdateSlice(d.zeros(d.x.Type), g, d.n.Args[1], d.n.Args[2]) },
	graph.SliceCols: sliceCols,
	graph.UpdateSlice: either(
		func(d *step, g node) node {
			return d.b.UpdateSlice(g, d.zeros(d.other().Type), d.n.Args[2], d.n.Args[3])
		},
		func(d *step, g node) node { return d.region(g, d.n.Args[2], d.n.Args[3]) }),
	graph.Gather:     func(d *step, g node) node { return d.b.Scatter(g, d.other(), d.x.Type.Rows) },
	graph.Scatter:    func(d *step, g node) node { return d.b.Gather(g, d.other()) },
	graph.Concat:     concatPart,
	graph.ConcatCols: concatPart,
	graph.Scan:       scan,
	graph.Conv1D:     either(conv1DSignal, conv1DFilter),

	graph.Pad:  either(func(d *step, g node) node { return d.b.Crop(g, d.n.Padding()) }, padFill),
	graph.Crop: func(d *step, g node) node { return d.b.Pad(g, d.number(0), d.n.Padding()) },
	graph.Conv: either(
		func(d *step, g node) node { return d.b.ConvGradInput(g, d.other(), d.n.Window()) },
		func(d *step, g node) node { return d.b.ConvGradFilter(d.other(), g, d.x.Type.Rows, d.n.Window()) }),
	graph.ConvGradInput: either(
		func(d *step, g node) node { return d.b.Conv(g, d.other(), d.n.Window()) },
		func(d *step, g node) node { return d.b.ConvGradFilter(g, d.other(), d.x.Type.Rows, d.n.Window()) }),
	graph.ConvGradFilter: either(
		func(d *step, g node) node { return d.b.ConvGradInput(d.other(), g, d.n.Window()) },
		func(d *step, g node) node { return d.b.Conv(d.other(), g, d.n.Window()) }),
	graph.Pool:     pool,
	graph.PoolGrad: poolGrad,
}

// either chooses between the derivatives for the first argument and for the second.
func either(first, second derivative) derivative {
	return func(d *step, g node) node { return [...]derivative{first, second}[d.i](d, g) }
}

func fromFormula(d *step, g node) node { return d.host.Formula(d.n, g) }

func same(_ *step, g node) node    { return g }
func negated(d *step, g node) node { return d.neg(g) }

func (d *step) halvedOnTie(g node) node {
	return d.ifElse(d.equal(d.x, d.other()), d.times(g, d.number(0.5)), g)
}

// powBase is the derivative of x^y with respect to x. It is 0 where y is 0, even if x is 0.
func powBase(d *step, g node) node {
	y := d.other()
	return d.unless(d.isZero(y), d.times(g, d.times(y, d.b.Power(d.x, d.minus(y, d.number(1))))))
}

// powExponent is the derivative of x^y with respect to y. It is 0 where x is 0, unless y is negative.
func powExponent(d *step, g node) node {
	flat := d.cell(graph.And, d.isZero(d.other()), d.cell(graph.LessEqual, d.number(0), d.x))
	return d.unless(flat, d.times(g, d.times(d.n, d.cell(graph.Log, d.other()))))
}

// atan2Grad is the derivative of Atan2 with respect to its first argument, with 0 at the origin and at infinity. The
// point is scaled first, so that its squares neither overflow nor underflow.
func atan2Grad(d *step, g node) node {
	scale := d.cell(graph.Max, d.cell(graph.Abs, d.x), d.cell(graph.Abs, d.other()))
	x, other := d.over(d.x, scale), d.over(d.other(), scale)
	flat := d.cell(graph.Or, d.isZero(scale), d.equal(scale, d.number(math.Inf(1))))
	return d.unless(flat, d.times(g, d.over(d.over(other, d.plus(d.square(x), d.square(other))), scale)))
}

func (d *step) total(x node) node {
	return d.b.Aggregate(graph.ReduceSum, d.n.Axis, d.b.Convert(x, d.n.Type.Elem))
}

func extreme(d *step, g node) node {
	wins := d.equal(d.x, d.n)
	return d.where(wins, d.over(g, d.total(wins)))
}

// product gives each cell the product of the others: those before it times those after it. Dividing the whole
// product by the cell would fail on zeros and infinities, and where that product overflows or underflows.
func product(d *step, g node) node {
	others := func(x node) node {
		before := func(x node) node { return d.shiftedDown(d.b.Scan(graph.ReduceProd, x), 1) }
		return d.times(before(x), d.reversed(before(d.reversed(x))))
	}
	switch t := d.x.Type; d.n.Axis {
	case graph.EachColumn:
		return d.times(g, others(d.x))
	case graph.EachRow:
		return d.times(g, d.b.Transpose(others(d.b.Transpose(d.x))))
	default:
		cells := graph.SizeOf(d.times(d.b.Size(t.Rows), d.b.Size(t.Cols)))
		return d.times(g, d.b.Reshape(others(d.b.Reshape(d.x, cells, graph.One)), t.Rows, t.Cols))
	}
}

func leftFactor(d *step, g node) node {
	return d.overBatch(d.b.MatMul(g, d.b.Transpose(d.other())))
}

// rightFactor takes the gradient of a matrix that a whole batch shares as one product, which sums over the batch.
func rightFactor(d *step, g node) node {
	left := d.other()
	if !d.x.Type.IsBatched() {
		left, g = d.b.Flatten(left), d.b.Flatten(g)
	}
	return d.overBatch(d.b.MatMul(d.b.Transpose(left), g))
}

// overBatch adds up g along the batch axes on which the argument was repeated.
func (d *step) overBatch(g node) node {
	if !g.Type.IsBatched() {
		return g
	}
	return d.unbroadcast(g, g.Type, d.x.Type.WithMatrix(g.Type.Rows, g.Type.Cols))
}

// transposed multiplies in the other order rather than transposing a product, as a weight in X %*% t(W) would need.
func transposed(d *step, g node) node {
	if g.Op == graph.MatMul {
		return d.b.MatMul(d.b.Transpose(g.Args[1]), d.b.Transpose(g.Args[0]))
	}
	return d.b.Transpose(g)
}
