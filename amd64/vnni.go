package amd64

import (
	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"

	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

// dotBytes emits VPDPBUSD. Neither golang-asm nor Go's assembler has the VEX form of AVX-VNNI, so that is written as
// bytes, for operands in registers: VEX.256.66.0F38.W0 50 /r.
func (e *emitter) dotBytes(in *regalloc.Instr, as obj.As, dst obj.Addr) {
	if e.evex {
		e.emitFolded(in, as, e.arg(in, 1), e.arg(in, 0), dst)
		return
	}
	number := func(r vir.Reg) uint32 { return uint32(r - x86.REG_X0) }
	sum, unsigned, signed := number(in.Dst), number(in.Args[0]), number(in.Args[1])
	const vex, map0F38, noIndex, wideWith66, opcode, direct = 0xc4, 0x02, 0x40, 0x05, 0x50, 0xc0
	second, third := ^sum&8<<4|noIndex|^signed&8<<2|map0F38, ^unsigned&15<<3|wideWith66
	word, modRM := vex|second<<8|third<<16|opcode<<24, direct|sum&7<<3|signed&7
	e.Emit(x86.ALONG, imm(int64(word)))
	e.SetText("LONG $%#08x // {vex} VPDPBUSD Y%d, Y%d, Y%d", word, signed, unsigned, sum)
	e.Emit(x86.ABYTE, imm(int64(modRM)))
}
