package scalar_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/scalar"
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

func TestTruncateIsDefinedEverywhere(t *testing.T) {
	for x, want := range map[float64]int{-2.5: -2, 0.9: 0, -1e300: math.MinInt, math.Inf(1): math.MaxInt, math.NaN(): 0} {
		require.Equal(t, want, scalar.Truncate(x), x)
	}
}

func TestTextIsJavas(t *testing.T) {
	for x, want := range map[any]string{3.0: "3.0", float32(0.1): "0.1", 1e7: "1.0E7", -1e-4: "-1.0E-4", math.Inf(-1): "-Infinity", true: "TRUE", 7: "7"} {
		require.Equal(t, want, scalar.Text(x))
	}
}
