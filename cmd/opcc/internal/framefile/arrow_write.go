package framefile

import (
	"io"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
)

// WriteArrow writes a frame as an Arrow file.
func WriteArrow(w io.Writer, f *frame.Frame) error {
	return writeArrow(w, f, slices.Values([]*frame.Frame{f}), Options{})
}

func writeArrow(w io.Writer, like *frame.Frame, frames iter.Seq[*frame.Frame], _ Options) error {
	types := map[frame.Type]arrow.DataType{
		frame.Boolean: arrow.FixedWidthTypes.Boolean, frame.Int32: arrow.PrimitiveTypes.Int32, frame.Int64: arrow.PrimitiveTypes.Int64,
		frame.Float32: arrow.PrimitiveTypes.Float32, frame.Float64: arrow.PrimitiveTypes.Float64, frame.String: arrow.BinaryTypes.LargeString,
	}
	var fields []arrow.Field
	for j, c := range like.Columns {
		fields = append(fields, arrow.Field{Name: like.Name(j), Type: types[c.Type()], Nullable: true})
	}
	b := arrowarray.NewRecordBuilder(memory.NewGoAllocator(), arrow.NewSchema(fields, nil))
	out, err := ipc.NewFileWriter(w, ipc.WithSchema(b.Schema()))
	if err != nil {
		return err
	}
	const batchRows = 1 << 16
	for f := range frames {
		for from := 0; from < f.Rows && err == nil; from += batchRows {
			for j, c := range f.Columns {
				for i := from; i < min(from+batchRows, f.Rows); i++ {
					appendArrow(b.Field(j), c.At(i))
				}
			}
			err = out.Write(b.NewRecordBatch())
		}
		if err != nil {
			return err
		}
	}
	return out.Close()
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
