package datafile_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join(samples, name))
	require.NoError(t, err)
	return string(data)
}

func littleEndian(v any) string {
	b, err := binary.Append(nil, binary.LittleEndian, v)
	if err != nil {
		panic(err)
	}
	return string(b)
}

func npy(descr, shape, cells string) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }\n", descr, shape)
	return "\x93NUMPY\x01\x00" + littleEndian(uint16(len(header))) + header + cells
}

func safetensors(header, cells string) string {
	return littleEndian(uint64(len(header))) + header + cells
}

// zipped stores the given names and contents, in turn.
func zipped(t testing.TB, files ...string) string { return archive(t, zip.Store, files...) }

func archive(t testing.TB, method uint16, files ...string) string {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	for i := 0; i < len(files); i += 2 {
		w, err := z.CreateHeader(&zip.FileHeader{Name: files[i], Method: method})
		require.NoError(t, err)
		_, err = io.WriteString(w, files[i+1])
		require.NoError(t, err)
	}
	require.NoError(t, z.Close())
	return b.String()
}

// torchView returns a PyTorch file with one view of a storage of float32.
func torchView(t testing.TB, cells []float32, offset int64, shape, strides []int64) string {
	tuple := func(sizes []int64) string {
		text := "("
		for _, n := range sizes {
			text += fmt.Sprintf("I%d\n", n)
		}
		return text + "t"
	}
	pickle := fmt.Sprintf("ctorch._utils\n_rebuild_tensor\n((Vstorage\nctorch\nFloatStorage\nV0\ntQI%d\n%s%stR.", offset, tuple(shape), tuple(strides))
	return zipped(t, "a/data.pkl", pickle, "a/data/0", littleEndian(cells))
}

func TestOrdinaryOddities(t *testing.T) {
	six := []float32{0, 1, 2, 3, 4, 5}
	for _, c := range [][3]string{
		{"transposed.pt", torchView(t, six, 0, []int64{3, 2}, []int64{1, 3}), "[3 2] [0 3 1 4 2 5]"},
		{"python2.npy", npy("<f4", "(3L,)", littleEndian(six[:3])), "[3] [0 1 2]"},
		{"halves.npy", npy("<f2", "(4,)", littleEndian([]uint16{1, 0xfc00, 0x7e00, 0x7bff})), "[4] [5.960464477539063e-08 -Inf NaN 65504]"},
		{"unaligned.safetensors", safetensors(`{"a":{"dtype":"F32","shape":[1],"data_offsets":[1,5]}}`, "x"+littleEndian(six[5])), "[1] [5]"},
		{"no extension", npy("|i1", "()", "\xff"), "[] [-1]"},
		{"CAPITALS.NPY", npy("|b1", "(2,)", "\x00\x02"), "[2] [0 1]"},
		{"python2.pkl", "cnumpy.core.multiarray\n_reconstruct\n)R(I1\n(I2\ntcnumpy\ndtype\n(S'u1'\ntRI00\nS'\\xff\\n'\ntb.", "[2] [255 10]"},
	} {
		require.Equal(t, c[2], describe(datafile.Read(c[0], inMemory(c[0], c[1]))), c[0])
	}
}

func TestADataFrameDoesNotPassForItsTransposedCells(t *testing.T) {
	const cells = "cnumpy.core.multiarray\n_reconstruct\n)R(I1\n(I1\nI2\ntcnumpy\ndtype\n(S'u1'\ntRI00\nS'ab'\ntb"
	for _, frame := range []string{"cpandas\nDataFrame\n)\x81", "ccopy_reg\n_reconstructor\n(cpandas.core.frame\nDataFrame\ntR"} {
		_, err := datafile.Read("a.pkl", inMemory("a.pkl", frame+cells+"b."))
		require.ErrorIs(t, err, status.Unimplemented)
		require.ErrorContains(t, err, "a.pkl: it is a pandas DataFrame")

		o := inMemory("a.pkl", "(Vtable\n"+frame+cells+"bVw\n"+cells+"d.")
		o.Key = "w"
		require.Equal(t, "[1 2] [97 98]", describe(datafile.Read("a.pkl", o)))
	}
}

func TestJoblibArraysOfOtherTypesAreSteppedOver(t *testing.T) {
	require.Equal(t, "[2 3] [0 1 2 3 4 5]", describe(datafile.Read("more/other_types.joblib", datafile.Options{FS: os.DirFS(samples), Key: "w"})))
}

func TestACompressedFileIsHeldToTheMemoryLimit(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, strings.Repeat("1,2\n", 1<<18))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	o := inMemory("a.csv.gz", packed.String())
	o.MaxBytes = 1 << 20
	_, err = datafile.Read("a.csv.gz", o)
	require.ErrorIs(t, err, status.OutOfMemory)
}

func TestAnIndexOfShardsMayBeNamedJustIndexJSON(t *testing.T) {
	o := inMemory("index.json", `{"weight_map": {"x": "a.npz"}}`, "a.npz", sample(t, "npz_stored.npz"))
	o.Key = "x"
	want, err := datafile.Read("a.npz", o)
	require.NoError(t, err)
	require.Equal(t, describe(want, nil), describe(datafile.Read("index.json", o)))
}

func TestFaultsOfAShardedCheckpointNameTheShard(t *testing.T) {
	for index, want := range map[string]string{
		`{"weight_map": {"x": "gone.npz"}}`:     "gone.npz: file does not exist",
		`{"weight_map": {"w": "a.npz"}}`:        `a.npz: no array has the key "w"`,
		`{"weight_map": {"x": "../a.npz"}}`:     "in the index's directory",
		`{"weight_map": {"x": "m.index.json"}}`: "must be a data file",
		`{}`:                                    "no weight_map",
	} {
		require.Contains(t, describe(datafile.Read("m.index.json", inMemory("m.index.json", index, "a.npz", sample(t, "npz_stored.npz")))), want)
	}
}

func TestKeys(t *testing.T) {
	read := func(name, key string) string {
		return describe(datafile.Read(name, datafile.Options{FS: os.DirFS(samples), Key: key}))
	}
	require.Contains(t, read("torch_state_dict.pt", "fc1.wieght"), `no array has the key "fc1.wieght"; the nearest are "fc1.weight", `)
	require.Contains(t, read("torch_checkpoint.pt", "fc2.bias"), `the nearest are "model.fc2.bias", `)
	require.Contains(t, read("npz_stored.npz", ""), `it holds 3 arrays; pick one by its key, such as "x", "y", "fc.weight"`)
	require.Contains(t, read("npy_f4.npy", "x"), "which has no name")
	require.Contains(t, read("../files/npy_f4.npy", ""), "leads outside")
	require.Equal(t, "[] [0.75]", read("pickle_numpy_protocol2.pkl", "scalar"))

	for spec, want := range map[string][2]string{"m.pt:a:b": {"m.pt", "a:b"}, "a:b/m.npy": {"a:b/m.npy", ""}, `C:\m.npz:x`: {`C:\m.npz`, "x"}} {
		path, key := datafile.SplitKey(spec)
		require.Equal(t, want, [2]string{path, key})
	}
}

func TestOneDimensionIsAColumn(t *testing.T) {
	a, err := datafile.Read(filepath.Join(samples, "npy_1d.npy"), datafile.Options{})
	require.NoError(t, err)
	require.Equal(t, tensor.Of(a.Tensor.Float64s(), 4, 1), a.Tensor)
}

func TestAFileCutAnywhereIsRefused(t *testing.T) {
	step := 7
	if testenv.Long() {
		step = 1
	}
	for _, name := range []string{"npy_f4.npy", "npz_compressed.npz", "dtypes.safetensors", "torch_tensor.pt", "torch_legacy_views.pt", "pickle_numpy_protocol0.pkl", "pickle_numpy_protocol5.pkl",
		"more/plain.joblib", "more/zlib.pkl", "more/table.csv.gz", "more/model.bz2", "more/object_dict.npy"} {
		content := sample(t, name)
		for n := len(content) - 1; n >= 0; n -= step {
			_, err := datafile.Open(name, inMemory(name, content[:n]))
			require.ErrorIs(t, err, status.InvalidArguments, "%s at %d", name, n)
		}
	}
}

func TestPickleListingFindsThePickles(t *testing.T) {
	for name, pickles := range map[string]int{"torch_tensor.pt": 1, "torch_legacy_views.pt": 5, "pickle_plain_protocol0.pkl": 1, "more/plain.joblib": 1} {
		var listing strings.Builder
		require.NoError(t, datafile.WritePickleListing(&listing, filepath.Join(samples, name), datafile.Options{}))
		require.Equal(t, pickles, strings.Count(listing.String(), "  STOP\n"), name)
	}
}
