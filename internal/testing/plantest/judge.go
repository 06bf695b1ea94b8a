package plantest

import (
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/guard"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/tensor"
)

// poison fills the buffers before a call. Every element type holds it exactly.
const poison = 3141593.0

// Check calls the function with a [Fence] on each side and poisoned buffers, and compares its results with those
// wanted. It returns the results.
func (f Func) Check(t T, args, want []reference.Value) (results []tensor.Tensor) {
	t.Helper()
	for _, side := range guard.Sides {
		got := f.CheckFenced(t, &Fence{Side: side}, args, want)
		if results != nil {
			SameBits(t, results, got, "with another alignment")
		}
		results = got
	}
	return results
}

// CheckFenced is [Func.Check] for one fence.
func (f Func) CheckFenced(t T, fence *Fence, args, want []reference.Value) []tensor.Tensor {
	t.Helper()
	given, buffers := Tensors(args), make([]tensor.Tensor, len(want))
	for i, w := range want {
		if !w.Scalar {
			w.Cells = slices.Repeat([]float64{poison}, len(w.Cells))
			buffers[i] = Tensor(w)
		}
	}
	got, err := f(fence.Context(), given, buffers)
	require.NoError(t, err)
	for i, w := range want {
		if !w.Scalar {
			require.Equal(t, w.Shape(), got[i].Shape(), "shape of result %d", i)
		}
		cells := Cells(got[i])
		require.NoError(t, reference.Check(w, cells), "result %d", i)
		for _, cell := range w.Unknown() {
			require.NotEqual(t, poison, cells[cell], "cell %d of result %d was never written", cell, i)
		}
	}
	for i, arg := range args {
		if !arg.Scalar {
			require.True(t, slices.Equal(Bits(Tensor(arg)), Bits(given[i])), "argument %d has changed", i)
		}
	}
	return got
}

// SameBits fails the test at the first cell in which two lists of results differ.
func SameBits(t T, want, got []tensor.Tensor, circumstance string) {
	t.Helper()
	require.Len(t, got, len(want), circumstance)
	for i := range want {
		require.Equal(t, want[i].Shape(), got[i].Shape(), "shape of result %d %s", i, circumstance)
		exact := reference.Matrix(want[i].Rows(), want[i].Cols(), Cells(want[i]))
		require.NoError(t, reference.Check(exact, Cells(got[i])), "result %d %s", i, circumstance)
	}
}

// Judge checks the last function of a plan against the reference evaluator, on each engine and each set of arguments.
// It fails if there is a cell that the evaluator cannot bound, since any value would pass there.
func Judge(t T, engines []Engine, src string, calls ...[]reference.Value) {
	t.Helper()
	funcs := make([]Func, len(engines))
	for i, e := range engines {
		funcs[i] = e.Compile(t, src)
	}
	for _, args := range calls {
		want, err := reference.Eval(src, args...)
		require.NoError(t, err)
		for i, w := range want {
			require.Empty(t, w.Unknown(), "the reference evaluator cannot judge these cells of result %d of\n%s", i, src)
		}
		for i, f := range funcs {
			f.Check(labelled{t, engines[i], args}, args, want)
		}
	}
}

// labelled adds the engine and the shapes of the arguments to a failure.
type labelled struct {
	T
	engine Engine
	args   []reference.Value
}

func (l labelled) Errorf(format string, values ...any) {
	var shapes [][]int
	for _, arg := range l.args {
		shapes = append(shapes, arg.Shape())
	}
	l.T.Errorf("on %v, with arguments %v: "+format, append([]any{l.engine, shapes}, values...)...)
}
