package pickle

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/opcc/opcc/status"
)

// MaxString is the length of the longest string that is read into memory, and of the longest integer, in bytes.
const MaxString = 1 << 14

// scanner splits a stream into opcodes and their arguments. After an error it returns zeros and keeps the first error.
type scanner struct {
	file   *io.SectionReader
	r      *bufio.Reader
	offset int64
	op     *opcode // the current opcode, and where it starts
	start  int64
	err    error

	spent, maxBytes int64 // of memory
}

func (l *Loader) newScanner() scanner {
	r := bufio.NewReader(io.NewSectionReader(l.File, l.Offset, l.File.Size()))
	return scanner{file: l.File, r: r, offset: l.Offset, spent: l.spent, maxBytes: l.MaxBytes}
}

// spend counts memory, and reports whether the scan goes on.
func (s *scanner) spend(bytes int) bool {
	if s.spent += int64(bytes); s.spent > s.maxBytes {
		s.fail(status.OutOfMemory, "its values need more than the "+strconv.FormatInt(s.maxBytes, 10)+" bytes that the memory limit leaves them")
	}
	return s.err == nil
}

// next reads an opcode and returns its argument.
func (s *scanner) next() any {
	s.start, s.op = s.offset, nil
	code := s.unsigned(1)
	if opcodes[code].name == "" {
		s.fail(status.InvalidArguments, "0x"+strconv.FormatUint(code, 16)+" is not an opcode; it is damaged or is not a pickle")
		return nil
	}
	s.op = &opcodes[code]
	return s.op.arg(s)
}

func (s *scanner) stopped() bool { return s.err != nil || s.op == &opcodes[stop] }

func (s *scanner) fail(code status.Status, cause string) {
	if s.err != nil {
		return
	}
	name := ""
	if s.op != nil {
		name = " (" + s.op.name + ")"
	}
	s.err = status.Errorf(code, "at byte %d of the pickle%s: %s", s.start, name, cause)
}

// require fails unless ok, and returns it.
func (s *scanner) require(ok bool, cause string) bool {
	if !ok {
		s.fail(status.InvalidArguments, cause)
	}
	return ok
}

const cutShort = "the file is cut short"

func (s *scanner) check(err error) bool {
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		s.fail(status.RuntimeError, err.Error())
	}
	return s.require(err == nil, cutShort)
}

func (s *scanner) unsigned(size int) uint64 {
	var le [8]byte
	b, err := s.r.Peek(size)
	if !s.check(err) {
		return 0
	}
	copy(le[:], b)
	s.skip(int64(size))
	return binary.LittleEndian.Uint64(le[:])
}

func (s *scanner) skip(n int64) {
	s.offset += n
	if n <= int64(s.r.Buffered()) {
		_, _ = s.r.Discard(int(n)) // cannot fail on what is buffered
	} else {
		s.r.Reset(io.NewSectionReader(s.file, s.offset, s.file.Size()))
	}
}

// length reads a count of the bytes that follow.
func (s *scanner) length(size int) int64 {
	n := s.unsigned(size)
	if !s.require(n <= uint64(s.file.Size()-s.offset), "the file is cut short or damaged: a length reaches past its end") {
		return 0
	}
	return int64(n)
}

func (s *scanner) read(n int64) []byte {
	s.spend(int(n))
	b := make([]byte, n)
	_, err := io.ReadFull(s.r, b)
	s.check(err)
	s.offset += n
	return b
}

func (s *scanner) section(n int64) *io.SectionReader {
	s.skip(n)
	return io.NewSectionReader(s.file, s.offset-n, n)
}

// line reads a line of any length, as protocol 0 has one for all the cells of an array.
func (s *scanner) line() string {
	const copies = 4 // as it grows, and once its escapes are undone
	var line strings.Builder
	for {
		piece, err := s.r.ReadSlice('\n')
		line.Write(piece)
		if !s.spend(copies*len(piece)) || !errors.Is(err, bufio.ErrBufferFull) {
			s.check(err)
			s.offset += int64(line.Len())
			return strings.TrimSuffix(line.String(), "\n")
		}
	}
}

func (s *scanner) text(lengthSize int) any {
	n := s.length(lengthSize)
	if n > MaxString {
		return LongString{s.section(n)}
	}
	return string(s.read(n))
}
