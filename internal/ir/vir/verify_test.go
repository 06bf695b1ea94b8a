package vir_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/vir"
)

// sound has a loop within a branch, and a store after both.
func sound(t *testing.T) *vir.Kernel {
	b := vir.NewBuilder(vir.NEON, vir.F32, 1, 1)
	n := b.IntArg(0)
	b.For(vir.N(0), n, vir.N(1), func(i vir.Int) {
		x := b.Load(b.At(n, i), vir.AllLanes)
		b.Store(b.At(n), b.BitsShl(b.Add(x, x), 3), vir.AllLanes)
	})
	b.StoreFirst(b.At(n), b.Const(1))
	return finish(t, b)
}

func TestVerifyNamesEachFault(t *testing.T) {
	type find = func(vir.Op) *vir.Instr
	for want, damage := range map[string]func(the find){
		"neon has no such operation":        func(the find) { the(vir.Add).Op = vir.Scale },
		"a register does not exist":         func(the find) { the(vir.Add).Args[0] = 99 },
		"the block serves only as a base":   func(the find) { the(vir.Load).Mem.Index = vir.Block },
		"b is of the wrong class":           func(the find) { the(vir.Add).Args[1] = the(vir.IntArg).Dst },
		"c is of the wrong class":           func(the find) { the(vir.Add).Op = vir.MulAdd },
		"the result is of the wrong class":  func(the find) { the(vir.Add).Op = vir.BitsGreater },
		"the base is of the wrong class":    func(the find) { the(vir.Load).Mem.Base = vir.NoReg },
		"out of range":                      func(the find) { the(vir.BitsShl).Imm = 32 },
		"L9 does not exist":                 func(the find) { the(vir.Branch).Label = 9 },
		"L1 is placed twice":                func(the find) { the(vir.Bind).Label = 1 },
		"its depth is 0, but 1 loops":       func(the find) { the(vir.Add).Depth = 0 },
		"jumps into or out of a loop":       func(the find) { the(vir.Branch).Label = the(vir.Bind).Label },
		"is read before it is set":          func(the find) { the(vir.Add).Args[0] = the(vir.BitsShl).Dst },
		"is read outside the construct":     func(the find) { the(vir.StoreFirst).Args[0] = the(vir.Add).Dst },
		"is set outside the construct that": func(the find) { the(vir.Const).Dst = the(vir.Add).Dst },
	} {
		k := sound(t)
		damage(func(op vir.Op) *vir.Instr {
			return &k.Code[slices.IndexFunc(k.Code, func(in vir.Instr) bool { return in.Op == op })]
		})
		require.ErrorContains(t, k.Verify(), want)
	}
}

func TestVerifyChecksLabelsAndNesting(t *testing.T) {
	bind := func(l vir.Label, depth uint8) vir.Instr { return vir.Instr{Op: vir.Bind, Label: l, Depth: depth} }
	jump := func(l vir.Label, depth uint8) vir.Instr { return vir.Instr{Op: vir.Jump, Label: l, Depth: depth} }
	for want, code := range map[string][]vir.Instr{
		"L1 is never placed": {jump(1, 0)},
		"loops overlap":      {bind(1, 1), bind(2, 2), jump(1, 2), jump(2, 1)},
		"out of a loop":      {bind(1, 1), jump(2, 1), jump(1, 1), bind(2, 0)},
	} {
		k := vir.NewBuilder(vir.Go, vir.F32, 0, 1).Finish()
		k.Code, k.Labels = code, 2
		require.ErrorContains(t, k.Verify(), want)
	}
}
