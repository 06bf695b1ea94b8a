package vtype

import (
	"math"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/vir"
)

// format describes a binary floating-point type.
type format struct{ fractionBits, bias int }

var formats = map[elem.Type]format{elem.Float16: {10, 15}, elem.BFloat16: {7, 127}}

func laneFormat(b *vir.Builder) format {
	return [...]format{vir.F32: {23, 127}, vir.F64: {52, 1023}}[b.Elem()]
}

// infinity returns the bits of infinity.
func (f format) infinity() uint64 { return uint64(2*f.bias+1) << f.fractionBits }

const (
	halfBits = 16
	halfSign = 1 << (halfBits - 1)
)

// FromBits returns the 16-bit floats whose bits the lanes hold. It leaves any other type as it is.
func FromBits(b *vir.Builder, t elem.Type, x vir.Vec) vir.Vec {
	if !elem.IsHalf(t) {
		return x
	}
	half, lane := formats[t], laneFormat(b)
	if half.bias == lane.bias {
		return b.BitsShl(x, halfBits)
	}
	magnitude, rebias := b.And(x, b.Bits(halfSign-1)), b.Bits(uint64(lane.bias-half.bias)<<lane.fractionBits)
	y := b.BitsAdd(b.BitsShl(magnitude, lane.fractionBits-half.fractionBits), rebias)
	// A subnormal is read with the least normal exponent, and the leading 1 that this gives it is subtracted.
	subnormal := b.Sub(b.BitsAdd(y, b.Bits(1<<lane.fractionBits)), b.Const(math.Ldexp(1, 1-half.bias)))
	y = b.Select(b.BitsGreater(magnitude, b.Bits(half.infinity()-1)), b.BitsAdd(y, rebias), y)
	y = b.Select(b.BitsGreater(b.Bits(1<<half.fractionBits), magnitude), subnormal, y)
	return b.Or(y, b.BitsShl(b.Xor(x, magnitude), 8*b.Elem().Size()-halfBits))
}

// ToBits returns the bits of the nearest 16-bit floats, with ties to even. It leaves any other type as it is.
func ToBits(b *vir.Builder, t elem.Type, x vir.Vec) vir.Vec {
	if !elem.IsHalf(t) {
		return x
	}
	half, lane := formats[t], laneFormat(b)
	dropped, isNaN, quiet := lane.fractionBits-half.fractionBits, b.Compare(x, vir.NotEqual, x), uint64(1)<<(half.fractionBits-1)
	kept := b.BitsShr(x, dropped)
	round := func(bits vir.Vec) vir.Vec {
		return b.BitsShr(b.BitsAdd(b.BitsAdd(bits, b.Bits(1<<(dropped-1)-1)), b.And(kept, b.Bits(1))), dropped)
	}
	if half.bias == lane.bias {
		return b.Select(isNaN, b.Or(kept, b.Bits(quiet)), round(x))
	}
	magnitude, infinity := b.Abs(x), b.Bits(half.infinity())
	y := round(b.BitsSub(magnitude, b.Bits(uint64(lane.bias-half.bias)<<lane.fractionBits)))
	y = b.Select(b.BitsGreater(y, infinity), infinity, y)
	// Adding a number whose ULP is the least subnormal rounds to a multiple of that, and leaves it in the low bits.
	magicNumber := b.Const(math.Ldexp(1, 1-half.bias+dropped))
	y = b.Select(b.Compare(magnitude, vir.Less, b.Const(math.Ldexp(1, 1-half.bias))), b.BitsSub(b.Add(magnitude, magicNumber), magicNumber), y)
	y = b.Select(isNaN, b.Or(b.And(kept, b.Bits(quiet-1)), b.Bits(half.infinity()|quiet)), y)
	return b.Or(y, b.BitsShr(b.Xor(x, magnitude), 8*b.Elem().Size()-halfBits))
}
