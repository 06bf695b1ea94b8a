package frame

import (
	"errors"
	"math"
	"slices"
	"unicode/utf16"
)

// Length counts the characters of a string as Java does.
func Length(s string) (n int) {
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

// suits reports whether a text is of the kind that a type stands for, whatever its width.
func suits(s string, t Type) bool {
	x, err := ParseNumber(s)
	switch {
	case t == String || s == "":
		return true
	case t == Boolean:
		return typeOfText(s) == Boolean
	}
	return err == nil && (t.IsFloat() || x == math.Trunc(x))
}

// blank returns the frame without the cells whose text is invalid.
func (f *Frame) blank(isInvalid func(j int, s string) bool) *Frame {
	out := f.Copy()
	for j, c := range f.Columns {
		drops := Memoised(c, func(i int) bool { return isInvalid(j, c.Text(i)) })
		for i := range f.Rows {
			if drops(i) {
				out.Columns[j].Set(i, nil)
			}
		}
	}
	return out
}

// DropInvalidType blanks the cells that do not suit the types of their columns.
func (f *Frame) DropInvalidType(types []Type) (*Frame, error) {
	if err := f.checkWidth("the schema", len(types)); err != nil {
		return nil, err
	}
	return f.blank(func(j int, s string) bool { return !suits(s, types[j]) }), nil
}

// DropInvalidLength blanks the cells that are longer than their column allows. A length of -1 allows any.
func (f *Frame) DropInvalidLength(lengths []float64) (*Frame, error) {
	if err := f.checkWidth("the row of lengths", len(lengths)); err != nil {
		return nil, err
	}
	return f.blank(func(j int, s string) bool { return lengths[j] != -1 && float64(Length(s)) > lengths[j] }), nil
}

// Replicate returns a frame like f, in which each row is the one of another.
func (f *Frame) Replicate(row *Frame) (*Frame, error) {
	if err := f.checkWidth("the row", len(row.Columns)); err != nil {
		return nil, err
	} else if row.Rows != 1 {
		return nil, errors.New("the frame to repeat must have one row")
	}
	out := f.Copy()
	out.Paste(0, 0, row.Take(make([]int, f.Rows)))
	return out, nil
}

// SwapValues exchanges each cell that does not suit its column with one of its row, if both then suit theirs. Among
// several, it takes the column whose cells are nearest to it in length.
func (f *Frame) SwapValues(types []Type) (*Frame, error) {
	if err := f.checkWidth("the schema", len(types)); err != nil {
		return nil, err
	}
	out, lengths := f.Copy(), make([]float64, len(types))
	for j, c := range f.Columns {
		for i := range f.Rows {
			lengths[j] += float64(Length(c.Text(i))) / float64(f.Rows)
		}
	}
	for i := range f.Rows {
		for j, c := range out.Columns {
			s, best := c.Text(i), -1
			if suits(s, types[j]) {
				continue
			}
			distance := func(k int) float64 { return math.Abs(float64(Length(s)) - lengths[k]) }
			for k, other := range out.Columns {
				if text := other.Text(i); text != "" && suits(s, types[k]) && suits(text, types[j]) && (best < 0 || distance(k) < distance(best)) {
					best = k
				}
			}
			if best >= 0 {
				own := c.At(i)
				c.Set(i, out.Columns[best].At(i))
				out.Columns[best].Set(i, own)
			}
		}
	}
	return out, nil
}

// Replace returns the frame with a replacement for each cell that equals a pattern. NaN stands for a missing value.
func (f *Frame) Replace(pattern, replacement Cell) *Frame {
	isNaN := func(c Cell) bool { x, ok := c.(float64); return ok && math.IsNaN(x) }
	out := f.Copy()
	for j, c := range f.Columns {
		matches := Memoised(c, func(i int) bool {
			if c.IsMissing(i) {
				return isNaN(pattern) || pattern == "NaN" && c.typ.IsFloat()
			}
			return Compare(c.At(i), pattern) == 0
		})
		for i := range f.Rows {
			if matches(i) {
				out.Columns[j].Set(i, replacement)
			}
		}
	}
	return out
}

// RemoveEmpty keeps the rows, or else the columns, that are selected. With no selection it keeps those that have a cell
// other than 0, FALSE, "" or a missing one. If nothing is left, keepOne gives a row or a column of missing values.
func (f *Frame) RemoveEmpty(ofRows bool, selected []float64, keepOne bool) (*Frame, error) {
	count := len(f.Columns)
	if ofRows {
		count = f.Rows
	}
	if selected == nil {
		selected = f.filled(ofRows, count)
	} else if len(selected) != count {
		return nil, errors.New("select must have a cell for each row or column of the frame")
	}
	var kept []int
	for i, x := range selected {
		if x != 0 {
			kept = append(kept, i)
		}
	}
	if ofRows {
		out := f.Take(kept)
		if out.Rows == 0 && keepOne {
			for _, c := range out.Columns {
				c.Append(nil)
			}
			out.Rows = 1
		}
		return out, nil
	}
	out := &Frame{Rows: f.Rows}
	for _, j := range kept {
		out.Columns = append(out.Columns, f.Columns[j].share())
	}
	if kept == nil && keepOne {
		out.Columns = []*Column{ColumnOf("", make([]string, f.Rows))}
	}
	return out, nil
}

func (f *Frame) filled(ofRows bool, count int) []float64 {
	empty, filled := []Cell{nil, "", "0", "0.0", 0.0, int64(0), false}, make([]float64, count)
	for j, c := range f.Columns {
		for i := range f.Rows {
			switch {
			case slices.Contains(empty, c.At(i)):
			case ofRows:
				filled[i] = 1
			default:
				filled[j] = 1
			}
		}
	}
	return filled
}
