package arm64

import (
	"math/bits"

	"github.com/twitchyliquid64/golang-asm/obj"
	a64 "github.com/twitchyliquid64/golang-asm/obj/arm64"

	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/vir"
)

// Only real instructions are emitted here. Each version of Go's assembler expands pseudo-instructions in its own way,
// which would make the offsets of the marks wrong for the .s file.

func (e *emitter) integer(in *regalloc.Instr) {
	switch in.Op {
	case vir.Move:
		e.add(in.Dst, in.Args[0], 0)
	case vir.IntConst:
		e.loadImmediate(in.Dst, in.Imm)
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
	switch in.Imm {
	case 1:
		return scalar.Choose(in.Op.Writes(), a64.AMOVB, a64.AMOVBU), address(e.legalize(in.Mem, scaledBy1, bytesOffset))
	case 2:
		return scalar.Choose(in.Op.Writes(), a64.AMOVH, a64.AMOVHU), address(e.legalize(in.Mem, scaledBy2, bytesOffset))
	case 4:
		return a64.AMOVWU, address(e.legalize(in.Mem, scaledBy4, bytesOffset))
	}
	return a64.AMOVD, address(e.legalize(in.Mem, scaledBy8, bytesOffset))
}

func (e *emitter) arithmetic(in *regalloc.Instr) {
	dst, a, b := in.Dst, in.Args[0], in.Args[1]
	switch {
	case in.Op == vir.IntMin:
		e.conditionalSelect(a64.COND_LT, dst, a, b)
	case in.Op == vir.IntMax:
		e.conditionalSelect(a64.COND_GT, dst, a, b)
	case b != vir.NoReg:
		e.emitALU(intForms[in.Op], reg(b), a, dst)
	case in.Op == vir.IntAdd:
		e.add(dst, a, in.Imm)
	case in.Op == vir.IntSub:
		e.add(dst, a, -in.Imm)
	case in.Op == vir.IntShl, in.Op == vir.IntShr, in.Op == vir.IntAnd && isLogicalImmediate(in.Imm):
		e.emitALU(intForms[in.Op], imm(in.Imm), a, dst)
	default:
		e.emitALU(intForms[in.Op], e.inScratch(in.Imm), a, dst)
	}
}

// conditionalSelect sets dst to a if a compares so with b, and else to b.
func (e *emitter) conditionalSelect(cond, dst, a, b vir.Reg) {
	e.emitALU(a64.ACMP, reg(b), a, vir.NoReg)
	e.Emit(a64.ACSEL, reg(cond), reg(b), reg(dst)).Reg = int16(a)
}

// isLogicalImmediate reports whether v is a rotated run of ones, which AND takes as an immediate.
func isLogicalImmediate(v int64) bool {
	return bits.OnesCount64(uint64(v)^bits.RotateLeft64(uint64(v), 1)) == 2
}

// isAddImmediate reports whether ADD and SUB take v as an immediate.
func isAddImmediate(v int64) bool { return v > 0 && (v&^0xfff == 0 || v&^0xfff000 == 0) }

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
	case isAddImmediate(v):
		e.emitALU(as, imm(v), a, dst)
	case isAddImmediate(-v):
		e.emitALU(opposite, imm(-v), a, dst)
	default:
		e.emitALU(as, e.inScratch(v), a, dst)
	}
}

func (e *emitter) inScratch(v int64) obj.Addr {
	if v == 0 {
		return reg(a64.REGZERO)
	}
	e.loadImmediate(scratchRegister, v)
	return reg(scratchRegister)
}

// loadImmediate builds a value 16 bits at a time. Go's assembler refuses 16 bits of zero, so it does without MOVN.
func (e *emitter) loadImmediate(dst vir.Reg, v int64) {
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
		e.emitALU(a64.AORR, reg(from), from, dst)
	}
}
