package array

import (
	"archive/zip"
	"io"
)

// maxDeflateRatio is the most that deflate can shrink anything: 258 bytes to two bits.
const maxDeflateRatio = 1032

// Member is a file in a zip archive, as a Storage.
type Member struct {
	*zip.File
	archive Section
	limit   Limit
}

// Members lists a zip archive, and checks that its bytes can hold the sizes that it declares.
func Members(archive Section, limit Limit) ([]Member, error) {
	r, err := OpenZip(archive, limit)
	if err != nil {
		return nil, err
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
		members[i], left = Member{f, archive, limit}, left-f.CompressedSize64
	}
	return members, nil
}

// OpenZip reads the directory of a zip archive.
func OpenZip(archive Section, limit Limit) (*zip.Reader, error) {
	directory := &directoryReader{archive: archive, limit: limit.Holding(-smallMember)}
	r, err := zip.NewReader(directory, archive.Size())
	if directory.listed = true; directory.err != nil {
		return nil, directory.err
	} else if err != nil {
		return nil, Invalid("the zip archive is cut short or damaged: %w", err)
	}
	return r, nil
}

// directoryGrowth is about the most memory that a byte of an archive's directory takes, once its members are listed.
const directoryGrowth = 16

// directoryReader holds the listing of an archive to a limit, which archive/zip has no option for.
type directoryReader struct {
	archive Section
	limit   Limit
	read    int64
	listed  bool
	err     error
}

func (d *directoryReader) ReadAt(p []byte, offset int64) (int, error) {
	if !d.listed {
		d.read += int64(len(p))
		if d.err = d.limit.Check(d.read, directoryGrowth); d.err != nil {
			return 0, d.err
		}
	}
	return d.archive.ReadAt(p, offset)
}

// Size implements [Storage].
func (m Member) Size() int64 { return int64(m.UncompressedSize64) }

// smallMember is the size up to which a member is read whole for its checksum, however little of it is wanted and
// whatever the limit. A directory may take as much memory.
const smallMember = 1 << 20

// Open implements [Storage]. A small part of a large uncompressed member is read directly, without the checksum.
// A compressed one is unpacked to its end, so the limit on memory also bounds its size, and with that the time.
func (m Member) Open(offset, length int64) (io.ReadCloser, error) {
	if m.Method != zip.Store && m.Size()-smallMember > m.limit.Bytes {
		return nil, TooLarge("it unpacks to %s; the limit is %s", byteCount(float64(m.Size())), byteCount(float64(m.limit.Bytes)))
	}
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
