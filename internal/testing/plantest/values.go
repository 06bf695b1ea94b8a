package plantest

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/tensor"
)

// Tensor returns a value of the reference evaluator as a tensor of its type.
func Tensor(v reference.Value) tensor.Tensor {
	switch {
	case v.Elem == tensor.String:
		return tensor.Scalar(v.Text)
	case v.Scalar:
		return tensor.Scalar(v.Cells[0]).Convert(v.Elem)
	}
	return tensor.Shaped(slices.Clone(v.Cells), v.Shape()...).Convert(v.Elem)
}

// Tensors is [Tensor] for a list.
func Tensors(values []reference.Value) []tensor.Tensor {
	list := make([]tensor.Tensor, len(values))
	for i, v := range values {
		list[i] = Tensor(v)
	}
	return list
}

// Random returns a seeded tensor, of two or more sizes, of multiples of 1/64 from -2 to 2.
func Random(seed int, elem tensor.Type, sizes ...int) reference.Value {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	count := 1
	for _, size := range sizes {
		count *= size
	}
	cells := make([]float64, count)
	for i := range cells {
		cells[i] = float64(random.IntN(257)-128) / 64
	}
	v := reference.Shaped(cells, sizes...)
	v.Elem = elem
	return v
}

// RandomSparse is [Random] with rows of different lengths: from empty to a share of the columns, and the last full.
func RandomSparse(seed int, elem tensor.Type, rows, cols int, share float64) reference.Value {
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

// Cells returns the cells of a numeric result.
func Cells(v tensor.Tensor) []float64 { return v.Dense().Convert(tensor.Float64).Float64s() }

// Bits returns the bits of a result's cells, with every NaN alike.
func Bits(v tensor.Tensor) []uint64 {
	bits := make([]uint64, 0, v.Rows()*v.Cols())
	for _, x := range Cells(v) {
		if math.IsNaN(x) {
			x = math.NaN()
		}
		bits = append(bits, math.Float64bits(x))
	}
	return bits
}
