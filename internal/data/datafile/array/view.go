package array

import (
	"cmp"
	"io"
	"math"
	"slices"
	"unsafe"
)

// View says where the cells of a dense array lie in a storage.
type View struct {
	Storage   Storage
	Start     int64 // in bytes
	DType     DType
	BigEndian bool
	Shape     Shape
	Strides   []int // in cells; nil for row-major order
}

// ColumnMajor returns the strides of Fortran's order.
func ColumnMajor(shape Shape) []int {
	strides, stride := make([]int, len(shape)), 1
	for i, n := range shape {
		strides[i], stride = stride, stride*n
	}
	return strides
}

// Entry checks that the view lies within its storage, and lists it under key.
func (v View) Entry(key string) (Entry, error) {
	_, _, err := v.axes()
	return Entry{Info: Info{Key: key, DType: v.DType, Shape: v.Shape}, Load: v.Load}, err
}

// Load implements [Entry.Load].
func (v View) Load(as DType, limit Limit) (a Array, err error) {
	a.Shape = v.Shape
	switch {
	case as == Int64 && !v.DType.isFloat():
		a.Cells, err = v.readInts(limit)
	case as == Float32 || as == Lossless && v.DType.single():
		a.Cells, err = Read[float32](v, limit)
	case as == Lossless && (v.DType == Int64 || v.DType == Uint64):
		a.Cells, err = v.readUnrounded(limit)
	default:
		a.Cells, err = Read[float64](v, limit)
	}
	return a, err
}

// axis is a dimension longer than 1, with its strides in the storage and in the result.
type axis struct{ size, from, to int }

// axes returns the dimensions from the largest stride in the storage to the smallest, and the cells that they span.
func (v View) axes() (axes []axis, span int, err error) {
	cells, err := v.Shape.Cells()
	if err != nil || cells == 0 || v.DType.Size() == 0 {
		return nil, 0, err
	}
	if v.Strides != nil && (len(v.Strides) != len(v.Shape) || slices.ContainsFunc(v.Strides, func(s int) bool { return s < 0 })) {
		return nil, 0, Invalid("the strides %v do not fit the shape %v", Shape(v.Strides), v.Shape)
	}
	room, span, to := (v.Storage.Size()-v.Start)/int64(v.DType.Size()), 1, 1
	if v.Start < 0 || room < 1 {
		return nil, 0, v.outside()
	}
	for i, size := range slices.Backward(v.Shape) {
		if size == 1 {
			continue
		}
		a := axis{size, to, to}
		if v.Strides != nil {
			a.from = v.Strides[i]
		}
		if int64(a.from) > (min(room, math.MaxInt)-int64(span))/int64(size-1) {
			return nil, 0, v.outside()
		}
		axes, span, to = append(axes, a), span+(size-1)*a.from, to*size
	}
	slices.SortFunc(axes, func(a, b axis) int { return cmp.Compare(b.from, a.from) })
	return axes, span, nil
}

func (v View) outside() error {
	if v.Strides == nil {
		return Invalid("the file is cut short or damaged: %s of shape %v does not fit in the %d bytes that are there",
			v.DType, v.Shape, max(v.Storage.Size()-v.Start, 0))
	}
	return Invalid("the file is cut short or damaged: %s of shape %v with strides %v, from byte %d, reaches outside its %d bytes of storage",
		v.DType, v.Shape, Shape(v.Strides), v.Start, v.Storage.Size())
}

// windowCells is how much of a storage is in memory at a time.
const windowCells = 16 << 10

// Read returns the cells of a view in row-major order. It goes through the storage once, front to back, so it needs
// memory for the result alone, unless the view's rows overlap.
func Read[T Number | int64](v View, limit Limit) ([]T, error) {
	if v.DType.Size() == 0 {
		return nil, Unsupported("its type is %.40s; opcc reads booleans, integers and floats of 16 to 64 bits", v.DType)
	}
	axes, span, err := v.axes()
	if err != nil || span == 0 {
		return []T{}, err
	}
	cells, _ := v.Shape.Cells()
	held, size := min(span, windowCells), int(unsafe.Sizeof(T(0)))
	if err := limit.checkUnbacked(int64(cells), int64(span), size); err != nil {
		return nil, err
	}
	if overlaps(axes) {
		held = span
		if err := limit.Check(int64(cells)+int64(span), size+v.DType.Size()); err != nil {
			return nil, err
		}
	}
	r, err := v.Storage.Open(v.Start, int64(span)*int64(v.DType.Size()))
	if err != nil {
		return nil, err
	}
	w := window[T]{view: v, r: r, span: span, raw: make([]byte, held*v.DType.Size()), cells: make([]T, 0, held)}
	out := make([]T, cells)
	if len(axes) == 0 {
		axes = []axis{{1, 1, 1}}
	}
	if err := w.gather(out, axes, 0); err != nil {
		return nil, Damaged(err)
	}
	return out, r.Close()
}

// overlaps reports whether going along the axes in order ever steps back in the storage.
func overlaps(axes []axis) bool {
	reach := 0
	for _, a := range slices.Backward(axes) {
		if a.from < reach {
			return true
		}
		reach += (a.size - 1) * a.from
	}
	return false
}

// window slides forward over a storage.
type window[T Number | int64] struct {
	view  View
	r     io.Reader
	span  int
	raw   []byte
	cells []T
	first int // the position of cells[0]
}

func (w *window[T]) gather(out []T, axes []axis, from int) error {
	a := axes[0]
	for i := 0; i < a.size; {
		at := from + i*a.from
		switch {
		case len(axes) > 1:
			if err := w.gather(out[i*a.to:], axes[1:], at); err != nil {
				return err
			}
			i++
		case at >= w.first+len(w.cells):
			if err := w.slide(); err != nil {
				return err
			}
		case a.from == 1 && a.to == 1:
			i += copy(out[i:a.size], w.cells[at-w.first:])
		default:
			out[i*a.to] = w.cells[at-w.first]
			i++
		}
	}
	return nil
}

func (w *window[T]) slide() error {
	w.first += len(w.cells)
	w.cells = w.cells[:min(cap(w.cells), w.span-w.first)]
	raw := w.raw[:len(w.cells)*w.view.DType.Size()]
	if _, err := io.ReadFull(w.r, raw); err != nil {
		return err
	}
	if w.view.BigEndian {
		swapBytes(raw, w.view.DType.Size())
	}
	decode(w.cells, raw, w.view.DType)
	return nil
}
