package framefile

import (
	"errors"
	"io"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/datafile/array"
)

const secondsPerDay = 24 * 60 * 60

func readParquet(content array.Section, o Options) (*frame.Frame, error) {
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, array.Damaged(err)
	}
	var groups []*columnGroup
	limit := o.Limit()
	elements := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e format.SchemaElement) bool { return !e.Type.Valid })
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		if i := slices.Index(path, "list"); leaf.MaxRepetitionLevel > 0 && i > 0 { // then comes the name of its items
			path = slices.Delete(slices.Clone(path), i, min(i+2, len(path)))
		}
		name := strings.Join(path, ".")
		t, cellOf := parquetCells(leaf.Node.Type(), elements[leaf.ColumnIndex].LogicalType.Value)
		if cellOf == nil {
			return nil, errColumnType(name, leaf.Node.Type())
		} else if leaf.MaxRepetitionLevel > 1 {
			return nil, errColumnType(name, "list of lists")
		}
		g := newColumnGroup(name, t, leaf.MaxRepetitionLevel > 0)
		for _, rows := range file.RowGroups() {
			if err := readChunk(rows.ColumnChunks()[leaf.ColumnIndex], g, cellOf, limit); err != nil {
				return nil, err
			}
		}
		groups, limit = append(groups, g), limit.Holding(int64(frame.Of(g.columns...).Bytes()))
	}
	return joinGroups(groups, int(file.NumRows()))
}

func readChunk(chunk parquet.ColumnChunk, g *columnGroup, cellOf func(parquet.Value) frame.Cell, limit array.Limit) error {
	values := parquet.NewColumnChunkValueReader(chunk)
	defer values.Close()
	buffer := make([]parquet.Value, 1024)
	var row []frame.Cell
	endRow := func() (err error) {
		if len(row) == 1 && row[0] == nil { // a null, or an empty list
			err = g.add(nil, limit)
		} else if len(row) > 0 {
			err = g.add(row, limit)
		}
		row = row[:0]
		return err
	}
	for {
		n, err := values.ReadValues(buffer)
		for _, v := range buffer[:n] {
			if v.RepetitionLevel() == 0 {
				if err := endRow(); err != nil {
					return err
				}
			}
			if row = append(row, nil); !v.IsNull() {
				row[len(row)-1] = cellOf(v)
			}
		}
		if errors.Is(err, io.EOF) {
			return endRow()
		} else if err != nil {
			return array.Damaged(err)
		}
	}
}

// parquetCells returns the type of a column and how to read its values, or nil if a frame cannot hold them.
// The library's type leaves out some logical types, and an old file has only the converted ones that the library knows.
func parquetCells(t parquet.Type, logical format.LogicalTypeValue) (frame.Type, func(parquet.Value) frame.Cell) {
	if logical == nil && t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch l := logical.(type) {
	case *format.DecimalType:
		return frame.Int64, func(v parquet.Value) frame.Cell { return parquetDecimal(v, int(l.Scale)) }
	case *format.DateType:
		return frame.String, func(v parquet.Value) frame.Cell {
			return time.Unix(signed(v)*secondsPerDay, 0).UTC().Format(time.DateOnly)
		}
	case *format.TimestampType:
		return frame.String, func(v parquet.Value) frame.Cell {
			return frame.Time(sinceEpoch(v.Int64(), l.Unit.Value.Duration()), l.IsAdjustedToUTC)
		}
	case *format.TimeType:
		return frame.String, func(v parquet.Value) frame.Cell { return timeOfDay(sinceEpoch(v.Int64(), l.Unit.Value.Duration())) }
	case *format.UUIDType:
		return frame.String, func(v parquet.Value) frame.Cell { return uuid.UUID(v.ByteArray()).String() }
	case *format.Float16Type:
		return frame.Float32, func(v parquet.Value) frame.Cell {
			return float64(float16.Frombits(uint16(v.ByteArray()[0]) | uint16(v.ByteArray()[1])<<8).Float32())
		}
	case *format.IntType:
		if !l.IsSigned && l.BitWidth == 32 {
			return frame.Int64, func(v parquet.Value) frame.Cell { return int64(v.Uint32()) }
		} else if !l.IsSigned && l.BitWidth == 64 {
			return frame.Int64, func(v parquet.Value) frame.Cell { return unsignedCell(v.Uint64()) }
		}
	case *format.NullType:
		return frame.String, func(parquet.Value) frame.Cell { return nil }
	}
	return physicalCells(t.Kind())
}

func physicalCells(kind parquet.Kind) (frame.Type, func(parquet.Value) frame.Cell) {
	switch kind {
	case parquet.Boolean:
		return frame.Boolean, func(v parquet.Value) frame.Cell { return v.Boolean() }
	case parquet.Int32:
		return frame.Int32, func(v parquet.Value) frame.Cell { return int64(v.Int32()) }
	case parquet.Int64:
		return frame.Int64, func(v parquet.Value) frame.Cell { return v.Int64() }
	case parquet.Float:
		return frame.Float32, func(v parquet.Value) frame.Cell { return float64(v.Float()) }
	case parquet.Double:
		return frame.Float64, func(v parquet.Value) frame.Cell { return v.Double() }
	case parquet.ByteArray, parquet.FixedLenByteArray:
		return frame.String, func(v parquet.Value) frame.Cell { return string(v.ByteArray()) }
	case parquet.Int96: // Spark's timestamps: nanoseconds, and a Julian day
		return frame.String, func(v parquet.Value) frame.Cell {
			const julianEpoch = 2_440_588
			words := v.Int96()
			return frame.Time(time.Unix((int64(words[2])-julianEpoch)*secondsPerDay, int64(words[1])<<32|int64(words[0])), false)
		}
	}
	return frame.String, nil
}

// signed returns an integer of either width.
func signed(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func parquetDecimal(v parquet.Value, scale int) frame.Cell {
	digits := big.NewInt(signed(v))
	if v.Kind() != parquet.Int32 && v.Kind() != parquet.Int64 { // then it is big-endian, in two's complement
		if b := v.ByteArray(); digits.SetBytes(b).Bit(max(8*len(b), 1)-1) == 1 {
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	const mostDigits = 100
	scale = min(max(scale, 0), mostDigits)
	return frame.Decimal(new(big.Rat).SetFrac(digits, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale))
}

func sinceEpoch(count int64, unit time.Duration) time.Time {
	perSecond := int64(time.Second / unit)
	return time.Unix(count/perSecond, count%perSecond*int64(unit))
}

func timeOfDay(t time.Time) string { return t.UTC().Format("15:04:05.999999999") }

// orderedGroup keeps the order of its columns, which a parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	places map[string]int
}

func (g orderedGroup) Fields() []parquet.Field {
	return slices.SortedFunc(slices.Values(g.Group.Fields()), func(a, b parquet.Field) int { return g.places[a.Name()] - g.places[b.Name()] })
}

func writeParquet(w io.Writer, f *frame.Frame, _ Options) error {
	nodes := map[frame.Type]parquet.Node{
		frame.Boolean: parquet.Leaf(parquet.BooleanType), frame.Int32: parquet.Int(32), frame.Int64: parquet.Int(64),
		frame.Float32: parquet.Leaf(parquet.FloatType), frame.Float64: parquet.Leaf(parquet.DoubleType), frame.String: parquet.String(),
	}
	root := orderedGroup{parquet.Group{}, map[string]int{}}
	for j, c := range f.Columns {
		root.Group[f.Name(j)], root.places[f.Name(j)] = parquet.Optional(nodes[c.Type()]), j
	}
	const groupCells = 8 << 20 // what the writer holds at a time
	out := parquet.NewWriter(w, parquet.NewSchema("frame", root), parquet.Compression(&parquet.Snappy),
		parquet.MaxRowsPerRowGroup(int64(groupCells/(len(f.Columns)+1)+1)))
	rows := []parquet.Row{make(parquet.Row, len(f.Columns))}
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
