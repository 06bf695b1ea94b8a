// Package scalar defines what plans mean by operations on single values: saturating integer arithmetic, conversion to
// an integer, and printing. Constant folding, package tensor and the runtime all use it, so they agree.
package scalar

import (
	"math"
	"strconv"
)

// Float is a floating-point element type.
type Float interface{ ~float32 | ~float64 }

// Number is the type of a matrix's cells.
type Number interface{ float32 | float64 | int }

// AddInts returns x + y, clamped to the range of int, so that a size never wraps.
func AddInts(x, y int) int {
	if sum := x + y; (sum < x) == (y < 0) {
		return sum
	}
	return saturated(y < 0)
}

// SubInts returns x - y, clamped to the range of int.
func SubInts(x, y int) int {
	if difference := x - y; (difference > x) == (y < 0) {
		return difference
	}
	return saturated(y > 0)
}

// MulInts returns x * y, clamped to the range of int.
func MulInts(x, y int) int {
	if uint(x|y) < 1<<(strconv.IntSize/2-1) {
		return x * y
	}
	return mulLarge(x, y)
}

func mulLarge(x, y int) int {
	negative := (x < 0) != (y < 0)
	if product := x * y; x == 0 || y == 0 || product/y == x && (product < 0) == negative {
		return product
	}
	return saturated(negative)
}

// DivInts returns x / y toward zero, clamped to the range of int; 0 if y is 0.
func DivInts(x, y int) int {
	switch y {
	case 0:
		return 0
	case -1:
		return SubInts(0, x)
	}
	return x / y
}

// ModInts returns x % y, or 0 if y is 0.
func ModInts(x, y int) int {
	if y == 0 {
		return 0
	}
	return x % y
}

// DivFloats returns the exact x / y without its fraction, rounded to the type. It is never -0.
func DivFloats[T Float](x, y T) T {
	q := T(math.Trunc(float64(x / y)))
	if rest := math.FMA(-float64(q), float64(y), float64(x)); rest < 0 && x > 0 || rest > 0 && x < 0 {
		q -= T(math.Copysign(1, float64(q))) // the division rounded away from zero
	}
	return Choose(q == 0, 0, q)
}

// AbsInt returns the magnitude of x, clamped to the range of int.
func AbsInt(x int) int { return max(x, SubInts(0, x)) }

// ClampInt returns x, clamped to the range of int.
func ClampInt(x int64) int { return int(max(math.MinInt, min(x, math.MaxInt))) }

func saturated(negative bool) int {
	if negative {
		return math.MinInt
	}
	return math.MaxInt
}

// Truncate is int(x), with the cases defined that Go leaves to the machine: NaN gives 0, and the rest saturate.
func Truncate(x float64) int {
	switch {
	case math.IsNaN(x):
		return 0
	case x >= math.MaxInt || x <= math.MinInt:
		return saturated(x < 0)
	}
	return int(x)
}

// Choose returns yes if the condition holds, else no.
func Choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
