package onnxref

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/tensor"
)

// elemTypes has the type of the tensors that hold each of ONNX's types.
var elemTypes = map[onnxpb.DataType]tensor.Type{
	onnxpb.DataType_FLOAT16: tensor.Float16, onnxpb.DataType_BFLOAT16: tensor.BFloat16,
	onnxpb.DataType_FLOAT: tensor.Float32, onnxpb.DataType_DOUBLE: tensor.Float64,
	onnxpb.DataType_INT4: tensor.Int4, onnxpb.DataType_UINT4: tensor.Uint4,
	onnxpb.DataType_INT8: tensor.Int8, onnxpb.DataType_UINT8: tensor.Uint8,
	onnxpb.DataType_INT16: tensor.Int16, onnxpb.DataType_UINT16: tensor.Uint16,
	onnxpb.DataType_INT32: tensor.Int32, onnxpb.DataType_UINT32: tensor.Uint32,
	onnxpb.DataType_INT64: tensor.Int64, onnxpb.DataType_UINT64: tensor.Uint64,
	onnxpb.DataType_BOOL: tensor.Bool,
}

// Bits returns the width of a number or a bool in a file, or 0 for any other type and for one that opcc lacks.
func Bits(typ onnxpb.DataType) int { return elemTypes[typ].Bits() }

// Decode returns the cells that a message holds itself.
func Decode(t *onnxpb.Tensor) (tensor.Tensor, error) {
	shape := ints(t.Dims)
	if t.DataType == onnxpb.DataType_STRING {
		out := tensor.Shaped(mapped(t.StringData, func(text []byte) string { return string(text) }), shape...)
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
	for _, n := range t.Int32Data {
		add(uint64(n))
	}
	for _, n := range t.Int64Data {
		add(uint64(n))
	}
	for _, n := range t.Uint64Data {
		add(n)
	}
	out := tensor.FromBytes(elemTypes[t.DataType], memory, shape...)
	return out, out.Validate()
}

func ints(list []int64) []int {
	return mapped(list, func(n int64) int { return integer(tensor.Int64, n).int() })
}
