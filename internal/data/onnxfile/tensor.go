package onnxfile

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/onnxpb"
)

var machineIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// Decode returns the cells of a tensor in row-major order, and its shape, which is empty for a scalar.
// The cells may share memory with t, so whoever changes them must decode t only once. datafile.Wrap makes a
// tensor.Tensor of the results. Errors do not name the tensor.
func Decode(t *onnxpb.Tensor, external Folder) (cells elem.Slice, shape []int, err error) {
	typ, err := ElemType(t.GetDataType())
	if err != nil {
		return cells, nil, err
	}
	shape, count, err := Shape(t.GetDims())
	if err != nil {
		return cells, nil, err
	}
	raw, isExternal := t.GetRawData(), t.GetDataLocation() == onnxpb.Tensor_EXTERNAL
	switch {
	case !isExternal && len(raw) == 0:
		cells, err = fromList(t, typ, count)
		return cells, shape, err
	case typ == elem.String:
		return cells, nil, invalid("strings cannot be stored as raw or external data")
	case isExternal:
		if raw, err = readExternal(t, elem.ByteLen(typ, count), external); err != nil {
			return cells, nil, err
		}
	}
	if len(raw) != elem.ByteLen(typ, count) {
		return cells, nil, invalid("%v of shape %v takes %d bytes, but it has %d", typ, shape, elem.ByteLen(typ, count), len(raw))
	}
	return fromRaw(raw, typ, count), shape, nil
}

// Shape checks the sizes of a tensor, and returns them with their product.
func Shape(dims []int64) (shape []int, count int, err error) {
	if len(dims) > elem.MaxRank {
		return nil, 0, unsupported("it has %d axes; the limit is %d", len(dims), elem.MaxRank)
	}
	shape, count = make([]int, len(dims)), 1
	room := int64(math.MaxInt / elem.String.Size()) // the strides of an empty tensor must not overflow either
	for k, n := range dims {
		if n < 0 {
			return nil, 0, invalid("the shape %v has a negative size", dims)
		}
		if n > room {
			return nil, 0, tooLarge("the shape %v is too large", dims)
		}
		shape[k], count, room = int(n), count*int(n), room/max(n, 1)
	}
	return shape, count, nil
}

// fromRaw returns the cells whose little-endian bytes are raw. It copies them only if it must.
func fromRaw(raw []byte, t elem.Type, count int) elem.Slice {
	isAligned := uintptr(unsafe.Pointer(unsafe.SliceData(raw)))%uintptr(max(t.Size(), 1)) == 0
	isOddBool := t == elem.Bool && slices.ContainsFunc(raw, func(b byte) bool { return b > 1 })
	if count > 0 && isAligned && !isOddBool && !machineIsBigEndian {
		return elem.FromBytes(t, raw).Sub(0, count)
	}
	cells := elem.Make(t, count)
	if t == elem.Bool {
		elem.Convert(cells, elem.SliceOf(raw))
		return cells
	}
	if copy(cells.Bytes(), raw); machineIsBigEndian && t.Size() > 1 {
		for cell := range slices.Chunk(cells.Bytes(), t.Size()) {
			slices.Reverse(cell)
		}
	}
	return cells
}

// fromList returns the cells of a tensor that has no raw data. Each type has its field, which may be of a wider type.
func fromList(t *onnxpb.Tensor, typ elem.Type, count int) (elem.Slice, error) {
	var list elem.Slice
	switch typ {
	case elem.String:
		texts := make([]string, len(t.GetStringData()))
		for i, text := range t.GetStringData() {
			texts[i] = string(text)
		}
		list = elem.SliceOf(texts)
	case elem.Float32:
		list = elem.SliceOf(t.GetFloatData())
	case elem.Float64:
		list = elem.SliceOf(t.GetDoubleData())
	case elem.Int64:
		list = elem.SliceOf(t.GetInt64Data())
	case elem.Uint32, elem.Uint64:
		list = elem.SliceOf(t.GetUint64Data())
	default:
		list = elem.SliceOf(t.GetInt32Data())
	}
	want := count
	if elem.IsPacked(typ) {
		want = elem.ByteLen(typ, count)
	}
	if list.Len != want {
		return list, invalid("%v of shape %v takes %d values, but it lists %d", typ, t.GetDims(), want, list.Len)
	}
	if list.Type == typ && count > 0 {
		return list, nil
	}
	cells := elem.Make(typ, count)
	switch {
	case count == 0:
	case elem.IsPacked(typ): // the list has their bytes
		elem.Convert(elem.SliceOf(cells.Bytes()), list)
	case elem.IsHalf(typ): // the list has their bits
		elem.Convert(elem.FromBytes(elem.Uint16, cells.Bytes()), list)
	default:
		elem.Convert(cells, list)
	}
	return cells, nil
}
