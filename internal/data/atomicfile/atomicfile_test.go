package atomicfile_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/status"
)

// enterDirectory changes to a new directory that holds the file "old".
func enterDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("old", []byte("earlier"), 0o600))
}

func requireFiles(t *testing.T, want map[string]string) {
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	got := map[string]string{}
	for _, e := range entries {
		if !e.IsDir() {
			data, err := os.ReadFile(e.Name())
			require.NoError(t, err)
			got[e.Name()] = string(data)
		}
	}
	require.Equal(t, want, got)
}

func TestCommitReplacesEveryFile(t *testing.T) {
	enterDirectory(t)
	var b atomicfile.Batch
	require.NoError(t, b.AddBytes("old", []byte("1")))
	require.NoError(t, b.AddBytes("new", []byte("2")))
	require.ErrorContains(t, b.AddBytes("./new", nil), "two outputs")
	require.NoError(t, b.Commit())
	b.Discard()
	requireFiles(t, map[string]string{"old": "1", "new": "2"})
}

func TestAnErrorHalfWayLeavesTheEarlierFile(t *testing.T) {
	enterDirectory(t)
	full := errors.New("no space left on device")
	err := atomicfile.Write("old", func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<20))
		require.NoError(t, err)
		return full
	})
	require.ErrorIs(t, err, full)
	require.EqualError(t, err, "cannot write old: no space left on device")
	requireFiles(t, map[string]string{"old": "earlier"})
}

func TestAnInterruptLeavesTheEarlierFile(t *testing.T) {
	enterDirectory(t)
	ctx, cancel := context.WithCancel(t.Context())
	b := atomicfile.Batch{Context: ctx}
	require.NoError(t, b.AddBytes("old", []byte("later")))
	require.ErrorIs(t, b.Add("endless", func(w io.Writer) error {
		for cancel(); ; {
			if _, err := w.Write([]byte("more")); err != nil {
				return err
			}
		}
	}), context.Canceled)
	require.ErrorIs(t, b.Commit(), context.Canceled)
	requireFiles(t, map[string]string{"old": "earlier"})
}

func TestAFailedCommitPutsBackTheFilesBeforeIt(t *testing.T) {
	enterDirectory(t)
	require.NoError(t, os.WriteFile("obsolete", []byte("earlier"), 0o600))
	var b atomicfile.Batch
	b.Remove("obsolete")
	for _, name := range []string{"old", "new", "blocked", "last"} {
		require.NoError(t, b.AddBytes(name, []byte("later")))
	}
	require.NoError(t, os.MkdirAll(filepath.Join("blocked", "inner"), 0o777))
	require.ErrorContains(t, b.Commit(), "cannot write blocked")
	requireFiles(t, map[string]string{"old": "earlier", "obsolete": "earlier"})
}

func TestOnlyWritableRegularFilesAreReplaced(t *testing.T) {
	enterDirectory(t)
	require.NoError(t, os.Mkdir("directory", 0o777))
	require.NoError(t, os.Chmod("old", 0o400))
	var b atomicfile.Batch
	require.ErrorIs(t, b.AddBytes("directory", nil), status.InvalidArguments)
	require.ErrorContains(t, b.AddBytes("old", nil), "read-only")
	require.ErrorIs(t, b.AddBytes(filepath.Join("missing", "a"), nil), os.ErrNotExist)
	requireFiles(t, map[string]string{"old": "earlier"})
}

func TestLinksAndPermissionsAreKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege, and files have no modes")
	}
	enterDirectory(t)
	require.NoError(t, os.Symlink("old", "link"))
	var b atomicfile.Batch
	require.NoError(t, b.AddBytes("link", []byte("later")))
	require.NoError(t, b.Commit())
	requireFiles(t, map[string]string{"old": "later", "link": "later"})
	info, err := os.Stat("old")
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}
