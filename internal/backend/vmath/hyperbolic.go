package vmath

import (
	"math"

	"github.com/opcc/opcc/internal/ir/vir"
)

// Tanh returns the hyperbolic tangent of x.
//
// Let 2|x| = n ln 2 + 2r and c = r / tanh r, so that e^2r = (c+r) / (c-r). With h = (2^n - 1) / 2, the result is
// (h(c+r) + r) / (h(c+r) + c). It cannot pass 1, since r < c.
func Tanh(b *vir.Builder, x vir.Vec) vir.Vec {
	sign, a := splitSign(b, x)
	a = atMost(b, a, byElem(b, 10.0, 20.0))
	n, t := nearestMultiple(b, a, math.Ln2/2, magic(b)+bias(b)-1)
	r := b.NegMulAdd(n, b.Const(math.Ln2/2), a) // one part will do: the slope falls faster than n grows
	c := evenSeries(b, 1, r, tanhPoly)
	h, sum := b.Sub(powerOfTwo(b, t), b.Const(0.5)), b.Add(c, r)
	return b.Or(b.Div(b.MulAdd(h, sum, r), b.MulAdd(h, sum, c)), sign)
}

// Sigmoid returns 1 / (1 + e^-x).
//
// Let x = n ln 2 + r and c = r / tanh(r/2). The result is 2^n (c+r) / (2^n (c+r) + c-r), with both sides scaled by
// 2^exponentOffset so that only the quotient can be subnormal.
func Sigmoid(b *vir.Builder, x vir.Vec) vir.Vec {
	x = clamp(b, x, expUnderflow(b), byElem(b, 20.0, 40.0))
	n, t := nearestMultiple(b, x, math.Ln2, magic(b)+bias(b)+exponentOffset(b))
	r := subtractMultiple(b, x, n, ln2Parts, 1)
	c := evenSeries(b, 2, r, sigmoidPoly)
	over := b.Mul(powerOfTwo(b, t), b.Add(c, r))
	return b.Div(over, b.MulAdd(b.Sub(c, r), b.Const(math.Ldexp(1, int(exponentOffset(b)))), over))
}

// Sinh returns the hyperbolic sine of x.
func Sinh(b *vir.Builder, x vir.Vec) vir.Vec {
	sign, a := splitSign(b, x)
	r, up, down := hyperbolicParts(b, a)
	return b.Or(addHyperbolic(b, b.Sub(up, down), b.Add(up, down), r), sign)
}

// Cosh returns the hyperbolic cosine of x.
func Cosh(b *vir.Builder, x vir.Vec) vir.Vec {
	r, up, down := hyperbolicParts(b, b.Abs(x))
	return addHyperbolic(b, b.Add(up, down), b.Sub(up, down), r)
}

// hyperbolicParts splits a into n ln 2 + r, and returns r, 2^n / 4 and 2^-n / 4. Quarters are finite wherever the
// result is.
func hyperbolicParts(b *vir.Builder, a vir.Vec) (r, up, down vir.Vec) {
	a = atMost(b, a, expOverflow(b)+0.25)
	n, t := nearestMultiple(b, a, math.Ln2, magic(b)+bias(b)-2)
	up = powerOfTwo(b, t)
	// Taking the bits of a power of two from a constant negates its exponent. A tiny one need not be right.
	down = b.BitsSub(b.Bits(2*b.Elem().BitsOf(0.25)), atMost(b, up, 0x1p60))
	return subtractMultiple(b, a, n, ln2Parts, 1), up, down
}

// addHyperbolic returns 2 (p cosh r + q sinh r).
func addHyperbolic(b *vir.Builder, p, q, r vir.Vec) vir.Vec {
	twice := b.Add(r, r)
	z := b.Mul(twice, twice)
	rest := b.Mul(p, b.Mul(polynomial(b, z, coshPoly), z))
	return b.MulAdd(p, b.Const(2), b.MulAdd(q, oddSeries(b, twice, z, sinhPoly), rest))
}
