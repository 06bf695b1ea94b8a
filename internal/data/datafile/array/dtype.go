package array

import (
	"encoding/binary"
	"math"
	"slices"
)

// DType is a stored type of cell, by its name in NumPy or PyTorch. A type that cannot be read has a name too.
type DType string

// The types that can be read.
const (
	Bool     DType = "bool"
	Int8     DType = "int8"
	Int16    DType = "int16"
	Int32    DType = "int32"
	Int64    DType = "int64"
	Uint8    DType = "uint8"
	Uint16   DType = "uint16"
	Uint32   DType = "uint32"
	Uint64   DType = "uint64"
	Float16  DType = "float16"
	BFloat16 DType = "bfloat16"
	Float32  DType = "float32"
	Float64  DType = "float64"
)

// Text is the type of strings, which can be written but not read as cells.
const Text DType = "str"

// Size returns the bytes in a cell, or 0 if the type cannot be read.
func (d DType) Size() int {
	switch d {
	case Bool, Int8, Uint8:
		return 1
	case Int16, Uint16, Float16, BFloat16:
		return 2
	case Int32, Uint32, Float32:
		return 4
	case Int64, Uint64, Float64:
		return 8
	}
	return 0
}

// single reports whether the type is read as float32.
func (d DType) single() bool { return d == Float16 || d == BFloat16 || d == Float32 }

func (d DType) isFloat() bool { return d.single() || d == Float64 }

// decode fills dst from little-endian cells.
func decode[T Number | int64](dst []T, src []byte, d DType) {
	le := binary.LittleEndian
	switch d {
	case Bool:
		decodeEach(dst, func(i int) T { return T(min(src[i], 1)) })
	case Int8:
		decodeEach(dst, func(i int) T { return T(int8(src[i])) })
	case Int16:
		decodeEach(dst, func(i int) T { return T(int16(le.Uint16(src[2*i:]))) })
	case Int32:
		decodeEach(dst, func(i int) T { return T(int32(le.Uint32(src[4*i:]))) })
	case Int64:
		decodeEach(dst, func(i int) T { return T(int64(le.Uint64(src[8*i:]))) })
	case Uint8:
		decodeEach(dst, func(i int) T { return T(src[i]) })
	case Uint16:
		decodeEach(dst, func(i int) T { return T(le.Uint16(src[2*i:])) })
	case Uint32:
		decodeEach(dst, func(i int) T { return T(le.Uint32(src[4*i:])) })
	case Uint64:
		decodeEach(dst, func(i int) T { return T(le.Uint64(src[8*i:])) })
	case Float16:
		decodeEach(dst, func(i int) T { return T(half(le.Uint16(src[2*i:]))) })
	case BFloat16:
		decodeEach(dst, func(i int) T { return T(math.Float32frombits(uint32(le.Uint16(src[2*i:])) << 16)) })
	case Float32:
		decodeEach(dst, func(i int) T { return T(math.Float32frombits(le.Uint32(src[4*i:]))) })
	case Float64:
		decodeEach(dst, func(i int) T { return T(math.Float64frombits(le.Uint64(src[8*i:]))) })
	}
}

func decodeEach[T Number | int64](dst []T, cell func(int) T) {
	for i := range dst {
		dst[i] = cell(i)
	}
}

func swapBytes(cells []byte, size int) {
	for cell := range slices.Chunk(cells, size) {
		slices.Reverse(cell)
	}
}

// half widens an IEEE 754 binary16.
func half(h uint16) float32 {
	sign, rest := uint32(h>>15)<<31, uint32(h&0x7fff)<<13
	if h&0x7c00 == 0x7c00 {
		return math.Float32frombits(sign | 0x7f800000 | rest)
	}
	// Scaling moves the exponent's bias from 15 to 127, and is exact for subnormals too.
	return math.Float32frombits(sign|rest) * 0x1p112
}
