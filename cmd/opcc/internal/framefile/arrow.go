package framefile

import (
	"cmp"
	"io"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/datafile/array"
)

const arrowMagic = "ARROW1"

// boundedAllocator refuses the buffers that a damaged size asks for.
type boundedAllocator struct {
	memory.Allocator
	limit array.Limit
}

func (a boundedAllocator) Allocate(size int) []byte {
	if err := a.limit.Check(int64(size), 2); err != nil {
		panic(err)
	}
	return a.Allocator.Allocate(size)
}

// batchReader reads either form of Arrow IPC, the file or the stream.
type batchReader interface {
	Schema() *arrow.Schema
	Read() (arrow.RecordBatch, error)
}

func readArrow(content array.Section, o Options) (f *frame.Frame, err error) {
	var r batchReader
	limit := o.Limit()
	if bounded := ipc.WithAllocator(boundedAllocator{memory.NewGoAllocator(), limit}); content.HasPrefix(arrowMagic) {
		r, err = ipc.NewFileReader(content, bounded)
	} else {
		r, err = ipc.NewReader(array.NewSection(content, 0, content.Size()), bounded)
	}
	if err != nil {
		return nil, array.Damaged(err)
	}
	var groups []*columnGroup
	for _, field := range r.Schema().Fields() {
		items := field.Type
		list, isList := items.(arrow.ListLikeType)
		if isList {
			items = list.Elem()
		}
		t, ok := arrowType(items)
		if !ok {
			return nil, errColumnType(field.Name, field.Type)
		}
		groups = append(groups, newColumnGroup(field.Name, t, isList))
	}
	for rows := 0; ; {
		batch, err := r.Read()
		if err == io.EOF { //nolint:errorlint // one that is wrapped means a file that is cut short
			return joinGroups(groups, rows)
		} else if err != nil {
			return nil, array.Damaged(err)
		}
		for j, g := range groups {
			if err := readArrowColumn(batch.Column(j), g, limit); err != nil {
				return nil, err
			}
		}
		rows += int(batch.NumRows())
	}
}

func readArrowColumn(a arrow.Array, g *columnGroup, limit array.Limit) (err error) {
	var row []frame.Cell
	list, isList := a.(arrowarray.ListLike)
	for i := 0; i < a.Len() && err == nil; i++ {
		if row = row[:0]; !isList {
			row = append(row, arrowCell(a, i))
		} else if list.IsValid(i) {
			for k, end := list.ValueOffsets(i); k < end; k++ {
				row = append(row, arrowCell(list.ListValues(), int(k)))
			}
		}
		err = g.add(row, limit)
	}
	return err
}

func arrowType(t arrow.DataType) (_ frame.Type, ok bool) {
	switch t.ID() {
	case arrow.DICTIONARY:
		return arrowType(t.(*arrow.DictionaryType).ValueType)
	case arrow.BOOL:
		return frame.Boolean, true
	case arrow.INT8, arrow.UINT8, arrow.INT16, arrow.UINT16, arrow.INT32:
		return frame.Int32, true
	case arrow.UINT32, arrow.INT64, arrow.UINT64, arrow.DURATION, arrow.DECIMAL32, arrow.DECIMAL64, arrow.DECIMAL128, arrow.DECIMAL256:
		return frame.Int64, true
	case arrow.FLOAT16, arrow.FLOAT32:
		return frame.Float32, true
	case arrow.FLOAT64:
		return frame.Float64, true
	}
	return frame.String, !arrow.IsNested(t.ID())
}

func arrowCell(a arrow.Array, i int) frame.Cell {
	if a.IsNull(i) || a.DataType().ID() == arrow.NULL {
		return nil
	}
	switch a := a.(type) {
	case *arrowarray.Dictionary:
		return arrowCell(a.Dictionary(), a.GetValueIndex(i))
	case *arrowarray.Boolean:
		return a.Value(i)
	case *arrowarray.Int64:
		return a.Value(i)
	case *arrowarray.Duration:
		return int64(a.Value(i))
	case *arrowarray.Float16:
		return float64(a.Value(i).Float32())
	case *arrowarray.Float32:
		return float64(a.Value(i))
	case *arrowarray.Float64:
		return a.Value(i)
	case *arrowarray.Timestamp:
		t := a.DataType().(*arrow.TimestampType)
		return frame.Time(sinceEpoch(int64(a.Value(i)), t.Unit.Multiplier()), t.TimeZone != "")
	case *arrowarray.Time32:
		return timeOfDay(sinceEpoch(int64(a.Value(i)), a.DataType().(*arrow.Time32Type).Unit.Multiplier()))
	case *arrowarray.Time64:
		return timeOfDay(sinceEpoch(int64(a.Value(i)), a.DataType().(*arrow.Time64Type).Unit.Multiplier()))
	case *arrowarray.Date32:
		return a.Value(i).ToTime().Format(time.DateOnly)
	case *arrowarray.Decimal128:
		return frame.Decimal(a.Value(i).ToString(a.DataType().(arrow.DecimalType).GetScale()))
	case interface{ Value(int) []byte }:
		return string(a.Value(i))
	}
	if arrow.IsInteger(a.DataType().ID()) || arrow.IsDecimal(a.DataType().ID()) {
		return frame.Decimal(a.ValueStr(i))
	}
	return a.ValueStr(i)
}

func writeArrow(w io.Writer, f *frame.Frame, _ Options) error {
	types := map[frame.Type]arrow.DataType{
		frame.Boolean: arrow.FixedWidthTypes.Boolean, frame.Int32: arrow.PrimitiveTypes.Int32, frame.Int64: arrow.PrimitiveTypes.Int64,
		frame.Float32: arrow.PrimitiveTypes.Float32, frame.Float64: arrow.PrimitiveTypes.Float64, frame.String: arrow.BinaryTypes.LargeString,
	}
	var fields []arrow.Field
	for j, c := range f.Columns {
		fields = append(fields, arrow.Field{Name: f.Name(j), Type: types[c.Type()], Nullable: true})
	}
	b := arrowarray.NewRecordBuilder(memory.NewGoAllocator(), arrow.NewSchema(fields, nil))
	out, err := ipc.NewFileWriter(w, ipc.WithSchema(b.Schema()))
	if err != nil {
		return err
	}
	const batchRows = 1 << 16
	for from := 0; from < f.Rows && err == nil; from += batchRows {
		for j, c := range f.Columns {
			for i := from; i < min(from+batchRows, f.Rows); i++ {
				appendArrow(b.Field(j), c.At(i))
			}
		}
		err = out.Write(b.NewRecordBatch())
	}
	return cmp.Or(err, out.Close())
}

func appendArrow(b arrowarray.Builder, cell frame.Cell) {
	if cell == nil {
		b.AppendNull()
		return
	}
	switch b := b.(type) {
	case *arrowarray.BooleanBuilder:
		b.Append(cell.(bool))
	case *arrowarray.Int32Builder:
		b.Append(int32(cell.(int64)))
	case *arrowarray.Int64Builder:
		b.Append(cell.(int64))
	case *arrowarray.Float32Builder:
		b.Append(float32(cell.(float64)))
	case *arrowarray.Float64Builder:
		b.Append(cell.(float64))
	case *arrowarray.LargeStringBuilder:
		b.Append(cell.(string))
	}
}
