package text

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
)

// Columns is a CSV file whose columns have names and types of their own. Its text cells are kept exactly as they are.
type Columns struct {
	// Names has a name for each column. They are empty if the options say that there is no header.
	Names []string
	table
	first line // the first row, if that had to be read to count the columns
}

// Selection is some columns, to be read as one matrix.
type Selection struct {
	Columns []int
	As      elem.Type
}

// OpenColumns finds the header: the first line with the most names that are wanted, or else the first line.
// Any lines above it are titles.
func OpenColumns(content string, o Options, wanted func(name string) bool, limit array.Limit) (*Columns, error) {
	content, err := o.applyHint(content)
	if err != nil {
		return nil, err
	}
	content = blankLeadingComments(content)
	candidates := []string{",", ";", "\t", "|", " "}
	if o.Sep != "" {
		candidates = []string{o.Sep}
	}
	hasHeader := o.Header == nil || *o.Header
	var best headerChoice
	for _, candidate := range candidates {
		t := table{Options: o, limit: limit}
		if t.sep, err = separator(candidate); err != nil {
			return nil, err
		}
		if candidate == o.Decimal && o.Sep == "" {
			continue
		}
		if err := limit.Check(int64(mostSeparators(content, t.sep)), fieldBytes); err != nil {
			return nil, err
		}
		choice := t.chooseHeader(content, func(name string) bool { return hasHeader && wanted(name) })
		if best.sep == 0 || choice.isBetterThan(best) {
			best = choice
		}
	}
	return openAt(content, best, table{Options: o, sep: best.sep, limit: limit}, hasHeader)
}

// headerChoice is a line that may be the header, under some separator.
type headerChoice struct {
	sep           rune
	number        int // of the line
	wanted, cells int
}

func (c headerChoice) isBetterThan(other headerChoice) bool {
	if c.sep == ' ' { // names and text hold spaces too, so these must separate several names
		return c.wanted > max(other.wanted, 1)
	}
	return cmp.Or(c.wanted-other.wanted, other.number-c.number, c.cells-other.cells) > 0
}

func (t *table) chooseHeader(content string, wanted func(string) bool) headerChoice {
	best := headerChoice{sep: t.sep, number: 1}
	t.readFrom(content)
	t.records.LazyQuotes = true // a wrong separator, or a title, has quotes anywhere
	for range headLines {
		l, err := t.record()
		if err != nil || l.fields == nil {
			break
		}
		found := map[string]bool{}
		for _, field := range l.fields {
			if name := strings.Trim(field, "\" \t"); wanted(name) {
				found[name] = true
			}
		}
		if best.cells == 0 || len(found) > best.wanted {
			best = headerChoice{t.sep, l.number, len(found), len(l.fields)}
		}
	}
	return best
}

func openAt(content string, header headerChoice, t table, hasHeader bool) (*Columns, error) {
	for range header.number - 1 {
		_, content, _ = strings.Cut(content, "\n")
	}
	if strings.Contains(content, `"`) {
		content = trimOutsideQuotes(content, t.sep)
	}
	c := &Columns{table: t}
	c.readFrom(strings.Repeat("\n", header.number-1) + content)
	l, err := c.record()
	switch {
	case err != nil:
		return nil, err
	case l.fields == nil:
		return nil, array.Invalid(emptyFile)
	case !hasHeader:
		c.first, c.Names = l, make([]string, len(l.fields))
		return c, nil
	}
	for _, field := range l.fields {
		c.Names = append(c.Names, strings.TrimSpace(field))
	}
	c.Names = c.Names[:line{fields: c.Names}.width()]
	return c, nil
}

// blankLeadingComments empties the comment lines above the table. Below that, such a line may be a row.
func blankLeadingComments(content string) string {
	lines := 0
	for ; isComment(content) || strings.HasPrefix(content, "\n"); lines++ {
		_, content, _ = strings.Cut(content, "\n")
	}
	return strings.Repeat("\n", lines) + content
}

// Read reads the rows, and returns a matrix for each selection. An empty cell gives NaN, or else the Default, in floats.
// In strings it stays empty, as does one of the NAStrings. For any other type it is an error unless there is a Default.
func (c *Columns) Read(selections []Selection) ([]array.Array, error) {
	builders := make([]builder, len(selections))
	for i, s := range selections {
		builders[i] = c.newBuilder(s.As)
	}
	c.records.ReuseRecord = true
	rows, bytes := 0, int64(0)
	for l, err := c.row(); err != nil || l.fields != nil; l, err = c.row() {
		if err != nil {
			return nil, err
		}
		for i, s := range selections {
			for _, column := range s.Columns {
				if err := builders[i].add(l, column); err != nil {
					return nil, err
				}
			}
			bytes += int64(len(s.Columns) * elem.String.Size())
		}
		if err := c.limit.Check(bytes, 2); err != nil { // a slice is copied as it grows
			return nil, err
		}
		rows++
	}
	arrays := make([]array.Array, len(selections))
	for i, s := range selections {
		a := array.Array{Shape: array.Shape{rows, len(s.Columns)}, Cells: builders[i].cells(), FromText: true}
		var err error
		if arrays[i], err = a.As(s.As, c.limit); err != nil {
			return nil, err
		}
	}
	return arrays, c.marks.doubt
}

// row returns the next row, which has a cell for each name, or one without fields at the end.
func (c *Columns) row() (l line, err error) {
	if l, c.first = c.first, (line{}); l.fields == nil {
		l, err = c.record()
	}
	for err == nil && len(l.fields) == 1 && len(c.Names) > 1 && (isBlank(l.fields[0]) || isComment(l.fields[0])) {
		l, err = c.record()
	}
	switch n := len(c.Names); {
	case err != nil || l.fields == nil:
		return l, err
	case len(l.fields) < n || slices.ContainsFunc(l.fields[n:], func(cell string) bool { return strings.TrimSpace(cell) != "" }):
		return l, l.errorf(min(len(l.fields), n), "the table has %d columns, but this row has %d%s", n, len(l.fields), c.commaHint())
	}
	return l, nil
}

// builder gathers the cells of one selection.
type builder struct {
	add   func(l line, column int) error
	cells func() elem.Slice
}

func (c *Columns) newBuilder(as elem.Type) builder {
	switch {
	case as == elem.String:
		return gather(c.textCell)
	case as.IsFloat():
		return gather(numberCell[float64](c, as))
	case as == elem.Uint64:
		return gather(numberCell[uint64](c, as))
	case as == elem.Bool: // which cannot be missing
		return gather(numberCell[int](c, elem.Int))
	}
	return gather(numberCell[int](c, as))
}

func gather[T elem.Cell](parse func(l line, column int) (T, error)) builder {
	var cells []T
	add := func(l line, column int) error {
		cell, err := parse(l, column)
		cells = append(cells, cell)
		return err
	}
	return builder{add, func() elem.Slice { return elem.SliceOf(cells) }}
}

func (c *Columns) textCell(l line, column int) (string, error) {
	switch text := l.fields[column]; {
	case !utf8.ValidString(text):
		return "", l.errorf(column, "%.40q is not UTF-8; save the file in that encoding", text)
	case slices.Contains(c.NAStrings, strings.TrimSpace(text)):
		return "", nil
	default:
		return text, nil
	}
}

func numberCell[T number](c *Columns, as elem.Type) func(line, int) (T, error) {
	o := Options{As: as}
	return func(l line, column int) (T, error) {
		l.fields[column] = strings.TrimSpace(l.fields[column])
		if l.fields[column] == "" && as.IsFloat() && c.Default == nil && (c.Fill == nil || *c.Fill) {
			return T(math.NaN()), nil
		}
		v, text, err := c.cell(l, column)
		if err != nil {
			return 0, err
		}
		cell, err := exactly[T](v, text, &o)
		if err != nil {
			return 0, l.errorf(column, "%v", err)
		}
		return cell, nil
	}
}

// WriteColumns writes arrays that have the same rows side by side, by default under a header. An array of one column goes by its
// name, and the columns of a wider one are NAME_0, NAME_1 and so on.
func WriteColumns(w io.Writer, arrays []array.Array, o Options) error {
	sep, err := separator(cmp.Or(o.Sep, ","))
	if err != nil {
		return err
	}
	rows, _ := arrays[0].Shape.Matrix()
	var record []string
	for _, a := range arrays {
		n, cols := a.Shape.Matrix()
		if n != rows || a.Sparse() {
			return array.Invalid("a table needs dense arrays with equally many rows, but %.200q has %d and %.200q has %d", arrays[0].Name, rows, a.Name, n)
		}
		for j := range cols {
			if record = append(record, asText(a.Name)); cols > 1 {
				record[len(record)-1] += fmt.Sprint("_", j)
			}
		}
	}
	out := csv.NewWriter(w)
	out.Comma = sep
	var numbers printer
	if o.Header == nil || *o.Header {
		err = writeRecord(out, w, record)
	}
	for i := 0; i < rows && err == nil; i++ {
		record = record[:0]
		for _, a := range arrays {
			for _, k := range a.Row(i) {
				if a.Cells.Type == elem.String {
					record = append(record, asText(elem.At[string](a.Cells, k)))
				} else {
					record = append(record, string(numbers.text(a.Cells, k)))
				}
			}
		}
		err = writeRecord(out, w, record)
	}
	out.Flush()
	return cmp.Or(err, out.Error())
}
