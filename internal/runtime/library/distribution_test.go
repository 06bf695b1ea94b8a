package library

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/scalar"
)

func distributed(tb testing.TB, routine func(*Call), dist string, df, df2 float64, lower bool, cells ...float64) []float64 {
	got, err := call(context.Background(), routine, Matrix(cells, len(cells), 1), Scalar(dist), Scalar(0), Scalar(1), Scalar(1),
		Scalar(scalar.Choose(dist == "f", 0, df)), Scalar(scalar.Choose(dist == "f", df, 0)), Scalar(scalar.Choose(dist == "f", df2, 0)), Scalar(lower))
	require.NoError(tb, err)
	return got
}

func TestTailsAgreeWithMpmath(t *testing.T) {
	text, err := os.ReadFile("testdata/tails.txt")
	require.NoError(t, err)
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		var dist string
		var df, df2, x, below, above float64
		_, err := fmt.Sscan(line, &dist, &df, &df2, &x, &below, &above)
		require.NoError(t, err)
		assert.InEpsilon(t, below, distributed(t, Probability, dist, df, df2, true, x)[0], 1e-12, line)
		assert.InEpsilon(t, above, distributed(t, Probability, dist, df, df2, false, x)[0], 1e-12, line)
		assert.InEpsilon(t, x, distributed(t, Percentile, dist, df, df2, below < above, min(below, above))[0], 1e-9, line)
	}
}

// Each quantile must lie where its tail crosses the chance, whatever the degrees of freedom.
func TestPercentilesInvertAnyTail(t *testing.T) {
	freedoms := []float64{5e-324, 1e-300, 1e-20, 1e-3, 0.3, 1, 2.9, 50, 3000, 1e9, 1e20, 1e100, math.MaxFloat64, math.Inf(1)}
	check := func(dist string, df, df2 float64) {
		for _, p := range []float64{1e-300, 1e-21, 1e-5, 0.1, 0.499, 0.5, 0.9} {
			for _, lower := range []bool{true, false} {
				x := distributed(t, Percentile, dist, df, df2, lower, p)[0]
				finite := max(-math.MaxFloat64, min(x, math.MaxFloat64))
				margin := 1e-12*math.Abs(finite) + 1e-307
				tails := distributed(t, Probability, dist, df, df2, lower, finite-margin, finite+margin)
				assert.True(t, slices.Min(tails) <= p*(1+1e-11) && p*(1-1e-11) <= slices.Max(tails), "%v", []any{dist, df, df2, p, lower, x, tails})
			}
		}
	}
	for _, df := range freedoms {
		check("t", df, 0)
		check("chisq", min(df, math.MaxFloat64), 0)
		for _, df2 := range freedoms {
			check("f", df, df2)
		}
	}
}

func BenchmarkPercentile(b *testing.B) {
	cells := draws(1000, func(r *rand.Rand, _ int) float64 { return r.Float64() })
	for _, dist := range []string{"t", "chisq", "f"} {
		b.Run(dist, func(b *testing.B) {
			for b.Loop() {
				distributed(b, Percentile, dist, 7, 30, true, cells...)
			}
		})
	}
}
