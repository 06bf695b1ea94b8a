package amd64

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/vir"
)

// body returns the instructions between the load of the block's address and VZEROUPPER.
func body(t *testing.T, k *vir.Kernel) string {
	listing := mustAssemble(t, k).Listing
	var lines []string
	for _, in := range listing[4 : len(listing)-4] {
		lines = append(lines, in.Text)
	}
	return strings.Join(lines, "; ")
}

func ifDifference(cond vir.Cond) func(b *vir.Builder, at vir.Addr) {
	return func(b *vir.Builder, at vir.Addr) {
		n := b.IntSub(b.IntLoad(at, 8), vir.N(5))
		b.If(n.Is(cond, vir.N(0)), func() { b.IntStore(at, n, 8) })
	}
}

func TestSelection(t *testing.T) {
	for _, c := range []struct {
		name         string
		write        func(b *vir.Builder, at vir.Addr)
		avx2, avx512 string
	}{
		{
			"a load and a constant are operands",
			func(b *vir.Builder, at vir.Addr) {
				x := b.Add(b.Load(at, vir.AllLanes), b.Load(b.Offset(at, vir.N(64)), vir.AllLanes))
				b.Store(at, b.Mul(b.Const(3), x), vir.AllLanes)
			},
			"VADDPS 64(AX), Y0, Y0; VMULPS pool<>(SB), Y0, Y0;",
			"VADDPS 64(AX), Z0, Z0; VMULPS.BCST pool<>(SB), Z0, Z0;",
		},
		{
			"a load stays before a store",
			func(b *vir.Builder, at vir.Addr) {
				x := b.Load(at, vir.AllLanes)
				b.Store(at, b.Const(0), vir.AllLanes)
				b.Store(at, b.Sqrt(x), vir.AllLanes)
			},
			"VXORPS X1, X1, X1; VMOVUPS Y1, (AX); VSQRTPS Y0, Y0;",
			"VXORPS X1, X1, X1; VMOVUPS Z1, (AX); VSQRTPS Z0, Z0;",
		},
		{
			"a choice of zero needs no blend",
			func(b *vir.Builder, at vir.Addr) {
				x := b.Load(at, vir.AllLanes)
				b.Store(at, b.Select(b.Compare(x, vir.Greater, b.Const(1)), x, b.Const(0)), vir.AllLanes)
			},
			"VCMPPS $30, pool<>(SB), Y0, Y1; VANDPS Y0, Y1, Y1;",
			"VCMPPS.BCST $30, pool<>(SB), Z0, K1; VMOVUPS.Z Z0, K1, Z0;",
		},
		{
			"a known count needs no masked store on AVX2",
			func(b *vir.Builder, at vir.Addr) {
				b.Store(at, b.Load(at, b.FirstLanes(vir.N(2))), b.FirstLanes(vir.N(7)))
			},
			"AX; VMOVSD (AX), X0; VMOVUPS X0, (AX); VEXTRACTF128 $1, Y0, X0; VMOVSD X0, 16(AX); VEXTRACTPS $2, X0, 24(AX)",
			"VMOVUPS Z0, K1, (AX)",
		},
		{
			"a countdown reuses the flags, and a poll is two instructions",
			func(b *vir.Builder, at vir.Addr) {
				n := b.IntVar(b.IntLoad(at, 8))
				b.DoWhile(func() vir.Condition {
					b.Poll(vir.N(9))
					b.Advance(n, vir.N(-1))
					return n.Is(vir.NotEqual, vir.N(0))
				})
			},
			"SUBQ $9, (DI); JMI label3; ADDQ $-1, AX; JNE label1;",
			"SUBQ $9, (DI); JMI label3; ADDQ $-1, AX; JNE label1;",
		},
		{"a difference that may wrap is tested", ifDifference(vir.Greater), "SUBQ $5, CX; TESTQ CX, CX; JLE", "TESTQ CX, CX; JLE"},
		{"a sign comes from the flags", ifDifference(vir.Less), "SUBQ $5, CX; JPL", "SUBQ $5, CX; JPL"},
		{
			"rare code is out of line",
			func(b *vir.Builder, at vir.Addr) {
				x := b.Load(at, vir.AllLanes)
				b.IfAnyUnlikely(b.Compare(x, vir.NotEqual, x), func() { b.Prefetch(at) })
				b.StoreFirst(at, x)
			},
			"VTESTPS Y1, Y1; JNE label2; VMOVSS X0, (AX); JMP label3; PREFETCHT0 (AX); JMP label1",
			"KORTESTW K1, K1; JNE label2; VMOVSS X0, (AX); JMP label3; PREFETCHT0 (AX); JMP label1",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			for target, want := range map[*vir.Target]string{vir.AVX2: c.avx2, vir.AVX512: c.avx512} {
				b := vir.NewBuilder(target, vir.F32, 1, 1)
				c.write(b, b.At(b.IntArg(0)))
				require.Contains(t, body(t, b.Finish()), want)
			}
		})
	}
}
