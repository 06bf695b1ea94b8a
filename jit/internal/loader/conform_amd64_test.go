//go:build linux || darwin || windows

package loader

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"

	"github.com/opcc/opcc/amd64"
	"github.com/opcc/opcc/internal/object"
	"github.com/opcc/opcc/internal/vir"
	"github.com/opcc/opcc/internal/virtest"
)

func loadKernel(t *testing.T, k *vir.Kernel) (code func(block *uint64), blockBytes int) {
	assembled, err := amd64.Assemble(k, false)
	require.NoError(t, err)
	p := mustLoad(t, Options{}, object.Symbol{Name: "plan.kernel", File: "plan.ir", Kernel: assembled})
	return p.Entry(0).Call, assembled.BlockBytes
}

func TestAVX2Conforms(t *testing.T) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		t.Skip("this processor lacks AVX2 or FMA")
	}
	virtest.Conform(t, vir.AVX2, loadKernel)
}

func TestAVX512Conforms(t *testing.T) {
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ || !cpu.X86.HasAVX512BW || !cpu.X86.HasAVX512VL {
		t.Skip("this processor lacks AVX-512")
	}
	virtest.Conform(t, vir.AVX512, loadKernel)
}
