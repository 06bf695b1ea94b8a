package tensor

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/scalar"
)

const (
	shownEdge   = 5 // rows or columns at each end of a long matrix
	shownStack  = 2 // matrices at each end of a long stack
	shownDigits = 6
	allDigits   = -1 // as many as identify the number
	elided      = -1 // stands for the positions between the ends
)

// String returns a scalar in full. For a matrix it returns the type, then a table of the cells to six digits,
// without the middle rows and columns of a large one. A tensor of higher rank gives such a table for each matrix of
// its last two axes, under its subscripts in a plan, and leaves out the middle ones of many.
func (t Tensor) String() string {
	switch err := t.Validate(); {
	case err != nil:
		return "<" + err.Error() + ">"
	case t.IsScalar():
		return t.cellText(0, 0, allDigits)
	case t.IsSparse():
		return fmt.Sprintf("sparse %v%s, %d stored%s", t.typ, t.shapeText(), t.length, t.table())
	case t.rank > 2:
		return t.typ.String() + t.shapeText() + t.stack()
	}
	return t.typ.String() + t.shapeText() + t.table()
}

func (t Tensor) stack() string {
	if t.length == 0 {
		return ""
	}
	leading := t.Rank() - 2
	rows, cols := t.Dim(leading), t.Dim(leading+1)
	var b strings.Builder
	for _, m := range shown(t.length/(rows*cols), shownStack) {
		if m == elided {
			b.WriteString("\n...")
			continue
		}
		subscripts := ", ]"
		for k, rest := leading-1, m; k >= 0; k, rest = k-1, rest/t.Dim(k) {
			subscripts = strconv.Itoa(rest%t.Dim(k)+1) + ", " + subscripts
		}
		b.WriteString("\n[" + subscripts + t.matrixAt(m, rows, cols).table())
	}
	return b.String()
}

// matrixAt returns matrix m of a stack.
func (t Tensor) matrixAt(m, rows, cols int) Tensor {
	cells := t.cells().Sub(m*rows*cols, (m+1)*rows*cols)
	if elem.IsPacked(t.typ) { // they may start inside a byte, which a Tensor cannot
		unpacked := elem.Make(Int8, cells.Len)
		elem.Convert(unpacked, cells)
		cells = unpacked
	}
	return wrap(cells, []int{rows, cols})
}

func (t Tensor) table() string {
	if t.cols == 0 {
		return ""
	}
	rows, cols := shown(t.rows, shownEdge), shown(t.cols, shownEdge)
	texts, widths := make([]string, 0, len(rows)*len(cols)), make([]int, len(cols))
	for _, i := range rows {
		if i != elided && t.IsSparse() && (t.Offsets()[i] < 0 || t.Offsets()[i+1] > t.length) {
			return ", offsets out of range"
		}
		for c, j := range cols {
			text := "..."
			if i != elided && j != elided {
				text = t.cellText(i, j, shownDigits)
			}
			texts, widths[c] = append(texts, text), max(widths[c], utf8.RuneCountInString(text))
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

// shown returns the positions to print, out of n: all of a few, or else so many at each edge.
func shown(n, edge int) []int {
	var positions []int
	for i := 0; i < n; i++ {
		if i == edge && n > 2*edge+2 {
			positions, i = append(positions, elided), n-edge
		}
		positions = append(positions, i)
	}
	return positions
}

// cellText formats a cell. A fraction gets so many digits, and a string is quoted unless it gets all.
func (t Tensor) cellText(i, j, digits int) string {
	switch {
	case t.typ == String && digits == allDigits:
		return t.stringAt(i*t.cols + j)
	case t.typ == String:
		return strconv.Quote(t.stringAt(i*t.cols + j))
	case t.typ == Bool:
		return scalar.Text(cellAt[bool](&t, i, j))
	case t.typ == Uint64:
		return strconv.FormatUint(cellAt[uint64](&t, i, j), 10)
	case t.typ.IsInteger():
		return strconv.FormatInt(cellAt[int64](&t, i, j), 10)
	}
	v, size := t.At(i, j), max(32, 8*t.typ.Size())
	if magnitude := math.Abs(v); magnitude < 1e15 && (v == math.Trunc(v) || digits == allDigits && magnitude >= 1) {
		return strconv.FormatFloat(v, 'f', -1, size)
	}
	return strings.TrimPrefix(strconv.FormatFloat(v, 'g', digits, size), "+")
}
