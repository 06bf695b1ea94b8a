package framefile

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/format"
	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/tensor"
)

// IsColumnar reports whether the options or the extension name Parquet, Arrow or JSON Lines.
func IsColumnar(path string, o datafile.Options) bool {
	name := cmp.Or(o.Format, format.ExtensionOf(path))
	return name != "binary" && slices.Contains([]*fileFormat{parquetFormat, arrowFormat, jsonlFormat}, named(name))
}

// HoldsArrays reports whether the arrays at a path are columns of a table, which package datafile does not read.
func HoldsArrays(path string, o datafile.Options) bool {
	if m, found, err := o.Metadata(path); found && err == nil && named(m.Format) != nil && named(format.ExtensionOf(path)) == nil {
		o.Format = cmp.Or(o.Format, m.Format)
	}
	return IsColumnar(path, o) || IsFolder(path, o)
}

// keysOf returns the key of each column, which for the items of a list is the list's name.
func keysOf(f *frame.Frame) []string {
	keys := f.Names()
	for j, name := range keys {
		if list, isFirst := strings.CutSuffix(name, "_0"); isFirst {
			for k := j; k < len(keys) && keys[k] == list+"_"+strconv.Itoa(k-j); k++ {
				keys[k] = list
			}
		}
	}
	return keys
}

// List describes the columns of a table as arrays.
func List(path string, o datafile.Options) ([]datafile.Info, error) {
	f, err := Read(path, Options{Options: o})
	if err != nil {
		return nil, err
	}
	types := map[frame.Type]tensor.Type{
		frame.Boolean: tensor.Bool, frame.Int32: tensor.Int32, frame.Int64: tensor.Int64,
		frame.Float32: tensor.Float32, frame.Float64: tensor.Float64, frame.String: tensor.String,
	}
	infos := []datafile.Info{}
	for j, key := range keysOf(f) {
		if last := len(infos) - 1; last >= 0 && infos[last].Key == key {
			infos[last].Shape = []int{f.Rows, append(infos[last].Shape, 1)[1] + 1}
		} else {
			infos = append(infos, datafile.Info{Key: key, DType: array.DTypeOf(types[f.Columns[j].Type()]), Shape: []int{f.Rows}})
		}
	}
	return infos, nil
}

// ReadArray reads an array from a table, or else from any data file.
func ReadArray(files *datafile.Cache, path string, o datafile.Options) (datafile.Array, error) {
	if HoldsArrays(path, o) {
		return readColumns(path, o)
	}
	return files.Read(path, o)
}

// readColumns reads a table as a matrix of the type o.As, or of f64. With a key it reads that column alone.
func readColumns(path string, o datafile.Options) (datafile.Array, error) {
	reading := Options{Options: o}
	if o.Key != "" {
		reading.Cols = 0
	}
	f, err := Read(path, reading)
	if err != nil {
		return datafile.Array{}, err
	}
	m, _, _ := o.Metadata(trimSlash(path)) // Read has checked it
	return ArrayOf(f, path, cmp.Or(o.Format, m.Format, format.ExtensionOf(trimSlash(path))), o)
}

// ArrayOf returns a frame that was read from a path in some format as a matrix, as [ReadArray] does.
func ArrayOf(whole *frame.Frame, path, formatName string, o datafile.Options) (datafile.Array, error) {
	f, cols, in := &frame.Frame{Rows: whole.Rows, Columns: slices.Clone(whole.Columns)}, o.Cols, named(formatName)
	if keys, names := keysOf(f), f.Names(); o.Key != "" {
		var picked []*frame.Column
		for j, c := range f.Columns {
			if keys[j] == o.Key || names[j] == o.Key {
				picked = append(picked, c)
			}
		}
		if f.Columns = picked; picked == nil || cols > 0 && cols != len(picked) {
			return datafile.Array{}, fileerr.At(path, array.Invalid("it has %d columns of the name %.200q%s", len(picked), o.Key, suggest.Hint(o.Key, keys)))
		}
	} else { // pandas' labels of the rows are left out of a matrix, as they are in CSV
		f.Columns = slices.DeleteFunc(f.Columns, func(c *frame.Column) bool { return c.Name == "__index_level_0__" })
	}
	if err := o.Limit().Holding(int64(f.Bytes())).Check(int64(f.Rows)*int64(len(f.Columns)), 16); err != nil {
		return datafile.Array{}, fileerr.At(path, err)
	}
	t, err := toTensor(f, o.As, scalar.Choose(in == ijvFormat || in == csvFormat && o.Script && o.NAStrings == nil, 0, math.NaN()))
	if err != nil {
		return datafile.Array{}, fileerr.At(path, err)
	}
	return datafile.Array{Key: o.Key, Tensor: t, Shape: t.Shape(), FromText: true}, nil
}

// toTensor gives missing floats the value absent. Integers do not pass through floats.
func toTensor(f *frame.Frame, as tensor.Type, absent float64) (tensor.Tensor, error) {
	rows, cols := f.Rows, len(f.Columns)
	if as == tensor.String {
		var texts []string
		for i := range rows {
			texts = append(texts, f.Texts(i)...)
		}
		return tensor.Shaped(texts, rows, cols), nil
	}
	if as.IsInteger() {
		return toIntegers(f, as)
	}
	cells := make([]float64, rows*cols)
	err := f.ToMatrix(cells)
	for k := 0; k < len(cells) && !math.IsNaN(absent); k++ {
		if math.IsNaN(cells[k]) && f.Columns[k%cols].IsMissing(k/cols) {
			cells[k] = absent
		}
	}
	return tensor.Of(cells, rows, cols).Convert(scalar.Choose(as.IsFloat() || as == tensor.Bool, as, tensor.Float64)), err
}

func toIntegers(f *frame.Frame, as tensor.Type) (tensor.Tensor, error) {
	cells := make([]int64, f.Rows*len(f.Columns))
	for j, c := range f.Columns {
		whole, err := c.As(frame.Int64)
		for i := 0; i < f.Rows && err == nil; i++ {
			n, ok := whole.At(i).(int64)
			if cells[i*len(f.Columns)+j] = n; !ok || !array.Holds(as, n) {
				err = array.Invalid("row %d: %q is no %v", i+1, c.Text(i), as)
			}
		}
		if err != nil {
			return tensor.Tensor{}, f.InColumn(j, err)
		}
	}
	return tensor.Shaped(cells, f.Rows, len(f.Columns)).Convert(as), nil
}

// StageArrays adds to a batch a table with arrays side by side. One of a single column goes by its name, and the columns
// of a wider one are NAME_0, NAME_1 and so on.
func StageArrays(b *atomicfile.Batch, path string, o datafile.Options, arrays ...datafile.Array) error {
	f, err := FromArrays(arrays)
	if err != nil {
		return format.CannotWrite(path, err)
	}
	o.DataType = "matrix"
	return Stage(b, path, Options{Options: o}, f)
}

// FromArrays returns the frame that [StageArrays] writes.
func FromArrays(arrays []datafile.Array) (*frame.Frame, error) {
	f := &frame.Frame{Rows: arrays[0].Tensor.Rows()}
	for _, a := range arrays {
		t, name := a.Tensor.Dense(), cmp.Or(a.Key, a.Name)
		if t.Rows() != f.Rows {
			return nil, array.Invalid("a table needs equally many rows, but %.200q has %d and %.200q has %d", arrays[0].Name, f.Rows, name, t.Rows())
		}
		typ, cellAt := cellsOf(t)
		for j := range t.Cols() {
			c := frame.NewColumn(scalar.Choose(t.Cols() == 1 || name == "", name, name+"_"+strconv.Itoa(j)), typ)
			for i := range f.Rows {
				c.Append(cellAt(i*t.Cols() + j))
			}
			f.Columns = append(f.Columns, c)
		}
	}
	return f, nil
}

func cellsOf(t tensor.Tensor) (frame.Type, func(k int) frame.Cell) {
	switch elem := t.Type(); {
	case elem == tensor.String:
		return frame.String, func(k int) frame.Cell { return tensor.Cells[string](t)[k] }
	case elem == tensor.Bool:
		return frame.Boolean, func(k int) frame.Cell { return tensor.Cells[bool](t)[k] }
	case elem == tensor.Uint64:
		return frame.Int64, func(k int) frame.Cell { return unsignedCell(tensor.Cells[uint64](t)[k]) }
	case elem.IsFloat():
		cells := t.Convert(tensor.Float64).Float64s()
		return scalar.Choose(elem == tensor.Float64, frame.Float64, frame.Float32), func(k int) frame.Cell { return cells[k] }
	}
	cells := tensor.Cells[int64](t.Convert(tensor.Int64))
	return frame.Int64, func(k int) frame.Cell { return cells[k] }
}
