package text

import (
	"cmp"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
)

// coordinates reads "row column value", with indices from 1, and returns them from 0. A pattern has no value, which is then 1.
func coordinates[T number](l line, rows, cols int, pattern bool, o *Options) (i, j int, v T, err error) {
	want, layout := 3, "a row, a column and a value"
	if pattern {
		want, layout, v = 2, "a row and a column", 1
	}
	if len(l.fields) != want {
		return 0, 0, 0, l.errorf(min(len(l.fields), want), "the line must hold %s, separated by spaces", layout)
	}
	i, badRow := l.integer(0, l.fields[0], "row", 1, rows)
	j, badCol := l.integer(1, l.fields[1], "column", 1, cols)
	if !pattern {
		v, err = value[T](l, 2, l.fields[2], o)
	}
	return i - 1, j - 1, v, cmp.Or(badRow, badCol, err)
}

// parseIJV reads SystemDS's text format, whose size comes from the options. A repeated cell has its last value.
func parseIJV[T number](content string, o Options, limit array.Limit) ([]array.Entry, error) {
	if isBlank(content) { // a matrix of zeros has a line too
		return nil, array.Invalid(emptyFile)
	}
	cells := array.Triples[T]{Merge: func(_, later T) T { return later }}
	err := eachLine(content, "#", limit, func(l line) error {
		if len(l.fields) == 3 && l.fields[0] == "0" && l.fields[1] == "0" && strings.Trim(l.fields[2], "0.") == "" {
			return nil // stands for a matrix of zeros
		}
		if o.Rows <= 0 || o.Cols <= 0 {
			return array.Invalid("an ijv file does not state its size; give rows and cols in a .mtd file, or pass rows= and cols=")
		}
		i, j, v, err := coordinates[T](l, o.Rows, o.Cols, false, &o)
		return cmp.Or(err, cells.Add(i, j, v, limit))
	})
	if err != nil {
		return nil, err
	}
	if len(cells.Values) < o.nonzeros {
		return nil, array.Invalid("the file is cut short: it has %d cells of the %d that its .mtd file gives", len(cells.Values), o.nonzeros)
	}
	return single(cells.CSR(o.Rows, o.Cols, limit))
}

// parseScalar reads a file that holds one number, or one string.
func parseScalar[T number](content string, o Options, _ array.Limit) ([]array.Entry, error) {
	if o.As == elem.String {
		return single(array.Array{Shape: array.Shape{}, Cells: elem.SliceOf([]string{strings.TrimSuffix(content, "\n")})}, nil)
	}
	v, err := value[T](line{number: 1}, 0, strings.TrimSpace(content), &o)
	return single(array.Array{Shape: array.Shape{}, Cells: elem.SliceOf([]T{v})}, err)
}

func single(a array.Array, err error) ([]array.Entry, error) {
	if err != nil {
		return nil, err
	}
	return []array.Entry{array.Loaded(a)}, nil
}
