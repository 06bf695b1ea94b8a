package arm64

import (
	a64 "github.com/twitchyliquid64/golang-asm/obj/arm64"

	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

// Registers go by golang-asm's numbers. R18 and R28 to R30 belong to the system and to Go.
const (
	blockRegister   = a64.REG_R0
	pointerRegister = a64.REG_R17 // an address that fits no addressing mode; kept for the accesses that follow
	fuelRegister    = a64.REG_R25 // stands for the block's fuel word until the kernel returns
	poolRegister    = a64.REG_R26
	scratchRegister = a64.REG_R27 // lasts for one instruction of the IR
)

var machine = &regalloc.Machine{
	Block: blockRegister, Tied: tied,
	Files: [...][]vir.Reg{
		vir.IntClass:  append(regalloc.Consecutive(a64.REG_R1, 16), regalloc.Consecutive(a64.REG_R19, 6)...),
		vir.VecClass:  regalloc.Consecutive(a64.REG_V0, 32),
		vir.MaskClass: nil,
	},
}

func isInt(r vir.Reg) bool { return a64.REG_R0 <= r && r <= a64.REG_R30 }

func tied(in *vir.Instr) int {
	switch in.Op {
	case vir.MulAdd, vir.NegMulAdd, vir.MulAddLane, vir.DotSigned, vir.DotLane:
		return 2
	}
	return regalloc.Untied
}
