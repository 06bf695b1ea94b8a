package datafile_test

import (
	"math"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/tensor"
)

func needWideInts(t *testing.T) {
	if strconv.IntSize < 64 {
		t.Skip("needs an int of 64 bits")
	}
}

func TestIntegersAreExactInEveryFormat(t *testing.T) {
	needWideInts(t)
	id := int64(1700000000123456789)
	want := []int{int(id), math.MinInt, 0, math.MaxInt}
	for _, extension := range []string{"npy", "npz", "safetensors", "csv", "mtx", "svm", "ijv"} {
		for _, x := range []tensor.Tensor{tensor.Of(want, 2, 2), tensor.Of(want, 2, 2).Sparse()} {
			path := filepath.Join(t.TempDir(), "a."+extension)
			require.NoError(t, tensor.WriteFile(path, x))
			got, err := tensor.ReadFile(path, tensor.As(tensor.Int))
			require.NoError(t, err)
			require.Equal(t, want, got.Dense().Ints(), extension)

			_, err = tensor.ReadFile(path)
			require.ErrorContains(t, err, "f64 cannot hold the integer 1700000000123456789 exactly", extension)
			got, err = tensor.ReadFile(path, tensor.As(tensor.Float64))
			require.NoError(t, err)
			require.InDelta(t, float64(id), got.At(0, 0), 0)
			_, err = tensor.List(path)
			require.NoError(t, err)
		}
	}
}

func TestIntegersAtTheEdges(t *testing.T) {
	needWideInts(t)
	for _, c := range []struct {
		name, content string
		as            tensor.Type
		want          string
	}{
		{"a.csv", "1700000000123456789.0", tensor.Int, "1700000000123456789"},
		{"a.csv", "1.700000000123456789e18", tensor.Int, "1700000000123456789"},
		{"a.csv", "1700000000123456789.5", tensor.Int, "line 1, column 1: 1700000000123456789.5 is no int"},
		{"a.csv", "9223372036854775808", tensor.Int, "is no int"},
		{"a.csv", "NA", tensor.Int, "NA is no int"},
		{"a.csv", "9007199254740993", tensor.Invalid, "f64 cannot hold"},
		{"a.csv", "9007199254740994", tensor.Invalid, "9.007199254740994e+15"},
		{"a.csv", "100000000000000000000000", tensor.Invalid, "1e+23"},
		{"a.npy", npy("<u8", "()", littleEndian(uint64(1<<63))), tensor.Int, "9223372036854775808 is no int"},
		{"a.npy", npy("<u8", "()", littleEndian(uint64(1<<63))), tensor.Invalid, "9.223372036854776e+18"},
		{"a.npy", npy("<u8", "()", littleEndian(uint64(math.MaxUint64))), tensor.Invalid, "f64 cannot hold the integer 18446744073709551615"},
		{"a.npy", npy("<f8", "()", littleEndian(2.5)), tensor.Int, "2.5 is no int"},
		{"a.pkl", "(Vstep\nL1700000000123456789L\nd.", tensor.Int, "1700000000123456789"},
	} {
		options := []tensor.FileOption{tensor.FS(inMemory(c.name, c.content).FS)}
		if c.as != tensor.Invalid {
			options = append(options, tensor.As(c.as))
		}
		if c.name == "a.pkl" {
			options = append(options, tensor.Key("step"))
		}
		switch got, err := tensor.ReadFile(c.name, options...); {
		case err != nil:
			require.ErrorContains(t, err, c.want)
		case c.as == tensor.Int:
			require.Equal(t, c.want, strconv.Itoa(got.Int()))
		default:
			require.Equal(t, c.want, strconv.FormatFloat(got.Float64(), 'g', -1, 64))
		}
	}
}

func TestLibSVMLabelsMayBeIntsBesideFractions(t *testing.T) {
	y, err := tensor.ReadFile("a.svm", tensor.FS(inMemory("a.svm", "3 1:0.5\n-1 2:1.5\n").FS), tensor.Key("y"), tensor.As(tensor.Int))
	require.NoError(t, err)
	require.Equal(t, []int{3, -1}, y.Ints())
}
