package text

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
)

// table is a CSV file, as far as it has been read.
type table struct {
	Options
	sep          rune
	records      *csv.Reader
	limit        array.Limit
	start, end   int // the columns that hold the matrix
	commentCells int // in the comment above the table
	marks        decimalMarks
}

// parseCSV reads a table of numbers. docs/files.md lists what it accepts.
func parseCSV[T number](content string, o Options, limit array.Limit) ([]array.Entry, error) {
	o.Default = o.emptyCell()
	t := table{Options: o, limit: limit}
	if err := t.open(content); err != nil {
		return nil, err
	}
	head, err := t.readHead()
	if err != nil {
		return nil, err
	}
	if len(head) == 0 && o.Cols == 0 {
		return nil, array.Invalid(emptyFile)
	}
	first, err := t.findMatrix(head)
	if err != nil {
		return nil, err
	}
	// A cell takes a byte at least, so the lines alone cannot claim the memory.
	cells := min(int64(strings.Count(content, "\n")+1)*int64(t.end-t.start), int64(len(content)), limit.Left()/8)
	return single(readMatrix(&t, head[first:], make([]T, 0, cells)))
}

// readHead returns the records that decide the layout.
func (t *table) readHead() (head []line, err error) {
	for fields := int64(0); len(head) < headLines; {
		l, err := t.next()
		fields += int64(len(l.fields))
		if err = cmp.Or(err, t.limit.Check(fields, 16)); err != nil || l.fields == nil {
			return head, err
		}
		head = append(head, l)
	}
	return head, nil
}

// applyHint takes the separator from a first line such as Excel's "sep=;", and checks the decimal mark.
func (o *Options) applyHint(content string) (rest string, err error) {
	if o.Decimal != "" && o.Decimal != "." && o.Decimal != "," {
		return "", array.Invalid(`decimal= must be "." or ",", not %q`, o.Decimal)
	}
	if first, rest, _ := strings.Cut(content, "\n"); len(first) == len("sep=;") && strings.HasPrefix(first, "sep=") {
		o.Sep, content = cmp.Or(o.Sep, first[len("sep="):]), "\n"+rest
	}
	return content, nil
}

func (t *table) open(content string) (err error) {
	if content, err = t.applyHint(content); err != nil {
		return err
	}
	if t.sep, err = separator(cmp.Or(t.Sep, guessSeparator(content, t.Decimal))); err != nil {
		return err
	}
	if t.sep == ' ' {
		content = strings.ReplaceAll(content, "\t", " ")
	}
	if strings.ContainsAny(content, "#`") {
		content = t.blankComments(content)
	}
	if strings.Contains(content, `"`) {
		content = trimOutsideQuotes(content, t.sep)
	}
	if err := t.limit.Check(int64(mostSeparators(content, t.sep)), fieldBytes); err != nil {
		return err
	}
	t.readFrom(content)
	return nil
}

func (t *table) readFrom(content string) {
	t.records = csv.NewReader(strings.NewReader(content))
	t.records.Comma, t.records.FieldsPerRecord = t.sep, -1
	t.records.TrimLeadingSpace = t.sep == ' '
}

// mostSeparators counts those in the longest record, which bounds what the reader allocates for its fields.
func mostSeparators(content string, sep rune) (most int) {
	count, quotes := 0, 0
	for l := range strings.Lines(content) {
		count, quotes = count+strings.Count(l, string(sep)), quotes+strings.Count(l, `"`)
		if most = max(most, count); quotes%2 == 0 {
			count = 0
		}
	}
	return most
}

// isComment tells a comment from a row that starts with a spreadsheet's #N/A or #DIV/0!. Markdown's fences count too.
func isComment(l string) bool {
	return strings.HasPrefix(l, "# ") || strings.TrimSpace(l) == "#" || strings.HasPrefix(l, "```")
}

// blankComments empties the comment lines, and notes the last one above the table: NumPy puts the header there.
func (t *table) blankComments(content string) string {
	var b strings.Builder
	b.Grow(len(content))
	above := true
	for l := range strings.Lines(content) {
		if !isComment(l) {
			above = false
			b.WriteString(l)
			continue
		}
		if b.WriteByte('\n'); above && l[0] == '#' {
			t.commentCells = strings.Count(strings.TrimSpace(l[1:]), string(t.sep)) + 1
		}
	}
	return b.String()
}

// record returns the next record as it is, or one without fields at the end.
func (t *table) record() (l line, err error) {
	l.fields, err = t.records.Read()
	if errors.Is(err, io.EOF) {
		return line{}, nil
	} else if e, ok := errors.AsType[*csv.ParseError](err); ok {
		return line{}, array.Invalid("line %d: %w", t.Gap.Line(e.StartLine), e.Err)
	} else if err != nil {
		return line{}, err
	}
	number, _ := t.records.FieldPos(0)
	l.number = t.Gap.Line(number)
	return l, nil
}

// next returns the next record that is not empty, with its cells trimmed, or one without fields at the end.
func (t *table) next() (line, error) {
	for {
		l, err := t.record()
		if l.fields == nil {
			return l, err
		}
		quotedEmpty := len(l.fields) == 1 && l.fields[0] == "" && t.sep != ' '
		for i, field := range l.fields {
			l.fields[i] = strings.TrimSpace(field)
		}
		if l.filled() > 0 || quotedEmpty || t.Default != nil && len(l.fields) > 1 {
			return l, nil
		}
	}
}

func readMatrix[T number](t *table, head []line, cells []T) (array.Array, error) {
	t.records.ReuseRecord = true
	for rows := 0; ; rows++ {
		var l line
		var err error
		if rows < len(head) {
			l = head[rows]
		} else if l, err = t.next(); err == nil && l.fields == nil {
			cols := t.end - t.start
			if rows == 0 {
				cols = cmp.Or(cols, t.Cols)
			}
			return array.Array{Shape: array.Shape{rows, cols}, Cells: elem.SliceOf(cells)}, t.marks.doubt
		}
		if err == nil {
			cells, err = appendRow(t, cells, l)
		}
		if err != nil {
			return array.Array{}, err
		}
	}
}

func appendRow[T number](t *table, cells []T, l line) ([]T, error) {
	if err := t.limit.Check(int64(len(cells)+t.end-t.start), 8); err != nil {
		return nil, err
	}
	if width := l.width(); width > t.end || len(l.fields) < t.end {
		if width <= t.end {
			width = len(l.fields)
		}
		return nil, l.errorf(min(width, t.end), "the table has %d columns, but this row has %d%s", t.end, width, t.commaHint())
	}
	for i := t.start; i < t.end; i++ {
		v, text, err := t.cell(l, i)
		if err != nil {
			return nil, err
		}
		cell, err := exactly[T](v, text, &t.Options)
		if err != nil {
			return nil, l.errorf(i, "%v", err)
		}
		cells = append(cells, cell)
	}
	return cells, nil
}

func (t *table) commaHint() string {
	if t.sep != ',' {
		return ""
	}
	return `; if a comma is a decimal mark, separate the cells by ";" or put them in quotes`
}

// cell returns the number in a field, and its text with a decimal point and no grouping.
func (t *table) cell(l line, i int) (float64, string, error) {
	text := l.fields[i]
	switch {
	case slices.Contains(t.NAStrings, text):
		return math.NaN(), "NaN", nil
	case text == "" && t.Fill != nil && !*t.Fill:
		return 0, "", l.errorf(i, "the cell is empty, and fill is FALSE")
	case text == "" && t.Default == nil && t.EmptyIsZero:
		return 0, "0", nil
	case text == "" && t.Default == nil:
		return 0, "", l.errorf(i, "the cell is empty; write NA or a number in it, or pass default= for all empty cells")
	case text == "":
		return *t.Default, strconv.FormatFloat(*t.Default, 'g', -1, 64), nil
	}
	digits := Delocalise(text, t.Decimal)
	v, ok := ParseNumber(digits)
	if !ok && t.Decimal == "" && IsGrouped(text) {
		return 0, "", l.errorf(i, `%.40q seems to group thousands; pass decimal="." or decimal="," to say which mark is the decimal one`, text)
	} else if !ok {
		return 0, "", l.errorf(i, "%.40q is not a number; every cell below the header must be a number, NA or one of naStrings=", text)
	}
	if t.Decimal == "" {
		return v, digits, t.marks.note(l, i)
	}
	return v, digits, nil
}
