package regalloc

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/vir"
)

// The program is laid out so that the hot path falls through, and cold code lies after it:
//
//	        if the resume word is set, go to resume
//	        the hot path
//	        go to exit
//	        cold code, each piece of which goes back to the hot path
//	        for each poll: go to yield, with its number
//	yield:  set the resume word; save the registers; go to exit
//	resume: clear the resume word; restore the registers
//	        for each poll: if the number is its own, go back to just after it
//	exit:

// entryLength is the number of instructions that test the resume word.
const entryLength = 2

type poll struct {
	yield, resume vir.Label
	line          int32
}

func (s *scanner) poll(in *Instr) {
	p := poll{s.kernel.NewLabel(), s.kernel.NewLabel(), in.Line}
	s.polls = append(s.polls, p)
	in.Label = p.yield
	s.out = append(s.out, *in)
	s.emit(bind(p.resume))
	s.invalidateCopies()
	for class := range s.files {
		s.files[class].liveAtPoll |= s.files[class].busy
	}
}

// coldFollows reports whether cold code follows an instruction.
func (s *scanner) coldFollows(index int) bool {
	next := slices.IndexFunc(s.code[index+1:], func(in Instr) bool { return in.Op != vir.Invalid })
	return next >= 0 && s.code[index+1+next].Cold
}

// beginCold turns a branch around cold code into a branch to it, on the given condition.
func (s *scanner) beginCold(in *Instr, enter vir.Cond) {
	s.rejoin, in.Label, in.Cond = in.Label, s.kernel.NewLabel(), enter
	s.out = append(s.out, *in)
	s.out, s.other = s.other, s.out
	s.emit(bind(in.Label))
}

func (s *scanner) bind(in *Instr) {
	if in.Label == s.rejoin {
		s.emit(jump(in.Label))
		s.out, s.other = s.other, s.out
	}
	s.out = append(s.out, *in)
	s.invalidateCopies()
}

func bind(l vir.Label) vir.Instr { return vir.Instr{Op: vir.Bind, Label: l} }
func jump(l vir.Label) vir.Instr { return vir.Instr{Op: vir.Jump, Label: l} }

func branchUnless(r vir.Reg, equals int, l vir.Label) vir.Instr {
	return vir.Instr{Op: vir.Branch, Cond: vir.NotEqual, Args: [3]vir.Reg{r}, Imm: int64(equals), Label: l}
}

// finish adds all that surrounds the hot path, and returns the program's code.
func (s *scanner) finish() []Instr {
	s.current = Instr{Instr: vir.Instr{Line: s.kernel.Line, Cold: true}}
	if len(s.other) == 0 && len(s.polls) == 0 {
		return s.out[entryLength:]
	}
	exit := s.kernel.NewLabel()
	s.emit(jump(exit))
	s.out = append(s.out, s.other...)
	if len(s.polls) == 0 {
		s.out = s.out[entryLength:]
	} else {
		s.yieldAndResume(exit)
	}
	s.emit(bind(exit))
	return s.out
}

// yieldAndResume writes the stubs that all polls share. One register carries the poll's number through them, so
// each poll saves and restores that one itself.
func (s *scanner) yieldAndResume(exit vir.Label) {
	number, zero := s.Files[vir.IntClass][0], s.Files[vir.IntClass][1]
	s.files[vir.IntClass].liveAtPoll &^= regBit(0)
	numberSlot, word := s.reserve(vir.IntClass), s.inBlock(vir.ResumeOffset)
	yield, resume := s.kernel.NewLabel(), s.kernel.NewLabel()

	for i, p := range s.polls {
		s.current.Line = p.line
		s.emit(bind(p.yield))
		s.emit(store(vir.IntClass, numberSlot, number))
		s.emit(vir.Instr{Op: vir.IntConst, Dst: number, Imm: int64(i + 1)})
		if i < len(s.polls)-1 {
			s.emit(jump(yield))
		}
	}
	s.current.Line = s.kernel.Line
	s.emit(bind(yield))
	s.emit(store(vir.IntClass, word, number))
	restores := s.saveLiveRegisters()
	s.emit(jump(exit))

	s.emit(bind(resume))
	s.emit(vir.Instr{Op: vir.IntConst, Dst: zero})
	s.emit(store(vir.IntClass, word, zero))
	for _, restore := range restores {
		s.emit(restore)
	}
	for i, p := range s.polls {
		next := s.kernel.NewLabel()
		if i < len(s.polls)-1 {
			s.emit(branchUnless(number, i+1, next))
		}
		s.emit(load(vir.IntClass, number, numberSlot))
		s.emit(jump(p.resume))
		s.emit(bind(next))
	}

	for i, in := range [entryLength]vir.Instr{load(vir.IntClass, number, word), branchUnless(number, 0, resume)} {
		in.Line = s.kernel.Line
		s.out[i].Instr = in
	}
}

// saveLiveRegisters stores every register that is live at some poll, and returns the loads that restore them.
func (s *scanner) saveLiveRegisters() (restores []vir.Instr) {
	for class := vir.IntClass; class < classes; class++ {
		for left := s.files[class].liveAtPoll; left != 0; left &= left - 1 {
			r, slot := s.Files[class][left.first()], s.reserve(class)
			s.emit(store(class, slot, r))
			restores = append(restores, load(class, r, slot))
		}
	}
	return restores
}
