package vmath

import (
	"math"

	"github.com/opcc/opcc/internal/vir"
)

// logLow begins the octave that logarithms reduce to. With 3/4, Log1p reduces its argument exactly.
const logLow = 0.75

// Log returns the natural logarithm of x.
func Log(b *vir.Builder, x vir.Vec) vir.Vec {
	if hasTables(b) {
		return logByTable(b, x)
	}
	m, shift := normalize(b, x, logLow)
	return logReduced(b, b.Sub(m, b.Const(1)), b.Add(m, b.Const(1)), shift)
}

// Log1p returns the natural logarithm of 1 + x.
func Log1p(b *vir.Builder, x vir.Vec) vir.Vec {
	one := b.Const(1)
	o := octaveOf(b, b.Add(x, one), logLow)
	power := o.inversePower(b)
	f := b.Var(b.MulSub(x, power, b.Sub(one, power)), len(x))
	shift := b.Var(o.shift(b), len(x))
	b.Rarely(o.unusual(b), func() {
		for i := range x {
			o := octave{o.bits.At(i), logLow}
			b.Set(f.At(i), b.Select(o.unusual(b), b.Sub(o.mantissa(b), b.Const(1)), f.At(i)))
			b.Set(shift.At(i), specialShift(b, b.BitsSub(o.bits, octaveOffset(b, logLow)), shift.At(i)))
		}
	})
	return logReduced(b, f, b.Add(f, b.Const(2)), shift)
}

// logReduced returns log(1+f) - shift ln 2, given f and f+2. With s = f / (f+2), the series begins 2s, which is f - sf:
// so the error of s reaches only a small term.
func logReduced(b *vir.Builder, f, fPlus2, shift vir.Vec) vir.Vec {
	s := b.Div(f, fPlus2)
	z := b.Mul(s, s)
	log := b.MulAdd(s, b.MulSub(polynomial(b, z, logPoly), z, f), f)
	return b.NegMulAdd(shift, b.Const(math.Ln2), log)
}

// logByTable multiplies the mantissa by a tabled inverse, which leaves it near 1. The exponent and the mantissa carry
// every special value to the result.
func logByTable(b *vir.Builder, x vir.Vec) vir.Vec {
	const oneToTwoOrNaN = 0b1100 // in [1, 2), and NaN for a negative number
	inverses := inverseTable[b.Elem()]
	m := b.Mantissa(x, oneToTwoOrNaN)
	place := b.MulAdd(m, b.Const(float64(len(inverses)-1)), b.Const(magic(b)))
	r := b.MulSub(m, b.Lookup(place, inverses), b.Const(1))
	head := b.MulAdd(b.Exponent(x), b.Const(math.Ln2), b.Lookup(place, logTable[b.Elem()]))
	return b.Add(head, b.MulAdd(polynomial(b, r, logStepPoly), b.Mul(r, r), r))
}
