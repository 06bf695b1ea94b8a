package tensor

import (
	"math/bits"
	"unique"
	"unsafe"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/status"
)

type layout uint8

const (
	denseLayout  layout = iota
	inlineLayout        // a scalar that the Tensor holds itself
	sparseLayout
)

// flaw is a mistake in a constructor's arguments that the other fields cannot record.
type flaw uint8

const (
	noFlaw flaw = iota
	tooManyAxes
	badSizes
	partialCell
)

// Tensor is a scalar, a row-major array of rank up to [MaxRank], or a sparse matrix in CSR form.
// Like a slice, it is a small value that refers to its cells: pass it by value.
type Tensor struct {
	data             unsafe.Pointer // the cells, or the bytes of an inline string
	length           int            // of data
	rows, cols       int
	inline           uint64                      // the memory of an inline number or bool
	sizes            unique.Handle[[MaxRank]int] // set from rank 3 on
	offsets, indices ints
	typ              Type
	layout           layout
	rank             uint8
	flaw             flaw
}

// ints is an []int without its capacity, which keeps a Tensor small.
type ints struct {
	data   *int
	length int
}

func intsOf(s []int) ints { return ints{unsafe.SliceData(s), len(s)} }

func (s ints) slice() []int { return unsafe.Slice(s.data, s.length) }

// Of returns the rows x cols matrix whose cells are data, row after row. It does not copy them.
// [Tensor.Validate] reports a length that does not fit.
func Of[T Cell](data []T, rows, cols int) Tensor {
	return Tensor{data: unsafe.Pointer(unsafe.SliceData(data)), length: len(data), rows: rows, cols: cols, typ: elem.TypeOf[T](), rank: 2}
}

// Shaped returns the tensor of the given sizes whose cells are data, with the last axis varying fastest. It does not
// copy them. No sizes make a scalar. [Tensor.Validate] reports a length that does not fit.
func Shaped[T Cell](data []T, sizes ...int) Tensor { return wrap(elem.SliceOf(data), sizes) }

// FromBytes is [Shaped] for the memory of cells of any type but String. The memory is in the machine's byte order
// and aligned for the type, and a Bool is 0 or 1. An odd number of 4-bit cells leaves the upper half of the last byte unused.
func FromBytes(t Type, memory []byte, sizes ...int) Tensor {
	if t.Bits() == 0 || t == String {
		return Tensor{}
	}
	out := wrap(elem.FromBytes(t, memory), sizes)
	if elem.IsPacked(t) && out.length > 0 && out.rows*out.cols == out.length-1 {
		out.length--
	}
	if elem.ByteLen(t, out.length) != len(memory) {
		out.flaw = partialCell
	}
	return out
}

func wrap(cells elem.Slice, sizes []int) Tensor {
	t := Tensor{data: cells.Data, length: cells.Len, typ: cells.Type}
	t.setShape(sizes)
	return t
}

// CSR returns the sparse rows x cols matrix in which row i holds values[offsets[i]:offsets[i+1]], in the columns
// indices[offsets[i]:offsets[i+1]]. Offsets and indices count from 0. It copies nothing.
func CSR[T Element](offsets, indices []int, values []T, rows, cols int) Tensor {
	t := Of(values, rows, cols)
	t.offsets, t.indices, t.layout = intsOf(offsets), intsOf(indices), sparseLayout
	return t
}

// Scalar returns v as a Tensor of rank 0.
func Scalar[T Cell](v T) Tensor {
	t := Tensor{rows: 1, cols: 1, typ: elem.TypeOf[T](), layout: inlineLayout}
	if t.typ == String {
		text := *(*string)(unsafe.Pointer(&v))
		t.data, t.length = unsafe.Pointer(unsafe.StringData(text)), len(text)
	} else {
		*(*T)(unsafe.Pointer(&t.inline)) = v
	}
	return t
}

// Validate reports whether the lengths of the slices fit the sizes. It takes constant time, so it does not
// look at the order of offsets or the range of indices.
func (t Tensor) Validate() error {
	switch {
	case t.typ == Invalid:
		return invalid("the tensor is not set")
	case t.layout == inlineLayout:
		return nil
	case t.flaw == tooManyAxes:
		return invalid("a tensor has at most %d axes", MaxRank)
	case t.flaw == partialCell:
		return invalid("the bytes are not a whole number of %v cells", t.typ)
	case t.rank == 2 && (t.rows < 0 || t.cols < 0):
		return invalid("a matrix cannot be %d x %d", t.rows, t.cols)
	case t.flaw == badSizes:
		return invalid("a tensor cannot have the shape %s", t.shapeText())
	case t.IsSparse() && t.offsets.length-1 != t.rows:
		return invalid("a sparse matrix of %d rows needs %d offsets, not %d", t.rows, uint(t.rows)+1, t.offsets.length)
	case t.IsSparse() && t.indices.length != t.length:
		return invalid("a sparse matrix has %d indices but %d values", t.indices.length, t.length)
	case t.IsSparse():
		return nil
	}
	switch high, cells := bits.Mul(uint(t.rows), uint(t.cols)); {
	case high == 0 && cells == uint(t.length):
		return nil
	case t.rank == 2:
		return invalid("a slice of length %d is not a %d x %d matrix", t.length, t.rows, t.cols)
	}
	return invalid("a slice of length %d does not have the shape %s", t.length, t.shapeText())
}

func invalid(format string, args ...any) error {
	return status.Errorf(status.InvalidArguments, format, args...)
}

// Type returns the type of the scalar or of the cells.
func (t Tensor) Type() Type { return t.typ }

// IsScalar reports whether t has rank 0. A 1 x 1 matrix is not a scalar.
func (t Tensor) IsScalar() bool { return t.rank == 0 && t.typ != Invalid }

// IsSparse reports whether t is in CSR form.
func (t Tensor) IsSparse() bool { return t.layout == sparseLayout }
