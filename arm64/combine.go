package arm64

import (
	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

// lookahead bounds the search for an increment, which keeps assembly linear in the code.
const lookahead = 128

// whole emits the load or the store of a vector. It takes in the next instruction if that moves the neighbouring
// vector, and a later increment of the base.
func (e *emitter) whole(in *regalloc.Instr, following []regalloc.Instr) {
	t, v := moved(in)
	at, o, stepping := in.Mem, operands{d: v}, &t.of(vectorBytes).stepping
	if len(following) > 0 && arePair(in, &following[0]) {
		next := &following[0]
		if _, o.u = moved(next); next.Mem.Disp < at.Disp {
			at, o.d, o.u = next.Mem, o.u, o.d
		}
		*next, stepping = regalloc.Instr{}, &t.steppingPair
	}
	switch {
	case at.Index == vir.NoReg && at.Disp == 0 && e.step(stepping, o, at.Base, following):
	case o.u == vir.NoReg:
		e.access(t.of(vectorBytes), v, at)
	default:
		at = e.displaced(at, t.pair.field)
		o.n, o.imm = at.Base, int64(at.Disp)
		e.word(&t.pair, o)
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

// step emits an access that advances its base, if the next thing to happen to the base is such an advance.
func (e *emitter) step(f *form, o operands, base vir.Reg, following []regalloc.Instr) bool {
	for i := range min(len(following), lookahead) {
		in := &following[i]
		if !isControl(in.Op) && !touches(in, base) {
			continue
		}
		o.n, o.imm = base, in.Imm
		if in.Op != vir.IntAdd || in.Dst != base || in.Args != [3]vir.Reg{base} || !e.try(f, o) {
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
