package array

import (
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
)

// Tensor is the part of tensor.Tensor that files need.
type Tensor[T any] interface {
	Validate() error
	Type() elem.Type
	Shape() []int
	Reshape(sizes ...int) T
	Bytes() []byte
	Offsets() []int
	Indices() []int
}

// Tensors converts between arrays and tensors. It holds the functions of package tensor that this takes.
type Tensors[T Tensor[T]] struct {
	FromBytes   func(elem.Type, []byte, ...int) T
	FromStrings func([]string, ...int) T
	Strings     func(T) []string
	Float32CSR  func(offsets, indices []int, values []float32, rows, cols int) T
	Float64CSR  func(offsets, indices []int, values []float64, rows, cols int) T
	IntCSR      func(offsets, indices []int, values []int, rows, cols int) T
}

// Tensor returns an array that was read as a tensor: of its own rank if exact is set, and else a scalar or a matrix.
func (ts Tensors[T]) Tensor(a Array, exact bool) T {
	rows, cols := a.Shape.Matrix()
	if !exact && len(a.Shape) > 0 {
		a.Shape = Shape{rows, cols}
	}
	switch t := a.Cells.Type; {
	case t == elem.String:
		return ts.FromStrings(elem.Cells[string](a.Cells), rows, cols).Reshape(a.Shape...)
	case !a.Sparse():
		return ts.FromBytes(t, a.Cells.Bytes(), rows, cols).Reshape(a.Shape...)
	case t == elem.Float32:
		return ts.Float32CSR(a.Offsets, a.Indices, elem.Cells[float32](a.Cells), rows, cols)
	case t == elem.Float64:
		return ts.Float64CSR(a.Offsets, a.Indices, elem.Cells[float64](a.Cells), rows, cols)
	}
	return ts.IntCSR(a.Offsets, a.Indices, elem.Cells[int](a.Cells), rows, cols)
}

// Array checks a tensor and returns it as an array to write.
func (ts Tensors[T]) Array(key string, t T) (Array, error) {
	if err := t.Validate(); err != nil {
		return Array{}, err
	}
	a := Array{Key: key, Shape: t.Shape(), Offsets: t.Offsets(), Indices: t.Indices()}
	if t.Type() == elem.String {
		a.Cells = elem.SliceOf(ts.Strings(t))
		return a, nil
	}
	a.Cells = elem.FromBytes(t.Type(), t.Bytes())
	switch rows, cols := a.Shape.Matrix(); {
	case elem.IsPacked(t.Type()): // the last byte may be half empty
		a.Cells = a.Cells.Sub(0, rows*cols)
	case a.Sparse() && slices.ContainsFunc(a.Indices, func(j int) bool { return uint(j) >= uint(a.Shape[1]) }):
		return Array{}, Invalid("an index of a sparse matrix is outside its %d columns", a.Shape[1])
	case a.Sparse():
		return a, checkOffsets(a.Offsets, a.Shape[0], len(a.Indices))
	}
	return a, nil
}
