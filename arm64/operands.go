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

// emitALU emits dst = a op b, or with no dst a comparison.
func (e *emitter) emitALU(as obj.As, b obj.Addr, a, dst vir.Reg) {
	p := e.Emit(as, b)
	if p.Reg = int16(a); dst != vir.NoReg {
		p.To = reg(dst)
	}
}

// tryWord emits a form, unless its immediate does not fit.
func (e *emitter) tryWord(f *form, o operands) bool {
	word, fits := f.encode(e.elem, o)
	if !fits {
		return false
	}
	e.Emit(a64.AWORD).To = imm(int64(word))
	if e.Listing {
		e.SetText("WORD $0x%08x // %s", word, f.text(e.elem, o))
	}
	return true
}

func (e *emitter) emitWord(f *form, o operands) {
	if !e.tryWord(f, o) {
		e.Errorf("%q cannot take %d", f.syntax, o.imm)
	}
}

// inPool returns the address of a constant.
func (e *emitter) inPool(offset int) vir.Addr {
	e.usesPool = true
	return vir.Addr{Base: poolRegister, Disp: int32(offset)}
}

// legalize returns the same address in a mode that an instruction has: a base and an index, or a base and a
// displacement that one of the fields holds.
func (e *emitter) legalize(addr vir.Addr, fields ...field) vir.Addr {
	if addr.Disp == 0 {
		return addr
	}
	return e.legalizeOffset(addr, fields...)
}

// legalizeOffset returns the same address with no index, and with no displacement unless one of the fields holds it.
func (e *emitter) legalizeOffset(addr vir.Addr, fields ...field) vir.Addr {
	if addr.Index == vir.NoReg && offsetFits(int64(addr.Disp), fields) {
		return addr
	}
	further := int64(addr.Disp) - int64(e.pointer.Disp)
	if addr.Base == e.pointer.Base && addr.Index == e.pointer.Index && offsetFits(further, fields) {
		return vir.Addr{Base: pointerRegister, Disp: int32(further)}
	}
	rest := vir.Addr{Base: pointerRegister}
	if offsetFits(int64(addr.Disp), fields) {
		addr.Disp, rest.Disp = 0, addr.Disp
	}
	e.setPointer(addr)
	return rest
}

func offsetFits(disp int64, fields []field) bool {
	for _, f := range fields {
		if _, fits := f.encode(vir.F32, disp); fits {
			return true
		}
	}
	return disp == 0
}

// setPointer sets pointerRegister.
func (e *emitter) setPointer(at vir.Addr) {
	from := at.Base
	if at.Index != vir.NoReg {
		e.emitALU(a64.AADD, reg(at.Index), from, pointerRegister)
		from = pointerRegister
	}
	e.add(pointerRegister, from, int64(at.Disp))
	e.pointer = at
}
