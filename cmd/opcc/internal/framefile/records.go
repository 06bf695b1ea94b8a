package framefile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"unicode/utf8"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/text"
)

// openText returns a file as UTF-8.
func openText(content array.Section) io.Reader {
	whole := bufio.NewReaderSize(array.NewSection(content, 0, content.Size()), 64<<10)
	return fullReader{text.AsUTF8(whole)}
}

// fullReader fills each buffer, since a scanner looks at a long record anew after every read.
type fullReader struct{ io.Reader }

func (r fullReader) Read(p []byte) (int, error) {
	n, err := io.ReadFull(r.Reader, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

func newScanner(r io.Reader, limit array.Limit) *bufio.Scanner {
	s := bufio.NewScanner(r)
	s.Buffer(make([]byte, 256<<10), int(min(limit.Left()/4, math.MaxInt32)))
	return s
}

func scanError(s *bufio.Scanner) error {
	if errors.Is(s.Err(), bufio.ErrTooLong) {
		return array.TooLarge("one of its rows takes more than a quarter of the memory limit")
	}
	return s.Err()
}

func checkText(line int, text []byte) error {
	if bytes.IndexByte(text, 0) >= 0 {
		return array.Invalid("line %d holds binary data, or UTF-16 without a byte order mark; save the file as UTF-8 text", line)
	} else if !utf8.Valid(text) {
		return array.Invalid("line %d is not UTF-8; save the file in that encoding", line)
	}
	return nil
}

// field is a cell of a CSV file.
type field struct {
	text   []byte
	quoted bool
}

// records splits CSV. Package encoding/csv would not do: it changes the line ends in a cell, hides which cells were in
// quotes, and takes neither padding around quotes nor CR as a line end.
type records struct {
	*bufio.Scanner
	sep   []byte
	stops [256]bool // the bytes that may end a field

	fields     []field // of the last record, until the next
	gap        text.Gap
	line, next int // where that starts, and where the next one does
}

func errSeparator(sep string) error {
	return array.Invalid("sep= can hold neither a quote nor a line end, as %q does", sep)
}

func newRecords(r io.Reader, sep string, firstLine int, o Options) *records {
	c := &records{Scanner: newScanner(r, o.Limit()), gap: o.Gap, sep: []byte(sep), next: firstLine}
	c.stops[sep[0]], c.stops['\n'], c.stops['\r'] = true, true, true
	c.Split(c.split)
	return c
}

func (c *records) errorf(column int, message string) error {
	return array.Invalid("line %d, column %d: %s", c.gap.Line(c.line), column+1, message)
}

// split is a [bufio.SplitFunc] that also sets the fields.
func (c *records) split(data []byte, atEOF bool) (advance int, record []byte, err error) {
	c.fields, c.line = c.fields[:0], c.next
	for i, lines := 0, 1; len(data) > 0; i += len(c.sep) {
		f := field{}
		if start := c.skipPadding(data, i); start < len(data) && data[start] == '"' {
			end := closingQuote(data, start+1)
			if end < 0 && atEOF {
				return 0, nil, c.errorf(len(c.fields), "the quote is never closed")
			} else if end < 0 {
				break
			}
			if f = (field{data[start+1 : end], true}); bytes.IndexByte(f.text, '"') >= 0 {
				f.text = bytes.ReplaceAll(f.text, []byte(`""`), []byte(`"`))
			}
			i, lines = c.skipPadding(data, end+1), lines+bytes.Count(f.text, []byte("\n"))
		} else {
			start, i = i, c.endOfField(data, i)
			f.text = data[start:i]
		}
		c.fields = append(c.fields, f)
		switch rest := data[i:]; {
		case len(rest) <= len(c.sep) && !atEOF: // the end of the line or a separator may be cut in two
			return 0, nil, nil
		case len(rest) == 0 || rest[0] == '\n' || rest[0] == '\r':
			if bytes.HasPrefix(rest, []byte("\r\n")) {
				i++
			}
			c.next += lines
			i = min(i+1, len(data))
			return i, data[:i], nil
		case f.quoted && !bytes.HasPrefix(rest, c.sep):
			return 0, nil, c.errorf(len(c.fields)-1, `text follows the closing quote; a quote inside quotes is written ""`)
		}
	}
	return 0, nil, nil
}

func (c *records) skipPadding(data []byte, i int) int {
	for i < len(data) && (data[i] == ' ' || data[i] == '\t') && data[i] != c.sep[0] {
		i++
	}
	return i
}

func (c *records) endOfField(data []byte, i int) int {
	for ; i < len(data); i++ {
		if c.stops[data[i]] && (len(c.sep) == 1 || data[i] != c.sep[0] || bytes.HasPrefix(data[i:], c.sep)) {
			break
		}
	}
	return i
}

// closingQuote returns the place of the next quote that is not doubled, or -1.
func closingQuote(data []byte, i int) int {
	for {
		distance := bytes.IndexByte(data[i:], '"')
		if i += distance; distance < 0 {
			return -1
		} else if i+1 == len(data) || data[i+1] != '"' {
			return i
		}
		i += 2
	}
}
