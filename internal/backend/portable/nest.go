package portable

import "github.com/opcc/opcc/internal/ir/vir"

// maxNesting is the most operations on a path through one printed expression.
const maxNesting = 6

// nestedValues returns, by register, the instruction to print in place of its one use, or nil if it needs a variable.
// A value moves to its use only within one basic block and one line of the plan, past nothing that could change it.
func nestedValues(k *vir.Kernel) []*vir.Instr {
	sets, uses := make([]int, len(k.Classes)), make([]int, len(k.Classes))
	for i := range k.Code {
		if in := &k.Code[i]; !isHint(in.Op) {
			sets[in.Dst]++
			for _, r := range in.Uses() {
				uses[*r]++
			}
		}
	}
	nested, setAt := make([]*vir.Instr, len(k.Classes)), make([]int, len(k.Classes))
	blockStart, lastStore := 0, -1
	var canMove func(at, depth int) bool
	canMove = func(at, depth int) bool {
		in := &k.Code[at]
		if depth == maxNesting || at < blockStart || in.Op.Reads() && at < lastStore {
			return false
		}
		for _, r := range in.Uses() {
			if *r != vir.NoReg && setAt[*r] >= at && *r != vir.Block || nested[*r] != nil && !canMove(setAt[*r], depth+1) {
				return false
			}
		}
		return true
	}
	for i := range k.Code {
		in := &k.Code[i]
		if isHint(in.Op) {
			continue
		}
		for _, r := range in.Uses() {
			from := &k.Code[setAt[*r]]
			if *r != vir.NoReg && from.Dst == *r && sets[*r] == 1 && uses[*r] == 1 && from.Line == in.Line &&
				isNestable(k, from) && canMove(setAt[*r], 1) {
				nested[*r] = from
			}
		}
		setAt[in.Dst] = i
		if in.Op.IsControl() {
			blockStart = i
		} else if in.Op.Writes() {
			lastStore = i
		}
	}
	return nested
}

// isNestable reports whether an instruction means the same inside an expression. Go would fold a constant with exact
// arithmetic, and would branch around a mask on the right of && or ||.
func isNestable(k *vir.Kernel, in *vir.Instr) bool {
	switch in.Op {
	case vir.Const, vir.IntConst, vir.TableVec:
		return false
	}
	return (in.Op.Pure() || in.Op.Reads()) && !in.Op.Writes() && k.Classes[in.Dst] != vir.MaskClass
}
