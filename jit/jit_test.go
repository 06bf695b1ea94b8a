package jit_test

import (
	"bytes"
	"context"
	"runtime"
	"runtime/pprof"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func TestCompileRefusesBadInput(t *testing.T) {
	_, err := jit.Compile("bad.ir", "func f(x: f32) -> (y: f32) {\n  y = z\n}")
	requireFailure(t, err, status.InvalidArguments, "bad.ir:2:7:")
	_, err = jit.Compile("plan.ir", plan, jit.ISA("sse"))
	requireFailure(t, err, status.InvalidArguments, `not "sse"`)
	_, err = jit.Compile("plan.ir", plan, jit.ISA(map[bool]string{true: "avx2", false: "neon"}[runtime.GOARCH == "arm64"]))
	requireFailure(t, err, status.Unimplemented, "cannot run")
	_, err = jit.Compile("plan.ir", plan, jit.Threads(-1))
	requireFailure(t, err, status.InvalidArguments, "negative")

	prog, _ := compile(t, "axpy")
	_, err = prog.Func("axpi")
	requireFailure(t, err, status.InvalidArguments, "axpy")
}

func TestPlanReadsOnlyTheFilesThatItIsGiven(t *testing.T) {
	const src = "const W = read(\"w.csv\")\nfunc f() -> (s: f64) { s = sum(W) }"
	_, err := jit.Compile("plan.ir", src)
	require.ErrorContains(t, err, "plan.ir:1:")
	prog, err := jit.Compile("plan.ir", src, jit.Files(fstest.MapFS{"w.csv": {Data: []byte("1,2\n3,4\n")}}))
	require.NoError(t, err)
	defer prog.Close()
	frame := prog.Funcs()[0].NewFrame()
	require.NoError(t, prog.Funcs()[0].Call(t.Context(), frame))
	require.Equal(t, tensor.Scalar(10.0), retval(t, frame, 0))
}

func TestInterpreterGivesTheSameResults(t *testing.T) {
	prog, f := compile(t, "axpy", jit.ISA("go"))
	require.Equal(t, jit.Backend{ISA: "go", Registered: true}, prog.Backend())
	frame := axpyFrame(t, f)
	require.NoError(t, f.Call(t.Context(), frame))
	require.Equal(t, []float32{12, 24, 36}, retval(t, frame, 0).Float32s())
}

func outerFrame(t *testing.T, f *jit.Func, n int) *jit.Frame {
	t.Helper()
	return frameOf(t, f, tensor.Of(make([]float32, n), n, 1), tensor.Of(make([]float32, n), 1, n))
}

func TestMemoryPastTheLimitIsRefused(t *testing.T) {
	_, f := compile(t, "outer")
	requireFailure(t, f.Call(t.Context(), outerFrame(t, f, 1e6)), status.OutOfMemory, "a 1000000 x 1000000 matrix does not fit")

	_, f = compile(t, "outer", jit.MemoryLimit(1<<20))
	require.NoError(t, f.Call(t.Context(), outerFrame(t, f, 400)))
	requireFailure(t, f.Call(t.Context(), outerFrame(t, f, 600)), status.OutOfMemory, "limit of 1048576")
}

func TestCancelledCallStops(t *testing.T) {
	prog, err := jit.CompileExpr("sum(exp(x * y))", "x: f32[n], y: f32[1, m]")
	require.NoError(t, err)
	defer prog.Close()
	f := prog.Funcs()[0]
	frame := outerFrame(t, f, 1e6) // minutes of work
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	err = f.Call(ctx, frame)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.ErrorIs(t, err, status.RuntimeError)
	require.ErrorIs(t, f.Call(ctx, outerFrame(t, f, 1)), context.DeadlineExceeded)
}

func TestCloseWaitsForARunningCall(t *testing.T) {
	prog, f := compile(t, "axpy")
	frame, late := axpyFrame(t, f), axpyFrame(t, f)
	closed := make(chan error, 1)
	var closing sync.Once
	ctx := execute.WithObserver(t.Context(), func(execute.KernelRun) {
		closing.Do(func() { go func() { closed <- prog.Close() }() })
		for f.Call(t.Context(), late) == nil { // until Close has begun
			runtime.Gosched()
		}
		time.Sleep(10 * time.Millisecond)
		require.Empty(t, closed)
	})
	require.NoError(t, f.Call(ctx, frame))
	require.NoError(t, <-closed)
	require.Equal(t, []float32{12, 24, 36}, retval(t, frame, 0).Float32s())
	requireFailure(t, f.Call(t.Context(), frame), status.NotReady, "closed")
}

func TestCloseAmongConcurrentCalls(t *testing.T) {
	prog, f := compile(t, "outer")
	errs := make([]error, 4)
	var running sync.WaitGroup
	for i := range errs {
		frame := outerFrame(t, f, 300)
		running.Go(func() {
			for errs[i] == nil {
				errs[i] = f.Call(t.Context(), frame)
			}
		})
	}
	time.Sleep(20 * time.Millisecond)
	require.NoError(t, prog.Close())
	running.Wait()
	for _, err := range errs {
		require.ErrorIs(t, err, status.NotReady)
	}
}

func TestUnregisteredCallsCarryALabel(t *testing.T) {
	prog, f := compile(t, "axpy", jit.Unregistered())
	if prog.Backend().ISA == "go" {
		t.Skip("there is no machine code")
	}
	require.False(t, prog.Backend().Registered)
	require.Contains(t, prog.Backend().Reason, "turned off")
	goroutines := func() string {
		var text bytes.Buffer
		require.NoError(t, pprof.Lookup("goroutine").WriteTo(&text, 1))
		return text.String()
	}
	var during string
	ctx := execute.WithObserver(t.Context(), func(execute.KernelRun) { during = goroutines() })
	require.NoError(t, f.Call(pprof.WithLabels(ctx, pprof.Labels("user", "7")), axpyFrame(t, f)))
	require.Contains(t, during, `{"opcc":"axpy", "user":"7"}`)
	require.NotContains(t, goroutines(), `"opcc":`)
}
