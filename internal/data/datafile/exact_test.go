package datafile_test

import (
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/tensor"
)

// extremes holds six cells of each type that files store.
var extremes = []tensor.Tensor{
	tensor.Shaped([]bool{true, false, false, true, true, false}, 6),
	tensor.Shaped([]tensor.F16{1, 0x7bff, 0xfc00, 0, 0x2e66, 0x3c00}, 6),
	tensor.Shaped([]tensor.BF16{1, 0x7f7f, 0xff80, 0, 0x3dcd, 0x3f80}, 6),
	tensor.Shaped([]float32{0.1, math.MaxFloat32, -1, 0, 1e-45, 1}, 6),
	tensor.Shaped([]float64{0.1, math.MaxFloat64, -1, 0, 5e-324, 1}, 6),
	extremesOf[int8](math.MinInt8), extremesOf[int16](math.MinInt16), extremesOf[int32](math.MinInt32), extremesOf[int64](math.MinInt64),
	extremesOf[uint8](0), extremesOf[uint16](0), extremesOf[uint32](0), extremesOf[uint64](0),
}

func extremesOf[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](least T) tensor.Tensor {
	return tensor.Shaped([]T{least, ^least, ^least - 2, 0, least + 1, 1}, 6)
}

func requireSame(t *testing.T, want, got tensor.Tensor) {
	t.Helper()
	require.Equal(t, []any{want.Type(), want.Shape(), string(want.Bytes())}, []any{got.Type(), got.Shape(), string(got.Bytes())})
}

func writeAndRead(t *testing.T, name string, x tensor.Tensor, options ...tensor.FileOption) tensor.Tensor {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, tensor.WriteFile(path, x))
	got, err := tensor.ReadFile(path, options...)
	require.NoError(t, err)
	return got
}

func TestBinaryFormatsKeepRankAndType(t *testing.T) {
	for _, x := range extremes {
		scalar := tensor.FromBytes(x.Type(), x.Bytes()[:x.Type().Size()])
		for _, x := range []tensor.Tensor{scalar, x, x.Reshape(1, 3, 1, 1, 1, 1, 2, 1), tensor.FromBytes(x.Type(), nil, 2, 0, 3)} {
			requireSame(t, x, writeAndRead(t, "a.safetensors", x, tensor.Exact()))
			want := x
			if x.Type() == tensor.BFloat16 {
				want = x.Convert(tensor.Float32)
			}
			requireSame(t, want, writeAndRead(t, "a.npy", x, tensor.Exact()))
			requireSame(t, want, writeAndRead(t, "a.npz", x, tensor.Exact()))
		}
	}
}

func TestTextTakesAnyTypeAsAMatrix(t *testing.T) {
	needWideInts(t)
	for _, x := range extremes {
		for _, name := range []string{"a.csv", "a.mtx", "a.svm", "a.ijv"} {
			requireSame(t, x.Reshape(2, 3), writeAndRead(t, name, x.Reshape(2, 1, 3), tensor.As(x.Type())).Dense())
		}
	}
}

func TestNumPyKeepsStrings(t *testing.T) {
	want := []string{"größe", "", "a\x00b", "😀"}
	got := writeAndRead(t, "a.npy", tensor.Shaped(want, 2, 1, 2), tensor.Exact())
	require.Equal(t, want, tensor.Cells[string](got))
	require.Equal(t, []int{2, 1, 2}, got.Shape())

	path := filepath.Join(t.TempDir(), "a.csv")
	require.NoError(t, tensor.WriteFile(path, tensor.Of([]string{"a,b", "=1+1", "c", ""}, 2, 2)))
	require.Equal(t, "\"a,b\",'=1+1\nc,\n", contents(t, path))
}

func TestEverySampleHasTheSameValuesWhenReadExactly(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(samples, "*.*"))
	require.NoError(t, err)
	seen := map[tensor.Type]bool{}
	for _, path := range paths {
		arrays, _ := tensor.List(path) // not all are data files
		for _, info := range arrays {
			plain, err := tensor.ReadFile(path, tensor.Key(info.Key))
			if err != nil {
				continue
			}
			exact, err := tensor.ReadFile(path, tensor.Key(info.Key), tensor.Exact())
			require.NoError(t, err, path)
			require.Equal(t, info.Shape, exact.Shape(), path)
			require.Equal(t, plain.Dense().Bytes(), exact.Dense().Convert(plain.Type()).Bytes(), path)
			seen[exact.Type()] = true
		}
	}
	require.True(t, seen[tensor.BFloat16] && seen[tensor.Int64] && seen[tensor.Bool])
}

func TestWhatATypeCannotHoldIsRefused(t *testing.T) {
	for _, c := range []struct {
		name, content string
		option        tensor.FileOption
		cause         string
	}{
		{"a.csv", "1\n128\n", tensor.As(tensor.Int8), "line 2, column 1: 128 is no i8"},
		{"a.csv", "-1", tensor.As(tensor.Uint64), "-1 is no u64"},
		{"a.csv", "18446744073709551616", tensor.As(tensor.Uint64), "is no u64"},
		{"a.mtx", "%%MatrixMarket matrix coordinate integer general\n1 1 2\n1 1 200\n1 1 100\n", tensor.As(tensor.Uint8), "300 is no u8"},
		{"a.mtx", "%%MatrixMarket matrix coordinate integer skew-symmetric\n2 2 1\n2 1 1\n", tensor.As(tensor.Uint64), "skew-symmetric"},
		{"a.npy", npy("|i1", "(2,)", "\x01\xff"), tensor.As(tensor.Uint64), "-1 is no u64"},
		{"a.npy", npy("|u1", "(2,)", "\x01\xff"), tensor.As(tensor.Int8), "255 is no i8"},
		{"a.npy", npy("<f8", "()", littleEndian(0x1p63)), tensor.As(tensor.Int64), "is no i64"},
		{"a.npy", npy("<f8", "()", littleEndian(math.NaN())), tensor.As(tensor.Int16), "NaN is no i16"},
		{"a.npy", npy("|u1", "()", "a"), tensor.As(tensor.String), "cannot be read as strings"},
		{"a.npy", npy("<U99999999", "(2,)", "abcd"), tensor.Exact(), "cut short"},
		{"a.npy", npy("<c8", "()", "abcdefgh"), tensor.Exact(), "its type is complex64"},
		{"a.npy", npy("|u1", "("+strings.Repeat("1,", 9)+")", "a"), tensor.Exact(), "it has 9 dimensions"},
	} {
		_, err := tensor.ReadFile(c.name, tensor.FS(inMemory(c.name, c.content).FS), c.option)
		require.ErrorContains(t, err, c.cause)
	}
}

func TestAnArrayTakesTheMemoryOfItsOwnType(t *testing.T) {
	const cells = 4 << 20
	path := filepath.Join(t.TempDir(), "a.npy")
	require.NoError(t, os.WriteFile(path, []byte(npy("|i1", "(4, 1024, 1024)", strings.Repeat("\x07", cells))), 0o666))
	for _, option := range []tensor.FileOption{tensor.Exact(), tensor.As(tensor.Uint8)} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		x, err := tensor.ReadFile(path, option, tensor.MaxBytes(cells))
		runtime.ReadMemStats(&after)
		require.NoError(t, err)
		require.Equal(t, 7.0, x.At(3, 1<<20-1))
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(cells+cells/16))
	}
}
