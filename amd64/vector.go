package amd64

import (
	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"

	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

// vector emits the operations that yield a vector or a mask, other than loads.
func (e *emitter) vector(in *regalloc.Instr) {
	form := &e.forms[in.Op]
	as, dst := form.as[e.elem], e.whole(in.Dst)
	switch form.shape {
	case unary:
		e.compute(in, as, e.arg(in, 0), dst)
	case unaryImm:
		e.compute(in, as, imm(in.Imm), e.arg(in, 0), dst)
	case binaryOp, reversed:
		if form.shape == reversed || isFolded(in, 0) {
			e.compute(in, as, e.arg(in, 0), e.arg(in, 1), dst)
		} else {
			e.compute(in, as, e.arg(in, 1), e.arg(in, 0), dst)
		}
	case fusedMath:
		e.fused(in, dst)
	case special:
		e.special(in, as, dst)
	}
}

func (e *emitter) special(in *regalloc.Instr, as obj.As, dst obj.Addr) {
	switch in.Op {
	case vir.Move:
		e.move(in.Args[0], in.Dst)
	case vir.Const:
		e.fill(in.Imm, in.Dst)
	case vir.TableVec:
		e.Emit(x86.AVMOVUPS, e.Pool.At(e.Pool.Table(in.Imm)), dst)
	case vir.Splat:
		from := reg(in.Args[0])
		if !e.evex {
			e.Emit(x86.AVMOVQ, from, reg(in.Dst))
			from = reg(in.Dst)
		}
		e.Emit(broadcastInt[e.elem], from, dst)
	case vir.Compare:
		if isFolded(in, 0) {
			e.compute(in, as, imm(predicates[in.Cond.Swap()]), e.arg(in, 0), e.arg(in, 1), dst)
		} else {
			e.compute(in, as, imm(predicates[in.Cond]), e.arg(in, 1), e.arg(in, 0), dst)
		}
	case vir.Select:
		e.blend(in, as, dst)
	case vir.Lookup:
		e.compute(in, as, e.arg(in, 2), e.arg(in, 1), dst)
	case vir.UnzipLanes, vir.UnzipBlocks:
		e.compute(in, as, imm(e.unzipControls(in.Op)[in.Imm]), e.arg(in, 1), e.arg(in, 0), dst)
	default:
		e.unsupported(in)
	}
}

func (e *emitter) move(from, to vir.Reg) {
	if isMask(to) {
		e.Emit(x86.AKMOVW, reg(from), reg(to))
	} else {
		e.Emit(x86.AVMOVAPS, e.whole(from), e.whole(to))
	}
}

func (e *emitter) fill(bits int64, to vir.Reg) {
	switch {
	case bits == 0:
		e.Emit(x86.AVXORPS, reg(to), reg(to), reg(to))
	case e.evex:
		e.Emit(broadcastFloat[e.elem], e.constant(bits), e.whole(to))
	default:
		e.Emit(x86.AVMOVUPS, e.constant(bits), e.whole(to))
	}
}

func (e *emitter) blend(in *regalloc.Instr, as obj.As, dst obj.Addr) {
	switch mask, x := e.arg(in, 0), e.arg(in, 1); {
	case in.Args[2] == vir.NoReg:
		e.Emit(moveLanes[e.elem], x, mask, dst).Scond = zeroing
	case e.evex:
		e.compute(in, as, x, e.arg(in, 2), mask, dst)
	default:
		e.compute(in, as, mask, x, e.arg(in, 2), dst)
	}
}

// unzipControls returns the immediates that pick the even and the odd parts.
func (e *emitter) unzipControls(op vir.Op) [2]int64 {
	switch {
	case op == vir.UnzipLanes && e.elem == vir.F64:
		return [2]int64{0x00, 0xff}
	case op == vir.UnzipBlocks && !e.evex:
		return [2]int64{0x20, 0x31}
	}
	return [2]int64{0x88, 0xdd}
}

// fused emits a multiply-add, in the form that overwrites whichever operand has the result's register.
func (e *emitter) fused(in *regalloc.Instr, dst obj.Addr) {
	a, b := 0, 1
	if isFolded(in, a) || in.Dst == in.Args[b] {
		a, b = b, a
	}
	forms := &fusedForms[in.Op]
	if in.Dst == in.Args[2] {
		e.compute(in, forms.addend[e.elem], e.arg(in, b), e.arg(in, a), dst)
		return
	}
	if in.Dst != in.Args[a] {
		e.move(in.Args[a], in.Dst)
	}
	if isFolded(in, b) {
		e.compute(in, forms.factorWithFactor[e.elem], e.arg(in, b), e.arg(in, 2), dst)
	} else {
		e.compute(in, forms.factorWithAddend[e.elem], e.arg(in, 2), e.arg(in, b), dst)
	}
}
