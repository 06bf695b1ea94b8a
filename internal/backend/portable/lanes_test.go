package portable

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFMA32RoundsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Odd factors of 13 and 12 bits often make a product that is a tie, which a tiny addend must break.
	odd := func(bits, exponent int) float32 {
		return float32(math.Ldexp(float64((random.IntN(1<<bits)|1)*(1-2*random.IntN(2))), exponent))
	}
	twiceRounded := 0
	for i := range 20000 {
		x, y, z := odd(13, 0), odd(12, 0), odd(20, -random.IntN(100))
		if i%2 == 0 { // nearly half the least subnormal, added to a subnormal
			near := float32(1+random.IntN(200)) / (1 << 23)
			x, y, z = (1+near)*0x1p-75, (1-near)*0x1p-75, odd(22, -149)
		}
		exact := new(big.Float).SetPrec(400).Mul(big.NewFloat(float64(x)), big.NewFloat(float64(y)))
		want, _ := exact.Add(exact, big.NewFloat(float64(z))).Float32()
		if got := laneFMA32(x, y, z); got != want {
			require.Equal(t, want, got, "%x * %x + %x", x, y, z)
		}
		if want != float32(float64(x)*float64(y)+float64(z)) {
			twiceRounded++
		}
	}
	require.Greater(t, twiceRounded, 1000, "the cases that rounding twice gets wrong")

	infinity, minusZero := float32(math.Inf(1)), float32(math.Copysign(0, -1))
	require.Equal(t, infinity, laneFMA32(infinity, 2, 1))
	require.Equal(t, float32(math.MaxFloat32), laneFMA32(math.MaxFloat32, 2, -math.MaxFloat32))
	require.Equal(t, math.Float32bits(minusZero), math.Float32bits(laneFMA32(minusZero, 1, minusZero)))
}

func requireBits(t *testing.T, want, got float64, row any) {
	t.Helper()
	if !math.IsNaN(want) || !math.IsNaN(got) {
		require.Equal(t, math.Float64bits(want), math.Float64bits(got), "%v gives %g", row, got)
	}
}

func TestScaleAndMantissaFollowIntelsTables(t *testing.T) {
	nan, inf, minusZero := math.NaN(), math.Inf(1), math.Copysign(0, -1)
	for _, row := range [][3]float64{
		{3, 2.9, 12}, {3, -0.1, 1.5}, {1.5, -1075, 0x1p-1074}, {0x1p-1074, 2097, 0x1p1023}, {-1, 1e300, -inf}, {-1, -1e300, minusZero},
		{nan, inf, inf}, {nan, -inf, 0}, {nan, 1, nan}, {1, nan, nan}, {-inf, inf, -inf}, {inf, -inf, nan}, {inf, -1e9, inf},
		{0, inf, nan}, {minusZero, -inf, minusZero}, {-2, inf, -inf}, {-2, -inf, minusZero},
	} {
		requireBits(t, row[2], scale(row[0], row[1], true), row)
	}
	requireBits(t, nan, scale(nan, inf, false), "a signalling NaN")
	for _, row := range [][3]float64{
		{12, 0, 1.5}, {12, 1, 0.75}, {6, 1, 1.5}, {0.75, 1, 0.75}, {12, 2, 0.75}, {12, 3, 0.75}, {10, 3, 1.25}, {0x3p-1074, 0, 1.5},
		{-12, 0, -1.5}, {-12, 4, 1.5}, {-12, 8, nan}, {0, 2, 1}, {minusZero, 8, -1}, {inf, 2, 1}, {-inf, 0, -1}, {-inf, 8, nan}, {nan, 0, nan},
	} {
		requireBits(t, row[2], mantissa(row[0], int64(row[1])), row)
	}
}
