package library

import (
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/scalar"
)

// Print writes a scalar on a line.
func Print(c *Call) { printLine(c, c.scalarText(0)) }

func printLine(c *Call, line string) {
	if c.host.Output != nil {
		_, err := io.WriteString(c.host.Output, line+"\n")
		c.check(err)
	}
}

// ToString maps (X, rows, cols, decimals, sparse, separator, line separator) to the text of the top left of X.
// It takes the sizes of a tensor after those, and then starts each matrix with its subscripts.
func ToString(c *Call) {
	x, decimals, sparse, separator, lineEnd := &c.args[0], c.integer(3), c.flag(4), c.scalarText(5), c.scalarText(6)
	if x.elem == textElem || x.elem == boolElem {
		c.wanted[0].text = c.scalarText(0)
		return
	}
	if decimals > 1074 {
		c.fail("no number has %d decimals", decimals)
	}
	limited := func(i, size int) int { return scalar.Choose(c.integer(i) < 0, size, min(size, c.integer(i))) }
	cells := argument[float64](c, 0)
	rows, cols := limited(1, cells.filledRows()), limited(2, cells.cols)
	var text strings.Builder
	sizes := stackSizes(c, 7)
	for i := range rows {
		row := i
		if sizes != nil {
			height := sizes[len(sizes)-2]
			if row %= height; row == 0 {
				heading := subscripts(i/height, sizes[:len(sizes)-2]) + lineEnd
				c.reserve(2 * float64(len(heading)))
				text.WriteString(heading)
			}
		}
		for j, cell := range cells.row(i)[:cols] {
			c.advance(1)
			var piece string
			switch {
			case !sparse:
				piece = fixedDecimals(cell, decimals) + scalar.Choose(j == cols-1, lineEnd, separator)
			case cell != 0:
				piece = strings.Join([]string{strconv.Itoa(row + 1), strconv.Itoa(j + 1), fixedDecimals(cell, decimals)}, separator) + lineEnd
			}
			c.reserve(2 * float64(len(piece)))
			text.WriteString(piece)
		}
	}
	c.wanted[0].text = text.String()
}

// subscripts returns what picks a matrix from a stack of the given sizes, as in [2, 1, , ].
func subscripts(matrix int, sizes []int) string {
	text := ", ]"
	for axis := len(sizes) - 1; axis >= 0; axis-- {
		text = strconv.Itoa(matrix%sizes[axis]+1) + ", " + text
		matrix /= sizes[axis]
	}
	return "[" + text
}

// fixedDecimals gives as many as are needed, up to three, for a negative count.
func fixedDecimals(x float64, decimals int) string {
	switch {
	case math.IsNaN(x - x):
		return scalar.Text(x)
	case decimals < 0:
		return strings.TrimSuffix(strings.TrimRight(fixedDecimals(x, 3), "0"), ".")
	}
	return strconv.FormatFloat(x+0, 'f', decimals, 64)
}
