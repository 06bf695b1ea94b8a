// Package onnx reads and writes ONNX's files of one tensor, and reads the weights of its models.
package onnx

import (
	"io"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/data/onnxpb"
)

// Folder returns the folder of a file's external data, from which so many bytes may be read.
type Folder func(maxBytes int64) onnxfile.Folder

// ListTensor returns the one array of a file that holds a TensorProto. It has no key.
func ListTensor(file array.Section, folder Folder, limit array.Limit) ([]array.Entry, error) {
	t, err := parseTensor(file, limit)
	if err != nil {
		return nil, err
	}
	return []array.Entry{dense("", t, folder)}, nil
}

// ListModel returns the weights of a model.
func ListModel(file array.Section, folder Folder, limit array.Limit) ([]array.Entry, error) {
	section := io.NewSectionReader(file, 0, file.Size())
	model, err := onnxfile.Open(section, max(limit.Left(), 1))
	if err != nil {
		return nil, err
	}
	return Weights(model, func(maxBytes int64) onnxfile.Folder { return onnxfile.Beside(section, folder(maxBytes), maxBytes) }), nil
}

func parseTensor(file array.Section, limit array.Limit) (*onnxpb.Tensor, error) {
	if err := onnxfile.CheckSize(file.Size()); err != nil {
		return nil, err
	}
	if err := limit.Check(file.Size(), 2); err != nil {
		return nil, err
	}
	data := make([]byte, file.Size())
	if _, err := io.ReadFull(io.NewSectionReader(file, 0, file.Size()), data); err != nil {
		return nil, array.Damaged(err)
	}
	return onnxfile.ParseTensor(data, max(limit.Left()-file.Size(), 1))
}

// Weights lists the [onnxfile.Weights]. Those of Constant nodes that are small enough to be sizes or axes are not shown,
// but can be read.
func Weights(model *onnxpb.Model, folder Folder) (entries []array.Entry) {
	for _, w := range onnxfile.Weights(model) {
		if w.Sparse != nil {
			entries = append(entries, sparse(w.Sparse, folder))
			continue
		}
		e := dense(w.Key, w.Dense, folder)
		cells, _ := array.Shape(e.Shape).Cells()
		e.Unlisted = w.InNode && cells <= elem.MaxRank
		entries = append(entries, e)
	}
	return entries
}

func describe(key string, t onnxpb.DataType, dims []int64) array.Info {
	info := array.Info{Key: key, DType: array.DType(strings.ToLower(t.String())), Shape: make([]int, len(dims))}
	if e, err := onnxfile.ElemType(t); err == nil {
		info.DType = array.DTypeOf(e)
	}
	for k, n := range dims {
		info.Shape[k] = int(n)
	}
	return info
}

func dense(key string, t *onnxpb.Tensor, folder Folder) array.Entry {
	load := func(as elem.Type, limit array.Limit) (a array.Array, err error) {
		a.Cells, a.Shape, err = onnxfile.Decode(t, folder(max(limit.Left(), 1)))
		if err == nil && key != "" && t.GetDataLocation() != onnxpb.Tensor_EXTERNAL {
			a.Cells = clone(a.Cells) // a key can be read again, and each reader may change its cells
		}
		return a, checkStrings(a, as, err)
	}
	return array.Entry{Info: describe(key, t.GetDataType(), t.GetDims()), Load: load}
}

func sparse(t *onnxpb.SparseTensor, folder Folder) array.Entry {
	load := func(as elem.Type, limit array.Limit) (a array.Array, err error) {
		left := max(limit.Left(), 1)
		a.Cells, a.Shape, err = onnxfile.DecodeSparse(t, folder(left), left)
		return a, checkStrings(a, as, err)
	}
	return array.Entry{Info: describe(t.GetValues().GetName(), t.GetValues().GetDataType(), t.GetDims()), Load: load}
}

// checkStrings returns err, or else an error unless the array holds strings exactly if they are asked for.
func checkStrings(a array.Array, as elem.Type, err error) error {
	switch isText := a.Cells.Type == elem.String; {
	case err != nil || isText == (as == elem.String):
		return err
	case isText:
		return array.Invalid("it holds strings, so it cannot be read as numbers")
	}
	return array.Invalid("its type is %s, so it cannot be read as strings", array.DTypeOf(a.Cells.Type))
}

func clone(cells elem.Slice) elem.Slice {
	if cells.Type == elem.String {
		return elem.SliceOf(slices.Clone(elem.Cells[string](cells)))
	}
	copied := elem.Make(cells.Type, cells.Len)
	copy(copied.Bytes(), cells.Bytes())
	return copied
}

// WriteTensor writes an array as a TensorProto, under its Name.
func WriteTensor(w io.Writer, a array.Array) error {
	stored := array.DTypeOf(a.Cells.Type).Type()
	t := &onnxpb.Tensor{Name: strings.ToValidUTF8(a.Name, "\uFFFD"), DataType: onnxfile.DataType(stored)}
	for _, n := range a.Shape {
		t.Dims = append(t.Dims, int64(n))
	}
	for _, text := range elem.Cells[string](a.Cells) {
		t.StringData = append(t.StringData, []byte(text))
	}
	head, err := proto.Marshal(t)
	if err != nil {
		return err
	}
	cells, err := a.Shape.Cells()
	if err != nil {
		return err
	}
	size := 0
	if stored != elem.String { // raw_data goes last, so that the cells need no copy
		size = elem.ByteLen(stored, cells)
		number := t.ProtoReflect().Descriptor().Fields().ByName("raw_data").Number()
		head = protowire.AppendVarint(protowire.AppendTag(head, number, protowire.BytesType), uint64(size))
	}
	if int64(len(head))+int64(size) > onnxfile.MaxFileBytes {
		return array.TooLarge("a .pb file holds at most 2 GiB; use .npy or .safetensors")
	}
	if _, err := w.Write(head); err != nil || size == 0 {
		return err
	}
	return a.WriteCells(w, stored)
}
