package grad_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

const helpers = `const k = 3
const M = matrix("1 2 3 4", 4, 1)
func inner(p: f32[m], q: f32[m]) -> (g: f32[m]) { g = grad(sum(p * q), p) }
func handed(loss: f32, p: f32[m]) -> (g: f32[m]) { g = grad(loss, p) }
func weighed(p: f32[m]) -> (s: f32) { s = sum(p * M * M) }
`

func plan(body string) string {
	return helpers + "func f(x: f32[4]) -> (G: f32[?, ?]) { " + body + " }"
}

func TestExactValues(t *testing.T) {
	x := tensor.Of([]float32{-1, 0, 2, 2}, 4, 1)
	for body, want := range map[string][]float64{
		// Variables that the builder would share or fold.
		"y = x; G = grad(sum(x * y), y)":                                                            {-1, 0, 2, 2},
		"y = x; G = grad(sum(x * y), x)":                                                            {-2, 0, 4, 4},
		"y = 2 * x; z = 2 * x; G = grad(sum(y * z), y)":                                             {-2, 0, 4, 4},
		"y = t(x); G = grad(sum(t(y) * x), y)":                                                      {-1, 0, 2, 2},
		"y = matrix(0, 4, 1); z = y * 1; G = grad(sum(y * x + z), y)":                               {0, 1, 3, 3},
		"y = 1; G = as.matrix(grad(sum(x * y) + 1, y))":                                             {3},
		"y = 2; G = as.matrix(grad(sum((0 * x + 1)^y + y * y), y))":                                 {16},
		"G = as.matrix(grad(k * k + 3, k))":                                                         {6},
		"G = grad(weighed(x), M)":                                                                   {-2, 0, 12, 16},
		"G = inner(x, x) + inner(q=3 * x, p=x)":                                                     {-4, 0, 8, 8},
		"y = x + 1; G = handed(sum(y * y), y)":                                                      {0, 2, 6, 6},
		"loss = sum(x * x); x = x + 1; G = grad(loss, x)":                                           {0, 0, 0, 0},
		"G = grad(X=x, loss=sum(f64(x)^2) + sum(f32(f64(x))))":                                      {-1, 1, 5, 5},
		"for (i in 1:2) { x = x - grad(sum(x^2) / 4, x) }\nG = x":                                   {-0.25, 0, 0.5, 0.5},
		"G = 0 * x; for (i in 1:3) { G = G + grad(sum(x * i), x) }":                                 {6, 6, 6, 6},
		"G = x; if (sum(x) > 0) { G = grad(sum(G * x), G) + 1 }":                                    {0, 1, 3, 3},
		"y = x; if (sum(x) > 0) { print('a'); y = x^2 }\nG = grad(sum(y), x)":                       {-2, 0, 4, 4},
		"G = x; for (i in 1:2) { loss = sum(G * x); x = x - grad(loss, x); G = G + grad(loss, G) }": {-2, 0, 4, 4},

		// Kinks, ties and zeros.
		"G = grad(sum(max(x, 0)), x)":                                   {0, 0.5, 1, 1},
		"G = grad(sum(min(x, x) + min(2, x)), x)":                       {2, 2, 1.5, 1.5},
		"G = grad(max(x) + 4 * min(x), x)":                              {4, 0, 0.5, 0.5},
		"G = grad(sum(cummax(x)), x)":                                   {1, 1, 1.5, 0.5},
		"G = grad(sum(abs(x)), x)":                                      {-1, 0, 1, 1},
		"G = grad(sum(sign(x) + round(x) + (x > 0)), x)":                {0, 0, 0, 0},
		"G = grad(prod(x), x)":                                          {0, -4, 0, 0},
		"G = grad(prod(x * (x > 0)), x)":                                {0, 0, 0, 0},
		"G = grad(sum(grad(prod(x), x)), x)":                            {4, 0, -2, -2},
		"G = grad(sum(cumprod(x)), x)":                                  {1, -7, 0, 0},
		"G = grad(sum(x^0 + x^(x > 0)), x)":                             {0, 0, 1, 1},
		"G = grad(sum(ifelse(x > 0, log(x), 0)), x)":                    {0, 0, 0.5, 0.5},
		"G = grad(sum(ifelse(x <= 0, x, sqrt(2 * x) / 2)), x)":          {1, 1, 0.25, 0.25},
		"G = grad(sum(" + nested("ifelse(x > 0, log(x), 0)") + "), x)":  {0, 0, 0.5, 0.5},
		"G = grad(sum(" + nested("ifelse(x <= 0, 1, log(x))") + "), x)": {0, 0, 0.5, 0.5},
		"G = x * 0; for (i in 1:4) { v = as.scalar(x[i, 1]); G[i, 1] = grad(" + strings.ReplaceAll(nested("ifelse(x > 0, log(x), 0)"), "x", "v") + ", v) }": {0, 0, 0.5, 0.5},
		"G = grad(sum(((x > 0) * 2 * x)^0.5), x)":            {0, 0, 0.5, 0.5},
		"G = grad(sum(atan2(x, x)), x)":                      {0, 0, 0, 0},
		"G = grad(sum(sigmoid(1000 * x) + tanh(99 * x)), x)": {0, 349, 0, 0},
	} {
		got := plantest.Native()[0].Compile(t, plan(body)).Run(t, x)
		require.InDeltaSlice(t, want, plantest.Cells(got[0]), 1e-6, body)
		requireRoundTrip(t, plan(body), []tensor.Tensor{x}, engine().Compile(t, plan(body)).Run(t, x))
	}
}

func TestFormula(t *testing.T) {
	prog, err := compiler.CompileExpr("grad(sum(sin(x)), x)", "x: f64[n]", compiler.Options{})
	require.NoError(t, err)
	require.Contains(t, prog.Ops(), "COS(x)")
}

func TestObstaclesAreNamed(t *testing.T) {
	const pool = "y = max_pool(t(x), input_shape=[1, 1, 1, 4], pool_size=[1, as.integer(sum(x))]); "
	const lstm = "[y, c, p, q, r] = lstm(t(x), matrix(1, 2, 4), matrix(0, 1, 4), 0, 0, FALSE); "
	for body, want := range map[string]string{
		"y = x\nfor (i in 1:3) { y = y * y }\nG = grad(sum(y), x)":                       "the for loop on line 7, which lies between the loss and x",
		"y = 0 * M; z = y; while (sum(y) < 3) { y = z; z = z + x }\nG = grad(sum(y), x)": "the while loop on line 6",
		"y = M; G = x; for (i in 1:3) { G = grad(sum(y + x), x); y = y * x }":            "the for loop on line 6",
		"G = grad(sum(order(target=x) * M), x)":                                          "SORT on line 6",
		"G = grad(median(x), x)":                                                         "MEDIAN on line 6",
		"y = x; if (sum(x) > 0) { y = x * rand(rows=4, cols=1) }\nG = grad(sum(y), x)":   "a branch that calls RANDOM on line 6",
		pool + "G = grad(sum(grad(sum(y^2), x)^2), x)":                                   "the gradient of max pooling by a window that is not constant on line 6",
		lstm + "G = grad(sum(grad(sum(y), x)), x)":                                       "the loop inside GRAD on line 6",
	} {
		_, err := compiler.Compile("test.ir", plan(body), compiler.Options{})
		require.ErrorIs(t, err, status.Unimplemented, body)
		require.ErrorContains(t, err, "grad has no derivative for "+want)
	}
}

func TestWrongArguments(t *testing.T) {
	for body, want := range map[string]string{
		"G = grad(x, x)":                           "grad needs a scalar, not f32[4, 1]",
		"G = grad(sum(x), t(x))":                   "the second argument of grad must be the name of a variable or of a const",
		"G = grad(sum(x), y)":                      "unknown name y",
		"G = grad(sum(x))":                         "needs the argument X",
		"G = grad('x', x)":                         "grad needs a number, not a string",
		"i = nrow(x); G = x * grad(sum(x * i), i)": "grad differentiates by a float, not by int",
	} {
		_, err := compiler.Compile("test.ir", plan(body), compiler.Options{})
		require.ErrorIs(t, err, status.InvalidArguments, body)
		require.ErrorContains(t, err, want)
	}
}

func TestSparseFormulasStaySparse(t *testing.T) {
	const src = `func f(X: sparse f64[n, m], U: f64[n, k], V: f64[m, k]) -> (dU: f64[n, k], dV: f64[m, k]) {
		P = U %*% t(V)
		loss = sum(X * log(P)) + sum(((X != 0) * (P - X))^2) + WSLOSS(X, U, V, X)
		dU = grad(loss, U); dV = grad(loss, V)
	}`
	x := tensor.Of([]float64{0, 2, 0, 1, 0, 3}, 2, 3)
	u, v := tensor.Of([]float64{1, 2, 3, 1}, 2, 2), tensor.Of([]float64{1, 1, 2, 1, 1, 4}, 3, 2)
	want := engine().Compile(t, strings.Replace(src, "sparse ", "", 1)).Run(t, x, u, v)
	for i, got := range engine().Compile(t, src).Run(t, x.Sparse(), u, v) {
		require.InDeltaSlice(t, plantest.Cells(want[i]), plantest.Cells(got), 1e-10)
	}
	prog, err := compiler.Compile("test.ir", src, compiler.Options{})
	require.NoError(t, err)
	prog.Funcs[0].Fused.Body.Walk(func(n *graph.Node) { require.NotEqual(t, graph.Densify, n.Op) })
}

// nested puts an expression inside many conditions that all choose it.
func nested(expr string) string {
	for i := range 4 {
		expr = fmt.Sprintf("ifelse(x > %d, 0, ifelse(x > -%[1]d, %s, 0))", 10+i, expr)
	}
	return expr
}
