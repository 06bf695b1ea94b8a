package vmathtest

import (
	"math"

	"github.com/opcc/opcc/internal/backend/vmath"
	"github.com/opcc/opcc/internal/backend/vmath/exact"
	"github.com/opcc/opcc/internal/ir/vir"
)

// function is a function under test with its judges.
type function struct {
	name  string
	bound float64 // in ULP
	emit  emitter
	// plain is Go's own. It judges f32 results, and all special values.
	plain func(x, y float64) float64
	// precise judges the other f64 results.
	precise func(x, y exact.Real) exact.Real
	binary  bool
}

func unary(name string, bound float64, emit func(*vir.Builder, vir.Vec) vir.Vec,
	plain func(float64) float64, precise func(exact.Real) exact.Real,
) function {
	return function{
		name: name, bound: bound,
		emit:    func(b *vir.Builder, x, _ vir.Vec) vir.Vec { return emit(b, x) },
		plain:   func(x, _ float64) float64 { return plain(x) },
		precise: func(x, _ exact.Real) exact.Real { return precise(x) },
	}
}

var functions = []function{
	unary("exp", 2, vmath.Exp, math.Exp, exact.Exp),
	unary("expm1", 2, vmath.Expm1, math.Expm1, exact.Expm1),
	unary("log", 2, vmath.Log, math.Log, exact.Log),
	unary("log1p", 2, vmath.Log1p, math.Log1p, exact.Log1p),
	unary("log2", 3.5, vmath.Log2, func(x float64) float64 { return math.Log(x) * math.Log2E }, logTo(2)),
	unary("log10", 3.5, vmath.Log10, math.Log10, logTo(10)),
	unary("sin", 2, vmath.Sin, math.Sin, exact.Sin),
	unary("cos", 2, vmath.Cos, math.Cos, exact.Cos),
	unary("tan", 3.5, vmath.Tan, math.Tan, exact.Tan),
	unary("asin", 3.5, vmath.Asin, math.Asin, exact.Asin),
	unary("acos", 3.5, vmath.Acos, math.Acos, exact.Acos),
	unary("atan", 3.5, vmath.Atan, math.Atan, exact.Atan),
	unary("sinh", 3.5, vmath.Sinh, math.Sinh, exact.Sinh),
	unary("cosh", 3.5, vmath.Cosh, math.Cosh, exact.Cosh),
	unary("tanh", 3.5, vmath.Tanh, math.Tanh, exact.Tanh),
	unary("sigmoid", 3.5, vmath.Sigmoid, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }, exact.Sigmoid),
	unary("erf", 3.5, vmath.Erf, math.Erf, exact.Erf),
	{"atan2", 3.5, vmath.Atan2, plainAtan2, exact.Atan2, true},
	{"pow", 3.5, vmath.Pow, math.Pow, signedPow, true},
}

func named(name string) function {
	for _, f := range functions {
		if f.name == name {
			return f
		}
	}
	panic("no function " + name)
}

func logTo(base float64) func(exact.Real) exact.Real {
	unit := exact.Log(exact.Of(base))
	return func(x exact.Real) exact.Real { return exact.Div(exact.Log(x), unit) }
}

// plainAtan2 restores the sign that Go loses when y/x underflows.
func plainAtan2(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }

func signedPow(x, y exact.Real) exact.Real {
	if x.Sign() > 0 {
		return exact.Pow(x, y)
	}
	power := exact.Pow(exact.Neg(x), y)
	if exact.Ldexp(y, -1).IsInt() {
		return power
	}
	return exact.Neg(power)
}

// truth is the right result: value, plus so many of its ULPs. A strict one allows no error.
type truth struct {
	value, rest float64
	strict      bool
}

func isSpecial(x float64) bool { return x == 0 || math.IsInf(x, 0) || math.IsNaN(x) }

func (f function) truthAt(elem vir.Elem, p point) truth {
	plain := f.plain(p.x, p.y)
	atPole := math.IsInf(plain, 0) && p.x == -1
	if isSpecial(p.x) || f.binary && isSpecial(p.y) || math.IsNaN(plain) || atPole {
		return truth{value: plain, strict: isSpecial(plain) || plain == math.Trunc(2*plain)/2}
	}
	if elem == vir.F32 {
		return truth{value: plain}
	}
	precise := f.precise(exact.Of(p.x), exact.Of(p.y))
	value := max(-math.MaxFloat64, min(exact.Float(precise), math.MaxFloat64))
	rest := exact.Float(exact.Div(exact.Sub(precise, exact.Of(value)), exact.Of(ulp(elem, value))))
	if math.Abs(rest) > 1 {
		return truth{value: exact.Float(precise)}
	}
	return truth{value: value, rest: rest}
}

// ulp returns the gap between the elements just below the magnitude of x.
func ulp(elem vir.Elem, x float64) float64 {
	exponent := int((max(math.Float64bits(math.Abs(x)), 1) - 1) >> 52)
	if elem == vir.F32 {
		return math.Float64frombits(uint64(min(max(exponent, 1023-126), 1023+127)-23) << 52)
	}
	return math.Ldexp(1, max(exponent, 1)-1023-52)
}

// ulpError returns a result's error in ULP. Infinity counts as the element after the largest. A wrong sign is an infinite error.
func (t truth) ulpError(elem vir.Elem, got float64) float64 {
	switch {
	case math.IsNaN(got) || math.IsNaN(t.value) || t.strict || math.IsInf(got, 0) && got == rounded(elem, t.value):
		if same(got, rounded(elem, t.value)) {
			return 0
		}
		return math.Inf(1)
	case math.Signbit(got) != math.Signbit(t.value):
		return math.Inf(1)
	case math.IsInf(got, 0):
		return 1 + t.ulpError(elem, elem.ValueOf(elem.BitsOf(got)-1))
	}
	return math.Abs((got-t.value)/ulp(elem, t.value) - t.rest)
}
