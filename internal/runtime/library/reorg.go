package library

import (
	"math"

	"github.com/opcc/opcc/internal/data/scalar"
)

func copyRow[T number](dst dense[T], i int, src dense[T], k int) {
	if src.cols == 1 {
		dst.cells[i] = src.cells[k]
	} else {
		copy(dst.row(i), src.row(k))
	}
}

// Roll maps (X, shift) to X with its rows moved down so far, wrapping round.
func Roll(c *Call) { c.dispatch(0, rollOf[float32], rollOf[float64]) }

func rollOf[T float](c *Call) {
	x := argument[T](c, 0)
	if out := result[T](c, 0, x.rows, x.cols); len(x.cells) > 0 {
		start := (c.integer(1)%x.rows + x.rows) % x.rows * x.cols
		copy(out.cells, x.cells[copy(out.cells[start:], x.cells):])
	}
}

// Diagonal maps a column to a diagonal matrix, and a square matrix to its diagonal.
func Diagonal(c *Call) { c.dispatch(0, diagOf[float32], diagOf[float64]) }

func diagOf[T float](c *Call) {
	switch x := argument[T](c, 0); x.cols {
	case 1:
		out := zeroResult[T](c, 0, x.rows, x.rows)
		for i, cell := range x.cells {
			out.cells[i*x.rows+i] = cell
		}
	case x.rows:
		out := result[T](c, 0, x.rows, 1)
		for i := range out.cells {
			out.cells[i] = x.cells[i*x.rows+i]
		}
	default:
		c.fail("want a column or a square matrix, not %d x %d", x.rows, x.cols)
	}
}

// RemoveEmpty maps (X, margin, select, one line if none is left) to the rows or the columns of X that are selected,
// by default those that hold more than zeros.
func RemoveEmpty(c *Call) {
	c.dispatch(0, removeEmptyOf[float32], removeEmptyOf[float64])
}

func removeEmptyOf[T float](c *Call) {
	x, byRow := argument[T](c, 0), c.option(1, "margin", "rows", "cols") == "rows"
	kept := keptLines(c, x, byRow)
	switch {
	case len(kept) == 0:
		left := scalar.Choose(c.flag(3), 1, 0)
		zeroResult[T](c, 0, scalar.Choose(byRow, left, x.rows), scalar.Choose(byRow, x.cols, left))
	case byRow:
		out := result[T](c, 0, len(kept), x.cols)
		for i, k := range kept {
			copyRow(out, i, x, k)
		}
	default:
		out := result[T](c, 0, x.rows, len(kept))
		for i := range x.rows {
			to, from := out.row(i), x.row(i)
			for j, k := range kept {
				to[j] = from[k]
			}
		}
	}
}

func keptLines[T float](c *Call, x dense[T], byRow bool) []int {
	lines := scalar.Choose(byRow, x.rows, x.cols)
	switch {
	case c.has(2):
		selected := argument[float64](c, 2).cells
		if len(selected) != lines {
			c.fail("select has %d cells for %d %s", len(selected), lines, c.scalarText(1))
		}
		return rowsInUse(c, dense[float64]{selected, lines, 1})
	case byRow:
		return rowsInUse(c, x)
	}
	used := scratch[T](c, x.cols, 1)
	for i := range x.filledRows() {
		for j, cell := range x.row(i) {
			if cell != 0 {
				used[j] = 1
			}
		}
	}
	return rowsInUse(c, dense[T]{used, lines, 1})
}

func rowsInUse[T float](c *Call, x dense[T]) []int {
	kept, count := scratch[int](c, x.filledRows(), 1), 0
	for i := range kept {
		row, j := x.row(i), 0
		for j < len(row)-1 && row[j] == 0 {
			j++
		}
		kept[count] = i
		count += scalar.Choose(row[j] != 0, 1, 0) // no branch for a column to mispredict
	}
	return kept[:count]
}

// Scatter maps (places, X, rows) to so many rows, with each row of X at its place unless that is 0.
func Scatter(c *Call) { c.dispatch(1, scatterOf[float32], scatterOf[float64]) }

func scatterOf[T float](c *Call) {
	places, x := argument[int](c, 0).cells, argument[T](c, 1)
	if len(places) != x.rows {
		c.fail("there are %d places for %d rows", len(places), x.rows)
	}
	out := zeroResult[T](c, 0, c.integer(2), x.cols)
	for i, place := range places {
		if place < 0 || place > out.rows {
			c.fail("row %d is outside a result of %d rows", place, out.rows)
		}
		if place > 0 {
			copyRow(out, place-1, x, i)
		}
	}
}

// OneHot maps (labels, max, dir, truncate, ignore those below 1) to an indicator vector for each label.
func OneHot(c *Call) {
	labels, size, across := argument[float64](c, 0).cells, c.integer(1), c.option(2, "dir", "cols", "rows") == "cols"
	truncate, ignore := c.flag(3), c.flag(4)
	out := zeroResult[float64](c, 0, scalar.Choose(across, len(labels), size), scalar.Choose(across, size, len(labels)))
	for i, label := range labels {
		if truncate {
			label = math.Trunc(label)
		}
		if label <= 0 && !ignore {
			c.fail("labels start at 1, but cell %d has %v", i+1, labels[i])
		}
		if label >= 1 && label <= float64(size) && label == math.Trunc(label) {
			j := int(label) - 1
			out.cells[scalar.Choose(across, i*size+j, j*len(labels)+i)] = 1
		}
	}
}
