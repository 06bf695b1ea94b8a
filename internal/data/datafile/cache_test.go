package datafile_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/tensor"
)

type countingFS struct {
	fs.FS
	opened int
}

func (c *countingFS) Open(name string) (fs.File, error) {
	c.opened++
	return c.FS.Open(name)
}

func TestACacheOpensAFileOnceForAllItsKeys(t *testing.T) {
	for _, name := range []string{"torch_state_dict.pt", "torch_legacy_state_dict.pt", "state_dict.safetensors", "npz_stored.npz", "more/plain.joblib"} {
		var cache datafile.Cache
		files := &countingFS{FS: os.DirFS(samples)}
		for key, want := range readAll(t, filepath.Join(samples, name), datafile.Options{}) {
			a, err := cache.Read(name, datafile.Options{FS: files, Key: key})
			require.NoError(t, err)
			require.Equal(t, want.Values, cellsOf(a.Tensor))
		}
		require.Equal(t, 1, files.opened, name)
		cache.Close()
	}
}

func TestACacheSeesThatAFileHasChanged(t *testing.T) {
	var cache datafile.Cache
	defer cache.Close()
	path := fileWith(t, "a.npz", sample(t, "npz_stored.npz"))
	_, err := cache.Read(path, datafile.Options{Key: "x"})
	require.NoError(t, err)
	other := filepath.Join(t.TempDir(), "b.npz")
	require.NoError(t, tensor.WriteFile(other, tensor.Scalar(7), tensor.Key("x")))
	require.NoError(t, os.WriteFile(path, []byte(contents(t, other)), 0o666))
	require.Equal(t, "[] [7]", describe(cache.Read(path, datafile.Options{Key: "x"})))
}
