package main

import (
	"math"

	"github.com/opcc/opcc/internal/backend/vmath/exact"
	"github.com/opcc/opcc/internal/ir/vir"
)

// polynomial describes one approximation: f(x) ≈ head + factor*P(variable), for x in an interval.
type polynomial struct {
	name, doc string
	terms     [2]int // by element type
	interval  func(vir.Elem) (from, to float64)
	form      func(x exact.Real, elem vir.Elem) form
}

// form is an approximation at one x. An error in the value counts in proportion to unit.
type form struct {
	value, head, factor, variable exact.Real
	unit                          float64
}

const (
	expReach = math.Ln2 / 2 * 1.0002 // the multiple of ln 2 is itself chosen with some error
	erfSplit = 1
)

var (
	zero, one, two = exact.Of(0), exact.Of(1), exact.Of(2)

	polynomials = []polynomial{
		{"expPoly", "e^r = 1 + r P(r)", [2]int{5, 11}, around(expReach), expForm},
		{"expStepPoly", "e^r = 1 + r P(r), between the entries of expTable", [2]int{2, 6}, expStep, expStepForm},
		{"expm1Poly", "e^r - 1 = r + r² P(r)", [2]int{5, 11}, around(expReach), quadratic(exact.Expm1)},
		{"tanhPoly", "r / tanh r = 1 + r² P(r²)", [2]int{2, 5}, upTo(expReach / 2), even(1, over(exact.Tanh))},
		{"sigmoidPoly", "r / tanh(r/2) = 2 + r² P(r²)", [2]int{2, 5}, upTo(expReach), even(2, doubled(over(exact.Tanh)))},
		{"sinhPoly", "2 sinh(r/2) = r + r³ P(r²)", [2]int{2, 5}, upTo(2 * expReach), odd(doubled(exact.Sinh))},
		{"coshPoly", "2 cosh(r/2) = 2 + r² P(r²)", [2]int{3, 5}, upTo(2 * expReach), even(2, doubled(exact.Cosh))},
		{"logPoly", "log((1+s) / (1-s)) = 2s + s³ P(s²)", [2]int{3, 7}, upTo(0.2), logForm},
		{"logStepPoly", "log(1+r) = r + r² P(r), between the entries of logTable", [2]int{3, 8}, logStep, quadratic(exact.Log1p)},
		{"powPoly", "log((2+s) / (2-s)) = s + s³/12 + s⁵ P(s²)", [2]int{3, 7}, upTo(0.3432), powForm},
		{"sinPoly", "sin r = r + r³ P(r²)", [2]int{4, 8}, upTo(math.Pi/2 + 0.01), sinForm},
		{"tanPoly", "r / tan r = 1 + r² P(r²)", [2]int{4, 9}, upTo(math.Pi/4 + 0.01), even(1, over(exact.Tan))},
		{"asinPoly", "asin r = r + r³ P(r²)", [2]int{5, 12}, upTo(0.5), odd(exact.Asin)},
		{"atanPoly", "atan r = r + r³ P(r²)", [2]int{8, 19}, upTo(1), odd(exact.Atan)},
		{"erfPoly", "erf x = x + x P(x²), up to 1", [2]int{6, 12}, upTo(erfSplit), erfForm},
		{"erfTailPoly", "erf x = 1 - P(x-1)⁴, from 1 on", [2]int{8, 20}, erfTail, erfTailForm},
	}
)

// samples spreads points over the interval, closer together towards its ends. The weights count errors in ULP.
func (p polynomial) samples(elem vir.Elem) []sample {
	samples := make([]sample, 600)
	from, to := p.interval(elem)
	for i := range samples {
		u := exact.Div(exact.Of(float64(i)+0.5), exact.Of(float64(len(samples))))
		eased := exact.Mul(exact.Mul(u, u), exact.Sub(exact.Of(3), exact.Ldexp(u, 1)))
		f := p.form(exact.Add(exact.Of(from), exact.Mul(exact.Of(to-from), eased)), elem)
		weight := math.Ldexp(math.Abs(exact.Float(f.factor)/f.unit), digits(elem))
		samples[i] = sample{f.variable, exact.Div(exact.Sub(f.value, f.head), f.factor), weight}
	}
	return samples
}

// digits returns the bits in a significand.
func digits(elem vir.Elem) int { return [...]int{24, 53}[elem] }

func upTo(limit float64) func(vir.Elem) (float64, float64) {
	return func(vir.Elem) (float64, float64) { return 0, limit }
}

func around(limit float64) func(vir.Elem) (float64, float64) {
	return func(vir.Elem) (float64, float64) { return -limit, limit }
}

func expStep(elem vir.Elem) (from, to float64) {
	return around(expReach * 1.002 / float64(tableLength(elem)))(elem)
}

func logStep(elem vir.Elem) (from, to float64) {
	return around(0.501 / float64(tableLength(elem)-1))(elem)
}

func erfTail(elem vir.Elem) (from, to float64) { return erfSplit, [...]float64{4, 6}[elem] }

type function = func(exact.Real) exact.Real

// over returns x / f(x).
func over(f function) function { return func(x exact.Real) exact.Real { return exact.Div(x, f(x)) } }

// doubled returns 2 f(x/2).
func doubled(f function) function {
	return func(x exact.Real) exact.Real { return exact.Ldexp(f(exact.Ldexp(x, -1)), 1) }
}

// relative makes a form whose error counts in proportion to its value.
func relative(value, head, factor, variable exact.Real) form {
	return form{value, head, factor, variable, exact.Float(value)}
}

func odd(f function) func(exact.Real, vir.Elem) form {
	return func(x exact.Real, _ vir.Elem) form {
		z := exact.Mul(x, x)
		return relative(f(x), x, exact.Mul(x, z), z)
	}
}

func even(atZero float64, f function) func(exact.Real, vir.Elem) form {
	return func(x exact.Real, _ vir.Elem) form {
		z := exact.Mul(x, x)
		return relative(f(x), exact.Of(atZero), z, z)
	}
}

func quadratic(f function) func(exact.Real, vir.Elem) form {
	return func(x exact.Real, _ vir.Elem) form { return relative(f(x), x, exact.Mul(x, x), x) }
}

// expForm counts true ULPs, which are twice as large above 1. That saves a term.
func expForm(r exact.Real, _ vir.Elem) form {
	value := exact.Exp(r)
	return form{value, one, r, r, math.Ldexp(1, value.MantExp(nil))}
}

func expStepForm(r exact.Real, _ vir.Elem) form { return relative(exact.Exp(r), one, r, r) }

func logRatio(s exact.Real) exact.Real { return exact.Sub(exact.Log1p(s), exact.Log1p(exact.Neg(s))) }

func logForm(s exact.Real, _ vir.Elem) form {
	z := exact.Mul(s, s)
	return relative(logRatio(s), exact.Ldexp(s, 1), exact.Mul(s, z), z)
}

// powForm counts the error that reaches the largest power.
func powForm(s exact.Real, elem vir.Elem) form {
	z := exact.Mul(s, s)
	cube := exact.Mul(s, z)
	f := relative(logRatio(exact.Ldexp(s, -1)), exact.Add(s, exact.Div(cube, exact.Of(12))), exact.Mul(cube, z), z)
	f.unit /= [...]float64{89, 710}[elem]
	return f
}

// sinForm aims a little low near π/2, where rounding errors add up to 1.26 ULP before the last one. More than 1
// upward would give a sine above 1, and more than 1.5 downward would break the bound. In f64 that leaves no slack:
// the dip is the least with which TestSineNeverPassesOne passes.
func sinForm(r exact.Real, elem vir.Elem) form {
	f := odd(exact.Sin)(r, elem)
	dip := exact.Of(math.Ldexp([...]float64{0.2, 0.242}[elem], -digits(elem)))
	power := exact.Of([...]float64{9, 17}[elem])
	f.value = exact.Sub(f.value, exact.Mul(dip, exact.Pow(exact.Div(r, exact.Of(math.Pi/2)), power)))
	return f
}

func erfForm(x exact.Real, _ vir.Elem) form { return relative(exact.Erf(x), x, x, exact.Mul(x, x)) }

// erfTailForm weighs an error in the fourth root of 1 - erf x by its effect on erf x. The end counts for more, so that
// the result there rounds to 1.
func erfTailForm(x exact.Real, elem vir.Elem) form {
	root := exact.Sqrt(exact.Sqrt(exact.Sub(one, exact.Erf(x))))
	slope := 4 * exact.Float(exact.Mul(root, exact.Mul(root, root)))
	floor := [...]float64{0x1p-13, 0x1p-35}[elem]
	return form{root, zero, one, exact.Sub(x, exact.Of(erfSplit)), 1 / max(slope, floor)}
}
