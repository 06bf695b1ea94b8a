package rt_test

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
)

func TestWorkspaceKeepsWithinItsLimit(t *testing.T) {
	w := rt.NewWorkspace()
	w.Limit = 1000
	take := func(slot, rows, cols int) error {
		cells, err := rt.Take[float64](w, slot, rows, cols)
		if err == nil {
			require.Len(t, cells, rows*cols)
			require.Zero(t, rt.Address(cells)%64)
		}
		return err
	}
	w.Begin(2)
	require.NoError(t, take(0, 10, 10))
	require.ErrorIs(t, take(1, 10, 10), status.OutOfMemory)
	require.ErrorIs(t, take(1, math.MaxInt, math.MaxInt), status.OutOfMemory)
	require.ErrorIs(t, take(1, -1, -1), status.InvalidArguments)
	w.Begin(2)
	require.NoError(t, take(1, 10, 10), "what an earlier call left does not count")
}

func TestIncompleteEmbeddedCellsAreExplained(t *testing.T) {
	defer func() { require.Contains(t, recover(), "git lfs pull") }()
	rt.Embedded[float64](make([]byte, 79, 80), 64, 2)
}

func TestEmbeddedCellsAreCopiedOnlyIfSmall(t *testing.T) {
	for _, size := range []int{1 << 10, 5 << 20} {
		data := make([]byte, size)
		offset := int(-rt.Address(data)%64) + 32
		binary.LittleEndian.PutUint64(data[offset+8:], math.Float64bits(2.5))
		cells := rt.Embedded[float64](data, offset, 2)
		require.Equal(t, []float64{0, 2.5}, cells)
		require.Equal(t, size > 1<<20, rt.Address(cells) == rt.Address(data[offset:]))
		require.EqualValues(t, scalar.Choose(size > 1<<20, 32, 0), rt.Address(cells)%64)
	}
}
