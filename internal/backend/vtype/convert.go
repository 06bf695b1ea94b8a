package vtype

import (
	"math"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/vir"
)

// Convert changes the type of x as [elem.Convert] does. The new type is not Bool.
func Convert(b *vir.Builder, from, to elem.Type, x vir.Vec) vir.Vec {
	switch {
	case from.IsFloat() == to.IsFloat():
		return x
	case from.IsFloat():
		return saturate(b, to, x)
	case fillsLane(b, from) && !fillsLane(b, to):
		return toFloat(b, from, roundToOdd(b, from, x))
	}
	return toFloat(b, from, x)
}

// magicNumber is an f64 whose ULP is 1. Adding it to a whole number below 2^51 leaves that number in the low bits.
const magicNumber = 0x1.8p52

// toFloat returns the nearest floats of the kernel's type.
func toFloat(b *vir.Builder, from elem.Type, x vir.Vec) vir.Vec {
	switch {
	case b.Elem() == vir.F32 && from == elem.Uint32:
		return b.RelaxedMulAdd(b.IntToFloat(b.BitsShr(x, 16)), b.Const(1<<16), b.IntToFloat(b.And(x, b.Bits(1<<16-1))))
	case b.Elem() == vir.F32:
		return b.IntToFloat(x)
	case !fillsLane(b, from):
		return b.Sub(b.BitsAdd(x, b.Const(magicNumber)), b.Const(magicNumber))
	}
	// Each half goes into the fraction of a power of two, a signed one with an offset. Only the last sum rounds.
	highBase, lowBase := 0x1p84, 0x1p52
	if from.IsSigned() {
		highBase += 0x1p63
	}
	high, low := b.Xor(b.BitsShr(x, 32), b.Const(highBase)), b.Or(b.And(x, b.Bits(1<<32-1)), b.Const(lowBase))
	return b.Add(b.Sub(high, b.Const(highBase+lowBase)), low)
}

// roundToOdd shortens the integers that the kernel's float type would round, and sets their last remaining bit if any
// were lost. A narrower float then rounds them as it would the originals, whereas the nearest float may be a tie.
func roundToOdd(b *vir.Builder, t elem.Type, x vir.Vec) vir.Vec {
	precision := laneFormat(b).fractionBits + 1
	lost := b.Bits(1<<(bitsOf(t)-precision) - 1)
	odd := b.AndNot(b.Or(x, b.BitsAdd(b.And(x, lost), lost)), lost)
	return b.Select(b.BitsEqual(b.BitsShr(magnitude(b, t, x), precision), b.Bits(0)), x, odd)
}

// truncate returns floats without their fractions, as integers of a type that holds them.
func truncate(b *vir.Builder, to elem.Type, x vir.Vec) vir.Vec {
	switch {
	case b.Elem() == vir.F32 && to == elem.Uint32:
		large := b.Compare(x, vir.GreaterEqual, b.Const(1<<31))
		return b.Xor(b.FloatToInt(b.Sub(x, b.Select(large, b.Const(1<<31), b.Const(0)))), b.Select(large, b.SignBit(), b.Bits(0)))
	case b.Elem() == vir.F32:
		return b.FloatToInt(x)
	}
	short := func(whole vir.Vec) vir.Vec {
		return b.BitsSub(b.Add(whole, b.Const(magicNumber)), b.Const(magicNumber))
	}
	if x = b.Round(x, vir.ToZero); !fillsLane(b, to) {
		return short(x)
	}
	high := b.Round(b.Mul(x, b.Const(0x1p-32)), vir.Down)
	return b.BitsAdd(b.BitsShl(short(high), 32), short(b.RelaxedMulAdd(high, b.Const(-0x1p32), x)))
}

// saturate is truncate for any floats: NaN gives 0, and the others are held to the range of the type.
func saturate(b *vir.Builder, to elem.Type, x vir.Vec) vir.Vec {
	least, greatest := elem.Range(to)
	limit := math.Ldexp(1, bitsOf(to)) + float64(least) // one more than the greatest
	belowLimit := b.Bits(b.Elem().BitsOf(limit) - 1)
	number := x
	if least != 0 || b.Target().ExactMinMax { // otherwise PseudoMax gives 0 for NaN
		number = b.Select(b.Compare(x, vir.Equal, x), x, b.Const(0))
	}
	y := truncate(b, to, b.RelaxedMin(b.RelaxedMax(number, b.Const(float64(least))), belowLimit))
	if !fillsLane(b, to) {
		return y
	}
	return b.Select(b.Compare(x, vir.GreaterEqual, b.Const(limit)), b.Bits(greatest), y)
}
