package jit_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func TestTheResultsOfRunAreTheCallers(t *testing.T) {
	prog, swap := compile(t, "swap")
	x, y := []float64{1, 2}, []float64{3, 4}
	first, err := swap.Run(t.Context(), tensor.Of(x, 2, 1), tensor.Of(y, 2, 1))
	require.NoError(t, err)
	second, err := swap.Run(t.Context(), first...)
	require.NoError(t, err)
	clear(x)
	clear(y)
	require.NoError(t, prog.Close())
	require.Equal(t, []float64{3, 4}, first[0].Float64s())
	require.Equal(t, []float64{1, 2}, second[0].Float64s())
}

func TestAFrameRunsOnItsOwnResultsWithoutAllocating(t *testing.T) {
	_, swap := compile(t, "swap")
	frame, ctx := swap.NewFrame(), t.Context()
	pair := []tensor.Tensor{tensor.Of([]float64{1, 2}, 2, 1), tensor.Of([]float64{3, 4}, 2, 1)}
	var err error
	twice := func() {
		for i := 0; i < 2 && err == nil; i++ {
			pair, err = frame.Run(ctx, pair[0], pair[1])
		}
	}
	twice()
	require.Zero(t, testing.AllocsPerRun(10, twice))
	require.NoError(t, err)
	pair, err = frame.Run(ctx, pair...)
	require.NoError(t, err)
	require.Equal(t, []float64{3, 4}, pair[0].Float64s())
	require.Equal(t, []float64{1, 2}, pair[1].Float64s())
}

func TestRunRefusesBadCalls(t *testing.T) {
	prog, flip := compile(t, "flip")
	x := tensor.Of([]float64{1, 2}, 2, 1)
	for _, args := range [][]tensor.Tensor{nil, {x, x}, {{}}, {x.Convert(tensor.Float32)}} {
		_, err := flip.Run(t.Context(), args...)
		require.ErrorIs(t, err, status.InvalidArguments)
		_, err = flip.NewFrame().Run(t.Context(), args...)
		require.ErrorIs(t, err, status.InvalidArguments)
	}
	_, err := prog.Run(t.Context(), "flop", x)
	require.ErrorContains(t, err, `no function "flop"`)
	require.NoError(t, prog.Close())
	_, err = flip.Run(t.Context(), x)
	require.ErrorIs(t, err, status.NotReady)
}
