package amd64

import (
	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"

	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

// control emits labels and branches. The flags are those of the register flagsOf, if there is one.
func (e *emitter) control(in *regalloc.Instr, flagsOf vir.Reg) {
	switch in.Op {
	case vir.Bind:
		e.Bind(in.Label)
	case vir.Jump:
		e.Branch(obj.AJMP, in.Label)
	case vir.Poll:
		e.Emit(x86.ASUBQ, e.arg(in, 0), address(vir.Addr{Base: blockRegister, Disp: vir.FuelOffset}))
		e.Branch(x86.AJMI, in.Label)
	case vir.BranchNone:
		mask := e.fullReg(in.Args[0])
		e.Emit(e.forms[in.Op].as[e.elem], mask, mask)
		e.Branch(jumps[in.Cond], in.Label)
	case vir.Branch:
		a, b, jump := e.arg(in, 0), e.arg(in, 1), jumps[in.Cond]
		switch {
		case a.Type != obj.TYPE_REG || b.Type != obj.TYPE_CONST || b.Offset != 0:
			e.Emit(x86.ACMPQ, a, b)
		case in.Args[0] == flagsOf && signJumps[in.Cond] != 0:
			jump = signJumps[in.Cond]
		default:
			e.Emit(x86.ATESTQ, a, a)
		}
		e.Branch(jump, in.Label)
	}
}
