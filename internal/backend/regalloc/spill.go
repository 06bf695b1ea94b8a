package regalloc

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/ir/vir"
)

// point is a moment in the code. An instruction has two: it reads its operands, then writes its result.
type point int32

func usePoint(index int) point { return point(2 * index) }
func defPoint(index int) point { return point(2*index + 1) }

// frequency estimates how often an instruction runs. Each loop level counts so much that, in the cost of a spill, loop
// depth outweighs the length of the live range.
func frequency(in *Instr) float64 {
	depth := min(int(in.Depth), 64)
	if in.Cold {
		depth -= 2
	}
	return math.Float64frombits(uint64(1023+8*depth) << 52) // 256^depth
}

// computeLiveRanges finds each value's live range, and the cost of spilling it.
func (a *allocator) computeLiveRanges() {
	lastJump := make([]int32, a.kernel.Labels+1)
	for i := range a.code {
		if in := &a.code[i]; in.Op.Jumps() {
			lastJump[in.Label] = int32(i)
		}
	}
	type loop struct{ first, last int32 }
	var loops []loop // those open, the outermost first
	touch := func(v *value, at point, cost float64) {
		for _, l := range loops {
			if l.first > v.def {
				at = defPoint(int(l.last))
				break
			}
		}
		v.end = max(v.end, at)
		v.cost += cost
	}
	for i := range a.code {
		in := &a.code[i]
		for len(loops) > 0 && loops[len(loops)-1].last < int32(i) {
			loops = loops[:len(loops)-1]
		}
		if in.Op == vir.Bind && lastJump[in.Label] > int32(i) {
			loops = append(loops, loop{int32(i), lastJump[in.Label]})
		}
		cost := frequency(in)
		for r := range uses(&in.Instr) {
			if *r > vir.Block {
				touch(&a.values[*r], usePoint(i), cost)
			}
		}
		if v := &a.values[in.Dst]; in.Dst != vir.NoReg {
			if v.end == 0 {
				v.def, v.rematerializable = int32(i), v.defs == 1 && in.Op.Pure() && in.Args == [3]vir.Reg{} && in.Folded.Op == vir.Invalid
			}
			if v.rematerializable {
				cost = 0
			}
			touch(v, defPoint(i), cost)
		}
	}
	a.indexEnds()
}

// indexEnds lists the values by where they end, and turns their costs into costs per length.
func (a *allocator) indexEnds() {
	a.ending = append(a.ending[:0], make([]vir.Reg, 2*len(a.code))...)
	for r := range a.values {
		v := &a.values[r]
		if v.end == 0 {
			continue
		}
		v.nextEnding, a.ending[v.end] = a.ending[v.end], vir.Reg(r)
		// A constant that is read once at most is best rematerialized at its use, unless that is in a deeper loop.
		v.spilled = v.rematerializable && v.uses <= 1 && v.cost <= frequency(&a.code[v.def])
		v.cost /= float64(v.end - usePoint(int(v.def)))
	}
}

// counts holds a number of registers for each file.
type counts [classes]uint8

// spiller tracks the values that compete for registers.
type spiller struct {
	*allocator
	live       counts             // how many hold a register
	candidates [classes][]vir.Reg // the values that hold one, and stale entries that evict removes
}

// spill marks values as spilled until, at every point, the registers suffice for the other live values and for the
// reloads there. One forward pass is enough: spilling a value never raises the pressure at an earlier point, where its
// reload needs at most the register that it had.
func (a *allocator) spill() {
	s := spiller{allocator: a}
	for i := range a.code {
		in := &a.code[i]
		if needed := a.spilledOperands(in); needed != (counts{}) {
			s.makeRoom(in, needed, usePoint(i))
		}
		s.expire(usePoint(i))
		if in.Dst != vir.NoReg {
			s.define(in.Dst, i)
		}
		s.expire(defPoint(i))
	}
}

// makeRoom frees registers for the spilled operands that an instruction cannot read from memory.
func (s *spiller) makeRoom(in *Instr, needed counts, now point) {
	if arg := s.foldable(in, nil); arg >= 0 {
		needed[s.values[in.Args[arg]].file]--
	}
	for file := vir.IntClass; file < classes; file++ {
		for int(s.live[file]+needed[file]) > len(s.Files[file]) {
			s.evict(file, now, in.Args[0], in.Args[1], in.Args[2], in.Mem.Base, in.Mem.Index)
		}
	}
}

func (s *spiller) define(r vir.Reg, index int) {
	v := &s.values[r]
	hasRegister := !v.spilled && int(v.def) < index
	if hasRegister || v.spilled && v.rematerializable {
		return
	}
	if int(s.live[v.file]) == len(s.Files[v.file]) {
		s.evict(v.file, defPoint(index))
	}
	if !v.spilled {
		s.live[v.file]++
		s.candidates[v.file] = append(s.candidates[v.file], r)
	}
}

func (s *spiller) expire(at point) {
	for r := s.ending[at]; r != vir.NoReg; r = s.values[r].nextEnding {
		if v := &s.values[r]; !v.spilled {
			s.live[v.file]--
		}
	}
}

// evict spills the cheapest value that holds a register of the file, other than those to keep.
func (s *spiller) evict(file vir.Class, now point, keep ...vir.Reg) {
	var cheapest *value
	holders := s.candidates[file][:0]
	for _, r := range s.candidates[file] {
		v := &s.values[r]
		if v.spilled || v.end < now {
			continue
		}
		holders = append(holders, r)
		if (cheapest == nil || v.cost < cheapest.cost) && !slices.Contains(keep, r) {
			cheapest = v
		}
	}
	cheapest.spilled = true
	s.candidates[file] = holders
	s.live[file]--
}

// spilledOperands counts, by file, the distinct spilled values that an instruction reads.
func (a *allocator) spilledOperands(in *Instr) (count counts) {
	var seen [5]vir.Reg
	n := 0
	for r := range uses(&in.Instr) {
		if v := &a.values[*r]; v.spilled && !slices.Contains(seen[:n], *r) {
			seen[n] = *r
			n++
			count[v.file]++
		}
	}
	return count
}

// foldable returns a spilled operand that can stay in memory, or -1. It passes over those for which skip holds.
func (a *allocator) foldable(in *Instr, skip func(vir.Reg) bool) int {
	for arg := len(in.Args) - 1; arg >= 0; arg-- {
		r := in.Args[arg]
		if v := &a.values[r]; v.spilled && (skip == nil || !skip(r)) && a.canFold(in, arg, a.reloadOp(v)) {
			return arg
		}
	}
	return -1
}

// reload returns the instruction, without its Dst, that yields a spilled value.
func (a *allocator) reload(v *value) vir.Instr {
	if v.rematerializable {
		return a.code[v.def].Instr
	}
	return load(v.file, vir.NoReg, vir.Addr{Base: vir.Block, Disp: v.slot})
}

func (a *allocator) reloadOp(v *value) vir.Op {
	switch {
	case v.rematerializable:
		return a.code[v.def].Op
	case v.file == vir.IntClass:
		return vir.IntLoad
	}
	return vir.Load
}

const intBytes = 8

func load(file vir.Class, to vir.Reg, from vir.Addr) vir.Instr {
	if file == vir.IntClass {
		return vir.Instr{Op: vir.IntLoad, Dst: to, Mem: from, Imm: intBytes}
	}
	return vir.Instr{Op: vir.Load, Dst: to, Mem: from}
}

func store(file vir.Class, to vir.Addr, from vir.Reg) vir.Instr {
	if file == vir.IntClass {
		return vir.Instr{Op: vir.IntStore, Args: [3]vir.Reg{from}, Mem: to, Imm: intBytes}
	}
	return vir.Instr{Op: vir.Store, Args: [3]vir.Reg{from}, Mem: to}
}
