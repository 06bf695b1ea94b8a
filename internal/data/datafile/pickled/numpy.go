package pickled

import (
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/numpy"
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/pickle"
)

// numpyObject lists what one of NumPy's constructors makes, and reports whether class is one.
func (w *walker) numpyObject(class pickle.Global, o *pickle.Object) bool {
	if !strings.HasPrefix(class.Module, "numpy.") {
		return false
	}
	switch class.Name {
	case "_reconstruct", "_frombuffer":
		state, _ := o.State.(pickle.Tuple)
		if objects, ok := state.At(4).(*pickle.List); ok {
			w.objectArray(objects.Items, state.At(1))
		} else {
			w.add(entryOf(w.numpyView(o)))
		}
	case "scalar": // dtype, cell
		if view, err := w.ndarray(o.Args.At(1), o.Args.At(0), pickle.Tuple{}); err == nil {
			w.addNumber(view.Entry(""))
		}
	default:
		return false
	}
	return true
}

func entryOf(view array.View, err error) (array.Entry, error) {
	if err != nil {
		return array.Entry{}, err
	}
	return view.Entry("")
}

// numpyView returns the view of a NumPy array of numbers.
func (w *walker) numpyView(v any) (view array.View, err error) {
	if view, ok := joblibArray(v).(array.View); ok {
		return view, nil
	}
	o, ok := v.(*pickle.Object)
	if !ok {
		return view, array.Invalid("the description of a NumPy array is damaged")
	}
	if class, _ := o.Class.(pickle.Global); class.Name != "_frombuffer" {
		state, _ := o.State.(pickle.Tuple) // version, shape, dtype, Fortran order, cells
		view, err = w.ndarray(state.At(4), state.At(2), state.At(1))
		if fortran, _ := state.At(3).(bool); fortran || state.At(3) == any(int64(1)) {
			view.Strides = array.ColumnMajor(view.Shape)
		}
		return view, err
	}
	// The arguments are the cells, dtype, shape, order, and for the order K a permutation of the axes.
	view, err = w.ndarray(o.Args.At(0), o.Args.At(1), o.Args.At(2))
	if order, _ := o.Args.At(3).(string); order == "F" {
		view.Strides = array.ColumnMajor(view.Shape)
	} else if axes, ok := sizes(o.Args.At(4)); ok && err == nil {
		return transposed(view, axes)
	}
	return view, err
}

// objectArray searches an array of dtype object, whose items are in row-major order. One of no dimensions is what NumPy
// wraps a dict in, so it adds nothing to the keys. One of plain numbers alone is an array like any other.
func (w *walker) objectArray(items []any, shapeTuple any) {
	shape, _ := sizes(shapeTuple)
	count, err := shape.Cells()
	if err == nil && count == len(items) && count > 0 && w.spend(count) {
		if cells, ok := plainNumbers(items); ok {
			w.add(array.Loaded(array.Array{Shape: shape, Cells: cells}), nil)
			return
		}
	}
	if len(shape) == 0 && len(items) == 1 {
		w.child("", items[0])
	} else {
		w.items(items)
	}
}

// plainNumbers returns Python's ints as Int, or its ints and floats as Float64 if that is exact.
func plainNumbers(items []any) (cells elem.Slice, ok bool) {
	var ints []int
	var floats []float64
	for _, item := range items {
		switch n := item.(type) {
		case int64:
			if int64(int(n)) == n {
				ints = append(ints, int(n))
			}
			if array.FitsFloat(n) {
				floats = append(floats, float64(n))
			}
		case float64:
			floats = append(floats, n)
		default:
			return cells, false
		}
	}
	switch len(items) {
	case len(ints):
		return elem.SliceOf(ints), true
	case len(floats):
		return elem.SliceOf(floats), true
	}
	return cells, false
}

func (w *walker) ndarray(cells, dtype, shape any) (view array.View, err error) {
	if view, err = describeArray(dtype, shape); err == nil {
		view.Storage, err = w.bytes(cells)
	}
	return view, err
}

// describeArray returns a view that lacks its storage.
func describeArray(dtype, shape any) (view array.View, err error) {
	d, hasType := dtype.(*pickle.Object)
	var hasShape bool
	if view.Shape, hasShape = sizes(shape); !hasType || !hasShape {
		return view, array.Invalid("the description of a NumPy array is damaged")
	}
	code, _ := d.Args.At(0).(string)
	state, _ := d.State.(pickle.Tuple)
	order, _ := state.At(1).(string)
	view.DType, view.BigEndian = numpy.DType(code), order == ">"
	return view, nil
}

// transposed permutes the axes of a row-major view.
func transposed(view array.View, axes []int) (array.View, error) {
	stored := view.Shape
	for i, axis := range slices.Sorted(slices.Values(axes)) {
		if axis != i || len(axes) != len(stored) {
			return view, array.Invalid("the order of a NumPy array's axes is damaged")
		}
	}
	view.Shape, view.Strides = make(array.Shape, len(axes)), make([]int, len(axes))
	for i, axis := range axes {
		view.Shape[i] = stored[axis]
		_, view.Strides[i] = stored[axis:].Matrix()
	}
	return view, nil
}

// bytes returns the contents of a bytes object, or of a string by Python 2. Before protocol 3 bytes are pickled as
// calls: of bytes if they are empty, else of _codecs.encode on Latin-1 text.
func (w *walker) bytes(v any) (array.Storage, error) {
	if raw, ok := rawBytes(v); ok {
		return raw, nil
	}
	o, ok := v.(*pickle.Object)
	if ok && len(o.Args) == 0 {
		return w.bytes("")
	}
	if ok && o.Is("_codecs", "encode") {
		if known, ok := w.decoded[o].(latin1); ok {
			return known, nil
		}
		if text, ok := rawBytes(o.Args[0]); ok && w.spend(int(text.Size()>>6)) {
			size, err := io.Copy(io.Discard, latin1{text: text}.reader())
			if err != nil {
				return nil, array.Damaged(err)
			}
			w.decoded[o] = latin1{text, size}
			return latin1{text, size}, nil
		}
	}
	return nil, array.Invalid("the cells of an array are not bytes")
}

func rawBytes(v any) (array.Section, bool) {
	switch v := v.(type) {
	case pickle.Bytes:
		return array.Section(v), true
	case pickle.LongString:
		return array.Section(v), true
	case string:
		return array.NewSection(strings.NewReader(v), 0, int64(len(v))), true
	}
	return array.Section{}, false
}

// latin1 is a storage whose bytes are the characters of a UTF-8 text.
type latin1 struct {
	text array.Section
	size int64
}

func (l latin1) Size() int64 { return l.size }

func (l latin1) Open(offset, _ int64) (io.ReadCloser, error) {
	r := l.reader()
	_, err := io.CopyN(io.Discard, r, offset)
	return io.NopCloser(r), err
}

func (l latin1) reader() io.Reader {
	return transform.NewReader(io.NewSectionReader(l.text, 0, l.text.Size()), charmap.ISO8859_1.NewEncoder())
}
