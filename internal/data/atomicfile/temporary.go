package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

var (
	// temporaries holds the paths of the staged files and the new folders of all batches.
	temporaries sync.Map
	// changing is read-locked while one of those is made or a batch commits, and locked for good by Abandon.
	changing sync.RWMutex
)

// Abandon is for a process that is about to exit without waiting for its writers. It lets commits that have begun finish,
// deletes all that is staged, and blocks every batch from then on.
func Abandon() {
	changing.Lock()
	var paths []string
	for path := range temporaries.Range {
		paths = append(paths, path.(string))
	}
	slices.SortFunc(paths, func(a, b string) int { return len(b) - len(a) }) // a folder after what it holds
	for _, path := range paths {
		os.Remove(path)
	}
}

func createTemporary(path string, mode fs.FileMode) (*os.File, error) {
	changing.RLock()
	defer changing.RUnlock()
	temporaries.Store(path, nil)
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func removeTemporary(path string) {
	os.Remove(path)
	temporaries.Delete(path)
}

// MkdirAll makes a folder and its parents, as far as they are missing. Unless the batch commits, they are removed again.
func (b *Batch) MkdirAll(dir string) error {
	changing.RLock()
	defer changing.RUnlock()
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return failure(dir, err)
	}
	for path := absolute; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		b.folders = append(b.folders, path)
		temporaries.Store(path, nil)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return failure(dir, err)
	}
	return nil
}

// keep ends a batch whose files are in place.
func (b *Batch) keep() {
	for _, r := range b.files {
		temporaries.Delete(r.staged)
	}
	for _, folder := range b.folders {
		temporaries.Delete(folder)
	}
	b.files, b.folders = nil, nil
}
