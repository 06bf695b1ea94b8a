// Package vir is the vector IR, the last form of a kernel before machine code. Lowering writes it through a [Builder],
// and the back ends take the resulting [Kernel]. Loops, tails, reductions and maths functions are all written in it,
// once for every instruction set.
//
// A kernel is a flat list of instructions over virtual registers. All its vectors have lanes of one width, which
// each operation reads as floats or as integers. There is no scalar floating point: a scalar is a vector with the same
// value in each lane. Addresses are plain integers.
//
// Most registers are set once. A variable is set again, as loop counters and accumulators are. Control flow nests,
// so a register is live from its first definition to its last use, and through the whole of any loop that uses it
// and starts after that definition.
package vir

// Elem is the float type that fills a lane of a kernel's vectors.
type Elem uint8

// The element types.
const (
	F32 Elem = iota
	F64
)

// Size returns the bytes in one element.
func (e Elem) Size() int { return 4 << e }

func (e Elem) String() string { return [...]string{"f32", "f64"}[e] }

// Class is the kind of value that a register holds.
type Class uint8

// The register classes.
const (
	NoClass   Class = iota
	IntClass        // a signed 64-bit integer, or an address
	VecClass        // one element in each lane
	MaskClass       // one truth value in each lane; all ones or all zeros where it lives in a vector register
)

// Reg is a virtual register.
type Reg int32

const (
	// NoReg marks an operand that is absent.
	NoReg Reg = iota
	// Block holds the address of the kernel's block: its control words, its arguments, then its private memory.
	// The block may move while a kernel has yielded, so Block serves only as the base of an address.
	Block
	firstReg
)

// The control words that begin a block, by byte offset.
const (
	FuelOffset   = 0  // the work left before the kernel must yield, in estimated cycles
	ResumeOffset = 8  // zero, unless the kernel has yielded and must be called again
	ArgsOffset   = 16 // the first argument; each takes eight bytes
)

// BlockAlign is the alignment at which a block's private memory is fastest.
const BlockAlign = 64

// Label is the target of a branch. Labels count from 1.
type Label int32

// Addr is the address Base + Index + Disp, in bytes. Index may be absent. No alignment is assumed.
type Addr struct {
	Base, Index Reg
	Disp        int32
}

// Instr is one instruction. Which fields count depends on Op.
type Instr struct {
	Op    Op
	Cond  Cond
	Depth uint8 // how many loops enclose it
	Cold  bool  // it rarely runs, whatever its depth
	Line  int32 // the line of the plan that it works for
	Dst   Reg
	Args  [3]Reg
	Mem   Addr
	Label Label
	Imm   int64
}

// Uses returns the operands that the instruction reads, some of which may be [NoReg].
func (in *Instr) Uses() [5]*Reg {
	return [5]*Reg{&in.Args[0], &in.Args[1], &in.Args[2], &in.Mem.Base, &in.Mem.Index}
}

// Kernel is a leaf function that takes the address of its block. It returns at the end of its code.
type Kernel struct {
	Target  *Target
	Elem    Elem
	Line    int32 // the line that the prologue and the epilogue belong to
	Code    []Instr
	Classes []Class    // by register
	Labels  int        // the highest label
	Tables  [][]uint64 // constant arrays, as the bits of their elements
	// BlockBytes is how much of the block the code uses. Spill slots go after it.
	BlockBytes int
}

// Lanes returns the number of elements in a vector.
func (k *Kernel) Lanes() int { return k.Target.Lanes(k.Elem) }

// NewReg adds a register.
func (k *Kernel) NewReg(class Class) Reg {
	k.Classes = append(k.Classes, class)
	return Reg(len(k.Classes) - 1)
}

// NewLabel adds a label.
func (k *Kernel) NewLabel() Label {
	k.Labels++
	return Label(k.Labels)
}

// Reserve sets aside private memory in the block. The size must be a power of two or a multiple of [BlockAlign].
func (k *Kernel) Reserve(bytes int) Addr {
	align := min(bytes, BlockAlign)
	offset := (k.BlockBytes + align - 1) / align * align
	k.BlockBytes = offset + bytes
	return Addr{Base: Block, Disp: int32(offset)}
}
