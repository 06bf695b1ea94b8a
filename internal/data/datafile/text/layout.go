package text

import (
	"cmp"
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
	_, isNumber := ParseNumber(Delocalise(cell, ""))
	return cell != "" && !isNumber && !IsGrouped(cell) && !slices.Contains(t.NAStrings, cell)
}

// isWords reports whether a cell is text with letters, other than a spreadsheet's error such as #DIV/0!.
func (t *table) isWords(cell string) bool {
	isError := strings.HasPrefix(cell, "#") && strings.ContainsAny(cell, "!?")
	return t.isText(cell) && strings.ContainsFunc(cell, unicode.IsLetter) && !isError
}

// isName reports whether a cell is words that cannot be a mistyped number, as 2x and "5 kg" can.
func (t *table) isName(cell string) bool {
	return cell == "#" || t.isWords(cell) && (!startsLikeNumber(cell) || strings.Count(cell, " ") > 1)
}

// isHeader reports whether a line holds names alone.
func (t *table) isHeader(l line) bool {
	return l.filled() > 0 && !slices.ContainsFunc(l.fields, func(cell string) bool { return cell != "" && !t.isName(cell) })
}

// isTitle reports whether the first of some lines is a title: it has words, and stands above a header or is
// too short to be like the typical row. An empty line above a header counts too.
func (t *table) isTitle(lines []line, row line) bool {
	l, hasWords := lines[0], slices.ContainsFunc(lines[0].fields, t.isWords)
	i := 1 + slices.IndexFunc(lines[1:], func(l line) bool { return l.filled() > 0 })
	if below := lines[i]; i > 0 && t.isHeader(below) && below.width() >= row.width() {
		return l.filled() == 0 || hasWords && (!t.isHeader(l) || l.width() != row.width() || below.number > l.number+1)
	}
	if t.sep == ' ' {
		return hasWords && l.filled() != row.filled()
	}
	return hasWords && l.filled() < row.filled() && (l.filled() == 1 || l.width() < row.width())
}

// findMatrix returns the first line of the matrix among the first lines of the file, and sets its columns.
func (t *table) findMatrix(head []line) (first int, err error) {
	if len(head) == 0 {
		return 0, nil
	}
	row := slices.MaxFunc(head[len(head)/2:], func(a, b line) int { return a.filled() - b.filled() })
	for first < len(head) && t.isTitle(head[first:], row) {
		first++
	}
	if first == len(head) {
		return 0, head[0].errorf(0, "there is no table in the first %d lines", headLines)
	}
	if i := slices.IndexFunc(head[:first], t.mayBeDamagedRow); i >= 0 {
		return 0, head[i].errorf(0, `this line may be a title or an incomplete row; complete it, or start it with "# " to leave it out`)
	}
	if first > 0 && !t.isHeader(head[first]) {
		err = t.checkTitle(head[first-1], head[first])
	}
	if !t.namesColumns(head[first], head[first+1:]) {
		t.findColumns(nil, head[first:])
		return first, cmp.Or(err, t.checkNoHeader(head, first))
	}
	header := &head[first]
	if t.Header == nil && mayBeMissingRow(*header) {
		return 0, header.errorf(0, "this line may name the columns or may be a row of missing values; pass header=TRUE, or naStrings=%.40q",
			header.fields[header.width()-1])
	}
	first++
	if t.Header == nil && first+1 < len(head) && t.isUnits(head[first]) && !slices.ContainsFunc(head[first+1].fields, t.isText) {
		first++
	} else if first < len(head) && head[first].filled() > 1 && t.isHeader(head[first]) {
		err = cmp.Or(err, head[first].errorf(0, `%.40q is not a number; if it marks a missing value, pass it as naStrings=, `+
			`and if this line holds no data, start it with "# "`, head[first].fields[0]))
	}
	t.findColumns(header, head[first:])
	return first, err
}

// checkTitle refuses a title that may as well be a header with too few names for the row below it.
func (t *table) checkTitle(title, row line) error {
	if row.number > title.number+1 || slices.ContainsFunc(row.fields, t.isText) {
		return nil
	}
	// R's write.table and pandas' to_string put no name above the labels of the rows.
	if t.Header == nil && t.sep == ' ' && t.isHeader(title) && title.filled()+1 == row.filled() && allDigits(row.fields[0]) {
		return row.errorf(0, "this column may label the rows, as the line above has no name for it; "+
			"save the table without labels or, if that line is a title, put an empty line below it")
	}
	if t.Header != nil && *t.Header || t.Header == nil && title.filled() > 1 && t.sep != ' ' {
		return row.errorf(0, "this row has %d cells, but the line above names %d; if that is a title, put an empty line below it%s",
			row.width(), title.filled(), t.commaHint())
	}
	return nil
}

// namesColumns reports whether the first line after any title is a header.
func (t *table) namesColumns(l line, below []line) bool {
	switch {
	case t.Header != nil:
		inComment := t.commentCells == l.filled() && !slices.ContainsFunc(l.fields, t.isText)
		return *t.Header && !inComment
	case len(l.fields) > 1 && l.fields[0] == "" && counts(l.fields[1:]):
		return len(below) > 0 && below[0].fields[0] == "0"
	}
	return t.isHeader(l)
}

// checkNoHeader refuses a first row that may as well be a header, and cells that may be halves of numbers.
func (t *table) checkNoHeader(head []line, first int) error {
	l, below := head[first], head[first+1:]
	if i := slices.IndexFunc(l.fields, t.isText); i >= 0 && t.Header == nil {
		return l.errorf(i, "%.40q is not a number; if this line names the columns, pass header=TRUE, and if the cell marks a missing value, naStrings=", l.fields[i])
	}
	if t.Header == nil && mayNumberColumns(l, below) {
		return l.errorf(0, "this line may be a row or may number the columns; pass header=TRUE or header=FALSE")
	}
	if t.Sep != "" || t.Decimal != "" {
		return nil
	}
	underName := first > 0 && head[first-1].number == l.number-1 && len(head[first-1].fields)*2 == len(l.fields)
	if at, ok := splitNumber(head[first:], underName); ok && t.sep == ',' {
		return at.errorf(0, `the commas may be decimal marks or separators; pass decimal="," or sep=","`)
	}
	if t.sep == ' ' && !slices.ContainsFunc(head[first:], func(l line) bool { return !IsGrouped(strings.Join(l.fields, " ")) }) {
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
