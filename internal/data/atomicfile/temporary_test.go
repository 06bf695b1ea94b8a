package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAbandonDeletesWhatIsStagedAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	var done, open Batch
	require.NoError(t, done.MkdirAll(filepath.Join(dir, "kept")))
	require.NoError(t, done.Commit())
	require.NoError(t, open.MkdirAll(filepath.Join(dir, "a", "b")))
	require.NoError(t, open.AddBytes(filepath.Join(dir, "a", "b", "first"), []byte("whole")))
	require.NoError(t, open.Add(filepath.Join(dir, "second"), func(io.Writer) error {
		Abandon()
		changing.Unlock()
		left, err := os.ReadDir(dir)
		require.Len(t, left, 1)
		require.Equal(t, "kept", left[0].Name())
		return err
	}))
	open.Discard()
}
