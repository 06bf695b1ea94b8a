package datafile_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/tensor"
)

const samples = "../../../testdata/files"

type expectedArray struct {
	DType  string
	Shape  []int
	Values []float64
}

func cellsOf(t tensor.Tensor) []float64 {
	return append([]float64{}, t.Dense().Convert(tensor.Float64).Float64s()...)
}

func TestEverySampleIsReadExactly(t *testing.T) {
	lists, err := filepath.Glob(filepath.Join(samples, "*", "expected.json"))
	require.NoError(t, err)
	for _, list := range append(lists, filepath.Join(samples, "expected.json")) {
		text, err := os.ReadFile(list)
		require.NoError(t, err)
		var files map[string]map[string]expectedArray
		require.NoError(t, json.Unmarshal(text, &files))
		require.NotEmpty(t, files)
		for name, want := range files {
			t.Run(name, func(t *testing.T) {
				require.Equal(t, want, readAll(t, name, datafile.Options{FS: os.DirFS(filepath.Dir(list))}))
			})
		}
	}
}

func readAll(t *testing.T, path string, o datafile.Options) map[string]expectedArray {
	f, err := datafile.Open(path, o)
	require.NoError(t, err)
	defer f.Close()
	got := map[string]expectedArray{}
	for _, info := range f.Arrays() {
		a, err := f.Read(info.Key)
		require.NoError(t, err)
		require.NoError(t, a.Tensor.Validate())
		require.Equal(t, info.Shape, a.Shape)
		require.Equal(t, info.Sparse, a.Tensor.IsSparse())
		require.Equal(t, len(a.Shape) == 0, a.Tensor.IsScalar())
		single := info.DType == "float32" || info.DType == "float16" || info.DType == "bfloat16"
		require.Equal(t, single, a.Tensor.Type() == tensor.Float32)
		got[info.Key] = expectedArray{string(info.DType), a.Shape, cellsOf(a.Tensor)}
	}
	return got
}
