package tensor

import (
	"github.com/opcc/opcc/internal/data/csr"
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/scalar"
)

// Convert returns t with cells of another type, in the same shape and layout. It copies the cells only if the type changes.
//
// A float is the nearest one, with ties to even. From a float, an integer drops the fraction and saturates, and NaN
// gives 0. From an integer, a sized integer wraps and Int saturates. A Bool is true for all but 0 and NaN.
// A String is as a plan prints a scalar: 1.0, 1.0E-4.
//
// A string cannot become anything else, and a sparse matrix only an [Element] type: those give the zero Tensor.
func (t Tensor) Convert(to Type) Tensor {
	out := t
	out.typ = to
	switch {
	case t.typ == to:
	case t.typ == Invalid || t.typ == String || to.Bits() == 0 || t.IsSparse() && !to.CanBeSparse():
		return Tensor{}
	case to == String && t.layout == inlineLayout:
		return Scalar(planText(t.cells(), 0))
	case to == String:
		texts := make([]string, t.length)
		for k := range texts {
			texts[k] = planText(t.cells(), k)
		}
		out.data = elem.SliceOf(texts).Data
	case t.layout == inlineLayout:
		out.inline = 0
		elem.Convert(out.cells(), t.cells())
	default:
		out.data = elem.Make(to, t.length).Data
		elem.Convert(out.cells(), t.cells())
	}
	return out
}

func planText(cells elem.Slice, k int) string {
	switch t := cells.Type; {
	case t == Bool:
		return scalar.Text(elem.At[bool](cells, k))
	case t == Float64:
		return scalar.Text(elem.At[float64](cells, k))
	case t.IsFloat():
		return scalar.Text(elem.At[float32](cells, k))
	case t.IsSigned():
		return scalar.Text(elem.At[int64](cells, k))
	}
	return scalar.Text(elem.At[uint64](cells, k))
}

// Dense returns a sparse matrix with all its cells stored, adding up repeated entries, and any other tensor as it is.
// The offsets and indices must be in range, and the result must fit in memory.
func (t Tensor) Dense() Tensor {
	switch {
	case !t.IsSparse():
		return t
	case t.typ == Float32:
		return scatter[float32](t)
	case t.typ == Float64:
		return scatter[float64](t)
	}
	return scatter[int](t)
}

func scatter[T Element](t Tensor) Tensor {
	values, out := Cells[T](t), make([]T, t.rows*t.cols)
	offsets, indices := t.Offsets(), t.Indices()
	for i := range t.rows {
		row := out[i*t.cols : (i+1)*t.cols]
		for k := offsets[i]; k < offsets[i+1]; k++ {
			row[indices[k]] += values[k]
		}
	}
	return Of(out, t.rows, t.cols)
}

// Sparse returns a valid dense matrix of an [Element] type in CSR form, without its zeros, and any other tensor as it is.
func (t Tensor) Sparse() Tensor {
	switch {
	case t.layout != denseLayout || t.rank != 2 || !t.typ.CanBeSparse():
		return t
	case t.typ == Float32:
		return compress[float32](t)
	case t.typ == Float64:
		return compress[float64](t)
	}
	return compress[int](t)
}

func compress[T Element](t Tensor) Tensor {
	all, offsets := Cells[T](t), make([]int, t.rows+1)
	csr.NonzeroOffsets(offsets, all, t.cols)
	indices, values := make([]int, csr.Stored(offsets)), make([]T, csr.Stored(offsets))
	csr.NonzeroIndices(indices, all, t.cols)
	csr.NonzeroValues(values, all)
	return CSR(offsets, indices, values, t.rows, t.cols)
}
