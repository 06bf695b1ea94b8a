package randplan

import (
	"math"

	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/tensor"
)

// argument makes the value of a parameter.
func (b *builder) argument(s shape, elem tensor.Type, sparse bool) reference.Value {
	v := reference.Scalar(0)
	if !s.isScalar() {
		v = reference.Shaped(make([]float64, s.cells()), s.values()...)
	}
	v.Elem = elem
	halves := b.oneIn(4) // these tie, cancel, and land on the steps of rounding
	for i := range v.Cells {
		switch {
		case sparse && !b.oneIn(4):
		case halves:
			v.Cells[i] = float64(b.IntN(11)-5) / 2
		default:
			v.Cells[i] = 4*b.Float64() - 2
		}
	}
	if b.has(Special) && len(v.Cells) > 0 {
		// A few at most, more often than not, or every aggregate would be NaN.
		for range pick(b, 0, 1, 1, 3, len(v.Cells)/4) {
			v.Cells[b.IntN(len(v.Cells))] = b.special(elem)
		}
	}
	for i, c := range v.Cells {
		if elem == tensor.Float32 {
			v.Cells[i] = float64(float32(c))
		}
		if sparse && c == 0 {
			v.Cells[i] = 0 // an absent cell has no sign
		}
	}
	return v
}

func (b *builder) special(elem tensor.Type) float64 {
	edges := []float64{math.SmallestNonzeroFloat32, 1e-40, 0x1p-126, 88.7, 100, 1 << 23, 1e20, math.MaxFloat32}
	if elem == tensor.Float64 {
		edges = []float64{math.SmallestNonzeroFloat64, 1e-310, 0x1p-1022, 709.7, 740, 1 << 52, 1e160, math.MaxFloat64}
	}
	return pick(b, 1.0, -1) * pick(b, math.NaN(), math.Inf(1), 0, 1, pick(b, edges...), pick(b, edges...))
}
