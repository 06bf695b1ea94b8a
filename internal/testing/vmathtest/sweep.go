package vmathtest

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/testenv"
)

// Sweep runs each function of one argument on every stride-th f32, in a subtest, and logs its greatest error.
// It is skipped unless [testenv.Long].
func Sweep(t *testing.T, m Machine, stride uint64) {
	if !testenv.Long() {
		t.Skip("set OPCC_LONG=1 to sweep the f32s")
	}
	for _, f := range functions {
		if !f.binary {
			t.Run(f.name, func(t *testing.T) { f.sweep(t, m, stride) })
		}
	}
}

// sweep has Go's math judge one result in every thousand, and each that the screen takes for the worst so far.
func (f function) sweep(t *testing.T, m Machine, stride uint64) {
	const batch = 1024
	run, screen := compile[float32](t, m, f.emit, vir.F32, 4), compile[float32](t, m, f.screen, vir.F64, 4)
	x, got, misses := make([]float32, batch), make([]float32, batch), make([]float32, batch)
	worst, at := 0.0, float32(0)
	judge := func(i int) {
		ulps := f.truthAt(vir.F32, point{x: float64(x[i])}).ulpError(vir.F32, float64(got[i]))
		if ulps > worst {
			worst, at = ulps, x[i]
		}
		if math.IsNaN(ulps) || ulps > f.bound || math.Abs(float64(got[i])) > f.limit() {
			require.Failf(t, "wrong result", "at %v: %v, which is off by %.3f ULP", x[i], got[i], ulps)
		}
	}
	for first := uint64(0); first < 1<<32; first += batch * stride {
		for i := range x {
			x[i] = math.Float32frombits(uint32(first + uint64(i)*stride))
		}
		run(got, x, x)
		screen(misses, x, got)
		for i, bar := 0, float32(worst); i < len(misses); i++ {
			if !(misses[i] <= bar) {
				judge(i)
			}
		}
		judge(int(first / batch % (batch - 1)))
	}
	t.Logf("%s f32 %s: %.3f ULP at %v", f.name, m.Name, worst, at)
}

// limit returns the greatest magnitude that a result may have.
func (f function) limit() float64 {
	if slices.Contains([]string{"sin", "cos", "tanh", "sigmoid", "erf"}, f.name) {
		return 1
	}
	return math.Inf(1)
}

// screen works out the error of an f32 result from the function's f64 version, many times faster than Go's math would.
// It is NaN or infinite for a wrong sign, a result past the limit, and a NaN on one side alone.
func (f function) screen(b *vir.Builder, x, got vir.Vec) vir.Vec {
	want, infinity := f.emit(b, x, x), b.Const(math.Inf(1))
	size := func(v vir.Vec) vir.Vec { return b.Min(b.Abs(v), b.Const(0x1p128)) }
	binade := b.And(b.BitsSub(b.Max(size(want), b.Const(0x1p-125)), b.Bits(1)), infinity)
	ulps := b.Div(b.Abs(b.Sub(size(got), size(want))), b.Mul(binade, b.Const(0x1p-23)))
	wrong := b.MaskOr(b.BitsGreater(b.Const(0), b.Xor(got, want)), b.Compare(b.Abs(got), vir.Greater, b.Const(f.limit())))
	bothNaN := b.MaskAnd(b.Compare(got, vir.NotEqual, got), b.Compare(want, vir.NotEqual, want))
	ulps = b.Select(b.Compare(ulps, vir.Less, b.Const(0.25)), b.Const(0), ulps) // or it may be subnormal, which is slow
	return b.Select(bothNaN, b.Const(0), b.Select(wrong, infinity, ulps))
}
