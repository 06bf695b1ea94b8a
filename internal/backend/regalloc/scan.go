package regalloc

import (
	"math/bits"
	"slices"

	"github.com/opcc/opcc/internal/ir/vir"
)

// regSet holds registers of one file, a bit for each index.
type regSet uint32

func regBit(index uint8) regSet { return 1 << index }
func (s regSet) first() uint8   { return uint8(bits.TrailingZeros32(uint32(s))) }

// regFile is the state of one class of registers.
type regFile struct {
	all, busy  regSet
	copies     regSet      // the registers that hold a copy of a spilled value, which is reused until they are taken
	holder     [32]vir.Reg // by register, the value that it holds
	victim     uint8       // the copy that was evicted last; eviction is round-robin
	liveAtPoll regSet      // the registers that are busy at some poll
	freeSlots  []int32
}

// scanner walks the code once, handing out registers and writing the program.
type scanner struct {
	*allocator
	files   [classes]regFile
	current Instr // the instruction being rewritten

	out, other []Instr   // the hot path and the cold code; they are swapped so that out is the one being written
	rejoin     vir.Label // in cold code, where it ends
	polls      []poll
}

func (a *allocator) scan() *scanner {
	s := &scanner{allocator: a, out: append(slices.Grow(a.output[:0], len(a.code)+len(a.code)/8), make([]Instr, entryLength)...)}
	for class := range s.files {
		s.files[class].all = regSet(uint64(1)<<len(a.Files[class]) - 1)
	}
	for i := range a.code {
		s.current = a.code[i]
		if v := &a.values[s.current.Dst]; s.current.Op != vir.Invalid && (!v.spilled || !v.rematerializable) {
			s.rewrite(i)
		}
		s.release(defPoint(i))
	}
	return s
}

func (s *scanner) rewrite(index int) {
	in := &s.current
	s.reloadOperands(in)
	operands := in.Args
	for r := range uses(&in.Instr) {
		if v := &s.values[*r]; v.spilled {
			s.files[v.file].busy &^= regBit(v.index)
		}
		*r = s.register(*r)
	}
	s.release(usePoint(index))
	result := &s.values[in.Dst]
	if in.Dst != vir.NoReg {
		s.assignResult(in.Dst, index, operands)
		in.Dst = s.register(in.Dst)
	}
	switch {
	case in.Op == vir.Poll:
		s.poll(in)
	case in.Op == vir.Bind:
		s.bind(in)
	case in.Op == vir.BranchNone && !in.Cold:
		s.beginCold(in, vir.NotEqual)
	case in.Op == vir.Branch && !in.Cold && s.coldFollows(index):
		s.beginCold(in, in.Cond.Not())
	case in.Op != vir.Move || in.Dst != in.Args[0]:
		s.out = append(s.out, *in)
	}
	if result.spilled {
		s.emit(store(result.file, s.slot(result), in.Dst))
	}
}

// emit adds an instruction on behalf of the one being rewritten.
func (s *scanner) emit(in vir.Instr) {
	in.Line, in.Depth, in.Cold = s.current.Line, s.current.Depth, s.current.Cold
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
	return f.copies&regBit(v.index) != 0 && f.holder[v.index] == r
}

// reloadOperands folds one spilled operand, if it can, and holds the others in registers.
func (s *scanner) reloadOperands(in *Instr) {
	needed := s.spilledOperands(in)
	if needed == (counts{}) {
		return
	}
	keepInRegister := func(r vir.Reg) bool {
		class := s.values[r].file
		return s.hasCopy(r) && int(needed[class]) <= bits.OnesCount32(uint32(s.files[class].all&^s.files[class].busy))
	}
	if arg := s.foldable(in, keepInRegister); arg >= 0 {
		source := s.reload(&s.values[in.Args[arg]])
		in.fold(arg, &source)
	}
	for r := range uses(&in.Instr) {
		if v := &s.values[*r]; v.spilled && s.hasCopy(*r) {
			s.files[v.file].busy |= regBit(v.index)
		}
	}
	for r := range uses(&in.Instr) {
		if v := &s.values[*r]; v.spilled && !s.hasCopy(*r) {
			s.assign(*r, s.files[v.file].pick())
			s.files[v.file].busy |= regBit(v.index)
			reload := s.reload(v)
			reload.Dst, reload.Mem.Base = s.register(*r), s.register(reload.Mem.Base)
			s.emit(reload)
		}
	}
}

// assignResult finds a register for a result. It prefers that of an operand which has just died, the addend first.
func (s *scanner) assignResult(r vir.Reg, index int, operands [3]vir.Reg) {
	v := &s.values[r]
	f := &s.files[v.file]
	if !v.spilled && int(v.def) < index || r == operands[0] || r == operands[1] || r == operands[2] {
		return
	}
	for _, operand := range [...]vir.Reg{operands[2], operands[0], operands[1]} {
		o := &s.values[operand]
		if o.file == v.file && (f.busy|f.copies)&regBit(o.index) == 0 {
			s.assign(r, o.index)
			return
		}
	}
	s.assign(r, f.pick())
}

// pick returns a register that is not busy.
func (f *regFile) pick() uint8 {
	free := f.all &^ f.busy
	if empty := free &^ f.copies; empty != 0 {
		return empty.first()
	}
	if later := free &^ (regBit(f.victim+1) - 1); later != 0 {
		free = later
	}
	f.victim = free.first()
	return f.victim
}

func (s *scanner) assign(r vir.Reg, index uint8) {
	v := &s.values[r]
	f := &s.files[v.file]
	v.index, f.holder[index] = index, r
	if v.spilled {
		f.copies |= regBit(index)
	} else {
		f.copies &^= regBit(index)
		f.busy |= regBit(index)
	}
}

// release frees the registers and the slots of the values that end at a point.
func (s *scanner) release(at point) {
	for r := s.ending[at]; r != vir.NoReg; r = s.values[r].nextEnding {
		v := &s.values[r]
		f := &s.files[v.file]
		switch {
		case !v.spilled:
			f.busy &^= regBit(v.index)
		case s.hasCopy(r):
			f.copies &^= regBit(v.index)
		}
		if v.slot != 0 {
			f.freeSlots = append(f.freeSlots, v.slot)
		}
	}
}

func (s *scanner) invalidateCopies() {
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
