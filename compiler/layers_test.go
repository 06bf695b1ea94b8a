package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/tensor"
)

// geometry is a window over a batch of images.
type geometry struct{ n, c, h, w, k, r, s, sh, sw, ph, pw int }

var geometries = []geometry{
	{1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0},
	{0, 2, 3, 3, 2, 2, 2, 1, 1, 0, 0},
	{5, 1, 8, 8, 8, 3, 3, 1, 1, 1, 1},
	{3, 3, 9, 7, 7, 2, 2, 2, 2, 0, 0},
	{2, 2, 5, 37, 3, 3, 5, 1, 2, 1, 2},
	{2, 2, 10, 11, 1, 4, 1, 3, 3, 2, 0},
	{1, 31, 6, 6, 13, 3, 3, 1, 1, 0, 1}, // two pieces of channels
	{2, 1, 19, 18, 2, 2, 3, 1, 1, 1, 1}, // two pieces of lines
	{1, 1, 2, 300, 2, 2, 2, 1, 1, 0, 0}, // a line longer than a piece
}

// plan returns a function of X, F, a gradient D for each filter and a gradient G for each channel. If fixed, the
// geometry is written into it; otherwise it is passed at the call.
func (g geometry) plan(elem tensor.Type, fixed bool, results, body string) (string, []reference.Value) {
	places := ((g.h+2*g.ph-g.r)/g.sh + 1) * ((g.w+2*g.pw-g.s)/g.sw + 1)
	args := []reference.Value{
		plantest.Random(1, elem, g.n, g.c*g.h*g.w), plantest.Random(2, elem, g.k, g.c*g.r*g.s),
		plantest.Random(3, elem, g.n, g.k*places), plantest.Random(4, elem, g.n, g.c*places), plantest.Random(5, elem, g.k, 1),
	}
	params := "X: T[n, x], F: T[k, f], D: T[n, d], G: T[n, g], b: T[k]"
	var setup string
	if fixed {
		params = fmt.Sprintf("X: T[%d, %d], F: T[%d, %d], D: T[%[1]d, %[5]d], G: T[%[1]d, %[6]d], b: T[%[3]d]", g.n, args[0].Cols, g.k, args[1].Cols, args[2].Cols, args[3].Cols)
	}
	for i, name := range strings.Fields("C H W R S sh sw ph pw") {
		if value := []int{g.c, g.h, g.w, g.r, g.s, g.sh, g.sw, g.ph, g.pw}[i]; fixed {
			setup += fmt.Sprintf("%s = %d\n", name, value)
		} else {
			arg := reference.Scalar(float64(value))
			arg.Elem = tensor.Int
			params, args = params+", "+name+": int", append(args, arg)
		}
	}
	const common = "input_shape=[nrow(X), C, H, W], stride=[sh, sw], padding=[ph, pw]"
	return strings.NewReplacer(
		"T[", elem.String()+"[", "CONV", common+", filter_shape=[nrow(F), C, R, S]", "POOL", common+", pool_size=[R, S]",
	).Replace(fmt.Sprintf("func f(%s) -> (%s) {\n%s%s\n}", params, results, setup, body)), args
}

func TestWindowsMatchTheReference(t *testing.T) {
	for name, body := range map[string]string{
		"convolution":     "A = max(bias_add(conv2d(X, F, CONV), b), 0); B = conv2d(X * 2, F, CONV)",
		"its gradients":   "A = conv2d_backward_data(F, D, CONV); B = conv2d_backward_filter(X, D, CONV)",
		"pooling":         "A = max_pool(X, POOL); B = avg_pool(X + 1, POOL) * 3",
		"their gradients": "A = max_pool_backward(round(X), G, POOL); B = avg_pool_backward(X, G, POOL)",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for i, g := range geometries {
				for j, fixed := range []bool{true, false} {
					elem := []tensor.Type{tensor.Float32, tensor.Float64}[(i+j)%2]
					src, args := g.plan(elem, fixed, "A: T[?, ?], B: T[?, ?]", body)
					plantest.Judge(t, plantest.Engines(), src, args)
				}
			}
		})
	}
}

func TestRunningAggregatesAndFilters(t *testing.T) {
	var scans, filters [][]reference.Value
	for _, s := range [][2]int{{0, 3}, {1, 1}, {3, 0}, {700, 1}, {210, 19}, {5, 300}, {1000, 7}} {
		scans = append(scans, []reference.Value{plantest.Random(1, tensor.Float32, s[0], s[1])})
		filters = append(filters, []reference.Value{plantest.Random(1, tensor.Float32, s[0], 1), plantest.Random(2, tensor.Float32, s[1]+1, 1)})
	}
	plantest.Judge(t, plantest.Engines(), `func f(X: f32[n, d]) -> (A: f32[n, d], B: f32[n, d], c: f32[n]) {
		A = cumsum(X * 2) - cummin(X); B = cummax(X) + cumprod(1 + X / 64); c = cumsum(rowSums(X))
	}`, scans...)
	plantest.Judge(t, plantest.Engines(), "func f(x: f32[n], h: f32[k]) -> (y: f32[max(n - k + 1, 0)]) { y = abs(conv1d(x, h)) }", filters...)
}

func TestRecurrentAndNormalisingLayers(t *testing.T) {
	const lstm = `func f(X: f32[n, x], W: f32[w, g], b: f32[1, g], H: f32[n, m], C: f32[n, m]) -> (
			A: f32[?, ?], B: f32[?, ?], dX: f32[?, ?], dW: f32[?, ?], db: f32[?, ?], dH: f32[?, ?], dC: f32[?, ?]) {
		[A, B, hs, cs, gates] = lstm(X, W / 4, b, H, C, SEQUENCES)
		[dX, dW, db, dH, dC] = lstm_backward(X, W / 4, b, H, C, SEQUENCES, A + 1, C, hs, cs, gates)
	}`
	var calls [][]reference.Value
	for _, s := range [][4]int{{1, 1, 1, 1}, {7, 3, 5, 4}, {14, 2, 8, 19}} {
		n, steps, d, m := s[0], s[1], s[2], s[3]
		var args []reference.Value
		for i, shape := range [][2]int{{n, steps * d}, {d + m, 4 * m}, {1, 4 * m}, {n, m}, {n, m}} {
			args = append(args, plantest.Random(i, tensor.Float32, shape[0], shape[1]))
		}
		calls = append(calls, args)
	}
	for _, sequences := range []string{"TRUE", "FALSE"} {
		plantest.Judge(t, plantest.Engines(), strings.ReplaceAll(lstm, "SEQUENCES", sequences), calls...)
	}
	plantest.Judge(t, plantest.Engines(), `func f(X: f64[n, d], v: f64[k]) -> (Y: f64[n, d], a: f64[k], b: f64[k], dX: f64[n, d], dg: f64[k], db: f64[k]) {
		[Y, a, b, centre, scale] = batch_norm2d(X, v, v + 1, v * 2, abs(v), "train", 1e-5, 0.9)
		[dX, dg, db] = batch_norm2d_backward(X, X^2, v, 1e-5, centre, scale)
	}`, []reference.Value{plantest.Random(1, tensor.Float64, 9, 3*14), plantest.Random(2, tensor.Float64, 3, 1)})
}
