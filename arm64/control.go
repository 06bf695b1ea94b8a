package arm64

import (
	"github.com/twitchyliquid64/golang-asm/obj"
	a64 "github.com/twitchyliquid64/golang-asm/obj/arm64"

	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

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
			e.emitALU(a64.ASUBS, reg(a), fuelRegister, fuelRegister)
		}
		e.Branch(a64.ABMI, in.Label)
	case vir.BranchNone: // unlike UMAXP, this takes no vector register
		e.emitWord(&lowHalf, operands{d: scratchRegister, n: a})
		e.emitWord(&highHalf, operands{d: pointerRegister, n: a})
		e.pointer = vir.Addr{}
		e.emitALU(a64.AORR, reg(pointerRegister), scratchRegister, scratchRegister)
		e.branch(scratchRegister, in.Cond, 0, in.Label)
	case vir.Branch:
		if in.Args[1] == vir.NoReg {
			e.branch(a, in.Cond, in.Imm, in.Label)
		} else {
			e.emitALU(a64.ACMP, reg(in.Args[1]), a, vir.NoReg)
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
