package onnxfile

import (
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/data/sysmem"
)

// Folder reads external data into new memory: length bytes of the file at location, or all from offset on if length is -1.
type Folder func(location string, offset, length int64) ([]byte, error)

// HostFolder reads the regular files in dir and beneath it, up to maxBytes in all, or the machine's memory if that is 0.
//
// A symbolic link must be relative and stay in dir. The one exception is Hugging Face's cache, where each file of
// models--NAME/snapshots is a link into models--NAME/blobs: there a link may lead anywhere in models--NAME.
func HostFolder(dir string, maxBytes int64) Folder {
	b := newBudget(maxBytes)
	return func(location string, offset, length int64) ([]byte, error) {
		top, within := linkBoundary(dir)
		root, err := os.OpenRoot(top)
		if err != nil {
			return nil, inFile(location, err)
		}
		defer root.Close()
		return b.read(root.FS(), within, location, offset, length)
	}
}

// linkBoundary returns the folder that links in dir must not leave, and the path of dir within it.
func linkBoundary(dir string) (top, within string) {
	abs, err := filepath.Abs(dir)
	for at := abs; err == nil && at != filepath.Dir(at); at = filepath.Dir(at) {
		if top = filepath.Dir(at); filepath.Base(at) == "snapshots" && strings.HasPrefix(filepath.Base(top), "models--") {
			return top, filepath.ToSlash(abs[len(top)+1:])
		}
	}
	return filepath.Clean(dir), "."
}

// FSFolder is [HostFolder] for the folder dir of a file system, which decides where links may lead.
func FSFolder(fsys fs.FS, dir string, maxBytes int64) Folder {
	b := newBudget(maxBytes)
	return func(location string, offset, length int64) ([]byte, error) {
		return b.read(fsys, filepath.ToSlash(dir), location, offset, length)
	}
}

// budget bounds all the reads of a folder together, since many tensors can name the same bytes.
type budget struct {
	limit int64
	used  atomic.Int64
}

func newBudget(maxBytes int64) *budget {
	return &budget{limit: min(orAvailable(maxBytes), math.MaxInt)}
}

func (b *budget) read(fsys fs.FS, dir, location string, offset, length int64) (data []byte, err error) {
	if !filepath.IsLocal(location) {
		return nil, inFile(location, invalid("the path leads outside the model's folder"))
	}
	name := path.Join(dir, filepath.ToSlash(location))
	if length, err = lengthIn(fsys, name, offset, length); err != nil {
		return nil, inFile(location, err)
	}
	if data, err = b.take(length); err == nil {
		err = readAt(fsys, name, data, offset)
	}
	if err != nil {
		return nil, inFile(location, err)
	}
	return data, nil
}

func (b *budget) take(length int64) ([]byte, error) {
	if length > b.limit || b.used.Add(length) > b.limit {
		return nil, tooLarge("the model's weights need more than the limit of %d bytes of memory", b.limit)
	}
	return sysmem.Make(int(length)), nil
}

// lengthIn checks a range of a file, and returns its length. It does not open the file, which would block on a pipe.
func lengthIn(fsys fs.FS, name string, offset, length int64) (int64, error) {
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return 0, err
	case !info.Mode().IsRegular():
		return 0, invalid("it is not a regular file")
	case offset < 0 || length < -1 || offset > info.Size() || length > info.Size()-offset:
		return 0, invalid("it is cut short or is another model's: it has %d bytes, and %d are wanted from byte %d on", info.Size(), max(length, 0), offset)
	case length == -1:
		return info.Size() - offset, nil
	}
	return length, nil
}

func readAt(fsys fs.FS, name string, data []byte, offset int64) error {
	f, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	if seeker, ok := f.(io.Seeker); ok {
		_, err = seeker.Seek(offset, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, f, offset)
	}
	if err == nil {
		_, err = io.ReadFull(f, data)
	}
	return err
}

func inFile(location string, err error) error {
	return fileerr.At(fmt.Sprintf("external data %.200q", location), err)
}

// readExternal returns the size bytes that a tensor keeps in another file.
func readExternal(t *onnxpb.Tensor, size int, external Folder) ([]byte, error) {
	location, offset, length := "", int64(0), int64(size)
	for _, e := range t.GetExternalData() {
		var err error
		switch e.GetKey() {
		case "location":
			location = e.GetValue()
		case "offset":
			offset, err = strconv.ParseInt(e.GetValue(), 10, 64)
		case "length":
			length, err = strconv.ParseInt(e.GetValue(), 10, 64)
		}
		if err != nil {
			return nil, invalid("the %s of its external data is %.40q, which is no number of bytes", e.GetKey(), e.GetValue())
		}
	}
	switch {
	case location == "":
		return nil, invalid("its external data has no location")
	case length != int64(size):
		return nil, invalid("its shape and type take %d bytes, but its data has %d", size, length)
	}
	return external.read(location, offset, length)
}

// read calls f, which may be nil.
func (f Folder) read(location string, offset, length int64) ([]byte, error) {
	if f == nil {
		return nil, invalid("its data is in the file %.200q, and reading files is not allowed here", location)
	}
	return f(location, offset, length)
}
