package vir

import "math/bits"

// Int is an integer or an address: a constant, or a register. Arithmetic on constants emits nothing.
type Int struct {
	reg   Reg
	value int64
}

// N returns a constant.
func N[T ~int | ~int64](value T) Int { return Int{value: int64(value)} }

// Known returns the value of a constant.
func (x Int) Known() (value int, known bool) { return int(x.value), x.reg == NoReg }

func fitsImm(v int64) bool { return v == int64(int32(v)) }

func (b *Builder) inReg(x Int) Reg {
	if x.reg != NoReg {
		return x.reg
	}
	return b.emit(Instr{Op: IntConst, Imm: x.value})
}

// withOperand makes y the second operand, as an immediate if it can be one.
func (b *Builder) withOperand(in Instr, y Int) Instr {
	if y.reg == NoReg && fitsImm(y.value) {
		in.Imm = y.value
	} else {
		in.Args[1] = b.inReg(y)
	}
	return in
}

func (b *Builder) arithmetic(op Op, x, y Int, folded int64, identity Int) Int {
	if x.reg == NoReg && op.Commutes() {
		x, y = y, x
	}
	switch {
	case x.reg == NoReg && y.reg == NoReg:
		return N(folded)
	case y == identity && !b.regs[x.reg].variable:
		return x
	}
	return Int{reg: b.emit(b.withOperand(Instr{Op: op, Args: [3]Reg{b.inReg(x)}}, y))}
}

// IntAdd returns x + y.
func (b *Builder) IntAdd(x, y Int) Int { return b.arithmetic(IntAdd, x, y, x.value+y.value, N(0)) }

// IntSub returns x - y.
func (b *Builder) IntSub(x, y Int) Int { return b.arithmetic(IntSub, x, y, x.value-y.value, N(0)) }

// IntAnd returns x & y.
func (b *Builder) IntAnd(x, y Int) Int {
	if y == N(0) {
		return y
	}
	return b.arithmetic(IntAnd, x, y, x.value&y.value, N(-1))
}

// IntMul returns x * y.
func (b *Builder) IntMul(x, y Int) Int {
	if x.reg == NoReg {
		x, y = y, x
	}
	switch {
	case y == N(0):
		return y
	case y.reg == NoReg && y.value > 1 && y.value&(y.value-1) == 0:
		return b.IntShl(x, bits.TrailingZeros64(uint64(y.value)))
	}
	return b.arithmetic(IntMul, x, y, x.value*y.value, N(1))
}

// IntShl returns x << n.
func (b *Builder) IntShl(x Int, n int) Int { return b.arithmetic(IntShl, x, N(n), x.value<<n, N(0)) }

// IntShr returns x >> n.
func (b *Builder) IntShr(x Int, n int) Int { return b.arithmetic(IntShr, x, N(n), x.value>>n, N(0)) }

// IntMin returns the lesser of x and y.
func (b *Builder) IntMin(x, y Int) Int { return b.minMax(IntMin, x, y, min(x.value, y.value)) }

// IntMax returns the greater of x and y.
func (b *Builder) IntMax(x, y Int) Int { return b.minMax(IntMax, x, y, max(x.value, y.value)) }

func (b *Builder) minMax(op Op, x, y Int, folded int64) Int {
	if x.reg == NoReg && y.reg == NoReg {
		return N(folded)
	}
	return Int{reg: b.emit(Instr{Op: op, Args: [3]Reg{b.inReg(x), b.inReg(y)}})}
}

// RoundDown rounds x down to a multiple of a power of two.
func (b *Builder) RoundDown(x Int, multiple int) Int { return b.IntAnd(x, N(-multiple)) }

// RoundUp rounds x up to a multiple of a power of two.
func (b *Builder) RoundUp(x Int, multiple int) Int {
	return b.RoundDown(b.IntAdd(x, N(multiple-1)), multiple)
}

// IntVar returns a new variable.
func (b *Builder) IntVar(initial Int) Int { return Int{reg: b.variable(b.materialize(initial))} }

// SetInt sets a variable.
func (b *Builder) SetInt(variable, x Int) { b.assign(variable.reg, b.materialize(x)) }

// Snapshot returns a variable's present value. What is computed from that may be shared, and hoisted out of loops.
func (b *Builder) Snapshot(variable Int) Int {
	return Int{reg: b.define(Instr{Op: IntAdd, Args: [3]Reg{variable.reg}}, len(b.nest)-1)}
}

// Advance adds to a variable.
func (b *Builder) Advance(variable, by Int) {
	if by != N(0) {
		b.SetInt(variable, b.IntAdd(variable, by))
	}
}

// materialize puts a constant in a new register without hoisting or sharing it, so that its move into a variable can be
// coalesced.
func (b *Builder) materialize(x Int) Reg {
	if x.reg != NoReg {
		return x.reg
	}
	return b.define(Instr{Op: IntConst, Imm: x.value}, len(b.nest)-1)
}
