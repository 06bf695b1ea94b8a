package array

import (
	"bytes"
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
)

// HasRows reports whether [View.LoadRows] can read a range of the first axis without going through all the rest.
func (v View) HasRows() bool {
	_, isPlain := v.Storage.(Section)
	return isPlain && len(v.Shape) > 0 && v.DType.Size() > 0 && (v.Strides == nil || slices.Equal(v.Strides, ColumnMajor(v.Shape)))
}

// LoadRows is [View.Load] for a range of the first axis. It reads into the buffer, which it replaces if that is too
// small, and the cells stay there if they need no conversion.
func (v View) LoadRows(first, count int, as elem.Type, buffer *[]byte, limit Limit) (Array, error) {
	rows, cols := v.Shape.Matrix()
	size, runs, stored := v.DType.Size(), 1, v.DType.Type()
	if err := limit.Check(int64(count)*int64(cols), size); err != nil {
		return Array{}, err
	}
	if cap(*buffer) < count*cols*size {
		*buffer = elem.Make(stored, count*cols).Bytes()
	}
	part, raw := v, (*buffer)[:count*cols*size]
	part.Start, part.Shape = 0, slices.Concat(Shape{count}, v.Shape[1:])
	if v.Strides != nil { // each column is a run of its own
		runs, cols, part.Strides = cols, 1, ColumnMajor(part.Shape)
	}
	for run, length := 0, count*cols*size; run < runs && length > 0; run++ {
		at := v.Start + (int64(run)*int64(rows)+int64(first))*int64(cols*size)
		if n, err := v.Storage.(Section).ReadAt(raw[run*length:][:length], at); n < length {
			return Array{}, Damaged(err)
		}
	}
	if as == stored && as != elem.Bool && v.Strides == nil && v.BigEndian == machineIsBigEndian {
		return Array{Shape: part.Shape, Cells: elem.FromBytes(stored, raw)}, nil
	}
	part.Storage = NewSection(bytes.NewReader(raw), 0, int64(len(raw)))
	return part.Load(as, limit)
}
