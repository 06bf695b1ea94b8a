package array

import (
	"bytes"
	"errors"
	"io"
)

// Storage is a run of bytes in a file.
type Storage interface {
	Size() int64
	// Open reads from offset on; the caller needs length bytes. Close reports damage that a checksum shows.
	Open(offset, length int64) (io.ReadCloser, error)
}

// Section is a Storage that is stored as it is.
type Section struct{ *io.SectionReader }

// NewSection returns size bytes of r, from offset on.
func NewSection(r io.ReaderAt, offset, size int64) Section {
	return Section{io.NewSectionReader(r, offset, size)}
}

// Open implements [Storage].
func (s Section) Open(offset, length int64) (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(s, offset, length)), nil
}

// HasPrefix reports whether the section starts with prefix.
func (s Section) HasPrefix(prefix string) bool {
	start := make([]byte, len(prefix))
	n, _ := s.ReadAt(start, 0) // a short read does not match
	return string(start[:n]) == prefix
}

// InMemory reads the whole of a storage.
func InMemory(s Storage, limit Limit) (Section, error) {
	if err := limit.Check(s.Size(), 1); err != nil {
		return Section{}, err
	}
	r, err := s.Open(0, s.Size())
	if err != nil {
		return Section{}, err
	}
	data := make([]byte, s.Size())
	if _, err := io.ReadFull(r, data); err != nil {
		return Section{}, Damaged(err)
	}
	return limit.Watch(bytes.NewReader(data), s.Size()), r.Close()
}

// Damaged returns the error for a failed read.
func Damaged(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Invalid("the file is cut short")
	}
	return Invalid("the file is damaged: %w", err)
}
