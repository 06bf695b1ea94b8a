package tensor

import (
	"math"
	"unsafe"

	"github.com/opcc/opcc/internal/data/elem"
)

// Cells returns the cells of a tensor, or the stored values of a sparse matrix, without a copy. For what [Scalar]
// made it returns a new slice of one element. It returns nil unless T is the tensor's type: see [Tensor.Convert].
func Cells[T Cell](t Tensor) []T {
	if t.typ != elem.TypeOf[T]() {
		return nil
	}
	if t.layout == inlineLayout {
		return elem.Cells[T](t.shared())
	}
	return unsafe.Slice((*T)(t.data), t.length)
}

// Float32s returns Cells[float32](t).
func (t Tensor) Float32s() []float32 { return Cells[float32](t) }

// Float64s returns Cells[float64](t).
func (t Tensor) Float64s() []float64 { return Cells[float64](t) }

// Ints returns Cells[int](t).
func (t Tensor) Ints() []int { return Cells[int](t) }

// Bytes returns the memory of what [Cells] does, in the machine's byte order. For strings it returns nil.
func (t Tensor) Bytes() []byte { return t.shared().Bytes() }

// cells returns the cells of anything but an inline string. Those of an inline number lie within *t.
func (t *Tensor) cells() elem.Slice {
	if t.layout == inlineLayout {
		return elem.Slice{Data: unsafe.Pointer(&t.inline), Len: 1, Type: t.typ}
	}
	return elem.Slice{Data: t.data, Len: t.length, Type: t.typ}
}

// shared returns cells that may outlive t.
func (t Tensor) shared() elem.Slice {
	switch {
	case t.layout != inlineLayout:
		return elem.Slice{Data: t.data, Len: t.length, Type: t.typ}
	case t.typ == String:
		return elem.SliceOf([]string{t.stringAt(0)})
	}
	return elem.Slice{Data: unsafe.Pointer(new(t.inline)), Len: 1, Type: t.typ}
}

func (t Tensor) stringAt(k int) string {
	if t.layout == inlineLayout {
		return unsafe.String((*byte)(t.data), t.length)
	}
	return unsafe.Slice((*string)(t.data), t.length)[k]
}

// Offsets returns where each row of a sparse matrix starts, and where the last ends; nil if t is not sparse.
func (t Tensor) Offsets() []int { return t.offsets.slice() }

// Indices returns the column of each stored value of a sparse matrix; nil if t is not sparse.
func (t Tensor) Indices() []int { return t.indices.slice() }

// hasOneCell reports whether t is valid and all its sizes are 1.
func (t *Tensor) hasOneCell() bool {
	return t.layout == inlineLayout || t.rows == 1 && t.cols == 1 && t.Validate() == nil
}

// Float64 returns the value of a scalar or of a tensor of one cell; true is 1. For anything else it returns NaN.
func (t Tensor) Float64() float64 {
	if t.typ == String || !t.hasOneCell() {
		return math.NaN()
	}
	return cellAt[float64](&t, 0, 0)
}

// Int returns the value of a scalar or of a tensor of one cell, rounded toward zero and held to the range of int.
// For NaN and for anything else it returns 0.
func (t Tensor) Int() int { return Item[int](t) }

// Item returns the number in a scalar or a tensor of one cell, converted as by [Tensor.Convert], so an i64 or a u64 can
// be read exactly. For anything else it returns 0.
func Item[T Cell](t Tensor) (x T) {
	if t.typ == String || elem.TypeOf[T]() == String || !t.hasOneCell() {
		return x
	}
	return cellAt[T](&t, 0, 0)
}

// Bool reports whether a scalar or a tensor of one cell is true, or a number other than 0 and NaN.
func (t Tensor) Bool() bool { return math.Abs(t.Float64()) > 0 }

// Text returns the value of a string. For anything else it returns what [Tensor.String] does, except that
// a tensor of one cell gives that cell alone.
func (t Tensor) Text() string {
	if t.hasOneCell() {
		return t.cellText(0, 0, allDigits)
	}
	return t.String()
}

// At returns the cell in row i and column j, which count from 0, of the tensor as a matrix of Rows() x Cols().
// Like a slice, it panics if they are out of range. A string gives NaN.
func (t Tensor) At(i, j int) float64 {
	switch {
	case uint(i) >= uint(t.rows) || uint(j) >= uint(t.cols):
		panic("tensor: index out of range")
	case t.typ == String:
		return math.NaN()
	}
	return cellAt[float64](&t, i, j)
}

// cellAt returns a number or a bool, converted to T.
func cellAt[T Cell](t *Tensor, i, j int) T {
	if !t.IsSparse() {
		return elem.At[T](t.cells(), i*t.cols+j)
	}
	var sum Tensor
	switch t.typ {
	case Float32:
		sum = Scalar(sparseAt[float32](t, i, j))
	case Float64:
		sum = Scalar(sparseAt[float64](t, i, j))
	default:
		sum = Scalar(sparseAt[int](t, i, j))
	}
	return elem.At[T](sum.cells(), 0)
}

func sparseAt[T Element](t *Tensor, i, j int) (cell T) {
	values, offsets, indices := Cells[T](*t), t.Offsets(), t.Indices()
	for k := offsets[i]; k < offsets[i+1]; k++ {
		if indices[k] == j {
			cell += values[k]
		}
	}
	return cell
}
