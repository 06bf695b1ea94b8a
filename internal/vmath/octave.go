package vmath

import (
	"math"

	"github.com/opcc/opcc/internal/vir"
)

// octave takes a number apart as 2^k * m, with m in [low, 2 low).
//
// The fraction field of bits is m's distance from low. The sign and the exponent field count k, from the least signed
// integer at the lowest usual k. So one comparison finds all else: tiny, huge, zero, negative, infinite and NaN.
type octave struct {
	bits vir.Vec
	low  float64
}

// usualReach returns the greatest usual |k|.
func usualReach(b *vir.Builder) float64 { return bias(b) - 2 }

// fieldAtOne returns the sign and the exponent field of an octave's bits, as one unsigned integer, for k = 0.
func fieldAtOne(b *vir.Builder) float64 { return 2*(bias(b)+1) + usualReach(b) }

func fieldBits(b *vir.Builder, field float64) uint64 { return uint64(field) << fractionBits(b) }

func octaveOf(b *vir.Builder, x vir.Vec, low float64) octave {
	return octave{b.BitsAdd(x, b.Bits(fieldBits(b, fieldAtOne(b))-b.Elem().BitsOf(low))), low}
}

func (o octave) mantissa(b *vir.Builder) vir.Vec {
	return b.BitsAdd(b.And(o.bits, b.Bits(fieldBits(b, 1)-1)), b.Const(o.low))
}

// shift returns -k. Subtracting a multiple of it keeps -0, as adding one of k would not.
func (o octave) shift(b *vir.Builder) vir.Vec {
	field := b.Or(b.BitsShr(o.bits, fractionBits(b)), b.Const(magic(b)))
	return b.Sub(b.Const(magic(b)+fieldAtOne(b)), field)
}

// inversePower returns 2^-k.
func (o octave) inversePower(b *vir.Builder) vir.Vec {
	return b.BitsSub(b.Bits(fieldBits(b, fieldAtOne(b)+bias(b))), b.And(o.bits, b.Bits(-fieldBits(b, 1))))
}

// mend returns the reduced argument and -k. Where x is unusual it works both out again, the first from the mantissa.
// Where the logarithm of x is not finite, the mantissa is, and k stands for the logarithm.
func (o octave) mend(b *vir.Builder, x, reduced vir.Vec, reduce func(m vir.Vec) vir.Vec) (_, shift vir.Vec) {
	reduced, shift = b.Var(reduced, len(x)), b.Var(o.shift(b), len(x))
	unusual := b.BitsGreater(o.bits, b.Bits(fieldBits(b, fieldAtOne(b)+usualReach(b)+1)-1))
	b.Rarely(unusual, func() {
		const lift = 64
		tiny := b.Compare(x, vir.Less, b.Const(1))
		again := octaveOf(b, b.Mul(x, b.Select(tiny, b.Const(1<<lift), b.Const(1.0/(1<<lift)))), o.low)
		b.Set(reduced, b.Select(unusual, reduce(again.mantissa(b)), reduced))

		finite := b.Add(again.shift(b), b.Select(tiny, b.Const(lift), b.Const(-lift)))
		// A negative number has no root, and the root of infinity is infinite.
		special := b.Select(b.Compare(x, vir.Equal, b.Const(0)), b.Const(math.Inf(1)), b.Neg(b.Sqrt(x)))
		isFinite := b.Compare(b.Abs(special), vir.Less, b.Const(math.Inf(1)))
		b.Set(shift, b.Select(isFinite, b.Select(unusual, finite, shift), special))
	})
	return reduced, shift
}

// normalize returns m in [low, 2 low) and shift, such that x = m / 2^shift.
func normalize(b *vir.Builder, x vir.Vec, low float64) (m, shift vir.Vec) {
	o := octaveOf(b, x, low)
	return o.mend(b, x, o.mantissa(b), func(m vir.Vec) vir.Vec { return m })
}
