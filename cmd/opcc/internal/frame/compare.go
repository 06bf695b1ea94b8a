package frame

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/opcc/opcc/internal/data/scalar"
)

// Compare orders two cells, with a missing one first. Two strings compare as text, and so does a string that is no number.
func Compare(a, b Cell) int {
	if TypeOf(a) != String || TypeOf(b) != String { // beside a number, NA and the like are missing
		a, b = unlessNaN(a), unlessNaN(b)
	}
	if a == nil || b == nil {
		return cmp.Compare(scalar.Choose(a == nil, 0, 1), scalar.Choose(b == nil, 0, 1))
	}
	if TypeOf(a) != String || TypeOf(b) != String {
		if x, y := exactly(a), exactly(b); x != nil && y != nil {
			return x.Cmp(y)
		}
	}
	return strings.Compare(Text(a), Text(b))
}

func unlessNaN(c Cell) Cell {
	if x, err := Number(c); err == nil && math.IsNaN(x) {
		return nil
	}
	return c
}

// exactly returns the number in a cell, or nil if it has none.
func exactly(c Cell) *big.Float {
	if n, ok := wholeNumber(c); ok {
		return new(big.Float).SetInt64(n)
	}
	if x, err := Number(c); err == nil && !math.IsNaN(x) {
		return big.NewFloat(x)
	}
	return nil
}

// CompareFrames returns a frame of booleans that tell where the order of two cells satisfies a test. A frame of one
// row or column is repeated.
func CompareFrames(a, b *Frame, holds func(order int) bool) (*Frame, error) {
	repeats := func(x, y int) bool { return x == y || x == 1 || y == 1 }
	if !repeats(a.Rows, b.Rows) || !repeats(len(a.Columns), len(b.Columns)) {
		return nil, fmt.Errorf("a frame of %d x %d cannot be compared with one of %d x %d", a.Rows, len(a.Columns), b.Rows, len(b.Columns))
	}
	at := func(f *Frame, i, j int) Cell { return f.Columns[min(j, len(f.Columns)-1)].At(min(i, f.Rows-1)) }
	out := &Frame{Rows: scalar.Choose(a.Rows == 1, b.Rows, a.Rows)}
	for j := range scalar.Choose(len(a.Columns) == 1, len(b.Columns), len(a.Columns)) {
		c := NewColumn("", Boolean)
		for i := range out.Rows {
			c.Append(holds(Compare(at(a, i, j), at(b, i, j))))
		}
		out.Columns = append(out.Columns, c)
	}
	return out, nil
}
