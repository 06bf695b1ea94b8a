package library

import (
	"github.com/opcc/opcc/internal/data/treetable"
	"testing"

	"github.com/stretchr/testify/require"
)

// A plan can pass any features and key columns, and [AreSoundTrees] sees neither.
func TestWalkTreesStaysWithinItsFeatures(t *testing.T) {
	walk := func(x Operand, feature uint64) ([]float64, error) {
		leaf := Matrix(make([]uint64, treetable.NodePairSize), 1, treetable.NodePairSize)
		return call(t.Context(), WalkTrees, x, leaf, Matrix(make([]uint32, treetable.Columns), 1, treetable.Columns),
			Matrix([]uint64{feature, 0}, 1, 2), Matrix([]treetable.Vote{{Weight: 3, Last: 1}}, 1, 2), Scalar(1), Scalar(false))
	}
	x := Matrix(make([]float32, 2*treetable.Lanes), treetable.Lanes, 2)
	scores, err := walk(x, 1)
	require.NoError(t, err)
	require.Equal(t, []float64{3, 3, 3, 3, 3, 3, 3, 3}, scores)
	_, err = walk(x, 2)
	require.ErrorContains(t, err, "out of range")
	_, err = walk(Matrix(make([]uint8, 2*treetable.Lanes), treetable.Lanes, 2), 0)
	require.ErrorContains(t, err, "out of range")
}
