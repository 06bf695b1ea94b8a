package script

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/tensor"
)

// systemDS returns a path in the checkout of apache/systemds, at the tag 3.3.0-rc1, that OPCC_SYSTEMDS names.
func systemDS(t *testing.T, path string) string {
	return filepath.Join(testenv.SystemDS(t), path)
}

// summarise returns the columns of testdata/codegen.tsv: the shape, how many cells are not finite, and over the others,
// the sum of magnitudes and a weighted sum.
func summarise(m tensor.Tensor) []float64 {
	var nonFinite, magnitudes, weighted float64
	for i := range m.Rows() {
		for j := range m.Cols() {
			if x := m.At(i, j); math.IsNaN(x) || math.IsInf(x, 0) {
				nonFinite++
			} else {
				magnitudes, weighted = magnitudes+math.Abs(x), weighted+x*float64(1+(31*(i+1)+17*(j+1))%13)
			}
		}
	}
	return []float64{float64(m.Rows()), float64(m.Cols()), nonFinite, magnitudes, weighted}
}

func columnOf(m tensor.Tensor) tensor.Tensor {
	var cells []float64
	for j := range m.Cols() {
		for i := range m.Rows() {
			cells = append(cells, m.At(i, j))
		}
	}
	return tensor.Of(cells, len(cells), 1)
}

// The table summarises what each script's twin gave under R 4.2. The twin of cellwisetmpl21 takes remainders below 1e-7
// as 0, which the script does not, so that row is from NumPy's fmod and exact quotients.
func TestSystemDSScriptsGiveTheResultsOfR(t *testing.T) {
	folder := systemDS(t, "src/test/scripts/functions")
	table, err := os.Open("testdata/codegen.tsv")
	require.NoError(t, err)
	defer table.Close()
	reader := csv.NewReader(table)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	require.NoError(t, err)
	for _, row := range rows[1:] {
		t.Run(row[0], func(t *testing.T) {
			path, out := filepath.Join(folder, row[0]), filepath.Join(t.TempDir(), "out.npy")
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			_, err = Run(t.Context(), path, string(text), Options{Args: map[string]string{"1": out}})
			require.NoError(t, err)
			result, err := tensor.ReadFile(out, tensor.Format(scalar.Choose(strings.Contains(string(text), `format="text"`), "text", "")))
			require.NoError(t, err)

			want := make([]float64, 5)
			for i := range want {
				want[i], err = strconv.ParseFloat(row[1+i], 64)
				require.NoError(t, err)
			}
			if want[1] == 1 { // R drops the shape in colSums and bitwAnd, and the vector that is left counts as a column
				result = columnOf(result)
			}
			got := summarise(result)
			tolerance := 1e-9*want[3] + 1e-10*want[0]*want[1]
			require.Equal(t, want[:3], got[:3])
			require.InDelta(t, want[3], got[3], tolerance)
			require.InDelta(t, want[4], got[4], 13*tolerance)
		})
	}
}
