package library

import (
	"math"

	"github.com/opcc/opcc/internal/data/scalar"
)

// mapEntryBytes is an upper estimate of the size of an entry of a map with small keys, growth included.
const mapEntryBytes = 64

// lineSet walks the first argument as one line of all its cells ("rc"), as rows ("r") or as columns ("c").
type lineSet struct {
	cells              []float64
	count, length      int
	lineStep, cellStep int
	byRow              bool
	seen               map[uint64]struct{}
	reserved           int
}

func linesOf(c *Call) *lineSet {
	x := argument[float64](c, 0)
	l := &lineSet{cells: x.cells, count: 1, length: len(x.cells), cellStep: 1, seen: map[uint64]struct{}{}}
	switch c.option(1, "dir", "rc", "r", "c") {
	case "r":
		l.count, l.length, l.lineStep, l.byRow = x.rows, x.cols, x.cols, true
	case "c":
		l.count, l.length, l.lineStep, l.cellStep = x.cols, x.rows, 1, x.cols
	}
	return l
}

// distinct visits the first cell of each value in the line i, and returns their number.
func (l *lineSet) distinct(c *Call, i int, signedZeros bool, visit func(rank int, x float64)) int {
	clear(l.seen)
	for j := range l.length {
		c.advance(1)
		x := l.cells[i*l.lineStep+j*l.cellStep]
		key, rank := sortKey(x), len(l.seen)
		if signedZeros && x == 0 && math.Signbit(x) {
			key = 0
		}
		if rank == l.reserved {
			more := min(1024, l.length)
			c.reserve(float64(more * mapEntryBytes))
			l.reserved += more
		}
		if l.seen[key] = struct{}{}; len(l.seen) > rank && visit != nil {
			visit(rank, x)
		}
	}
	return len(l.seen)
}

// perLine returns a result with so many cells for each line, laid out as the lines are.
func (l *lineSet) perLine(c *Call, cells int) dense[float64] {
	return zeroResult[float64](c, 0, scalar.Choose(l.byRow, l.count, cells), scalar.Choose(l.byRow, cells, l.count))
}

// CountDistinct maps (X, dir) to the number of different values in each line.
func CountDistinct(c *Call) {
	l := linesOf(c)
	out := l.perLine(c, 1)
	for i := range out.cells {
		out.cells[i] = float64(l.distinct(c, i, false, nil))
	}
}

// Unique maps (X, dir) to the different values of each line, as they first appear, padded with zeros.
func Unique(c *Call) {
	l, longest := linesOf(c), 0
	filled := scalar.Choose(l.length == 0, 0, l.count)
	for i := range filled {
		longest = max(longest, l.distinct(c, i, true, nil))
	}
	out := l.perLine(c, longest)
	for i := range filled {
		l.distinct(c, i, true, func(rank int, x float64) {
			out.cells[scalar.Choose(l.byRow, i*longest+rank, rank*l.count+i)] = x
		})
	}
}

// ClassMeet maps (A, B) to the number and the size of each cell's class: the cells of its row with the same pair of
// integers in A and B, neither of them 0 or NaN.
func ClassMeet(c *Call) {
	a, b := argument[float64](c, 0), argument[float64](c, 1)
	if b.cols != a.cols || b.rows != 1 && b.rows != a.rows {
		c.fail("a %d x %d matrix does not match a %d x %d one", b.rows, b.cols, a.rows, a.cols)
	}
	classes, sizes := zeroResult[int](c, 0, a.rows, a.cols), result[int](c, 1, a.rows, a.cols)
	c.reserve(float64(a.cols) * mapEntryBytes)
	known, members := map[[2]float64]int{}, scratch[int](c, a.cols+1, 1)
	for i := range a.filledRows() {
		clear(known)
		clear(members)
		for j, x := range a.row(i) {
			c.advance(1)
			if pair := [2]float64{math.Trunc(x), math.Trunc(b.broadcastAt(i, j))}; math.Abs(pair[0]*pair[1]) > 0 {
				if known[pair] == 0 {
					next := len(known) + 1
					known[pair] = next
				}
				classes.row(i)[j] = known[pair]
				members[known[pair]]++
			}
		}
		for j, class := range classes.row(i) {
			sizes.row(i)[j] = members[class]
		}
	}
}
