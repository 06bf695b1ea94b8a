package vmath

import (
	"math"

	"github.com/opcc/opcc/internal/ir/vir"
)

// headroom returns the exponent by which a power of two is raised so that it is normal wherever e^x is not zero.
func headroom(b *vir.Builder) float64 { return float64(fractionBits(b) + 1) }

// vanishing returns an x at which e^x rounds to 0, and its raised power of two has the exponent field 0. That makes the
// result for any lower x a plain product with zero.
func vanishing(b *vir.Builder) float64 { return -(bias(b) + headroom(b)) * math.Ln2 }

// overflowing returns an x a little past the overflow of e^x.
func overflowing(b *vir.Builder) float64 { return (bias(b) + 2) * math.Ln2 }

// Exp returns e^x.
func Exp(b *vir.Builder, x vir.Vec) vir.Vec {
	if hasTables(b) {
		return expByTable(b, atMost(b, x, overflowing(b)))
	}
	p, t := expFactors(b, x)
	highest := magic(b) + 2*bias(b)
	return mend(b, b.Mul(p, powerOfTwo(b, t)), anyAbove(b, t, b.Const(highest)), func(i int, y vir.Vec) vir.Vec {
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

// expFactors splits e^x into p * powerOfTwo(t). The power is raised by the headroom and p is lowered by it, so
// underflow needs no care, but the power overflows early.
func expFactors(b *vir.Builder, x vir.Vec) (p, t vir.Vec) {
	x = atLeast(b, x, vanishing(b))
	n, t := nearestMultiple(b, x, math.Ln2, magic(b)+bias(b)+headroom(b))
	r := lessMultiple(b, x, n, ln2Parts, 1)
	lowered := math.Ldexp(1, -int(headroom(b)))
	return b.MulAdd(scaledPolynomial(b, r, expPoly, lowered), r, b.Const(lowered)), t
}

// hasTables reports whether the target takes numbers apart, and looks up the generated tables, in one instruction.
func hasTables(b *vir.Builder) bool {
	return b.Target().Exponents && b.Target().LookupLanes[b.Elem()] == len(expTable[b.Elem()])
}

// expByTable rounds x / ln 2 to a fraction, whose numerator picks an entry of the table.
func expByTable(b *vir.Builder, x vir.Vec) vir.Vec {
	powers := expTable[b.Elem()]
	x = atLeast(b, x, 2*vanishing(b))
	n, t := nearestMultiple(b, x, math.Ln2, magic(b)/float64(len(powers)))
	r := lessMultiple(b, x, n, ln2Parts, 1)
	rest := b.Mul(polynomial(b, r, expStepPoly), r)
	power := b.Lookup(t, powers)
	return b.Scale(b.MulAdd(rest, power, power), n)
}

// Expm1 returns e^x - 1.
func Expm1(b *vir.Builder, x vir.Vec) vir.Vec {
	x = clamp(b, x, -(headroom(b)+2)*math.Ln2, overflowing(b))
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
