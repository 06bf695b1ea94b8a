package vmath_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/vir"
	"github.com/opcc/opcc/internal/vmath"
	"github.com/opcc/opcc/internal/vmath/exact"
)

// requireEverywhere checks a function's results on every machine.
func requireEverywhere(t *testing.T, name string, elem vir.Elem, points []point, holds func(i int, got float64) bool) {
	t.Helper()
	for _, m := range machines() {
		for i, got := range m.evaluate(t, named(name).emit, elem, 2, points) {
			if !holds(i, got) {
				require.Failf(t, "wrong result", "%s %s on %s at %v: %v", name, elem, m.name, points[i], got)
			}
		}
	}
}

func TestResultsStayInRange(t *testing.T) {
	for _, elem := range elems {
		crest := [...]float64{4e-4, 2e-8}[elem]
		for _, c := range []struct {
			name          string
			from, to, low float64
		}{
			{"tanh", 5, 21, 0}, {"tanh", -21, -5, -1}, {"sigmoid", -800, 800, 0}, {"sigmoid", 10, 41, 0}, {"erf", 3, 7, 0},
			{"sin", math.Pi/2 - crest, math.Pi/2 + crest, 0}, {"cos", 0, crest, 0}, {"cos", math.Pi - crest, math.Pi + crest, -1},
		} {
			points := make([]point, 10_000)
			for i := range points {
				points[i].x = c.from + (c.to-c.from)*float64(i)/float64(len(points))
			}
			requireEverywhere(t, c.name, elem, points, func(_ int, got float64) bool { return c.low <= got && got <= c.low+1 })
		}
	}
}

func TestExactValues(t *testing.T) {
	for _, elem := range elems {
		for _, c := range []struct {
			name    string
			x, want float64
		}{
			{"exp", 0, 1}, {"exp", -1000, 0}, {"exp", 1000, math.Inf(1)}, {"expm1", -50, -1}, {"log", 1, 0},
			{"cos", 0, 1}, {"cos", 1e-9, 1}, {"sin", math.Pi / 2, 1}, {"cos", math.Pi, -1}, {"cosh", 0, 1},
			{"acos", 1, 0}, {"acos", -1, math.Pi}, {"asin", 1, math.Pi / 2}, {"tanh", 25, 1}, {"erf", 7, 1},
			{"sigmoid", 0, 0.5}, {"sigmoid", -1000, 0}, {"sigmoid", 1000, 1},
		} {
			requireEverywhere(t, c.name, elem, []point{{x: c.x}}, func(_ int, got float64) bool { return same(got, rounded(elem, c.want)) })
		}
	}
}

func TestRepresentablePowersAreExact(t *testing.T) {
	for _, elem := range elems {
		var points []point
		var want []float64
		add := func(x, y, power float64) { points, want = append(points, point{x, y}), append(want, power) }
		for n := -1074; n < 1024; n++ {
			if power := math.Ldexp(1, n); rounded(elem, power) == power {
				add(2, float64(n), power)
				add(power, 1, power)
			}
		}
		for base := 0.375; base < 400; base += 0.125 {
			power := exact.Of(base)
			for n := 1.0; n < 60; n, power = n+1, exact.Mul(power, exact.Of(base)) {
				if value, accuracy := power.Float64(); accuracy == big.Exact && rounded(elem, value) == value {
					add(base, n, value)
					add(-base, n, value*(1-2*math.Mod(n, 2)))
					add(base*base, n/2, value)
				}
			}
		}
		requireEverywhere(t, "pow", elem, points, func(i int, got float64) bool { return got == want[i] })
	}
}

func TestExpNonPositiveGivesTheBitsOfExp(t *testing.T) {
	narrow := unary("", 0, vmath.ExpNonPositive, nil, nil)
	for _, elem := range elems {
		points := narrow.points(elem, 2000)
		for i := range points {
			points[i].x = -math.Abs(points[i].x)
		}
		for _, m := range machines() {
			want := m.evaluate(t, named("exp").emit, elem, 2, points)
			for i, got := range m.evaluate(t, narrow.emit, elem, 2, points) {
				require.True(t, same(got, want[i]), "%s at %v", m.name, points[i])
			}
		}
	}
}

func TestOneOperandMayBeABundleOfOne(t *testing.T) {
	const fixed = -3
	for _, f := range []function{named("pow"), named("atan2")} {
		for _, emit := range []emitter{
			func(b *vir.Builder, x, _ vir.Vec) vir.Vec { return f.emit(b, x, b.Const(fixed)) },
			func(b *vir.Builder, _, y vir.Vec) vir.Vec { return f.emit(b, b.Const(fixed), y) },
		} {
			points, m := f.points(vir.F32, 200), interpreter(vir.AVX2)
			want := m.evaluate(t, emit, vir.F32, 1, points)
			for i, got := range m.evaluate(t, emit, vir.F32, 3, points) {
				require.True(t, same(got, want[i]), "%s at %v", f.name, points[i])
			}
		}
	}
}
