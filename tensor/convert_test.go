package tensor_test

import (
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/tensor"
)

func TestConvertBetweenTypes(t *testing.T) {
	for _, c := range []struct {
		from tensor.Tensor
		to   tensor.Type
		want string
	}{
		{tensor.Scalar(300), tensor.Int8, "44"},
		{tensor.Scalar(int8(-1)), tensor.Uint64, "18446744073709551615"},
		{tensor.Scalar(uint64(math.MaxUint64)), tensor.Int, strconv.Itoa(math.MaxInt)},
		{tensor.Scalar(uint64(1<<53 + 1)), tensor.Int64, "9007199254740993"},
		{tensor.Scalar(300.0), tensor.Int8, "127"},
		{tensor.Scalar(-1.5), tensor.Uint16, "0"},
		{tensor.Scalar(-1.5), tensor.Int16, "-1"},
		{tensor.Scalar(math.NaN()), tensor.Int32, "0"},
		{tensor.Scalar(0x1p63), tensor.Int64, "9223372036854775807"},
		{tensor.Scalar(0x1p63), tensor.Uint64, "9223372036854775808"},
		{tensor.Scalar(math.Inf(-1)), tensor.Int64, "-9223372036854775808"},
		{tensor.Scalar(65520), tensor.Float16, "Inf"},
		{tensor.Scalar(math.NaN()), tensor.BFloat16, "NaN"},
		{tensor.Scalar(tensor.ToF16(-2.5)), tensor.BFloat16, "-2.5"},
		{tensor.Scalar(tensor.ToBF16(0.5)), tensor.Bool, "TRUE"},
		{tensor.Scalar(true), tensor.Float16, "1"},
		{tensor.Scalar(tensor.ToF16(2)), tensor.String, "2.0"},
	} {
		require.Equal(t, c.want, c.from.Convert(c.to).Text())
		stack := c.from.Reshape(1, 1, 1).Convert(c.to)
		require.Equal(t, c.want, stack.Text())
		require.Equal(t, c.to, stack.Type())
		require.Equal(t, 3, stack.Rank())
	}
}

func TestHalvesAreRoundedOnce(t *testing.T) {
	checkTies(t, tensor.ToF16, 0x7bff)
	checkTies(t, tensor.ToBF16, 0x7f7f)
	const tie = int64(1<<60 + 1<<52)
	got := tensor.Shaped([]int64{tie, tie + 1, -tie - 1}, 3).Convert(tensor.BFloat16).Convert(tensor.Int64)
	require.Equal(t, []int64{1 << 60, 1<<60 + 1<<53, -1<<60 - 1<<53}, tensor.Cells[int64](got))
}

// checkTies rounds the midpoint of each pair of neighbours, and the float64 on either side of it.
func checkTies[H interface {
	~uint16
	Float32() float32
}](t *testing.T, round func(float64) H, largest H) {
	for h := range largest {
		tie := (float64(h.Float32()) + float64((h + 1).Float32())) / 2
		got := [...]H{round(math.Nextafter(tie, 0)), round(tie), round(math.Nextafter(tie, math.Inf(1))), round(-tie)}
		if want := [...]H{h, h + h&1, h + 1, (h + h&1) | 0x8000}; got != want {
			require.Equal(t, want, got)
		}
	}
}
