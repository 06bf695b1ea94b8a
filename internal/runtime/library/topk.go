package library

import (
	"cmp"
	"math"
)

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
		c.advance(1)
		siftDown(cells, places, i)
	}
	for i := nextAbove(cells, k, cells[int(places[0])]); i < len(cells); i = nextAbove(cells, i+1, cells[int(places[0])]) {
		c.advance(1)
		places[0] = float64(i)
		siftDown(cells, places, 0)
	}
	for last := k - 1; last >= 0; last-- {
		c.advance(1)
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
