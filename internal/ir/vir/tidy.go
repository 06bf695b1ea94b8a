package vir

// tidy drops the results that nothing reads, and writes a value that is only copied to a variable straight into it.
// It returns a copy of what is left.
func (b *Builder) tidy(code []Instr) []Instr {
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
	return b.forwardMoves(code, make([]Instr, 0, left))
}

// forwardMoves appends the code to tidied, but for the moves that it can do without.
func (b *Builder) forwardMoves(code, tidied []Instr) []Instr {
	straightSince := int32(0)
	for i := range code {
		in, here := &code[i], int32(len(tidied)+1)
		if in.Op == Invalid {
			continue
		}
		if in.Op == Bind || in.Op.Jumps() {
			straightSince = here
		}
		from, to := &b.regs[in.Args[0]], &b.regs[in.Dst]
		if at := from.definedAt; in.Op == Move && !from.variable && from.uses == 1 && at > straightSince && to.touchedAt <= at {
			tidied[at-1].Dst, to.touchedAt = in.Dst, here
			continue
		}
		for _, r := range in.Uses() {
			b.regs[*r].touchedAt = here
		}
		to.definedAt, to.touchedAt = here, here
		tidied = append(tidied, *in)
	}
	return tidied
}
