package library

import (
	"math"

	"github.com/opcc/opcc/internal/data/scalar"
)

// sortedRows orders the rows by the columns, which count from 1. The keys are complemented where flip has ones.
func sortedRows[T number](c *Call, x dense[T], columns []int, flip uint64) []entry {
	var s sorter
	list := scratch[entry](c, x.rows, 1)
	for i := range list {
		list[i].index = i
	}
	for k := len(columns) - 1; k >= 0; k-- {
		for i, e := range list {
			list[i].key = sortKey(x.cells[e.index*x.cols+columns[k]-1]) ^ flip
		}
		s.sortList(c, list)
	}
	return list
}

// trendOf returns 1 if the keys of a column never fall, -1 if they fall at each step, and else 0.
func trendOf[T number](x dense[T], column int, flip uint64) int {
	falls, last := 0, uint64(0)
	for i := range x.rows {
		key := sortKey(x.cells[i*x.cols+column-1]) ^ flip
		if key < last {
			falls++
		}
		if last = key; falls != 0 && falls != i {
			return 0
		}
	}
	return scalar.Choose(falls == 0, 1, -1)
}

// rowSources returns where each row of the ordered matrix comes from. Rows that are in order, or in reverse, are not sorted.
func rowSources[T number](c *Call, x dense[T], columns []int, flip uint64) func(row int) int {
	for _, j := range columns {
		if j < 1 || j > x.cols {
			c.fail("cannot order a %d x %d matrix by column %d", x.rows, x.cols, j)
		}
	}
	if len(columns) == 1 {
		if step := trendOf(x, columns[0], flip); step != 0 {
			first := scalar.Choose(step > 0, 0, x.rows-1)
			return func(row int) int { return first + step*row }
		}
	}
	list := sortedRows(c, x, columns, flip)
	return func(row int) int { return list[row].index }
}

func sortedEntries[T number](c *Call, cells []T) []entry {
	return sortedRows(c, dense[T]{cells, len(cells), 1}, []int{1}, 0)
}

// Order maps (X, key columns, decreasing, places) to the rows of X in a stable order, or to where they come from.
func Order(c *Call) {
	c.dispatchExact(orderOf[float32], orderOf[float64], orderOf[int64], orderOf[uint64])
}

func orderOf[T number](c *Call) {
	x := argument[T](c, 0)
	sourceOf := rowSources(c, x, argument[int](c, 1).cells, scalar.Choose[uint64](c.flag(2), math.MaxUint64, 0))
	if c.flag(3) {
		out := result[float64](c, 0, x.rows, 1)
		for i := range out.cells {
			out.cells[i] = float64(sourceOf(i) + 1)
		}
		return
	}
	out := result[T](c, 0, x.rows, x.cols)
	for i := range x.rows {
		copyRow(out, i, x, sourceOf(i))
	}
}
