package framefile

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
)

// With the lower limit, the pages of all columns do not fit at once.
func TestParquetBatchesFromAnyRow(t *testing.T) {
	const rows = 9000
	whole := frame.Of(frame.NewColumn("x", frame.Float64), frame.NewColumn("n", frame.Int64), frame.NewColumn("s", frame.String))
	for ; whole.Rows < rows; whole.Rows++ {
		for j, cell := range []frame.Cell{float64(whole.Rows) / 4, int64(whole.Rows), strconv.Itoa(whole.Rows % 11)} {
			if whole.Rows%5000 == 4999 {
				cell = nil
			}
			whole.Columns[j].Append(cell)
		}
	}
	path := filepath.Join(t.TempDir(), "t.parquet")
	var o Options
	o.MaxBytes = 2 << 20 // for three row groups
	require.NoError(t, Write(path, o, whole))
	for _, o.MaxBytes = range []int64{0, 100_000} {
		for _, first := range []int{0, 50, 4097, 8999} {
			next := first
			require.NoError(t, ReadBatches(path, o, first, 700, func(f *frame.Frame) bool {
				require.Equal(t, min(700, rows-next), f.Rows)
				for i := range f.Rows {
					require.Equal(t, whole.Texts(next+i), f.Texts(i))
				}
				next += f.Rows
				return true
			}))
			require.Equal(t, rows, next)
		}
	}
}

func TestPartsAreInTheOrderOfTheirNumbers(t *testing.T) {
	parts, err := PartsAmong([]string{"part-10.csv", "_SUCCESS", "part-1.csv", "part-0.csv", "part-00002-a.csv", ".x/part-3.csv", "part-1.csv.mtd"})
	require.NoError(t, err)
	require.Equal(t, []string{"part-0.csv", "part-1.csv", "part-00002-a.csv", "part-10.csv"}, parts)
}
