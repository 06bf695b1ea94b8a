package library

import (
	"cmp"
	"context"
	"math"
)

// TopK maps (X, k) to columns of the k largest cells, falling, and of their places, or of all if X has fewer.
// NaN is least, and the earlier of a tie wins.
func TopK(c *Call) {
	c.dispatchExact(topKOf[float32], topKOf[float64], topKOf[int64], topKOf[uint64])
}

// RowTopK is [TopK] for each row, and gives a row for each.
func RowTopK(c *Call) {
	c.dispatchExact(rowTopKOf[float32], rowTopKOf[float64], rowTopKOf[int64], rowTopKOf[uint64])
}

func topKOf[T number](c *Call) {
	cells := argument[T](c, 0).cells
	k := min(c.integer(1), len(cells))
	selectTop(c.work.Context, result[T](c, 0, k, 1).cells, result[float64](c, 1, k, 1).cells, cells)
	c.poll()
}

func rowTopKOf[T number](c *Call) {
	x := argument[T](c, 0)
	k := min(c.integer(1), x.cols)
	values, places := result[T](c, 0, x.rows, k), result[float64](c, 1, x.rows, k)
	ctx := c.work.Context
	parallelFor(c, values.filledRows(), x.cols, func(from, to int) {
		for i := from; i < to; i++ {
			selectTop(ctx, values.row(i), places.row(i), x.row(i))
		}
	})
	c.poll()
}

// selectTop fills values with the largest cells, and places with where they are. It gives up once ctx, if any, is done.
func selectTop[T number](ctx context.Context, values []T, places []float64, cells []T) {
	k, sifts := len(values), 0
	if k == 0 {
		return
	}
	isLive := func() bool {
		sifts++
		return sifts%4096 != 0 || ctx == nil || ctx.Err() == nil
	}
	for i := range places {
		places[i] = float64(i)
	}
	for i := k/2 - 1; i >= 0 && isLive(); i-- {
		siftDown(cells, places, i)
	}
	for i := nextAbove(cells, k, cells[int(places[0])]); i < len(cells) && isLive(); i = nextAbove(cells, i+1, cells[int(places[0])]) {
		places[0] = float64(i)
		siftDown(cells, places, 0)
	}
	for last := k - 1; last >= 0 && isLive(); last-- {
		worst := places[0]
		places[0] = places[last]
		siftDown(cells, places[:last], 0)
		values[last], places[last] = cells[int(worst)], worst+1
	}
}

// nextAbove returns the place of the first cell from start on that exceeds the threshold, or the number of cells.
func nextAbove[T number](cells []T, start int, bar T) int {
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

// siftDown restores the heap order below i, in a heap of indices with the worst cell at its root.
func siftDown[T number](cells []T, heap []float64, i int) {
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
