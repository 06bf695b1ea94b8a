package compiler_test

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/tensor"
)

// These results have one right value, which a detour through a narrower type or a rounded quotient would miss.

func TestQuotientAndRemainderAreExact(t *testing.T) {
	infinity := math.Inf(1)
	for _, c := range []struct {
		elem                      tensor.Type
		x, y, quotient, remainder float64
	}{
		{tensor.Float32, 1e9, 7, 142857136, 6},
		{tensor.Float32, 2e9, math.Pi, 636619776, math.Mod(2e9, float64(float32(math.Pi)))},
		{tensor.Float32, 1, 0.1, 9, math.Mod(1, float64(float32(0.1)))},
		{tensor.Float64, 1.7, 0.1, 16, 0.09999999999999987},
		{tensor.Float64, -1.7, 0.1, -16, -0.09999999999999987},
		{tensor.Float64, 5.5, infinity, 0, 5.5},
		{tensor.Float64, 1e300, 1e-300, infinity, math.Mod(1e300, 1e-300)},
	} {
		x, y := tensor.Scalar(c.x).Convert(c.elem), tensor.Scalar(c.y).Convert(c.elem)
		src := strings.ReplaceAll(`func f(x: T, y: T, n: int) -> (q: T, r: T, Q: T[n], R: T[n]) {
			X = T(matrix(x, n, 1)) * sign(seq(1, n)); q = x %/% y; r = x %% y; Q = X %/% y; R = X %% y }`, "T", c.elem.String())
		plantest.Each(t, func(t *testing.T, e plantest.Engine) {
			for i, got := range e.Compile(t, src).Run(t, x, y, tensor.Scalar(longestTail)) {
				for _, cell := range plantest.Cells(got) {
					require.Equal(t, [...]float64{c.quotient, c.remainder}[i%2], cell, "result %d for %v", i, c)
				}
			}
		})
	}
}

func TestIntRemainder(t *testing.T) {
	f := plantest.Native()[0].Compile(t, "func f(x: int, y: int) -> (r: int) { r = x %% y }")
	for _, c := range [][3]int{{math.MinInt, -1, 0}, {math.MinInt, math.MinInt, 0}, {math.MaxInt, math.MinInt, math.MaxInt}, {-7, 3, -1}} {
		require.Equal(t, c[2], f.Run(t, tensor.Scalar(c[0]), tensor.Scalar(c[1]))[0].Int(), "%v", c)
	}
	_, err := f.Try(tensor.Scalar(1), tensor.Scalar(0))
	require.ErrorContains(t, err, "divided by 0")
}

func TestAnIntegerDoesNotPassThroughAnF32(t *testing.T) {
	const id, k = 123456789, 987654321
	for body, want := range map[string][]int{
		"y = ifelse(x > 0, id, 0)":         {id, 0},
		"y = ifelse(x + 1, id, k)":         {id, k},
		"y = ifelse(x > 0, k, 0)":          {k, 0},
		"y = ifelse(x > 0, 123456789, -1)": {id, -1},
		"y = ifelse(x > 0, id, x)":         {id, -1},
		"y = max(id, x)":                   {id, id + 1},
		"y = id %% (9 + x)":                {9, 6},
		"y = id %/% x":                     {id, -id - 1},
		"y = id == f32(id)":                {0, 0},
		"y = id < f32(id)":                 {1, 1},
		"y = f32(id) <= id + 2":            {0, 1},
		"y = x * f32(k) > k":               {1, 0},
		"y = k != x * f32(k)":              {1, 1},
		"y = x * f32(k) > 987654321":       {1, 0},
		"y = 987654321 == x * f32(k)":      {0, 0},
		"y = x * f32(k) == 987654336":      {1, 0},
		"y = replace(target=x * f32(k), pattern=k, replacement=0) != 0":  {1, 1},
		"y = id; if (k < 0) y = x":                                       {id, id + 1},
		"y = id; for (i in 3:n) y = x":                                   {id, id + 1},
		"y = (x > 0) * id":                                               {id, 0},
		"y = k * !(x > 0)":                                               {0, k},
		"y = id * roll(x > 0, 2)":                                        {id, 0},
		"y = diag(x > 0) %*% id":                                         {id, 0},
		"y = (2 * (x > 0) - 1) * id":                                     {id, -id - 1},
		"y = ifelse(x > 0, 4097, 1) * 4097":                              {4097 * 4097, 4097},
		"y = floor(id / 1) * (x > 0)":                                    {id, 0},
		"y = matrix(k, n, 1) * (x > 0)":                                  {k, 0},
		"y = id - max(id * (x > 0))":                                     {0, 1},
		"y = (x > 0) %*% t(id) %*% matrix(1, n, 1)":                      {2*id + 1, 0},
		"y = order(target=cbind(id, x), by=2)[, 1]":                      {id + 1, id},
		"y = id; y[2, 1] = x[2, 1]":                                      {id, -1},
		"y = x > 0; y[2, 1] = k":                                         {1, k},
		"y = id; for (i in 2:n) y[i, 1] = x[i, 1]":                       {id, -1},
		"y = x > 0; if (k > 0) y = id":                                   {id, id + 1},
		"y = x > 0; for (i in 1:n) y = y * 11111":                        {11111 * 11111, 0},
		"y = matrix(0, n, 1); for (i in k:k) y = ifelse(x > 0, i, y)":    {k, 0},
		"y = matrix(0, n, 1); for (i in 1:n) y = (y + id) * (x > i - 2)": {2 * id, 0},
	} {
		t.Run(body, func(t *testing.T) {
			plantest.Each(t, func(t *testing.T, e plantest.Engine) {
				f := e.Compile(t, "func f(x: f32[n], id: int[n], k: int) -> (y: int[n]) { "+body+" }")
				require.Equal(t, want, f.Run(t, column(1, -1), tensor.Of([]int{id, id + 1}, 2, 1), tensor.Scalar(k))[0].Ints())
			})
		})
	}
}

func TestACountOfF32ComparisonsIsExact(t *testing.T) {
	plantest.NeedSpeed(t)
	const n = 4097
	f := plantest.Native()[0].Compile(t, `func f(x: f32[n]) -> (a: int, b: f64, c: bool, d: int) {
		a = sum(x == t(x)); b = sum(rowSums(x == t(x))); c = sum(x == t(x)) == n * n - 1
		d = 0; for (i in 1:n) d = d + sum(x > 0) }`)
	got := f.Run(t, column(repeated(1, n)...))
	require.Equal(t, []any{n * n, float64(n * n), false, n * n}, []any{got[0].Int(), got[1].Float64(), got[2].Bool(), got[3].Int()})
}

func TestComparisonsOfF32StayInOneKernel(t *testing.T) {
	for _, formula := range []string{"ifelse(x > 0, 1, -1) * x", "(x > 0) * 3 + (x < 1)", "(1 - (x > 0)) * -1e12", "mean(x > 0)", "ifelse(x > 0, x, n)"} {
		p, err := compiler.CompileExpr(formula, "x: f32[n]", compiler.Options{})
		require.NoError(t, err)
		require.Equal(t, tensor.Float32, p.Graph.Funcs[0].Results[0].Type.Elem, formula)
		require.Len(t, p.Funcs[0].Fused.Groups, 1, formula)
	}
}

func TestIntegersThatAnF64WouldRoundAreRefused(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("needs 64-bit ints")
	}
	shift := 53
	for body, fits := range map[string]bool{
		"y = id * id": false, "y = (id * id) %% 7": false, "y = id * id - id * id": false, "y = id * id == id * id + 1": false,
		"y = id + k": false, "y = ifelse(id > 0, k, 0)": false, "y = ifelse(id > 0, 9007199254740993, 0)": false,
		"y = id; for (i in 1:n) y = y * id": false, "y = id * 0 + sum(rbind(id * 2^22, id * 2^22, id * -2^22))": false,
		"y = min(id, k)": true, "y = sqrt(id * id)": true, "y = id * (id * id > 0)": true, "y = id * 1024 %/% 1024": true,
	} {
		f := plantest.Native()[0].Compile(t, "func f(id: int[n], k: int) -> (y: int[n]) { "+body+" }")
		ids := []int{1<<30 + 1, 3}
		got, err := f.Try(tensor.Of(ids, 2, 1), tensor.Scalar(1<<shift+1))
		if fits {
			require.NoError(t, err, body)
			require.Equal(t, ids, got[0].Ints(), body)
		} else {
			require.ErrorContains(t, err, "reaches 2^53", body)
		}
	}
}

func TestARangeKeepsItsLastTerm(t *testing.T) {
	const src = `func f(from: T, to: T, step: T) -> (terms: int, turns: int, last: T) {
		terms = nrow(seq(from, to, step)); turns = 0; last = from
		for (i in seq(from, to, step)) { turns += 1; last = i } }`
	for elem, ranges := range map[tensor.Type][][4]float64{
		tensor.Float32: {{0, 1, 0.1, 11}, {1, 0, -0.1, 11}, {1000, 1000.3, 0.1, 4}, {0, 0.99, 0.1, 10}, {0, 100, 0.01, 10001}, {16777200, 16777215, 4, 4}},
		tensor.Float64: {{0, 0.3, 0.1, 4}, {1e9, 1e9 + 0.3, 0.1, 4}, {0, 0.999999, 0.1, 10}},
	} {
		f := plantest.Native()[0].Compile(t, strings.ReplaceAll(src, "T", elem.String()))
		for _, r := range ranges {
			got := f.Run(t, tensor.Scalar(r[0]).Convert(elem), tensor.Scalar(r[1]).Convert(elem), tensor.Scalar(r[2]).Convert(elem))
			require.Equal(t, []float64{r[3], r[3]}, []float64{got[0].Float64(), got[1].Float64()}, "%v %v", elem, r)
		}
	}

	const most, least, quarter = math.MaxInt, math.MinInt, math.MaxInt/2 + 1
	f := plantest.Native()[0].Compile(t, strings.ReplaceAll(src, "T", "int"))
	for _, r := range [][5]int{
		{0, most, quarter, 2, quarter}, {least, most, quarter, 4, quarter}, {most, least, -quarter, 4, -quarter - 1}, {least, most, most, 3, most - 1},
		{most - 2, most, 2, 2, most}, {most, least, least, 2, -1}, {least, most, -3, 0, least}, {1, 10, 3, 4, 10}, {5, 4, 3, 0, 5}, {-5, 4, 5, 2, 0},
	} {
		got := f.Run(t, tensor.Scalar(r[0]), tensor.Scalar(r[1]), tensor.Scalar(r[2]))
		require.Equal(t, []int{r[3], r[3], r[4]}, []int{got[0].Int(), got[1].Int(), got[2].Int()}, "%v", r)
	}
	f = plantest.Native()[0].Compile(t, "func f(to: int) -> (turns: int) { turns = 0; for (i in seq(0, to, 2^30 * (2^32 - 0))) turns += 1 }")
	require.Equal(t, most>>62+1, f.Run(t, tensor.Scalar(most))[0].Int())
}

func TestLogarithmsAndRoundingToDigits(t *testing.T) {
	for _, c := range []struct {
		formula string
		x, want []float64
	}{
		{"log10(x)", []float64{1000, 1e-5, 1e22, 0}, []float64{3, -5, 22, math.Inf(-1)}},
		{"log(x, 10)", []float64{1000}, []float64{3}},
		{"log2(x) + log(x, 2)", []float64{8, 1 << 29, 0x1p-1074}, []float64{6, 58, -2148}},
		{"round(x, 2)", []float64{3.14159, -2.345678, 1e308, 0.1 + 0.2}, []float64{3.14, -2.35, 1e308, 0.3}},
		{"round(x, digits=-2)", []float64{1234, 1250, 49}, []float64{1200, 1300, 0}},
		{"round(x, 400) + round(x, -400)", []float64{1.5, 0, math.Inf(1)}, []float64{1.5, 0, math.Inf(1)}},
	} {
		plantest.Each(t, func(t *testing.T, e plantest.Engine) {
			f := e.Compile(t, "func f(x: f64[n]) -> (y: f64[n]) { y = "+c.formula+" }")
			require.Equal(t, c.want, f.Run(t, tensor.Of(c.x, len(c.x), 1))[0].Float64s(), c.formula)
		})
	}
}

func TestGradientsKeepTheirDigits(t *testing.T) {
	for _, c := range []struct {
		loss    string
		x, want []float32
	}{
		{"sum(expm1(x))", []float32{-18}, []float32{1.5229979e-8}},
		{"sum(tanh(x))", []float32{10, -10, 0}, []float32{8.2446144e-9, 8.2446144e-9, 1}},
		{"sum(sigmoid(x))", []float32{18, -18}, []float32{1.5229979e-8, 1.5229979e-8}},
		{"sum(atan(x)) * 1e10", []float32{2e19, 0}, []float32{2.5e-29, 1e10}},
		{"sum(atan2(x, 1e-30))", []float32{1e-30, 0}, []float32{5e29, 1e30}},
		{"prod(x)", []float32{1e-30, 2e-30}, []float32{2e-30, 1e-30}},
		{"prod(x)", []float32{1e30, 2e30}, []float32{2e30, 1e30}},
	} {
		plantest.Each(t, func(t *testing.T, e plantest.Engine) {
			f := e.Compile(t, "func f(x: f32[n]) -> (g: f32[n]) { g = grad("+c.loss+", x) }")
			require.InEpsilonSlice(t, c.want, f.Run(t, column(c.x...))[0].Float32s(), 2e-6, c.loss)
		})
	}
}

func TestMatricesWithoutCellsTakeNoTime(t *testing.T) {
	for _, formula := range []string{
		"exp(X - rowMaxs(X)) / rowSums(exp(X - rowMaxs(X)))", "cumsum(X)", "t(X)", "cbind(X, X)", "rbind(X, X)", "X * rowVars(X)",
		"X * sum(X / rowSums(X))", "X * sum(t(X) * 2)",
	} {
		f := plantest.Native()[0].Compile(t, "func f(X: f32[n, d]) -> (Y: f32[?, ?]) { Y = "+formula+" }")
		for _, shape := range [][2]int{{math.MaxInt >> 23, 0}, {0, math.MaxInt >> 23}} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // the rows would take hours
			got, err := f(ctx, []tensor.Tensor{tensor.Of([]float32{}, shape[0], shape[1])}, nil)
			cancel()
			require.NoError(t, err, "%s of %v", formula, shape)
			require.Empty(t, got[0].Float32s())
		}
	}
}

func TestAggregatingVastlyManyEmptyRowsIsRefused(t *testing.T) {
	for _, formula := range []string{"sum(rowSums(X))", "max(rowMaxs(X))", "sum(exp(X %*% t(colSums(X))))"} {
		f := plantest.Native()[0].Compile(t, "func f(X: f32[n, d]) -> (y: f32) { y = "+formula+" }")
		_, err := f.Try(tensor.Of([]float32{}, math.MaxInt, 0))
		require.ErrorContains(t, err, "rows that have no cells", formula)
		f.Run(t, tensor.Of([]float32{}, 1000, 0))
	}
}
