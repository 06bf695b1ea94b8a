package format

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"math"

	"github.com/mikelolasagasti/xz"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz/lzma"

	"github.com/opcc/opcc/internal/data/datafile/array"
)

// compressedExtensions are those of compressed files. The first bytes tell which compression a file has.
var compressedExtensions = []string{".gz", ".bz2", ".xz", ".lzma", ".lz4", ".z"}

// largestPreset is the dictionary of xz -9, which is allowed whatever the limit.
const largestPreset = 64 << 20

// decompressor returns a reader of what a compressed file holds, or nil if it is not compressed.
func decompressor(file array.Section, limit array.Limit) (io.Reader, error) {
	r := bufio.NewReader(array.NewSection(file, 0, file.Size()))
	dictionary := min(max(limit.Left(), largestPreset), math.MaxInt32)
	switch {
	case isSafetensors(file): // which may start with any four bytes
		return nil, nil
	case file.HasPrefix("\x1f\x8b\x08"):
		return gzip.NewReader(r)
	case file.HasPrefix("BZh") && array.NewSection(file, 4, 6).HasPrefix("1AY&SY"):
		return bzip2.NewReader(r), nil
	case file.HasPrefix("\xfd7zXZ\x00"):
		return xz.NewReader(r, uint32(dictionary))
	case file.HasPrefix("\x5d\x00\x00"):
		return lzma.ReaderConfig{DictCap: int(dictionary)}.NewReader(r)
	case file.HasPrefix("\x04\x22\x4d\x18"):
		return lz4.NewReader(r), nil
	case file.HasPrefix("x") && isZlibPickle(file):
		return zlib.NewReader(r)
	}
	return nil, nil
}

// isZlibPickle tells joblib's default compression from text, which may start with the same two bytes, as "x^2" does.
func isZlibPickle(file array.Section) bool {
	r, err := zlib.NewReader(array.NewSection(file, 0, file.Size()))
	if err != nil {
		return false
	}
	var start [2]byte
	_, err = io.ReadFull(r, start[:])
	return err == nil && start[0] == 0x80 && start[1] <= 5
}

// decompress returns what a compressed file holds, in memory, and any other file as it is.
func decompress(file array.Section, limit array.Limit) (content array.Section, held int64, err error) {
	r, err := decompressor(file, limit)
	if err != nil {
		return file, 0, decompressionError(err)
	} else if r == nil {
		return file, 0, nil
	}
	data, err := readAll(r, limit)
	if err != nil {
		return file, 0, decompressionError(err)
	}
	return inMemory(data, limit)
}

func decompressionError(err error) error {
	if errors.Is(err, xz.ErrMemlimit) {
		return array.TooLarge("its xz dictionary is larger than the memory limit")
	}
	return array.Damaged(err)
}

// readAll reads a stream to its end, or to just past what [inMemory] accepts.
func readAll(r io.Reader, limit array.Limit) ([]byte, error) {
	return io.ReadAll(io.LimitReader(contextStream{r, limit}, limit.Left()/2+1))
}

// inMemory returns the result of [readAll] as a section. It allows half the limit, since reading copies the data at the end.
func inMemory(data []byte, limit array.Limit) (content array.Section, held int64, err error) {
	size := int64(len(data))
	if size > limit.Left()/2 {
		return content, 0, array.TooLarge("it holds more than %d bytes, which is half the memory limit", limit.Left()/2)
	}
	return limit.Watch(bytes.NewReader(data), size), size, nil
}

// contextStream ends when the context does, however much a few compressed bytes give.
type contextStream struct {
	io.Reader
	limit array.Limit
}

func (w contextStream) Read(p []byte) (int, error) {
	if err := w.limit.Context.Err(); err != nil {
		return 0, err
	}
	return w.Reader.Read(p)
}
