package vir_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/vir"
)

func finish(t *testing.T, b *vir.Builder) *vir.Kernel {
	t.Helper()
	k := b.Finish()
	require.NoError(t, k.Verify(), "%s", k)
	return k
}

// outline lists a kernel's operations, each after a dot for each loop around it.
func outline(k *vir.Kernel) string {
	var names []string
	for _, in := range k.Code {
		names = append(names, strings.Repeat(".", int(in.Depth))+in.Op.String())
	}
	return strings.Join(names, " ")
}

func TestConstantsFold(t *testing.T) {
	b := vir.NewBuilder(vir.AVX2, vir.F32, 1, 1)
	x, y := vir.N(-45), vir.N(12)
	for want, got := range map[int]vir.Int{
		-33: b.IntAdd(x, y), -57: b.IntSub(x, y), -540: b.IntMul(x, y), -360: b.IntMul(x, vir.N(8)), 0: b.IntAnd(x, y),
		-180: b.IntShl(x, 2), -12: b.IntShr(x, 2), -45: b.IntMin(x, y), 12: b.IntMax(x, y),
		-48: b.RoundDown(x, 8), -40: b.RoundUp(x, 8),
	} {
		require.Equal(t, vir.N(want), got)
	}
	n := b.IntArg(0)
	require.Equal(t, n, b.IntMul(vir.N(1), b.IntAnd(b.IntSub(b.IntAdd(vir.N(0), n), vir.N(0)), vir.N(-1))))
	require.Equal(t, vir.N(0), b.IntMul(vir.N(0), n))
	require.Equal(t, b.IntShl(n, 3), b.IntMul(vir.N(8), n))
	require.Empty(t, finish(t, b).Code)
}

func TestWhereInstructionsLand(t *testing.T) {
	type builder struct {
		*vir.Builder
		at   vir.Addr
		loop func(body func())
	}
	square := func(b builder) { b.Store(b.at, b.Mul(b.ScalarArg(1), b.ScalarArg(1)), vir.AllLanes) }
	const open, end = "branch int.const .label", ".int.add .branch label"
	for name, c := range map[string]struct {
		write func(b builder)
		want  string
	}{
		"equal instructions are shared": {func(b builder) { square(b); square(b) }, "arg mul store store"},
		"invariants leave a loop":       {func(b builder) { b.loop(func() { square(b) }) }, strings.Replace(open, ".label", "arg mul .label", 1) + " .store " + end},
		"but not a scope": {
			func(b builder) { b.loop(func() { b.Scope(func() { square(b) }) }) }, open + " .arg .mul .store " + end,
		},
		"loads stay, and are not shared": {
			func(b builder) {
				b.loop(func() { b.StoreFirst(b.at, b.Add(b.Broadcast(b.at), b.Broadcast(b.at))) })
			},
			open + " .broadcast .broadcast .add .store.first " + end,
		},
		"what reads a variable is not shared": {
			func(b builder) {
				v := b.Var(b.Const(1), 1)
				b.Set(v, b.Sqrt(v))
				b.StoreFirst(b.at, b.Sqrt(v))
			},
			"const sqrt sqrt store.first",
		},
		"a variable keeps its value until it is set": {
			func(b builder) {
				v := b.Var(b.Const(1), 1)
				next := b.Sqrt(v)
				b.StoreFirst(b.at, v)
				b.Set(v, next)
				b.StoreFirst(b.at, v)
			},
			"const sqrt store.first move store.first",
		},
		"known tests take no branch": {
			func(b builder) {
				b.For(vir.N(0), vir.N(3), vir.N(4), func(vir.Int) { square(b) })
				b.IfElse(vir.N(1).Is(vir.Less, vir.N(0)), func() { square(b) }, func() { b.Prefetch(b.at) })
			},
			"arg mul store prefetch",
		},
		"a loop whose test is known to fail runs once": {
			func(b builder) {
				b.DoWhile(func() vir.Condition { b.Prefetch(b.at); return vir.N(1).Is(vir.Less, vir.N(0)) })
			},
			"int.const .label .prefetch .branch",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := vir.NewBuilder(vir.AVX2, vir.F32, 2, 1)
			n := b.IntArg(0)
			c.write(builder{b, b.At(n), func(body func()) { b.For(vir.N(0), n, vir.N(1), func(vir.Int) { body() }) }})
			require.Equal(t, "int.arg "+c.want, outline(finish(t, b)))
		})
	}
}

func TestADisplacementTooLargeBecomesAnIndex(t *testing.T) {
	b := vir.NewBuilder(vir.NEON, vir.F64, 1, 1)
	at := b.At(b.IntArg(0), vir.N(math.MaxInt32), vir.N(1))
	require.EqualValues(t, math.MaxInt32, at.Disp)
	require.NotEqual(t, vir.NoReg, at.Index)
}
