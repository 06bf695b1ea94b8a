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
	eachCase(t, func(t *testing.T, _ string, c backendCase) {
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
