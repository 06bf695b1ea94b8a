package regalloc

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/vir"
)

// adapt counts definitions, and lets the machine rewrite each instruction.
func (a *allocator) adapt(code []vir.Instr) {
	for i := range code {
		v := &a.values[code[i].Dst]
		v.def = int32(i)
		v.defs++
	}
	isZero := func(r vir.Reg) bool {
		v := &a.values[r]
		return v.defs == 1 && code[v.def].Op == vir.Const && code[v.def].Imm == 0
	}
	for i := range code {
		if code[i].Op == vir.Select && a.Files[vir.MaskClass] == nil {
			selectByBits(&code[i], isZero)
		}
		if a.Adapt != nil && a.Adapt(&code[i], isZero) {
			code[i].Dst = a.newValue(vir.VecClass)
		}
	}
}

// selectByBits turns a Select with a zero operand into And or AndNot, on machines whose masks are vectors.
func selectByBits(in *vir.Instr, isZero func(vir.Reg) bool) {
	switch mask, x, y := in.Args[0], in.Args[1], in.Args[2]; {
	case isZero(y):
		in.Op, in.Args = vir.And, [3]vir.Reg{mask, x}
	case isZero(x):
		in.Op, in.Args = vir.AndNot, [3]vir.Reg{y, mask}
	}
}

// eliminateDeadCode counts uses, and blanks the instructions whose results have none.
func (a *allocator) eliminateDeadCode(code []vir.Instr) {
	for i := range code {
		for r := range uses(&code[i]) {
			a.values[*r].uses++
		}
	}
	for i := len(code) - 1; i >= 0; i-- {
		if in := &code[i]; in.Dst != vir.NoReg && a.values[in.Dst].uses == 0 && !in.Op.Writes() {
			for r := range uses(in) {
				a.values[*r].uses--
			}
			*in = vir.Instr{}
		}
	}
}

func (v *value) temporary() bool { return v.defs == 1 && v.uses == 1 }

func endsBasicBlock(op vir.Op) bool { return op == vir.Bind || op.Jumps() }

// addend returns the operand that an instruction accumulates into.
func addend(in *vir.Instr) *vir.Reg {
	if in.Args[2] != vir.NoReg {
		return &in.Args[2]
	}
	return &in.Args[0]
}

// chainAccumulators turns t = v+x; v = t+y into v = v+x; v = v+y. Otherwise v would keep its register, unused,
// while t took another.
func (a *allocator) chainAccumulators(code []vir.Instr) {
	touched := make([]int32, len(a.values))
	// For a temporary, the first instruction of the chain that leads to it.
	head := make([]int32, len(a.values))
	blockStart := int32(0)
	for i := range code {
		in, here := &code[i], int32(i)
		if endsBasicBlock(in.Op) {
			blockStart = here
		}
		first := here
		if t := *addend(in); a.values[t].temporary() && head[t] >= blockStart {
			first = head[t]
		}
		v := in.Dst
		if first < here && v != vir.NoReg && *addend(&code[first]) == v && touched[v] == first && !slices.Contains(in.Args[:], v) {
			a.renameChain(code, in, v)
		}
		for r := range uses(in) {
			touched[*r] = here
		}
		touched[v], head[v] = here, first
	}
}

// renameChain makes v stand for each temporary between itself and last, if all of them fit its registers.
func (a *allocator) renameChain(code []vir.Instr, last *vir.Instr, v vir.Reg) {
	for t := *addend(last); t != v; t = *addend(&code[a.values[t].def]) {
		if a.values[t].file != a.values[v].file {
			return
		}
	}
	for operand := addend(last); *operand != v; {
		def := &code[a.values[*operand].def]
		*operand, def.Dst = v, v
		operand = addend(def)
	}
}

// tieOperands adds the moves that make each tied operand the same value as its result. The scan drops most of them again.
func (a *allocator) tieOperands(code []vir.Instr) {
	a.code = slices.Grow(a.code[:0], len(code)+len(code)/8)
	for i := range code {
		in := &code[i]
		if in.Op == vir.Invalid {
			continue
		}
		arg, result := a.Tied(in), in.Dst
		if arg == 0 && in.Op.Commutes() && in.Args[1] == result {
			in.Args[0], in.Args[1] = in.Args[1], in.Args[0]
		}
		if arg != Untied && in.Args[arg] != result {
			if slices.Contains(in.Args[:], result) {
				in.Dst = a.newValue(a.values[result].file)
			}
			a.move(in, in.Dst, in.Args[arg])
			a.rematerializeConstant(code, &a.code[len(a.code)-1])
			in.Args[arg] = in.Dst
		}
		a.code = append(a.code, Instr{Instr: *in})
		if in.Dst != result {
			a.move(in, result, in.Dst)
		}
	}
}

func (a *allocator) move(beside *vir.Instr, to, from vir.Reg) {
	move := vir.Instr{Op: vir.Move, Dst: to, Args: [3]vir.Reg{from}, Line: beside.Line, Depth: beside.Depth, Cold: beside.Cold}
	a.code = append(a.code, Instr{Instr: move})
	a.values[to].defs++
	a.values[to].uses++
}

// rematerializeConstant replaces a move from a constant with a load of the constant. A polynomial's coefficients then
// hold no registers, and their loads overlap with the multiplications.
func (a *allocator) rematerializeConstant(code []vir.Instr, move *Instr) {
	if v := &a.values[move.Args[0]]; v.defs == 1 && code[v.def].Op == vir.Const {
		move.fold(0, &code[v.def])
		v.uses--
	}
}

// foldLoads sinks a load that is used once into its user, if neither memory nor the address changes in between.
func (a *allocator) foldLoads() {
	barrier := int32(-1)
	for i := range a.code {
		in := &a.code[i]
		for arg := len(in.Args) - 1; arg >= 0; arg-- {
			v := &a.values[in.Args[arg]]
			if !v.temporary() || v.def <= barrier {
				continue
			}
			if load := &a.code[v.def]; isPlainLoad(&load.Instr) && a.unchangedSince(load.Mem, v.def) && a.canFold(in, arg, load.Op) {
				in.fold(arg, &load.Instr)
				*load = Instr{}
			}
		}
		if endsBasicBlock(in.Op) || in.Op.Writes() {
			barrier = int32(i)
		}
		if in.Dst != vir.NoReg {
			a.values[in.Dst].def = int32(i) // the latest, until computeLiveRanges runs
		}
	}
}

func isPlainLoad(in *vir.Instr) bool {
	return in.Op == vir.Load || in.Op == vir.Broadcast || in.Op == vir.IntLoad && in.Imm == intBytes
}

func (a *allocator) unchangedSince(addr vir.Addr, index int32) bool {
	steady := func(r vir.Reg) bool { return r <= vir.Block || a.values[r].def < index }
	return steady(addr.Base) && steady(addr.Index)
}

// canFold reports whether folding an operand is possible, and would spare it a register.
func (a *allocator) canFold(in *Instr, arg int, source vir.Op) bool {
	r := in.Args[arg]
	if in.Folded.Op != vir.Invalid || in.Mem.Base != vir.NoReg || r == in.Args[(arg+1)%3] || r == in.Args[(arg+2)%3] {
		return false
	}
	return in.Op == vir.Move || a.Folds != nil && a.Folds(&in.Instr, arg, source)
}

// fold puts source in place of an operand. A move becomes the source itself.
func (in *Instr) fold(arg int, source *vir.Instr) {
	in.Args[arg], in.Mem = vir.NoReg, source.Mem
	if in.Op == vir.Move {
		in.Op, in.Imm = source.Op, source.Imm
	} else {
		in.Folded = Operand{source.Op, uint8(arg), source.Imm}
	}
}
