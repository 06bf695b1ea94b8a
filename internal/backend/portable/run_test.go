package portable

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// sumOfSquares takes an address and a length, and leaves its result in a third argument.
func sumOfSquares(target *vir.Target) *vir.Kernel {
	b := vir.NewBuilder(target, vir.F32, 3, 1)
	x, n, sum := b.IntArg(0), b.IntArg(1), b.Var(b.Const(0), 1)
	b.For(vir.N(0), n, vir.N(b.Lanes()), func(i vir.Int) {
		v := b.Load(b.At(x, b.IntMul(i, vir.N(4))), b.FirstLanes(b.IntMin(b.IntSub(n, i), vir.N(b.Lanes()))))
		b.Set(sum, b.MulAdd(v, v, sum))
		b.Poll(vir.N(1))
	})
	b.StoreFirst(vir.ArgAddr(2), b.ReduceLanes(sum, b.Add))
	return b.Finish()
}

func TestRunYieldsAndResumesInAMovedBlock(t *testing.T) {
	x := make([]float32, 37)
	for i := range x {
		x[i] = float32(i + 1)
	}
	for _, target := range vir.Targets {
		code := Compile(sumOfSquares(target))
		block := make([]uint64, code.BlockBytes/8)
		block[2], block[3] = rt.Address(x), uint64(len(x))
		calls := 0
		for ; calls == 0 || block[rt.ResumeWord] != 0; calls++ {
			block = append([]uint64(nil), block...)
			block[rt.FuelWord] = 0
			code.Run(&block[0])
		}
		require.EqualValues(t, 37*38*75/6, rt.Scalar[float32](&block[4]), target.Name)
		require.Equal(t, (len(x)-1)/target.Lanes(vir.F32)+2, calls, target.Name)

		block[rt.FuelWord] = rt.UnlimitedFuel
		require.Zero(t, testing.AllocsPerRun(3, func() { code.Run(&block[0]) }))
	}
}
