// Package asm is the assembler that the back ends share, built on golang-asm. It takes the machine instructions that a
// back end selects, and returns an [object.Kernel]. It handles labels, marks, line numbers, the constant pool,
// relocations and listings.
package asm

import (
	"errors"
	"fmt"
	"sync"

	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/objabi"

	"github.com/opcc/opcc/internal/backend/asm/environ"
	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/marks"
)

func init() { environ.Restore() }

// Arch is an architecture that golang-asm encodes.
type Arch struct {
	Name      marks.Arch
	Link      *obj.LinkArch
	FrameSize int
	// Relocate points one reference at the pool, which begins at poolOffset from the start of the code.
	Relocate func(code []byte, r *obj.Reloc, poolOffset int)
	// Suffixes names the values of [obj.Prog.Scond], which golang-asm would print as those of the host's architecture.
	Suffixes map[uint8]string

	tables sync.Once // golang-asm builds them on first use, without a lock
}

// Assembler collects the instructions of one kernel.
type Assembler struct {
	// Line is the line of the plan that new instructions belong to.
	Line int32
	// Listing says whether the text of instructions is wanted.
	Listing bool
	Pool    Pool

	arch    *Arch
	kernel  *vir.Kernel
	program *regalloc.Program
	link    obj.Link
	errs    []error

	*arena
	labels []*instr
	marks  [marks.Count]*instr
}

// instr is an instruction or, as a NOP of no size, a place in the code.
type instr struct {
	obj.Prog
	line     int32
	target   vir.Label
	resolved *obj.Prog // a branch's target; golang-asm changes To when it adds a trampoline
	text     string
}

// New starts a kernel, whose body is the given program.
func New(arch *Arch, k *vir.Kernel, program *regalloc.Program, listing bool) *Assembler {
	a := &Assembler{
		Line: k.Line, Listing: listing, Pool: newPool(k),
		arch: arch, kernel: k, program: program, arena: newArena(), labels: make([]*instr, program.Labels+1),
	}
	// Linknew would ask for the working directory, and end the process on a GOOS that it does not know.
	a.link = obj.Link{Arch: arch.Link, Headtype: objabi.Hlinux, IsAsm: true, DiagFunc: a.Errorf}
	arch.tables.Do(func() { arch.Link.Init(&a.link) })
	a.Emit(obj.ANOP) // stands for TEXT, which arm64 skips
	return a
}

// Errorf records a fault, which makes Finish fail.
func (a *Assembler) Errorf(format string, args ...any) {
	a.errs = append(a.errs, fmt.Errorf(format, args...))
}

// Emit adds an instruction, with its operands in Go's order. A sole operand is a source.
func (a *Assembler) Emit(as obj.As, operands ...obj.Addr) *obj.Prog {
	in := a.add()
	in.Ctxt, in.As, in.line = &a.link, as, a.Line
	if len(operands) > 0 {
		in.From = operands[0]
	}
	if last := len(operands) - 1; last > 0 {
		in.RestArgs, in.To = a.copyOperands(operands[1:last]), operands[last]
	}
	return &in.Prog
}

// SetText sets the text of the last instruction, where golang-asm's would not do for Go's assembler.
func (a *Assembler) SetText(format string, args ...any) {
	if a.Listing {
		a.last().text = fmt.Sprintf(format, args...)
	}
}

// Branch adds an instruction whose last operand is a label.
func (a *Assembler) Branch(as obj.As, to vir.Label) *obj.Prog {
	p := a.Emit(as)
	p.To.Type, a.last().target = obj.TYPE_BRANCH, to
	return p
}

// NewLabel adds a label to those of the program.
func (a *Assembler) NewLabel() vir.Label {
	a.labels = append(a.labels, nil)
	return vir.Label(len(a.labels) - 1)
}

// Bind places a label here.
func (a *Assembler) Bind(l vir.Label) {
	a.Emit(obj.ANOP)
	a.labels[l] = a.last()
}

// Mark places a mark here.
func (a *Assembler) Mark(id marks.ID) {
	a.Emit(obj.ANOP)
	a.marks[id] = a.last()
}

// Finish encodes the kernel. The assembler and its instructions must not be used afterwards.
func (a *Assembler) Finish() (*object.Kernel, error) {
	defer a.recycle()
	text := obj.LSym{Func: &obj.FuncInfo{Text: &a.code[0].Prog}}
	if a.resolveBranches(); a.errs == nil {
		a.arch.Link.Assemble(&a.link, &text, a.link.NewProg)
	}
	if err := errors.Join(a.errs...); err != nil {
		return nil, fmt.Errorf("assembling for %s: %w", a.kernel.Target.Name, err)
	}
	k := &object.Kernel{
		ISA: a.kernel.Target.Name, Frame: marks.Frame{Arch: a.arch.Name, Size: a.arch.FrameSize},
		Pool: a.Pool.data, Lines: a.lines(), BlockBytes: a.program.BlockBytes, UsedBytes: a.program.UsedBytes,
	}
	for id, place := range a.marks {
		k.Frame.Offsets[id] = int(place.Pc)
	}
	k.Code = text.P[:k.Frame.Offsets[marks.EpilogueEnd]]
	k.PoolOffset = roundUp(len(k.Code), object.Align)
	for i := range text.R {
		a.arch.Relocate(k.Code, &text.R[i], k.PoolOffset)
	}
	if a.Listing {
		k.Listing = a.listing()
	}
	return k, k.Validate()
}

// resolveBranches points each branch at an instruction. Like Go's assembler, it threads jumps to jumps.
func (a *Assembler) resolveBranches() {
	for _, in := range a.code {
		if in.target == 0 {
			continue
		}
		place := a.labels[in.target]
		if place == nil {
			a.Errorf("label %d is not bound", in.target)
			return
		}
		target := &place.Prog
		for target.As == obj.ANOP && target.Link != nil {
			target = target.Link
		}
		in.To.SetTarget(target)
	}
	for _, in := range a.code {
		for hops := 0; in.target != 0 && in.To.Target().As == obj.AJMP && hops < len(a.labels); hops++ {
			in.To.SetTarget(in.To.Target().To.Target())
		}
		in.resolved = in.To.Target()
	}
}

func (a *Assembler) lines() (lines []object.Line) {
	for _, in := range a.code {
		if in.As != obj.ANOP && (lines == nil || lines[len(lines)-1].Line != int(in.line)) {
			lines = append(lines, object.Line{Offset: int(in.Pc), Line: int(in.line)})
		}
	}
	return lines
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
