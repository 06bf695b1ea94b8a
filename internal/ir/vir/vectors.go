package vir

import (
	"math"
	"slices"
)

// Vec is a bundle of independent vectors that go through the same operations, interleaved, which hides the latency of
// each. A bundle of one, such as a constant, pairs with each vector of a longer one.
type Vec []Reg

// Mask is a bundle of masks.
type Mask []Reg

// At returns vector i as a bundle of one.
func (v Vec) At(i int) Vec {
	i = min(i, len(v)-1)
	return v[i : i+1 : i+1]
}

func (b *Builder) emitEach(in Instr, operands ...[]Reg) []Reg {
	n := 0
	for _, x := range operands {
		n = max(n, len(x))
	}
	out := make([]Reg, n)
	for i := range out {
		for j, x := range operands {
			in.Args[j] = x[min(i, len(x)-1)]
		}
		out[i] = b.emit(in)
	}
	return out
}

// BitsOf returns the bits of x, rounded to the element type.
func (e Elem) BitsOf(x float64) uint64 {
	if e == F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// ValueOf returns the element that has these bits.
func (e Elem) ValueOf(bits uint64) float64 {
	if e == F32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// Const returns x, rounded to the element type, in each lane.
func (b *Builder) Const(x float64) Vec { return b.Bits(b.Elem().BitsOf(x)) }

// Bits returns the given bits, cut to the width of an element, in each lane.
func (b *Builder) Bits(bits uint64) Vec {
	if b.Elem() == F32 {
		bits = uint64(uint32(bits))
	}
	return Vec{b.emit(Instr{Op: Const, Imm: int64(bits)})}
}

// SignBit returns -0 in each lane.
func (b *Builder) SignBit() Vec { return b.Const(math.Copysign(0, -1)) }

// Known returns the value of a constant.
func (b *Builder) Known(v Vec) (value float64, known bool) {
	bits, known := b.KnownBits(v)
	return b.Elem().ValueOf(bits), known
}

// KnownBits returns the bits of a constant.
func (b *Builder) KnownBits(v Vec) (bits uint64, known bool) {
	o := b.regs[v[0]]
	return o.bits, o.constant && len(v) == 1
}

// Splat returns the integer x in each lane.
func (b *Builder) Splat(x Int) Vec { return Vec{b.emit(Instr{Op: Splat, Args: [3]Reg{b.inReg(x)}})} }

// Var returns a bundle of n new variables.
func (b *Builder) Var(initial Vec, n int) Vec {
	v := make(Vec, n)
	for i := range v {
		v[i] = b.variable(b.rematerialize(initial.At(i)[0]))
	}
	return v
}

// Set sets a bundle of variables, all at once: x may hold some of them.
func (b *Builder) Set(variables, x Vec) {
	for i, r := range x {
		if b.regs[r].variable && slices.Contains(variables[:min(i, len(variables))], r) {
			x = slices.Concat(x[:i], b.Var(x.At(i), 1), x[i+1:])
		}
	}
	for i, v := range variables {
		b.assign(v, b.rematerialize(x.At(i)[0]))
	}
}

// rematerialize is [Builder.materialize] for a vector that may be a constant.
func (b *Builder) rematerialize(r Reg) Reg {
	if o := b.regs[r]; o.constant {
		return b.define(Instr{Op: Const, Imm: int64(o.bits)}, len(b.nest)-1)
	}
	return r
}

// Add returns x + y.
func (b *Builder) Add(x, y Vec) Vec { return b.emitEach(Instr{Op: Add}, x, y) }

// Sub returns x - y.
func (b *Builder) Sub(x, y Vec) Vec { return b.emitEach(Instr{Op: Sub}, x, y) }

// Mul returns x * y.
func (b *Builder) Mul(x, y Vec) Vec { return b.emitEach(Instr{Op: Mul}, x, y) }

// Div returns x / y.
func (b *Builder) Div(x, y Vec) Vec { return b.emitEach(Instr{Op: Div}, x, y) }

// Sqrt returns the square root of x.
func (b *Builder) Sqrt(x Vec) Vec { return b.emitEach(Instr{Op: Sqrt}, x) }

// Neg returns -x.
func (b *Builder) Neg(x Vec) Vec { return b.Xor(x, b.SignBit()) }

// Abs returns the magnitude of x.
func (b *Builder) Abs(x Vec) Vec { return b.And(x, b.Bits(^b.Elem().BitsOf(math.Copysign(0, -1)))) }

// MulAdd returns x*y + z, rounded once on every target.
func (b *Builder) MulAdd(x, y, z Vec) Vec { return b.emitEach(Instr{Op: MulAdd}, x, y, z) }

// NegMulAdd returns z - x*y, rounded once on every target.
func (b *Builder) NegMulAdd(x, y, z Vec) Vec { return b.emitEach(Instr{Op: NegMulAdd}, x, y, z) }

// MulSub returns x*y - z, rounded once on every target.
func (b *Builder) MulSub(x, y, z Vec) Vec {
	if b.Target().ExactMinMax {
		return b.MulAdd(x, y, b.Neg(z))
	}
	return b.emitEach(Instr{Op: MulSub}, x, y, z)
}

// RelaxedMulAdd returns x*y + z, rounded once or twice, whichever the target does faster.
func (b *Builder) RelaxedMulAdd(x, y, z Vec) Vec {
	if b.Target().FastFMA {
		return b.MulAdd(x, y, z)
	}
	return b.Add(b.Mul(x, y), z)
}

// MulAddLane returns x*(one lane of y) + z. It needs [Target.LaneMulAdd].
func (b *Builder) MulAddLane(x, y Vec, lane int, z Vec) Vec {
	return b.emitEach(Instr{Op: MulAddLane, Imm: int64(lane)}, x, y, z)
}

// Round rounds x to an integer.
func (b *Builder) Round(x Vec, to Rounding) Vec {
	return b.emitEach(Instr{Op: Round, Imm: int64(to)}, x)
}

// Scale returns x * 2^floor(n). It needs [Target.Exponents].
func (b *Builder) Scale(x, n Vec) Vec { return b.emitEach(Instr{Op: Scale}, x, n) }

// Exponent returns floor(log2 |x|). It needs [Target.Exponents].
func (b *Builder) Exponent(x Vec) Vec { return b.emitEach(Instr{Op: Exponent}, x) }

// Mantissa returns x scaled into the interval that VGETMANT's control byte names. It needs [Target.Exponents].
func (b *Builder) Mantissa(x Vec, control uint8) Vec {
	return b.emitEach(Instr{Op: Mantissa, Imm: int64(control)}, x)
}

// And returns the bits x & y.
func (b *Builder) And(x, y Vec) Vec { return b.emitEach(Instr{Op: And}, x, y) }

// Or returns the bits x | y.
func (b *Builder) Or(x, y Vec) Vec { return b.emitEach(Instr{Op: Or}, x, y) }

// Xor returns the bits x ^ y.
func (b *Builder) Xor(x, y Vec) Vec { return b.emitEach(Instr{Op: Xor}, x, y) }

// AndNot returns the bits x &^ y.
func (b *Builder) AndNot(x, y Vec) Vec { return b.emitEach(Instr{Op: AndNot}, x, y) }

// BitsAdd adds lanes as integers.
func (b *Builder) BitsAdd(x, y Vec) Vec { return b.emitEach(Instr{Op: BitsAdd}, x, y) }

// BitsSub subtracts lanes as integers.
func (b *Builder) BitsSub(x, y Vec) Vec { return b.emitEach(Instr{Op: BitsSub}, x, y) }

// BitsMul multiplies lanes as integers, and keeps the low half of each product.
func (b *Builder) BitsMul(x, y Vec) Vec {
	if b.kernel.Has(BitsMul) {
		return b.emitEach(Instr{Op: BitsMul}, x, y)
	}
	const half = 32
	cross := b.BitsAdd(b.BitsMulLow(b.BitsShr(x, half), y), b.BitsMulLow(x, b.BitsShr(y, half)))
	return b.BitsAdd(b.BitsMulLow(x, y), b.BitsShl(cross, half))
}

// BitsMulLow is a cheaper [Builder.BitsMul], of whose result only the low 32 bits of each lane are specified.
func (b *Builder) BitsMulLow(x, y Vec) Vec {
	if b.kernel.Has(BitsMul) {
		return b.BitsMul(x, y)
	}
	return b.emitEach(Instr{Op: BitsMulWide}, x, y)
}

// IntToFloat converts the signed integers of an f32 kernel to floats.
func (b *Builder) IntToFloat(x Vec) Vec { return b.emitEach(Instr{Op: IntToFloat}, x) }

// FloatToInt converts the floats of an f32 kernel to signed integers, toward zero. They must be in range.
func (b *Builder) FloatToInt(x Vec) Vec { return b.emitEach(Instr{Op: FloatToInt}, x) }

// BitsShl shifts each lane left by 0 < n < its width.
func (b *Builder) BitsShl(x Vec, n int) Vec { return b.emitEach(Instr{Op: BitsShl, Imm: int64(n)}, x) }

// BitsShr shifts each lane right by 0 < n < its width, filling with zeros.
func (b *Builder) BitsShr(x Vec, n int) Vec { return b.emitEach(Instr{Op: BitsShr, Imm: int64(n)}, x) }

// Lookup returns table[index], taking the index modulo the table's length, which is [Target.LookupLanes].
func (b *Builder) Lookup(index Vec, table []uint64) Vec {
	return b.LookupIn(index, append(b.TableVec(table[:b.Lanes()]), b.TableVec(table[b.Lanes():])...))
}

// LookupIn is [Builder.Lookup] for a table that is in two vectors.
func (b *Builder) LookupIn(index, table Vec) Vec {
	return b.emitEach(Instr{Op: Lookup}, index, table.At(0), table.At(1))
}
