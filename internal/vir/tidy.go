package vir

import "slices"

// tidy drops the results that nothing reads, and writes a value that is only copied to a variable straight into it.
func (k *Kernel) tidy() {
	uses := make([]int32, len(k.Classes))
	for i := range k.Code {
		for _, r := range k.Code[i].Uses() {
			uses[*r]++
		}
	}
	for i := len(k.Code) - 1; i >= 0; i-- {
		if in := &k.Code[i]; in.Dst != NoReg && uses[in.Dst] == 0 && !in.Op.Writes() {
			for _, r := range in.Uses() {
				uses[*r]--
			}
			*in = Instr{}
		}
	}
	k.forwardMoves(uses)
	k.Code = slices.DeleteFunc(k.Code, func(in Instr) bool { return in.Op == Invalid })
}

func (k *Kernel) forwardMoves(uses []int32) {
	// Positions count from 1, so that 0 is never.
	definedAt := make([]int, len(k.Classes))
	touchedAt := make([]int, len(k.Classes))
	variable := make([]bool, len(k.Classes))
	for _, in := range k.Code {
		variable[in.Dst] = variable[in.Dst] || in.Op == Move
	}
	straightSince := 0
	for i := range k.Code {
		in := &k.Code[i]
		if in.Op == Bind || in.Op.Jumps() {
			straightSince = i + 1
		}
		from := in.Args[0]
		if at := definedAt[from]; in.Op == Move && !variable[from] && uses[from] == 1 && at > straightSince && touchedAt[in.Dst] <= at {
			k.Code[at-1].Dst, touchedAt[in.Dst] = in.Dst, i+1
			*in = Instr{}
			continue
		}
		for _, r := range in.Uses() {
			touchedAt[*r] = i + 1
		}
		definedAt[in.Dst], touchedAt[in.Dst] = i+1, i+1
	}
}
