package arm64

import (
	"github.com/twitchyliquid64/golang-asm/obj"
	a64 "github.com/twitchyliquid64/golang-asm/obj/arm64"

	"github.com/opcc/opcc/internal/ir/vir"
)

const vectorBytes = 16

func imm(value int64) obj.Addr { return obj.Addr{Type: obj.TYPE_CONST, Offset: value} }

func reg(r vir.Reg) obj.Addr { return obj.Addr{Type: obj.TYPE_REG, Reg: int16(r)} }

func address(addr vir.Addr) obj.Addr {
	return obj.Addr{Type: obj.TYPE_MEM, Reg: int16(addr.Base), Index: int16(addr.Index), Offset: int64(addr.Disp)}
}

// compute emits dst = a op b, or with no dst a comparison.
func (e *emitter) compute(as obj.As, b obj.Addr, a, dst vir.Reg) {
	p := e.Emit(as, b)
	if p.Reg = int16(a); dst != vir.NoReg {
		p.To = reg(dst)
	}
}

// try emits a form, unless its immediate does not fit.
func (e *emitter) try(f *form, o operands) bool {
	word, fits := f.encode(e.elem, o)
	if !fits {
		return false
	}
	e.Emit(a64.AWORD).To = imm(int64(word))
	if e.Listing {
		e.Spell("WORD $0x%08x // %s", word, f.text(e.elem, o))
	}
	return true
}

func (e *emitter) word(f *form, o operands) {
	if !e.try(f, o) {
		e.Errorf("%q cannot take %d", f.syntax, o.imm)
	}
}

// inPool returns the address of a constant.
func (e *emitter) inPool(offset int) vir.Addr {
	e.usesPool = true
	return vir.Addr{Base: poolRegister, Disp: int32(offset)}
}

// reach returns the same address in a mode that an instruction has: a base and an index, or a base and a
// displacement that one of the fields holds.
func (e *emitter) reach(addr vir.Addr, fields ...field) vir.Addr {
	if addr.Disp == 0 {
		return addr
	}
	return e.displaced(addr, fields...)
}

// displaced returns the same address with no index, and with no displacement unless one of the fields holds it.
func (e *emitter) displaced(addr vir.Addr, fields ...field) vir.Addr {
	if addr.Index == vir.NoReg && holds(int64(addr.Disp), fields) {
		return addr
	}
	further := int64(addr.Disp) - int64(e.pointer.Disp)
	if addr.Base == e.pointer.Base && addr.Index == e.pointer.Index && holds(further, fields) {
		return vir.Addr{Base: pointerRegister, Disp: int32(further)}
	}
	rest := vir.Addr{Base: pointerRegister}
	if holds(int64(addr.Disp), fields) {
		addr.Disp, rest.Disp = 0, addr.Disp
	}
	e.point(addr)
	return rest
}

func holds(disp int64, fields []field) bool {
	for _, f := range fields {
		if _, fits := f.place(vir.F32, disp); fits {
			return true
		}
	}
	return disp == 0
}

// point sets pointerRegister.
func (e *emitter) point(at vir.Addr) {
	from := at.Base
	if at.Index != vir.NoReg {
		e.compute(a64.AADD, reg(at.Index), from, pointerRegister)
		from = pointerRegister
	}
	e.add(pointerRegister, from, int64(at.Disp))
	e.pointer = at
}
