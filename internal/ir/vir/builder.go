package vir

import "sync"

// Builder writes a kernel. As it goes it folds integer constants, shares equal pure instructions, and lifts each
// of them out of the loops that it does not depend on, as far as the enclosing [Builder.Scope].
//
// A value may be used only inside the construct that it was made in. To carry one out, set a variable.
type Builder struct {
	// Line is the line of the plan that new instructions belong to.
	Line int32

	kernel *Kernel
	serial int32
	*memory
}

// memory is passed from one builder to the next, which spares the collector.
type memory struct {
	nest   []region // the open constructs, the outermost first
	regs   []origin // by register
	shared map[sharedKey]Reg
}

var memories = sync.Pool{New: func() any { return &memory{nest: make([]region, 1), shared: map[sharedKey]Reg{}} }}

// mostKept is the registers of the largest kernel whose memory is passed on. Every later one would pay to clear it.
const mostKept = 1 << 13

// region is the code of one open construct. It joins its parent's when it closes, so whatever is lifted into the
// parent meanwhile lands before it.
type region struct {
	code  []Instr
	id    int32
	floor int   // nothing is lifted above this level of the nest
	scope int32 // the id of the enclosing scope
	depth uint8
	cold  bool
}

// origin records where a register was defined, and at the end how it is used.
type origin struct {
	level    int
	region   int32
	variable bool
	constant bool // a Const, of these bits
	bits     uint64

	uses                 int32
	definedAt, touchedAt int32 // last, in the tidied code; positions count from 1, so that 0 is never
}

type sharedKey struct {
	imm   int64
	args  [3]Reg
	disp  int32
	scope int32
	kind  int32
}

// NewBuilder starts a kernel that takes the given number of arguments.
func NewBuilder(target *Target, elem Elem, args int, line int32) *Builder {
	m := memories.Get().(*memory)
	m.nest[0], m.regs = region{code: m.nest[0].code[:0]}, append(m.regs[:0], make([]origin, firstReg)...)
	clear(m.shared)
	return &Builder{
		Line: line,
		kernel: &Kernel{
			Target: target, Elem: elem, Line: line,
			Classes: []Class{NoReg: NoClass, Block: IntClass}, BlockBytes: ArgsOffset + 8*args,
		},
		memory: m,
	}
}

// Target returns the instruction set that the kernel is for.
func (b *Builder) Target() *Target { return b.kernel.Target }

// Elem returns the element type of the kernel's vectors.
func (b *Builder) Elem() Elem { return b.kernel.Elem }

// Lanes returns the number of elements in a vector.
func (b *Builder) Lanes() int { return b.kernel.Lanes() }

// VectorBytes returns the size of a vector in memory.
func (b *Builder) VectorBytes() int { return b.Lanes() * b.Elem().Size() }

// Reserve sets aside private memory, as [Kernel.Reserve] does.
func (b *Builder) Reserve(bytes int) Addr { return b.kernel.Reserve(bytes) }

// Finish returns the kernel, without the instructions that nothing needs. The builder must not be used afterwards.
func (b *Builder) Finish() *Kernel {
	b.kernel.Code = b.tidy(b.nest[0].code)
	if len(b.regs) <= mostKept {
		memories.Put(b.memory)
	}
	b.memory = nil
	return b.kernel
}

// emit adds an instruction and returns its result, if it has one.
func (b *Builder) emit(in Instr) Reg {
	level := len(b.nest) - 1
	if !in.Op.Pure() {
		return b.define(in, level)
	}
	top := &b.nest[level]
	lifted := top.floor
	for _, r := range in.Args {
		if b.regs[r].variable {
			return b.define(in, level)
		}
		lifted = max(lifted, b.regs[r].level)
	}
	key := sharedKey{in.Imm, in.Args, in.Mem.Disp, top.scope, int32(in.Op)<<8 | int32(in.Cond)}
	if r, ok := b.shared[key]; ok && b.visible(r) {
		return r
	}
	for lifted < level && b.nest[lifted+1].depth == b.nest[lifted].depth {
		lifted++ // leaving a branch saves nothing, unless that is the way out of a loop
	}
	r := b.define(in, lifted)
	b.shared[key] = r
	return r
}

func (b *Builder) visible(r Reg) bool {
	o := b.regs[r]
	return o.level < len(b.nest) && b.nest[o.level].id == o.region
}

func (b *Builder) define(in Instr, level int) Reg {
	if class := ops[in.Op].result; class != NoClass {
		in.Dst = b.kernel.NewReg(class)
		b.regs = append(b.regs, origin{level: level, region: b.nest[level].id, constant: in.Op == Const, bits: uint64(in.Imm)})
	}
	b.place(in, level)
	return in.Dst
}

func (b *Builder) place(in Instr, level int) {
	r := &b.nest[level]
	in.Line, in.Depth, in.Cold = b.Line, r.depth, r.cold
	r.code = append(r.code, in)
}

// variable returns a new variable that starts as a copy of from.
func (b *Builder) variable(from Reg) Reg {
	r := b.kernel.NewReg(b.kernel.Classes[from])
	b.regs = append(b.regs, origin{variable: true})
	b.assign(r, from)
	return r
}

func (b *Builder) assign(variable, from Reg) {
	if !b.regs[variable].variable {
		panic("vir: assignment to a register that is not a variable")
	}
	if variable != from {
		b.place(Instr{Op: Move, Dst: variable, Args: [3]Reg{from}}, len(b.nest)-1)
	}
}

// within runs body in a new region, which adjust may alter first.
func (b *Builder) within(adjust func(*region), body func()) {
	level := len(b.nest)
	inner := b.nest[level-1]
	inner.code = nil
	if level < cap(b.nest) {
		inner.code = b.nest[:level+1][level].code[:0] // reuse the memory of the last region at this level
	}
	b.serial++
	inner.id = b.serial
	adjust(&inner)
	b.nest = append(b.nest, inner)
	body()
	b.nest[level-1].code = append(b.nest[level-1].code, b.nest[level].code...)
	b.nest = b.nest[:level]
}
