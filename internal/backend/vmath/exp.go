package vmath

import (
	"math"

	"github.com/opcc/opcc/internal/ir/vir"
)

// exponentOffset returns the amount added to the exponent of 2^n to keep it normal wherever e^x is not zero.
func exponentOffset(b *vir.Builder) float64 { return float64(fractionBits(b) + 1) }

// expUnderflow returns an x at which e^x rounds to 0 and the offset power of two has the exponent field 0. Clamping to
// it makes the result for any lower x a multiplication by zero.
func expUnderflow(b *vir.Builder) float64 { return -(bias(b) + exponentOffset(b)) * math.Ln2 }

// expOverflow returns an x a little past the overflow of e^x.
func expOverflow(b *vir.Builder) float64 { return (bias(b) + 2) * math.Ln2 }

// Exp returns e^x.
func Exp(b *vir.Builder, x vir.Vec) vir.Vec {
	if hasTables(b) {
		return expByTable(b, atMost(b, x, expOverflow(b)))
	}
	p, t := expFactors(b, x)
	highest := magic(b) + 2*bias(b)
	return fixUp(b, b.Mul(p, powerOfTwo(b, t)), anyAbove(b, t, b.Const(highest)), func(i int, y vir.Vec) vir.Vec {
		const excess = 64
		p, t := p.At(i), t.At(i)
		large := b.Mul(b.Mul(p, powerOfTwo(b, b.Sub(t, b.Const(excess)))), b.Const(1<<excess))
		y = b.Select(b.Compare(t, vir.Greater, b.Const(highest)), large, y)
		return b.Select(b.Compare(t, vir.Greater, b.Const(highest+excess)), b.Const(math.Inf(1)), y)
	})
}

// ExpNonPositive returns the same as [Exp] for an x that is known not to be above 0. It has no branch.
func ExpNonPositive(b *vir.Builder, x vir.Vec) vir.Vec {
	if hasTables(b) {
		return expByTable(b, x)
	}
	p, t := expFactors(b, x)
	return b.Mul(p, powerOfTwo(b, t))
}

// expFactors splits e^x into p * powerOfTwo(t). The power is scaled up by 2^exponentOffset and p is scaled down by as
// much. Subnormal results then need no special case, but the power overflows before e^x does.
func expFactors(b *vir.Builder, x vir.Vec) (p, t vir.Vec) {
	x = atLeast(b, x, expUnderflow(b))
	n, t := nearestMultiple(b, x, math.Ln2, magic(b)+bias(b)+exponentOffset(b))
	r := subtractMultiple(b, x, n, ln2Parts, 1)
	lowered := math.Ldexp(1, -int(exponentOffset(b)))
	return b.MulAdd(scaledPolynomial(b, r, expPoly, lowered), r, b.Const(lowered)), t
}

// hasTables reports whether the target has instructions for exponents and mantissas, and a lookup of the length of the
// generated tables.
func hasTables(b *vir.Builder) bool {
	return b.Target().Exponents && b.Target().LookupLanes[b.Elem()] == len(expTable[b.Elem()])
}

// expByTable rounds x / ln 2 to a fraction, whose numerator picks an entry of the table.
func expByTable(b *vir.Builder, x vir.Vec) vir.Vec {
	powers := expTable[b.Elem()]
	x = atLeast(b, x, 2*expUnderflow(b))
	n, t := nearestMultiple(b, x, math.Ln2, magic(b)/float64(len(powers)))
	r := subtractMultiple(b, x, n, ln2Parts, 1)
	rest := b.Mul(polynomial(b, r, expStepPoly), r)
	power := b.Lookup(t, powers)
	return b.Scale(b.MulAdd(rest, power, power), n)
}

// Expm1 returns e^x - 1.
func Expm1(b *vir.Builder, x vir.Vec) vir.Vec {
	x = clamp(b, x, -(exponentOffset(b)+2)*math.Ln2, expOverflow(b))
	n, t := nearestMultiple(b, x, math.Ln2, magic(b)+bias(b))
	ln2 := ln2Parts[b.Elem()]
	// The reduced argument is r - deficit. The sums are written as differences, which keep -0.
	r, deficit := b.NegMulAdd(n, b.Const(ln2[0]), x), b.Mul(n, b.Const(ln2[1]))
	rounded := b.Sub(r, deficit)
	deficit = b.NegMulAdd(b.Mul(polynomial(b, rounded, expm1Poly), rounded), rounded, deficit)
	// The last few doublings before overflow come at the end, where the 1 no longer counts.
	capped := atMost(b, t, magic(b)+2*bias(b)-1)
	power := powerOfTwo(b, capped)
	y := b.NegMulAdd(power, deficit, b.MulSub(power, r, b.Sub(b.Const(1), power)))
	return b.Mul(y, b.BitsAdd(b.BitsSub(powerOfTwo(b, t), power), b.Const(1)))
}
