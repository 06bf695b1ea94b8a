//go:build unix

package plantest

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/internal/testing/guard"
	"github.com/opcc/opcc/tensor"
)

func TestFenceCatchesPlantedSlips(t *testing.T) {
	const scratchBytes, operandBytes = 128, 12
	prog, err := compiler.Compile("plan.ir", "func f(x: f32[3]) -> (y: f32[3]) { y = x + 1 }", compiler.Options{})
	require.NoError(t, err)
	s := prog.Funcs[0]
	// poke calls the function with a kernel that writes one byte, at an offset from the address in a word of its block.
	poke := func(side guard.Side, word, offset int) error {
		k := rt.Kernel{BlockBytes: 256, LaunchConfig: s.Fused.Groups[0].Launch}
		k.Scratch = rt.Formula{{Scale: scratchBytes}}
		k.Code = func(block *uint64) {
			address := *(*unsafe.Pointer)(unsafe.Pointer(&unsafe.Slice(block, word+1)[word]))
			*(*byte)(unsafe.Add(address, offset)) = 1
		}
		f, err := execute.New(s, []rt.Kernel{k}, execute.Options{Guard: recoverFault})
		require.NoError(t, err)
		_, err = f.Run((&Fence{Side: side}).Context(), tensor.Of(make([]float32, 3), 3, 1))
		return err
	}
	input, output := rt.FirstOperand, rt.FirstOperand+1
	for word, size := range map[int]int{rt.ScratchWord: scratchBytes, output: operandBytes} {
		require.NoError(t, poke(guard.Start, word, 0))
		require.NoError(t, poke(guard.End, word, size-1))
		require.ErrorContains(t, poke(guard.Start, word, -1), "invalid memory address")
		require.ErrorContains(t, poke(guard.End, word, size), "invalid memory address")
	}
	require.ErrorContains(t, poke(guard.End, input, 0), "wrote to its input")
}
