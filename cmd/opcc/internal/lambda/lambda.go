// Package lambda runs the expressions of Java that a script gives to map. It has Java's operators, the common methods
// of String and Math, and the helpers of SystemDS that its library scripts call.
package lambda

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/scalar"
)

// value is a string, an int64, a float64, a bool, a char or a []value, or nil for null.
type value = any

// char is a code unit of UTF-16.
type char uint16

// expression computes a value from the lambda's arguments. It panics with a failure.
type expression func(args []value) value

type failure struct{ error }

func fail(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

// The margins say what a lambda of one parameter is called with.
const (
	eachCell = iota
	eachRow
	eachColumn
)

// Map applies a lambda to a frame, and returns a frame of strings. One of two parameters is applied to each pair of cells
// of a column, above the diagonal of a square.
func Map(ctx context.Context, f *frame.Frame, text string, margin int, reserve func(cells float64)) (out *frame.Frame, err error) {
	m := mapper{ctx: ctx, Frame: f}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			out, err = nil, fmt.Errorf("%s%w", m.place(), cause.error)
		default:
			panic(cause)
		}
	}()
	if !strings.Contains(text, "->") {
		return mapWhole(f, text)
	}
	params, body := parse(text)
	switch m.body = body; {
	case margin < eachCell || margin > eachColumn:
		return nil, errors.New("margin is 0 for cells, 1 for rows or 2 for columns")
	case params == 2 && margin == eachCell && len(f.Columns) == 1:
		reserve(float64(f.Rows) * float64(f.Rows+50))
		return m.pairs(), nil
	case params != 1:
		return nil, errors.New("a lambda has one parameter, or two for the pairs of cells of a single column")
	case margin == eachCell:
		return m.cells(), nil
	}
	return m.lines(margin == eachRow), nil
}

type mapper struct {
	*frame.Frame
	ctx      context.Context
	body     expression
	row, col int // being worked on, from 1, or 0 for all
}

func (m *mapper) place() (place string) {
	if m.col > 0 {
		place = fmt.Sprintf("column %.40q", m.Name(m.col-1)) + scalar.Choose(m.row > 0, ", ", ": ")
	}
	if m.row > 0 {
		place += fmt.Sprintf("row %d: ", m.row)
	}
	return place
}

func (m *mapper) call(row, col int, args ...value) value {
	if m.row, m.col = row, col; m.ctx.Err() != nil {
		fail("%w", m.ctx.Err())
	}
	return m.body(args)
}

func cellOf(v value) frame.Cell {
	if _, isArray := v.([]value); isArray {
		fail("the lambda gives an array where a cell is wanted")
	} else if v == nil {
		return nil
	}
	return textOf(v)
}

func (m *mapper) cells() *frame.Frame {
	out := &frame.Frame{Rows: m.Rows}
	for j, c := range m.Columns {
		mapped := frame.NewColumn(c.Name, frame.String)
		result := frame.Memoised(c, func(i int) frame.Cell {
			if c.IsMissing(i) && !c.Type().IsFloat() {
				return nil
			}
			return cellOf(m.call(i+1, j+1, scalar.Choose(c.IsMissing(i), "NaN", c.Text(i))))
		})
		for i := range m.Rows {
			mapped.Append(result(i))
		}
		out.Columns = append(out.Columns, mapped)
	}
	return out
}

func (m *mapper) pairs() *frame.Frame {
	out, c := &frame.Frame{Rows: m.Rows}, m.Columns[0]
	for j := range m.Rows {
		mapped := frame.NewColumn("", frame.String)
		for i := range m.Rows {
			if i >= j || c.IsMissing(i) || c.IsMissing(j) {
				mapped.Append("0.0")
			} else {
				mapped.Append(cellOf(m.call(i+1, 1, c.Text(i), c.Text(j))))
			}
		}
		out.Columns = append(out.Columns, mapped)
	}
	return out
}

// lines calls the lambda with each row, or else each column, as an array.
func (m *mapper) lines(ofRows bool) *frame.Frame {
	out := &frame.Frame{Rows: m.Rows}
	for _, c := range m.Columns {
		out.Columns = append(out.Columns, frame.NewColumn(c.Name, frame.String))
	}
	count, length := scalar.Choose(ofRows, m.Rows, len(m.Columns)), scalar.Choose(ofRows, len(m.Columns), m.Rows)
	for line := range count {
		texts := make([]value, length)
		for k := range texts {
			if i, c := scalar.Choose(ofRows, line, k), m.Columns[scalar.Choose(ofRows, k, line)]; !c.IsMissing(i) {
				texts[k] = c.Text(i)
			}
		}
		results, ok := m.call(scalar.Choose(ofRows, line+1, 0), scalar.Choose(ofRows, 0, line+1), texts).([]value)
		if !ok || len(results) != length {
			fail("with this margin the lambda must give an array of %d", length)
		}
		for k, v := range results {
			out.Columns[scalar.Choose(ofRows, k, line)].Append(cellOf(v))
		}
	}
	return out
}
