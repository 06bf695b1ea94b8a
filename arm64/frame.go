package arm64

import (
	"github.com/twitchyliquid64/golang-asm/obj"
	a64 "github.com/twitchyliquid64/golang-asm/obj/arm64"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/marks"
)

// The frame holds the return address alone, since spills go to the block. Package marks draws it.
const (
	frameSize = 16
	savedFP   = -8
	argument  = 8 // from the caller's stack pointer
)

func onStack(offset int32) obj.Addr { return address(vir.Addr{Base: a64.REGSP, Disp: offset}) }

var fuelWord = address(vir.Addr{Base: blockRegister, Disp: vir.FuelOffset})

func (e *emitter) prologue() {
	e.Emit(a64.AMOVD, onStack(argument), reg(blockRegister))
	e.SetText("MOVD block+0(FP), %s", obj.Rconv(blockRegister))
	e.Emit(a64.AMOVD, reg(a64.REGLINK), onStack(-frameSize))
	e.Emit(a64.ASUB, imm(frameSize), reg(a64.REGSP))
	e.Mark(marks.PrologueDecdRSP)
	e.Emit(a64.AMOVD, reg(a64.REGFP), onStack(savedFP))
	e.Mark(marks.PrologueSavedRegs)
	e.emitALU(a64.ASUB, imm(-savedFP), a64.REGSP, a64.REGFP)
	e.Mark(marks.PrologueEnd)

	pool := e.Pool.At(0)
	pool.Type = obj.TYPE_ADDR
	e.loadPool = e.Emit(a64.AMOVD, pool, reg(poolRegister))
	e.loadFuel = e.Emit(a64.AMOVD, fuelWord, reg(fuelRegister))
}

func (e *emitter) epilogue() {
	if !e.usesPool {
		obj.Nopout(e.loadPool)
	}
	if e.usesFuel {
		e.Emit(a64.AMOVD, reg(fuelRegister), fuelWord)
	} else {
		obj.Nopout(e.loadFuel)
	}
	e.Mark(marks.EpilogueStart)
	e.Emit(a64.AMOVD, onStack(savedFP), reg(a64.REGFP))
	e.Emit(a64.AADD, imm(frameSize), reg(a64.REGSP))
	e.Mark(marks.EpilogueIncdRSP)
	e.Emit(obj.ARET).To = reg(a64.REGLINK)
	e.SetText("RET")
	e.Mark(marks.EpilogueEnd)
}
