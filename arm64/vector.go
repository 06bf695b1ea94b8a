package arm64

import (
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
		e.fill(o.d, in.Imm)
	case vir.TableVec:
		e.access(loads.of(vectorBytes), o.d, e.inPool(e.Pool.Table(in.Imm)))
	case vir.Round:
		e.word(&roundForms[in.Imm], o)
	case vir.UnzipLanes:
		e.word(&unzipForms[in.Imm], o)
	case vir.Compare:
		e.compare(in.Cond, o)
	case vir.Select:
		e.blend(o.d, in.Args[0], in.Args[1], in.Args[2])
	default:
		if vectorForms[in.Op].syntax == "" {
			e.Errorf("there is no instruction for %s", in.Op)
		}
		o.imm = in.Imm
		e.word(&vectorForms[in.Op], o)
	}
}

func (e *emitter) move(to, from vir.Reg) {
	if to != from {
		e.word(&move, operands{d: to, n: from, m: from})
	}
}

// fill makes a constant from an immediate or, failing that, from the pool.
func (e *emitter) fill(to vir.Reg, bits int64) {
	low, wide := uint32(bits), bits
	if e.elem == vir.F32 {
		wide |= bits << 32
	}
	repeats := low == uint32(wide>>32)
	switch {
	case e.try(&fillMask, operands{d: to, imm: wide}):
	case e.try(&fillFloat, operands{d: to, imm: bits}):
	case repeats && e.try(&fillByte, operands{d: to, imm: int64(low)}):
	case repeats && e.try(&fillInverted, operands{d: to, imm: int64(^low)}):
	default:
		e.access(loads.of(vectorBytes), to, e.inPool(e.Pool.Repeat(bits, vectorBytes/e.elem.Size())))
	}
}

func (e *emitter) compare(cond vir.Cond, o operands) {
	o.n, o.m = o.m, o.n
	switch cond {
	case vir.Less:
		e.word(&greater, o)
	case vir.LessEqual:
		e.word(&greaterEqual, o)
	case vir.Equal:
		e.word(&equal, o)
	default:
		e.word(&equal, o)
		e.word(&not, operands{d: o.d, n: o.d})
	}
}

// blend emits a selection, in the form that overwrites whichever operand has the result's register.
func (e *emitter) blend(dst, mask, x, y vir.Reg) {
	switch dst {
	case y:
		e.word(&insertIfTrue, operands{d: dst, n: x, m: mask})
	case x:
		e.word(&insertIfFalse, operands{d: dst, n: y, m: mask})
	default:
		e.move(dst, mask)
		e.word(&selectByResult, operands{d: dst, n: x, m: y})
	}
}
