package rt_test

import (
	"encoding/binary"
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func TestIntegersSaturate(t *testing.T) {
	edges := []int{math.MinInt, math.MinInt + 1, -math.MaxInt32, -2, -1, 0, 1, 2, 1 << 15, 1 << 16, math.MaxInt32, math.MaxInt - 1, math.MaxInt}
	clamp := func(exact *big.Int) int {
		if !exact.IsInt64() {
			return scalar.Choose(exact.Sign() < 0, math.MinInt, math.MaxInt)
		}
		return scalar.ClampInt(exact.Int64())
	}
	for _, x := range edges {
		for _, y := range edges {
			a, b := big.NewInt(int64(x)), big.NewInt(int64(y))
			require.Equal(t, clamp(new(big.Int).Add(a, b)), scalar.AddInts(x, y))
			require.Equal(t, clamp(new(big.Int).Sub(a, b)), scalar.SubInts(x, y))
			require.Equal(t, clamp(new(big.Int).Mul(a, b)), scalar.MulInts(x, y))
			if y != 0 {
				require.Equal(t, clamp(new(big.Int).Quo(a, b)), scalar.DivInts(x, y))
			}
		}
	}
}

func TestConversionsAgreeWithPackageTensor(t *testing.T) {
	for _, x := range []float64{0, math.Copysign(0, -1), 0.1, -1e-7, 3, -2.5, 1e14, 1e15, -1e300, math.Inf(1), math.NaN()} {
		require.Equal(t, tensor.Scalar(x).Int(), scalar.Truncate(x))
		require.Equal(t, tensor.Scalar(x).Convert(tensor.String).Text(), scalar.Text(x))
		require.Equal(t, tensor.Scalar(float32(x)).Convert(tensor.String).Text(), scalar.Text(float32(x)))
	}
	require.Equal(t, tensor.Scalar(true).Text(), scalar.Text(true))
}

func TestWorkspaceKeepsWithinItsLimit(t *testing.T) {
	w := rt.NewWorkspace()
	w.Limit = 1000
	take := func(slot, rows, cols int) error {
		cells, err := rt.Take[float64](w, slot, rows, cols)
		if err == nil {
			require.Len(t, cells, rows*cols)
			require.Zero(t, rt.Address(cells)%64)
		}
		return err
	}
	w.Begin(2)
	require.NoError(t, take(0, 10, 10))
	require.ErrorIs(t, take(1, 10, 10), status.OutOfMemory)
	require.ErrorIs(t, take(1, math.MaxInt, math.MaxInt), status.OutOfMemory)
	require.ErrorIs(t, take(1, -1, -1), status.InvalidArguments)
	w.Begin(2)
	require.NoError(t, take(1, 10, 10), "what an earlier call left does not count")
}

func TestEmbeddedCellsAreCopiedOnlyIfSmall(t *testing.T) {
	for _, size := range []int{1 << 10, 5 << 20} {
		data := make([]byte, size)
		offset := int(-rt.Address(data)%64) + 32
		binary.LittleEndian.PutUint64(data[offset+8:], math.Float64bits(2.5))
		cells := rt.Embedded[float64](data, offset, 2)
		require.Equal(t, []float64{0, 2.5}, cells)
		require.Equal(t, size > 1<<20, rt.Address(cells) == rt.Address(data[offset:]))
		require.EqualValues(t, scalar.Choose(size > 1<<20, 32, 0), rt.Address(cells)%64)
	}
}
