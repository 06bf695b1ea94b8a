package onnxref

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/tensor"
)

// elemTypes has the type of the tensors that hold each of ONNX's types.
var elemTypes = map[onnxpb.DataType]tensor.Type{
	onnxpb.DataType_FLOAT16: tensor.Float16, onnxpb.DataType_BFLOAT16: tensor.BFloat16,
	onnxpb.DataType_FLOAT: tensor.Float32, onnxpb.DataType_DOUBLE: tensor.Float64,
	onnxpb.DataType_INT4: tensor.Int8, onnxpb.DataType_UINT4: tensor.Uint8,
	onnxpb.DataType_INT8: tensor.Int8, onnxpb.DataType_UINT8: tensor.Uint8,
	onnxpb.DataType_INT16: tensor.Int16, onnxpb.DataType_UINT16: tensor.Uint16,
	onnxpb.DataType_INT32: tensor.Int32, onnxpb.DataType_UINT32: tensor.Uint32,
	onnxpb.DataType_INT64: tensor.Int64, onnxpb.DataType_UINT64: tensor.Uint64,
	onnxpb.DataType_BOOL: tensor.Bool,
}

// Bits returns the width of a number or a bool in a file, or 0 for any other type and for one that opcc lacks.
func Bits(typ onnxpb.DataType) int {
	if typ == onnxpb.DataType_INT4 || typ == onnxpb.DataType_UINT4 {
		return 4
	}
	return 8 * elemTypes[typ].Size()
}

// Decode returns the cells that a message holds itself. A 4-bit cell takes a byte.
func Decode(t *onnxpb.Tensor) (tensor.Tensor, error) {
	shape := ints(t.Dims)
	if t.DataType == onnxpb.DataType_STRING {
		texts := make([]string, len(t.StringData))
		for k, text := range t.StringData {
			texts[k] = string(text)
		}
		out := tensor.Shaped(texts, shape...)
		return out, out.Validate()
	}
	width := Bits(t.DataType)
	if width == 0 {
		return tensor.Tensor{}, fmt.Errorf("no tensor has the type %v", t.DataType)
	}
	memory := append(make([]byte, 0, len(t.RawData)+16), t.RawData...) // aligned, as the smallest blocks are not
	add := func(bits uint64) {
		memory = binary.LittleEndian.AppendUint64(memory, bits)[:len(memory)+max(width/8, 1)]
	}
	for _, x := range t.FloatData {
		add(uint64(math.Float32bits(x)))
	}
	for _, x := range t.DoubleData {
		add(math.Float64bits(x))
	}
	for _, n := range slices.Concat(ints(t.Int32Data), ints(t.Int64Data), ints(t.Uint64Data)) {
		add(uint64(n))
	}
	if width == 4 {
		memory = nibbles(memory, count(shape), t.DataType == onnxpb.DataType_INT4)
	}
	out := tensor.FromBytes(elemTypes[t.DataType], memory, shape...)
	return out, out.Validate()
}

func nibbles(packed []byte, n int, signed bool) []byte {
	cells := make([]byte, min(n, 2*len(packed)))
	for k := range cells {
		if cells[k] = packed[k/2] >> (k % 2 * 4) & 15; signed && cells[k] > 7 {
			cells[k] -= 16
		}
	}
	return cells
}

func ints[T int32 | int64 | uint64](list []T) []int {
	out := make([]int, len(list))
	for k, n := range list {
		out[k] = int(n)
	}
	return out
}

func count(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}
