package pickle

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/status"
)

// MaxString is the length of the longest string that is read into memory, and of the longest integer, in bytes.
const MaxString = 1 << 14

// scanner splits a stream into opcodes and their arguments. After a fault it returns zeros and keeps the first error.
type scanner struct {
	file   *io.SectionReader
	r      *bufio.Reader
	offset int64
	op     *opcode // the current opcode, and where it starts
	start  int64
	err    error
}

func newScanner(file *io.SectionReader, offset int64) scanner {
	return scanner{file: file, r: bufio.NewReader(io.NewSectionReader(file, offset, file.Size())), offset: offset}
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

func (s *scanner) line() string {
	line, err := s.r.ReadString('\n')
	s.check(err)
	s.offset += int64(len(line))
	return strings.TrimSuffix(line, "\n")
}

func (s *scanner) text(lengthSize int) any {
	n := s.length(lengthSize)
	if n > MaxString {
		return LongString{s.section(n)}
	}
	return string(s.read(n))
}

// long reads an integer in little-endian two's complement.
func (s *scanner) long(lengthSize int) any {
	size := s.length(lengthSize)
	if !s.shortInteger(size) {
		return nil
	}
	b := s.read(size)
	slices.Reverse(b)
	n := new(big.Int).SetBytes(b)
	if size > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*size)))
	}
	return narrowed(n)
}

func (s *scanner) shortInteger(size int64) bool {
	if size > MaxString {
		s.fail(status.OutOfMemory, "an integer is longer than the limit of "+strconv.Itoa(MaxString)+" bytes")
	}
	return s.err == nil
}

func narrowed(n *big.Int) any {
	if n.IsInt64() {
		return n.Int64()
	}
	return n
}

// argument reads what follows an opcode.
type argument func(*scanner) any

func none(*scanner) any          { return nil }
func unsigned1(s *scanner) any   { return int64(s.unsigned(1)) }
func unsigned2(s *scanner) any   { return int64(s.unsigned(2)) }
func unsigned4(s *scanner) any   { return int64(s.unsigned(4)) }
func signed4(s *scanner) any     { return int64(int32(s.unsigned(4))) }
func long1(s *scanner) any       { return s.long(1) }
func long4(s *scanner) any       { return s.long(4) }
func float8(s *scanner) any      { return math.Float64frombits(binary.BigEndian.Uint64(s.read(8))) }
func string1(s *scanner) any     { return s.text(1) }
func string4(s *scanner) any     { return s.text(4) }
func string8(s *scanner) any     { return s.text(8) }
func bytes1(s *scanner) any      { return Bytes{s.section(s.length(1))} }
func bytes4(s *scanner) any      { return Bytes{s.section(s.length(4))} }
func bytes8(s *scanner) any      { return Bytes{s.section(s.length(8))} }
func frameLength(s *scanner) any { return s.length(8) }
func plainLine(s *scanner) any   { return s.line() }
func globalLines(s *scanner) any { return Global{s.line(), s.line()} }

func decimalLine(s *scanner) any {
	line := strings.TrimSuffix(s.line(), "L")
	if line == "00" || line == "01" {
		return line == "01"
	}
	if !s.shortInteger(int64(len(line))) {
		return nil
	}
	n, ok := new(big.Int).SetString(line, 10)
	if !s.require(ok, "the argument is not an integer") {
		return nil
	}
	return narrowed(n)
}

func floatLine(s *scanner) any {
	v, err := strconv.ParseFloat(s.line(), 64)
	s.require(err == nil, "the argument is not a number")
	return v
}

// quotedLine reads the repr of a Python 2 string, which holds bytes.
func quotedLine(s *scanner) any {
	line := s.line()
	if !s.require(len(line) >= 2 && (line[0] == '\'' || line[0] == '"') && line[len(line)-1] == line[0], "the string is not quoted") {
		return nil
	}
	var b []byte
	for rest := line[1 : len(line)-1]; rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, line[0])
		if !s.require(err == nil && r < 256, "the string has a bad escape") {
			return nil
		}
		b, rest = append(b, byte(r)), tail
	}
	return string(b)
}

// escapedLine reads Python's raw-unicode-escape: Latin-1, with \u and \U for the rest.
func escapedLine(s *scanner) any {
	var b strings.Builder
	for rest := s.line(); rest != ""; {
		r, size := uint64(rest[0]), 1
		if strings.HasPrefix(rest, `\u`) {
			size = len(`\u0000`)
		} else if strings.HasPrefix(rest, `\U`) {
			size = len(`\U00000000`)
		}
		if size > 1 {
			var err error
			r, err = strconv.ParseUint(rest[2:min(size, len(rest))], 16, 31)
			if !s.require(err == nil && size <= len(rest), "the string has a bad escape") {
				return nil
			}
		}
		b.WriteRune(rune(r))
		rest = rest[size:]
	}
	return b.String()
}
