package framefile

import (
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/datafile/array"
)

// columnGroup is what a column of Parquet or Arrow becomes: one column, or for lists, NAME_0, NAME_1 and so on.
type columnGroup struct {
	name    string
	typ     frame.Type
	isList  bool
	columns []*frame.Column
	rows    int
}

// restart empties the group for the next batch of rows. A list keeps its length.
func (g *columnGroup) restart() {
	earlier := g.columns
	if g.columns, g.rows = nil, 0; !g.isList {
		earlier = []*frame.Column{{Name: g.name}}
	}
	for _, c := range earlier {
		g.columns = append(g.columns, frame.NewColumn(c.Name, g.typ))
	}
}

// add adds a row. One without cells is missing in every column.
func (g *columnGroup) add(cells []frame.Cell, limit array.Limit) error {
	if g.columns == nil || g.rows%1024 == 0 {
		if err := limit.Check(int64(g.rows+1)*int64(max(len(cells), len(g.columns))), 8); err != nil {
			return err
		}
	}
	if g.columns == nil {
		for j := range cells {
			c, _ := missingColumn(g.name+"_"+strconv.Itoa(j), g.rows).As(g.typ) // missing cells fit any type
			g.columns = append(g.columns, c)
		}
	}
	if g.rows++; len(cells) != len(g.columns) && len(cells) > 0 {
		return array.Invalid("column %.40q, row %d: the list has %d items, but those above have %d", g.name, g.rows, len(cells), len(g.columns))
	}
	for j, c := range g.columns {
		var cell frame.Cell
		if len(cells) > 0 {
			cell = cells[j]
		}
		if s, isText := cell.(string); isText && !utf8.ValidString(s) {
			return array.Unsupported("column %.40q, row %d: a frame cannot hold binary data", g.name, g.rows)
		}
		c.Append(cell)
	}
	return nil
}

// joinGroups returns the frame of a file's columns.
func joinGroups(groups []*columnGroup, rows int) (*frame.Frame, error) {
	f := &frame.Frame{Rows: rows}
	for _, g := range groups {
		if g.rows != rows {
			return nil, array.Invalid("it is damaged: the column %.40q has %d of %d rows", g.name, g.rows, rows)
		}
		f.Columns = append(f.Columns, g.columns...)
	}
	return f, nil
}

func errColumnType(name string, t any) error {
	return array.Unsupported("the column %.40q has the type %v, which a frame cannot hold", name, t)
}

// unsignedCell keeps a number that no int64 holds as text.
func unsignedCell(n uint64) frame.Cell {
	if n > math.MaxInt64 {
		return strconv.FormatUint(n, 10)
	}
	return int64(n)
}
