package csr

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/scalar"
)

func plainlyWellFormed(offsets, indices []int, cols int) bool {
	if !slices.IsSorted(offsets) {
		return false
	}
	for i := range offsets[1:] {
		previous := -1
		for _, j := range indices[offsets[i]:offsets[i+1]] {
			if j <= previous || j >= cols {
				return false
			}
			previous = j
		}
	}
	return true
}

func TestTheQuickCheckAgreesWithAPlainOne(t *testing.T) {
	random, refused := rand.New(rand.NewPCG(1, 2)), 0
	for range 3000 {
		rows, cols, share := 2+random.IntN(scalar.Choose(random.IntN(8) == 0, 600, 6)), 1+random.IntN(14), random.Float64()
		offsets, indices := []int{0}, []int{}
		for range rows {
			for j := range cols {
				if random.Float64() < share*share {
					indices = append(indices, j)
				}
			}
			offsets = append(offsets, len(indices))
		}
		for range random.IntN(3) {
			if spoilt := scalar.Choose(random.IntN(2) == 0, indices, offsets[1:rows]); len(spoilt) > 0 {
				spoilt[random.IntN(len(spoilt))] += random.IntN(7) - 3
			}
		}
		want := plainlyWellFormed(offsets, indices, cols)
		require.Equal(t, want, isWellFormed(offsets, indices, cols), "%v %v", offsets, indices)
		require.Equal(t, want, Validate(offsets, indices, len(indices), rows, cols) == nil)
		refused += scalar.Choose(want, 0, 1)
	}
	require.InDelta(t, 1500, refused, 1000)
}
