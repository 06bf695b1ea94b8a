package library

import (
	"encoding/binary"
	"math/bits"
	"regexp"
	"unicode/utf8"

	"github.com/opcc/opcc/internal/data/scalar"
)

// Tokenize maps (X, padding, least, marks, separates, patterns) to a padded row of tokens for each string. The tokens
// are the longest matches of one regular expression or, with separates, what is left when each in turn has split the
// string. Those of fewer than least characters are dropped. With marks, STX comes before the tokens and ETX after them.
func Tokenize(c *Call) {
	codes, padding, least, marks, separates := argument[int32](c, 0).cells, c.scalarText(1), c.integer(2), c.flag(3), c.flag(4)
	var patterns []*regexp.Regexp
	for _, code := range argument[int32](c, 5).cells {
		pattern, err := regexp.Compile(textOf(c, code))
		if err != nil {
			c.fail("%v", err)
		}
		pattern.Longest()
		patterns = append(patterns, pattern)
	}
	rows, width := scratch[[]int32](c, len(codes), 1), 0
	for i, code := range codes {
		text := textOf(c, code)
		if !utf8.ValidString(text) {
			c.fail("the string %.40q is not UTF-8", text)
		}
		c.check(c.work.CheckLimit(c.reservedBytes + 64*float64(len(text)))) // for the spans of its matches
		tokens := []string{text}
		for _, pattern := range patterns {
			var parts []string
			for _, token := range tokens {
				if c.advance(1 + len(token)); separates {
					parts = append(parts, pattern.Split(token, -1)...)
				} else {
					parts = append(parts, pattern.FindAllString(token, -1)...)
				}
			}
			tokens = parts
		}
		c.reserve(4 * float64(len(tokens)))
		for _, token := range tokens {
			if utf8.RuneCountInString(token) >= least {
				rows[i] = append(rows[i], codeOf(c, token))
			}
		}
		width = max(width, len(rows[i]))
	}
	marks = marks && width > 0
	out := result[int32](c, 0, len(codes), width+scalar.Choose(marks, 2, 0))
	fillCells(out.cells, codeOf(c, padding))
	for i, tokens := range rows {
		if row := out.row(i); marks {
			row[0], row[1+copy(row[1:], tokens)] = codeOf(c, "\x02"), codeOf(c, "\x03")
		} else {
			copy(row, tokens)
		}
	}
}

// MurmurHash maps (X, seed, strings) to the 32-bit MurmurHash3 of each cell's bytes. With strings, the cells are codes.
func MurmurHash(c *Call) {
	x, seed, isText := &c.args[0], onlyCell[uint32](c, 1), c.flag(2)
	out, cells, size := result[uint32](c, 0, x.Rows, x.Cols).cells, cellsIn[byte](x), x.elem.size()
	for i := range out {
		key := cells[i*size:][:size]
		if c.advance(1); isText {
			key = []byte(textOf(c, cellsIn[int32](x)[i]))
		}
		out[i] = murmurHash3(key, seed)
	}
}

func murmurHash3(key []byte, h uint32) uint32 {
	scramble := func(word []byte) uint32 {
		return bits.RotateLeft32(binary.LittleEndian.Uint32(word)*0xcc9e2d51, 15) * 0x1b873593
	}
	length := uint32(len(key))
	for ; len(key) >= 4; key = key[4:] {
		h = bits.RotateLeft32(h^scramble(key), 13)*5 + 0xe6546b64
	}
	var tail [4]byte
	copy(tail[:], key)
	h ^= scramble(tail[:]) ^ length
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}
