package amd64

import (
	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"

	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

// The widths of vector registers, in bytes.
const (
	xmmBytes = 16
	ymmBytes = 32
	zmmBytes = 64
)

// The suffixes of AVX-512 instructions.
var broadcasting, zeroing = suffix("BCST"), suffix("Z")

func suffix(name string) uint8 {
	var p obj.Prog
	if err := x86.ParseSuffix(&p, name); err != nil {
		panic(err)
	}
	return p.Scond
}

func imm(value int64) obj.Addr { return obj.Addr{Type: obj.TYPE_CONST, Offset: value} }

// reg returns an integer register, a mask register, or the lowest 16 bytes of a vector register.
func reg(r vir.Reg) obj.Addr { return obj.Addr{Type: obj.TYPE_REG, Reg: int16(r)} }

// lowReg returns the narrowest name of a vector register that covers so many bytes.
func lowReg(r vir.Reg, bytes int) obj.Addr {
	switch {
	case bytes > ymmBytes:
		r += x86.REG_Z0 - x86.REG_X0
	case bytes > xmmBytes:
		r += x86.REG_Y0 - x86.REG_X0
	}
	return reg(r)
}

// fullReg returns all of a register of any class.
func (e *emitter) fullReg(r vir.Reg) obj.Addr {
	if isInt(r) || isMask(r) {
		return reg(r)
	}
	return lowReg(r, e.width)
}

func address(addr vir.Addr) obj.Addr {
	mem := obj.Addr{Type: obj.TYPE_MEM, Reg: int16(addr.Base), Offset: int64(addr.Disp)}
	if addr.Index != vir.NoReg {
		mem.Index, mem.Scale = int16(addr.Index), 1
	}
	return mem
}

// poolConstant returns the memory of a value that fills a vector: one element on AVX-512, where any operand can broadcast.
func (e *emitter) poolConstant(bits int64) obj.Addr {
	if e.evex {
		return e.Pool.At(e.Pool.Splat(bits, 1))
	}
	return e.Pool.At(e.Pool.Splat(bits, e.width/e.elem.Size()))
}

func isFolded(in *regalloc.Instr, arg int) bool {
	return in.Folded.Op != vir.Invalid && int(in.Folded.Arg) == arg
}

// arg returns an operand: a register, memory or, if it is absent, the instruction's immediate.
func (e *emitter) arg(in *regalloc.Instr, arg int) obj.Addr {
	switch {
	case in.Args[arg] != vir.NoReg:
		return e.fullReg(in.Args[arg])
	case !isFolded(in, arg):
		return imm(in.Imm)
	case in.Folded.Op == vir.Const:
		return e.poolConstant(in.Folded.Imm)
	case in.Folded.Op == vir.TableVec:
		return e.Pool.At(e.Pool.Table(in.Folded.Imm))
	}
	return address(in.Mem)
}

// emitFolded emits the instruction that takes in's folded operand, if there is one.
func (e *emitter) emitFolded(in *regalloc.Instr, as obj.As, operands ...obj.Addr) {
	p := e.Emit(as, operands...)
	if op := in.Folded.Op; e.evex && (op == vir.Const || op == vir.Broadcast || op == vir.ScalarArg) {
		p.Scond = broadcasting
	}
}
