// Package portable is the back end for processors without a native one. It takes a kernel of the vector IR, and
// interprets it ([Compile]) or prints it as plain Go ([Print]).
//
// The interpreter takes a kernel for any target and gives that target's bits, but for the sign and payload of a NaN
// that arithmetic makes. So it is also the reference in the tests of the native back ends.
package portable

import (
	"encoding/binary"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// Code is a kernel that is ready to interpret. It is safe for concurrent use on different blocks.
type Code struct {
	// BlockBytes is the size of the block. The registers live there, so every run uses private memory.
	BlockBytes int

	elem        vir.Elem
	lanes       int
	steps       []step
	tables      [][]byte // keeps alive what the steps hold the addresses of
	zero, block slot
}

// slot is the offset in the block of an integer register, or of one lane of a vector or a mask.
type slot int32

// step is an instruction on one lane. An absent operand reads as zero, so b + imm is an integer's second operand,
// and a + b + imm an address. A store takes its value from dst.
type step struct {
	op        vir.Op
	cond      vir.Cond
	dst, a, b slot
	c         slot // for a jump, the step to go to; for an integer in memory, its width
	imm       int64
}

// compiler splits each instruction into a step for each lane.
type compiler struct {
	Code
	kernel  *vir.Kernel
	slots   []slot // by register
	scratch slot   // one vector that no register owns
}

// Compile prepares a kernel for the interpreter.
func Compile(k *vir.Kernel) *Code {
	c := &compiler{kernel: k, slots: make([]slot, len(k.Classes))}
	c.Code = Code{BlockBytes: k.BlockBytes, elem: k.Elem, lanes: k.Lanes(), steps: make([]step, 0, len(k.Code)*k.Lanes())}
	for r, class := range k.Classes {
		c.slots[r] = c.reserve(class)
	}
	c.zero, c.block, c.scratch = c.slots[vir.NoReg], c.slots[vir.Block], c.reserve(vir.VecClass)
	for _, table := range k.Tables {
		c.tables = append(c.tables, pack(table, k.Elem))
	}
	labels := make([]slot, k.Labels+1)
	for i := range k.Code {
		if in := &k.Code[i]; in.Op == vir.Bind {
			labels[in.Label] = slot(len(c.steps))
		} else {
			c.instruction(in)
		}
	}
	for i := range c.steps {
		if s := &c.steps[i]; s.op.Jumps() {
			s.c = labels[s.c]
		}
	}
	code := c.Code
	return &code
}

func (c *compiler) reserve(class vir.Class) slot {
	const word = 8
	size := word
	if class == vir.VecClass || class == vir.MaskClass {
		size = max(word, c.lanes*c.elem.Size())
	}
	at := (c.BlockBytes + word - 1) &^ (word - 1)
	c.BlockBytes = at + size
	return slot(at)
}

func pack(elements []uint64, elem vir.Elem) []byte {
	table := make([]byte, 0, 8*len(elements))
	for _, bits := range elements {
		if elem == vir.F32 {
			table = binary.NativeEndian.AppendUint32(table, uint32(bits))
		} else {
			table = binary.NativeEndian.AppendUint64(table, bits)
		}
	}
	return table
}

func (c *compiler) emit(s step) { c.steps = append(c.steps, s) }

func (c *compiler) isVector(r vir.Reg) bool { return c.kernel.Classes[r] > vir.IntClass }

// lane returns lane i of a register. An integer is the same in each lane.
func (c *compiler) lane(r vir.Reg, i int) slot {
	if !c.isVector(r) {
		return c.slots[r]
	}
	return c.slots[r] + slot(i*c.elem.Size())
}

// step returns an instruction's work on lane i, as if it were lane-wise.
func (c *compiler) step(in *vir.Instr, i int) step {
	return step{in.Op, in.Cond, c.lane(in.Dst, i), c.lane(in.Args[0], i), c.lane(in.Args[1], i), c.lane(in.Args[2], i), in.Imm}
}

func (c *compiler) instruction(in *vir.Instr) {
	s := c.step(in, 0)
	switch {
	case in.Op.Reads() || in.Op.Writes():
		c.access(in)
	case in.Op.Jumps():
		s.c = slot(in.Label)
		for i := 1; in.Op == vir.BranchNone && i < c.lanes; i++ {
			c.emit(step{op: vir.Or, dst: c.scratch, a: s.a, b: c.lane(in.Args[0], i)})
			s.a = c.scratch
		}
		c.emit(s)
	case in.Op == vir.TableAddr:
		c.emit(step{op: vir.IntConst, dst: s.dst, imm: int64(rt.Address(c.tables[in.Imm]))})
	case c.isVector(in.Dst):
		c.vector(in)
	case in.Op == vir.Move:
		c.emit(step{op: vir.IntAdd, dst: s.dst, a: s.a, b: c.zero})
	default:
		c.emit(s)
	}
}

func (c *compiler) vector(in *vir.Instr) {
	// A cross-lane operation whose result overwrites an operand goes through the scratch vector.
	aliased := false
	switch in.Op {
	case vir.MulAddLane, vir.DotLane:
		aliased = in.Dst == in.Args[1]
	case vir.Lookup, vir.UnzipLanes, vir.UnzipBlocks:
		aliased = in.Dst == in.Args[0] || in.Dst == in.Args[1] || in.Dst == in.Args[2]
	}
	for i := range c.lanes {
		s := c.vectorStep(in, i)
		if aliased {
			s.dst += c.scratch - c.slots[in.Dst]
		}
		c.emit(s)
	}
	for i := 0; aliased && i < c.lanes; i++ {
		c.emit(step{op: vir.Move, dst: c.lane(in.Dst, i), a: c.scratch + slot(i*c.elem.Size())})
	}
}

func (c *compiler) vectorStep(in *vir.Instr, i int) step {
	s := c.step(in, i)
	run := 16 / c.elem.Size() // the lanes in 16 bytes
	switch in.Op {
	case vir.TableVec:
		s.op, s.imm = vir.Const, int64(c.kernel.Tables[in.Imm][i])
	case vir.MulAddLane:
		s.op, s.b = vir.MulAdd, c.lane(in.Args[1], int(in.Imm))
	case vir.DotLane:
		s.b = c.lane(in.Args[1], int(in.Imm))
	case vir.Lookup:
		s.b, s.c = c.slots[in.Args[1]], c.slots[in.Args[2]]
	case vir.UnzipLanes:
		from := i%run*2 + int(in.Imm)
		s.op, s.a = vir.Move, c.lane(in.Args[from/run], i-i%run+from%run)
	case vir.UnzipBlocks:
		from := (i/run*2+int(in.Imm))*run + i%run
		s.op, s.a = vir.Move, c.lane(in.Args[from/c.lanes], from%c.lanes)
	}
	return s
}

func (c *compiler) access(in *vir.Instr) {
	value := in.Dst
	if in.Op.Writes() {
		value = in.Args[0]
	}
	op, lanes, stride := in.Op, c.lanes, c.elem.Size()
	switch in.Op {
	case vir.Prefetch, vir.PrefetchFar:
		return
	case vir.IntArg:
		op, lanes = vir.IntLoad, 1
	case vir.IntLoad, vir.IntStore:
		lanes = 1
	case vir.ScalarArg, vir.Broadcast:
		op, stride = vir.Load, 0
	case vir.StoreNonTemporal:
		op = vir.Store
	case vir.StoreFirst:
		op, lanes = vir.Store, 1
	case vir.LoadWiden, vir.StoreNarrow:
		stride = vir.F32.Size()
	case vir.LoadSigned, vir.LoadUnsigned, vir.StoreUnsigned:
		stride = int(in.Imm)
	case vir.LoadHalf, vir.StoreHalf:
		stride = 2
	}
	for i := range lanes {
		s := step{op: op, dst: c.lane(value, i), a: c.slots[in.Mem.Base], b: c.slots[in.Mem.Index], imm: int64(in.Mem.Disp) + int64(i*stride)}
		switch op {
		case vir.IntLoad, vir.IntStore, vir.LoadSigned, vir.LoadUnsigned, vir.StoreUnsigned:
			s.c = slot(in.Imm)
		case vir.LoadPartial, vir.StorePartial:
			s.c = c.laneActive(in, i)
		}
		c.emit(s)
	}
}

// laneActive returns a slot that says whether a partial access includes lane i.
func (c *compiler) laneActive(in *vir.Instr, i int) slot {
	if c.kernel.Target.MaskedMemory {
		return c.lane(in.Args[1], i)
	}
	c.emit(step{op: isPositive, dst: c.scratch, a: c.slots[in.Args[1]], imm: in.Imm - int64(i)})
	return c.scratch
}
