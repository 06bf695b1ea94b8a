// Package regalloc is the register allocator of the back ends. It takes a kernel of the vector IR and a [Machine], and
// returns a [Program] over physical registers, with its spills and with its cold code out of line.
//
// It is a linear scan with spilling decided beforehand. Control flow in the IR nests, so each live range is one
// interval of the code. A first pass spills values until the register pressure nowhere exceeds the registers, and the
// scan that assigns them then cannot fail. No register is reserved for spill code.
package regalloc

import (
	"iter"
	"slices"
	"sync"

	"github.com/opcc/opcc/internal/ir/vir"
)

// Machine describes the registers and the operand rules of a back end. The numbers that it gives its registers are
// its own, but none is zero.
type Machine struct {
	Block vir.Reg // holds the address of the block
	// Files lists the registers of each class, at most 32, the preferred first. Masks without a file of their own
	// share the vectors'.
	Files [classes][]vir.Reg

	// Adapt may rewrite an instruction before allocation; what it leaves unread is dropped. For an instruction
	// with no result it may ask for a spare vector register as Dst, which may be that of an operand read last here.
	Adapt func(in *vir.Instr, isZero func(vir.Reg) bool) (spare bool)
	// Tied returns the operand whose register the result must overwrite, or [Untied].
	Tied func(in *vir.Instr) int
	// Folds reports whether an operand may come straight from memory, in place of the given load or constant.
	// It is nil if none ever does.
	Folds func(in *vir.Instr, arg int, source vir.Op) bool
}

// Consecutive lists count registers, numbered from first.
func Consecutive(first vir.Reg, count int) []vir.Reg {
	registers := make([]vir.Reg, count)
	for i := range registers {
		registers[i] = first + vir.Reg(i)
	}
	return registers
}

// Untied says that a result may go to any register, including that of an operand which is read for the last time.
const Untied = -1

const classes = vir.MaskClass + 1

// Instr is an instruction over a machine's registers. It means what it does in the IR, except that:
//
//   - Load and Store also move a mask, if masks have a file of their own;
//   - Poll spends its fuel and goes to Label if the fuel is then negative;
//   - BranchNone with the Cond NotEqual goes to Label if some lane holds.
type Instr struct {
	vir.Instr
	Folded Operand
}

// Operand stands in for Args[Arg], which is then absent: it is what Op would yield from Imm and the instruction's Mem.
type Operand struct {
	Op  vir.Op // Invalid if no operand is folded
	Arg uint8
	Imm int64
}

// Program is the body of a kernel. It begins with the block's address in [Machine.Block], and leaves at its end.
type Program struct {
	Code       []Instr
	Labels     int // the highest label
	BlockBytes int // the size of the block, with all private memory
	UsedBytes  int // how much of that is touched if the kernel never yields
	workspace  *workspace
}

// Release lets a later allocation have the program's memory. The code must not be used afterwards.
func (p *Program) Release() {
	workspaces.Put(p.workspace)
	p.Code, p.workspace = nil, nil
}

// value is what is known of one virtual register.
type value struct {
	defs, uses       int32
	def              int32   // the index of the first definition
	end              point   // where it is last live
	nextEnding       vir.Reg // another value with the same end
	slot             int32   // its offset in the block, if it is spilled and stored
	cost             float64 // of spilling it
	file             vir.Class
	index            uint8 // in the file, of the register that it has or last had
	spilled          bool
	rematerializable bool // its definition can be repeated wherever it is needed
}

type allocator struct {
	*Machine
	kernel vir.Kernel // a copy, which takes the new labels and private memory
	*workspace
}

// workspace is an allocation's working memory. It is pooled, so that compiling many kernels makes little garbage.
type workspace struct {
	source []vir.Instr // a copy of the kernel's code
	code   []Instr
	output []Instr
	values []value   // by virtual register
	ending []vir.Reg // by point, the first of the values that end there
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// Allocate returns the kernel's code over the machine's registers. It leaves the kernel as it is.
func Allocate(k *vir.Kernel, m *Machine) *Program {
	a := &allocator{Machine: m, kernel: *k, workspace: workspaces.Get().(*workspace)}
	a.source, a.values = append(a.source[:0], k.Code...), slices.Grow(a.values[:0], len(k.Classes))
	for _, class := range k.Classes {
		a.newValue(class)
	}
	a.adapt(a.source)
	a.eliminateDeadCode(a.source)
	a.chainAccumulators(a.source)
	a.tieOperands(a.source)
	a.foldLoads()
	a.computeLiveRanges()
	a.spill()
	s := a.scan()
	p := &Program{UsedBytes: a.kernel.BlockBytes, workspace: a.workspace} // finish adds the slots that a yield saves registers in
	p.Code = s.finish()
	a.output = s.out
	p.Labels, p.BlockBytes = a.kernel.Labels, a.kernel.BlockBytes
	return p
}

// uses yields the operands that an instruction reads. That is quicker than ranging over [vir.Instr.Uses].
func uses(in *vir.Instr) iter.Seq[*vir.Reg] {
	return func(yield func(*vir.Reg) bool) {
		for i := range in.Args {
			if in.Args[i] != vir.NoReg && !yield(&in.Args[i]) {
				return
			}
		}
		if in.Mem.Base != vir.NoReg && yield(&in.Mem.Base) && in.Mem.Index != vir.NoReg {
			yield(&in.Mem.Index)
		}
	}
}

func (a *allocator) newValue(class vir.Class) vir.Reg {
	if class == vir.MaskClass && a.Files[class] == nil {
		class = vir.VecClass
	}
	a.values = append(a.values, value{file: class})
	return vir.Reg(len(a.values) - 1)
}
