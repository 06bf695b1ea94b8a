package vmath

import (
	"math"

	"github.com/opcc/opcc/internal/ir/vir"
)

// decomposed is a number in the form 2^k * m, with m in [low, 2 low).
//
// The fraction field of bits is m's distance from low. The sign and the exponent field count k, from the least signed
// integer at the lowest k of the fast path. So one comparison finds every special case: tiny, huge, zero, negative,
// infinite and NaN.
type decomposed struct {
	bits vir.Vec
	low  float64
}

// maxFastExponent returns the greatest |k| that the fast path handles.
func maxFastExponent(b *vir.Builder) float64 { return bias(b) - 2 }

// fieldAtOne returns the sign and the exponent field of decomposed.bits, as one unsigned integer, for k = 0.
func fieldAtOne(b *vir.Builder) float64 { return 2*(bias(b)+1) + maxFastExponent(b) }

func fieldBits(b *vir.Builder, field float64) uint64 { return uint64(field) << fractionBits(b) }

// decomposeOffset returns what turns the bits of a number into decomposed.bits.
func decomposeOffset(b *vir.Builder, low float64) vir.Vec {
	return b.Bits(fieldBits(b, fieldAtOne(b)) - b.Elem().BitsOf(low))
}

func decompose(b *vir.Builder, x vir.Vec, low float64) decomposed {
	return decomposed{b.BitsAdd(x, decomposeOffset(b, low)), low}
}

func (o decomposed) mantissa(b *vir.Builder) vir.Vec {
	return b.BitsAdd(b.And(o.bits, b.Bits(fieldBits(b, 1)-1)), b.Const(o.low))
}

// shift returns -k. Subtracting a multiple of it keeps -0, as adding one of k would not.
func (o decomposed) shift(b *vir.Builder) vir.Vec {
	field := b.Or(b.BitsShr(o.bits, fractionBits(b)), b.Const(magic(b)))
	return b.Sub(b.Const(magic(b)+fieldAtOne(b)), field)
}

// inversePower returns 2^-k.
func (o decomposed) inversePower(b *vir.Builder) vir.Vec {
	return b.BitsSub(b.Bits(fieldBits(b, fieldAtOne(b)+bias(b))), b.And(o.bits, b.Bits(-fieldBits(b, 1))))
}

// needsSlowPath returns one mask, with a lane wherever |k| is too great, or the number is not positive and finite.
func (o decomposed) needsSlowPath(b *vir.Builder) vir.Mask {
	return anyAbove(b, o.bits, b.Bits(fieldBits(b, fieldAtOne(b)+maxFastExponent(b)+1)-1))
}

// specialShift returns minus the logarithm of x where that is not finite, and shift elsewhere.
func specialShift(b *vir.Builder, x, shift vir.Vec) vir.Vec {
	zero, infinity := b.Const(0), b.Const(math.Inf(1))
	shift = b.Select(b.Compare(x, vir.Equal, infinity), b.Const(math.Inf(-1)), shift)
	shift = b.Select(b.Compare(x, vir.Equal, zero), infinity, shift)
	return b.Select(b.Compare(x, vir.GreaterEqual, zero), shift, b.Const(math.NaN()))
}

// normalize returns m in [low, 2 low) and shift, such that log x = log m - shift ln 2, be it infinite or NaN.
func normalize(b *vir.Builder, x vir.Vec, low float64) (m, shift vir.Vec) {
	o := decompose(b, x, low)
	o.bits = b.Var(o.bits, len(x))
	shift = b.Var(o.shift(b), len(x))
	b.IfAnyUnlikely(o.needsSlowPath(b), func() {
		const lift = 64
		for i := range x {
			x := b.BitsSub(o.bits.At(i), decomposeOffset(b, low)) // so that the fast path need not keep x
			tiny := b.Compare(x, vir.Less, b.Bits(fieldBits(b, 1)))
			lifted := decompose(b, b.Select(tiny, b.Mul(x, b.Const(1<<lift)), x), low)
			b.Set(o.bits.At(i), lifted.bits)
			b.Set(shift.At(i), specialShift(b, x, b.Add(lifted.shift(b), b.Select(tiny, b.Const(lift), b.Const(0)))))
		}
	})
	return o.mantissa(b), shift
}
