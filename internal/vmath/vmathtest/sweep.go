package vmathtest

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/vir"
)

// Sweep runs each function of one argument on every stride-th f32, in a subtest, and logs its greatest error.
// It is skipped unless [Long].
func Sweep(t *testing.T, m Machine, stride uint64) {
	if !Long() {
		t.Skip("set OPCC_LONG=1 to sweep the f32s")
	}
	for _, f := range functions {
		if !f.binary {
			t.Run(f.name, func(t *testing.T) { f.sweep(t, m, stride) })
		}
	}
}

// sweep screens the results with the function's f64 version, which is several times quicker than Go's math. That judges
// each result which looks like the worst so far, and one in every few hundred besides.
func (f function) sweep(t *testing.T, m Machine, stride uint64) {
	const batch, spotCheck = 1024, 251
	narrow, wide := compile[float32](t, m, f.emit, 4), compile[float64](t, m, f.emit, 4)
	x, got, wideX, screen := make([]float32, batch), make([]float32, batch), make([]float64, batch), make([]float64, batch)
	limit := math.Inf(1)
	if slices.Contains([]string{"sin", "cos", "tanh", "sigmoid", "erf"}, f.name) {
		limit = 1
	}
	worst, at := 0.0, 0.0
	judge := func(i int) {
		miss := f.truthAt(vir.F32, point{x: wideX[i]}).miss(vir.F32, float64(got[i]))
		if miss > worst {
			worst, at = miss, wideX[i]
		}
		if math.IsNaN(miss) || math.Abs(float64(got[i])) > limit {
			require.Failf(t, "out of range", "at %v: %v", x[i], got[i])
		}
	}
	for first := uint64(0); first < 1<<32; first += batch * stride {
		for i := range x {
			x[i] = math.Float32frombits(uint32(first + uint64(i)*stride))
			wideX[i] = float64(x[i])
		}
		narrow(got, x, x)
		wide(screen, wideX, wideX)
		for i, want := range screen {
			if !isNear(got[i], want, worst) || math.Abs(float64(got[i])) > limit {
				judge(i)
			}
		}
		for i := int(first / batch % spotCheck); i < batch; i += spotCheck {
			judge(i)
		}
	}
	t.Logf("%s f32 %s: %.3f ULP at %v", f.name, m.Name, worst, float32(at))
	require.LessOrEqual(t, worst, f.bound, "at %v", at)
}

// isNear reports whether got is want, rounded, or has its sign and is within so many ULP of it.
func isNear(got float32, want, ulps float64) bool {
	if math.Float32bits(got) == math.Float32bits(float32(want)) {
		return true
	}
	y := float64(got)
	return math.Abs(y-want) <= ulps*ulp(vir.F32, want) && math.Signbit(y) == math.Signbit(want) || same(y, want)
}
