package amd64

import (
	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"

	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

func (e *emitter) integer(in *regalloc.Instr) {
	dst := reg(in.Dst)
	switch in.Op {
	case vir.Move:
		e.Emit(x86.AMOVQ, reg(in.Args[0]), dst)
	case vir.IntConst:
		if in.Imm == 0 {
			e.Emit(x86.AXORL, dst, dst)
		} else {
			e.Emit(x86.AMOVQ, imm(in.Imm), dst)
		}
	case vir.IntArg, vir.IntLoad:
		e.Emit(loadInt[in.Imm], address(in.Mem), dst)
	case vir.IntStore:
		e.Emit(storeInt[in.Imm], reg(in.Args[0]), address(in.Mem))
	case vir.TableAddr:
		e.Emit(x86.ALEAQ, e.Pool.At(e.Pool.Table(in.Imm)), dst)
	default:
		e.arithmetic(in)
	}
}

func (e *emitter) arithmetic(in *regalloc.Instr) {
	dst, b := reg(in.Dst), e.arg(in, 1)
	switch {
	case in.Op == vir.IntAdd && in.Dst == in.Args[0] && b.Type == obj.TYPE_CONST && b.Offset == 0:
	case in.Op == vir.IntAdd && in.Dst != in.Args[0]:
		e.Emit(x86.ALEAQ, address(vir.Addr{Base: in.Args[0], Index: in.Args[1], Disp: int32(in.Imm)}), dst)
	case in.Op == vir.IntMul && b.Type == obj.TYPE_CONST:
		e.Emit(x86.AIMUL3Q, b, reg(in.Args[0]), dst)
	case in.Op == vir.IntMin, in.Op == vir.IntMax:
		e.Emit(x86.ACMPQ, dst, b)
		e.Emit(intForms[in.Op], b, dst)
	default:
		e.Emit(intForms[in.Op], b, dst)
		if in.Op == vir.IntAdd || in.Op == vir.IntSub || in.Op == vir.IntAnd {
			e.flagsOf = in.Dst
		}
	}
}
