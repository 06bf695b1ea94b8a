package jit_test

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/loadtest"
	"github.com/opcc/opcc/internal/testing/loadtest/driver"
	"github.com/opcc/opcc/internal/testing/onnxref"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func tokens(in driver.Input) tensor.Tensor { return tensor.Shaped(in.IDs, in.Batch, in.Length) }

func byRun(f *jit.Func) driver.Caller {
	return func(ctx context.Context, in driver.Input) ([]float32, error) {
		results, err := f.Run(ctx, tokens(in))
		if err != nil {
			return nil, err
		}
		return results[0].Float32s(), nil
	}
}

func byFrame(f *jit.Func) driver.Caller {
	frame := f.NewFrame()
	return func(ctx context.Context, in driver.Input) ([]float32, error) {
		if err := cmp.Or(frame.SetArg(0, tokens(in)), f.Call(ctx, frame)); err != nil {
			return nil, err
		}
		result, err := frame.Retval(0)
		return result.Float32s(), err
	}
}

func skipIfSlow(t *testing.T, prog *jit.Program) {
	if testenv.Emulated() || prog.Backend().ISA == "go" {
		t.Skip("needs machine code on a real processor")
	}
}

// reloader is a service that now and then compiles its model again, and closes the old program while calls run on it.
type reloader struct {
	model           []byte
	current         atomic.Pointer[jit.Program]
	callers, calls  atomic.Int64
	closes, refused atomic.Int64
}

func (r *reloader) reload() error {
	prog, err := jit.CompileModel("m.onnx", r.model, jit.Threads(4))
	if err != nil {
		return err
	}
	if old := r.current.Swap(prog); old != nil {
		r.closes.Add(1)
		return old.Close()
	}
	return nil
}

// newCaller returns callers that use Run and a frame in turn. Each keeps to its program until that refuses a call.
func (r *reloader) newCaller() driver.Caller {
	const callsPerReload = 500
	route := []func(*jit.Func) driver.Caller{byRun, byFrame}[r.callers.Add(1)%2]
	call := route(r.current.Load().Funcs()[0])
	return func(ctx context.Context, in driver.Input) ([]float32, error) {
		if r.calls.Add(1)%callsPerReload == 0 {
			if err := r.reload(); err != nil {
				return nil, err
			}
		}
		for {
			result, err := call(ctx, in)
			if !errors.Is(err, status.NotReady) {
				return result, err
			}
			r.refused.Add(1)
			call = route(r.current.Load().Funcs()[0])
		}
	}
}

func TestAModelUnderLoad(t *testing.T) {
	text := loadtest.Encoder(1)
	r := &reloader{model: onnxtest.Bytes(text)}
	require.NoError(t, r.reload())
	t.Cleanup(func() { require.NoError(t, r.current.Load().Close()) })
	skipIfSlow(t, r.current.Load())

	// The driver compares with what one goroutine gets, and the reference evaluator vouches for that.
	x := tokens(driver.NewInput(2, 17))
	want, err := onnxref.Eval(onnxtest.Parse(text), onnxref.Of(x))
	require.NoError(t, err)
	got, err := r.current.Load().Funcs()[0].Run(t.Context(), x)
	require.NoError(t, err)
	require.NoError(t, want[0].Check(got[0]))

	report, err := driver.Stress(loadtest.Duration(), r.newCaller)
	t.Logf("%+v, %d programs closed, %d calls refused", report, r.closes.Load(), r.refused.Load())
	require.NoError(t, err)
	require.Positive(t, r.refused.Load())
}

func TestALongInputsMemoryIsFreed(t *testing.T) {
	for name, route := range map[string]func(*jit.Func) driver.Caller{"Run": byRun, "Frame": byFrame} {
		t.Run(name, func(t *testing.T) {
			prog, err := jit.CompileModel("m.onnx", onnxtest.Bytes(loadtest.Encoder(1)), jit.Threads(1))
			require.NoError(t, err)
			defer prog.Close()
			skipIfSlow(t, prog)
			require.NoError(t, driver.LongInput(route(prog.Funcs()[0])))
		})
	}
}

// The frame's arguments are set once, and only their cells change. The large values are in a branch that later calls skip.
func TestMemoryThatTheDataAskedForIsFreed(t *testing.T) {
	for name, body := range map[string]string{
		"matrix":   "S = order(target=seq(1, n))\ny = sum(S)",
		"appended": "S = matrix(1, 1, 1)\nwhile (nrow(S) < n) S = rbind(S, S)\ny = sum(S)",
		"string":   "s = \"x\"\nk = 1\nwhile (k < 8 * n) { s = s + s; k = 2 * k }\ny = ifelse(s == \"\", 0, 1)",
	} {
		t.Run(name, func(t *testing.T) {
			prog, err := jit.Compile("p.ir", strings.ReplaceAll(`func f(x: f64[1]) -> (y: f64) {
				n = int(sum(x))
				y = 0
				if (n > 1) { BODY }
			}`, "BODY", body))
			require.NoError(t, err)
			defer prog.Close()
			f, n := prog.Funcs()[0], []float64{1 << 19}
			frame, before := f.NewFrame(), driver.LiveHeap()
			require.NoError(t, frame.SetArg(0, tensor.Of(n, 1, 1)))
			require.NoError(t, f.Call(t.Context(), frame))
			require.Greater(t, driver.LiveHeap()-before, 3<<20)
			n[0] = 1
			for range 20 {
				require.NoError(t, f.Call(t.Context(), frame))
			}
			require.Less(t, driver.LiveHeap()-before, 256<<10)
			runtime.KeepAlive(frame)
		})
	}
}

// A decoder takes a long prompt, and then many single tokens.
func TestLongAndShortInputsInTurnStopAllocating(t *testing.T) {
	prog, err := jit.CompileExpr("x / sum(cumsum(x) / sum(cumsum(x)))", "x: f32[n]", jit.Threads(1))
	require.NoError(t, err)
	defer prog.Close()
	f, x := prog.Funcs()[0], make([]float32, 1<<19)
	frame := f.NewFrame()
	lengths := append([]int{len(x)}, slices.Repeat([]int{1}, 200)...)
	round := func() {
		for _, n := range lengths {
			if err := cmp.Or(frame.SetArg(0, tensor.Of(x[:n], n, 1)), f.Call(t.Context(), frame)); err != nil {
				t.Fatal(err)
			}
		}
	}
	require.Positive(t, testing.AllocsPerRun(1, round), "the long input's memory is freed at first")
	for range 3 {
		round()
	}
	require.Zero(t, testing.AllocsPerRun(1, round))
}
