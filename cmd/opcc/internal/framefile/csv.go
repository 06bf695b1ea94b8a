package framefile

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/cmd/opcc/internal/transform"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/text"
	"github.com/opcc/opcc/internal/data/scalar"
)

const (
	headBytes = 256 << 10
	// reserveAt is the row at which the columns get room for the rest of the file, so that they are not copied as they grow.
	reserveAt = 1 << 14
)

// separatorHint is Excel's first line.
var separatorHint = regexp.MustCompile(`^sep=(.)(\r\n|\r|\n)`)

func readCSV(content array.Section, o Options) (*frame.Frame, error) {
	if o.Decimal != "" && o.Decimal != "." && o.Decimal != "," {
		return nil, array.Invalid(`decimal= must be "." or ",", not %q`, o.Decimal)
	}
	r, firstLine := bufio.NewReaderSize(openText(content), headBytes), 1
	head, _ := r.Peek(headBytes) // an error comes again with the rows
	if hint := separatorHint.FindSubmatch(head); hint != nil {
		o.Sep, head, firstLine = cmp.Or(o.Sep, string(hint[1])), head[len(hint[0]):], 2
		_, _ = r.Discard(len(hint[0]))
	}
	if end := bytes.LastIndexAny(head, "\r\n"); end > 0 && r.Buffered() > headBytes/2 && content.Size() > headBytes {
		head = head[:end]
	}
	l, err := findLayout(head, firstLine, o)
	if err != nil {
		return nil, err
	}
	t := table{Frame: l.newFrame(o), layout: l, Options: o, records: newRecords(fullReader{r}, l.sep, firstLine, o)}
	if err := t.readRows(content.Size()); err != nil {
		return nil, err
	}
	if len(t.Columns) == 0 {
		return nil, array.Invalid("the file is empty")
	}
	if !o.exact {
		t.dropSpareColumns()
	}
	for j, c := range t.Columns {
		t.Columns[j] = t.withDecimalPoints(c)
	}
	return transform.WithImputed(t.Frame, t.imputed), nil
}

// table is a CSV file that is being read.
type table struct {
	*frame.Frame
	layout
	Options
	records *records
	imputed []string // from SystemDS's row of that name
}

func (t *table) readRows(size int64) error {
	limit, consumed := t.Limit(), 0
	for c := t.records; c.Scan(); {
		if err := checkText(t.Gap.Line(c.line), c.Bytes()); err != nil {
			return err
		}
		if consumed += len(c.Bytes()); c.line < t.firstLine || t.skips(c.fields) {
			continue
		}
		if err := cmp.Or(t.addRow(c.fields), checkMemory(t.Frame, limit)); err != nil {
			return err
		}
		if factor := 1.03 * float64(size) / float64(consumed); t.Rows == reserveAt && factor > 1 && factor*float64(t.Bytes()) < float64(limit.Left()) {
			for _, column := range t.Columns {
				column.Reserve(factor)
			}
		}
	}
	return scanError(t.records.Scanner)
}

func isFilled(f field) bool { return len(bytes.TrimSpace(f.text)) > 0 }

// skips reports whether a record is no row: it is empty and the rows are not stated, or SystemDS has added it to the
// metadata of a transform.
func (t *table) skips(fields []field) bool {
	if first := fields[0].text; len(fields) == len(t.Columns)+1 && bytes.HasPrefix(first, []byte("#Meta·")) {
		for j := 1; j < len(fields) && string(first) == transform.ImputedMark; j++ {
			t.imputed = append(t.imputed, scalar.Choose(string(fields[j].text) == "null", "", string(fields[j].text)))
		}
		return true
	}
	if len(fields) == 1 && !t.exact && string(fields[0].text) == fence {
		return true
	}
	isOneCell := len(t.Columns) == 1 && fields[0].quoted
	return !slices.ContainsFunc(fields, isFilled) && !isOneCell && (t.Options.Rows == 0 || len(fields) < len(t.Columns))
}

func (t *table) addRow(fields []field) error {
	for len(t.Columns) > len(fields) && t.Rows == 0 && t.names != nil && t.Columns[len(t.Columns)-1].Name == "" {
		t.Columns = t.Columns[:len(t.Columns)-1] // only the header ends in separators
	}
	if n := len(t.Columns); len(fields) < n || slices.ContainsFunc(fields[n:], isFilled) {
		return t.records.errorf(min(len(fields), n), fmt.Sprintf("the table has %d columns, but this row has %d; a cell that holds %q needs quotes", n, len(fields), t.sep))
	}
	for j, c := range t.Columns {
		cell := fields[j].text
		if t.padded && !fields[j].quoted {
			cell = bytes.TrimSpace(cell)
		}
		switch {
		case t.NAStrings != nil && slices.Contains(t.NAStrings, string(bytes.TrimSpace(cell))):
			cell = nil
		case len(cell) > 0:
		case t.Fill != nil && !*t.Fill:
			return t.records.errorf(j, "the cell is empty, which fill=FALSE does not allow")
		case t.Default != nil:
			cell = []byte(frame.Text(*t.Default))
		}
		c.AppendText(cell)
	}
	t.Rows++
	return nil
}

// dropSpareColumns drops the unnamed columns that hold no data: empty ones that a spreadsheet leaves at the right, and the
// row numbers of pandas or R.
func (t *table) dropSpareColumns() {
	all := func(c *frame.Column, holds func(i int) bool) bool {
		for i := range c.Len() {
			if !holds(i) {
				return false
			}
		}
		return c.Name == "" && len(t.Columns) > max(1, t.Cols)
	}
	for last := t.Columns[len(t.Columns)-1]; all(last, last.IsMissing); last = t.Columns[len(t.Columns)-1] {
		t.Columns = t.Columns[:len(t.Columns)-1]
	}
	for start := 0; start < 2 && t.names != nil; start++ {
		if first := t.Columns[0]; all(first, func(i int) bool { return first.Text(i) == strconv.Itoa(start+i) }) {
			t.Columns = t.Columns[1:]
		}
	}
}

// withDecimalPoints rewrites a column of numbers from the stated decimal mark to points. If no mark is stated, commas are
// taken as decimal marks when they do not separate the cells, and at least one cannot be a thousands separator.
func (t *table) withDecimalPoints(c *frame.Column) *frame.Column {
	sure := t.Decimal != ""
	if !sure && (t.exact || t.sep == ",") {
		return c
	}
	number := func(i int) string { return text.Delocalise(strings.TrimSpace(c.Text(i)), cmp.Or(t.Decimal, ",")) }
	for i := range c.Len() {
		if _, err := frame.ParseNumber(number(i)); err != nil || number(i) == "" && !c.IsMissing(i) {
			return c
		}
		sure = sure || strings.Contains(c.Text(i), ",") && !text.IsGrouped(strings.TrimSpace(c.Text(i)))
	}
	if !sure {
		return c
	}
	numbers := frame.NewColumn(c.Name, frame.String)
	for i := range c.Len() {
		numbers.AppendText([]byte(number(i)))
	}
	return numbers
}

func writeCSV(w io.Writer, f *frame.Frame, o Options) error {
	var line []byte
	write := func(cells []string) error {
		line = line[:0]
		for j, cell := range cells {
			if j > 0 {
				line = append(line, o.Sep...)
			}
			// An empty line would be no row.
			if strings.ContainsAny(cell, o.Sep+"\"\r\n") || cell != strings.TrimSpace(cell) || cell == "" && len(cells) == 1 {
				cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
			line = append(line, cell...)
		}
		_, err := w.Write(append(line, '\n'))
		return err
	}
	var err error
	if *o.Header {
		err = write(f.Names())
	}
	for i := 0; i < f.Rows && err == nil; i++ {
		err = write(f.Texts(i))
	}
	return err
}
