// Package atomicfile replaces files all or nothing, so that a full disk, an error or an interrupt leaves the earlier
// output whole. New contents go to a hidden file beside the old one, which is renamed over it at the end.
package atomicfile

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcc/opcc/status"
)

// Write replaces the file at path with what write produces.
func Write(path string, write func(io.Writer) error) error {
	var b Batch
	if err := b.Add(path, write); err != nil {
		return err
	}
	return b.Commit()
}

// Batch replaces several files together. The zero value is ready: defer Discard, Add the files, then Commit.
type Batch struct {
	// Context, if it is set, makes Add and Commit fail once it is done.
	Context context.Context
	files   []replacement
	folders []string // that it has made, innermost first
}

type replacement struct {
	path   string // as the caller named it
	target string // absolute, with links resolved
	staged string // empty if the file is to be removed
	backup string // empty if there was no file to keep
	// For an update, basis describes the file that the new contents were made from. It is nil if there was none.
	update bool
	basis  fs.FileInfo
}

// Add stages what write produces as the new contents of path; the writer is buffered. A symbolic link is followed,
// permissions are kept, and anything but a regular, writable file is refused.
func (b *Batch) Add(path string, write func(io.Writer) error) error { return b.add(path, false, write) }

// Update is Add for contents that are made from the old ones, which are empty if there is no file.
// Commit fails if the file has changed since, as it would undo that change.
func (b *Batch) Update(path string, write func(w io.Writer, old *io.SectionReader) error) error {
	return b.add(path, true, func(w io.Writer) error {
		f, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return write(w, io.NewSectionReader(strings.NewReader(""), 0, 0))
		} else if err != nil {
			return err
		}
		defer f.Close()
		info, err := f.Stat()
		if err != nil {
			return err
		}
		return write(w, io.NewSectionReader(f, 0, info.Size()))
	})
}

// Unchanged reports whether path is still the file that info describes. A nil info stands for no file.
func Unchanged(path string, info fs.FileInfo) bool {
	now, err := os.Stat(path)
	if info == nil || err != nil {
		return info == nil && err != nil
	}
	return os.SameFile(info, now) && info.Size() == now.Size() && info.ModTime().Equal(now.ModTime())
}

func (b *Batch) add(path string, update bool, write func(io.Writer) error) error {
	target, old, err := resolve(path)
	if err != nil {
		return failure(path, err)
	}
	if slices.ContainsFunc(b.files, func(r replacement) bool { return r.target == target }) {
		return failure(path, status.Errorf(status.InvalidArguments, "two outputs go to this file"))
	}
	r := replacement{path: path, target: target, staged: sibling(target), update: update, basis: old}
	if err := b.stage(r.staged, old, write); err != nil {
		removeTemporary(r.staged)
		return failure(path, err)
	}
	b.files = append(b.files, r)
	return nil
}

// AddBytes is Add for contents that are at hand.
func (b *Batch) AddBytes(path string, data []byte) error {
	return b.Add(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Remove stages the removal of the file at path. A symbolic link is removed itself.
func (b *Batch) Remove(path string) { b.files = append(b.files, replacement{path: path, target: path}) }

// Commit puts every staged file in place. If one fails, those before it are put back.
func (b *Batch) Commit() error {
	defer b.Discard()
	changing.RLock()
	defer changing.RUnlock()
	if err := b.cancelled(); err != nil && len(b.files) > 0 {
		return failure(b.files[0].path, err)
	}
	for i := range b.files {
		if err := b.files[i].install(i < len(b.files)-1); err != nil {
			for _, done := range b.files[:i] {
				done.undo()
			}
			return failure(b.files[i].path, err)
		}
	}
	for _, r := range b.files {
		if r.backup != "" {
			os.Remove(r.backup)
		}
	}
	b.keep()
	return nil
}

// Discard deletes what is staged. After Commit it does nothing.
func (b *Batch) Discard() {
	for _, r := range b.files {
		removeTemporary(r.staged)
	}
	for _, folder := range b.folders {
		removeTemporary(folder)
	}
	b.files, b.folders = nil, nil
}

func (r *replacement) install(keepOld bool) error {
	if r.update && !Unchanged(r.target, r.basis) {
		return errors.New("another program changed it meanwhile")
	}
	if r.staged == "" {
		r.backup = sibling(r.target)
		return os.Rename(r.target, r.backup)
	}
	if info, err := os.Lstat(r.target); keepOld && err == nil && info.Mode().IsRegular() {
		r.backup = sibling(r.target)
		// A link keeps the old file in its place meanwhile, but not every file system has links.
		if os.Link(r.target, r.backup) != nil {
			if err := os.Rename(r.target, r.backup); err != nil {
				return err
			}
		}
	}
	err := os.Rename(r.staged, r.target)
	if err != nil && r.backup != "" {
		r.undo()
	}
	return err
}

func (r *replacement) undo() {
	if r.backup == "" {
		os.Remove(r.target)
	} else if os.Rename(r.backup, r.target) == nil {
		os.Remove(r.backup) // renaming a link over its twin leaves both
	}
}

// resolve returns the file that path stands for, and its description if it exists.
func resolve(path string) (string, fs.FileInfo, error) {
	old, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Lstat(path); err == nil {
			return "", nil, status.Errorf(status.InvalidArguments, "it is a link to a file that does not exist")
		}
		dir, name := filepath.Split(path)
		dir, err := realPath(dir + ".")
		return filepath.Join(dir, name), nil, err
	}
	if err != nil {
		return "", nil, err
	}
	if !old.Mode().IsRegular() {
		return "", nil, status.Errorf(status.InvalidArguments, "it is a directory, a device or a pipe, not a regular file")
	}
	if old.Mode().Perm()&0o200 == 0 {
		return "", nil, status.Errorf(status.InvalidArguments, "it is read-only")
	}
	target, err := realPath(path)
	return target, old, err
}

func realPath(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

func sibling(target string) string {
	return filepath.Join(filepath.Dir(target), ".opcc-"+rand.Text()+".tmp")
}

func (b *Batch) stage(path string, old fs.FileInfo, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	f, err := createTemporary(path, mode)
	if err != nil {
		return err
	}
	defer f.Close()
	if old != nil {
		_ = f.Chmod(mode) // undoes the umask, where the file system has modes
	}
	w := bufio.NewWriterSize(stagedFile{f, b}, 64<<10)
	if err := write(w); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	if err := f.Sync(); err != nil {
		return err
	}
	return f.Close()
}

// stagedFile takes no more once its batch is cancelled.
type stagedFile struct {
	file  *os.File
	batch *Batch
}

func (s stagedFile) Write(p []byte) (int, error) {
	if err := s.batch.cancelled(); err != nil {
		return 0, err
	}
	return s.file.Write(p)
}

func (b *Batch) cancelled() error {
	if b.Context == nil {
		return nil
	}
	return b.Context.Err()
}

// failure names the caller's path in place of a hidden file's.
func failure(path string, err error) error {
	code := status.RuntimeError
	if e, ok := errors.AsType[*status.Error](err); ok {
		code = e.Status
	} else if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return status.Errorf(code, "cannot write %s: %w", path, err)
}
