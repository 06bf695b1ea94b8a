package amd64

import (
	"github.com/twitchyliquid64/golang-asm/obj/x86"

	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

const blockRegister = x86.REG_DI

// Registers go by golang-asm's numbers, and a vector register by the number of its lowest 16 bytes.
var (
	intRegisters    = append([]vir.Reg{x86.REG_AX, x86.REG_CX, x86.REG_DX, x86.REG_BX, x86.REG_SI}, regalloc.Consecutive(x86.REG_R8, 8)...)
	vectorRegisters = regalloc.Consecutive(x86.REG_X0, 32)
	maskRegisters   = regalloc.Consecutive(x86.REG_K1, 7) // K0 cannot mask an instruction
)

func isInt(r vir.Reg) bool  { return x86.REG_AX <= r && r <= x86.REG_R15 }
func isMask(r vir.Reg) bool { return x86.REG_K0 <= r && r <= x86.REG_K7 }

func (e *emitter) machine() *regalloc.Machine {
	m := &regalloc.Machine{Block: blockRegister, Adapt: e.adapt, Tied: tied, Folds: e.folds}
	m.Files[vir.IntClass], m.Files[vir.VecClass] = intRegisters, vectorRegisters[:16]
	if e.evex {
		m.Files[vir.VecClass], m.Files[vir.MaskClass] = vectorRegisters, maskRegisters
	}
	return m
}

// adapt drops the operands that a cheaper instruction does without.
func (e *emitter) adapt(in *vir.Instr, isZero func(vir.Reg) bool) (spare bool) {
	switch in.Op {
	case vir.Select:
		if isZero(in.Args[2]) { // on AVX-512; elsewhere this is an And by now
			in.Args[2] = vir.NoReg
		}
	case vir.LoadPartial, vir.StorePartial:
		// AVX2's masked stores are so slow on AMD's processors that several plain ones are better.
		bytes := int(in.Imm) * e.elem.Size()
		if single := bytes&(bytes-1) == 0; bytes > 0 && (single || in.Op == vir.StorePartial && !e.evex) {
			in.Args[1] = vir.NoReg
			return !single && bytes > xmmBytes
		}
	}
	return false
}

func tied(in *vir.Instr) int {
	switch in.Op {
	case vir.IntSub, vir.IntAnd, vir.IntShl, vir.IntShr, vir.IntMin, vir.IntMax, vir.Lookup:
		return 0
	case vir.DotBytes:
		return 2
	case vir.IntMul:
		if in.Args[1] != vir.NoReg {
			return 0
		}
	}
	return regalloc.Untied
}

func (e *emitter) folds(in *vir.Instr, arg int, source vir.Op) bool {
	switch source {
	case vir.IntConst, vir.TableAddr:
		return false
	case vir.IntArg, vir.IntLoad:
		return in.Op == vir.Branch || arg == 1 && in.Dst == in.Args[0]
	case vir.Broadcast, vir.ScalarArg:
		if !e.evex {
			return false
		}
	}
	zeroing := in.Op == vir.Select && in.Args[2] == vir.NoReg
	return e.forms[in.Op].memory&(1<<arg) != 0 && !zeroing
}
