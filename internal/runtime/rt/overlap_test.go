package rt_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/runtime/rt"
)

func TestCheckOverlapsAgreesWithComparingEveryPair(t *testing.T) {
	random, memory := rand.New(rand.NewPCG(1, 2)), make([]int, 16)
	for range 20_000 {
		cells, uses, spans := make([][]int, 5), make([]rt.Access, 5), make([]rt.Span, 5)
		for i := range cells {
			cells[i], uses[i] = memory[random.IntN(12):][:random.IntN(4)], rt.Access(random.IntN(3))
			spans[i] = rt.SpanOf("", uses[i], cells[i])
		}
		refused, replaced := false, make([]bool, len(cells))
		for i, result := range cells {
			for j, other := range cells {
				if uses[i] == rt.Written && i != j && rt.Overlap(result, other) {
					replaced[j] = uses[j] == rt.MayAlias && rt.Same(result, other)
					refused = refused || !replaced[j]
				}
			}
		}
		require.Equal(t, refused, rt.CheckOverlaps(spans) != nil)
		for i := range spans {
			require.True(t, refused || spans[i].Aliased == replaced[i])
		}
	}
}

func TestJoinerNeverChangesAString(t *testing.T) {
	random, start := rand.New(rand.NewPCG(3, 4)), strings.Repeat("x", 250)
	var joiner rt.Joiner
	got, want := []string{start}, []string{start}
	for range 500 {
		i, tail := max(0, len(got)-1-random.IntN(3)), "abcdefg"[random.IntN(8):]
		got, want = append(got, joiner.Join(got[i], tail)), append(want, want[i]+tail)
	}
	require.Equal(t, want, got)
}
