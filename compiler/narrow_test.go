package compiler_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/tensor"
)

// narrowFamilies are taken a row to a lane when k is fixed and small.
var narrowFamilies = map[string]family{
	"softmax":  "(X: T[m, k], g: T[1, k]) -> (Y: T[m, k]) { E = exp(X - rowMaxs(X)); Y = E / rowSums(E) * g }",
	"totals":   "(X: T[m, k], c: T[m, 1]) -> (r: T[m, 1], s: T, t: T) { r = rowMins(X) + rowSums(X * c); s = sum(X * X); t = max(tanh(X)) }",
	"repeated": "(c: T[m, 1], g: T[1, k]) -> (Y: T[m, k], Z: T[m, k]) { Y = atan2(c, g); Z = matrix(1, rows=m, cols=k) * rowMaxs(Y) }",
	"beside wide": `(X: T[m, n], V: T[n, k], W: T[k, n]) -> (Y: T[m, n], Z: T[m, k]) {
		H = X %*% V; Z = sigmoid(H - rowMaxs(X)); Y = Z %*% W * rowSums(Z) }`,
}

func TestNarrowRowsAreTransposedWhereThatPays(t *testing.T) {
	for formula, narrow := range map[string]bool{
		"X / rowSums(X)": true, "tanh(X + g)": true, "X + g": false, "X - colSums(X / rowSums(X))": false,
		strings.Repeat("tanh(", 200) + "X + g" + strings.Repeat(")", 200): false,
	} {
		prog, err := compiler.Compile("plan.ir", "func f(X: f32[n, 3], g: f32[1, 3]) -> (Y: f32[n, 3]) { Y = "+formula+" }", compiler.Options{})
		require.NoError(t, err)
		require.Equal(t, narrow, prog.Funcs[0].Fused.Groups[0].Stages[0].Kind == fused.NarrowSweep, "%.40s", formula)
	}
}

func TestNarrowRows(t *testing.T) {
	for name, f := range narrowFamilies {
		for elem, widths := range map[tensor.Type][]int{tensor.Float32: {2, 3, 4, 7, 8, 10, 15}, tensor.Float64: {2, 3, 5, 7}} {
			t.Run(name+"/"+elem.String(), func(t *testing.T) {
				t.Parallel()
				for _, k := range widths {
					var src string
					var calls [][]reference.Value
					for _, m := range []int{0, 1, 5, 16, 43, 450} {
						var args []reference.Value
						src, args = f.instance(elem, m, k, 19, false)
						calls = append(calls, args)
					}
					plantest.Judge(t, plantest.Engines(), regexp.MustCompile(`\bk\b`).ReplaceAllString(src, strconv.Itoa(k)), calls...)
				}
			})
		}
	}
}
