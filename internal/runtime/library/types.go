package library

import (
	"math/bits"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// A routine is not written for each element type. One that only moves cells takes them as bytes. One that computes takes
// them in a type that holds them exactly, such as int64, and they are converted on the way in and out. The compiler
// widens 16-bit floats for it.

type (
	float  interface{ float32 | float64 }
	number interface{ float | int | scalar.Sized }
)

// elemType has the values of tensor.Type, which generated packages cannot import.
type elemType uint8

const (
	anyElem elemType = iota // of a result that is not wanted
	f32Elem
	f64Elem
	intElem
	boolElem
	textElem
	f16Elem
	bf16Elem
	i8Elem
	u8Elem
	i16Elem
	u16Elem
	i32Elem
	u32Elem
	i64Elem
	u64Elem
)

func elemOf[T any]() elemType {
	switch any((*T)(nil)).(type) {
	case *float32:
		return f32Elem
	case *float64:
		return f64Elem
	case *int:
		return intElem
	case *bool:
		return boolElem
	case *int8:
		return i8Elem
	case *uint8:
		return u8Elem
	case *int16:
		return i16Elem
	case *uint16:
		return u16Elem
	case *int32:
		return i32Elem
	case *uint32:
		return u32Elem
	case *int64:
		return i64Elem
	case *uint64:
		return u64Elem
	}
	return textElem
}

// size returns the bytes of a cell.
func (t elemType) size() int {
	switch t {
	case boolElem, i8Elem, u8Elem:
		return 1
	case f16Elem, bf16Elem, i16Elem, u16Elem:
		return 2
	case f32Elem, i32Elem, u32Elem:
		return 4
	case intElem:
		return bits.UintSize / 8
	}
	return 8
}

func isFloat[T number]() bool { return T(1)/2 != 0 }

// convertInto fills dst from the cells of an operand.
func convertInto[T number](dst []T, o *Operand) {
	switch o.elem {
	case elemOf[T]():
		rt.Copy(dst, cellsIn[T](o)) // which does nothing if they are the same memory
	case f32Elem:
		convertCells(dst, cellsIn[float32](o))
	case f64Elem:
		convertCells(dst, cellsIn[float64](o))
	case intElem:
		convertCells(dst, cellsIn[int](o))
	case i8Elem:
		convertCells(dst, cellsIn[int8](o))
	case u8Elem, boolElem:
		convertCells(dst, cellsIn[uint8](o))
	case i16Elem:
		convertCells(dst, cellsIn[int16](o))
	case u16Elem:
		convertCells(dst, cellsIn[uint16](o))
	case i32Elem:
		convertCells(dst, cellsIn[int32](o))
	case u32Elem:
		convertCells(dst, cellsIn[uint32](o))
	case i64Elem:
		convertCells(dst, cellsIn[int64](o))
	case u64Elem:
		convertCells(dst, cellsIn[uint64](o))
	default:
		panic("a 16-bit float was not widened")
	}
}

// convertCells truncates a float to an int on its way to any integer. Integers wrap.
func convertCells[D, S number](dst []D, src []S) {
	if !isFloat[D]() && isFloat[S]() {
		for i, x := range src {
			dst[i] = D(scalar.Truncate(float64(x)))
		}
		return
	}
	for i, x := range src {
		dst[i] = D(x)
	}
}
