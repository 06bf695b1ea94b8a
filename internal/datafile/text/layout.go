package text

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// width counts the cells up to the last that is not empty.
func (l line) width() int {
	n := len(l.fields)
	for n > 0 && l.fields[n-1] == "" {
		n--
	}
	return n
}

// filled counts the cells that are not empty.
func (l line) filled() (n int) {
	for _, field := range l.fields {
		if field != "" {
			n++
		}
	}
	return n
}

// counts reports whether the cells are 0, 1, 2 and so on, as pandas names columns that have no names.
func counts(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// isText reports whether a cell is neither empty nor a number in any notation.
func (t *table) isText(cell string) bool {
	_, isNumber := parseLocal(cell, "")
	return cell != "" && !isNumber && !isGrouped(cell) && !slices.Contains(t.NAStrings, cell)
}

// isName reports whether a cell is text that cannot be a mistyped number, as 1.2.3, 5% and 2x can.
func (t *table) isName(cell string) bool {
	return t.isText(cell) && strings.ContainsFunc(cell, unicode.IsLetter) && (!startsLikeNumber(cell) || strings.Count(cell, " ") > 1)
}

// isHeader reports whether a line holds names alone.
func (t *table) isHeader(l line) bool {
	return l.filled() > 0 && !slices.ContainsFunc(l.fields, func(cell string) bool { return cell != "" && !t.isName(cell) })
}

// isTitle reports whether a line above the table is too short to be a row of it, and holds words.
func (t *table) isTitle(l, row line) bool {
	return l.filled() < row.filled() && (l.filled() == 1 || l.width() < row.width()) &&
		slices.ContainsFunc(l.fields, func(cell string) bool { return t.isText(cell) && strings.ContainsFunc(cell, unicode.IsLetter) })
}

// findMatrix returns the first line of the matrix among the first lines of the file, and sets its columns.
func (t *table) findMatrix(head []line) (first int, err error) {
	if len(head) == 0 {
		return 0, nil
	}
	row := slices.MaxFunc(head[len(head)/2:], func(a, b line) int { return a.filled() - b.filled() })
	var header *line
	for ; first < len(head); first++ {
		l := &head[first]
		if t.isTitle(*l, row) || l.filled() == 0 && len(l.fields) < len(row.fields) && first+1 < len(head) && t.isHeader(head[first+1]) {
			continue
		}
		if !t.namesColumns(*l, head[first+1:], header == nil) {
			break
		}
		header = l
	}
	if header == nil && first < len(head) {
		err = t.checkNoHeader(head, first)
	}
	t.findColumns(header, head[first:])
	return first, err
}

// namesColumns reports whether a line that is no title is a header. A row of units may follow the names.
func (t *table) namesColumns(l line, below []line, isFirst bool) bool {
	switch {
	case t.Header != nil:
		return *t.Header && isFirst
	case isFirst && len(l.fields) > 1 && l.fields[0] == "" && counts(l.fields[1:]):
		return len(below) > 0 && below[0].fields[0] == "0"
	}
	return t.isHeader(l) && (isFirst || l.filled() > 1 && len(below) > 0 && !slices.ContainsFunc(below[0].fields, t.isText))
}

// checkNoHeader refuses a first row that may as well be a header, and cells that may be halves of numbers.
func (t *table) checkNoHeader(head []line, first int) error {
	l, below := head[first], head[first+1:]
	if i := slices.IndexFunc(l.fields, t.isText); i >= 0 && t.Header == nil {
		return l.errorf(i, "%.40q is not a number; if this line names the columns, pass header=TRUE", l.fields[i])
	}
	if t.Header == nil && l.width() > 1 && counts(l.fields) && len(below) > 0 &&
		!slices.ContainsFunc(below[0].fields, func(cell string) bool { return !strings.Contains(cell, ".") }) {
		return l.errorf(0, "this line may be a row or may number the columns; pass header=TRUE or header=FALSE")
	}
	if t.Sep != "" || t.Decimal != "" {
		return nil
	}
	underName := first > 0 && head[first-1].number == l.number-1 && len(head[first-1].fields)*2 == len(l.fields)
	if at, ok := splitNumber(head[first:], underName); ok && t.sep == ',' {
		return at.errorf(0, `the commas may be decimal marks or separators; pass decimal="," or sep=","`)
	}
	if t.sep == ' ' && !slices.ContainsFunc(head[first:], func(l line) bool { return !isGrouped(strings.Join(l.fields, " ")) }) {
		return l.errorf(0, `the spaces may group thousands or separate cells; pass sep=" ", or sep=";" and decimal=`)
	}
	return nil
}

// splitNumber returns a line that shows pairs of cells to be the halves of numbers with decimal commas. All the cells
// have to allow that, and either there are names for half as many columns or some cell is no ordinary integer: -0,5 or 1,05.
func splitNumber(rows []line, underName bool) (at line, found bool) {
	if underName {
		at, found = rows[0], true
	}
	for _, l := range rows {
		if len(l.fields)%2 != 0 {
			return at, false
		}
		for pair := range slices.Chunk(l.fields, 2) {
			whole, fraction := pair[0], pair[1]
			if whole == "" || fraction == "" || !allDigits(strings.TrimLeft(whole, signs)) || !allDigits(fraction) {
				return at, false
			}
			if !found && (whole == "-0" || len(fraction) > 1 && fraction[0] == '0') {
				at, found = l, true
			}
		}
	}
	return at, found
}

// findColumns leaves out the columns at the right that are empty throughout, and a first column that has no name,
// in which pandas and R label the rows.
func (t *table) findColumns(header *line, rows []line) {
	if header != nil {
		t.end = header.width()
		if header.fields[0] == "" && t.end > 1 {
			t.start = 1
		}
		rows = append([]line{*header}, rows...)
	}
	if len(rows) == 0 {
		return
	}
	for _, l := range rows {
		t.end = max(t.end, min(l.width(), len(rows[0].fields)), 1)
	}
	if t.Default != nil && header == nil && t.sep != ' ' {
		t.end = len(rows[0].fields)
	}
}
