package compiler_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/host"
)

func TestVerifiersCatchWorkOutOfOrder(t *testing.T) {
	prog, err := compiler.Compile("plan.ir", "func f(x: f32[n]) -> (s: f32) { y = cumsum(x) / sum(x); s = max(y - mean(y)) }", compiler.Options{})
	require.NoError(t, err)
	s := prog.Funcs[0]

	slices.Reverse(s.Body)
	require.ErrorContains(t, host.Verify(s), "before it is set")
	slices.Reverse(s.Fused.Steps[s.Fused.Body])
	require.ErrorContains(t, fused.Verify(s.Fused), "before it is stored")
	for _, g := range s.Fused.Groups {
		slices.Reverse(g.Stages)
	}
	require.ErrorContains(t, fused.Verify(s.Fused), "before a stage stores it")
	slices.Reverse(prog.Graph.Funcs[0].Body.Nodes)
	require.Panics(t, func() { _, _ = compiler.Schedule(prog.Graph.Funcs[0], compiler.Options{}) })
}
