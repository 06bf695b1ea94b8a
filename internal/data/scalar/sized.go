package scalar

import (
	"math"
	"unsafe"
)

// Sized is an integer of a fixed size. Its arithmetic wraps.
type Sized interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
}

// DivSized returns x / y toward zero, or 0 if y is 0.
func DivSized[T Sized](x, y T) T {
	if y == 0 {
		return 0
	}
	return x / y
}

// ModSized returns x % y, or 0 if y is 0.
func ModSized[T Sized](x, y T) T {
	if y == 0 {
		return 0
	}
	return x % y
}

// AbsSized returns the magnitude of x.
func AbsSized[T Sized](x T) T { return Choose(x < 0, -x, x) }

// ShiftLeft returns x << count. A negative count is past the width.
func ShiftLeft[T Sized](x, count T) T { return x << uint64(count) }

// ShiftRight returns x >> count. A negative count is past the width.
func ShiftRight[T Sized](x, count T) T { return x >> uint64(count) }

// Saturate is T(x), with the cases defined that Go leaves to the machine: NaN gives 0, and the rest saturate.
func Saturate[T Sized | int](x float64) T {
	var least T
	if ^least < 0 {
		least = 1 << (8*unsafe.Sizeof(least) - 1)
	}
	switch {
	case math.IsNaN(x):
		return 0
	case x <= float64(least):
		return least
	case x >= float64(^least):
		return ^least
	}
	return T(x)
}

// SizedToInt returns x, clamped to the range of int.
func SizedToInt[T Sized](x T) int {
	if x < 0 {
		return ClampInt(int64(x))
	}
	return int(min(uint64(x), math.MaxInt))
}
