package pickle

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/status"
)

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
