package arm64

import (
	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

// lookahead bounds the search for an increment, which keeps assembly linear in the code.
const lookahead = 128

// loadOrStore emits the load or the store of a full vector. It merges the next instruction into an LDP or STP if that
// accesses the adjacent vector, and a later increment of the base into post-indexing.
func (e *emitter) loadOrStore(in *regalloc.Instr, following []regalloc.Instr) {
	t, v := transferOf(in)
	at, o, postIndexed := in.Mem, operands{d: v}, &t.of(vectorBytes).postIndexed
	if len(following) > 0 && arePair(in, &following[0]) {
		next := &following[0]
		if _, o.u = transferOf(next); next.Mem.Disp < at.Disp {
			at, o.d, o.u = next.Mem, o.u, o.d
		}
		*next, postIndexed = regalloc.Instr{}, &t.postIndexedPair
	}
	switch {
	case at.Index == vir.NoReg && at.Disp == 0 && e.tryPostIndex(postIndexed, o, at.Base, following):
	case o.u == vir.NoReg:
		e.access(t.of(vectorBytes), v, at)
	default:
		at = e.legalizeOffset(at, t.pair.field)
		o.n, o.imm = at.Base, int64(at.Disp)
		e.emitWord(&t.pair, o)
	}
}

// arePair reports whether two instructions can be one LDP or STP.
func arePair(first, second *regalloc.Instr) bool {
	if first.Op != second.Op || first.Mem.Base != second.Mem.Base || first.Mem.Index != second.Mem.Index {
		return false
	}
	gap := int64(second.Mem.Disp) - int64(first.Mem.Disp)
	return max(gap, -gap) == vectorBytes && (first.Op == vir.Store || first.Dst != second.Dst)
}

// tryPostIndex emits a post-indexed access, if the base's next use adds a constant that fits. It removes that addition.
func (e *emitter) tryPostIndex(f *form, o operands, base vir.Reg, following []regalloc.Instr) bool {
	for i := range min(len(following), lookahead) {
		in := &following[i]
		if !in.Op.IsControl() && !touches(in, base) {
			continue
		}
		o.n, o.imm = base, in.Imm
		if in.Op != vir.IntAdd || in.Dst != base || in.Args != [3]vir.Reg{base} || !e.tryWord(f, o) {
			break
		}
		*in, e.pointer = regalloc.Instr{}, vir.Addr{}
		return true
	}
	return false
}

func touches(in *regalloc.Instr, r vir.Reg) bool {
	for _, used := range in.Uses() {
		if *used == r {
			return true
		}
	}
	return in.Dst == r
}
