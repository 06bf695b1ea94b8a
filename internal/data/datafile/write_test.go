package datafile_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/tensor"
)

func write(path string, arrays ...datafile.Array) error {
	var b atomicfile.Batch
	defer b.Discard()
	if err := datafile.Stage(&b, path, datafile.Options{}, arrays...); err != nil {
		return err
	}
	return b.Commit()
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	for _, extension := range []string{"npy", "npz", "safetensors", "csv", "tsv", "mtx", "svm", "ijv", "csv.gz"} {
		for _, want := range []tensor.Tensor{
			tensor.Of([]float64{0.1, 0, math.Inf(-1), 5e-324, math.NaN(), 1e300}, 2, 3),
			tensor.Of([]float32{0.5, -2, 0}, 3, 1),
			tensor.Of([]int{0, 1, -7, 1 << 30}, 2, 2),
			tensor.Of([]float64{0, 0}, 1, 2),
			tensor.Of([]float64{}, 0, 3),
			tensor.CSR([]int{0, 2, 2, 3}, []int{0, 2, 1}, []float64{1, 2, 3}, 3, 4),
		} {
			path := filepath.Join(t.TempDir(), "a."+extension)
			require.NoError(t, os.WriteFile(path+".mtd", nil, 0o666)) // for the sizes that the text cannot show
			require.NoError(t, write(path, datafile.Array{Tensor: want}))
			require.Equal(t, describe(datafile.Array{Tensor: want, Shape: []int{want.Rows(), want.Cols()}}, nil),
				describe(datafile.Read(path, datafile.Options{})), extension)
		}
	}
}

func TestNPYHasNumPysBytes(t *testing.T) {
	for _, name := range []string{"npy_0d.npy", "npy_1d.npy", "npy_3d.npy", "npy_f8.npy", "npy_empty.npy"} {
		a, err := datafile.Read(filepath.Join(samples, name), datafile.Options{Exact: true})
		require.NoError(t, err)
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, write(path, a))
		require.Equal(t, sample(t, name), contents(t, path))
	}
}

func contents(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestSeveralArraysKeepTheirKeysTypesAndShapes(t *testing.T) {
	for _, name := range []string{"a.npz", "a.safetensors"} {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, write(path,
			datafile.Array{Key: "ok", Tensor: tensor.Scalar(true)},
			datafile.Array{Key: "größe", Tensor: tensor.Shaped([]float32{1, 2}, 2)},
			datafile.Array{Key: "n", Tensor: tensor.Scalar(3)}))
		require.Equal(t, map[string]expectedArray{
			"ok": {"bool", []int{}, []float64{1}}, "größe": {"float32", []int{2}, []float64{1, 2}}, "n": {"int64", []int{}, []float64{3}},
		}, readAll(t, path, datafile.Options{}))
	}
}

func TestAnEarlierMetadataFileIsKeptTrue(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	require.NoError(t, os.WriteFile(path+".mtd", []byte(`{"format": "csv", "rows": 1, "cols": 2}`), 0o666))
	require.NoError(t, write(path, datafile.Array{Tensor: tensor.Of([]int{3, 4}, 2, 1)}))
	require.Equal(t, "[2 1] [3 4]", describe(datafile.Read(path, datafile.Options{})))
}

func TestAFirstRowThatCouldBeAHeaderIsWrittenSoThatItReadsBack(t *testing.T) {
	for want, x := range map[string]tensor.Tensor{
		"2019.0,2020.0\n0.5,1.5\n": tensor.Of([]float64{2019, 2020, 0.5, 1.5}, 2, 2),
		"+0,1,2\n7,3,4\n":          tensor.Of([]int{0, 1, 2, 7, 3, 4}, 2, 3),
		"1,2\n3,4\n":               tensor.Of([]float32{1, 2, 3, 4}, 2, 2),
	} {
		path := filepath.Join(t.TempDir(), "a.csv")
		require.NoError(t, tensor.WriteFile(path, x))
		require.Equal(t, want, contents(t, path))
		read, err := tensor.ReadFile(path, tensor.As(x.Type()))
		require.NoError(t, err)
		require.Equal(t, cellsOf(x), cellsOf(read))
	}
}

func TestAStringInCSVIsNoFormula(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	require.NoError(t, write(path, datafile.Array{Tensor: tensor.Scalar(`=A("b")`)}))
	require.Equal(t, `"'=A(""b"")"`+"\n", contents(t, path))
}

func TestARefusedWriteLeavesTheEarlierFile(t *testing.T) {
	one := datafile.Array{Name: "a", Tensor: tensor.Scalar(1)}
	for _, c := range []struct {
		name, cause string
		arrays      []datafile.Array
	}{
		{"a.npy", "holds one array", []datafile.Array{one, one}},
		{"a.npy", "would replace all of it", []datafile.Array{{Key: "a", Tensor: one.Tensor}}},
		{"a.svm", "would replace all of it", []datafile.Array{{Key: "y", Tensor: one.Tensor}}},
		{"a.npz", "cannot be read as npz", []datafile.Array{one}},
		{"a.safetensors", "cannot be read as safetensors", []datafile.Array{one}},
		{"a.csv.xz", "writes only .gz", []datafile.Array{one}},
		{"a.pt", "does not write it", []datafile.Array{one}},
		{"a.npy", "is not a 2 x 2 matrix", []datafile.Array{{Tensor: tensor.Of([]int{1}, 2, 2)}}},
		{"a.mtx", "outside its 2 columns", []datafile.Array{{Tensor: tensor.CSR([]int{0, 1}, []int{2}, []int{1}, 1, 2)}}},
		{"a.npy", "too large to write", []datafile.Array{{Tensor: tensor.CSR([]int{0, 0, 0}, nil, []int{}, 2, math.MaxInt32)}}},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		require.NoError(t, os.WriteFile(path, []byte("earlier"), 0o666))
		require.ErrorContains(t, write(path, c.arrays...), c.cause)
		require.Equal(t, "earlier", contents(t, path))
	}
}
