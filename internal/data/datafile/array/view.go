package array

import (
	"cmp"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
)

// View says where the cells of a dense array lie in a storage.
type View struct {
	Storage   Storage
	Start     int64 // in bytes
	DType     DType
	BigEndian bool
	Width     int // of a string, in code points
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
	return Entry{Info: Info{Key: key, DType: v.DType, Shape: v.Shape}, Load: v.Load, View: &v}, err
}

// Load implements [Entry.Load].
func (v View) Load(as elem.Type, limit Limit) (a Array, err error) {
	switch a.Shape = v.Shape; {
	case as != elem.String:
		a.Cells, err = v.read(as, limit)
	case v.DType.Type() == elem.String:
		a.Cells, err = v.readStrings(limit)
	default:
		err = Invalid("its type is %.40s, so it cannot be read as strings", v.DType)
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
