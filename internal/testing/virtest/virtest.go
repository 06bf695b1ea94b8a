// Package virtest holds kernels that exercise all of the vector IR, and compares a back end's code for them with
// the interpreter. Machine code can be loaded only beneath jit/, so tests that call [Conform] live there.
package virtest

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/internal/testing/guard"
)

// Compiler makes a kernel callable until the test ends, and says how large a block it needs. It may alter the kernel.
type Compiler func(t *testing.T, k *vir.Kernel) (code func(block *uint64), blockBytes int)

// Interpret is the [Compiler] that the others are compared with.
func Interpret(_ *testing.T, k *vir.Kernel) (code func(block *uint64), blockBytes int) {
	c := portable.Compile(k)
	return c.Run, c.BlockBytes
}

// Conform checks, in a subtest for each of [Cases], that the compiler's code writes the interpreter's bytes, spends
// the same fuel, yields as often, resumes in a block that has moved, and stays within its operands and its block.
func Conform(t *testing.T, target *vir.Target, compile Compiler) {
	for _, c := range Cases(target) {
		t.Run(c.Name, func(t *testing.T) {
			require.NoError(t, c.Kernel.Verify())
			elem := c.Kernel.Elem
			reference, referenceBytes := Interpret(t, c.Kernel)
			code, blockBytes := compile(t, c.Kernel)
			for i, fuel := range []uint64{rt.UnlimitedFuel, 1} {
				want := c.Run(t, reference, referenceBytes, fuel, guard.Sides[i])
				got := c.Run(t, code, blockBytes, fuel, guard.Sides[i])
				RequireSame(t, elem, want.Output, got.Output)
				require.Equal(t, want.Yields, got.Yields, "yields with %d fuel", fuel)
				require.Equal(t, want.Fuel, got.Fuel, "what is left of %d fuel", fuel)
			}
		})
	}
}

// RequireSame fails at the first element in which two outputs differ.
func RequireSame(t *testing.T, elem vir.Elem, want, got []byte) {
	t.Helper()
	require.Len(t, got, len(want))
	for at, size := 0, elem.Size(); at < len(want); at += size {
		if w, g := want[at:min(at+size, len(want))], got[at:min(at+size, len(want))]; !bytes.Equal(w, g) {
			require.Failf(t, "wrong output", "element %d has the bytes % x, not % x", at/size, g, w)
		}
	}
}

// Outcome is what a run leaves.
type Outcome struct {
	Output []byte
	Yields int
	Fuel   uint64
}

// Poison fills whatever a kernel is to write, or must not rely on.
const Poison = 0xa5

// Run runs a case to its end, with the given fuel for each call, and with a guard at one side of each operand.
func (c Case) Run(t *testing.T, code func(block *uint64), blockBytes int, fuel uint64, side guard.Side) Outcome {
	t.Helper()
	input, output := guard.Clone(t, c.Input, side), guard.Clone(t, bytes.Repeat([]byte{Poison}, c.OutputBytes), side)
	poison := slices.Repeat([]uint64{Poison * 0x0101010101010101}, (blockBytes+vir.BlockAlign-1)/vir.BlockAlign*vir.BlockAlign/8)
	block, next := guard.Clone(t, poison, side), guard.Clone(t, poison, side)
	copy(block, append([]uint64{fuel, 0, rt.Address(input), rt.Address(output)}, c.Args...))
	yields := 0
	for code(&block[0]); block[rt.ResumeWord] != 0; code(&block[0]) {
		yields++
		require.Less(t, yields, 1<<16, "the kernel does not end")
		copy(next, block)
		copy(block, poison)
		block, next = next, block
		block[rt.FuelWord] = fuel
	}
	require.True(t, bytes.Equal(c.Input, input), "the input has changed")
	return Outcome{output, yields, block[rt.FuelWord]}
}
