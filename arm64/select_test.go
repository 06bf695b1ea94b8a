package arm64

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/vir"
)

// listed returns a kernel's instructions, with each WORD as its mnemonic.
func listed(t *testing.T, k *vir.Kernel) string {
	var lines []string
	for _, in := range mustAssemble(t, k).Listing {
		parts := strings.Split(in.Text, " // ")
		lines = append(lines, parts[len(parts)-1])
	}
	return strings.Join(lines, "; ")
}

func loadRun(b *vir.Builder, at vir.Addr, n int) (run vir.Vec) {
	for i := range n {
		run = append(run, b.Load(b.Offset(at, vir.N(i*vectorBytes)), vir.AllLanes)...)
	}
	return run
}

func storeRun(b *vir.Builder, at vir.Addr, run vir.Vec) {
	for i := range run {
		b.Store(b.Offset(at, vir.N(i*vectorBytes)), run.At(i), vir.AllLanes)
	}
}

func TestSelection(t *testing.T) {
	for _, c := range []struct {
		name  string
		write func(b *vir.Builder, at vir.Addr)
		want  string
	}{
		{
			"neighbours are paired, and share one sum of base and index",
			func(b *vir.Builder, at vir.Addr) {
				at = b.Offset(at, b.IntArg(1))
				storeRun(b, at, b.Sqrt(loadRun(b, at, 4))[1:])
			},
			"fsqrt v2.4s, v2.4s; stp q0, q1, [x17, #0]; str q2, [x17, #32]",
		},
		{
			"a pointer advances as it is read",
			func(b *vir.Builder, at vir.Addr) {
				p := b.IntVar(b.IntArg(1))
				b.DoWhile(func() vir.Condition {
					storeRun(b, at, loadRun(b, b.At(p), 2))
					b.Advance(p, vir.N(32))
					b.Poll(vir.N(9))
					return p.Is(vir.NotEqual, vir.N(0))
				})
			},
			"ldp q0, q1, [x2], #32; stp q0, q1, [x1, #0]; SUBS $9, R25, R25; BMI label3; CBNZ R2, label1;",
		},
		{
			"constants are immediates where they can be",
			func(b *vir.Builder, at vir.Addr) {
				b.Store(at, b.Mul(b.Neg(b.Add(b.Abs(b.Const(0.1)), b.Const(2.5))), b.Const(0)), vir.AllLanes)
			},
			"ldr q0, [x26, #0]; mvni v1.4s, #0x80, lsl #24; and v0.16b, v0.16b, v1.16b; fmov v1.4s, #2.5e+00;",
		},
		{
			"a coefficient is loaded where it is accumulated into, which spares a move",
			func(b *vir.Builder, at vir.Addr) {
				x := loadRun(b, at, 2)
				storeRun(b, at, b.MulAdd(x, x, b.Const(0.1)))
			},
			"ldr q2, [x26, #0]; fmla v2.4s, v0.4s, v0.4s; ldr q0, [x26, #0]; fmla v0.4s, v1.4s, v1.4s;",
		},
		{
			"a known count takes no branch",
			func(b *vir.Builder, at vir.Addr) {
				b.Store(at, b.Load(at, b.FirstLanes(vir.N(2))), b.FirstLanes(vir.N(3)))
			},
			"ldr d0, [x1, #0]; MOVD R1, R17; str d0, [x17], #8; st1 {v0.s}[2], [x17], #4;",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := vir.NewBuilder(vir.NEON, vir.F32, 2, 1)
			c.write(b, b.At(b.IntArg(0)))
			require.Contains(t, listed(t, b.Finish()), c.want)
		})
	}
}

func TestAProductTileFillsTheRegistersWithoutSpilling(t *testing.T) {
	const rows, vectors = 8, 3
	b := vir.NewBuilder(vir.NEON, vir.F32, 4, 1)
	left, right, sums := b.IntVar(b.IntArg(0)), b.IntVar(b.IntArg(1)), b.Var(b.Const(0), rows*vectors)
	b.For(vir.N(0), b.IntArg(2), vir.N(1), func(vir.Int) {
		x, y := loadRun(b, b.At(left), 4), loadRun(b, b.At(right), 4)
		for row := range rows {
			sum := sums[row*vectors:][:vectors]
			b.Set(sum, b.MulAddLane(y[:vectors], x.At(row/4), row%4, sum))
			b.Set(sum, b.MulAddLane(y[1:], x.At(2+row/4), row%4, sum))
		}
		b.Advance(left, vir.N(64))
		b.Advance(right, vir.N(64))
	})
	storeRun(b, b.At(b.IntArg(3)), sums)
	k := b.Finish()
	code := listed(t, k)
	require.Equal(t, k.BlockBytes, mustAssemble(t, k).BlockBytes)
	require.Equal(t, 2*rows*vectors, strings.Count(code, "fmla"))
	require.Equal(t, 4, strings.Count(code, "ldp"))
	require.Contains(t, code, "v31.")
	require.NotContains(t, code, "mov v")
}
