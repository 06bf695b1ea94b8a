package compress

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/vir"
)

// Whole numbers keep every sum exact.
func TestEveryKindOfGroupMultipliesAsItsCellsDo(t *testing.T) {
	const rows = 2*chunkRows + 77
	random := rand.New(rand.NewPCG(1, 2))
	for _, counts := range [][]int{{16}, {16, 16, 16, 11, 16, 5, 16, 16, 16}, {1, 2, 2, 2, 3, 3, 4, 16, 17, 200, 257, 3000, rows}} {
		cols := len(counts)
		cells, v, u := make([]float64, rows*cols), make([]float64, cols), make([]float64, rows)
		wantRows, wantCols := make([]float64, rows), make([]float64, cols)
		for k := range cells {
			i, j := k/cols, k%cols
			cells[k], u[i], v[j] = float64(random.IntN(counts[j])*(j+2)-9), float64(i%7-3), float64(j-4)
			wantRows[i], wantCols[j] = wantRows[i]+cells[k]*v[j], wantCols[j]+cells[k]*u[i]
		}
		m, shrinks := Compress(cells, rows, cols)
		require.True(t, shrinks)
		decoded, gotRows, gotCols := make([]float64, len(cells)), make([]float64, rows), make([]float64, cols)
		m.Decode(decoded, 0, rows, 0, cols)
		require.Equal(t, cells, decoded)
		for _, on := range []Machine{{vir.Host(), 1}, {vir.Host(), 3}, {vir.Go, 2}} {
			m.Times(gotRows, v, on)
			m.TransposeTimes(gotCols, u, on)
			require.Equal(t, wantRows, gotRows, counts)
			require.Equal(t, wantCols, gotCols, counts)
		}
	}
}

func TestOnlyRepeatedValuesShrinkAndTheyKeepTheirBits(t *testing.T) {
	special, cells := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(-1)}, make([]float64, 1000)
	for i := range cells {
		cells[i] = float64(i)
	}
	_, shrinks := Compress(cells, len(cells), 1)
	require.False(t, shrinks)
	for i := range cells {
		cells[i] = special[i%4]
	}
	m, shrinks := Compress(cells, len(cells), 1)
	require.True(t, shrinks)
	m.Decode(cells, 4, 8, 0, 1)
	for i, want := range special {
		require.Equal(t, math.Float64bits(want), math.Float64bits(cells[i]))
	}
}
