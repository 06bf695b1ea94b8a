package library

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/opcc/opcc/internal/rt"
)

// entry is a place and the key that it sorts by.
type entry struct {
	key   uint64
	index int
}

// sortKey orders as numbers do, with the zeros equal and NaN last.
func sortKey[T float](x T) uint64 {
	if math.IsNaN(float64(x)) {
		return math.MaxUint64
	}
	word := math.Float64bits(float64(x) + 0)
	if word>>63 != 0 {
		return ^word
	}
	return word | 1<<63
}

// sortEntries sorts stably. It deals the list out by the first eight bits in which keys differ, and sorts each pile.
func sortEntries(c *Call, list, spare []entry) {
	if len(list) <= 48 {
		insertionSort(list)
		return
	}
	var differing uint64
	for _, e := range list {
		differing |= e.key ^ list[0].key
	}
	if differing == 0 {
		return
	}
	if len(list) > 1<<12 {
		c.poll()
	}
	shift := uint(max(bits.Len64(differing)-8, 0)) & 63
	var next [256]int
	for _, e := range list {
		next[uint8(e.key>>shift)]++
	}
	start := 0
	for digit, count := range &next {
		next[digit], start = start, start+count
	}
	for _, e := range list {
		at := &next[uint8(e.key>>shift)]
		spare[*at] = e
		*at++
	}
	copy(list, spare)
	start = 0
	for _, end := range &next {
		if end-start > 1 {
			sortEntries(c, list[start:end], spare)
		}
		start = end
	}
}

func insertionSort(list []entry) {
	for i, e := range list {
		for ; i > 0 && list[i-1].key > e.key; i-- {
			list[i] = list[i-1]
		}
		list[i] = e
	}
}

// sortedRows orders the rows by the columns, which count from 1. The keys are complemented where flip has ones.
func sortedRows[T float](c *Call, x dense[T], columns []int, flip uint64) []entry {
	list, spare := scratch[entry](c, x.rows, 1), scratch[entry](c, x.rows, 1)
	for i := range list {
		list[i].index = i
	}
	for k := len(columns) - 1; k >= 0; k-- {
		j := columns[k] - 1
		if j < 0 || j >= x.cols {
			c.fail("cannot order a %d x %d matrix by column %d", x.rows, x.cols, columns[k])
		}
		for i, e := range list {
			list[i].key = sortKey(x.cells[e.index*x.cols+j]) ^ flip
		}
		sortEntries(c, list, spare)
	}
	return list
}

func sortedEntries[T float](c *Call, cells []T) []entry {
	return sortedRows(c, dense[T]{cells, len(cells), 1}, []int{1}, 0)
}

// Order maps (X, key columns, decreasing, places) to the rows of X in a stable order, or to where they come from.
func Order(c *Call) { c.dispatch(0, orderOf[float32], orderOf[float64]) }

func orderOf[T float](c *Call) {
	x := argument[T](c, 0)
	list := sortedRows(c, x, argument[int](c, 1).cells, rt.Choose[uint64](c.flag(2), math.MaxUint64, 0))
	if c.flag(3) {
		out := result[float64](c, 0, x.rows, 1)
		for i, e := range list {
			out.cells[i] = float64(e.index + 1)
		}
		return
	}
	out := result[T](c, 0, x.rows, x.cols)
	for i, e := range list {
		copyRow(out, i, x, e.index)
	}
}

// TopK maps (X, k) to the k largest cells, falling, and their places. NaN is least, and the earlier of a tie wins.
func TopK(c *Call) { c.dispatch(0, topKOf[float32], topKOf[float64]) }

func topKOf[T float](c *Call) {
	cells, k := argument[T](c, 0).cells, c.integer(1)
	if k < 0 || k > len(cells) {
		c.fail("cannot take the top %d of %d cells", k, len(cells))
	}
	values, places := result[T](c, 0, k, 1).cells, result[float64](c, 1, k, 1).cells
	if k == 0 {
		return
	}
	for i := range places {
		places[i] = float64(i)
	}
	for i := k/2 - 1; i >= 0; i-- {
		siftDown(cells, places, i)
	}
	for i := nextAbove(cells, k, cells[int(places[0])]); i < len(cells); i = nextAbove(cells, i+1, cells[int(places[0])]) {
		c.pollAt(i)
		places[0] = float64(i)
		siftDown(cells, places, 0)
	}
	for last := k - 1; last >= 0; last-- {
		c.pollAt(last)
		worst := places[0]
		places[0] = places[last]
		siftDown(cells, places[:last], 0)
		values[last], places[last] = cells[int(worst)], worst+1
	}
}

// nextAbove returns the place of the first cell from start on that beats the bar, or the number of cells.
func nextAbove[T float](cells []T, start int, bar T) int {
	if math.IsNaN(float64(bar)) {
		for start < len(cells) && math.IsNaN(float64(cells[start])) {
			start++
		}
		return start
	}
	for i, x := range cells[start:] {
		if x > bar {
			return start + i
		}
	}
	return len(cells)
}

// siftDown mends, below i, a heap of places that has the worst cell at its root.
func siftDown[T float](cells []T, heap []float64, i int) {
	worse := func(a, b float64) bool {
		sign := cmp.Compare(cells[int(a)], cells[int(b)])
		return sign < 0 || sign == 0 && a > b
	}
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && worse(heap[child+1], heap[child]) {
			child++
		}
		if !worse(heap[child], heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
