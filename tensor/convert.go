package tensor

import (
	"github.com/opcc/opcc/internal/data/csr"
	"github.com/opcc/opcc/internal/data/scalar"
)

// Convert returns t with cells of another type, in the same layout. It copies the cells only if the type changes.
// Conversion to Int is as in [Tensor.Int], and to String as a plan prints a scalar: 1.0, 1.0E-4.
// A matrix cannot become Bool or String, and a string cannot become anything else: those give the zero Tensor.
func (t Tensor) Convert(to Type) Tensor {
	switch {
	case t.typ == to:
		return t
	case t.typ == Invalid || t.typ == String:
		return Tensor{}
	case t.IsScalar():
		return t.convertScalar(to)
	case to == Float32:
		return convertTo(t, func(v float64) float32 { return float32(v) })
	case to == Float64:
		return convertTo(t, func(v float64) float64 { return v })
	case to == Int:
		return convertTo(t, scalar.Truncate)
	}
	return Tensor{}
}

func (t Tensor) convertScalar(to Type) Tensor {
	switch to {
	case Float32:
		return Scalar(float32(t.Float64()))
	case Float64:
		return Scalar(t.Float64())
	case Int:
		return Scalar(t.Int())
	case Bool:
		return Scalar(t.Bool())
	case String:
		switch t.typ {
		case Float32:
			return Scalar(scalar.Text(float32(t.Float64())))
		case Float64:
			return Scalar(scalar.Text(t.Float64()))
		}
		return Scalar(t.String())
	}
	return Tensor{}
}

func convertTo[T Element](t Tensor, convert func(float64) T) Tensor {
	out := make([]T, t.length)
	// Two of the three slices are nil.
	for i, v := range t.Float32s() {
		out[i] = convert(float64(v))
	}
	for i, v := range t.Float64s() {
		out[i] = convert(v)
	}
	for i, v := range t.Ints() {
		out[i] = T(v)
	}
	converted := Of(out, t.rows, t.cols)
	converted.offsets, converted.indices, converted.layout = t.offsets, t.indices, t.layout
	return converted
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
	values, out := cells[T](t), make([]T, t.rows*t.cols)
	for i := range t.rows {
		row := out[i*t.cols : (i+1)*t.cols]
		for k := t.offsets[i]; k < t.offsets[i+1]; k++ {
			row[t.indices[k]] += values[k]
		}
	}
	return Of(out, t.rows, t.cols)
}

// Sparse returns a valid dense matrix in CSR form, without its zeros, and any other tensor as it is.
func (t Tensor) Sparse() Tensor {
	switch {
	case t.layout != denseLayout:
		return t
	case t.typ == Float32:
		return compress[float32](t)
	case t.typ == Float64:
		return compress[float64](t)
	}
	return compress[int](t)
}

func compress[T Element](t Tensor) Tensor {
	all, offsets := cells[T](t), make([]int, t.rows+1)
	csr.NonzeroOffsets(offsets, all, t.cols)
	indices, values := make([]int, csr.Stored(offsets)), make([]T, csr.Stored(offsets))
	csr.NonzeroIndices(indices, all, t.cols)
	csr.NonzeroValues(values, all)
	return CSR(offsets, indices, values, t.rows, t.cols)
}
