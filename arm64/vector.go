package arm64

import (
	a64 "github.com/twitchyliquid64/golang-asm/obj/arm64"

	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

// vector emits the operations that yield a vector or a mask, other than loads.
func (e *emitter) vector(in *regalloc.Instr) {
	o := operands{d: in.Dst, n: in.Args[0], m: in.Args[1]}
	switch in.Op {
	case vir.Move:
		e.move(o.d, o.n)
	case vir.Const:
		e.loadConstant(o.d, in.Imm)
	case vir.TableVec:
		e.access(loads.of(vectorBytes), o.d, e.inPool(e.Pool.Table(in.Imm)))
	case vir.Round:
		e.emitWord(&roundForms[in.Imm], o)
	case vir.UnzipLanes:
		e.emitWord(&unzipForms[in.Imm], o)
	case vir.BitsMul:
		e.multiply(o)
	case vir.ExtendBytes:
		if in.Imm == 0 {
			e.emitWord(&lowByteUp, o)
			o.n = o.d
		}
		e.emitWord(&highByteDown, o)
	case vir.MulPairs:
		e.emitWord(&multiply16, o)
		e.emitWord(&addPairs, operands{d: o.d, n: o.d})
	case vir.Compare:
		e.compare(in.Cond, o)
	case vir.Select:
		e.blend(o.d, in.Args[0], in.Args[1], in.Args[2])
	default:
		if vectorForms[in.Op].syntax == "" {
			e.unsupported(in)
		}
		o.imm = in.Imm
		e.emitWord(&vectorForms[in.Op], o)
	}
}

func (e *emitter) move(to, from vir.Reg) {
	if to != from {
		e.emitWord(&move, operands{d: to, n: from, m: from})
	}
}

// loadConstant makes a constant from an immediate or, failing that, from the pool.
func (e *emitter) loadConstant(to vir.Reg, bits int64) {
	low, wide := uint32(bits), bits
	if e.elem == vir.F32 {
		wide |= bits << 32
	}
	repeats := low == uint32(wide>>32)
	switch {
	case e.tryWord(&fillMask, operands{d: to, imm: wide}):
	case e.tryWord(&fillFloat, operands{d: to, imm: bits}):
	case repeats && e.tryWord(&fillByte, operands{d: to, imm: int64(low)}):
	case repeats && e.tryWord(&fillInverted, operands{d: to, imm: int64(^low)}):
	default:
		e.access(loads.of(vectorBytes), to, e.inPool(e.Pool.Splat(bits, vectorBytes/e.elem.Size())))
	}
}

// multiply emits a product of integers. Those of 64 bits go through the integer registers, a lane at a time.
func (e *emitter) multiply(o operands) {
	if e.elem == vir.F32 {
		e.emitWord(&vectorForms[vir.BitsMul], o)
		return
	}
	for _, lane := range [...]struct{ get, set *form }{{&lowHalf, &setLowHalf}, {&highHalf, &setHighHalf}} {
		e.emitWord(lane.get, operands{d: scratchRegister, n: o.n})
		e.emitWord(lane.get, operands{d: pointerRegister, n: o.m})
		e.emitALU(a64.AMUL, reg(pointerRegister), scratchRegister, scratchRegister)
		e.emitWord(lane.set, operands{d: o.d, n: scratchRegister})
	}
	e.pointer = vir.Addr{}
}

func (e *emitter) compare(cond vir.Cond, o operands) {
	o.n, o.m = o.m, o.n
	switch cond {
	case vir.Less:
		e.emitWord(&greater, o)
	case vir.LessEqual:
		e.emitWord(&greaterEqual, o)
	case vir.Equal:
		e.emitWord(&equal, o)
	default:
		e.emitWord(&equal, o)
		e.emitWord(&not, operands{d: o.d, n: o.d})
	}
}

// blend emits a selection, in the form that overwrites whichever operand has the result's register.
func (e *emitter) blend(dst, mask, x, y vir.Reg) {
	switch dst {
	case y:
		e.emitWord(&insertIfTrue, operands{d: dst, n: x, m: mask})
	case x:
		e.emitWord(&insertIfFalse, operands{d: dst, n: y, m: mask})
	default:
		e.move(dst, mask)
		e.emitWord(&selectByResult, operands{d: dst, n: x, m: y})
	}
}
