package vir

import "sync"

// Builder writes a kernel. As it goes it folds integer constants, eliminates common subexpressions, and hoists
// loop-invariant instructions, as far as the enclosing [Builder.Scope].
//
// A value may be used only inside the construct that it was made in. To carry one out, set a variable.
type Builder struct {
	// Line is the line of the plan that new instructions belong to.
	Line int32

	kernel *Kernel
	serial int32
	bounce Addr // see bounceBuffer
	*workspace
}

// workspace is a builder's working memory. It is pooled, so that compiling many kernels makes little garbage.
type workspace struct {
	nest []region  // the open constructs, the outermost first
	regs []regInfo // by register
	cse  map[cseKey]Reg
}

var workspaces = sync.Pool{New: func() any { return &workspace{nest: make([]region, 1), cse: map[cseKey]Reg{}} }}

// maxPooledRegs bounds the kernels whose workspace is pooled: every later builder would pay to clear a large map.
const maxPooledRegs = 1 << 13

// region is the code of one open construct. It is appended to its parent's when it closes, so whatever is hoisted into
// the parent meanwhile comes before it.
type region struct {
	code       []Instr
	id         int32
	hoistLimit int   // nothing is hoisted above this level of the nest
	scope      int32 // the id of the enclosing scope
	depth      uint8
	cold       bool
}

// regInfo records where a register was defined and, once [Builder.Finish] runs, how it is used.
type regInfo struct {
	level    int
	region   int32
	variable bool
	constant bool // a Const, of these bits
	bits     uint64

	uses                 int32
	definedAt, touchedAt int32 // the latest, in the final code; positions count from 1, so that 0 is never
}

// cseKey identifies a pure instruction, for common subexpression elimination.
type cseKey struct {
	imm   int64
	args  [3]Reg
	disp  int32
	scope int32
	kind  int32
}

// NewBuilder starts a kernel that takes the given number of arguments.
func NewBuilder(target *Target, elem Elem, args int, line int32) *Builder {
	m := workspaces.Get().(*workspace)
	m.nest[0], m.regs = region{code: m.nest[0].code[:0]}, append(m.regs[:0], make([]regInfo, firstReg)...)
	clear(m.cse)
	return &Builder{
		Line: line,
		kernel: &Kernel{
			Target: target, Elem: elem, Line: line,
			Classes: []Class{NoReg: NoClass, Block: IntClass}, BlockBytes: ArgsOffset + 8*args,
		},
		workspace: m,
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
	b.kernel.Code = b.eliminateDeadCode(b.nest[0].code)
	if len(b.regs) <= maxPooledRegs {
		workspaces.Put(b.workspace)
	}
	b.workspace = nil
	return b.kernel
}

// emit adds an instruction and returns its result, if it has one.
func (b *Builder) emit(in Instr) Reg {
	level := len(b.nest) - 1
	if !in.Op.Pure() {
		return b.define(in, level)
	}
	top := &b.nest[level]
	hoisted := top.hoistLimit
	for _, r := range in.Args {
		if b.regs[r].variable {
			return b.define(in, level)
		}
		hoisted = max(hoisted, b.regs[r].level)
	}
	key := cseKey{in.Imm, in.Args, in.Mem.Disp, top.scope, int32(in.Op)<<8 | int32(in.Cond)}
	if r, ok := b.cse[key]; ok && b.inScope(r) {
		return r
	}
	for hoisted < level && b.nest[hoisted+1].depth == b.nest[hoisted].depth {
		hoisted++ // hoist out of a branch only on the way out of a loop; otherwise it saves nothing
	}
	r := b.define(in, hoisted)
	b.cse[key] = r
	return r
}

func (b *Builder) inScope(r Reg) bool {
	o := b.regs[r]
	return o.level < len(b.nest) && b.nest[o.level].id == o.region
}

func (b *Builder) define(in Instr, level int) Reg {
	if class := ops[in.Op].result; class != NoClass {
		in.Dst = b.kernel.NewReg(class)
		b.regs = append(b.regs, regInfo{level: level, region: b.nest[level].id, constant: in.Op == Const, bits: uint64(in.Imm)})
	}
	b.appendAt(in, level)
	return in.Dst
}

func (b *Builder) appendAt(in Instr, level int) {
	r := &b.nest[level]
	in.Line, in.Depth, in.Cold = b.Line, r.depth, r.cold
	r.code = append(r.code, in)
}

// variable returns a new variable that starts as a copy of from.
func (b *Builder) variable(from Reg) Reg {
	r := b.kernel.NewReg(b.kernel.Classes[from])
	b.regs = append(b.regs, regInfo{variable: true})
	b.assign(r, from)
	return r
}

func (b *Builder) assign(variable, from Reg) {
	if !b.regs[variable].variable {
		panic("vir: assignment to a register that is not a variable")
	}
	if variable != from {
		b.appendAt(Instr{Op: Move, Dst: variable, Args: [3]Reg{from}}, len(b.nest)-1)
	}
}

// inRegion runs body in a new region, which adjust may alter first.
func (b *Builder) inRegion(adjust func(*region), body func()) {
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
