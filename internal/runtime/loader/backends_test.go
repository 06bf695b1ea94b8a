//go:build linux && (amd64 || arm64)

package loader

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"

	"github.com/opcc/opcc/amd64"
	"github.com/opcc/opcc/arm64"
	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/guard"
	"github.com/opcc/opcc/internal/testing/steptest"
	"github.com/opcc/opcc/internal/testing/virtest"
)

// keepingLive returns a case that has so many vectors live across a loop, in which it may yield.
func keepingLive(target *vir.Target, vectors int) virtest.Case {
	b := vir.NewBuilder(target, vir.F32, 3, 1)
	input, output := b.At(b.IntArg(0)), b.At(b.IntArg(1))
	var live []vir.Vec
	for i := range vectors {
		live = append(live, b.Var(b.Const(float64(i)), 1))
	}
	b.For(vir.N(0), b.IntArg(2), vir.N(1), func(vir.Int) {
		for _, v := range live {
			b.Set(v, b.Add(v, b.Load(input, vir.AllLanes)))
		}
		b.Poll(vir.N(100))
	})
	total := live[0]
	for _, v := range live[1:] {
		total = b.Add(total, v)
	}
	b.Store(output, total, vir.AllLanes)
	return virtest.Case{Kernel: b.Finish(), Input: make([]byte, target.VectorBytes), OutputBytes: target.VectorBytes, Args: []uint64{2}}
}

func TestBackEndsPlaceTheMarksRightly(t *testing.T) {
	for _, backEnd := range []struct {
		target   *vir.Target
		assemble func(*vir.Kernel, bool) (*object.Kernel, error)
		runs     bool
	}{
		{vir.AVX2, amd64.Assemble, cpu.X86.HasAVX2 && cpu.X86.HasFMA},
		{vir.AVX512, amd64.Assemble, cpu.X86.HasAVX512VL && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512BW},
		{vir.NEON, arm64.Assemble, cpu.ARM64.HasASIMD},
	} {
		for name, vectors := range map[string]int{"registers": 2, "spills": 40} {
			t.Run(backEnd.target.Name+"/"+name, func(t *testing.T) {
				if !backEnd.runs {
					t.Skip("this processor lacks the instructions")
				}
				c := keepingLive(backEnd.target, vectors)
				k, err := backEnd.assemble(c.Kernel, false)
				require.NoError(t, err)
				require.Equal(t, name == "spills", k.UsedBytes > c.Kernel.BlockBytes)
				steptest.Check(t, func() ([]steptest.Kernel, func()) {
					e := mustLoad(t, Options{}, object.Symbol{Name: name, Kernel: k}).Entry(0)
					return []steptest.Kernel{{Name: name, Entry: uintptr(e), Frame: k.Frame}}, func() {
						const fuel = 1
						require.Positive(t, c.Run(t, e.Call, k.BlockBytes, fuel, guard.End).Yields)
					}
				})
			})
		}
	}
}
