package vmathtest

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/backend/vmath"
	"github.com/opcc/opcc/internal/backend/vmath/exact"
	"github.com/opcc/opcc/internal/ir/vir"
)

// requireEverywhere checks a function's results on every machine.
func (s suite) requireEverywhere(t *testing.T, name string, elem vir.Elem, points []point, holds func(i int, got float64) bool) {
	t.Helper()
	for _, m := range s {
		for i, got := range m.evaluate(t, named(name).emit, elem, 2, points) {
			if !holds(i, got) {
				require.Failf(t, "wrong result", "%s %s on %s at %v: %v", name, elem, m.Name, points[i], got)
			}
		}
	}
}

// requireSameBits compares one function, a vector at a time, with another in bundles.
func (s suite) requireSameBits(t *testing.T, elem vir.Elem, points []point, single, bundled emitter) {
	t.Helper()
	for _, m := range s {
		want := m.evaluate(t, single, elem, 1, points)
		for i, got := range m.evaluate(t, bundled, elem, 3, points) {
			require.True(t, same(got, want[i]), "%s on %s at %v", elem, m.Name, points[i])
		}
	}
}

func (s suite) resultsStayInRange(t *testing.T) {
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
			s.requireEverywhere(t, c.name, elem, points, func(_ int, got float64) bool { return c.low <= got && got <= c.low+1 })
		}
	}
}

func (s suite) exactValues(t *testing.T) {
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
			s.requireEverywhere(t, c.name, elem, []point{{x: c.x}}, func(_ int, got float64) bool { return same(got, rounded(elem, c.want)) })
		}
	}
}

func (s suite) representablePowersAreExact(t *testing.T) {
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
		s.requireEverywhere(t, "pow", elem, points, func(i int, got float64) bool { return got == want[i] })
	}
}

func (s suite) logarithmsOfPowersAreExact(t *testing.T) {
	for _, elem := range elems {
		for name, base := range map[string]float64{"log2": 2, "log10": 10} {
			var points []point
			var want []float64
			for n := -1022; n < 1024; n++ {
				power := rounded(elem, exact.Float(exact.Pow(exact.Of(base), exact.Of(float64(n)))))
				if power >= [...]float64{0x1p-126, 0x1p-1022}[elem] && !math.IsInf(power, 0) {
					points, want = append(points, point{x: power}), append(want, float64(n))
				}
			}
			s.requireEverywhere(t, name, elem, points, func(i int, got float64) bool { return got == want[i] })
		}
	}
}

// quotientAndRemainderAreExact judges by math.Mod, and by the division of rationals.
func (s suite) quotientAndRemainderAreExact(t *testing.T) {
	for _, elem := range elems {
		points := named("atan2").points(elem, 2000)
		for _, p := range []point{{1e9, 7}, {2e9, math.Pi}, {1.7, 0.1}, {-1, 0.1}, {6, 0.6}, {math.MaxFloat64, 0x3p-1074}, {math.MaxFloat32, 0x3p-149}} {
			points = append(points, point{rounded(elem, p.x), rounded(elem, p.y)})
		}
		for _, m := range s {
			quotients, remainders := m.evaluate(t, vmath.Quotient, elem, 2, points), m.evaluate(t, vmath.Remainder, elem, 3, points)
			for i, p := range points {
				require.True(t, same(remainders[i], math.Mod(p.x, p.y)), "%s on %s at %v: remainder %v", elem, m.Name, p, remainders[i])
				require.True(t, same(quotients[i], wholeQuotient(elem, p)), "%s on %s at %v: quotient %v", elem, m.Name, p, quotients[i])
			}
		}
	}
}

func wholeQuotient(elem vir.Elem, p point) float64 {
	q := rounded(elem, p.x/p.y)
	if isSpecial(q) || math.Abs(q) > [...]float64{0x1p25, 0x1p54}[elem] { // the fraction can only break a tie
		return q + 0
	}
	ratio := new(big.Rat).Quo(new(big.Rat).SetFloat64(p.x), new(big.Rat).SetFloat64(p.y))
	whole, _ := new(big.Int).Quo(ratio.Num(), ratio.Denom()).Float64()
	return rounded(elem, whole)
}

func (s suite) expNonPositiveGivesTheBitsOfExp(t *testing.T) {
	narrow := unary("", 0, vmath.ExpNonPositive, nil, nil)
	for _, elem := range elems {
		points := narrow.points(elem, 2000)
		for i := range points {
			points[i].x = -math.Abs(points[i].x)
		}
		s.requireSameBits(t, elem, points, named("exp").emit, narrow.emit)
	}
}

func (s suite) oneOperandMayBeABundleOfOne(t *testing.T) {
	const fixed = -3
	for _, f := range []function{named("pow"), named("atan2")} {
		for _, emit := range []emitter{
			func(b *vir.Builder, x, _ vir.Vec) vir.Vec { return f.emit(b, x, b.Const(fixed)) },
			func(b *vir.Builder, _, y vir.Vec) vir.Vec { return f.emit(b, b.Const(fixed), y) },
		} {
			s.requireSameBits(t, vir.F32, f.points(vir.F32, 200), emit, emit)
		}
	}
}
