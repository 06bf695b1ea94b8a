package vir

// eliminateDeadCode returns a copy of the code without the instructions whose results are never read, and with its
// moves coalesced.
func (b *Builder) eliminateDeadCode(code []Instr) []Instr {
	for i := range code {
		for _, r := range code[i].Uses() {
			b.regs[*r].uses++
		}
	}
	left := len(code)
	for i := len(code) - 1; i >= 0; i-- {
		if in := &code[i]; in.Dst != NoReg && b.regs[in.Dst].uses == 0 && !in.Op.Writes() {
			for _, r := range in.Uses() {
				b.regs[*r].uses--
			}
			in.Op = Invalid
			left--
		}
	}
	return b.coalesceMoves(code, make([]Instr, 0, left))
}

// coalesceMoves appends the code to out, turning "t = x; v = t" into "v = x" where t has no other use, both are in one
// basic block, and v is not touched in between.
func (b *Builder) coalesceMoves(code, out []Instr) []Instr {
	blockStart := int32(0)
	for i := range code {
		in, here := &code[i], int32(len(out)+1)
		if in.Op == Invalid {
			continue
		}
		if in.Op == Bind || in.Op.Jumps() {
			blockStart = here
		}
		from, to := &b.regs[in.Args[0]], &b.regs[in.Dst]
		if at := from.definedAt; in.Op == Move && !from.variable && from.uses == 1 && at > blockStart && to.touchedAt <= at {
			out[at-1].Dst, to.touchedAt = in.Dst, here
			continue
		}
		for _, r := range in.Uses() {
			b.regs[*r].touchedAt = here
		}
		to.definedAt, to.touchedAt = here, here
		out = append(out, *in)
	}
	return out
}
