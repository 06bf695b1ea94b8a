package randplan

import (
	"fmt"
	"strconv"

	"pgregory.net/rapid"
)

// size is a number of rows or columns. Two sizes agree in a plan only if they are equal here.
type size struct {
	text  string
	value int
}

var one = literal(1)

func literal(n int) size { return size{strconv.Itoa(n), n} }

func (s size) isLiteral() bool { return s == literal(s.value) }

func (s size) String() string { return s.text }

// derived returns a size with the given value that an operator makes of two others.
func derived(a size, operator string, b size, value int) size {
	if a.isLiteral() && b.isLiteral() {
		return literal(value)
	}
	return size{fmt.Sprintf("(%v %s %v)", a, operator, b), value}
}

// sizeValues lie around the widths of vectors and of their unrolled runs. rapid favours the first.
var sizeValues = []int{
	2, 3, 1, 5, 8, 17, 0, 33, 4, 7, 9, 15, 16, 10, 31, 32, 6, 13, 24, 47, 63, 64, 65, 12, 100, 127, 129, 200, 257, 300,
}

// largeSizes make work that is divided among threads.
var largeSizes = map[string][]int{"n": {9001, 4096, 14_011}, "d": {36, 27, 48}, "k": {17, 8, 33}}

// drawSizes returns the sizes from which a plan's shapes are made.
func drawSizes(t *rapid.T, features Features) (sizes []size) {
	allLiteral := features&Constants != 0 && rapid.Bool().Draw(t, "all literal")
	for _, name := range []string{"n", "d", "k"} {
		values := sizeValues
		if features&Large != 0 {
			values = largeSizes[name]
		}
		s := size{name, rapid.SampledFrom(values).Draw(t, name)}
		// Beside a literal 0, the length of a slice would not tell the other size.
		if (allLiteral || rapid.IntRange(0, 2).Draw(t, "literal") == 2) && s.value > 0 {
			s = literal(s.value)
		}
		sizes = append(sizes, s)
	}
	return sizes
}

// shape is that of a matrix, or the zero shape for a scalar.
type shape struct{ rows, cols size }

func (s shape) isScalar() bool { return s == shape{} }

// isCell reports whether the compiler knows that there is one cell, and so takes it as a scalar.
func (s shape) isCell() bool { return s.isScalar() || s == shape{one, one} }

func (s shape) isLiteral() bool { return s.isScalar() || s.rows.isLiteral() && s.cols.isLiteral() }

func (s shape) cells() int { return s.rows.value * s.cols.value }

// Limits that keep the reference evaluator quick.
const (
	maxCells         = 40_000
	maxLargeCells    = 700_000
	maxConstantCells = 2000
	maxMultiplies    = 2_000_000
)

func (b *builder) fits(s shape) bool {
	return s.cells() <= maxCells || b.has(Large) && s.cells() <= maxLargeCells
}
