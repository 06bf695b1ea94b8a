package library

import (
	"cmp"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// Scripts call the routines here themselves, since only the data tells whether a result is to be sparse.

// SparseEnough reports whether a script keeps a matrix in CSR form. A small one is quick to use dense, in any way.
func SparseEnough(stored float64, rows, cols int) bool {
	const minCells, cellsPerStored = 1 << 20, 16
	return float64(rows)*float64(cols) >= max(minCells, cellsPerStored*stored)
}

// Maker takes the arguments of a routine, and returns its result. It returns the zero Tensor to leave that to the routine.
type Maker func(*Call) tensor.Tensor

// Make calls a maker.
func Make(w *rt.Workspace, host Host, maker Maker, args ...Operand) (t tensor.Tensor, err error) {
	_, err = Run(w, host, func(c *Call) { t = maker(c) }, args...)
	return t, err
}

// SparseDiagonal is the maker for [Diagonal].
func SparseDiagonal(c *Call) tensor.Tensor {
	x := argument[float64](c, 0)
	if x.cols != 1 || !SparseEnough(float64(x.rows), x.rows, x.rows) {
		return tensor.Tensor{}
	}
	entries := scratch[triple](c, x.rows, 1)
	for i, cell := range x.cells {
		entries[i] = triple{i, i, cell}
	}
	return fromEntries(c, entries, x.rows, x.rows)
}

// SparseTable is the maker for [Table].
func SparseTable(c *Call) tensor.Tensor {
	t := newTally(c)
	if t.height < 0 || !SparseEnough(float64(t.count), t.height, t.breadth) {
		return tensor.Tensor{}
	}
	entries := scratch[triple](c, t.count, 1)[:0]
	t.each(func(i, j int, weight float64) { entries = append(entries, triple{i, j, weight}) })
	slices.SortStableFunc(entries, func(a, b triple) int {
		c.advance(1)
		return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.col, b.col))
	})
	return fromEntries(c, entries, t.height, t.breadth)
}

// SparseRandom is the maker for [Random]. It draws the gap to the next cell, so its time follows the cells that it keeps.
func SparseRandom(c *Call) tensor.Tensor {
	rows, cols, sparsity := c.integer(0), c.integer(1), c.real(4)
	cells := float64(rows) * float64(cols)
	if !(sparsity >= 0) || rows < 0 || !SparseEnough(sparsity*cells, rows, cols) {
		return tensor.Tensor{}
	}
	if cells > 1<<53 {
		c.fail("a %d x %d matrix has too many cells to draw from", rows, cols)
	}
	source, expected := seeded(c, 6), sparsity*cells
	entries := scratch[triple](c, int(expected+6*math.Sqrt(expected)), 1)[:0]
	gap := func() float64 { return math.Floor(math.Log(1-unitDraw(source)) / math.Log1p(-sparsity)) }
	for at := gap(); at < cells; at += 1 + gap() {
		c.advance(1)
		entries = append(entries, triple{row: int(int64(at) / int64(cols)), col: int(int64(at) % int64(cols))})
	}
	values := scratch[float64](c, len(entries), 1)
	drawCells(c, values, source)
	for k, x := range values {
		entries[k].value = x
	}
	return fromEntries(c, entries, rows, cols)
}

type triple struct {
	row, col int
	value    float64
}

// fromEntries adds up the entries of each cell, which are in order, and leaves out the zeros.
func fromEntries(c *Call, entries []triple, rows, cols int) tensor.Tensor {
	offsets := scratch[int](c, scalar.AddInts(rows, 1), 1)
	indices, values := scratch[int](c, len(entries), 1)[:0], scratch[float64](c, len(entries), 1)[:0]
	for i := range rows {
		for len(entries) > 0 && entries[0].row == i {
			j, sum := entries[0].col, 0.0
			for ; len(entries) > 0 && entries[0].row == i && entries[0].col == j; entries = entries[1:] {
				sum += entries[0].value
			}
			if sum != 0 {
				indices, values = append(indices, j), append(values, sum)
			}
		}
		offsets[i+1] = len(indices)
	}
	return tensor.CSR(offsets, indices, values, rows, cols)
}
