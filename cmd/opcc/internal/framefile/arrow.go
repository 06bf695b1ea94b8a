package framefile

import (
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

// batchAllocator refuses the oversized buffers that a damaged file asks for. It reuses the last batch's buffer, which
// saves most of the time that reading takes.
type batchAllocator struct {
	memory.Allocator
	limit array.Limit
	spare []byte
}

func (a *batchAllocator) Allocate(size int) (buffer []byte) {
	if err := a.limit.Check(int64(size), 2); err != nil {
		panic(err)
	}
	if size > cap(a.spare) || size < cap(a.spare)/2 {
		return a.Allocator.Allocate(size)
	}
	buffer, a.spare = a.spare[:size], nil
	return buffer
}

func (a *batchAllocator) Free(buffer []byte) {
	if cap(buffer) > cap(a.spare) {
		a.spare = buffer
	}
}

// batchReader reads either form of Arrow IPC, the file or the stream.
type batchReader interface {
	Schema() *arrow.Schema
	Read() (arrow.RecordBatch, error)
}

// arrowBatches reads the record batches of a file, and holds one at a time.
type arrowBatches struct {
	batchReader
	groups []*columnGroup
	fields []int // of those
	limit  array.Limit
	batch  arrow.RecordBatch
	used   int // of its rows
}

func openArrow(content array.Section, o Options) (_ batches, err error) {
	a := &arrowBatches{limit: o.Limit()}
	if bounded := ipc.WithAllocator(&batchAllocator{Allocator: memory.NewGoAllocator(), limit: a.limit}); content.HasPrefix(arrowMagic) {
		a.batchReader, err = ipc.NewFileReader(content, bounded)
	} else {
		a.batchReader, err = ipc.NewReader(array.NewSection(content, 0, content.Size()), bounded)
	}
	if err != nil {
		return nil, array.Damaged(err)
	}
	for j, field := range a.Schema().Fields() {
		items := field.Type
		list, isList := items.(arrow.ListLikeType)
		if isList {
			items = list.Elem()
		}
		if t, ok := arrowType(items); ok && o.needs(field.Name) {
			a.groups, a.fields = append(a.groups, &columnGroup{name: field.Name, typ: t, isList: isList}), append(a.fields, j)
		} else if o.needs(field.Name) {
			return nil, errColumnType(field.Name, field.Type)
		}
	}
	return a, nil
}

// advance reads the next record batch, and reports whether there is one.
func (a *arrowBatches) advance() (_ bool, err error) {
	a.used = 0
	if a.batch, err = a.Read(); err == io.EOF { //nolint:errorlint // one that is wrapped means a file that is cut short
		a.batch = nil
		return false, nil
	} else if err != nil {
		return false, array.Damaged(err)
	}
	return true, nil
}

func (a *arrowBatches) count() (rows int, _ error) {
	for {
		if more, err := a.advance(); !more {
			return rows, err
		}
		rows += int(a.batch.NumRows())
	}
}

func (a *arrowBatches) skip(int) int { return 0 }

func (a *arrowBatches) next(most int) (*frame.Frame, error) {
	rows := 0
	for _, g := range a.groups {
		g.restart()
	}
	for rows < most {
		if a.batch == nil || a.used == int(a.batch.NumRows()) {
			if more, err := a.advance(); err != nil {
				return nil, err
			} else if !more {
				break
			}
		}
		count := min(most-rows, int(a.batch.NumRows())-a.used)
		if err := a.limit.Check(int64(rows+count), 4*max(len(a.groups), 1)); err != nil { // the least that a cell takes
			return nil, err
		}
		for j, g := range a.groups {
			if err := readArrowColumn(a.batch.Column(a.fields[j]), a.used, a.used+count, g, a.limit); err != nil {
				return nil, err
			}
		}
		rows, a.used = rows+count, a.used+count
	}
	return joinGroups(a.groups, rows)
}

func readArrowColumn(a arrow.Array, from, to int, g *columnGroup, limit array.Limit) (err error) {
	if a.NullN() == 0 && copyFloats(a, from, to, g) {
		return nil
	}
	var row []frame.Cell
	list, isList := a.(arrowarray.ListLike)
	for i := from; i < to && err == nil; i++ {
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

// copyFloats reads a column of plain floats, and reports whether it is one.
func copyFloats(a arrow.Array, from, to int, g *columnGroup) bool {
	switch a := a.(type) {
	case *arrowarray.Float32:
		gatherFloats(g.columns[0].AppendFloats(to-from), a.Float32Values(), nil, from)
	case *arrowarray.Float64:
		gatherFloats(g.columns[0].AppendFloats(to-from), a.Float64Values(), nil, from)
	default:
		return false
	}
	g.rows += to - from
	return true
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
