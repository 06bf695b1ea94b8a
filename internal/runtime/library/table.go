package library

import (
	"math"

	"github.com/opcc/opcc/internal/data/scalar"
)

// flattened returns the argument i with a cell for each of a shape's, or with one for all, and the step between them.
func flattened(c *Call, i, rows, cols int) (cells []float64, step int) {
	x := argument[float64](c, i)
	if len(x.cells) == 1 || x.rows == rows && x.cols == cols {
		return x.cells, min(1, len(x.cells)-1)
	}
	cells = scratch[float64](c, rows, cols)
	for k := range cells {
		c.advance(1)
		cells[k] = x.broadcastAt(k/cols, k%cols)
	}
	return cells, 1
}

// Table maps (A, B, weights, rows, cols) to the sum of the weights at each pair of indices from A and B.
// A size of -1 stands for the largest index.
func Table(c *Call) {
	t := newTally(c)
	out := zeroResult[float64](c, 0, t.height, t.breadth)
	t.each(func(i, j int, weight float64) { out.cells[i*out.cols+j] += weight })
}

// tally is the entries of a table, which count from 0.
type tally struct {
	height, breadth int
	count           int // at least as many as there are
	each            func(visit func(i, j int, weight float64))
}

func newTally(c *Call) tally {
	m, n := commonShape(c, 3)
	a, aStep := flattened(c, 0, m, n)
	b, bStep := flattened(c, 1, m, n)
	w, wStep := flattened(c, 2, m, n)
	lastRow, lastCol := 0.0, 0.0
	for k := range m * n {
		i, j := a[k*aStep], b[k*bStep]
		switch {
		case math.IsNaN(i) || math.IsNaN(j) || math.IsNaN(w[k*wStep]):
		case i < 1 || j < 1:
			c.fail("the indices of a table start at 1, but cell %d has [%v, %v]", k+1, i, j)
		default:
			lastRow, lastCol = scalar.Choose(i > lastRow, i, lastRow), scalar.Choose(j > lastCol, j, lastCol)
		}
	}
	rows, cols := sizeOr(c, 3, scalar.Truncate(lastRow)), sizeOr(c, 4, scalar.Truncate(lastCol))
	return tally{rows, cols, m * n, func(visit func(i, j int, weight float64)) {
		for k := range m * n {
			c.advance(1)
			if i, j, weight := a[k*aStep], b[k*bStep], w[k*wStep]; i < float64(rows)+1 && j < float64(cols)+1 && !math.IsNaN(weight) {
				visit(int(i)-1, int(j)-1, weight)
			}
		}
	}}
}
