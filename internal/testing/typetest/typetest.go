// Package typetest makes plans over all element types, with their exact results. The reference evaluator holds numbers
// in float64, so it cannot judge a 64-bit integer. This judge uses math/big, and [tensor.Tensor.Convert] to round.
package typetest

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/tensor"
)

// Case is a plan of one function named f, with arguments for it and the results that it must give.
type Case struct {
	Source     string
	Args, Want []tensor.Tensor
}

var (
	integers = []tensor.Type{tensor.Int8, tensor.Uint8, tensor.Int16, tensor.Uint16, tensor.Int32, tensor.Uint32, tensor.Int64, tensor.Uint64}
	floats   = []tensor.Type{tensor.Float16, tensor.BFloat16, tensor.Float32, tensor.Float64}
	all      = slices.Concat(integers, floats, []tensor.Type{tensor.Bool})
)

// Require fails unless the results are the wanted ones, to the bit. Any NaN stands for any other.
func (c Case) Require(t require.TestingT, got []tensor.Tensor) {
	require.Len(t, got, len(c.Want))
	for i, want := range c.Want {
		require.Equal(t, fmt.Sprint(want.Type(), want.Shape()), fmt.Sprint(got[i].Type(), got[i].Shape()), "result %d of\n%s", i, c.Source)
		require.Equal(t, tensor.Cells[string](want), tensor.Cells[string](got[i]), "result %d of\n%s", i, c.Source)
		w, g := words(want), words(got[i])
		for j := range w {
			if w[j] != g[j] {
				require.Failf(t, "wrong result", "cell %d of result %d is %#x, not %#x, in\n%s", j, i, g[j], w[j], c.Source)
			}
		}
	}
}

// words returns the cells as 64-bit integers, or as the bits of float64s.
func words(t tensor.Tensor) []uint64 {
	if !t.Type().IsFloat() {
		return tensor.Cells[uint64](t.Convert(tensor.Uint64))
	}
	var bits []uint64
	for _, x := range t.Convert(tensor.Float64).Float64s() {
		if math.IsNaN(x) {
			x = math.NaN()
		}
		bits = append(bits, math.Float64bits(x))
	}
	return bits
}

// exact returns the cells of a tensor of integers or bools.
func exact(t tensor.Tensor) (cells []*big.Int) {
	for _, word := range words(t) {
		if t.Type().IsSigned() {
			cells = append(cells, big.NewInt(int64(word)))
		} else {
			cells = append(cells, new(big.Int).SetUint64(word))
		}
	}
	return cells
}

// wrapped returns a matrix of the low bits of integers.
func wrapped(t tensor.Type, rows, cols int, cell func(i, j int) *big.Int) tensor.Tensor {
	cells, low := make([]uint64, rows*cols), new(big.Int).SetUint64(math.MaxUint64)
	for k := range cells {
		cells[k] = new(big.Int).And(cell(k/cols, k%cols), low).Uint64()
	}
	return tensor.Of(cells, rows, cols).Convert(t)
}

// convert is [tensor.Tensor.Convert], except that NaN is true, as it is in a plan.
func convert(x tensor.Tensor, to tensor.Type) tensor.Tensor {
	converted := x.Convert(to)
	if to == tensor.Bool && x.Type().IsFloat() {
		truths := make([]bool, len(words(x)))
		for i, cell := range x.Convert(tensor.Float64).Float64s() {
			truths[i] = cell != 0
		}
		return tensor.Shaped(truths, x.Shape()...)
	}
	return converted
}

// edges returns a column of the values at which conversions and arithmetic tend to go wrong: those around each power of
// two, and around the ties of each float type.
func edges(t tensor.Type) tensor.Tensor {
	if t == tensor.Float16 || t == tensor.BFloat16 {
		var bits []uint16
		for i := 0; i < 1<<16; i += 64 {
			bits = append(bits, uint16(i), uint16(i+1), uint16(i+63))
		}
		return tensor.FromBytes(t, tensor.Shaped(bits, len(bits)).Bytes(), len(bits), 1)
	}
	precisions := []int{0, 8, 11, 24, 53}
	if !t.IsFloat() {
		var cells []uint64
		for power := range 8 * t.Size() {
			for _, precision := range precisions {
				x := uint64(1)<<power | 1<<power>>precision
				cells = append(cells, x-1, x, x+1, -x, -x-1, 1-x, x|x>>1>>max(precision-2, 0))
			}
		}
		return tensor.Of(cells, len(cells), 1).Convert(t)
	}
	cells := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 65504, 65519.999, 65520, math.MaxFloat32, math.MaxFloat64, 5e-324}
	for _, power := range []int{-150, -134, -133, -127, -126, -26, -25, -24, -15, -14, -1, 0, 1, 7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64, 127} {
		for _, precision := range precisions[:4] {
			for _, scale := range []float64{1 - 0x1p-53, 1 - 0x1p-24, 1, 1 + 0x1p-52, 1 + 0x1p-23} {
				x := math.Ldexp(1+math.Ldexp(1, -precision), power) * scale
				cells = append(cells, x, -x, math.Ldexp(scale, power), math.Ldexp(1+math.Ldexp(3, -precision), power))
			}
		}
	}
	return tensor.Of(cells, len(cells), 1).Convert(t)
}

// sample returns a matrix of edge values, small numbers and, for integers, any bits.
func sample(r *rand.Rand, t tensor.Type, rows, cols int) tensor.Tensor {
	pool, size := edges(t).Bytes(), t.Size()
	memory := tensor.Of(make([]uint8, rows*cols), rows, cols).Convert(t).Bytes()
	for cell := range slices.Chunk(memory, size) {
		switch choice := r.IntN(3); {
		case t == tensor.Bool:
			cell[0] = byte(r.IntN(2))
		case choice == 0:
			copy(cell, pool[r.IntN(len(pool)/size)*size:])
		case choice == 1 && t.IsInteger():
			copy(cell, tensor.Scalar(r.Uint64()>>r.IntN(64)).Convert(t).Bytes())
		default:
			copy(cell, tensor.Scalar(r.NormFloat64()*20).Convert(t).Bytes())
		}
	}
	return tensor.FromBytes(t, memory, rows, cols)
}

// Conversions returns a case for each type, which converts its edge values to every type: as results, and as
// intermediates on their way to f64.
func Conversions() (cases []Case) {
	for _, from := range all {
		c, x := Case{}, edges(from)
		var results, body string
		for i, to := range all {
			results += fmt.Sprintf("Y%d: %v[n], Z%[1]d: f64[n], ", i, to)
			body += fmt.Sprintf("  Y%d = X\n  Z%[1]d = %v(X)\n", i, to)
			c.Want = append(c.Want, convert(x, to), convert(x, to).Convert(tensor.Float64))
		}
		c.Source, c.Args = fmt.Sprintf("func f(X: %v[n]) -> (%s) {\n%s}", from, results[:len(results)-2], body), []tensor.Tensor{x}
		cases = append(cases, c)
	}
	return cases
}
