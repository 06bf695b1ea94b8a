package main

import (
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/backend/vmath/exact"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/testenv"
)

func TestGeneratedFileIsCurrent(t *testing.T) {
	if !testenv.Long() {
		t.Skip("set OPCC_LONG=1 to derive the coefficients again")
	}
	want, err := generate()
	require.NoError(t, err)
	got, err := os.ReadFile("../zcoefficients.go")
	require.NoError(t, err)
	require.Equal(t, string(want), string(got), "run go generate")
}

// By Chebyshev's theorem, the best cubic for x⁴ on [-1, 1] is x² - 1/8, and it is off by 1/8.
func TestFitFindsTheBestPolynomial(t *testing.T) {
	var samples []sample
	for i := range 400 {
		x := -math.Cos(math.Pi * float64(i) / 399)
		samples = append(samples, sample{exact.Of(x), exact.Of(x * x * x * x), 1})
	}
	coefficients, worst := fit(samples, 4, vir.F64)
	require.InDeltaSlice(t, []float64{-0.125, 0, 1, 0}, coefficients, 1e-3)
	require.InDelta(t, 0.125, worst, 1e-3)
}
