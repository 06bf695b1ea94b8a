package measure

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

func madeUp(t *testing.T, plan string, sizes map[string]int) []tensor.Tensor {
	prog, err := compiler.Compile("plan.ir", plan, compiler.Options{})
	require.NoError(t, err)
	f := prog.Graph.Funcs[0]
	args := make([]tensor.Tensor, len(f.Params))
	require.NoError(t, Complete(f, args, sizes))
	return args
}

func TestDefaultSizes(t *testing.T) {
	for params, want := range map[string][2]int{
		"X: f32[n]":                  {1_000_000, 1},
		"X: f32[n, 64]":              {15_625, 64},
		"X: f64[n, d]":               {1000, 1000},
		"X: f64[n, n]":               {1000, 1000},
		"X: f32[n], y: f32[m]":       {1000, 1},
		"X: f32[2*k + 1, k], k: int": {21, 10},
	} {
		plan := "func f(" + params + ") -> (s: f64) { s = sum(X) }"
		x := madeUp(t, plan, nil)[0]
		require.Equal(t, want, [2]int{x.Rows(), x.Cols()}, params)
		require.Equal(t, x.At(5, 0), madeUp(t, plan, nil)[0].At(5, 0), "the same each time")
	}
}

func TestWorkOfAKernelInALoop(t *testing.T) {
	const plan = `func f(A: f32[n, n], x: f32[n, 4], k: int) -> (y: f32[n, 4]) {
  y = x
  for (i in 1:k) { y = tanh(A %*% y) }
}`
	const n, k = 8, 3
	prog, err := jit.Compile("plan.ir", plan)
	require.NoError(t, err)
	defer prog.Close()
	f := prog.Funcs()[0]
	frame := f.NewFrame()
	for i, arg := range madeUp(t, plan, map[string]int{"n": n, "k": k}) {
		require.NoError(t, frame.SetArg(i, arg))
	}
	timing, err := Kernels(t.Context(), func(ctx context.Context) error { return f.Call(ctx, frame) }, time.Millisecond)
	require.NoError(t, err)
	require.Len(t, timing.Kernels, 1)
	require.EqualValues(t, k, timing.Kernels[0].Runs)
	require.EqualValues(t, k*(2*n*n*4+n*4), timing.Call.Flops)
	require.EqualValues(t, k*4*(n*n+2*n*4), timing.Call.Bytes)
}

func TestSecondsIgnoresOneSlowCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := 0
		seconds, err := Seconds(t.Context(), func(context.Context) error {
			if calls++; calls == 20 {
				time.Sleep(100 * time.Millisecond)
			}
			time.Sleep(time.Millisecond)
			return nil
		}, time.Second)
		require.NoError(t, err)
		require.InEpsilon(t, 1e-3, seconds, 1e-9)
	})
}
