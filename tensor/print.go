package tensor

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"
)

const (
	shownEdge   = 5 // rows or columns at each end of a long matrix
	shownDigits = 6
	elided      = -1 // stands for the rows or columns between the ends
)

// String returns a scalar in full. For a matrix it returns the type, then a table of the cells to six digits,
// without the middle rows and columns of a large one.
func (t Tensor) String() string {
	switch err := t.Validate(); {
	case err != nil:
		return "<" + err.Error() + ">"
	case t.typ == String:
		return unsafe.String((*byte)(t.data), t.length)
	case t.typ == Bool && t.Bool():
		return "TRUE"
	case t.typ == Bool:
		return "FALSE"
	case t.IsScalar():
		return t.cellText(0, 0, -1)
	case t.IsSparse():
		return fmt.Sprintf("sparse %v[%d, %d], %d stored%s", t.typ, t.rows, t.cols, t.length, t.table())
	}
	return fmt.Sprintf("%v[%d, %d]%s", t.typ, t.rows, t.cols, t.table())
}

func (t Tensor) table() string {
	if t.cols == 0 {
		return ""
	}
	rows, cols := shown(t.rows), shown(t.cols)
	texts, widths := make([]string, 0, len(rows)*len(cols)), make([]int, len(cols))
	for _, i := range rows {
		if i != elided && t.IsSparse() && (t.offsets[i] < 0 || t.offsets[i+1] > t.length) {
			return ", offsets out of range"
		}
		for c, j := range cols {
			text := "..."
			if i != elided && j != elided {
				text = t.cellText(i, j, shownDigits)
			}
			texts, widths[c] = append(texts, text), max(widths[c], len(text))
		}
	}
	var b strings.Builder
	for k, text := range texts {
		if k%len(cols) == 0 {
			b.WriteByte('\n')
		}
		fmt.Fprintf(&b, "  %*s", widths[k%len(cols)], text)
	}
	return b.String()
}

// shown returns the positions to print, out of n.
func shown(n int) []int {
	var positions []int
	for i := 0; i < n; i++ {
		if i == shownEdge && n > 2*shownEdge+2 {
			positions, i = append(positions, elided), n-shownEdge
		}
		positions = append(positions, i)
	}
	return positions
}

// cellText formats a number to so many digits, or with -1 to as many as identify it. Whole numbers are shown in full.
func (t Tensor) cellText(i, j, digits int) string {
	if t.typ == Int {
		return strconv.Itoa(cellAt[int](t, i, j))
	}
	v, size := t.At(i, j), 64
	if t.typ == Float32 {
		size = 32
	}
	if magnitude := math.Abs(v); magnitude < 1e15 && (v == math.Trunc(v) || digits < 0 && magnitude >= 1) {
		return strconv.FormatFloat(v, 'f', -1, size)
	}
	return strings.TrimPrefix(strconv.FormatFloat(v, 'g', digits, size), "+")
}
