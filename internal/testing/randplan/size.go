package randplan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

// size is the length of an axis. Two sizes agree in a plan only if they are equal here.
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
var largeSizes = map[string][]int{
	"n": {9001, 4096, 14_011}, "d": {36, 27, 48}, "k": {17, 8, 33}, "a": {3, 2, 7}, "b": {61, 128, 12}, "c": {5, 1, 16},
}

// shortSizes are for the axes of stacks, of which several must fit together.
var shortSizes = []int{2, 3, 4, 1, 5, 6, 8, 3, 2, 0, 7, 12, 16}

// drawSizes returns the sizes from which a plan's shapes are made: three for matrices, then any short ones.
func drawSizes(t *rapid.T, features Features) (sizes []size) {
	allLiteral := features&Constants != 0 && rapid.Bool().Draw(t, "all literal")
	names := []string{"n", "d", "k"}
	if features&Tensors != 0 {
		names = append(names, "a", "b", "c")
	}
	for i, name := range names {
		values := sizeValues
		if features&Large != 0 {
			values = largeSizes[name]
		} else if i >= 3 {
			values = shortSizes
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

// shape is that of a matrix or a stack of them, or the zero shape for a scalar.
type shape struct {
	leading    [maxRank - 2]size // those not in use are zero, and come last
	rows, cols size
}

const maxRank = 8

func matrix(rows, cols size) shape { return shape{rows: rows, cols: cols} }

// shapeOf takes two or more sizes.
func shapeOf(sizes ...size) shape {
	last := len(sizes) - 1
	s := matrix(sizes[last-1], sizes[last])
	copy(s.leading[:], sizes[:last-1])
	return s
}

// of returns the shape of a like stack of other matrices.
func (s shape) of(rows, cols size) shape { return shape{s.leading, rows, cols} }

func (s shape) sizes() []size {
	return slices.DeleteFunc(append(s.leading[:], s.rows, s.cols), func(s size) bool { return s == size{} })
}

func (s shape) values() (values []int) {
	for _, size := range s.sizes() {
		values = append(values, size.value)
	}
	return values
}

func (s shape) rank() int { return len(s.sizes()) }

func (s shape) isStack() bool { return s.leading[0] != size{} }

func (s shape) isScalar() bool { return s == shape{} }

// isCell reports whether the compiler knows that there is one cell, and so takes it as a scalar.
func (s shape) isCell() bool { return s.isScalar() || s == matrix(one, one) }

func (s shape) isLiteral() bool {
	return !slices.ContainsFunc(s.sizes(), func(s size) bool { return !s.isLiteral() })
}

func (s shape) cells() int {
	if s.isScalar() {
		return 0
	}
	cells := 1
	for _, size := range s.sizes() {
		cells *= size.value
	}
	return cells
}

// list spells sizes or axes as the plan does between brackets.
func list[T any](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, ", ")
}

// Limits that keep the reference evaluator quick.
const (
	maxCells         = 40_000
	maxLargeCells    = 700_000
	maxConstantCells = 2000
	maxMultiplies    = 2_000_000
)

func (b *builder) fits(s shape) bool {
	cells := s.cells()
	if b.has(Tensors) { // an aggregate along an empty axis has cells
		cells = 1
		for _, size := range s.sizes() {
			cells *= max(size.value, 1)
		}
	}
	return cells <= maxCells || b.has(Large) && cells <= maxLargeCells
}
