package text

import (
	"fmt"
	"io"
	"strings"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/opcc/opcc/internal/data/datafile/array"
)

const emptyFile = "the file is empty"

// AsUTF8 returns text as UTF-8. A byte order mark tells UTF-16.
func AsUTF8(r io.Reader) io.Reader {
	return transform.NewReader(r, xunicode.BOMOverride(transform.Nop))
}

// Decode returns a file as text whose lines end in "\n".
func Decode(file array.Section, limit array.Limit) (string, error) {
	if err := limit.Check(file.Size(), 2); err != nil { // it is copied to change its line ends
		return "", err
	}
	var b strings.Builder
	b.Grow(int(file.Size()))
	if _, err := io.Copy(&b, AsUTF8(file)); err != nil {
		return "", array.Damaged(err)
	}
	if strings.Contains(b.String(), "\x00") {
		return "", array.Invalid("it holds binary data, or UTF-16 without a byte order mark; save it as UTF-8 text")
	}
	return strings.ReplaceAll(strings.ReplaceAll(b.String(), "\r\n", "\n"), "\r", "\n"), nil
}

// line is a line with its number, or a record of a CSV file, split into fields.
type line struct {
	number int
	fields []string
}

// errorf places a message at a field, which counts from 0.
func (l line) errorf(field int, format string, args ...any) error {
	return array.Invalid("line %d, column %d: %s", l.number, field+1, fmt.Sprintf(format, args...))
}

// fieldBytes is about the most memory that a field takes while its line is being split.
const fieldBytes = 64

// eachLine visits the lines that hold something before any comment, split at spaces, until one gives an error.
// A line is valid until the next.
func eachLine(content, comment string, limit array.Limit, visit func(line) error) error {
	var l line
	for text := range strings.Lines(content) {
		text, _, _ = strings.Cut(text, comment)
		l.number, l.fields = l.number+1, l.fields[:0]
		for field := range strings.FieldsSeq(text) {
			l.fields = append(l.fields, field)
			if err := limit.Check(int64(len(l.fields)), fieldBytes); err != nil {
				return err
			}
		}
		if len(l.fields) > 0 {
			if err := visit(l); err != nil {
				return err
			}
		}
	}
	return nil
}

// isBlank reports whether a file is as a failed export leaves it.
func isBlank(content string) bool { return strings.TrimSpace(content) == "" }

// integer reads text, which is a field or a part of it, as a whole number from least to most.
func (l line) integer(field int, text, what string, least, most int) (int, error) {
	n, ok := ParseInt(text)
	if !ok {
		return 0, l.errorf(field, "the %s %.40q is not a whole number", what, text)
	}
	if n < least || n > most {
		return 0, l.errorf(field, "the %s %d is outside %d to %d", what, n, least, most)
	}
	return n, nil
}
