package blockfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/tensor"
)

// rows makes a CSV file of several pieces.
const rows = 110_000

func matrix() tensor.Tensor {
	cells := make([]float64, 0, 3*rows)
	for i := range rows {
		cells = append(cells, float64(i)+0.25, float64(i%7), -1.5)
	}
	return tensor.Of(cells, rows, 3)
}

// lines spells a range of the rows of that. The format takes the row's number, and the second cell.
func lines(format string, from, to int) string {
	var b strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&b, format, i, i%7)
	}
	return b.String()
}

const plain = "%d.25,%d,-1.5\n"

func write(t *testing.T, files map[string]string) (folder string) {
	folder = t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return folder
}

// readFrom reads a table in blocks, from a row on, through a spec that has been sent in a message.
func readFrom(t *testing.T, path string, first int, read Read) (tensor.Tensor, error) {
	files := Files{Budget: 1 << 20}
	sample, err := files.Sample(t.Context(), path, read.Options)
	if err != nil {
		return tensor.Tensor{}, err
	}
	var message bytes.Buffer
	var spec Spec
	require.NoError(t, partition.Encode(&message, Spec{sample, []Read{read}}))
	require.NoError(t, partition.Decode(&message, &spec))
	table, arrays, err := Open(t.Context(), files, &spec)
	if err != nil {
		return tensor.Tensor{}, err
	}
	cursor, err := table.(partition.Reader).Open(t.Context(), first)
	require.NoError(t, err)
	defer cursor.Close()
	var cells []float64
	var buffer []byte
	for left := arrays[0].Shape[0] - first; left > 0; left -= 7001 {
		fetch, err := cursor.Next(min(left, 7001), &buffer)
		if err != nil {
			return tensor.Tensor{}, err
		}
		block, err := fetch()
		require.NoError(t, err)
		cells = append(cells, block[0].Float64s()...)
	}
	return tensor.Of(cells, arrays[0].Shape[0]-first, arrays[0].Shape[1]), nil
}

func asF64() Read {
	var r Read
	r.As = tensor.Float64
	return r
}

func requireMatrix(t *testing.T, path string, first int, read Read) {
	t.Helper()
	got, err := readFrom(t, path, first, read)
	require.NoError(t, err)
	want := partition.RowsOf(matrix(), first, rows-first)
	require.Equal(t, want.Shape(), got.Shape())
	require.True(t, bytes.Equal(want.Bytes(), got.Bytes()))
}

func TestCSVAsUsersSaveIt(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(lines(plain, 0, rows)))
	require.NoError(t, w.Close())
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a\tb\tc\r\n" + lines("%d.25\t%d\t-1.5\r\n", 0, rows))
	require.NoError(t, err)
	for name, files := range map[string]map[string]string{
		"no last line end": {"x.csv": strings.TrimSpace(lines(plain, 0, rows))},
		"German":           {"x.csv": "\ufeffMesswerte 2024\r\n\r\na;b;c\r\n" + lines("%d,25;%d;-1,5\r\n\r\n", 0, rows)},
		"labelled rows":    {"x.csv": ",a,b,c\r" + lines("%d,%[1]d.25,\"%d\",-1.5\r", 0, rows)},
		"UTF-16":           {"x.csv": wide},
		"gzip":             {"x.csv": packed.String()},
		"metadata":         {"x.csv": "1,2,3\n" + lines(plain, 0, rows), "x.csv.mtd": `{"format": "csv", "header": true, "rows": 110000, "cols": 3}`},
		"Spark's parts": {
			"x.csv/part-0.csv": "a,b,c\n" + lines(plain, 0, 5), "x.csv/part-2.csv": "a,b,c\n" + lines(plain, 5, rows-9), "x.csv/_SUCCESS": "",
			"x.csv/part-3.csv": "a,b,c", "x.csv/part-10.csv": "a,b,c\n" + lines(plain, rows-9, rows),
		},
		"SystemDS's parts": {"x.csv/0-m-00000": ",a,b,c\n" + lines("%d,%[1]d.25,%d,-1.5\n", 0, 500), "x.csv/0-m-00001": lines("%d,%[1]d.25,%d,-1.5\n", 500, rows)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requireMatrix(t, filepath.Join(write(t, files), "x.csv"), 0, asF64())
		})
	}
}

func TestCSVWithLineEndsInCells(t *testing.T) {
	path := filepath.Join(write(t, map[string]string{"x.csv": "a,note,b,c\n" + lines("%d.25,\"x\n\"\"y\"\"\n\",%d,-1.5\n", 0, rows)}), "x.csv")
	requireMatrix(t, path, 0, Read{Names: []string{"a"}, Selections: []datafile.Selection{{Columns: []int{0, 2, 3}, As: tensor.Float64}}})
}

func TestErrorsCountTheWholeFile(t *testing.T) {
	for want, files := range map[string]map[string]string{
		`x.csv: line 100002, column 2: "oops" is not a number`: {"x.csv": "a,b,c\n" + lines(plain, 0, 100_000) + "1,oops,3\n"},
		"x.csv: line 100001, column 3: the table has 3":        {"x.csv": lines(plain, 0, 100_000) + "1,2\n"},
		"part-1.csv: line 3, column 3: the table has 3":        {"x.csv/part-0.csv": "a,b,c\n" + lines(plain, 0, 500), "x.csv/part-1.csv": "a,b,c\n1,2,3\n1,2\n"},
		`part-1.csv: its header is "b,a,c"`:                    {"x.csv/part-0.csv": "a,b,c\n" + lines(plain, 0, 500), "x.csv/part-1.csv": "b,a,c\n1,2,3\n"},
		"it has 500 rows, not the 501":                         {"x.csv": lines(plain, 0, 500), "x.csv.mtd": `{"format": "csv", "rows": 501}`},
	} {
		_, err := readFrom(t, filepath.Join(write(t, files), "x.csv"), 0, asF64())
		require.ErrorContains(t, err, want)
	}
}

func TestWrittenBlocksReadBack(t *testing.T) {
	for _, name := range []string{"x.npy", "x.csv", "x.tsv.gz", "x.parquet", "x.arrow"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out := &Output{Path: filepath.Join(t.TempDir(), name), Rows: rows, Arrays: []OutputArray{{Name: "X", Type: tensor.Float64, Shape: []int{3}}}}
			out.Read.MaxBytes = 8 << 20 // so that Parquet has several row groups
			require.True(t, out.TakesBlocks())
			var batch atomicfile.Batch
			defer batch.Discard()
			w, whole := out.Stage(&batch), matrix()
			for first := 0; first < rows; first += 30_000 {
				require.NoError(t, w.Write([]tensor.Tensor{partition.RowsOf(whole, first, min(30_000, rows-first))}))
			}
			require.NoError(t, w.Close())
			require.NoFileExists(t, out.Path)
			require.NoError(t, batch.Commit())

			read, err := framefile.ReadArray(&datafile.Cache{}, out.Path, datafile.Options{})
			require.NoError(t, err)
			require.True(t, bytes.Equal(whole.Bytes(), read.Tensor.Bytes()))
			requireMatrix(t, out.Path, 50_001, asF64())
		})
	}
}

func TestColumnMajorIntegers(t *testing.T) {
	const header = "{'descr': '>i2', 'fortran_order': True, 'shape': (3, 2), }\n"
	file := "\x93NUMPY\x01\x00" + string(rune(len(header))) + "\x00" + header + "\x00\x01\x00\x02\x00\x03\x00\x04\x00\x05\x00\x06"
	got, err := readFrom(t, filepath.Join(write(t, map[string]string{"x.npy": file}), "x.npy"), 1, asF64())
	require.NoError(t, err)
	require.Equal(t, []float64{2, 5, 3, 6}, got.Float64s())
}
