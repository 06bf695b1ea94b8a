//go:build linux || darwin || windows

package loader

import (
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/opcc/opcc/amd64"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/virtest"
)

func TestAVX2Conforms(t *testing.T) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		t.Skip("this processor lacks AVX2 or FMA")
	}
	virtest.Conform(t, vir.AVX2, loading(amd64.Assemble))
}

func TestAVX512Conforms(t *testing.T) {
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ || !cpu.X86.HasAVX512BW || !cpu.X86.HasAVX512VL {
		t.Skip("this processor lacks AVX-512")
	}
	virtest.Conform(t, vir.AVX512, loading(amd64.Assemble))
}

func TestVNNIConforms(t *testing.T) {
	for _, target := range []*vir.Target{vir.AVX512VNNI, vir.AVXVNNI} {
		t.Run(target.Name, func(t *testing.T) {
			if !target.RunsHere() {
				t.Skip("this processor lacks it")
			}
			virtest.Conform(t, target, loading(amd64.Assemble))
		})
	}
}
