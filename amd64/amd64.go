// Package amd64 is the back end for AVX2 or AVX-512. It takes a kernel of the vector IR, allocates registers, selects
// instructions and returns machine code, on any host.
//
// All that it exports is for opcc alone, and may change in any release. Other programs use package compiler or package
// jit.
//
// AVX2 code needs AVX2, FMA and F16C, which is older than both. AVX-512 code needs the F, DQ, BW and VL subsets.
// Products of bytes have a second version for AVX-VNNI or AVX-512 VNNI.
package amd64

import (
	"encoding/binary"
	"fmt"

	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"

	"github.com/opcc/opcc/internal/backend/asm"
	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/marks"
)

var arch = &asm.Arch{
	Name: marks.AMD64, Link: &x86.Linkamd64, FrameSize: frameSize, Relocate: relocate,
	Suffixes: map[uint8]string{broadcasting: ".BCST", zeroing: ".Z"},
}

// emitter selects the instructions of one kernel.
type emitter struct {
	*asm.Assembler
	elem  vir.Elem
	width int  // of a vector, in bytes
	evex  bool // AVX-512
	forms *forms

	flagsOf    vir.Reg // the register that the sign and zero flags describe, if any
	needsFence bool    // there is a non-temporal store
}

// Assemble returns the machine code of a kernel for AVX2 or AVX-512, with its listing if that is asked for.
func Assemble(k *vir.Kernel, listing bool) (*object.Kernel, error) {
	family := k.Target.Family()
	if family != vir.AVX2 && family != vir.AVX512 {
		return nil, fmt.Errorf("amd64: cannot assemble for %s", k.Target.Name)
	}
	e := &emitter{elem: k.Elem, width: k.Target.VectorBytes, evex: family == vir.AVX512, forms: &avx2Forms}
	if e.evex {
		e.forms = &avx512Forms
	}
	program := regalloc.Allocate(k, e.machine())
	defer program.Release()
	e.Assembler = asm.New(arch, k, program, listing)
	e.prologue()
	for i := range program.Code {
		e.instruction(&program.Code[i])
	}
	e.Line = k.Line
	e.epilogue()
	return e.Finish()
}

func (e *emitter) instruction(in *regalloc.Instr) {
	flagsOf := e.flagsOf
	e.Line, e.flagsOf = in.Line, vir.NoReg
	switch {
	case in.Op.IsControl():
		e.control(in, flagsOf)
	case isInt(in.Dst), in.Op == vir.IntStore:
		e.integer(in)
	case in.Op.Reads(), in.Op.Writes():
		e.memory(in)
	default:
		e.vector(in)
	}
}

func (e *emitter) unsupported(in *regalloc.Instr) { e.Errorf("there is no instruction for %s", in.Op) }

// relocate fills in a RIP-relative displacement to the constant pool.
func relocate(code []byte, r *obj.Reloc, poolOffset int) {
	binary.LittleEndian.PutUint32(code[r.Off:], uint32(int64(poolOffset)+r.Add-int64(r.Off)-int64(r.Siz)))
}
