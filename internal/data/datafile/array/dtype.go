package array

import (
	"encoding/binary"
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
)

// DType is the name of a stored type in NumPy or PyTorch. A type that cannot be read has a name too.
type DType string

var dtypes = [...]DType{
	elem.Bool: "bool", elem.String: "str",
	elem.Float16: "float16", elem.BFloat16: "bfloat16", elem.Float32: "float32", elem.Float64: "float64",
	elem.Int4: "int4", elem.Uint4: "uint4",
	elem.Int8: "int8", elem.Int16: "int16", elem.Int32: "int32", elem.Int64: "int64",
	elem.Uint8: "uint8", elem.Uint16: "uint16", elem.Uint32: "uint32", elem.Uint64: "uint64",
}

// DTypeOf returns the name under which a type is stored. An Int is stored as an int64.
func DTypeOf(t elem.Type) DType {
	if t == elem.Int {
		t = elem.Int64
	}
	return dtypes[t]
}

// Type returns the element type of that name, or Invalid.
func (d DType) Type() elem.Type { return elem.Type(max(slices.Index(dtypes[:], d), 0)) }

// Size returns the bytes in a cell, or 0 unless the cells are numbers or booleans that can be read.
func (d DType) Size() int {
	if d.Type() == elem.String {
		return 0
	}
	return d.Type().Size()
}

var machineIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

func swapBytes(cells elem.Slice) {
	for cell := range slices.Chunk(cells.Bytes(), max(cells.Type.Size(), 1)) {
		slices.Reverse(cell)
	}
}
