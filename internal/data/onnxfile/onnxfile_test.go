package onnxfile_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"
	"unsafe"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/onnxfile"
	pb "github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/status"
)

func floats(cells elem.Slice) []float64 {
	values := make([]float64, cells.Len)
	elem.Convert(elem.SliceOf(values), cells)
	return values
}

func TestEachTypeFromItsListAndFromRawData(t *testing.T) {
	for _, c := range []struct {
		stored pb.DataType
		list   *pb.Tensor
		raw    string
		want   []float64
	}{
		{pb.DataType_FLOAT, &pb.Tensor{FloatData: []float32{1, -2}}, "\x00\x00\x80\x3f\x00\x00\x00\xc0", []float64{1, -2}},
		{pb.DataType_DOUBLE, &pb.Tensor{DoubleData: []float64{1.5}}, "\x00\x00\x00\x00\x00\x00\xf8\x3f", []float64{1.5}},
		{pb.DataType_FLOAT16, &pb.Tensor{Int32Data: []int32{0x3c00, 0xc000}}, "\x00\x3c\x00\xc0", []float64{1, -2}},
		{pb.DataType_BFLOAT16, &pb.Tensor{Int32Data: []int32{0x3f80, 0xc000}}, "\x80\x3f\x00\xc0", []float64{1, -2}},
		{pb.DataType_BOOL, &pb.Tensor{Int32Data: []int32{0, 1, 256}}, "\x00\x01\x07", []float64{0, 1, 1}},
		{pb.DataType_INT4, &pb.Tensor{Int32Data: []int32{0x87, 0x0f}}, "\x87\x0f", []float64{7, -8, -1}},
		{pb.DataType_UINT4, &pb.Tensor{Int32Data: []int32{0x87, 0x0f}}, "\x87\x0f", []float64{7, 8, 15}},
		{pb.DataType_INT8, &pb.Tensor{Int32Data: []int32{-128, 5}}, "\x80\x05", []float64{-128, 5}},
		{pb.DataType_UINT8, &pb.Tensor{Int32Data: []int32{255}}, "\xff", []float64{255}},
		{pb.DataType_INT16, &pb.Tensor{Int32Data: []int32{-2}}, "\xfe\xff", []float64{-2}},
		{pb.DataType_UINT16, &pb.Tensor{Int32Data: []int32{65534}}, "\xfe\xff", []float64{65534}},
		{pb.DataType_INT32, &pb.Tensor{Int32Data: []int32{-2}}, "\xfe\xff\xff\xff", []float64{-2}},
		{pb.DataType_UINT32, &pb.Tensor{Uint64Data: []uint64{1<<32 - 2}}, "\xfe\xff\xff\xff", []float64{1<<32 - 2}},
		{pb.DataType_INT64, &pb.Tensor{Int64Data: []int64{math.MinInt64}}, "\x00\x00\x00\x00\x00\x00\x00\x80", []float64{-(1 << 63)}},
		{pb.DataType_UINT64, &pb.Tensor{Uint64Data: []uint64{1 << 63}}, "\x00\x00\x00\x00\x00\x00\x00\x80", []float64{1 << 63}},
	} {
		misaligned := append(make([]byte, 1, 64), c.raw...)[1:]
		for _, message := range []*pb.Tensor{c.list, {RawData: []byte(c.raw)}, {RawData: misaligned}} {
			message.DataType, message.Dims = c.stored, []int64{1, int64(len(c.want))}
			cells, shape, err := onnxfile.Decode(message, nil)
			require.NoError(t, err, c.stored)
			require.Equal(t, c.stored, onnxfile.DataType(cells.Type))
			require.Equal(t, []int{1, len(c.want)}, shape)
			require.Equal(t, c.want, floats(cells), c.stored)
			require.Zero(t, uintptr(cells.Data)%uintptr(max(cells.Type.Size(), 1)), c.stored)
		}
	}
}

func TestRawDataIsNotCopied(t *testing.T) {
	raw := elem.SliceOf(make([]float32, 100)).Bytes()
	cells, _, err := onnxfile.Decode(&pb.Tensor{DataType: pb.DataType_FLOAT, Dims: []int64{100}, RawData: raw}, nil)
	require.NoError(t, err)
	require.Equal(t, unsafe.Pointer(&raw[0]), cells.Data)
}

func external(entries ...string) *pb.Tensor {
	t := &pb.Tensor{DataType: pb.DataType_UINT8, Dims: []int64{3}, DataLocation: pb.Tensor_EXTERNAL}
	for i := 0; i < len(entries); i += 2 {
		t.ExternalData = append(t.ExternalData, &pb.Entry{Key: entries[i], Value: entries[i+1]})
	}
	return t
}

func TestInconsistentTensorsAreRefused(t *testing.T) {
	const float = pb.DataType_FLOAT
	for want, message := range map[string]*pb.Tensor{
		"not defined":                    nil,
		"float8e5m2 is not supported":    {DataType: pb.DataType_FLOAT8E5M2},
		"negative size":                  {DataType: float, Dims: []int64{2, -1}},
		"too large":                      {DataType: float, Dims: []int64{0, 1 << 40, 1 << 40}},
		"it has 9 axes":                  {DataType: float, Dims: make([]int64, 9)},
		"takes 8 bytes, but it has 7":    {DataType: float, Dims: []int64{2}, RawData: make([]byte, 7)},
		"takes 1 values, but it lists 0": {DataType: float, Int32Data: []int32{1}},
		"strings cannot be stored":       {DataType: pb.DataType_STRING, RawData: []byte("a")},
		"has no location":                external(),
		"no number of bytes":             external("location", "w", "offset", "1e3"),
		"its data has 4":                 external("location", "w", "length", "4"),
		"reading files is not allowed":   external("location", "w"),
	} {
		_, _, err := onnxfile.Decode(message, nil)
		require.ErrorContains(t, err, want)
	}
}

func TestSparseTensors(t *testing.T) {
	decode := func(dims []int64, indexDims []int64, indices ...int64) (elem.Slice, error) {
		cells, _, err := onnxfile.DecodeSparse(&pb.SparseTensor{
			Dims:    dims,
			Values:  &pb.Tensor{DataType: pb.DataType_FLOAT, Dims: []int64{2}, FloatData: []float32{5, 7}},
			Indices: &pb.Tensor{DataType: pb.DataType_INT64, Dims: indexDims, Int64Data: indices},
		}, nil, 1<<20)
		return cells, err
	}
	dims := []int64{2, 3}
	cells, err := decode(dims, []int64{2}, 1, 5)
	require.NoError(t, err)
	require.Equal(t, []float64{0, 5, 0, 0, 0, 7}, floats(cells))
	cells, err = decode(dims, []int64{2, 2}, 0, 2, 1, 0)
	require.NoError(t, err)
	require.Equal(t, []float64{0, 0, 5, 7, 0, 0}, floats(cells))

	_, err = decode(dims, []int64{2, 2}, 0, 3, 1, 0)
	require.ErrorContains(t, err, "index 3 of a sparse tensor is outside its size 3")
	_, err = decode(dims, []int64{2}, 4, 4)
	require.ErrorContains(t, err, "twice")
	_, err = decode(dims, []int64{1, 2}, 0, 1)
	require.ErrorContains(t, err, "cannot have indices of shape [1 2]")
	_, err = decode([]int64{1 << 20}, []int64{2}, 0, 1)
	require.ErrorIs(t, err, status.OutOfMemory)
}

func TestExternalDataStaysInItsFolder(t *testing.T) {
	top := t.TempDir()
	write := func(name, content string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(top, name), []byte(content), 0o666))
	}
	link := func(name, target string) {
		if err := os.Symlink(target, filepath.Join(top, name)); err != nil {
			t.Skip("needs symbolic links")
		}
	}
	read := func(dir, location string) (string, error) {
		cells, _, err := onnxfile.Decode(external("location", location, "offset", "1"), onnxfile.HostFolder(filepath.Join(top, dir), 0))
		return string(cells.Bytes()), err
	}
	const snapshot = "models--org--name/snapshots/abc/onnx"
	for _, name := range []string{"outside", "model/data/w", "models--org--name/blobs/1"} {
		write(name, "abcd")
	}
	write("model/short", "abc")
	write(snapshot+"/model.onnx", "")
	link("model/inner", "data/w")
	link("model/outer", "../outside")
	link(snapshot+"/w", "../../../blobs/1")
	link(snapshot+"/outer", "../../../../outside")

	for _, c := range [][2]string{{"model", "data/w"}, {"model", "./inner"}, {snapshot, "w"}} {
		got, err := read(c[0], c[1])
		require.NoError(t, err, c)
		require.Equal(t, "bcd", got)
	}
	for _, c := range [][3]string{
		{"model", "../outside", "outside the model's folder"},
		{"model", filepath.Join(top, "outside"), "outside the model's folder"},
		{"model", "outer", "escapes"},
		{"model", "data", "not a regular file"},
		{"model", "short", "cut short"},
		{snapshot, "outer", "escapes"},
		{snapshot, "../../../blobs/1", "outside the model's folder"},
	} {
		_, err := read(c[0], c[1])
		require.ErrorContains(t, err, c[2], c)
	}
}

func TestAFolderCountsAllItsReads(t *testing.T) {
	folder := onnxfile.FSFolder(fstest.MapFS{"m/w": {Data: []byte("abcd")}, "other": {}}, "m", 7)
	data, err := folder("w", 1, -1)
	require.NoError(t, err)
	require.Equal(t, "bcd", string(data))
	_, err = folder("../other", 0, -1)
	require.ErrorContains(t, err, "outside")
	_, err = folder("w", 0, 4)
	require.NoError(t, err)
	_, err = folder("w", 0, 1)
	require.ErrorIs(t, err, status.OutOfMemory)
}

func field(number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), value)
}

func TestHostileFilesAreRefusedBeforeTheyAreDecoded(t *testing.T) {
	const graph, node, attribute, subgraph = 7, 1, 5, 6
	var nested []byte
	for range onnxfile.MaxDepth / 3 {
		nested = field(node, field(attribute, field(subgraph, nested)))
	}
	_, err := onnxfile.Parse(field(graph, nested), 0)
	require.NoError(t, err)
	for want, file := range map[string][]byte{
		"too many nodes":    field(graph, bytes.Repeat(field(node, nil), onnxfile.MaxMessages)),
		"nested too deeply": field(graph, field(node, field(attribute, field(subgraph, nested)))),
		"needs":             field(graph, bytes.Repeat(field(node, nil), 1<<16)),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := onnxfile.Parse(file, 1<<20)
		runtime.ReadMemStats(&after)
		require.ErrorContains(t, err, want)
		require.ErrorIs(t, err, status.OutOfMemory)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<18))
	}
}

const sample = `(float[n, 2] X) => (Y) <float[2] W = {1, 2}, int64[1] K = {3}> { Y = Add(X, W) }`

func TestParseKeepsTheModelAndNamesOtherFiles(t *testing.T) {
	data := onnxtest.Bytes(sample)
	model, err := onnxfile.Parse(data, 0)
	require.NoError(t, err)
	_, err = onnxfile.Parse(data[:len(data)/2], 0)
	require.ErrorContains(t, err, "cut short")
	clear(data)
	require.True(t, proto.Equal(onnxtest.Parse(sample), model))
	for file, want := range map[string]string{"": "no graph", "version https://git-lfs.github.com": "git lfs pull", "<html>": "not an ONNX model"} {
		_, err := onnxfile.Parse([]byte(file), 0)
		require.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(onnxtest.Bytes(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		model, _ := onnxfile.Parse(data, 1<<24)
		for _, message := range model.GetGraph().GetInitializer() {
			if cells, _, err := onnxfile.Decode(message, nil); err == nil {
				_, count, _ := onnxfile.Shape(message.GetDims())
				require.Equal(t, count, cells.Len)
			}
		}
	})
}
