package datafile_test

import (
	"archive/zip"
	"context"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/status"
)

// allocated returns the bytes that f allocates.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAViewOfALargeStorageTakesMemoryForItselfAlone(t *testing.T) {
	const side = 1024
	cells := make([]float32, side*side)
	for i := range cells {
		cells[i] = float32(i)
	}
	o := inMemory("a.pt", torchView(t, cells, 7, []int64{3, side}, []int64{2, side}))
	var a datafile.Array
	var err error
	require.Less(t, allocated(func() { a, err = datafile.Read("a.pt", o) }), uint64(400<<10))
	require.NoError(t, err)
	for k, v := range a.Tensor.Float32s() {
		require.Equal(t, float32(7+k/side*2+k%side*side), v)
	}
}

func TestBadFilesAreRefusedBeforeAnyLargeAllocation(t *testing.T) {
	four := make([]float32, 4)
	for _, c := range []struct {
		name, content string
		code          status.Status
		cause         string
	}{
		{"a.npy", npy("<f8", "(10000, 10000)", "12345678"), status.InvalidArguments, "does not fit in the 8 bytes"},
		{"a.npy", npy("<f8", "(2000000000, 2000000000, 2000000000)", ""), status.OutOfMemory, "too large"},
		{"a.npy", npy("<f8", "(-1,)", ""), status.InvalidArguments, "negative size"},
		{"a.npy", npy("<c8", "(1,)", "12345678"), status.Unimplemented, "its type is complex64"},
		{"a.pt", torchView(t, four, 3, []int64{2}, []int64{1}), status.InvalidArguments, "reaches outside"},
		{"a.pt", torchView(t, four, -1, []int64{2}, []int64{1}), status.InvalidArguments, "offset -1"},
		{"a.pt", torchView(t, four, 0, []int64{3}, []int64{1<<31 - 1}), status.InvalidArguments, "reaches outside"},
		{"a.pt", torchView(t, four, 3, []int64{2}, []int64{-1}), status.InvalidArguments, "strides (-1,)"},
		{"a.pt", torchView(t, four, 0, []int64{15000, 15000}, []int64{0, 0}), status.OutOfMemory, "for 1 stored values"},
		{"a.pt", strings.Replace(torchView(t, []float32{1}, 0, nil, nil), littleEndian(float32(1)), "oops", 1), status.InvalidArguments, "checksum"},
		{"a.pt", "version https://git-lfs.github.com/spec/v1\n", status.InvalidArguments, "Git LFS pointer"},
		{"a.pkl", "N" + strings.Repeat("\x85", 1000) + ".", status.OutOfMemory, "nested deeper"},
		{"a.pkl", "N" + strings.Repeat("2\x86", 100) + ".", status.OutOfMemory, "refer to each other too often"},
		{"a.safetensors", safetensors(`{"a":{"dtype":"F32","shape":[2],"data_offsets":[0,8]}}`, "1234"), status.InvalidArguments, "outside its 4 bytes"},
		{"a.safetensors", safetensors(`{"a":{"dtype":"F32","shape":[2],"data_offsets":[0,4]}}`, "1234"), status.InvalidArguments, "does not take 4 bytes"},
		{"a.mtx", coordinates + "2000000000 1 0\n", status.OutOfMemory, "for 0 stored values"},
		{"a.mtx", "%%MatrixMarket matrix array real general\n10000 10000\n1\n", status.InvalidArguments, "cut short"},
		{"a.npz", zipped(t, "format.npy", npy("|S3", "()", "csr"), "shape.npy", npy("|u1", "(2,)", "\x02\x02"), "data.npy", npy("|u1", "(1,)", "\x01"),
			"indices.npy", npy("|u1", "(1,)", "\x00"), "indptr.npy", npy("|u1", "(3,)", "\x00\x01\x00")), status.InvalidArguments, "offsets"},
		{"a.xyz", "1", status.InvalidArguments, "names no format"},
	} {
		var err error
		require.Less(t, allocated(func() { _, err = datafile.Read(c.name, inMemory(c.name, c.content)) }), uint64(32<<20), c.cause)
		require.ErrorIs(t, err, c.code, c.cause)
		require.ErrorContains(t, err, c.name+": ")
		require.ErrorContains(t, err, c.cause)
	}
}

func TestMemoryLimit(t *testing.T) {
	for _, name := range []string{"npy_f8.npy", "torch_tensor.pt", "mm_general.mtx", "more/scipy_csr.npz"} {
		_, err := datafile.Read(name, datafile.Options{FS: os.DirFS(samples), MaxBytes: 50})
		require.ErrorIs(t, err, status.OutOfMemory, name)
	}
}

func TestAnXZDictionaryMustFitTheLimit(t *testing.T) {
	// Both hold the line "1,2".
	const (
		dictionaryOf1MiB = "fd377a585a000000ff12d9410200210110000000a8708e86010003312c320a000001140467a6450906729e7a010000000000595a"
		dictionaryOf1GiB = "fd377a585a000000ff12d94102002101240000005e1fc7f9010003312c320a000001140467a6450906729e7a010000000000595a"
	)
	read := func(digits string) (datafile.Array, error) {
		content, err := hex.DecodeString(digits)
		require.NoError(t, err)
		o := inMemory("a.csv.xz", string(content))
		o.MaxBytes = 4 << 20
		return datafile.Read("a.csv.xz", o)
	}
	require.Equal(t, "[1 2] [1 2]", describe(read(dictionaryOf1MiB)))
	var err error
	require.Less(t, allocated(func() { _, err = read(dictionaryOf1GiB) }), uint64(4<<20))
	require.ErrorIs(t, err, status.OutOfMemory)
}

// In each of these a byte of the file stands for many of memory.
func TestFilesThatSwellStayWithinTheLimit(t *testing.T) {
	const limit, n = 4 << 20, 1 << 20
	many := func(count int, format string) string {
		var b strings.Builder
		for i := range count {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	zeros := strings.Repeat("\x00", 6*n)
	for cause, file := range map[string][2]string{
		"a long line of cells":      {"a.csv", strings.Repeat("1,", n/2)},
		"a record of many lines":    {"a.csv", strings.Repeat("\"\n\""+strings.Repeat(",", 1000), 1000)},
		"wide titles":               {"a.csv", strings.Repeat("a"+strings.Repeat(",", n/100)+"\n", 100)},
		"a long line of fields":     {"a.mtx", coordinates + strings.Repeat("1 ", n/2)},
		"labels alone":              {"a.svm", strings.Repeat("1\n", n/2)},
		"cells that inflate":        {"a.npz", archive(t, zip.Deflate, "a.npy", npy("|u1", fmt.Sprintf("(%d,)", n), zeros[:n]))},
		"a tail that inflates":      {"a.npz", archive(t, zip.Deflate, "a.npy", npy("|u1", "(1,)", zeros))},
		"a pickle that inflates":    {"a.pt", archive(t, zip.Deflate, "a/data.pkl", zeros)},
		"empty members":             {"a.npz", zipped(t, strings.Split(many(20_000, "%d,,"), ",")[:40_000]...)},
		"a header of many keys":     {"a.safetensors", safetensors("{"+many(n/8, `"%d":0,`)+`"":0}`, "")},
		"objects":                   {"a.pkl", "N" + strings.Repeat(")R", n) + "."},
		"memo entries":              {"a.pkl", "N" + strings.Repeat("\x94", n) + "."},
		"a long line of text":       {"a.pkl", "V" + strings.Repeat("a", 6*n) + "\n."},
		"one array under many keys": {"a.pkl", "cnumpy.core\n_frombuffer\n(C\x00cnumpy\ndtype\n(Vu1\ntR(I0\nttR" + strings.Repeat("2\x86", 10) + "q\x00(" + strings.Repeat("h\x00", 9000) + "l."},
	} {
		o := inMemory(file[0], file[1])
		o.MaxBytes = limit
		var err error
		total := allocated(func() { _, err = datafile.Read(file[0], o) })
		require.ErrorIs(t, err, status.OutOfMemory, cause)
		require.Less(t, total, uint64(3*limit), cause) // most of it is what slices leave behind as they grow
	}
}

// cancelling is a file system that cancels a context when it opens a file.
type cancelling struct {
	fs.FS
	cancel func()
}

func (c cancelling) Open(name string) (fs.File, error) {
	c.cancel()
	return c.FS.Open(name)
}

func TestReadingStopsWhenCancelled(t *testing.T) {
	for _, name := range []string{"npy_f8.npy", "npz_compressed.npz", "torch_tensor.pt", "pickle_numpy_protocol2.pkl", "dtypes.safetensors", "mm_general.mtx"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := datafile.Read(name, datafile.Options{FS: cancelling{os.DirFS(samples), cancel}, Context: ctx})
		require.EqualError(t, err, name+": context canceled")
		require.ErrorIs(t, err, context.Canceled)
	}
	ctx, cancel := context.WithCancel(t.Context())
	f, err := datafile.Open(filepath.Join(samples, "npz_compressed.npz"), datafile.Options{Context: ctx})
	require.NoError(t, err)
	defer f.Close()
	cancel()
	_, err = f.Read("x")
	require.ErrorIs(t, err, context.Canceled)
}
