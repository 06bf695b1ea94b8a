package array

import (
	"fmt"
	"slices"
)

// Builder holds the constructors of package tensor for one type of cell.
type Builder[T Number, Tensor any] struct {
	Scalar func(T) Tensor
	Dense  func(cells []T, rows, cols int) Tensor
	Sparse func(offsets, indices []int, values []T, rows, cols int) Tensor
}

// Builders holds all the constructors of package tensor.
type Builders[Tensor any] struct {
	Float32 Builder[float32, Tensor]
	Float64 Builder[float64, Tensor]
	Int     Builder[int, Tensor]
	Bool    func(bool) Tensor
	Text    func(string) Tensor
}

// Build returns an array that was read as a tensor.
func (b Builders[Tensor]) Build(a Array) Tensor {
	switch cells := a.Cells.(type) {
	case []float32:
		return b.Float32.build(a)
	case []int:
		return b.Int.build(a)
	case []bool:
		return b.Bool(cells[0])
	case string:
		return b.Text(cells)
	}
	return b.Float64.build(a)
}

func (b Builder[T, Tensor]) build(a Array) Tensor {
	cells := a.Cells.([]T)
	rows, cols := a.Shape.Matrix()
	switch {
	case len(a.Shape) == 0:
		return b.Scalar(cells[0])
	case a.Sparse():
		return b.Sparse(a.Offsets, a.Indices, cells, rows, cols)
	}
	return b.Dense(cells, rows, cols)
}

// Tensor is the part of tensor.Tensor that writing needs.
type Tensor[Type fmt.Stringer] interface {
	Validate() error
	Type() Type
	IsScalar() bool
	Rows() int
	Cols() int
	Float32s() []float32
	Float64s() []float64
	Ints() []int
	Offsets() []int
	Indices() []int
	Bool() bool
	Text() string
}

// Of checks a tensor and returns it as an array to write. A nil shape stands for its rows and columns.
func Of[Type fmt.Stringer](key string, t Tensor[Type], shape Shape) (Array, error) {
	if err := t.Validate(); err != nil {
		return Array{}, err
	}
	a := Array{Key: key, Shape: Shape{t.Rows(), t.Cols()}, Offsets: t.Offsets(), Indices: t.Indices()}
	switch t.Type().String() {
	case "f32":
		a.Cells = t.Float32s()
	case "f64":
		a.Cells = t.Float64s()
	case "int":
		a.Cells = t.Ints()
	case "bool":
		a.Cells = []bool{t.Bool()}
	default:
		a.Cells = t.Text()
	}
	switch {
	case a.Sparse() && slices.ContainsFunc(a.Indices, func(j int) bool { return uint(j) >= uint(t.Cols()) }):
		return Array{}, Invalid("an index of a sparse matrix is outside its %d columns", t.Cols())
	case a.Sparse():
		return a, checkOffsets(a.Offsets, t.Rows(), len(a.Indices))
	case t.IsScalar():
		a.Shape = Shape{}
	case shape != nil:
		if cells, err := shape.Cells(); err != nil || cells != t.Rows()*t.Cols() {
			return Array{}, Invalid("a %d x %d matrix does not have the shape %v", t.Rows(), t.Cols(), shape)
		}
		a.Shape = shape
	}
	return a, nil
}
