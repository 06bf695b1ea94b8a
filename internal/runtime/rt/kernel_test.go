package rt

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// A kernel knows a slice by its address alone, so the slice must not lie on a stack, which may move.
func TestAnOperandLeavesTheStack(t *testing.T) {
	require.EqualValues(t, 1, testing.AllocsPerRun(10, func() {
		var cells [8]float32
		Address(cells[:])
	}))
}
