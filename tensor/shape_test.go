package tensor_test

import (
	"fmt"
	"math"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func TestShapedSharesCellsButNotSizes(t *testing.T) {
	data, sizes := make([]int8, 24), []int{2, 3, 4}
	x := tensor.Shaped(data, sizes...)
	sizes[1], data[23] = 9, -5
	require.NoError(t, x.Validate())
	require.Equal(t, []int{2, 3, 4}, x.Shape())
	require.Equal(t, []int{3, 2, 12, 4}, []int{x.Rank(), x.Rows(), x.Cols(), x.Dim(2)})
	require.Equal(t, -5.0, x.At(1, 11))
	require.Same(t, &data[0], &tensor.Cells[int8](x)[0])
	require.Nil(t, tensor.Cells[uint8](x))
	require.Equal(t, x, tensor.FromBytes(tensor.Int8, x.Bytes(), 2, 3, 4))
	require.Equal(t, tensor.Of(data, 6, 4), tensor.Shaped(data, 6, 4))
	require.Equal(t, tensor.Of(data, 6, 4), x.Reshape(6, 4))
	require.Equal(t, []int{24}, x.Reshape(24).Shape())
	require.Panics(t, func() { x.Dim(3) })

	one := tensor.Shaped(data[23:])
	require.True(t, one.IsScalar())
	require.Equal(t, -5, one.Int())
	require.Equal(t, []string{"a"}, tensor.Cells[string](tensor.Scalar("a").Reshape(1, 1, 1)))
	require.Equal(t, "a", tensor.Shaped([]string{"a"}).Text())
}

func TestKnownShapesAndScalarsAllocateNothing(t *testing.T) {
	require.LessOrEqual(t, unsafe.Sizeof(tensor.Tensor{}), uintptr(96))
	data := make([]tensor.F16, 24)
	x, sum := tensor.Shaped(data, 2, 3, 4), 0
	require.Zero(t, testing.AllocsPerRun(10, func() {
		x = tensor.FromBytes(tensor.Float16, tensor.Shaped(data, 2, 3, 4).Bytes(), 2, 3, 4).Reshape(2, 3, 4)
		sum += x.Dim(1) + int(x.At(1, 1)) + tensor.Scalar(2.5).Convert(tensor.Float32).Int() + int(tensor.Scalar(sum).Float64())
	}))
}

func TestValidateRefusesShapesThatDoNotFit(t *testing.T) {
	for name, bad := range map[string]tensor.Tensor{
		"no cell":      tensor.Shaped([]int{}),
		"short":        tensor.Shaped([]int{1}, 1, 1, 2),
		"negative":     tensor.Shaped([]int{1}, 1, -1, -1),
		"empty":        tensor.Shaped([]int{}, -1, 0, 1),
		"overflow":     tensor.Shaped([]int{}, 0, math.MaxInt, 2),
		"nine axes":    tensor.Shaped([]int{1}, 1, 1, 1, 1, 1, 1, 1, 1, 1),
		"partial cell": tensor.FromBytes(tensor.Int16, make([]byte, 3), 1),
		"strings":      tensor.FromBytes(tensor.String, make([]byte, 16), 1),
		"reshaped":     tensor.Scalar(1).Reshape(2),
	} {
		require.ErrorIs(t, bad.Validate(), status.InvalidArguments, name)
		require.Contains(t, bad.Text(), bad.Validate().Error())
	}
}

func ExampleShaped() {
	x := tensor.Shaped([]int8{1, 2, 3, 4, 5, 6, 7, -8}, 2, 2, 2)
	fmt.Println(x)
	fmt.Println(x.Shape(), tensor.Cells[uint16](x.Convert(tensor.Uint16)))
	// Output:
	// i8[2, 2, 2]
	// [1, , ]
	//   1  2
	//   3  4
	// [2, , ]
	//   5   6
	//   7  -8
	// [2 2 2] [1 2 3 4 5 6 7 65528]
}
