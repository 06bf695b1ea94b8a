package library

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/treetable"
	"github.com/opcc/opcc/internal/runtime/rt"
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

func TestWalkTreesAllocatesNothing(t *testing.T) {
	const trees = 200
	w := rt.NewWorkspace()
	w.Threads = 2
	w.Begin(1)
	for _, rows := range []int{1, 10_000} {
		operands := []Operand{
			Matrix(make([]float32, rows), rows, 1), Matrix(make([]uint64, treetable.NodePairSize), 1, treetable.NodePairSize),
			Matrix(make([]uint32, trees*treetable.Columns), trees, treetable.Columns), Matrix([]uint64{0, 0}, 1, 2),
			Matrix([]treetable.Vote{{Weight: 3, Last: 1}}, 1, 2), Scalar(1), Scalar(false), WantMatrix[float64](0, rows, 1),
		}
		var results Results
		var err error
		allocations := math.Inf(1)
		for try := 0; try < 100 && allocations > 0; try++ { // under the race detector, a pool drops some of what it is given
			allocations = min(allocations, testing.AllocsPerRun(2, func() { results, err = Run(w, Host{}, WalkTrees, operands...) }))
		}
		require.NoError(t, err)
		require.Equal(t, 3.0*trees, CellsOf[float64](results[0])[rows-1])
		require.Zero(t, allocations, "%d rows", rows)
	}
}
