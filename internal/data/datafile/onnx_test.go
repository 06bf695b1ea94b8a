package datafile_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/tensor"
)

func TestPBKeepsEveryTypeAndRank(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.pb")
	for typ := tensor.Float32; typ <= tensor.Uint4; typ++ {
		for _, shape := range [][]int{{}, {3}, {0}, {2, 0, 3}, {1, 3, 1}} {
			count := 1
			for _, size := range shape {
				count *= size
			}
			want := tensor.Shaped([]int{1, 0, 7}[:count], shape...).Convert(typ)
			require.NoError(t, tensor.WriteFile(path, want), typ)
			got, err := tensor.ReadFile(path, tensor.Exact())
			require.NoError(t, err, typ)
			if typ == tensor.Int {
				want = want.Convert(tensor.Int64)
			}
			require.Equal(t, want.Type(), got.Type())
			require.Equal(t, shape, got.Shape())
			require.Equal(t, want.String(), got.String())
		}
	}
}

func TestFourBitCellsInFiles(t *testing.T) {
	dir, cells := t.TempDir(), tensor.Shaped([]int{7, -8, -1}, 3)
	pb := filepath.Join(dir, "x.pb")
	require.NoError(t, tensor.WriteFile(pb, cells.Convert(tensor.Int4)))
	data, err := os.ReadFile(pb)
	require.NoError(t, err)
	var message onnxpb.Tensor
	require.NoError(t, proto.Unmarshal(data, &message))
	require.Equal(t, []byte{0x87, 0x0f}, message.GetRawData())

	for _, name := range []string{"x.npy", "x.npz", "x.safetensors", "x.csv"} {
		path := filepath.Join(dir, name)
		require.NoError(t, tensor.WriteFile(path, cells.Convert(tensor.Int4)))
		got, err := tensor.ReadFile(path, tensor.As(tensor.Int4))
		require.NoError(t, err, name)
		require.Equal(t, []byte{0x87, 0x0f}, got.Bytes())
		_, err = tensor.ReadFile(path, tensor.As(tensor.Uint4))
		require.ErrorContains(t, err, "-8 is no u")
	}
}

func TestAModelHoldsItsWeightsByKey(t *testing.T) {
	model := onnxtest.Parse(`(float[n] X) => (Y) <float[2] W = {1, 2}, uint8[2] E = {0}, string[1] S = {"a"}> {
		C = Constant<value=float[9] {3}>()
		small = Constant<value=int64[1] {4}>()
		Y = Add(X, W)
	}`)
	e := model.GetGraph().GetInitializer()[1]
	e.RawData, e.Int32Data, e.DataLocation = nil, nil, onnxpb.Tensor_EXTERNAL
	e.ExternalData = []*onnxpb.Entry{{Key: "location", Value: "data"}}
	files := fstest.MapFS{"m/model.onnx": {Data: onnxtest.Marshal(model)}, "m/data": {Data: []byte{5, 6}}}
	f, err := datafile.Open("m/model.onnx", datafile.Options{FS: files})
	require.NoError(t, err)
	defer f.Close()
	var keys []string
	for _, a := range f.Arrays() {
		keys = append(keys, a.Key)
	}
	require.Equal(t, []string{"W", "E", "S", "C"}, keys)
	for range 2 {
		for key, want := range map[string]float64{"W": 1, "E": 5, "C": 3, "small": 4} {
			a, err := f.Read(key)
			require.NoError(t, err)
			require.Equal(t, want, a.Tensor.At(0, 0))
			clear(a.Tensor.Bytes()) // the compiler packs constants in place
		}
	}
	_, err = f.Read("S")
	require.ErrorContains(t, err, "it holds strings")
}
