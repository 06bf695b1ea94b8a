package onnxsuite

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/onnxref"
)

// TestEvaluator judges the judge: each expected file must lie within the evaluator's bounds.
func TestEvaluator(t *testing.T) {
	var cases, cells, unknown int
	eachCase(t, func(t *testing.T, name string, c backendCase) {
		if name == "test_averagepool_2d_ceil_last_window_starts_on_pad" {
			t.Skip("the expected file has only four digits")
		} else if len(c.args) > 0 && len(c.args[0].Bytes()) > 1<<20 {
			t.Skip("too large for the evaluator")
		}
		got, err := onnxref.Eval(c.model, onnxref.OfAll(c.args)...)
		if errors.Is(err, onnxref.ErrUnsupported) {
			t.Skip(err)
		}
		require.NoError(t, err)
		for i, want := range c.want {
			require.NoError(t, got[i].Check(want), "output %d", i)
			cells, unknown = cells+got[i].Len(), unknown+got[i].Unknown()
		}
		cases++
	})
	t.Logf("%d cases agree; %d of their %d cells are unknown", cases, unknown, cells)
	require.LessOrEqual(t, unknown, cells/100)
}
