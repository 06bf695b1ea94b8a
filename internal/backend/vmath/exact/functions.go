package exact

import (
	"math"
	"math/big"
)

var one, two = Of(1), Of(2)

// Pi has enough bits to reduce the largest float64. It comes from Machin's formula.
var Pi = Sub(Ldexp(atanOfInverse(5), 4), Ldexp(atanOfInverse(239), 2))

// Ln2 is the natural logarithm of 2.
var Ln2 = logNearOne(one)

func atanOfInverse(n float64) Real {
	x := Div(one, Of(n).SetPrec(1100+2*Precision))
	return oddPowers(x, Neg(Mul(x, x)))
}

// oddPowers returns x + x*q/3 + x*q²/5 + ...
func oddPowers(x, q Real) Real {
	return series(x, q, func(n int64) (int64, int64) { return 2*n - 1, 2*n + 1 })
}

func short(x Real) Real { return new(big.Float).SetPrec(Precision).Set(x) }

func isSmall(x Real) bool { return math.Abs(Float(x)) < 0.5 }

// Expm1 returns e^x - 1.
func Expm1(x Real) Real {
	if isSmall(x) {
		return series(x, x, func(n int64) (int64, int64) { return 1, n + 1 })
	}
	return Sub(Exp(x), one)
}

// Exp returns e^x. It stops changing far outside the range of a float64.
func Exp(x Real) Real {
	const limit = 2000
	if f := Float(x); math.Abs(f) > limit {
		x = Of(math.Copysign(limit, f))
	}
	n := math.Round(Float(x) / math.Ln2)
	return Ldexp(Add(one, Expm1(Sub(x, Mul(Of(n), Ln2)))), int(n))
}

func logNearOne(f Real) Real {
	s := Div(f, Add(two, f))
	return Ldexp(oddPowers(s, Mul(s, s)), 1)
}

// Log returns the natural logarithm of x > 0.
func Log(x Real) Real {
	n := Mul(x, Of(math.Sqrt2)).MantExp(nil) - 1
	return Add(Mul(Of(float64(n)), Ln2), logNearOne(Sub(Ldexp(x, -n), one)))
}

// Log1p returns the natural logarithm of 1 + x > 0.
func Log1p(x Real) Real {
	if isSmall(x) {
		return logNearOne(x)
	}
	return Log(Add(one, x))
}

// Pow returns x^y for x > 0.
func Pow(x, y Real) Real { return Exp(Mul(y, Log(x))) }

// Sinh returns the hyperbolic sine of x.
func Sinh(x Real) Real { return Ldexp(Sub(Expm1(x), Expm1(Neg(x))), -1) }

// Cosh returns the hyperbolic cosine of x.
func Cosh(x Real) Real { return Ldexp(Add(Exp(x), Exp(Neg(x))), -1) }

// Tanh returns the hyperbolic tangent of x.
func Tanh(x Real) Real {
	e := Expm1(Ldexp(x, 1))
	return Div(e, Add(e, two))
}

// Sigmoid returns 1 / (1 + e^-x).
func Sigmoid(x Real) Real { return Div(one, Add(one, Exp(Neg(x)))) }

// Sin returns the sine of x.
func Sin(x Real) Real {
	r := short(Mod(x, Ldexp(Pi, 1)))
	return series(r, Neg(Mul(r, r)), func(n int64) (int64, int64) { return 1, 2 * n * (2*n + 1) })
}

// Cos returns the cosine of x.
func Cos(x Real) Real { return Sin(Add(x, Ldexp(Pi, -1))) }

// Tan returns the tangent of x.
func Tan(x Real) Real { return Div(Sin(x), Cos(x)) }

// Atan returns the arctangent of x.
func Atan(x Real) Real {
	if math.Abs(Float(x)) < 0.25 {
		return oddPowers(x, Neg(Mul(x, x)))
	}
	return Ldexp(Atan(Div(x, Add(one, Sqrt(Add(one, Mul(x, x)))))), 1)
}

// Atan2 returns the angle of the point (x, y), which is not the origin.
func Atan2(y, x Real) Real {
	radius := Sqrt(Add(Mul(x, x), Mul(y, y)))
	if x.Sign() >= 0 {
		return Ldexp(Atan(Div(y, Add(radius, x))), 1)
	}
	straight := short(Pi)
	if y.Signbit() {
		straight = Neg(straight)
	}
	return Sub(straight, Atan2(y, Neg(x)))
}

func otherLeg(x Real) Real { return Sqrt(Sub(one, Mul(x, x))) }

// Asin returns the arcsine of x in [-1, 1].
func Asin(x Real) Real { return Atan2(x, otherLeg(x)) }

// Acos returns the arccosine of x in [-1, 1].
func Acos(x Real) Real { return Atan2(otherLeg(x), x) }

// Erf returns the error function of x. It stops changing where it is within 1e-44 of ±1.
func Erf(x Real) Real {
	const limit = 10
	if f := Float(x); math.Abs(f) > limit {
		x = Of(math.Copysign(limit, f))
	}
	z := Mul(x, x)
	sum := series(x, z, func(n int64) (int64, int64) { return 2, 2*n + 1 })
	return Div(Ldexp(sum, 1), Mul(Exp(z), Sqrt(short(Pi))))
}
