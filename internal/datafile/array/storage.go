package array

import (
	"archive/zip"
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

// ReadAll returns the whole of a storage.
func ReadAll(s Storage, limit Limit) ([]byte, error) {
	if err := limit.Check(s.Size(), 1); err != nil {
		return nil, err
	}
	r, err := s.Open(0, s.Size())
	if err != nil {
		return nil, err
	}
	data := make([]byte, s.Size())
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, Damaged(err)
	}
	return data, r.Close()
}

// Damaged words the failure of a read.
func Damaged(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Invalid("the file is cut short")
	}
	return Invalid("the file is damaged: %w", err)
}

// maxDeflateRatio is the most that deflate can shrink anything: 258 bytes to two bits.
const maxDeflateRatio = 1032

// Member is a file in a zip archive, as a Storage.
type Member struct {
	*zip.File
	archive Section
}

// Members lists a zip archive, and checks that its bytes can hold the sizes that it declares.
func Members(archive Section) ([]Member, error) {
	r, err := zip.NewReader(archive, archive.Size())
	if err != nil {
		return nil, Invalid("the zip archive is cut short or damaged: %w", err)
	}
	members, left := make([]Member, len(r.File)), uint64(archive.Size())
	for i, f := range r.File {
		most := f.CompressedSize64
		if f.Method != zip.Store {
			most *= maxDeflateRatio
		}
		if f.CompressedSize64 > left || f.UncompressedSize64 > most {
			return nil, Invalid("the zip archive is damaged: it cannot hold the %d bytes declared for %q", f.UncompressedSize64, f.Name)
		}
		members[i], left = Member{f, archive}, left-f.CompressedSize64
	}
	return members, nil
}

// Size implements [Storage].
func (m Member) Size() int64 { return int64(m.UncompressedSize64) }

// smallMember is the size up to which a member is read whole for its checksum, however little of it is wanted.
const smallMember = 1 << 20

// Open implements [Storage]. A small part of a large uncompressed member is read directly, without the checksum.
func (m Member) Open(offset, length int64) (io.ReadCloser, error) {
	if m.Method == zip.Store && m.Size() > max(2*length, smallMember) {
		start, err := m.DataOffset()
		if err != nil {
			return nil, Damaged(err)
		}
		return m.archive.Open(start+offset, length)
	}
	r, err := m.File.Open()
	if err == nil {
		_, err = io.CopyN(io.Discard, r, offset)
	}
	if err != nil {
		return nil, Damaged(err)
	}
	return checkedReader{r, m.CRC32 != 0}, nil
}

type checkedReader struct {
	io.ReadCloser
	hasChecksum bool // PyTorch can be told to leave it out
}

func (r checkedReader) Close() error {
	defer r.ReadCloser.Close()
	if _, err := io.Copy(io.Discard, r.ReadCloser); err != nil && r.hasChecksum {
		return Damaged(err)
	}
	return nil
}
