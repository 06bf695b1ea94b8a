package jit_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

func TestFaultInASharedKernelNamesTheNodeThatLaunchedIt(t *testing.T) {
	const cells = 1 << 20
	memory, err := syscall.Mmap(-1, 0, 4*cells, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	defer func() { require.NoError(t, syscall.Munmap(memory)) }()
	prog, err := jit.CompileModel("m.onnx", onnxtest.Bytes(`(float[m] a, float[n] b) => (c, d) { [first] c = Exp(a)  [second] d = Exp(b) }`))
	require.NoError(t, err)
	defer prog.Close()
	if !prog.Backend().Registered || prog.Backend().ISA == "go" {
		t.Skip("there is no registered machine code")
	}
	for _, n := range []int{8, cells} {
		_, err = prog.Funcs()[0].Run(t.Context(), tensor.Shaped([]float32{1, 2}, 2), tensor.Shaped(rt.Cells[float32](memory)[:n], n))
		require.ErrorContains(t, err, `m.onnx: Exp "second": fault in kernel run.cell0 Exp "first"`)
	}
}
