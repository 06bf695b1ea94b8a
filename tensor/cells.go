package tensor

import (
	"math"
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
)

// Float32s returns the cells of a matrix, or the stored values of a sparse one, without a copy.
// For a scalar it returns a new slice of one element. It returns nil unless the type is Float32: see [Tensor.Convert].
func (t Tensor) Float32s() []float32 { return cells[float32](t) }

// Float64s returns the cells as [Tensor.Float32s] does, if the type is Float64.
func (t Tensor) Float64s() []float64 { return cells[float64](t) }

// Ints returns the cells as [Tensor.Float32s] does, if the type is Int.
func (t Tensor) Ints() []int { return cells[int](t) }

func cells[T Element](t Tensor) []T {
	switch {
	case t.typ != typeOf[T]():
		return nil
	case !t.IsScalar():
		return unsafe.Slice((*T)(t.data), t.length)
	case t.typ == Int:
		return []T{T(int(t.scalar))}
	}
	return []T{T(math.Float64frombits(t.scalar))}
}

// Offsets returns where each row of a sparse matrix starts, and where the last ends; nil if t is not sparse.
func (t Tensor) Offsets() []int { return t.offsets }

// Indices returns the column of each stored value of a sparse matrix; nil if t is not sparse.
func (t Tensor) Indices() []int { return t.indices }

// Float64 returns the value of a scalar or of a 1 x 1 matrix; true is 1. For anything else it returns NaN.
func (t Tensor) Float64() float64 {
	if t.rows != 1 || t.cols != 1 || t.Validate() != nil {
		return math.NaN()
	}
	return t.At(0, 0)
}

// Int returns the value of a scalar or of a 1 x 1 matrix, rounded toward zero and held to the range of int.
// For NaN and for anything else it returns 0.
func (t Tensor) Int() int {
	switch {
	case t.typ == Int && t.IsScalar():
		return int(t.scalar)
	case t.typ == Int && !t.IsSparse() && t.rows == 1 && t.cols == 1 && t.length == 1:
		return t.Ints()[0]
	}
	return scalar.Truncate(t.Float64())
}

// Bool reports whether a scalar or a 1 x 1 matrix is true, or a number other than 0 and NaN.
func (t Tensor) Bool() bool { return math.Abs(t.Float64()) > 0 }

// Text returns the value of a string. For anything else it returns what [Tensor.String] does, except that
// a 1 x 1 matrix gives its cell alone.
func (t Tensor) Text() string {
	if !t.IsScalar() && t.rows == 1 && t.cols == 1 && t.Validate() == nil {
		return t.cellText(0, 0, -1)
	}
	return t.String()
}

// At returns the cell in row i and column j, which count from 0. Like a slice, it panics if they are out of range.
// A string gives NaN.
func (t Tensor) At(i, j int) float64 {
	switch {
	case uint(i) >= uint(t.rows) || uint(j) >= uint(t.cols):
		panic("tensor: index out of range")
	case t.typ == String:
		return math.NaN()
	case t.IsScalar() && t.typ == Int:
		return float64(int(t.scalar))
	case t.IsScalar():
		return math.Float64frombits(t.scalar)
	case t.typ == Float32:
		return float64(cellAt[float32](t, i, j))
	case t.typ == Float64:
		return cellAt[float64](t, i, j)
	}
	return float64(cellAt[int](t, i, j))
}

func cellAt[T Element](t Tensor, i, j int) (cell T) {
	values := cells[T](t)
	if !t.IsSparse() {
		return values[i*t.cols+j]
	}
	for k := t.offsets[i]; k < t.offsets[i+1]; k++ {
		if t.indices[k] == j {
			cell += values[k]
		}
	}
	return cell
}
