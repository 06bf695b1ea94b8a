package vir

import (
	"fmt"
	"strings"
)

// String lists the kernel, an instruction a line, indented by loop depth.
func (k *Kernel) String() string {
	var text strings.Builder
	for i := range k.Code {
		in := &k.Code[i]
		text.WriteString(strings.Repeat("  ", int(in.Depth)) + k.Format(in) + "\n")
	}
	return text.String()
}

// Format returns the text of one instruction.
func (k *Kernel) Format(in *Instr) string {
	if in.Op == Bind {
		return fmt.Sprintf("L%d:", in.Label)
	}
	var operands []string
	if in.Mem.Base != NoReg {
		operands = append(operands, k.formatAddr(in.Mem))
	}
	for _, r := range in.Args {
		if r != NoReg {
			operands = append(operands, k.formatReg(r))
		}
	}
	switch {
	case in.Op == Const:
		operands = append(operands, fmt.Sprintf("%#x (%g)", uint64(in.Imm), k.Elem.ValueOf(uint64(in.Imm))))
	case in.Imm != 0 || ops[in.Op].traits&immediate != 0 || in.Op == Branch && in.Args[1] == NoReg:
		operands = append(operands, fmt.Sprint(in.Imm))
	}
	separator := ", "
	if in.Op == Compare || in.Op == Branch {
		separator = " " + in.Cond.String() + " "
	}
	text := strings.TrimSpace(in.Op.String() + " " + strings.Join(operands, separator))
	if in.Op.Jumps() {
		text += fmt.Sprintf(" -> L%d", in.Label)
	}
	if in.Dst != NoReg {
		text = k.formatReg(in.Dst) + " = " + text
	}
	return text
}

func (k *Kernel) formatReg(r Reg) string {
	if r == Block {
		return "block"
	}
	return fmt.Sprintf("%c%d", "?ivm"[k.Classes[r]], r)
}

func (k *Kernel) formatAddr(addr Addr) string {
	text := "[" + k.formatReg(addr.Base)
	if addr.Index != NoReg {
		text += "+" + k.formatReg(addr.Index)
	}
	if addr.Disp != 0 {
		text += fmt.Sprintf("%+d", addr.Disp)
	}
	return text + "]"
}
