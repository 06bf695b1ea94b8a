package script

import (
	"slices"

	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/runtime/library"
	"github.com/opcc/opcc/tensor"
)

// importMatrix returns a copy of a matrix of f64, which stays sparse only if it is sparse enough.
func (in *interpreter) importMatrix(t tensor.Tensor) value {
	switch {
	case !t.IsSparse():
		return in.copyOf(t.Float64s(), t.Rows(), t.Cols())
	case !library.SparseEnough(float64(len(t.Indices())), t.Rows(), t.Cols()):
		return in.denseBlock(&t, span{0, t.Rows()}, span{0, t.Cols()})
	}
	in.reserve(sparseBytes(&t), "a sparse matrix")
	return in.adoptMatrix(tensor.CSR(slices.Clone(t.Offsets()), slices.Clone(t.Indices()), slices.Clone(t.Float64s()), t.Rows(), t.Cols()))
}

// adoptMatrix returns a matrix of f64 that nothing else holds, as it is.
func (in *interpreter) adoptMatrix(t tensor.Tensor) value {
	if !t.IsSparse() {
		return in.adoptCells(t.Float64s(), t.Rows(), t.Cols())
	}
	in.heap.liveBytes += sparseBytes(&t)
	return value{kind: matrix, object: &object{refCount: 1, rows: t.Rows(), cols: t.Cols(), sparse: &t}}
}

func sparseBytes(t *tensor.Tensor) int { return (len(t.Offsets()) + 2*len(t.Indices())) * cellBytes }

func (in *interpreter) denseBlock(t *tensor.Tensor, rows, cols span) value {
	m, indices, values := in.newMatrix(rows.size(), cols.size()), t.Indices(), t.Float64s()
	clear(m.cells)
	for i := range m.rows {
		from, to := partition.StoredRange(t, rows.from+i, cols.from, cols.to)
		for k := from; k < to; k++ {
			m.cells[i*m.cols+indices[k]-cols.from] = values[k]
		}
	}
	return m
}

// sparseBlock returns a rectangle of a sparse matrix.
func (in *interpreter) sparseBlock(t *tensor.Tensor, rows, cols span) value {
	return in.importMatrix(partition.SparseBlock(*t, rows.from, cols.from, rows.size(), cols.size()))
}

func (in *interpreter) diagonal(t *tensor.Tensor) value {
	m := in.newMatrix(t.Rows(), 1)
	for i := range m.cells {
		m.cells[i] = t.At(i, i)
	}
	return m
}

// hasSparse reports whether any recorded operation is on a sparse matrix.
func (r *recorder) hasSparse() bool {
	return slices.ContainsFunc(r.operands, func(v value) bool { return v.kind == matrix && v.sparse != nil })
}

// makeDense replaces a sparse or a compressed matrix by a dense one.
func (in *interpreter) makeDense(v *value) {
	if v.kind == compressed {
		in.replace(v, in.decode(*v, span{0, v.rows}, span{0, v.cols}))
	} else if v.kind == matrix && v.sparse != nil {
		in.replace(v, in.denseBlock(v.sparse, span{0, v.rows}, span{0, v.cols}))
	}
}
