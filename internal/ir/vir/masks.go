package vir

import "math"

// Compare returns the lanes in which x cond y.
func (b *Builder) Compare(x Vec, cond Cond, y Vec) Mask {
	if cond == Greater || cond == GreaterEqual {
		x, cond, y = y, cond.Swap(), x
	}
	return b.emitEach(Instr{Op: Compare, Cond: cond}, x, y)
}

// BitsGreater returns the lanes in which x > y as signed integers.
func (b *Builder) BitsGreater(x, y Vec) Mask { return b.emitEach(Instr{Op: BitsGreater}, x, y) }

// BitsEqual returns the lanes in which x and y have the same bits.
func (b *Builder) BitsEqual(x, y Vec) Mask { return b.emitEach(Instr{Op: BitsEqual}, x, y) }

// MaskNot returns the lanes that are not in the mask.
func (b *Builder) MaskNot(m Mask) Mask { return b.MaskAndNot(b.BitsEqual(b.Bits(0), b.Bits(0)), m) }

// MaskAnd returns the lanes that are in both masks.
func (b *Builder) MaskAnd(x, y Mask) Mask { return b.emitEach(Instr{Op: MaskAnd}, x, y) }

// MaskOr returns the lanes that are in either mask.
func (b *Builder) MaskOr(x, y Mask) Mask { return b.emitEach(Instr{Op: MaskOr}, x, y) }

// MaskAndNot returns the lanes of x that are not in y.
func (b *Builder) MaskAndNot(x, y Mask) Mask { return b.emitEach(Instr{Op: MaskAndNot}, x, y) }

// Select returns x in the lanes of the mask, and y in the others.
func (b *Builder) Select(m Mask, x, y Vec) Vec { return b.emitEach(Instr{Op: Select}, m, x, y) }

// Min returns the lesser of x and y as Go's min does: NaN wins, and -0 is below +0.
func (b *Builder) Min(x, y Vec) Vec {
	if _, known := b.Known(x); known {
		x, y = y, x
	}
	if bound, known := b.Known(y); b.Target().ExactMinMax || known && !math.IsNaN(bound) && !isNegativeZero(bound) {
		return b.RelaxedMin(y, x)
	}
	// The two orders differ only for zeros and NaN, and there the union of their bits is right.
	return b.Or(b.RelaxedMin(x, y), b.RelaxedMin(y, x))
}

// Max returns the greater of x and y as Go's max does.
func (b *Builder) Max(x, y Vec) Vec {
	if _, known := b.Known(x); known {
		x, y = y, x
	}
	switch bound, known := b.Known(y); {
	case b.Target().ExactMinMax, known && !math.IsNaN(bound) && (bound != 0 || isNegativeZero(bound)):
		return b.RelaxedMax(y, x)
	case known && bound == 0:
		return b.Add(b.RelaxedMax(y, x), y) // turns -0 into +0
	}
	// Where the two orders differ, the union of their bits is NaN or -0; subtracting the difference leaves NaN or +0.
	first, second := b.RelaxedMax(x, y), b.RelaxedMax(y, x)
	return b.Sub(b.Or(first, second), b.Xor(first, second))
}

// RelaxedMin returns the lesser of x and y in one instruction. It is NaN if y is, but unspecified if x is NaN,
// and may take either of two zeros.
func (b *Builder) RelaxedMin(x, y Vec) Vec {
	if b.Target().ExactMinMax {
		return b.emitEach(Instr{Op: Min}, x, y)
	}
	return b.emitEach(Instr{Op: PseudoMin}, x, y)
}

// RelaxedMax returns the greater of x and y, with the same caveats as [Builder.RelaxedMin].
func (b *Builder) RelaxedMax(x, y Vec) Vec {
	if b.Target().ExactMinMax {
		return b.emitEach(Instr{Op: Max}, x, y)
	}
	return b.emitEach(Instr{Op: PseudoMax}, x, y)
}

func isNegativeZero(x float64) bool { return x == 0 && math.Signbit(x) }
