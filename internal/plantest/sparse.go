package plantest

import (
	"math/rand/v2"
	"slices"

	"github.com/opcc/opcc/internal/guard"
	"github.com/opcc/opcc/internal/reference"
	"github.com/opcc/opcc/internal/syntax"
	"github.com/opcc/opcc/tensor"
)

// RandomSparse is [Random] with rows of different lengths: from empty to a share of the columns, and the last full.
func RandomSparse(seed int, elem syntax.Elem, rows, cols int, share float64) reference.Value {
	v, random := Random(seed, elem, rows, cols), rand.New(rand.NewPCG(uint64(seed), 1))
	for i := range rows - 1 {
		kept := share * float64(random.IntN(4)) / 3
		for j := range cols {
			if random.Float64() >= kept {
				v.Cells[i*cols+j] = 0
			}
		}
	}
	return v
}

// sparsely lets a function take dense arguments for its sparse parameters, and buffers for its sparse results.
func (f Func) sparsely(t T, paramIsSparse, resultIsSparse func(i int) bool) Func {
	calls := 0
	return func(args, buffers []tensor.Tensor) ([]tensor.Tensor, error) {
		args, buffers = slices.Clone(args), slices.Clone(buffers)
		for i, arg := range args {
			if paramIsSparse(i) && !arg.IsSparse() {
				args[i] = guardedSparse(t, arg.Sparse(), guard.Sides[calls%len(guard.Sides)])
			}
		}
		for i := range buffers {
			if resultIsSparse(i) {
				buffers[i] = tensor.Tensor{}
			}
		}
		if slices.ContainsFunc(args, tensor.Tensor.IsSparse) {
			calls++
		}
		return f(args, buffers)
	}
}

func guardedSparse(t T, v tensor.Tensor, side guard.Side) tensor.Tensor {
	offsets, indices := guard.Clone(t, v.Offsets(), side), guard.Clone(t, v.Indices(), side)
	if v.Type() == tensor.Float32 {
		return tensor.CSR(offsets, indices, Guarded(t, tensor.Of(v.Float32s(), len(indices), 1), side).Float32s(), v.Rows(), v.Cols())
	}
	return tensor.CSR(offsets, indices, Guarded(t, tensor.Of(v.Float64s(), len(indices), 1), side).Float64s(), v.Rows(), v.Cols())
}
