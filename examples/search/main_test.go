package main

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/plantest"
)

func cosine(x, y []float32) float64 {
	var xy, xx, yy float64
	for i := range x {
		xy, xx, yy = xy+float64(x[i]*y[i]), xx+float64(x[i]*x[i]), yy+float64(y[i]*y[i])
	}
	return xy / math.Sqrt(xx*yy)
}

func TestSearchAgreesWithSorting(t *testing.T) {
	plantest.NeedSpeed(t)
	vectors, query := makeUp()
	var all []float64
	var order []int
	for vector := range slices.Chunk(vectors, width) {
		all = append(all, cosine(vector, query))
		order = append(order, len(all))
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(all[b-1], all[a-1]) })

	cosines, rows, err := search(vectors, query, 10)
	require.NoError(t, err)
	require.Equal(t, order[:10], rows)
	require.Equal(t, []int{42, 7000}, rows[:2])
	for i, row := range rows {
		require.InDelta(t, all[row-1], cosines[i], 1e-5)
	}
}
