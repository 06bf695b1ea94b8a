package arm64

import (
	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

// of returns the access to a vector's lowest 4, 8 or 16 bytes.
func (t *transfer) of(bytes int) *access { return &t.low[bytes/8] }

// moved returns the direction of a load or a store, and the vector that it moves.
func moved(in *regalloc.Instr) (*transfer, vir.Reg) {
	if in.Op.Writes() {
		return &stores, in.Args[0]
	}
	return &loads, in.Dst
}

// memory emits the loads and stores of vectors and masks.
func (e *emitter) memory(in *regalloc.Instr, following []regalloc.Instr) {
	switch t, v := moved(in); in.Op {
	case vir.Load, vir.Store:
		e.whole(in, following)
	case vir.LoadPartial, vir.StorePartial:
		e.part(in)
	case vir.Broadcast, vir.ScalarArg:
		e.word(&loadEach, operands{d: v, n: e.displaced(in.Mem).Base})
	case vir.StoreFirst:
		e.access(t.of(e.elem.Size()), v, in.Mem)
	case vir.LoadWiden:
		e.access(t.of(vectorBytes/2), v, in.Mem)
		e.word(&widen, operands{d: v, n: v})
	case vir.StoreNarrow:
		e.word(&narrow, operands{d: in.Dst, n: v})
		e.access(t.of(vectorBytes/2), in.Dst, in.Mem)
	case vir.Prefetch:
		e.access(&prefetch, vir.NoReg, in.Mem)
	case vir.PrefetchFar:
		e.access(&prefetchFar, vir.NoReg, in.Mem)
	}
}

// access emits one load or store, in whichever mode reaches the address.
func (e *emitter) access(a *access, v vir.Reg, at vir.Addr) {
	at = e.reach(at, a.scaled.field, a.unscaled.field)
	o := operands{d: v, n: at.Base, m: at.Index, imm: int64(at.Disp)}
	if at.Index != vir.NoReg {
		e.word(&a.indexed, o)
	} else if !e.try(&a.scaled, o) {
		e.word(&a.unscaled, o)
	}
}

// part moves a vector's first lanes. NEON has no masks, so it takes them one by one, as far as the count goes.
func (e *emitter) part(in *regalloc.Instr) {
	t, v := moved(in)
	count, size := in.Args[1], e.elem.Size()
	first, end := int(in.Imm)&-2, int(in.Imm)
	switch {
	case count != vir.NoReg:
		first, end = 1, vectorBytes/size
	case end <= 2:
		e.access(t.of(end*size), v, in.Mem)
		return
	}
	done := e.NewLabel()
	e.point(in.Mem)
	e.word(&t.of(first*size).stepping, operands{d: v, n: pointerRegister, imm: int64(first * size)})
	for lane := int64(first); lane < int64(end); lane++ {
		if count != vir.NoReg {
			e.branch(count, vir.Equal, lane, done)
		}
		e.word(&t.steppingLane[e.elem], operands{d: v, n: pointerRegister, imm: lane})
	}
	e.Bind(done)
	e.pointer = vir.Addr{}
}
