package virtest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/internal/testing/guard"
)

func TestCasesUseEveryOperationOfEachTarget(t *testing.T) {
	for _, target := range vir.All {
		used := map[vir.Op]bool{}
		for _, c := range Cases(target) {
			require.NoError(t, c.Kernel.Verify(), "%s %s", target.Name, c.Name)
			for _, in := range c.Kernel.Code {
				used[in.Op] = true
			}
		}
		for op := range vir.Ops() {
			has := func(elem vir.Elem) bool { return (&vir.Kernel{Target: target, Elem: elem}).Has(op) }
			require.Equal(t, has(vir.F32) || has(vir.F64), used[op], "%s %v", target.Name, op)
		}
	}
}

func TestYieldingChangesNoOutput(t *testing.T) {
	for _, target := range vir.Targets {
		t.Run(target.Name, func(t *testing.T) {
			yields := 0
			for _, c := range Cases(target) {
				code, blockBytes := Interpret(t, c.Kernel)
				straight, halting := c.Run(t, code, blockBytes, rt.UnlimitedFuel, guard.End), c.Run(t, code, blockBytes, 1, guard.Start)
				RequireSame(t, c.Kernel.Elem, straight.Output, halting.Output)
				require.Zero(t, straight.Yields)
				yields += halting.Yields
			}
			require.Greater(t, yields, 100)
		})
	}
}
