package rt_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/runtime/rt"
)

func TestCopyInPiecesIsTheBuiltInCopy(t *testing.T) {
	const n = 100_001
	for _, c := range []struct{ to, from, cells int }{{0, n, n}, {n, 0, n}, {n, 0, 3}, {1, 0, n}, {0, 1, n}, {0, 0, n}, {0, n, 0}} {
		got := make([]int, 2*n)
		for i := range got {
			got[i] = i
		}
		want := slices.Clone(got)
		copy(want[c.to:][:c.cells], want[c.from:])
		rt.Copy(got[c.to:][:c.cells], got[c.from:])
		require.True(t, slices.Equal(want, got), c)
	}
}
