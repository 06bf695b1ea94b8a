package jit_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

func TestASharedKernelTakesEachCallersConstants(t *testing.T) {
	prog, err := jit.Compile("plan.ir", `
func _layer(X: f64[n, 2], W: f64[2, 2]) -> (Y: f64[n, 2]) { Y = X %*% W / sum(X) }
func f(X: f64[n, 2]) -> (Y: f64[n, 2]) { Y = _layer(X, matrix("1 2 3 4", 2, 2)) }
func g(X: f64[n, 2]) -> (Y: f64[n, 2]) { Y = _layer(X, matrix("5 6 7 8", 2, 2)) }`)
	require.NoError(t, err)
	defer prog.Close()
	for name, want := range map[string][]float64{"f": {2.5, 3.5}, "g": {6.5, 7.5}} {
		f, err := prog.Func(name)
		require.NoError(t, err)
		results, err := f.Run(t.Context(), tensor.Of([]float64{1, 3}, 1, 2))
		require.NoError(t, err)
		require.Equal(t, want, results[0].Float64s())
	}
}
