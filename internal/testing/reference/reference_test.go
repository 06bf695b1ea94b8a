package reference

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func eval(t *testing.T, text string, args ...Value) []Value {
	t.Helper()
	results, err := Eval(text, args...)
	require.NoError(t, err)
	return results
}

func TestFunctions(t *testing.T) {
	const text = `
const W = read("w.npz", key="w") * half
const half = 0.5
func exp(X: f64[r, c], k: int = 2) -> (Y: f64[c, r], cells: int) {
  Y = t(X) * k
  cells = r * c
}
func f(x: f64[n], stop: int) -> (Y: f64[?, n + 1], total: f64) {
  [Y, total] = exp(k=3, X=rbind(x, W))
  for (i in 1:0) total = -1
  for (i in seq(n, 1, -1)) {
    if (i == 1) Y[1, i] += 10 else Y[, i:i] = 0
  }
  while (total < stop) total = total * 2
}`
	plan, err := Load("p", text, func(path, key string) (Value, error) {
		require.Equal(t, "w.npz:w", path+":"+key)
		return Matrix(1, 1, []float32{8}), nil
	})
	require.NoError(t, err)
	results, err := plan.Call("f", Matrix(2, 1, []int{1, 2}), Scalar(20))
	require.NoError(t, err)
	require.Equal(t, []float64{13, 0, 12}, results[0].Cells)
	require.Equal(t, Value{Elem: tensor.Float64, Scalar: true, Rows: 1, Cols: 1, Cells: []float64{24}, Bounds: []float64{0}}, results[1])

	missing := errors.New("no such file")
	_, err = Load("p", text, func(string, string) (Value, error) { return Value{}, missing })
	require.ErrorIs(t, err, missing)
}

func TestFaults(t *testing.T) {
	for body, want := range map[string]error{
		"Y = X %*% X":                       status.InvalidArguments,
		"Y = t(X)":                          status.InvalidArguments,
		"Y = X + t(X)":                      status.InvalidArguments,
		"Y = X[3, ]":                        status.InvalidArguments,
		"Y = Z":                             status.InvalidArguments,
		"Y = f(X)":                          status.InvalidArguments,
		"Y = exp(X, X)":                     status.InvalidArguments,
		"Y = rand(rows=n, cols=d)":          status.Unimplemented,
		"stop('at ' + 1e-4)":                status.RuntimeError,
		"if (sum(X / 3) * 3 == 21) Y = X":   ErrUndecided,
		"Y = X[sum(X / 21):2, ]; Y = X + Y": ErrUndecided,
	} {
		_, err := Eval("func f(X: f32[n, d]) -> (Y: f32[n, d]) {"+body+"}", Matrix(2, 3, []int{1, 2, 3, 4, 5, 6}))
		require.ErrorIs(t, err, want, body)
	}
}

func TestBatchNormMayFoldItsScales(t *testing.T) {
	const text = `func f(x: f32[1], gamma: f32[1]) -> (y: f32[1]) {
		zero = 0 * x
		[y, a, b, c, d] = batch_norm2d(x, gamma, zero, zero, zero + 0.25, "test", 0, 0)
	}`
	x := Matrix(1, 1, []float64{-0.25})
	want := eval(t, text, x, Matrix(1, 1, []float64{math.MaxFloat32}))[0]
	require.NoError(t, Check(want, []float64{-math.MaxFloat32 / 2}))
	require.NoError(t, Check(want, []float64{math.Inf(-1)}))
	want = eval(t, text, x, Matrix(1, 1, []float64{3}))[0]
	require.NoError(t, Check(want, []float64{-1.5}))
	require.Error(t, Check(want, []float64{-1.5001}))
}

func TestCheck(t *testing.T) {
	nan, inf, negZero := math.NaN(), math.Inf(1), math.Copysign(0, -1)
	for _, c := range []struct {
		elem, formula string
		x             float64
		right, wrong  []float64
	}{
		{"f32", "x / 3", 1, []float64{float64(float32(1.0 / 3))}, []float64{0.333334, nan, inf}},
		{"f64", "x / 3", 1, []float64{1.0 / 3}, []float64{float64(float32(1.0 / 3))}},
		{"f32", "x > 0.1", 0.1, []float64{0}, []float64{1}},
		{"f32", "x / 3 * 3 >= x", 1, []float64{0, 1}, []float64{nan}},
		{"f32", "1 / (x / 3 * 3 - x)", 1, []float64{inf, -8e6, nan}, nil},
		{"f32", "x %% (x / x / 3)", math.MaxFloat32, []float64{0, 0.1, 0.2, 0.33}, nil},
		{"f32", "exp(x)", 100, []float64{inf}, []float64{math.MaxFloat32, -inf}},
		{"f32", "exp(x)", -90, []float64{8.19401e-40}, []float64{0}},
		{"f64", "exp(x)", 709.7, []float64{1.6549840276802644e308}, []float64{inf}},
		{"f64", "log(x)", 5e-324, []float64{-744.4400719213812}, []float64{-709.1}},
		{"f64", "tan(x)", math.MaxFloat64, []float64{-0.004962015874444895}, []float64{-0.00496201587446}},
		{"f32", "max(x, 0)", nan, []float64{nan}, []float64{0}},
		{"f32", "-x", 0, []float64{negZero}, []float64{0}},
		{"f32", "min(x, -x)", 0, []float64{negZero}, []float64{0}},
		{"f32", "sum(-x)", 0, []float64{negZero, 0}, []float64{1e-45}},
		{"f32", "x & -5e-324", 1, []float64{1}, []float64{0}},
		{"f32", "xor(x, 5e-324)", 0, []float64{1}, []float64{0}},
		{"f32", "cbind(x, -x) %*% (rbind(x, x) %*% (x - 1) * -1)", 1, []float64{negZero, 0}, []float64{1e-44}},
		{"f32", "x * Inf", 0, []float64{nan}, []float64{0}},
		{"sparse f32", "x * Inf", 0, []float64{0, negZero}, []float64{nan}},
		{"f64", "round(x)", 0.49999999999999994, []float64{0}, []float64{1}},
		{"f64", "round(x)", 1<<52 + 1, []float64{1<<52 + 1}, []float64{1<<52 + 2}},
		{"f64", "round(x)", -0.5, []float64{0}, []float64{-1, negZero}},
	} {
		want := eval(t, "func f(x: "+c.elem+"[1]) -> (y: "+c.elem+"[1]) { y = "+c.formula+" }", Matrix(1, 1, []float64{c.x}))[0]
		for _, got := range c.right {
			require.NoError(t, Check(want, []float64{got}), c.formula)
		}
		for _, got := range c.wrong {
			require.Error(t, Check(want, []float64{got}), "%s = %v", c.formula, got)
		}
	}
	require.ErrorContains(t, Check(Scalar(1), []float32{1, 1}), "got 2 cells")
}
