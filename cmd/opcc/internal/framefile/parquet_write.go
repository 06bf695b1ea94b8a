package framefile

import (
	"io"
	"iter"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
)

// orderedGroup keeps the order of its columns, which a parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	places map[string]int
}

func (g orderedGroup) Fields() []parquet.Field {
	return slices.SortedFunc(slices.Values(g.Group.Fields()), func(a, b parquet.Field) int { return g.places[a.Name()] - g.places[b.Name()] })
}

func writeParquet(w io.Writer, like *frame.Frame, frames iter.Seq[*frame.Frame], o Options) error {
	nodes := map[frame.Type]parquet.Node{
		frame.Boolean: parquet.Leaf(parquet.BooleanType), frame.Int32: parquet.Int(32), frame.Int64: parquet.Int(64),
		frame.Float32: parquet.Leaf(parquet.FloatType), frame.Float64: parquet.Leaf(parquet.DoubleType), frame.String: parquet.String(),
	}
	root := orderedGroup{parquet.Group{}, map[string]int{}}
	for j, c := range like.Columns {
		root.Group[like.Name(j)], root.places[like.Name(j)] = parquet.Optional(nodes[c.Type()]), j
	}
	groupCells := min(8<<20, o.Limit().Bytes/128) // what the writer holds at a time
	out := parquet.NewWriter(w, parquet.NewSchema("frame", root), parquet.Compression(&parquet.Snappy),
		parquet.MaxRowsPerRowGroup(groupCells/int64(len(like.Columns)+1)+1))
	rows := []parquet.Row{make(parquet.Row, len(like.Columns))}
	for f := range frames {
		for i := range f.Rows {
			for j, c := range f.Columns {
				if rows[0][j] = parquet.NullValue().Level(0, 0, j); !c.IsMissing(i) {
					rows[0][j] = parquetValue(c.At(i), c.Type()).Level(0, 1, j)
				}
			}
			if _, err := out.WriteRows(rows); err != nil {
				return err
			}
		}
	}
	return out.Close()
}

func parquetValue(cell frame.Cell, t frame.Type) parquet.Value {
	switch t {
	case frame.Int32:
		return parquet.Int32Value(int32(cell.(int64)))
	case frame.Float32:
		return parquet.FloatValue(float32(cell.(float64)))
	}
	return parquet.ValueOf(cell)
}
