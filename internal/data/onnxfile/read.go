package onnxfile

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/opcc/opcc/internal/data/onnxpb"
)

// IsModelName reports whether a path names a model rather than a plan or a script.
func IsModelName(path string) bool { return strings.EqualFold(filepath.Ext(path), ".onnx") }

// Section returns a model's file for [Open]. One that cannot be read at any offset, such as a pipe, is read at once.
func Section(f fs.File, maxBytes int64) (*io.SectionReader, error) {
	if at, ok := f.(io.ReaderAt); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			return io.NewSectionReader(at, 0, info.Size()), nil
		}
	}
	data, err := readAll(f, maxBytes)
	return InMemory(data), err
}

// InMemory returns the content of a model's file for [Open].
func InMemory(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// readAll returns the content of a model's file, unless that passes [MaxFileBytes] or the memory, which is the
// machine's if maxBytes is 0.
func readAll(f fs.File, maxBytes int64) ([]byte, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Mode()&(fs.ModeDir|fs.ModeDevice) != 0 {
		return nil, invalid("it is a directory or a device, not an ONNX model")
	}
	limit := orAvailable(maxBytes)
	check := func(size int64) error {
		if size <= MaxFileBytes && size > limit {
			return tooLarge("reading it needs %d bytes of memory; the limit is %d", size, limit)
		}
		return CheckSize(size)
	}
	if err := check(info.Size()); err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	size, err := data.ReadFrom(io.LimitReader(f, min(limit, MaxFileBytes)+1)) // a pipe has no size
	if err != nil {
		return nil, err
	}
	return data.Bytes(), check(size)
}

// Outline reads the model at a path, but for its large tensors.
func Outline(path string) (*onnxpb.Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	file, err := Section(f, 0)
	if err != nil {
		return nil, err
	}
	return Open(file, 0)
}
