package onnxfile

import (
	"strings"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/onnxpb"
)

var elemTypes = map[onnxpb.DataType]elem.Type{
	onnxpb.DataType_BOOL: elem.Bool, onnxpb.DataType_STRING: elem.String,
	onnxpb.DataType_FLOAT16: elem.Float16, onnxpb.DataType_BFLOAT16: elem.BFloat16,
	onnxpb.DataType_FLOAT: elem.Float32, onnxpb.DataType_DOUBLE: elem.Float64,
	onnxpb.DataType_INT4: elem.Int4, onnxpb.DataType_UINT4: elem.Uint4,
	onnxpb.DataType_INT8: elem.Int8, onnxpb.DataType_UINT8: elem.Uint8,
	onnxpb.DataType_INT16: elem.Int16, onnxpb.DataType_UINT16: elem.Uint16,
	onnxpb.DataType_INT32: elem.Int32, onnxpb.DataType_UINT32: elem.Uint32,
	onnxpb.DataType_INT64: elem.Int64, onnxpb.DataType_UINT64: elem.Uint64,
}

// ElemType returns the element type for one of ONNX's.
func ElemType(t onnxpb.DataType) (elem.Type, error) {
	if e, ok := elemTypes[t]; ok {
		return e, nil
	}
	if t <= onnxpb.DataType_UNDEFINED {
		return elem.Invalid, invalid("the element type is not defined")
	}
	return elem.Invalid, unsupported("the element type %s is not supported", strings.ToLower(t.String()))
}

// DataType returns ONNX's type for an element type. An Int is stored as an INT64.
func DataType(t elem.Type) onnxpb.DataType {
	if t == elem.Int {
		t = elem.Int64
	}
	for stored, e := range elemTypes {
		if e == t {
			return stored
		}
	}
	return onnxpb.DataType_UNDEFINED
}
