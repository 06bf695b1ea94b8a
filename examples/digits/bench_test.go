package main

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// layer is a linear layer in plain Go loops.
func layer(out, in, weights, bias []float32) {
	for j := range out {
		sum, row := bias[j], weights[j*len(in):][:len(in)]
		for k, x := range in {
			sum += x * row[k]
		}
		out[j] = sum
	}
}

func plainClassify(p, x, w1, b1, w2, b2 []float32) {
	var hidden [128]float32
	for i := range len(x) / 64 {
		layer(hidden[:], x[64*i:][:64], w1, b1)
		for j, h := range hidden {
			hidden[j] = max(h, 0)
		}
		row := p[10*i:][:10]
		layer(row, hidden[:], w2, b2)
		top, sum := slices.Max(row), float32(0)
		for j, z := range row {
			row[j] = float32(math.Exp(float64(z - top)))
			sum += row[j]
		}
		for j := range row {
			row[j] /= sum
		}
	}
}

// BenchmarkMLP classifies all the images on one core.
func BenchmarkMLP(b *testing.B) {
	x, want := read(b, "digits_x.npy"), read(b, "mlp_expected.npy").Float32s()
	p := make([]float32, len(want))
	b.Run("loops", func(b *testing.B) {
		weights := func(key string) []float32 { return read(b, "mlp.pt", tensor.Key(key)).Float32s() }
		w1, b1, w2, b2 := weights("fc1.weight"), weights("fc1.bias"), weights("fc2.weight"), weights("fc2.bias")
		for b.Loop() {
			plainClassify(p, x.Float32s(), w1, b1, w2, b2)
		}
		require.InDeltaSlice(b, want, p, 1e-5)
	})
	b.Run("opcc", func(b *testing.B) {
		prog, err := jit.CompileFile("digits.ir", jit.Threads(1))
		require.NoError(b, err)
		defer prog.Close()
		f, err := prog.Func("classify")
		require.NoError(b, err)
		frame := f.NewFrame()
		clear(p)
		require.NoError(b, frame.SetArg(0, x))
		require.NoError(b, frame.SetBuffer(0, tensor.Of(p, x.Rows(), 10)))
		for b.Loop() {
			require.NoError(b, f.Call(b.Context(), frame))
		}
		require.InDeltaSlice(b, want, p, 1e-5)
	})
}
