package framefile

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/text"
)

// layout is how a table lies in a CSV file, as its first lines show.
type layout struct {
	sep       string
	firstLine int      // of the rows
	names     []string // nil without a header
	width     int
	padded    bool // spaces around the cells are no part of them
}

// sampled is one of the first records, with its cells trimmed.
type sampled struct {
	line, next int
	cells      []string
	filled     int
	padded     bool
}

const sampleRecords = 100

// sample returns the first records that hold something, under some separator, as far as they can be read.
func sample(head []byte, sep string, firstLine int, o Options) (rows []sampled) {
	c := newRecords(bytes.NewReader(head), sep, firstLine, o)
	for len(rows) < sampleRecords && c.Scan() {
		r := sampled{line: c.line, next: c.next}
		for _, f := range c.fields {
			cell := strings.TrimSpace(string(f.text))
			if r.cells = append(r.cells, cell); cell != "" {
				r.filled++
			}
			r.padded = r.padded || !f.quoted && len(cell) < len(f.text)
		}
		if r.filled > 0 || o.exact {
			rows = append(rows, r)
		}
	}
	return rows
}

// typicalWidth returns the commonest number of cells, and how many records have it.
func typicalWidth(rows []sampled) (width, count int) {
	counts := map[int]int{}
	for _, r := range rows {
		n := len(r.cells)
		if counts[n]++; counts[n] > count || counts[n] == count && n > width {
			width, count = n, counts[n]
		}
	}
	return width, count
}

var separatingComma = regexp.MustCompile(`(^|\D),|,(\D|$)`)

// guessSeparator returns the candidate that splits the most records alike. A comma wins a tie, unless it may be a decimal mark.
func guessSeparator(head []byte, o Options) string {
	candidates := []string{",", "\t", ";", "|"}
	if o.Decimal == "," || !separatingComma.Match(head) {
		candidates = append(candidates[1:], ",")
	}
	best, most := ",", 0
	for _, sep := range candidates {
		if width, count := typicalWidth(sample(head, sep, 1, o)); width > 1 && count > most {
			best, most = sep, count
		}
	}
	return best
}

func findLayout(head []byte, firstLine int, o Options) (layout, error) {
	l := layout{sep: strings.ReplaceAll(o.Sep, `\t`, "\t"), firstLine: firstLine}
	if l.sep == "" {
		l.sep = guessSeparator(head, o)
	} else if strings.ContainsAny(l.sep, "\"\r\n") {
		return l, errSeparator(l.sep)
	}
	rows := sample(head, l.sep, firstLine, o)
	if len(rows) == 0 {
		return l, nil
	}
	hasHeader := o.Header != nil && *o.Header
	first := skipTitles(rows)
	areShort := !slices.ContainsFunc(rows[:first], func(r sampled) bool { return len(r.cells) >= len(rows[first].cells) })
	if !o.exact && (hasHeader || o.Header == nil) && (namesColumns(rows[first:]) || areShort && (hasHeader || isComment(rows[0]))) {
		rows = rows[first:]
	}
	switch top := rows[0]; {
	case o.header != nil: // Spark repeats it in each part, and SystemDS does not
		hasHeader = namesColumns(rows) || !isData(rows) && slices.ContainsFunc(top.cells, func(cell string) bool { return slices.Contains(o.header, cell) }) ||
			slices.Equal(top.cells, o.header)
		l.names = o.header
	case o.Header == nil:
		if hasHeader = namesColumns(rows); !hasHeader && !isData(rows) {
			return l, array.Invalid("line %d: this may name the columns or may be a row; pass header=TRUE or header=FALSE", top.line)
		}
	}
	if l.firstLine, l.width = rows[0].line, len(rows[0].cells); hasHeader {
		l.firstLine, l.names, l.padded, rows = rows[0].next, rows[0].cells, rows[0].padded, rows[1:]
		if !o.exact && len(rows) > 1 && text.AreUnits(rows[0].cells) && namesColumns(rows) {
			l.firstLine, rows = rows[0].next, rows[1:]
		}
	}
	l.padded = !o.exact && (l.padded || len(rows) > 1 && !slices.ContainsFunc(rows, func(r sampled) bool { return !r.padded }))
	return l, nil
}

// fence is a line of Markdown around a table that was copied from a page.
const fence = "```"

func isComment(r sampled) bool {
	return strings.HasPrefix(r.cells[0], "# ") || strings.HasPrefix(r.cells[0], fence)
}

// skipTitles returns how many lines at the top are too short or too empty to start the table.
func skipTitles(rows []sampled) int {
	width, _ := typicalWidth(rows)
	fullest := slices.MaxFunc(rows, func(a, b sampled) int { return a.filled - b.filled }).filled
	return max(0, slices.IndexFunc(rows, func(r sampled) bool {
		isLone := r.filled == 1 && r.cells[0] != "" && fullest > 1
		return !isLone && 2*r.filled >= fullest && (len(r.cells) >= width || r.filled == fullest) && !isComment(r)
	}))
}

var startsLikeValue = regexp.MustCompile(`^[-+−(€$£]*\.?\d`)

// isValue reports whether a cell is a number, a date, a boolean or the like, and so hardly a name.
func isValue(cell string) bool {
	_, isNumber := text.ParseNumber(cell)
	return isNumber || startsLikeValue.MatchString(cell)
}

// columnBelow returns the cells under the first of a column that are not empty, and how often each occurs.
func columnBelow(rows []sampled, j int) (total int, counts map[string]int) {
	counts = map[string]int{}
	for _, r := range rows[1:] {
		if j < len(r.cells) && r.cells[j] != "" {
			total++
			counts[r.cells[j]]++
		}
	}
	return total, counts
}

// namesColumns reports whether the first row looks like a header: it has only words, and at least one of them stands above
// a column of values or of a few categories.
func namesColumns(rows []sampled) (found bool) {
	for j, name := range rows[0].cells {
		total, counts := columnBelow(rows, j)
		if isValue(name) || counts[name] > 0 {
			return false
		}
		values, repeated := 0, 0
		for cell, count := range counts {
			if isValue(cell) {
				values += count
			}
			if count > 1 {
				repeated += count
			}
		}
		const leastForCategories = 20
		found = found || name != "" && (2*values > total || total >= leastForCategories && repeated == total)
	}
	return found
}

// isData reports whether the first row is like those below: it has no word above values, and a value or a cell that recurs.
func isData(rows []sampled) (found bool) {
	for j, cell := range rows[0].cells {
		total, counts := columnBelow(rows, j)
		words := 0
		for below, count := range counts {
			if !isValue(below) {
				words += count
			}
		}
		if cell != "" && !isValue(cell) && total > 0 && words == 0 {
			return false
		}
		found = found || isValue(cell) || counts[cell] > 0
	}
	return found
}

// newFrame returns the empty table.
func (l layout) newFrame(o Options) *frame.Frame {
	f := &frame.Frame{}
	for j := range cmp.Or(len(l.names), l.width, o.Cols) {
		if f.Columns = append(f.Columns, frame.NewColumn("", frame.String)); l.names != nil {
			f.Columns[j].Name = l.names[j]
		}
	}
	return f
}
