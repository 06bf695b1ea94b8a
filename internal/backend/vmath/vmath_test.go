package vmath_test

import (
	"testing"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/vmathtest"
)

func TestInterpreted(t *testing.T) {
	var machines []vmathtest.Machine
	for _, target := range vir.Targets {
		machines = append(machines, vmathtest.Interpreter(target))
	}
	vmathtest.Check(t, machines...)
}

// The interpreter is too slow for every f32. A prime stride meets all patterns of low bits.
func TestSweepInterpretedAVX512(t *testing.T) {
	vmathtest.Sweep(t, vmathtest.Interpreter(vir.AVX512), 61)
}
