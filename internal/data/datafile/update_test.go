package datafile_test

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/tensor"
)

func fileWith(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func TestWritingAKeyKeepsTheOtherArrays(t *testing.T) {
	for _, name := range []string{"npz_stored.npz", "npz_compressed.npz", "more/objects.npz", "dtypes.safetensors", "state_dict.safetensors"} {
		path := fileWith(t, filepath.Base(name), sample(t, name))
		want := readAll(t, path, datafile.Options{})
		for _, v := range []int{3, 4} { // a new key, then one that is there
			require.NoError(t, tensor.WriteFile(path, tensor.Scalar(v), tensor.Key("new")))
			want["new"] = expectedArray{"int64", []int{}, []float64{float64(v)}}
			require.Equal(t, want, readAll(t, path, datafile.Options{}), name)
		}
	}
}

func TestWhatCannotBeReadIsKeptToo(t *testing.T) {
	const odd = `"__metadata__":{"format":"pt"},"a":{"dtype":"F8_E4M3","shape":[1,3],"data_offsets":`
	path := fileWith(t, "a.safetensors", safetensors("{"+odd+"[0,3]}}", "xyz"))
	require.NoError(t, tensor.WriteFile(path, tensor.Scalar(float32(1)), tensor.Key("b")))
	require.Contains(t, contents(t, path), odd+"[4,7]}")
	require.True(t, strings.HasSuffix(contents(t, path), littleEndian(float32(1))+"xyz"))

	members := []string{"z.npy", npy("<c8", "(1,)", "12345678"), "notes.txt", "hello"}
	path = fileWith(t, "a.npz", archive(t, zip.Deflate, members...))
	require.NoError(t, tensor.WriteFile(path, tensor.Scalar(1), tensor.Key("b")))
	z, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer z.Close()
	for i, f := range z.File[:2] {
		r, err := f.Open()
		require.NoError(t, err)
		kept, err := io.ReadAll(r)
		require.NoError(t, err)
		require.Equal(t, members[2*i:2*i+2], []string{f.Name, string(kept)})
	}
}

func TestNoArrayIsReplacedBySurprise(t *testing.T) {
	one, sparse := tensor.Scalar(1), tensor.Of([]float64{0, 5}, 1, 2).Sparse()
	for _, c := range []struct {
		name, content, cause string
		arrays               []datafile.Array
	}{
		{"a.npz", sample(t, "npz_stored.npz"), "give this one a key too", []datafile.Array{{Tensor: one}}},
		{"a.npz", sample(t, "npz_stored.npz"), "give this one a key too", []datafile.Array{{Tensor: sparse}}},
		{"a.npz", sample(t, "more/scipy_csr.npz"), "a sparse matrix by SciPy", []datafile.Array{{Key: "a", Tensor: sparse}}},
		{"a.npz", sample(t, "more/scipy_csr.npz"), "a sparse matrix by SciPy", []datafile.Array{{Name: "a", Tensor: one}}},
		{"a.npz", sample(t, "torch_tensor.pt"), "no arrays in it", []datafile.Array{{Key: "a", Tensor: one}}},
		{"a.txt", sample(t, "npz_stored.npz"), "which this format would lose", []datafile.Array{{Tensor: one}}},
		{"a.npz", "", "a key of its own", []datafile.Array{{Key: "a", Tensor: one}, {Name: "a", Tensor: one}}},
		{"a.safetensors", sample(t, "dtypes.safetensors"), "cannot hold a string", []datafile.Array{{Key: "a", Tensor: tensor.Scalar("a")}}},
	} {
		path := fileWith(t, c.name, c.content)
		require.ErrorContains(t, write(path, c.arrays...), c.cause)
		require.Equal(t, c.content, contents(t, path))
	}
}

func TestASparseMatrixKeepsItsKey(t *testing.T) {
	path, sparse := filepath.Join(t.TempDir(), "a.npz"), tensor.Of([]float64{0, 5}, 1, 2).Sparse()
	require.NoError(t, write(path, datafile.Array{Key: "a", Tensor: sparse}))
	require.NoError(t, write(path, datafile.Array{Name: "b", Tensor: sparse}))
	want := expectedArray{"float64", []int{1, 2}, []float64{0, 5}}
	require.Equal(t, map[string]expectedArray{"a": want, "b": want}, readAll(t, path, datafile.Options{}))
}

func TestWritersAtTheSameTimeLoseNoKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.npz")
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() { assert.NoError(t, tensor.WriteFile(path, tensor.Scalar(i), tensor.Key(fmt.Sprint(i)))) })
	}
	writers.Wait()

	var late atomicfile.Batch
	require.NoError(t, datafile.Stage(&late, path, datafile.Options{}, datafile.Array{Key: "late", Tensor: tensor.Scalar(1)}))
	require.NoError(t, tensor.WriteFile(path, tensor.Scalar(1), tensor.Key("early")))
	require.ErrorContains(t, late.Commit(), "another program changed it meanwhile")
	require.Len(t, readAll(t, path, datafile.Options{}), 9)
}
