package vmath

import (
	"math"

	"github.com/opcc/opcc/internal/ir/vir"
)

// Pow returns x^y, as e^(y log |x|) with the exponent in twice the precision. Before its last rounding, a power
// that an element can hold exactly is off by less than half an ULP, so it comes out exact.
func Pow(b *vir.Builder, x, y vir.Vec) vir.Vec {
	// An exponent this large is even, and takes any base but ±1 out of range, as an infinite one does.
	const largest = 0x1p70
	y = clamp(b, y, -largest, largest)
	log, logRest := extendedLog(b, b.Abs(x))
	high := b.Mul(y, log)
	power := extendedExp(b, high, b.MulAdd(y, logRest, b.MulSub(y, log, high)))
	special := b.MaskOr(hasSign(b, x), b.Compare(power, vir.NotEqual, power))
	return fixUp(b, power, special, func(i int, power vir.Vec) vir.Vec { return signedPower(b, x.At(i), y.At(i), power) })
}

// signedPower turns |x|^y into x^y, and settles the cases in which 1 wins over NaN.
func signedPower(b *vir.Builder, x, y, power vir.Vec) vir.Vec {
	isFraction := func(v vir.Vec) vir.Mask { return b.Compare(v, vir.NotEqual, b.Round(v, vir.ToEven)) }
	zero, one := b.Const(0), b.Const(1)
	odd := b.MaskAndNot(isFraction(b.Mul(y, b.Const(0.5))), isFraction(y))
	power = b.Select(odd, b.Or(power, b.And(x, b.SignBit())), power)
	negative := b.MaskAnd(b.Compare(x, vir.Less, zero), b.Compare(x, vir.Greater, b.Const(math.Inf(-1))))
	power = b.Select(b.MaskAnd(negative, isFraction(y)), b.Const(math.NaN()), power)
	return b.Select(b.MaskOr(b.Compare(x, vir.Equal, one), b.Compare(y, vir.Equal, zero)), one, power)
}

// extendedLog returns log x as high + low. If high is not finite, low means nothing.
func extendedLog(b *vir.Builder, x vir.Vec) (high, low vir.Vec) {
	m, shift := normalize(b, x, math.Sqrt2/2)
	log, low := extendedLogNearOne(b, b.Sub(m, b.Const(1)))
	ln2 := ln2Parts[b.Elem()]
	high = b.NegMulAdd(shift, b.Const(ln2[0]), log)
	low = b.Add(low, b.Sub(log, b.MulAdd(shift, b.Const(ln2[0]), high)))
	return high, b.NegMulAdd(shift, b.Const(ln2[1]), low)
}

// extendedLogNearOne returns log(1+f) as high + low. It is s + s³ w, where s = f / (1 + f/2) and w = 1/12 + s² P(s²).
func extendedLogNearOne(b *vir.Builder, f vir.Vec) (high, low vir.Vec) {
	one, half := b.Const(1), b.Mul(f, b.Const(0.5))
	inverse := b.Div(one, b.Add(half, one))
	s := b.Mul(f, inverse)
	sLow := b.Mul(b.NegMulAdd(s, half, b.Sub(f, s)), inverse)
	z := b.Mul(s, s)
	// The slope of the series at s is 1 + z/4 + ...
	low = b.Mul(b.MulAdd(z, b.Const(0.25), one), sLow)

	twelfth := twelfthParts[b.Elem()]
	p := polynomial(b, z, powPoly)
	w := b.MulAdd(p, z, b.Const(twelfth[0]))
	wLow := b.Add(b.MulAdd(p, z, b.Sub(b.Const(twelfth[0]), w)), b.Const(twelfth[1]))
	cube := b.Mul(z, s)
	low = b.MulAdd(cube, wLow, low)
	low = b.MulAdd(b.MulAdd(b.MulSub(s, s, z), s, b.MulSub(z, s, cube)), w, low)

	high = b.MulAdd(cube, w, s)
	return high, b.Add(low, b.MulAdd(cube, w, b.Sub(s, high)))
}

// extendedExp returns e^(high + low).
func extendedExp(b *vir.Builder, high, low vir.Vec) vir.Vec {
	one, ln2 := b.Const(1), ln2Parts[b.Elem()]
	x := clamp(b, high, 1.25*expUnderflow(b), expOverflow(b))
	low = b.Select(b.Compare(x, vir.Equal, high), low, b.Const(0))
	n, t := nearestMultiple(b, x, math.Ln2, magic(b)+2*bias(b))
	r, low := b.NegMulAdd(n, b.Const(ln2[0]), x), b.NegMulAdd(n, b.Const(ln2[1]), low)
	rounded, head := b.Add(r, low), b.Add(r, one)
	low = b.Add(low, b.Add(b.Sub(one, head), r))
	p := b.Add(head, b.MulAdd(b.Mul(polynomial(b, rounded, expm1Poly), rounded), rounded, low))
	if b.Target().Exponents {
		return b.Scale(p, n)
	}
	// Two halves of the power of two are both in range.
	first := powerOfTwo(b, b.BitsShr(t, 1))
	return b.Mul(b.Mul(p, first), b.BitsSub(powerOfTwo(b, t), first))
}
