package vmath

import (
	"math"

	"github.com/opcc/opcc/internal/ir/vir"
)

// logLow is the start of the interval [low, 2 low) that logarithms reduce to. With 3/4, Log1p reduces its argument exactly.
const logLow = 0.75

// Log returns the natural logarithm of x.
func Log(b *vir.Builder, x vir.Vec) vir.Vec {
	if hasTables(b) {
		return logByTable(b, x)
	}
	log, shift := logOfMantissa(b, x)
	return b.NegMulAdd(shift, b.Const(math.Ln2), log)
}

// Log2 returns the logarithm of x to the base 2. It is exact for powers of 2.
func Log2(b *vir.Builder, x vir.Vec) vir.Vec {
	log, shift := logOfMantissa(b, x)
	return b.MulSub(log, b.Const(math.Log2E), shift)
}

// Log10 returns the logarithm of x to the base 10. It is exact for powers of 10.
func Log10(b *vir.Builder, x vir.Vec) vir.Vec {
	// The first part is cut short, so that any shift times it is exact. Both are positive, so an infinite shift gives no NaN.
	const log10Of2, head = math.Ln2 / math.Ln10, 1233.0 / 4096
	log, shift := logOfMantissa(b, x)
	return b.NegMulAdd(shift, b.Const(head), b.MulSub(log, b.Const(math.Log10E), b.Mul(shift, b.Const(log10Of2-head))))
}

// logOfMantissa returns log and shift, such that the natural logarithm of x is log - shift ln 2.
func logOfMantissa(b *vir.Builder, x vir.Vec) (log, shift vir.Vec) {
	m, shift := normalize(b, x, logLow)
	return logNearOne(b, b.Sub(m, b.Const(1)), b.Add(m, b.Const(1))), shift
}

// Log1p returns the natural logarithm of 1 + x.
func Log1p(b *vir.Builder, x vir.Vec) vir.Vec {
	one := b.Const(1)
	o := decompose(b, b.Add(x, one), logLow)
	power := o.inversePower(b)
	f := b.Var(b.MulSub(x, power, b.Sub(one, power)), len(x))
	shift := b.Var(o.shift(b), len(x))
	b.IfAnyUnlikely(o.needsSlowPath(b), func() {
		for i := range x {
			o := decomposed{o.bits.At(i), logLow}
			b.Set(f.At(i), b.Select(o.needsSlowPath(b), b.Sub(o.mantissa(b), b.Const(1)), f.At(i)))
			b.Set(shift.At(i), specialShift(b, b.BitsSub(o.bits, decomposeOffset(b, logLow)), shift.At(i)))
		}
	})
	return b.NegMulAdd(shift, b.Const(math.Ln2), logNearOne(b, f, b.Add(f, b.Const(2))))
}

// logNearOne returns log(1+f), given f and f+2. With s = f / (f+2), the series begins 2s, which is f - sf:
// so the error of s reaches only a small term.
func logNearOne(b *vir.Builder, f, fPlus2 vir.Vec) vir.Vec {
	s := b.Div(f, fPlus2)
	z := b.Mul(s, s)
	return b.MulAdd(s, b.MulSub(polynomial(b, z, logPoly), z, f), f)
}

// logByTable multiplies the mantissa by an inverse from a table, which leaves it near 1. The exponent and the mantissa carry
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
