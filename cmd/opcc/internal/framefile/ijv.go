package framefile

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/datafile/array"
)

// SystemDS's text format has a line "ROW COLUMN VALUE" for each cell. A value that the line would not keep is in quotes, with Go's escapes.

func readIJV(content array.Section, o Options) (*frame.Frame, error) {
	if o.Cols == 0 {
		return nil, array.Invalid("a frame in the text format needs its size, from a .mtd file or from rows= and cols=")
	}
	if err := o.Limit().Check(int64(o.Rows)+50, 4*min(o.Cols, 1<<28)); err != nil {
		return nil, err
	}
	f := &frame.Frame{Rows: o.Rows}
	for range o.Cols {
		f.Columns = append(f.Columns, frame.ColumnOf("", make([]string, o.Rows)))
	}
	s := newScanner(openText(content), o.Limit())
	for line := 1; s.Scan(); line++ {
		if err := checkText(line, s.Bytes()); err != nil {
			return nil, err
		}
		fields := strings.SplitN(strings.TrimSpace(s.Text())+"  ", " ", 3)
		row, _ := strconv.Atoi(fields[0])
		col, _ := strconv.Atoi(fields[1])
		switch cell := strings.TrimSpace(fields[2]); {
		case fields[0] == "" || row < 0: // SystemDS keeps metadata in the rows -1 and -2
		case row < 1 || row > o.Rows || col < 1 || col > o.Cols:
			return nil, array.Invalid("line %d names no cell of a frame of %d x %d", line, o.Rows, o.Cols)
		default:
			if unquoted, err := strconv.Unquote(cell); err == nil && cell[0] == '"' {
				cell = unquoted
			}
			f.Columns[col-1].Set(row-1, cell)
		}
	}
	return f, scanError(s)
}

func writeIJV(w io.Writer, f *frame.Frame, _ Options) (err error) {
	for i := 0; i < f.Rows && err == nil; i++ {
		for j, cell := range f.Texts(i) {
			if cell == "" || cell != strings.TrimSpace(cell) || strings.ContainsAny(cell, "\"\r\n\x00") {
				cell = strconv.Quote(cell)
			}
			if !f.Columns[j].IsMissing(i) {
				_, err = fmt.Fprintln(w, i+1, j+1, cell)
			}
		}
	}
	return err
}
