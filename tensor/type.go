package tensor

import "github.com/opcc/opcc/internal/data/elem"

// Type is the type of a scalar, or of the cells of a tensor. It has these methods:
//
//	String() string    // as a plan spells it, such as "f32" or "u8"
//	Bits() int         // that a cell takes in memory
//	Size() int         // the bytes that a cell takes in a Go slice; 0 for Int4 and Uint4
//	IsFloat() bool
//	IsInteger() bool   // Int or a sized integer, but not Bool
//	IsSigned() bool    // a float or a signed integer
//	CanBeSparse() bool // the type of an [Element]
type Type = elem.Type

// The types. Each has the Go type of its name, except that Float16 has [F16] and BFloat16 has [BF16].
//
// Int4 and Uint4 have none. Their cells are packed two to a byte, the first in its lower half, with no gap between
// rows. [FromBytes] and [Tensor.Convert] make such a tensor, and [Tensor.Bytes] and Convert read it.
const (
	Invalid  Type = elem.Invalid // of the zero Tensor
	Float16  Type = elem.Float16
	BFloat16 Type = elem.BFloat16
	Float32  Type = elem.Float32
	Float64  Type = elem.Float64
	Int      Type = elem.Int
	Int4     Type = elem.Int4
	Uint4    Type = elem.Uint4
	Int8     Type = elem.Int8
	Uint8    Type = elem.Uint8
	Int16    Type = elem.Int16
	Uint16   Type = elem.Uint16
	Int32    Type = elem.Int32
	Uint32   Type = elem.Uint32
	Int64    Type = elem.Int64
	Uint64   Type = elem.Uint64
	Bool     Type = elem.Bool
	String   Type = elem.String
)

// Cell is the Go type of any [Type] but Int4 and Uint4.
type Cell = elem.Cell

// Element is a Go type that the values of a sparse matrix can have.
type Element interface{ float32 | float64 | int }

// F16 is a uint16 with the bits of an IEEE 754 binary16. Its method Float32 gives the value.
type F16 = elem.F16

// BF16 is a uint16 with the bits of a bfloat16. Its method Float32 gives the value.
type BF16 = elem.BF16

// ToF16 returns the nearest F16, with ties to even.
func ToF16(x float64) F16 { return elem.ToF16(x) }

// ToBF16 returns the nearest BF16, with ties to even.
func ToBF16(x float64) BF16 { return elem.ToBF16(x) }
