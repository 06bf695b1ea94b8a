package vtype

import (
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/vir"
)

// And returns the bits x & y.
func And(b *vir.Builder, _ elem.Type, x, y vir.Vec) vir.Vec { return b.And(x, y) }

// Or returns the bits x | y.
func Or(b *vir.Builder, _ elem.Type, x, y vir.Vec) vir.Vec { return b.Or(x, y) }

// Xor returns the bits x ^ y.
func Xor(b *vir.Builder, _ elem.Type, x, y vir.Vec) vir.Vec { return b.Xor(x, y) }

// ShiftLeft returns x << count, where count is read as unsigned.
func ShiftLeft(b *vir.Builder, t elem.Type, x, count vir.Vec) vir.Vec {
	return shift(b, t, x, count, b.BitsShl)
}

// ShiftRight returns x >> count, where count is read as unsigned. It keeps the sign if t has one.
func ShiftRight(b *vir.Builder, t elem.Type, x, count vir.Vec) vir.Vec {
	if !t.IsSigned() {
		return shift(b, t, x, count, b.BitsShr)
	}
	signs := b.BitsSub(b.Bits(0), b.BitsShr(x, 8*b.Elem().Size()-1))
	return b.Xor(shift(b, t, b.Xor(x, signs), count, b.BitsShr), signs)
}

// shift moves each lane by its own count, given an instruction that moves all by a constant. It takes a step for each
// bit of a count that is not known.
func shift(b *vir.Builder, t elem.Type, x, count vir.Vec, by func(vir.Vec, int) vir.Vec) vir.Vec {
	width, zero := uint64(bitsOf(t)), b.Bits(0)
	switch n, known := b.KnownBits(count); {
	case known && n == 0:
		return x
	case known && n < width:
		return by(x, int(n))
	}
	isClear := func(bits uint64) vir.Mask { return b.BitsEqual(b.And(count, b.Bits(bits)), zero) }
	for step := uint64(1); step < width; step *= 2 {
		x = b.Select(isClear(step), x, by(x, int(step)))
	}
	return b.Select(isClear(-width), x, zero)
}
