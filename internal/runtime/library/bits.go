package library

import (
	"math"

	"github.com/opcc/opcc/internal/runtime/rt"
)

// wordsOf returns the cell at (i, j) of an argument, broadcast, as a 64-bit integer without its fraction. NaN gives none.
func wordsOf(c *Call, arg int) func(i, j int) (word int64, ok bool) {
	if elem := c.args[arg].elem; elem == intElem || elem == boolElem {
		ints := argument[int](c, arg)
		return func(i, j int) (int64, bool) { return int64(ints.broadcastAt(i, j)), true }
	}
	reals := argument[float64](c, arg)
	return func(i, j int) (int64, bool) {
		x := reals.broadcastAt(i, j)
		if x < -0x1p63 || x >= 0x1p63 {
			c.fail("%v is not a 64-bit integer", x)
		}
		return int64(x), !math.IsNaN(x)
	}
}

// bitwise applies an operator to each pair of cells of the two arguments.
func bitwise(c *Call, operator func(x, y int64) int64) {
	switch c.wanted[0].elem {
	case f32Elem:
		bitwiseInto[float32](c, "f32", operator)
	case f64Elem:
		bitwiseInto[float64](c, "f64", operator)
	default:
		bitwiseInto[int](c, "int", operator)
	}
}

func bitwiseInto[T number](c *Call, typeName string, operator func(x, y int64) int64) {
	first, second := wordsOf(c, 0), wordsOf(c, 1)
	rows, cols := commonShape(c, 2)
	out := result[T](c, 0, rows, cols)
	for i := range out.filledRows() {
		for j := range cols {
			c.advance(1)
			x, hasX := first(i, j)
			y, hasY := second(i, j)
			if !hasX || !hasY {
				out.row(i)[j] = T(math.NaN())
				continue
			}
			word := operator(x, y)
			cell := T(word)
			if elemOf[T]() != intElem && float64(cell) >= 0x1p63 || int64(cell) != word {
				c.fail("the result %d cannot be exact in %s", word, typeName)
			}
			out.row(i)[j] = cell
		}
	}
}

// BitAnd maps (X, Y) to X & Y.
func BitAnd(c *Call) { bitwise(c, func(x, y int64) int64 { return x & y }) }

// BitOr maps (X, Y) to X | Y.
func BitOr(c *Call) { bitwise(c, func(x, y int64) int64 { return x | y }) }

// BitXor maps (X, Y) to X ^ Y.
func BitXor(c *Call) { bitwise(c, func(x, y int64) int64 { return x ^ y }) }

// ShiftLeft maps (X, Y) to X << Y. An int drops the bits that leave it, but a float has no such width.
func ShiftLeft(c *Call) {
	isFloat := c.wanted[0].elem == f32Elem || c.wanted[0].elem == f64Elem
	bitwise(c, func(x, y int64) int64 {
		shifted := x << shiftCount(c, y)
		if isFloat && shifted>>y != x {
			c.fail("%d shifted left by %d is not a 64-bit integer", x, y)
		}
		return shifted
	})
}

// ShiftRight maps (X, Y) to X >> Y.
func ShiftRight(c *Call) { bitwise(c, func(x, y int64) int64 { return x >> shiftCount(c, y) }) }

func shiftCount(c *Call, count int64) int64 {
	if count < 0 {
		c.fail("cannot shift by %d bits", count)
	}
	return count
}

// Reinterpret maps X to the same bits in the wanted type, whose cells have the same size.
func Reinterpret(c *Call) {
	x := &c.args[0]
	rt.Copy(resultBytes(c, 0, x.Rows, x.Cols), cellsIn[byte](x))
}
