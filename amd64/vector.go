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
	as, dst := form.as[e.elem], e.fullReg(in.Dst)
	switch form.order {
	case unary:
		e.emitFolded(in, as, e.arg(in, 0), dst)
	case unaryImm:
		e.emitFolded(in, as, imm(in.Imm), e.arg(in, 0), dst)
	case binaryOp, reversed:
		if form.order == reversed || isFolded(in, 0) {
			e.emitFolded(in, as, e.arg(in, 0), e.arg(in, 1), dst)
		} else {
			e.emitFolded(in, as, e.arg(in, 1), e.arg(in, 0), dst)
		}
	case fmaOp:
		e.fma(in, dst)
	case special:
		e.special(in, as, dst)
	}
}

func (e *emitter) special(in *regalloc.Instr, as obj.As, dst obj.Addr) {
	switch in.Op {
	case vir.Move:
		e.move(in.Dst, in.Args[0])
	case vir.Const:
		e.loadConstant(in.Dst, in.Imm)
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
		e.compare(in, as, dst)
	case vir.Select:
		e.blend(in, as, dst)
	case vir.DotBytes:
		e.dotBytes(in, as, dst)
	case vir.ExtendBytes:
		from := e.arg(in, 0)
		if in.Imm == 0 {
			e.Emit(x86.AVPSLLW, imm(8), from, dst)
			from = dst
		}
		e.Emit(x86.AVPSRAW, imm(8), from, dst)
	case vir.Lookup:
		e.emitFolded(in, as, e.arg(in, 2), e.arg(in, 1), dst)
	case vir.UnzipLanes, vir.UnzipBlocks:
		e.emitFolded(in, as, imm(e.unzipControls(in.Op)[in.Imm]), e.arg(in, 1), e.arg(in, 0), dst)
	default:
		e.unsupported(in)
	}
}

func (e *emitter) move(to, from vir.Reg) {
	if isMask(to) {
		e.Emit(x86.AKMOVW, reg(from), reg(to))
	} else {
		e.Emit(x86.AVMOVAPS, e.fullReg(from), e.fullReg(to))
	}
}

func (e *emitter) loadConstant(to vir.Reg, bits int64) {
	switch {
	case bits == 0:
		e.Emit(x86.AVXORPS, reg(to), reg(to), reg(to))
	case e.evex:
		e.Emit(broadcastFloat[e.elem], e.poolConstant(bits), e.fullReg(to))
	default:
		e.Emit(x86.AVMOVUPS, e.poolConstant(bits), e.fullReg(to))
	}
}

func (e *emitter) compare(in *regalloc.Instr, as obj.As, dst obj.Addr) {
	if isFolded(in, 0) {
		e.emitFolded(in, as, imm(predicates[in.Cond.Swap()]), e.arg(in, 0), e.arg(in, 1), dst)
	} else {
		e.emitFolded(in, as, imm(predicates[in.Cond]), e.arg(in, 1), e.arg(in, 0), dst)
	}
}

func (e *emitter) blend(in *regalloc.Instr, as obj.As, dst obj.Addr) {
	switch mask, x := e.arg(in, 0), e.arg(in, 1); {
	case in.Args[2] == vir.NoReg:
		e.Emit(moveLanes[e.elem], x, mask, dst).Scond = zeroing
	case e.evex:
		e.emitFolded(in, as, x, e.arg(in, 2), mask, dst)
	default:
		e.emitFolded(in, as, mask, x, e.arg(in, 2), dst)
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

// fma emits a multiply-add, in the form that overwrites whichever operand has the result's register.
func (e *emitter) fma(in *regalloc.Instr, dst obj.Addr) {
	a, b := 0, 1
	if isFolded(in, a) || in.Dst == in.Args[b] {
		a, b = b, a
	}
	forms := &fmaForms[in.Op]
	if in.Dst == in.Args[2] {
		e.emitFolded(in, forms.addend[e.elem], e.arg(in, b), e.arg(in, a), dst)
		return
	}
	if in.Dst != in.Args[a] {
		e.move(in.Dst, in.Args[a])
	}
	if isFolded(in, b) {
		e.emitFolded(in, forms.factorWithFactor[e.elem], e.arg(in, b), e.arg(in, 2), dst)
	} else {
		e.emitFolded(in, forms.factorWithAddend[e.elem], e.arg(in, 2), e.arg(in, b), dst)
	}
}
