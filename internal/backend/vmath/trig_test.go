package vmath

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/vir"
)

// Rounding errors could lift the f64 sine above 1 only where the true one is within 0.04 ULP of it. There are few
// enough such reduced arguments to try them all, evaluated as oddSeries does.
func TestSineNeverPassesOne(t *testing.T) {
	const reach = 3e-9
	highest := 0.0
	for r := math.Pi/2 - reach; r < math.Pi/2+reach; r += 0x1p-52 {
		z, sum := r*r, 0.0
		for _, c := range slices.Backward(sinPoly[vir.F64]) {
			sum = math.FMA(sum, z, c)
		}
		highest = max(highest, math.FMA(sum, r*z, r))
	}
	require.Equal(t, 1.0, highest)
}
