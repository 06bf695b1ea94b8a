package compiler_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/tensor"
)

// tensorPitfalls holds small plans that random ones have shown to be easy to get wrong. Each takes parameters of the
// listed types, named A, B and so on, in which n is 3. It assigns to R, which has the given rank.
var tensorPitfalls = map[string]struct {
	params []string
	rank   int
	body   string
}{
	"one cell is widened":           {[]string{"f32[1, 1, 1]", "f64[1, 1, 5]"}, 3, "R = A - B"},
	"one cell of a view is widened": {[]string{"f32[2, 2, n]", "f64[n, 1, 1]"}, 3, "R = permute(A, [2, 1, 3])[2, 2, 2] * B"},
	"a view has one cell a matrix":  {[]string{"f64[2, 2, n]", "f64[2, n, 5]"}, 3, "R = permute(A, [2, 1, 3])[, 2, 2] * B"},
	"a power of 0 keeps the batch":  {[]string{"f64[2, n, 4]"}, 3, "R = A^0 * sum(A^0)"},
}

func TestTensorPitfalls(t *testing.T) {
	for name, p := range tensorPitfalls {
		t.Run(name, func(t *testing.T) {
			var params []string
			var args []reference.Value
			for i, param := range p.params {
				elem, list, _ := strings.Cut(strings.TrimSuffix(param, "]"), "[")
				var sizes []int
				for field := range strings.SplitSeq(strings.ReplaceAll(list, "n", "3"), ", ") {
					size, err := strconv.Atoi(field)
					require.NoError(t, err)
					sizes = append(sizes, size)
				}
				params = append(params, fmt.Sprintf("%c: %s", 'A'+i, param))
				args = append(args, plantest.Random(i, map[string]tensor.Type{"f32": tensor.Float32, "f64": tensor.Float64}[elem], sizes...))
			}
			src := fmt.Sprintf("func f(%s) -> (R: f64[?%s]) { %s }", strings.Join(params, ", "), strings.Repeat(", ?", p.rank-1), p.body)
			plantest.Judge(t, plantest.Engines(), src, args)
		})
	}
}

// One axis at a time, this would go through 2 x 10^12 cells.
func TestSeveralAxesAreGatheredAtOnce(t *testing.T) {
	plantest.NeedSpeed(t)
	const src = "func f(X: f32[2, 1, n], j: int) -> (R: f32[2, n, 2]) { R = X[, matrix(1, n, 1), seq(j, j + 1)] }"
	const n = 1_000_000
	f, x := plantest.Native()[0].Compile(t, src), plantest.Random(1, tensor.Float32, 2, 1, n)
	want := slices.Concat(slices.Repeat(x.Cells[4:6], n), slices.Repeat(x.Cells[n+4:n+6], n))
	require.True(t, slices.Equal(want, plantest.Cells(f.Run(t, plantest.Tensor(x), tensor.Scalar(5))[0])))

	_, err := plantest.Native()[0].Compile(t, "func f(X: f32[2, 2, n]) -> (R: f32[2, 2, 2]) { R = X[, matrix(1, 2, 1), seq(n, n + 1)] }").
		Try(plantest.Tensor(plantest.Random(1, tensor.Float32, 2, 2, 3)))
	require.ErrorContains(t, err, "4", "an index past the last axis must not reach the next row")
}
