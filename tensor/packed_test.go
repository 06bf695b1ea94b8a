package tensor_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/tensor"
)

func TestFourBitCellsArePackedLowHalfFirst(t *testing.T) {
	packed := tensor.Shaped([]int{1, -2, 7, -8, 0, 3, 8, 17, -9}, 3, 3).Convert(tensor.Int4)
	require.Equal(t, []byte{0xe1, 0x87, 0x30, 0x18, 0x07}, packed.Bytes())
	require.Equal(t, []int{1, -2, 7, -8, 0, 3, -8, 1, 7}, packed.Convert(tensor.Int).Ints())
	require.Equal(t, []float32{1, 14, 7, 8, 0, 3, 8, 1, 7}, packed.Convert(tensor.Uint4).Convert(tensor.Float32).Float32s())
	require.Equal(t, -8.0, packed.At(1, 0))
	require.Equal(t, "i4[3, 1, 3]\n[1, , ]\n  1  -2  7\n[2, , ]\n  -8  0  3\n[3, , ]\n  -8  1  7", packed.Reshape(3, 1, 3).String())
	require.Equal(t, "-1", tensor.Scalar(15).Convert(tensor.Int4).Convert(tensor.String).Text())
}

func TestFloatsSaturateToFourBits(t *testing.T) {
	x := tensor.Shaped([]float64{math.NaN(), math.Inf(-1), -8.9, -0.9, 7.9, 15.5, 16, 1e300}, 8)
	require.Equal(t, []int{0, -8, -8, 0, 7, 7, 7, 7}, x.Convert(tensor.Int4).Convert(tensor.Int).Ints())
	require.Equal(t, []int{0, 0, 0, 0, 7, 15, 15, 15}, x.Convert(tensor.Uint4).Convert(tensor.Int).Ints())
}

func TestFourBitCellsFromBytes(t *testing.T) {
	for cells, fits := range []bool{false, false, false, true, true, false} {
		require.Equal(t, fits, tensor.FromBytes(tensor.Uint4, []byte{0x21, 0x43}, cells).Validate() == nil, cells)
	}
	require.NoError(t, tensor.FromBytes(tensor.Int4, nil, 0, 3).Validate())
	require.Equal(t, -7, tensor.FromBytes(tensor.Int4, []byte{0xf9}).Reshape().Int())
}
