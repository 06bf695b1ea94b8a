package arm64

import (
	"math/bits"

	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

// of returns the access to a vector's lowest 2, 4, 8 or 16 bytes.
func (t *transfer) of(bytes int) *access { return &t.low[bits.TrailingZeros(uint(bytes))-1] }

// transferOf returns the direction of a load or a store, and the vector that it moves.
func transferOf(in *regalloc.Instr) (*transfer, vir.Reg) {
	if in.Op.Writes() {
		return &stores, in.Args[0]
	}
	return &loads, in.Dst
}

// memory emits the loads and stores of vectors and masks.
func (e *emitter) memory(in *regalloc.Instr, following []regalloc.Instr) {
	switch t, v := transferOf(in); in.Op {
	case vir.Load, vir.Store:
		e.loadOrStore(in, following)
	case vir.LoadPartial, vir.StorePartial:
		e.partial(in)
	case vir.Broadcast, vir.ScalarArg:
		e.emitWord(&loadBroadcast, operands{d: v, n: e.legalizeOffset(in.Mem).Base})
	case vir.StoreFirst:
		e.access(t.of(e.elem.Size()), v, in.Mem)
	case vir.LoadWiden:
		e.access(t.of(vectorBytes/2), v, in.Mem)
		e.emitWord(&widen, operands{d: v, n: v})
	case vir.StoreNarrow:
		e.emitWord(&narrow, operands{d: in.Dst, n: v})
		e.access(t.of(vectorBytes/2), in.Dst, in.Mem)
	case vir.LoadSigned:
		e.loadInts(in, extendSigned[:])
	case vir.LoadUnsigned:
		e.loadInts(in, extendUnsigned[:])
	case vir.StoreUnsigned:
		for size := e.elem.Size() / 2; size >= int(in.Imm); size, v = size/2, in.Dst {
			e.emitWord(&truncate[size], operands{d: in.Dst, n: v})
		}
		e.access(t.of(vir.NEON.Lanes(e.elem)*int(in.Imm)), in.Dst, in.Mem)
	case vir.LoadHalf:
		e.access(t.of(vectorBytes/2), v, in.Mem)
		e.emitWord(&fromF16, operands{d: v, n: v})
	case vir.StoreHalf:
		e.emitWord(&toF16, operands{d: in.Dst, n: v})
		e.access(t.of(vectorBytes/2), in.Dst, in.Mem)
	case vir.Prefetch:
		e.access(&prefetch, vir.NoReg, in.Mem)
	case vir.PrefetchFar:
		e.access(&prefetchFar, vir.NoReg, in.Mem)
	}
}

// loadInts reads an integer for each lane, and doubles their width until they fill the lanes.
func (e *emitter) loadInts(in *regalloc.Instr, extend []form) {
	e.access(loads.of(vir.NEON.Lanes(e.elem)*int(in.Imm)), in.Dst, in.Mem)
	for size := int(in.Imm); size < e.elem.Size(); size *= 2 {
		e.emitWord(&extend[size], operands{d: in.Dst, n: in.Dst})
	}
}

// access emits one load or store, in whichever mode reaches the address.
func (e *emitter) access(a *access, v vir.Reg, at vir.Addr) {
	at = e.legalize(at, a.scaled.field, a.unscaled.field)
	o := operands{d: v, n: at.Base, m: at.Index, imm: int64(at.Disp)}
	if at.Index != vir.NoReg {
		e.emitWord(&a.indexed, o)
	} else if !e.tryWord(&a.scaled, o) {
		e.emitWord(&a.unscaled, o)
	}
}

// partial moves a vector's first lanes. NEON has no masks, so it takes them one by one, as far as the count goes.
func (e *emitter) partial(in *regalloc.Instr) {
	t, v := transferOf(in)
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
	e.setPointer(in.Mem)
	e.emitWord(&t.of(first*size).postIndexed, operands{d: v, n: pointerRegister, imm: int64(first * size)})
	for lane := int64(first); lane < int64(end); lane++ {
		if count != vir.NoReg {
			e.branch(count, vir.Equal, lane, done)
		}
		e.emitWord(&t.postIndexedLane[e.elem], operands{d: v, n: pointerRegister, imm: lane})
	}
	e.Bind(done)
	e.pointer = vir.Addr{}
}
