package compiler_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/randplan"
	"github.com/opcc/opcc/tensor"
)

// gradientPlan returns the case in f64, with a function that gives a loss, and its gradient by each parameter.
// The loss weighs every cell of every result differently.
func gradientPlan(c randplan.Case) string {
	src := strings.ReplaceAll(c.Source(), "f32", "f64")
	params := regexp.MustCompile(`^func f\((.*)\) -> `).FindStringSubmatch(src)[1]
	var results, terms, names []string
	for i := range c.Want {
		results = append(results, fmt.Sprint("r", i))
		terms = append(terms, fmt.Sprintf("sum(sin(reshape(as.matrix(r%[1]d), [length(r%[1]d)]) / 4 + seq(1, length(r%[1]d))))", i))
	}
	var gradients strings.Builder
	for i := range c.Args {
		names = append(names, fmt.Sprint("p", i+1))
		fmt.Fprintf(&gradients, "  g%[1]d = grad(loss, p%[1]d)\n", i+1)
	}
	return fmt.Sprintf("%sfunc gradients(%s) -> (loss: f64, %s) {\n  [%s] = f(%s)\n  loss = %s\n%s}\n",
		src, params, regexp.MustCompile(`p(\d+):`).ReplaceAllString(params, "g$1:"),
		strings.Join(results, ", "), strings.Join(names, ", "), strings.Join(terms, " + "), &gradients)
}

func TestRandomGradientsMatchCentralDifferences(t *testing.T) {
	t.Parallel()
	compared, skipped := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		c := randplan.Generator(randplan.Tensors).Draw(t, "case")
		src, random := gradientPlan(c), rand.New(rand.NewPCG(1, 2))
		t.Log(src)
		f := plantest.Native()[0].Compile(t, src)
		for i, arg := range c.Args { // away from the ties and the kinks that the generator favours
			c.Args[i].Elem = tensor.Float64
			for j := range arg.Cells {
				arg.Cells[j] = 4*random.Float64() - 2
			}
		}
		got := f.Run(t, plantest.Tensors(c.Args)...)
		for i, arg := range c.Args {
			direction := make([]float64, len(arg.Cells))
			for j := range direction {
				direction[j] = random.NormFloat64()
			}
			lossAt := func(distance float64) float64 {
				moved := slices.Clone(c.Args)
				moved[i].Cells = floats.AddScaledTo(make([]float64, len(direction)), arg.Cells, distance, direction)
				return f.Run(t, plantest.Tensors(moved)...)[0].Float64()
			}
			const step = 1e-7
			ahead, behind := (lossAt(step)-got[0].Float64())/step, (got[0].Float64()-lossAt(-step))/step
			slope, tolerance := floats.Dot(plantest.Cells(got[1+i]), direction), 1e-3*(1+math.Abs(ahead))
			// There is no derivative at a jump or a kink, nor at the root of a zero.
			if !(math.Abs(ahead-behind) < tolerance) || math.IsNaN(slope) && regexp.MustCompile(`sqrt\(abs|[sS]ds?\(`).MatchString(src) {
				skipped++
				continue
			}
			compared++
			require.InDelta(t, (ahead+behind)/2, slope, tolerance, "by p%d", i+1)
		}
	})
	require.Greater(t, compared, 4*skipped)
}
