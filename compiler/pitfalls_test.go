package compiler_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/tensor"
)

// These are kinds of fault that other array compilers have shipped. Those of memory are in access_test.go, those of
// the Go runtime in package jit and its loader, and those of files in package datafile.

var (
	nan     = float32(math.NaN())
	inf     = float32(math.Inf(1))
	negZero = float32(math.Copysign(0, -1))
)

// longestTail is four of the widest vectors, and one cell.
const longestTail = 4*16 + 1

func column(cells ...float32) tensor.Tensor { return tensor.Of(cells, len(cells), 1) }

func repeated(x float32, n int) []float32 { return slices.Repeat([]float32{x}, n) }

func TestExactValues(t *testing.T) {
	const softmax = "t(exp(Z - rowMaxs(Z)) / rowSums(exp(Z - rowMaxs(Z))))"
	sevenToNine := make([]float32, 2049)
	for i := range sevenToNine {
		sevenToNine[i] = 7 + float32(i)/1024
	}
	for _, c := range []struct {
		name, formula string
		x, want       []float32
	}{
		{"a clamp keeps NaN", "max(x, 0)", []float32{nan, 1, -2, negZero}, []float32{nan, 1, 0, 0}},
		{"a clamp from above keeps NaN", "min(0, x)", []float32{nan, 1, -2, negZero}, []float32{nan, 0, -2, negZero}},
		{"sign keeps NaN", "sign(x)", []float32{nan, 1, -2, negZero}, []float32{nan, 1, -1, negZero}},
		{"a comparison is 1", "x * (x >= 0)", repeated(1, 40), repeated(1, 40)},
		{"the lesser zero", "min(x, -x)", []float32{0, negZero}, []float32{negZero, negZero}},
		{"the greater zero", "max(x, -x)", []float32{0, negZero}, []float32{0, 0}},
		{"the zeros of aggregates", "ifelse(x == x, 1 / min(x), 0) - 1 / max(x)", []float32{0, negZero}, []float32{-inf, -inf}},
		{"a recurrence of one row meets its factor", "cumsumprod(cbind(x[1, 1], x[2, 1])) + 0 * sign(x)", []float32{3, inf}, []float32{nan, nan}},
		{"negated zero", "-x", []float32{0}, []float32{negZero}},
		{"a sum meets infinity", "sum(abs(x)) + 0 * sign(x)", []float32{inf, inf}, []float32{inf, inf}},
		{"a long sum meets infinity", "sum(abs(x)) + 0 * sign(x)", repeated(inf, 5000), repeated(inf, 5000)},
		{"exp gives subnormals", "exp(x)", []float32{-90}, []float32{8.1940126e-40}},
		{"tanh stays in range", "tanh(x) <= 1", sevenToNine, repeated(1, len(sevenToNine))},
		{"GELU does not overflow", "0.5 * x * (1 + tanh(0.7978845608028654 * (x + 0.044715 * x^3)))", []float32{10.5}, []float32{10.5}},
		{"sigmoid does not overflow", "sigmoid(x)", []float32{-1000, 1000}, []float32{0, 1}},
		{"one over zero", "1 / x", []float32{0}, []float32{inf}},
		{"division is no reciprocal", "x / x", []float32{0, 1e-40, 49}, []float32{nan, 1, 1}},
		{"nor by another value", "x / rev(x)", []float32{1e-40, 1e-40}, []float32{1, 1}},
		{"nor by a scalar", "x / max(x)", []float32{1e-40, 1e-40}, []float32{1, 1}},
		{"one value is rounded one way", "0; Z = t(x) * -1.7197e14; y = " + softmax, []float32{0.1, 0.3}, []float32{1, 0}},
		{"a masked cell", "0; Z = t(x); y = " + softmax, []float32{-inf, 0}, []float32{0, 1}},
		{"dead lanes stay out", "sum(exp(x)) + x", repeated(0, 10), repeated(10, 10)},
	} {
		t.Run(c.name, func(t *testing.T) {
			plantest.Each(t, func(t *testing.T, e plantest.Engine) {
				got := e.Compile(t, "func f(x: f32[n]) -> (y: f32[n]) { y = "+c.formula+" }").Run(t, column(c.x...))[0]
				require.Equal(t, plantest.Bits(column(c.want...)), plantest.Bits(got), "got %v", got)
			})
		})
	}
}

func TestAValueUsedTwiceIsRoundedOnceInARowKernel(t *testing.T) {
	const src = "func f(X: f32[n, d], c: f32) -> (P: f32[n, d]) { E = exp(X * c - rowMaxs(X * c)); P = E / rowSums(E) }"
	plantest.Each(t, func(t *testing.T, e plantest.Engine) {
		got := e.Compile(t, src).Run(t, tensor.Of([]float32{0.1, 0.3}, 1, 2), tensor.Scalar(float32(-1.7197e14)))
		require.Equal(t, []float32{1, 0}, got[0].Float32s())
	})
}

func TestNaNSurvivesEveryAggregateAtEveryPlace(t *testing.T) {
	plantest.Each(t, func(t *testing.T, e plantest.Engine) {
		flat := e.Compile(t, "func f(X: f32[n, d]) -> (a: f32, b: f32) { a = max(X); b = min(X) }")
		rows := e.Compile(t, "func f(X: f32[n, d]) -> (a: f32[n], b: f32[n]) { a = rowMaxs(X); b = rowMins(X) }")
		cols := e.Compile(t, "func f(X: f32[n, d]) -> (a: f32[1, d], b: f32[1, d]) { a = colMaxs(X); b = colMins(X) }")
		for n := 1; n <= longestTail; n++ {
			for at := range n {
				x := repeated(1, n)
				x[at] = nan
				for _, got := range slices.Concat(flat.Run(t, column(x...)), rows.Run(t, tensor.Of(x, 1, n)), cols.Run(t, column(x...))) {
					require.True(t, math.IsNaN(got.Float64()), "NaN at %d of %d", at, n)
				}
			}
		}
	})
}

func TestLongSumsDoNotDrift(t *testing.T) {
	n := 1_000_000
	if testenv.Emulated() {
		n /= 4
	}
	x32, x64 := repeated(1.0/255, n), slices.Repeat([]float64{1.0 / 255}, n)
	plantest.Each(t, func(t *testing.T, e plantest.Engine) {
		for elem, bound := range map[string]float64{"f32": 2e-6, "f64": 1e-14} {
			shaped, cell := func(rows, cols int) tensor.Tensor { return tensor.Of(x32, rows, cols) }, float64(x32[0])
			if elem == "f64" {
				shaped, cell = func(rows, cols int) tensor.Tensor { return tensor.Of(x64, rows, cols) }, x64[0]
			}
			for formula, x := range map[string]tensor.Tensor{
				"sum(X)": shaped(n, 1), "sum(rowSums(X))": shaped(1, n), "sum(colSums(X))": shaped(n/2, 2), "sum(X + 0 * rowMaxs(X))": shaped(n/5, 5),
			} {
				got := e.Compile(t, "func f(X: "+elem+"[n, d]) -> (s: "+elem+") { s = "+formula+" }").Run(t, x)
				require.InEpsilon(t, cell*float64(n), got[0].Float64(), bound, "%s in %s", formula, elem)
			}
		}
	})
}

func TestEveryTailStaysInsideItsOperands(t *testing.T) {
	var calls [][]reference.Value
	for n := range longestTail + 1 {
		calls = append(calls, []reference.Value{plantest.Random(n, tensor.Float32, 5, n), plantest.Random(n, tensor.Float64, 5, n)})
	}
	for _, body := range []string{
		"A = X + 1; B = Y * Y",
		"A = X - rowMeans(X); B = exp(Y) / colSums(abs(Y) + 1)",
		"A = f32(Y); B = X * Y + rowSums(X)",
		"A = X %*% (t(X) %*% X); B = cumsum(t(t(Y) * max(Y)))",
	} {
		plantest.Judge(t, plantest.Engines(), "func f(X: f32[n, d], Y: f64[n, d]) -> (A: f32[n, d], B: f64[n, d]) {"+body+"}", calls...)
	}
}

func TestAProductOfNoTermsClearsItsBuffer(t *testing.T) {
	for _, params := range []string{"A: f32[10, k], B: f32[k, 1]", "A: f32[10, 0], B: f32[0, 1]"} {
		plantest.Each(t, func(t *testing.T, e plantest.Engine) {
			dirty := repeated(nan, 10)
			f := e.Compile(t, "func f("+params+") -> (C: f32[10, 1]) { C = A %*% B }")
			_, err := f.Into([]tensor.Tensor{column(dirty...)}, tensor.Of([]float32{}, 10, 0), column())
			require.NoError(t, err)
			require.Equal(t, repeated(0, 10), dirty)
		})
	}
}

func TestASumIntoItsOwnOperand(t *testing.T) {
	plantest.Each(t, func(t *testing.T, e plantest.Engine) {
		a := column(1, 1)
		_, err := e.Compile(t, "func f(a: f32[n], b: f32) -> (c: f32[n]) { c = a + 2*b }").Into([]tensor.Tensor{a}, a, tensor.Scalar[float32](2))
		require.NoError(t, err)
		require.Equal(t, []float32{5, 5}, a.Float32s())
	})
}

// A division by a row's one value goes by its reciprocal, and must not show it.
func TestDivisionByOneValueIsRoundedAsADivision(t *testing.T) {
	special := []float32{0, negZero, inf, -inf, nan, 1e-45, -1e-40, 1e-38, 1e-25, 8.3e-25, 1.3e24, 3e38, -1e30, 1, 3, 7, 49, 255, 0.1}
	var x []float32
	for range special {
		x = append(x, special...)
		for i := range 400 {
			x = append(x, float32(i*21))
		}
	}
	width := len(x) / len(special)
	want := make([]float32, len(x))
	for i := range x {
		want[i] = x[i] / special[i/width]
	}
	plantest.Each(t, func(t *testing.T, e plantest.Engine) {
		f := e.Compile(t, "func f(X: f32[n, d], y: f32[n]) -> (Q: f32[n, d]) { Q = X / y }")
		for i, got := range f.Run(t, tensor.Of(x, len(special), width), column(special...))[0].Float32s() {
			if size := math.Abs(float64(want[i])); size > 0 && size < 1e-30 {
				require.InDelta(t, want[i], got, max(1.5e-45, size*0x1p-23), "%g / %g", x[i], special[i/width])
				continue
			}
			require.Equal(t, plantest.Bits(column(want[i])), plantest.Bits(column(got)), "%g / %g", x[i], special[i/width])
		}
	})
}
