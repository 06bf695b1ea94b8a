package arm64

import (
	"math/bits"

	"github.com/twitchyliquid64/golang-asm/obj"
	a64 "github.com/twitchyliquid64/golang-asm/obj/arm64"

	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

// Each instruction here is one that the machine has. An assembler would expand others, each version in its own way,
// and the marks would then not hold for the .s file.

func (e *emitter) integer(in *regalloc.Instr) {
	switch in.Op {
	case vir.Move:
		e.add(in.Dst, in.Args[0], 0)
	case vir.IntConst:
		e.constant(in.Dst, in.Imm)
	case vir.IntArg, vir.IntLoad:
		as, mem := e.moveInt(in)
		e.Emit(as, mem, reg(in.Dst))
	case vir.IntStore:
		as, mem := e.moveInt(in)
		e.Emit(as, reg(in.Args[0]), mem)
	case vir.TableAddr:
		table := e.inPool(e.Pool.Table(in.Imm))
		e.add(in.Dst, table.Base, int64(table.Disp))
	default:
		e.arithmetic(in)
	}
}

func (e *emitter) moveInt(in *regalloc.Instr) (obj.As, obj.Addr) {
	if in.Imm == 4 {
		return a64.AMOVWU, address(e.reach(in.Mem, scaledBy4, bytesOffset))
	}
	return a64.AMOVD, address(e.reach(in.Mem, scaledBy8, bytesOffset))
}

func (e *emitter) arithmetic(in *regalloc.Instr) {
	dst, a, b := in.Dst, in.Args[0], in.Args[1]
	switch {
	case in.Op == vir.IntMin:
		e.choose(a64.COND_LT, dst, a, b)
	case in.Op == vir.IntMax:
		e.choose(a64.COND_GT, dst, a, b)
	case b != vir.NoReg:
		e.compute(intForms[in.Op], reg(b), a, dst)
	case in.Op == vir.IntAdd:
		e.add(dst, a, in.Imm)
	case in.Op == vir.IntSub:
		e.add(dst, a, -in.Imm)
	case in.Op == vir.IntShl, in.Op == vir.IntShr, in.Op == vir.IntAnd && isOneRun(in.Imm):
		e.compute(intForms[in.Op], imm(in.Imm), a, dst)
	default:
		e.compute(intForms[in.Op], e.inScratch(in.Imm), a, dst)
	}
}

// choose sets dst to a if a compares so with b, and else to b.
func (e *emitter) choose(cond, dst, a, b vir.Reg) {
	e.compute(a64.ACMP, reg(b), a, vir.NoReg)
	e.Emit(a64.ACSEL, reg(cond), reg(b), reg(dst)).Reg = int16(a)
}

// isOneRun reports whether the ones, read round in a circle, are all together, as a logical immediate needs.
func isOneRun(v int64) bool { return bits.OnesCount64(uint64(v)^bits.RotateLeft64(uint64(v), 1)) == 2 }

// isAddend reports whether ADD and SUB take v as an immediate.
func isAddend(v int64) bool { return v > 0 && (v&^0xfff == 0 || v&^0xfff000 == 0) }

func (e *emitter) add(dst, a vir.Reg, v int64) {
	switch {
	case v != 0:
		e.addOrSubtract(a64.AADD, a64.ASUB, v, a, dst)
	case dst != a:
		e.Emit(a64.AMOVD, reg(a), reg(dst))
	}
}

// addOrSubtract applies an instruction to v or, if that spares a register, its opposite to -v.
func (e *emitter) addOrSubtract(as, opposite obj.As, v int64, a, dst vir.Reg) {
	switch {
	case isAddend(v):
		e.compute(as, imm(v), a, dst)
	case isAddend(-v):
		e.compute(opposite, imm(-v), a, dst)
	default:
		e.compute(as, e.inScratch(v), a, dst)
	}
}

func (e *emitter) inScratch(v int64) obj.Addr {
	if v == 0 {
		return reg(a64.REGZERO)
	}
	e.constant(scratchRegister, v)
	return reg(scratchRegister)
}

// constant builds a value 16 bits at a time. Go's assembler refuses 16 bits of zero, so it does without MOVN.
func (e *emitter) constant(dst vir.Reg, v int64) {
	magnitude, from, as := max(v, ^v), vir.Reg(a64.REGZERO), a64.AMOVZ
	for shift := 0; shift < 64; shift += 16 {
		if part := magnitude & (0xffff << shift); part != 0 {
			e.Emit(as, imm(part), reg(dst))
			from, as = dst, a64.AMOVK
		}
	}
	if v < 0 {
		e.Emit(a64.AMVN, reg(from), reg(dst))
	} else if v == 0 {
		e.compute(a64.AORR, reg(from), from, dst)
	}
}

// control emits labels and branches.
func (e *emitter) control(in *regalloc.Instr) {
	switch a := in.Args[0]; in.Op {
	case vir.Bind:
		e.Bind(in.Label)
	case vir.Jump:
		e.Branch(obj.AJMP, in.Label)
	case vir.Poll:
		e.usesFuel = true
		if a == vir.NoReg {
			e.addOrSubtract(a64.ASUBS, a64.AADDS, in.Imm, fuelRegister, fuelRegister)
		} else {
			e.compute(a64.ASUBS, reg(a), fuelRegister, fuelRegister)
		}
		e.Branch(a64.ABMI, in.Label)
	case vir.BranchNone: // unlike UMAXP, this takes no vector register
		e.word(&lowHalf, operands{d: scratchRegister, n: a})
		e.word(&highHalf, operands{d: pointerRegister, n: a})
		e.pointer = vir.Addr{}
		e.compute(a64.AORR, reg(pointerRegister), scratchRegister, scratchRegister)
		e.branch(scratchRegister, in.Cond, 0, in.Label)
	case vir.Branch:
		if in.Args[1] == vir.NoReg {
			e.branch(a, in.Cond, in.Imm, in.Label)
		} else {
			e.compute(a64.ACMP, reg(in.Args[1]), a, vir.NoReg)
			e.Branch(jumps[in.Cond], in.Label)
		}
	}
}

func (e *emitter) branch(a vir.Reg, cond vir.Cond, v int64, to vir.Label) {
	if v == 0 && int(cond) < len(zeroJumps) {
		e.Branch(zeroJumps[cond], to).From = reg(a)
		return
	}
	e.addOrSubtract(a64.ACMP, a64.ACMN, v, a, vir.NoReg)
	e.Branch(jumps[cond], to)
}
