package grad

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// indexType holds the number of any row or column exactly.
const indexType = tensor.Float64

// region returns the rectangle of g at a corner that has the shape of the argument.
func (d *step) region(g, top, left node) node {
	return d.b.Region(g, top, left, d.x.Type.Rows, d.x.Type.Cols)
}

// sliceCols pads g with zeros. ConcatCols does that inside a kernel, but only constant sizes are known to add up.
func sliceCols(d *step, g node) node {
	first, t := graph.SizeOf(d.n.Args[1]), d.x.Type
	if !first.Known() || !t.Cols.Known() || !g.Type.Cols.Known() {
		return d.b.UpdateSlice(d.zeros(d.b.Flatten(d.x).Type), d.b.Flatten(g), d.b.Int(0), d.n.Args[1])
	}
	after := graph.Size{N: max(t.Cols.N-first.N-g.Type.Cols.N, 0)}
	return d.b.ConcatCols(d.zeros(t.WithMatrix(t.Rows, first)), g, d.zeros(t.WithMatrix(t.Rows, after)))
}

// concatPart returns the part of g that belongs to one argument of a concatenation.
func concatPart(d *step, g node) node {
	if d.offset == nil {
		d.offset = d.b.Int(0)
	}
	stacked := d.n.Op == graph.Concat && d.n.Args[0].Type.Cols == d.n.Type.Cols
	for ; d.parts < d.i; d.parts++ {
		t := d.n.Args[d.parts].Type
		if stacked {
			d.offset = d.plus(d.offset, d.b.Size(t.Rows))
		} else {
			d.offset = d.plus(d.offset, d.b.Size(t.Cols))
		}
	}
	if stacked {
		return d.region(g, d.offset, d.b.Int(0))
	}
	if g.Type.IsBatched() {
		return d.b.SliceCols(g, d.offset, d.x.Type.Cols)
	}
	return d.region(g, d.b.Int(0), d.offset)
}

func (d *step) rowNumbers(x node) node { return d.b.Iota(indexType, x.Type.Rows) }

// reversed turns x upside down.
func (d *step) reversed(x node) node {
	return d.b.GatherAxis(x, x.Type.Rank()-2, d.minus(d.toIndex(d.plus(d.rows(x), d.b.Int(1))), d.rowNumbers(x)))
}

// shiftedDown moves the rows of x down by one, and fills the first.
func (d *step) shiftedDown(x node, fill float64) node {
	numbers, one := d.rowNumbers(x), d.b.Number(indexType, 1)
	return d.ifElse(d.equal(numbers, one), d.number(fill), d.b.GatherAxis(x, x.Type.Rank()-2, d.cell(graph.Max, d.minus(numbers, one), one)))
}

// reverseScan is the transpose of the running sum with these factors, if any: it runs from the last row to the first.
func (d *step) reverseScan(g node, factors ...node) node {
	factors = slices.Clone(factors)
	for i, f := range factors {
		factors[i] = d.shiftedDown(d.reversed(f), 0)
	}
	return d.reversed(d.b.Scan(graph.ReduceSum, d.reversed(g), factors...))
}

func scan(d *step, g node) node {
	switch {
	case d.n.Reducer == graph.ReduceSum && d.i == 0:
		return d.reverseScan(g, d.n.Args[1:]...)
	case d.n.Reducer == graph.ReduceSum:
		return d.times(d.reverseScan(g, d.x), d.shiftedDown(d.n, 0))
	case d.n.Reducer == graph.ReduceProd:
		return d.times(d.reverseScan(g, d.x), d.shiftedDown(d.n, 1))
	}
	// The gradient of a running minimum or maximum is shared by the cells that have equalled it since it last changed.
	wins, unchanged := d.equal(d.x, d.n), d.equal(d.n, d.shiftedDown(d.n, 0))
	winners := d.cell(graph.Max, d.b.Scan(graph.ReduceSum, wins, unchanged), d.number(1))
	return d.where(wins, d.reverseScan(d.over(g, winners), unchanged))
}

// padded returns the column x with the given numbers of zeros before and after it.
func (d *step) padded(before, x, after node) node {
	zeros := func(count node) node { return d.b.Broadcast(d.number(0), graph.SizeOf(count), graph.One) }
	parts := []node{zeros(before), x, zeros(after)}
	return d.b.ConcatRows(slices.DeleteFunc(parts, func(part node) bool { return part != x && part.Type.Rows == graph.Size{} })...)
}

// conv1DSignal slides the reversed filter over g, and trims the excess that a signal shorter than the filter leaves.
func conv1DSignal(d *step, g node) node {
	margin, zero := d.minus(d.rows(d.other()), d.b.Int(1)), d.b.Int(0)
	return d.region(d.b.Conv1D(d.padded(margin, g, margin), d.reversed(d.other())), zero, zero)
}

// conv1DFilter slides g over the signal. An empty g is replaced by one zero, and the signal is padded to suit.
func conv1DFilter(d *step, g node) node {
	zero, signal := d.b.Int(0), d.other()
	runs := d.cell(graph.Max, d.rows(g), d.b.Int(1))
	short := d.cell(graph.Max, d.minus(d.rows(d.x), d.rows(signal)), zero)
	return d.b.Conv1D(d.padded(zero, signal, short), d.padded(zero, g, d.minus(runs, d.rows(g))))
}
