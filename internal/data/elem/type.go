// Package elem defines the element types, and slices whose element type is known only at run time.
// Package tensor and the file formats beneath it share them.
package elem

import (
	"math/bits"
	"strconv"
	"unsafe"
)

// MaxRank is the most axes that a tensor can have.
const MaxRank = 8

// Type is an element type.
type Type uint8

// The types. Package tensor exports their values, so new ones go at the end.
const (
	Invalid Type = iota
	Float32
	Float64
	Int
	Bool
	String
	Float16
	BFloat16
	Int8
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Int4
	Uint4
)

type traits uint8

const (
	float traits = 1 << iota
	integer
	signed
)

type properties struct {
	name   string
	bits   int
	traits traits
	make   func(n int) Slice
}

var table = [...]properties{
	Invalid:  {name: "invalid"},
	Float32:  {"f32", 32, float | signed, makeSlice[float32]},
	Float64:  {"f64", 64, float | signed, makeSlice[float64]},
	Int:      {"int", bits.UintSize, integer | signed, makeSlice[int]},
	Bool:     {"bool", 8, 0, makeSlice[bool]},
	String:   {"string", 8 * int(unsafe.Sizeof("")), 0, makeSlice[string]},
	Float16:  {"f16", 16, float | signed, makeSlice[F16]},
	BFloat16: {"bf16", 16, float | signed, makeSlice[BF16]},
	Int8:     {"i8", 8, integer | signed, makeSlice[int8]},
	Uint8:    {"u8", 8, integer, makeSlice[uint8]},
	Int16:    {"i16", 16, integer | signed, makeSlice[int16]},
	Uint16:   {"u16", 16, integer, makeSlice[uint16]},
	Int32:    {"i32", 32, integer | signed, makeSlice[int32]},
	Uint32:   {"u32", 32, integer, makeSlice[uint32]},
	Int64:    {"i64", 64, integer | signed, makeSlice[int64]},
	Uint64:   {"u64", 64, integer, makeSlice[uint64]},
	Int4:     {"i4", 4, integer | signed, makePacked(Int4)},
	Uint4:    {"u4", 4, integer, makePacked(Uint4)},
}

func (t Type) properties() *properties {
	if int(t) >= len(table) {
		t = Invalid
	}
	return &table[t]
}

// String returns the type as a plan spells it.
func (t Type) String() string {
	if int(t) >= len(table) {
		return "Type(" + strconv.Itoa(int(t)) + ")"
	}
	return table[t].name
}

// Bits returns the bits that a cell takes in memory, or 0 if t is no type.
func (t Type) Bits() int { return t.properties().bits }

// Size returns the bytes that a cell takes in a Go slice. It is 0 if there is no such slice: t is packed, or is no type.
func (t Type) Size() int { return t.Bits() / 8 }

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return t.properties().traits&float != 0 }

// IsInteger reports whether t is Int or a sized integer. Bool is neither.
func (t Type) IsInteger() bool { return t.properties().traits&integer != 0 }

// IsSigned reports whether t has negative values: it is a float or a signed integer.
func (t Type) IsSigned() bool { return t.properties().traits&signed != 0 }

// CanBeSparse reports whether a sparse matrix can have values of type t: Float32, Float64 or Int.
func (t Type) CanBeSparse() bool { return t == Float32 || t == Float64 || t == Int }

// IsHalf reports whether t is one of the 16-bit floats.
func IsHalf(t Type) bool { return t == Float16 || t == BFloat16 }

// IsSizedInt reports whether t is an integer other than Int.
func IsSizedInt(t Type) bool { return t.IsInteger() && t != Int }

// Range returns the least and the greatest value of an integer type, or of Bool.
func Range(t Type) (least int64, greatest uint64) {
	switch bits := t.Bits(); {
	case t == Bool:
		return 0, 1
	case t.IsSigned():
		return -1 << (bits - 1), 1<<(bits-1) - 1
	default:
		return 0, 1<<bits - 1
	}
}

// Cell is the Go type of an element type.
type Cell interface {
	F16 | BF16 | float32 | float64 | int | int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | bool | string
}

// TypeOf returns the element type whose Go type is T.
func TypeOf[T Cell]() Type {
	switch any((*T)(nil)).(type) {
	case *float32:
		return Float32
	case *float64:
		return Float64
	case *int:
		return Int
	case *bool:
		return Bool
	case *F16:
		return Float16
	case *BF16:
		return BFloat16
	case *int8:
		return Int8
	case *uint8:
		return Uint8
	case *int16:
		return Int16
	case *uint16:
		return Uint16
	case *int32:
		return Int32
	case *uint32:
		return Uint32
	case *int64:
		return Int64
	case *uint64:
		return Uint64
	}
	return String
}
