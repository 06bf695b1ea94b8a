package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

func cosine(x, y []float32) float64 {
	var xy, xx, yy float64
	for i := range x {
		xy, xx, yy = xy+float64(x[i]*y[i]), xx+float64(x[i]*x[i]), yy+float64(y[i]*y[i])
	}
	return xy / math.Sqrt(xx*yy)
}

func compile(t testing.TB, options ...jit.Option) *jit.Program {
	prog, err := jit.Compile("search.ir", source, options...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, prog.Close()) })
	return prog
}

func TestSearchAgreesWithSorting(t *testing.T) {
	plantest.NeedSpeed(t)
	vectors, queries := makeUp(count, width, 1)
	query := queries.Float32s()
	var all []float64
	var order []int
	for vector := range slices.Chunk(vectors.Float32s(), width) {
		all = append(all, cosine(vector, query))
		order = append(order, len(all))
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(all[b-1], all[a-1]) })

	cosines, rows, err := search(compile(t), vectors, query, 10)
	require.NoError(t, err)
	require.Equal(t, order[:10], rows)
	require.Equal(t, []int{42, 7000}, rows[:2])
	for i, row := range rows {
		require.InDelta(t, all[row-1], cosines[i], 1e-5)
	}
}

func TestEachIndexFindsTheBlendedVectors(t *testing.T) {
	plantest.NeedSpeed(t)
	prog := compile(t)
	vectors, queries := makeUp(count, width, batch)
	for bits, tolerance := range map[string]float64{"32": 1e-5, "16": 2e-4, "8": 5e-3} {
		cosines, rows, err := searchIndex(prog, bits, vectors, queries, 2)
		require.NoError(t, err)
		require.Equal(t, []int{42, 7000, 43, 7001, 44, 7002}, rows, bits)
		for i, row := range rows {
			want := cosine(queries.Float32s()[i/2*width:][:width], vectors.Float32s()[(row-1)*width:])
			require.InDelta(t, want, cosines[i], tolerance, bits)
		}
	}
}

func BenchmarkSearch(b *testing.B) {
	const count, width = 200_000, 384
	prog := compile(b, jit.Threads(1))
	for _, batch := range []int{1, 32} {
		vectors, queries := makeUp(count, width, batch)
		for _, bits := range []string{"32", "16", "8"} {
			index, err := prog.Run(b.Context(), "index"+bits, vectors)
			require.NoError(b, err)
			f, err := prog.Func("search" + bits)
			require.NoError(b, err)
			frame, args := f.NewFrame(), slices.Concat(index, []tensor.Tensor{queries, tensor.Scalar(10)})
			b.Run(fmt.Sprintf("queries=%d/bits=%s", batch, bits), func(b *testing.B) {
				for b.Loop() {
					_, err := frame.Run(b.Context(), args...)
					require.NoError(b, err)
				}
			})
		}
	}
}
