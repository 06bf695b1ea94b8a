// Package frame holds the frames of scripts: tables whose columns have names, types and missing values.
// Rows and columns count from 0, and from 1 in messages.
package frame

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// Frame is a table. Each column has Rows cells, and belongs to this frame alone.
type Frame struct {
	Rows    int
	Columns []*Column
}

// Of returns the frame of some columns, which it takes.
func Of(columns ...*Column) *Frame {
	if len(columns) == 0 {
		return &Frame{}
	}
	return &Frame{columns[0].Len(), columns}
}

// Row returns a frame of one row of strings.
func Row(texts []string) *Frame {
	f := &Frame{Rows: 1}
	for _, s := range texts {
		f.Columns = append(f.Columns, ColumnOf("", []string{s}))
	}
	return f
}

// FromMatrix returns a frame of FP64 columns with a copy of the cells, which are in row-major order.
func FromMatrix(cells []float64, rows, cols int) *Frame {
	f := &Frame{Rows: rows}
	for j := range cols {
		c := &Column{typ: Float64, floats: make([]float64, rows)}
		for i := range c.floats {
			c.floats[i] = cells[i*cols+j]
		}
		f.Columns = append(f.Columns, c)
	}
	return f
}

// BlockRows is how many rows are taken from each column in turn, so that the rows they make up stay in cache.
const BlockRows = 512

// ToMatrix fills cells in row-major order, as [Number] gives them.
func (f *Frame) ToMatrix(cells []float64) error {
	buffer := make([]float64, BlockRows)
	for from := 0; from < f.Rows && len(f.Columns) > 0; from += BlockRows {
		block := buffer[:min(BlockRows, f.Rows-from)]
		for j, c := range f.Columns {
			if err := c.Numbers(block, from); err != nil {
				return f.InColumn(j, err)
			}
			for i, x := range block {
				cells[(from+i)*len(f.Columns)+j] = x
			}
		}
	}
	return nil
}

// Name returns the name of a column, or its default.
func (f *Frame) Name(j int) string { return cmp.Or(f.Columns[j].Name, "C"+strconv.Itoa(j+1)) }

// Names returns the names of all columns.
func (f *Frame) Names() []string { return f.each(f.Name) }

// HasNames reports whether any name is not the default.
func (f *Frame) HasNames() bool {
	return slices.ContainsFunc(f.Columns, func(c *Column) bool { return c.Name != "" })
}

// Schema returns the names of the columns' types.
func (f *Frame) Schema() []string {
	return f.each(func(j int) string { return f.Columns[j].Type().String() })
}

// Texts returns the cells of a row.
func (f *Frame) Texts(row int) []string {
	return f.each(func(j int) string { return f.Columns[j].Text(row) })
}

func (f *Frame) each(text func(j int) string) []string {
	texts := make([]string, len(f.Columns))
	for j := range texts {
		texts[j] = text(j)
	}
	return texts
}

// InColumn adds the name of a column to an error in it.
func (f *Frame) InColumn(j int, err error) error {
	return fmt.Errorf("column %.40q, %w", f.Name(j), err)
}

// Bytes returns about how much memory the frame takes.
func (f *Frame) Bytes() (bytes int) {
	const columnBytes = 200
	for _, c := range f.Columns {
		bytes += columnBytes + c.Bytes()
	}
	return bytes
}

// Copy returns a frame that can be changed without changing f. Cells are copied only when they change.
func (f *Frame) Copy() *Frame { return f.Slice(0, f.Rows, 0, len(f.Columns)) }

// Release says that f is no longer used, so that frames which share its cells may change them in place.
func (f *Frame) Release() {
	for _, c := range f.Columns {
		c.release()
	}
}

// Slice returns the rows from top to before bottom, and the columns from left to before right.
func (f *Frame) Slice(top, bottom, left, right int) *Frame {
	part := &Frame{Rows: f.Rows}
	if bottom-top == f.Rows {
		for _, c := range f.Columns[left:right] {
			part.Columns = append(part.Columns, c.share())
		}
		return part
	}
	rows := make([]int, bottom-top)
	for i := range rows {
		rows[i] = top + i
	}
	part.Columns = f.Columns[left:right]
	return part.Take(rows)
}

// Take returns those rows.
func (f *Frame) Take(rows []int) *Frame {
	out := &Frame{Rows: len(rows)}
	for _, c := range f.Columns {
		out.Columns = append(out.Columns, c.Take(rows))
	}
	return out
}

// Paste copies the cells of another frame into f, from a row and a column on.
func (f *Frame) Paste(top, left int, part *Frame) {
	for j, from := range part.Columns {
		to := f.Columns[left+j]
		for i := range part.Rows {
			to.Set(top+i, from.cellFor(to, i))
		}
	}
}

// cellFor returns a cell as another column is to get it: as text, an FP32 has only its own digits.
func (c *Column) cellFor(to *Column, i int) Cell {
	if to.typ == String && !c.IsMissing(i) {
		return c.Text(i)
	}
	return c.At(i)
}

// AppendColumns adds the columns of another frame.
func (f *Frame) AppendColumns(other *Frame) error {
	if f.Rows != other.Rows {
		return fmt.Errorf("a frame of %d rows cannot stand beside one of %d", other.Rows, f.Rows)
	}
	f.Columns = append(f.Columns, other.Copy().Columns...)
	return nil
}

// AppendRows adds the rows of another frame, by the positions of the columns.
func (f *Frame) AppendRows(other *Frame) error {
	if len(f.Columns) != len(other.Columns) {
		return fmt.Errorf("a frame of %d columns cannot go below one of %d", len(other.Columns), len(f.Columns))
	}
	for j, c := range f.Columns {
		for i := range other.Rows {
			c.Append(other.Columns[j].cellFor(c, i))
		}
	}
	f.Rows += other.Rows
	return nil
}
