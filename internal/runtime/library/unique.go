package library

// UniqueRows maps (X, sorted) to three columns: where each distinct row first is, which of those each row of X is, and
// how often each occurs. Places count from 0. The distinct rows are in rising order if sorted, and else as they appear.
func UniqueRows(c *Call) {
	c.dispatchExact(uniqueRowsOf[float32], uniqueRowsOf[float64], uniqueRowsOf[int64], uniqueRowsOf[uint64])
}

func uniqueRowsOf[T number](c *Call) {
	x := argument[T](c, 0)
	columns := scratch[int](c, min(x.rows, 1), x.cols)
	for j := range columns {
		columns[j] = j + 1
	}
	list, groups, count := sortedRows(c, x, columns, 0), result[int64](c, 1, x.rows, 1).cells, 0
	for k, e := range list {
		if c.advance(1 + x.cols); k == 0 || !sameKeys(x.row(e.index), x.row(list[k-1].index)) {
			count++
		}
		groups[e.index] = int64(count - 1)
	}
	if !c.flag(1) {
		renumberByAppearance(c, groups, count)
	}
	firsts, counts := result[int64](c, 0, count, 1).cells, zeroResult[int64](c, 2, count, 1).cells
	for i := len(groups) - 1; i >= 0; i-- {
		c.advance(1)
		firsts[groups[i]] = int64(i)
		counts[groups[i]]++
	}
}

func sameKeys[T number](a, b []T) bool {
	for j, x := range a {
		if sortKey(x) != sortKey(b[j]) {
			return false
		}
	}
	return true
}

func renumberByAppearance(c *Call, groups []int64, count int) {
	numbers, seen := scratch[int64](c, count, 1), int64(0) // they count from 1, so that 0 is a group not yet seen
	for i, group := range groups {
		if c.advance(1); numbers[group] == 0 {
			seen++
			numbers[group] = seen
		}
		groups[i] = numbers[group] - 1
	}
}
