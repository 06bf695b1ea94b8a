// Package arm64 is the back end for NEON. It takes a kernel of the vector IR, allocates registers, selects instructions
// and returns machine code, on any host. The code needs ARMv8.0 alone. Products of bytes have a second
// version for the dot product extension.
//
// All that it exports is for opcc alone, and may change in any release. Other programs use package compiler or package
// jit.
//
// golang-asm lays out the function and encodes its integer instructions and branches. Like Go's assembler, it has
// almost no vector floating point, so vector instructions come from a table of ours, as WORDs.
package arm64

import (
	"encoding/binary"
	"fmt"

	"github.com/twitchyliquid64/golang-asm/obj"
	a64 "github.com/twitchyliquid64/golang-asm/obj/arm64"
	"github.com/twitchyliquid64/golang-asm/objabi"

	"github.com/opcc/opcc/internal/backend/asm"
	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/marks"
)

var arch = &asm.Arch{Name: marks.ARM64, Link: &a64.Linkarm64, FrameSize: frameSize, Relocate: relocate}

// emitter selects the instructions of one kernel.
type emitter struct {
	*asm.Assembler
	elem vir.Elem

	pointer            vir.Addr  // the address that pointerRegister holds, if any
	loadPool, loadFuel *obj.Prog // at the entry, in case the body needs them
	usesPool, usesFuel bool
}

// Assemble returns the machine code of a kernel for NEON, with its listing if that is asked for.
func Assemble(k *vir.Kernel, listing bool) (*object.Kernel, error) {
	if k.Target.Family() != vir.NEON {
		return nil, fmt.Errorf("arm64: cannot assemble for %s", k.Target.Name)
	}
	program := regalloc.Allocate(k, machine)
	defer program.Release()
	e := &emitter{Assembler: asm.New(arch, k, program, listing), elem: k.Elem}
	e.prologue()
	for code := program.Code; len(code) > 0; code = code[1:] {
		e.instruction(&code[0], code[1:])
	}
	e.Line = k.Line
	e.epilogue()
	kernel, err := e.Finish()
	if err == nil && e.usesPool && kernel.PoolOffset >= poolReach {
		return nil, fmt.Errorf("arm64: %d bytes of code put the constants out of reach", len(kernel.Code))
	}
	return kernel, err
}

// instruction emits in. It may do the work of some that follow too, and then blanks them.
func (e *emitter) instruction(in *regalloc.Instr, following []regalloc.Instr) {
	e.Line = in.Line
	switch {
	case in.Op == vir.Invalid:
	case in.Op.IsControl():
		e.control(in)
	case isInt(in.Dst), in.Op == vir.IntStore:
		e.integer(in)
	case in.Op.Reads(), in.Op.Writes():
		e.memory(in, following)
	default:
		e.vector(in)
	}
	if in.Op == vir.Bind || in.Dst != vir.NoReg && (in.Dst == e.pointer.Base || in.Dst == e.pointer.Index) {
		e.pointer = vir.Addr{}
	}
}

func (e *emitter) unsupported(in *regalloc.Instr) { e.Errorf("there is no instruction for %s", in.Op) }

// poolReach is how far the two instructions of relocate can point.
const poolReach = 1 << 24

// relocate fills in the ADRP and ADD that load the pool's address. ADRP would tie the code to its place in a page,
// so it becomes an ADR of the distance's low bits, and the ADD takes the high ones.
func relocate(code []byte, r *obj.Reloc, poolOffset int) {
	if r.Type != objabi.R_ADDRARM64 {
		return // golang-asm notes RET as an indirect call
	}
	const adr, addHigh, rd = 0x10000000, 0x91400000, poolRegister - a64.REG_R0
	distance := uint32(int64(poolOffset) + r.Add - int64(r.Off))
	binary.LittleEndian.PutUint32(code[r.Off:], adr|distance&0xfff>>2<<5|rd)
	binary.LittleEndian.PutUint32(code[r.Off+4:], addHigh|distance>>12<<10|rd<<5|rd)
}
