package frame

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
)

// Column is the cells of one column. The zero value is empty, and takes the type of what is appended to it.
type Column struct {
	Name string // empty for the default, which is C and its position

	typ     Type
	codes   []uint32 // for strings, into the dictionary, and for an untyped column
	texts   *dictionary
	floats  []float64
	ints    []int64 // for booleans too
	missing []bool  // beside the ints
	users   *int    // counts the columns that have the same slices, which copy them before they change; nil for one
}

// NewColumn returns an empty column.
func NewColumn(name string, t Type) *Column {
	c := &Column{Name: name, typ: t}
	if t == String {
		c.texts = newDictionary()
	}
	return c
}

// ColumnOf returns a column of strings, in which an empty one is missing.
func ColumnOf(name string, texts []string) *Column {
	c := NewColumn(name, String)
	for _, s := range texts {
		c.AppendText([]byte(s))
	}
	return c
}

// Type returns the type of the cells.
func (c *Column) Type() Type { return scalar.Choose(c.typ == untyped, String, c.typ) }

// Len returns the number of cells.
func (c *Column) Len() int { return len(c.codes) + len(c.floats) + len(c.ints) }

// Bytes returns about how much memory the column takes.
func (c *Column) Bytes() int {
	return 4*len(c.codes) + 8*len(c.floats) + 9*len(c.ints) + c.texts.bytes()
}

// IsMissing reports whether a cell has no value.
func (c *Column) IsMissing(i int) bool {
	switch c.Type() {
	case String:
		return c.codes[i] == missingCode
	case Float32, Float64:
		return math.IsNaN(c.floats[i])
	}
	return c.missing[i]
}

// At returns a cell.
func (c *Column) At(i int) Cell {
	switch {
	case c.IsMissing(i):
		return nil
	case c.typ == String:
		return c.texts.at(c.codes[i])
	case c.typ == Boolean:
		return c.ints[i] != 0
	case c.typ.IsInt():
		return c.ints[i]
	}
	return c.floats[i]
}

// Text returns a cell as [Text] spells it.
func (c *Column) Text(i int) string {
	switch {
	case c.IsMissing(i):
		return ""
	case c.typ == String:
		return c.texts.at(c.codes[i])
	case c.typ == Float32:
		return scalar.Text(float32(c.floats[i]))
	}
	return Text(c.At(i))
}

// Numbers fills dst with the cells from a row on, as [Number] gives them.
func (c *Column) Numbers(dst []float64, from int) (err error) {
	if c.typ.IsFloat() {
		copy(dst, c.floats[from:])
		return nil
	}
	for i := range dst {
		if c.typ == String {
			dst[i], err = numberIn(c.texts.at(c.codes[from+i]))
		} else {
			dst[i], err = Number(c.At(from + i))
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", from+i+1, err)
		}
	}
	return nil
}

// share returns a column with the same cells, without a copy.
func (c *Column) share() *Column {
	c.users = cmp.Or(c.users, new(1))
	*c.users++
	return new(*c)
}

func (c *Column) own() {
	if c.users != nil && *c.users > 1 {
		c.codes, c.floats, c.ints, c.missing = slices.Clone(c.codes), slices.Clone(c.floats), slices.Clone(c.ints), slices.Clone(c.missing)
	}
	c.release()
}

func (c *Column) release() {
	if c.users != nil {
		*c.users--
		c.users = nil
	}
}

// Append adds a cell. The column takes a wider type if it must, and String if nothing else holds all its cells.
func (c *Column) Append(cell Cell) {
	switch c.own(); c.Type() {
	case String:
		c.codes = append(c.codes, missingCode)
	case Float32, Float64:
		c.floats = append(c.floats, math.NaN())
	default:
		c.ints, c.missing = append(c.ints, 0), append(c.missing, true)
	}
	if cell != nil {
		c.store(c.Len()-1, c.widenFor(cell))
	}
}

// AppendFloats adds so many cells to a column of floats, and returns them to be set. NaN is missing.
func (c *Column) AppendFloats(count int) []float64 {
	c.own()
	c.floats = append(c.floats, make([]float64, count)...)
	return c.floats[len(c.floats)-count:]
}

// AppendText adds a cell to a column of strings, with a copy of the text. Empty text is missing.
func (c *Column) AppendText(text []byte) {
	code := missingCode
	if len(text) > 0 {
		code = c.texts.addBytes(text)
	}
	c.codes = append(c.codes, code)
}

// Set replaces a cell by one that is converted to the column's type. If that would change its value, the type gives way.
func (c *Column) Set(i int, cell Cell) {
	c.own()
	converted, err := convert(cell, c.Type())
	s, isText := cell.(string)
	isID := isText && converted != nil && c.typ != String && typeOfText(s) == String
	if err != nil || isID || c.typ == untyped || c.typ == Float32 && !isText {
		converted = c.widenFor(cell)
	}
	c.store(i, converted)
}

func (c *Column) store(i int, cell Cell) {
	switch c.Type() {
	case String:
		if c.codes[i] = missingCode; cell != nil {
			c.codes[i] = c.texts.add(cell.(string))
		}
	case Float32, Float64:
		c.floats[i], _ = Number(cell)
	default:
		if c.ints[i], _ = cell.(int64); cell == true {
			c.ints[i] = 1
		}
		c.missing[i] = cell == nil
	}
}

// widenFor gives the column a type that holds a cell exactly, and returns the cell in that type.
func (c *Column) widenFor(cell Cell) Cell {
	t := TypeOf(cell)
	switch x, _ := cell.(float64); {
	case cell == nil || t == c.typ:
		return cell
	case c.typ == Float32 && t == Float64 && (isShort(x) || float64(float32(x)) == x || math.IsNaN(x)):
		return cell
	case c.typ == Int32 && t == Int64 && cell == int64(int32(cell.(int64))):
		return cell
	}
	for _, wider := range []Type{common(c.typ, t), String} {
		if converted, err := convert(cell, wider); err == nil && c.become(wider) {
			return converted
		}
	}
	panic("every cell has a text")
}

// common returns the type for cells of two types.
func common(a, b Type) Type {
	switch {
	case a == b || min(a, b) == untyped:
		return max(a, b)
	case min(a, b) == Boolean:
		return String
	case max(a, b) == Float32:
		return Float64
	}
	return max(a, b)
}

// become changes the type of the column, unless some cell does not fit it.
func (c *Column) become(t Type) bool {
	converted, err := c.As(t)
	if err == nil && c.typ != t {
		*c = *converted
	}
	return err == nil
}

// As returns the column with its cells converted.
func (c *Column) As(t Type) (*Column, error) {
	if c.typ == t {
		return c, nil
	}
	out := NewColumn(c.Name, t)
	for i := range c.Len() {
		cell, err := convert(c.At(i), t)
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", i+1, err)
		}
		if cell != nil && t == String {
			cell = c.Text(i)
		}
		out.Append(cell)
	}
	return out, nil
}

// Take returns a column of the cells in those rows.
func (c *Column) Take(rows []int) *Column {
	out := NewColumn(c.Name, c.typ)
	for _, i := range rows {
		out.Append(c.At(i))
	}
	return out
}

// Reserve makes room for the column to grow by a factor.
func (c *Column) Reserve(factor float64) {
	c.codes = grown(c.codes, factor)
	c.texts.reserve(factor)
}

func grown[T any](s []T, factor float64) []T { return slices.Grow(s, int(float64(len(s))*(factor-1))) }
