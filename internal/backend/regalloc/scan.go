package regalloc

import (
	"math/bits"
	"slices"

	"github.com/opcc/opcc/internal/ir/vir"
)

// set holds registers of one file, a bit for each index.
type set uint32

func only(index uint8) set { return 1 << index }
func (s set) first() uint8 { return uint8(bits.TrailingZeros32(uint32(s))) }

// file is the state of one class of registers.
type file struct {
	all, busy set
	copies    set         // the registers that hold a copy of a spilled value, which is reused until they are taken
	holder    [32]vir.Reg // whose copy
	victim    uint8       // copies give way in turn
	polled    set         // the registers that are busy at some poll
	freeSlots []int32
}

// scanner walks the code once, handing out registers and writing the program.
type scanner struct {
	*allocator
	files [classes]file
	here  Instr // the instruction being rewritten

	out, aside []Instr   // the code being written, and the other of the main line and the rare code
	rejoin     vir.Label // in rare code, where it ends
	polls      []poll
}

func (a *allocator) scan() *scanner {
	s := &scanner{allocator: a, out: append(slices.Grow(a.output[:0], len(a.code)+len(a.code)/8), make([]Instr, entryLength)...)}
	for class := range s.files {
		s.files[class].all = set(uint64(1)<<len(a.Files[class]) - 1)
	}
	for i := range a.code {
		s.here = a.code[i]
		if v := &a.values[s.here.Dst]; s.here.Op != vir.Invalid && (!v.spilled || !v.remade) {
			s.rewrite(i)
		}
		s.release(writing(i))
	}
	return s
}

func (s *scanner) rewrite(index int) {
	in := &s.here
	s.bringOperands(in)
	operands := in.Args
	for r := range uses(&in.Instr) {
		if v := &s.values[*r]; v.spilled {
			s.files[v.file].busy &^= only(v.index)
		}
		*r = s.register(*r)
	}
	s.release(reading(index))
	result := &s.values[in.Dst]
	if in.Dst != vir.NoReg {
		s.placeResult(in.Dst, index, operands)
		in.Dst = s.register(in.Dst)
	}
	switch {
	case in.Op == vir.Poll:
		s.poll(in)
	case in.Op == vir.Bind:
		s.bind(in)
	case in.Op == vir.BranchNone && !in.Cold:
		s.setAside(in, vir.NotEqual)
	case in.Op == vir.Branch && !in.Cold && s.turnsCold(index):
		s.setAside(in, in.Cond.Not())
	case in.Op != vir.Move || in.Dst != in.Args[0]:
		s.out = append(s.out, *in)
	}
	if result.spilled {
		s.emit(store(result.file, s.slot(result), in.Dst))
	}
}

// emit adds an instruction on behalf of the one being rewritten.
func (s *scanner) emit(in vir.Instr) {
	in.Line, in.Depth, in.Cold = s.here.Line, s.here.Depth, s.here.Cold
	s.out = append(s.out, Instr{Instr: in})
}

func (s *scanner) register(r vir.Reg) vir.Reg {
	switch r {
	case vir.NoReg:
		return r
	case vir.Block:
		return s.Block
	}
	v := &s.values[r]
	return s.Files[v.file][v.index]
}

func (s *scanner) hasCopy(r vir.Reg) bool {
	v := &s.values[r]
	f := &s.files[v.file]
	return f.copies&only(v.index) != 0 && f.holder[v.index] == r
}

// bringOperands folds one spilled operand, if it can, and holds the others in registers.
func (s *scanner) bringOperands(in *Instr) {
	needed := s.spilledOperands(in)
	if needed == (counts{}) {
		return
	}
	roomy := func(r vir.Reg) bool {
		class := s.values[r].file
		return s.hasCopy(r) && int(needed[class]) <= bits.OnesCount32(uint32(s.files[class].all&^s.files[class].busy))
	}
	if arg := s.foldable(in, roomy); arg >= 0 {
		source := s.reload(&s.values[in.Args[arg]])
		in.fold(arg, &source)
	}
	for r := range uses(&in.Instr) {
		if v := &s.values[*r]; v.spilled && s.hasCopy(*r) {
			s.files[v.file].busy |= only(v.index)
		}
	}
	for r := range uses(&in.Instr) {
		if v := &s.values[*r]; v.spilled && !s.hasCopy(*r) {
			s.give(*r, s.files[v.file].pick())
			s.files[v.file].busy |= only(v.index)
			reload := s.reload(v)
			reload.Dst, reload.Mem.Base = s.register(*r), s.register(reload.Mem.Base)
			s.emit(reload)
		}
	}
}

// placeResult finds a register for a result. It prefers that of an operand which has just died, the addend first.
func (s *scanner) placeResult(r vir.Reg, index int, operands [3]vir.Reg) {
	v := &s.values[r]
	f := &s.files[v.file]
	if !v.spilled && int(v.def) < index || r == operands[0] || r == operands[1] || r == operands[2] {
		return
	}
	for _, operand := range [...]vir.Reg{operands[2], operands[0], operands[1]} {
		o := &s.values[operand]
		if o.file == v.file && (f.busy|f.copies)&only(o.index) == 0 {
			s.give(r, o.index)
			return
		}
	}
	s.give(r, f.pick())
}

// pick returns a register that is not busy.
func (f *file) pick() uint8 {
	free := f.all &^ f.busy
	if empty := free &^ f.copies; empty != 0 {
		return empty.first()
	}
	if later := free &^ (only(f.victim+1) - 1); later != 0 {
		free = later
	}
	f.victim = free.first()
	return f.victim
}

func (s *scanner) give(r vir.Reg, index uint8) {
	v := &s.values[r]
	f := &s.files[v.file]
	v.index, f.holder[index] = index, r
	if v.spilled {
		f.copies |= only(index)
	} else {
		f.copies &^= only(index)
		f.busy |= only(index)
	}
}

// release frees the registers and the slots of the values that end at a point.
func (s *scanner) release(at point) {
	for r := s.ending[at]; r != vir.NoReg; r = s.values[r].nextEnding {
		v := &s.values[r]
		f := &s.files[v.file]
		switch {
		case !v.spilled:
			f.busy &^= only(v.index)
		case s.hasCopy(r):
			f.copies &^= only(v.index)
		}
		if v.slot != 0 {
			f.freeSlots = append(f.freeSlots, v.slot)
		}
	}
}

func (s *scanner) forgetCopies() {
	for class := range s.files {
		s.files[class].copies = 0
	}
}

// slot returns the place in the block of a spilled value.
func (s *scanner) slot(v *value) vir.Addr {
	f := &s.files[v.file]
	switch last := len(f.freeSlots) - 1; {
	case v.slot != 0:
	case last >= 0:
		v.slot, f.freeSlots = f.freeSlots[last], f.freeSlots[:last]
	default:
		v.slot = s.reserve(v.file).Disp
	}
	return s.inBlock(v.slot)
}

func (s *scanner) reserve(class vir.Class) vir.Addr {
	if class == vir.VecClass {
		return s.inBlock(s.kernel.Reserve(s.kernel.Target.VectorBytes).Disp)
	}
	return s.inBlock(s.kernel.Reserve(intBytes).Disp)
}

func (s *scanner) inBlock(offset int32) vir.Addr { return vir.Addr{Base: s.Block, Disp: offset} }
