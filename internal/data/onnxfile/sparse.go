package onnxfile

import (
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/onnxpb"
)

// DecodeSparse is [Decode] for a sparse tensor, which it makes dense. That may take maxBytes, or the machine's memory
// if that is 0.
func DecodeSparse(t *onnxpb.SparseTensor, external Folder, maxBytes int64) (cells elem.Slice, shape []int, err error) {
	shape, count, err := Shape(t.GetDims())
	if err != nil {
		return cells, nil, err
	}
	values, valuesShape, err := Decode(t.GetValues(), external)
	if err != nil {
		return cells, nil, err
	}
	if len(valuesShape) != 1 {
		return cells, nil, invalid("the values of a sparse tensor have the shape %v, and must have one axis", valuesShape)
	}
	if limit := orAvailable(maxBytes); int64(elem.ByteLen(values.Type, count)) > limit {
		return cells, nil, tooLarge("a sparse tensor of shape %v needs more than the limit of %d bytes of memory", shape, limit)
	}
	places, err := placesOf(t.GetIndices(), external, values.Len, shape, count)
	if err != nil {
		return cells, nil, err
	}
	cells = elem.Make(values.Type, count)
	for k, at := range places {
		if values.Type == elem.String {
			elem.Cells[string](cells)[at] = elem.Cells[string](values)[k]
		} else {
			elem.Convert(cells.Sub(at, at+1), values.Sub(k, k+1))
		}
	}
	return cells, shape, nil
}

// placesOf returns the row-major position of each of n values. The indices are those positions, or n rows of coordinates.
func placesOf(t *onnxpb.Tensor, external Folder, n int, shape []int, count int) ([]int, error) {
	if t == nil && n == 0 {
		return nil, nil
	}
	indices, indicesShape, err := Decode(t, external)
	switch {
	case err != nil:
		return nil, err
	case !indices.Type.IsInteger():
		return nil, invalid("the indices of a sparse tensor are %v, not integers", indices.Type)
	case slices.Equal(indicesShape, []int{n}):
		shape = []int{count}
	case !slices.Equal(indicesShape, []int{n, len(shape)}):
		return nil, invalid("a sparse tensor of shape %v with %d values cannot have indices of shape %v", shape, n, indicesShape)
	}
	places := make([]int, n)
	for k := range places {
		for axis, size := range shape {
			i := elem.At[int](indices, k*len(shape)+axis)
			if i < 0 || i >= size {
				return nil, invalid("the index %d of a sparse tensor is outside its size %d", i, size)
			}
			places[k] = places[k]*size + i
		}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(places)))) != n {
		return nil, invalid("a sparse tensor lists a cell twice")
	}
	return places, nil
}
