package jit

import (
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"
	"unsafe"
	"weak"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func TestFaultOnAnyGoroutineIsAnError(t *testing.T) {
	const cells = 1 << 20
	memory, err := syscall.Mmap(-1, 0, 4*cells, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	defer func() { require.NoError(t, syscall.Munmap(memory)) }()
	for _, isa := range []string{"", "go"} {
		prog, err := CompileExpr("sum(exp(x))", "x: f32[n]", Threads(4), ISA(isa))
		require.NoError(t, err)
		if !prog.Backend().Registered {
			t.Skip(prog.Backend().Reason)
		}
		f := prog.Funcs()[0]
		frame := f.NewFrame()
		for _, n := range []int{8, cells} { // every goroutine faults on its first chunk
			require.NoError(t, frame.SetArg(0, tensor.Of(rt.Cells[float32](memory)[:n], n, 1)))
			require.ErrorIs(t, f.Call(t.Context(), frame), status.RuntimeError)
		}
		require.NoError(t, frame.SetArg(0, tensor.Of(make([]float32, cells), cells, 1)))
		require.NoError(t, f.Call(t.Context(), frame))
		sum, err := frame.Retval(0)
		require.NoError(t, err)
		require.Equal(t, tensor.Scalar[float32](cells), sum)
		require.NoError(t, prog.Close())
	}
}

// isLoaded reports whether there is code at an address, which it reads without the risk of a fault.
func isLoaded(t *testing.T, address uintptr) bool {
	memory, err := os.Open("/proc/self/mem")
	require.NoError(t, err)
	defer memory.Close()
	var code [unsafe.Sizeof(address)]byte
	_, err = memory.ReadAt(code[:], int64(address))
	return err == nil && code != [len(code)]byte{}
}

func TestDroppedProgramIsGivenBackAfterItsCall(t *testing.T) {
	prog, err := CompileExpr("x + 1", "x: f32[n]")
	require.NoError(t, err)
	if prog.code == nil {
		t.Skip("there is no machine code")
	}
	entry, alive, f := uintptr(prog.code.Entry(0)), weak.Make(prog), prog.Funcs()[0]
	frame := f.NewFrame()
	require.NoError(t, frame.SetArg(0, tensor.Of([]float32{1}, 1, 1)))
	require.NoError(t, f.Call(execute.WithObserver(t.Context(), func(execute.KernelRun) {
		runtime.GC()
		require.NotNil(t, alive.Value())
		require.True(t, isLoaded(t, entry))
	}), frame))
	require.Eventually(t, func() bool {
		runtime.GC()
		return !isLoaded(t, entry)
	}, 10*time.Second, time.Millisecond)
}
