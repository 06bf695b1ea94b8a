//go:build linux || darwin || windows

// Package accuracy tests the maths functions as machine code, on each instruction set that the host has.
package accuracy

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"

	"github.com/opcc/opcc/amd64"
	"github.com/opcc/opcc/arm64"
	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/loader"
	"github.com/opcc/opcc/internal/testing/vmathtest"
)

var backEnds = []struct {
	target   *vir.Target
	present  bool
	assemble func(k *vir.Kernel, listing bool) (*object.Kernel, error)
}{
	{vir.AVX512, cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL, amd64.Assemble},
	{vir.AVX2, cpu.X86.HasAVX2 && cpu.X86.HasFMA, amd64.Assemble},
	{vir.NEON, runtime.GOARCH == "arm64", arm64.Assemble},
}

func onEachMachine(t *testing.T, test func(*testing.T, vmathtest.Machine)) {
	for _, backEnd := range backEnds {
		compile := func(t *testing.T, k *vir.Kernel) (func(block *uint64), int) {
			kernel, err := backEnd.assemble(k, false)
			require.NoError(t, err)
			program, err := loader.Load([]object.Symbol{{Name: "vmath.kernel", Kernel: kernel}}, loader.Options{})
			require.NoError(t, err)
			t.Cleanup(func() { require.NoError(t, program.Close()) })
			return program.Entry(0).Call, kernel.BlockBytes
		}
		t.Run(backEnd.target.Name, func(t *testing.T) {
			if !backEnd.present {
				t.Skip("this processor lacks the instruction set")
			}
			test(t, vmathtest.Machine{Name: backEnd.target.Name, Target: backEnd.target, Compile: compile})
		})
	}
}

func TestSamples(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m vmathtest.Machine) { vmathtest.Check(t, m) })
}

func TestEveryF32(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m vmathtest.Machine) { vmathtest.Sweep(t, m, 1) })
}
