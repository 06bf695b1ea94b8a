package vir

import (
	"errors"
	"fmt"
	"slices"
)

// Verify reports the first fault in a kernel whose registers are still virtual. It checks that
//
//   - the target has each operation, and that its operands are of the right class and range;
//   - each label is placed once, loops nest, no jump enters or leaves a loop, and Depth counts the loops;
//   - a register is set before it is read, and is not touched once a jump may have passed over its first definition.
//
// It cannot tell whether an address is valid, or whether a loop ends.
func (k *Kernel) Verify() error {
	v := verifier{
		Kernel: k, placed: make([]int, k.Labels+1), loopEnd: make([]int, k.Labels+1), expires: make([]int, len(k.Classes)),
	}
	v.expires[NoReg], v.expires[Block] = len(k.Code)+1, len(k.Code)+1
	for _, pass := range []func(at int, in *Instr) error{v.operands, v.labels, v.nesting, v.definitions} {
		for i := range k.Code {
			if err := pass(i+1, &k.Code[i]); err != nil {
				return fmt.Errorf("vir: instruction %d (%v, line %d): %w", i, k.Code[i].Op, k.Code[i].Line, err)
			}
		}
	}
	return nil
}

// verifier counts positions from 1, so that 0 is nowhere.
type verifier struct {
	*Kernel
	placed, loopEnd []int   // by label: its Bind, and the last jump back to it
	loops           []Label // the open loops
	pendingTargets  []int   // the targets of forward jumps that have not been reached
	expires         []int   // by register: the first position that its definition may not have run before
}

func (v *verifier) operands(_ int, in *Instr) error {
	if in.Op == Invalid || !v.Has(in.Op) {
		return fmt.Errorf("%s has no such operation on %v", v.Target.Name, v.Elem)
	}
	regs := []Reg{in.Args[0], in.Args[1], in.Args[2], in.Dst, in.Mem.Index, in.Mem.Base}
	if slices.Min(regs) < 0 || int(slices.Max(regs)) >= len(v.Classes) {
		return errors.New("a register does not exist")
	}
	if slices.Contains(regs[:len(regs)-1], Block) {
		return errors.New("the block serves only as a base")
	}
	want := append(make([]Class, 0, len(regs)), v.argClasses(in)...)[:len(regs)]
	want[3] = ops[in.Op].result
	if in.Op == Move {
		want[3] = want[0]
	}
	if in.Op.Reads() || in.Op.Writes() {
		want[4], want[5] = optionalInt(in.Mem.Index), IntClass
	}
	for i, r := range regs {
		if v.Classes[r] != want[i] {
			return fmt.Errorf("%s is of the wrong class", [...]string{"a", "b", "c", "the result", "the index", "the base"}[i])
		}
	}
	if !v.inRange(in) {
		return errors.New("an immediate, a condition or an address is out of range")
	}
	return nil
}

func optionalInt(r Reg) Class {
	if r == NoReg {
		return NoClass
	}
	return IntClass
}

func (v *verifier) argClasses(in *Instr) []Class {
	switch in.Op {
	case IntConst, IntArg, IntLoad, TableAddr, Const, TableVec, ScalarArg, Broadcast, Prefetch, PrefetchFar, Bind, Jump,
		Load, LoadWiden, LoadSigned, LoadUnsigned, LoadHalf:
		return nil
	case Move:
		return []Class{max(v.Classes[in.Args[0]], IntClass)}
	case Poll:
		return []Class{optionalInt(in.Args[0])}
	case IntShl, IntShr, IntStore, Splat:
		return []Class{IntClass}
	case IntAdd, IntSub, IntMul, IntAnd, Branch:
		return []Class{IntClass, optionalInt(in.Args[1])}
	case IntMin, IntMax:
		return []Class{IntClass, IntClass}
	case LoadPartial:
		return []Class{NoClass, v.partClass(in)}
	case StorePartial:
		return []Class{VecClass, v.partClass(in)}
	case Store, StoreNonTemporal, StoreFirst, StoreNarrow, StoreUnsigned, StoreHalf,
		Sqrt, Round, Exponent, Mantissa, BitsShl, BitsShr, ExtendBytes, IntToFloat, FloatToInt:
		return []Class{VecClass}
	case MulAdd, NegMulAdd, MulSub, MulAddLane, DotBytes, DotSigned, DotLane, Lookup:
		return []Class{VecClass, VecClass, VecClass}
	case BranchNone:
		return []Class{MaskClass}
	case MaskAnd, MaskOr, MaskAndNot:
		return []Class{MaskClass, MaskClass}
	case Select:
		return []Class{MaskClass, VecClass, VecClass}
	}
	return []Class{VecClass, VecClass}
}

func (v *verifier) partClass(in *Instr) Class {
	switch {
	case v.Target.MaskedMemory:
		return MaskClass
	case in.Imm == 0:
		return IntClass
	}
	return NoClass
}

func (v *verifier) inRange(in *Instr) bool {
	below := func(limit int) bool { return 0 <= in.Imm && in.Imm < int64(limit) }
	switch in.Op {
	case IntAdd, IntSub, IntMul, IntAnd, Branch:
		return fitsImm(in.Imm) && (in.Imm == 0 || in.Args[1] == NoReg) && int(in.Cond) < len(conds)
	case Poll:
		return fitsImm(in.Imm) && (in.Imm == 0 || in.Args[0] == NoReg)
	case IntShl, IntShr:
		return below(64)
	case IntLoad, IntStore:
		return slices.Contains([]int64{1, 2, 4, 8}, in.Imm)
	case LoadSigned, LoadUnsigned, StoreUnsigned:
		return slices.Contains([]int64{1, 2, 4}, in.Imm) && below(v.Elem.Size())
	case IntArg, ScalarArg:
		return in.Mem == Addr{Base: Block, Disp: in.Mem.Disp} && in.Mem.Disp >= ArgsOffset && int(in.Mem.Disp) < v.BlockBytes
	case TableAddr:
		return below(len(v.Tables))
	case TableVec:
		return below(len(v.Tables)) && len(v.Tables[in.Imm]) == v.Lanes()
	case Const:
		return v.Elem == F64 || in.Imm>>32 == 0
	case LoadPartial, StorePartial, MulAddLane, DotLane:
		return below(v.Lanes())
	case Round:
		return below(int(ToZero) + 1)
	case Mantissa:
		return below(16)
	case BitsShl, BitsShr:
		return in.Imm > 0 && below(8*v.Elem.Size())
	case UnzipLanes, UnzipBlocks, ExtendBytes:
		return below(2)
	case Compare:
		return in.Imm == 0 && slices.Contains([]Cond{Equal, NotEqual, Less, LessEqual}, in.Cond)
	}
	return in.Op == IntConst || in.Imm == 0
}

func (v *verifier) labels(at int, in *Instr) error {
	switch {
	case in.Op != Bind && !in.Op.Jumps():
	case in.Label < 1 || int(in.Label) > v.Labels:
		return fmt.Errorf("label L%d does not exist", in.Label)
	case in.Op == Bind && v.placed[in.Label] != 0:
		return fmt.Errorf("label L%d is placed twice", in.Label)
	case in.Op == Bind:
		v.placed[in.Label] = at
	case v.placed[in.Label] != 0:
		v.loopEnd[in.Label] = at
	}
	return nil
}

func (v *verifier) nesting(at int, in *Instr) error {
	if in.Op == Bind && v.loopEnd[in.Label] != 0 {
		v.loops = append(v.loops, in.Label)
	}
	depth := len(v.loops)
	if int(in.Depth) != depth {
		return fmt.Errorf("its depth is %d, but %d loops enclose it", in.Depth, depth)
	}
	if !in.Op.Jumps() {
		return nil
	}
	switch to := v.placed[in.Label]; {
	case to == 0:
		return fmt.Errorf("label L%d is never placed", in.Label)
	case to < at && v.loops[depth-1] != in.Label:
		return errors.New("loops overlap")
	case to > at && (v.Code[to-1].Depth != in.Depth || depth > 0 && to > v.loopEnd[v.loops[depth-1]]):
		return errors.New("it jumps into or out of a loop")
	case at == v.loopEnd[in.Label]:
		v.loops = v.loops[:depth-1]
	}
	return nil
}

func (v *verifier) definitions(at int, in *Instr) error {
	v.pendingTargets = slices.DeleteFunc(v.pendingTargets, func(to int) bool { return to <= at })
	for _, r := range in.Uses() {
		if v.expires[*r] == 0 {
			return fmt.Errorf("%s is read before it is set", v.formatReg(*r))
		} else if v.expires[*r] <= at {
			return fmt.Errorf("%s is read outside the construct that made it", v.formatReg(*r))
		}
	}
	switch {
	case v.expires[in.Dst] == 0:
		v.expires[in.Dst] = slices.Min(append(v.pendingTargets, len(v.Code)+1))
	case v.expires[in.Dst] <= at:
		return fmt.Errorf("%s is set outside the construct that made it", v.formatReg(in.Dst))
	case in.Op.Jumps() && v.placed[in.Label] > at:
		v.pendingTargets = append(v.pendingTargets, v.placed[in.Label])
	}
	return nil
}
