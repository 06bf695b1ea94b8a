package amd64

import (
	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/marks"
)

// The frame holds the caller's BP alone, since spills go to the block. Package marks draws it.
const (
	frameSize = 8
	savedBP   = frameSize - 8
	argument  = frameSize + 8 // past the return address
)

func onStack(offset int32) obj.Addr { return address(vir.Addr{Base: x86.REG_SP, Disp: offset}) }

func (e *emitter) prologue() {
	e.adjustSP(frameSize)
	e.Mark(marks.PrologueDecdRSP)
	e.Emit(x86.AMOVQ, reg(x86.REG_BP), onStack(savedBP))
	e.Mark(marks.PrologueSavedRegs)
	e.Emit(x86.ALEAQ, onStack(savedBP), reg(x86.REG_BP))
	e.Mark(marks.PrologueEnd)
	e.Emit(x86.AMOVQ, onStack(argument), reg(blockRegister))
	e.SetText("MOVQ block+0(FP), %s", obj.Rconv(blockRegister))
}

func (e *emitter) epilogue() {
	if e.needsFence {
		e.Emit(x86.ASFENCE)
	}
	e.Emit(x86.AVZEROUPPER)
	e.Mark(marks.EpilogueStart)
	e.Emit(x86.AMOVQ, onStack(savedBP), reg(x86.REG_BP))
	e.adjustSP(-frameSize)
	e.Mark(marks.EpilogueIncdRSP)
	e.Emit(obj.ARET)
	e.Mark(marks.EpilogueEnd)
}

// adjustSP moves SP in the one way that Go's assembler describes to the unwinder.
func (e *emitter) adjustSP(down int64) {
	e.Emit(x86.AADJSP, imm(down))
	e.SetText("ADJSP $%d", down)
}
