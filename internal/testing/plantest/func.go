package plantest

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/internal/testing/guard"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// T is a test, or a property that rapid checks.
type T = guard.T

// Func is a compiled function. It writes each matrix result to the matching buffer, where one is given.
type Func func(ctx context.Context, args, buffers []tensor.Tensor) ([]tensor.Tensor, error)

// Compile returns the last function of a plan.
func (e Engine) Compile(t T, src string) Func {
	t.Helper()
	if e.Interpreted {
		prog, err := compiler.Compile("test.ir", src, e.Options())
		require.NoError(t, err)
		return e.interpret(t, prog)
	}
	prog, err := jit.Compile("test.ir", src, jit.ISA(e.Target.Name), jit.Threads(max(e.Threads, 1)))
	require.NoError(t, err)
	return lastFunc(t, prog)
}

// Options returns the options that compile a program for [Engine.Load].
func (e Engine) Options() compiler.Options {
	return compiler.Options{Unfused: e.Unfused, Host: e.Target}
}

// Load returns the last function of a compiled program.
func (e Engine) Load(t T, compiled *compiler.Program) Func {
	t.Helper()
	if e.Interpreted {
		return e.interpret(t, compiled)
	}
	prog, err := jit.Load(compiled, jit.ISA(e.Target.Name), jit.Threads(max(e.Threads, 1)))
	require.NoError(t, err)
	return lastFunc(t, prog)
}

func lastFunc(t T, prog *jit.Program) Func {
	t.Cleanup(func() { require.NoError(t, prog.Close()) })
	return Of(t, prog.Funcs()[len(prog.Funcs())-1])
}

// Of wraps a function of the JIT.
func Of(t T, f *jit.Func) Func {
	return viaFrame(t, f).withSparseConversion(func(i int) bool { return f.Params()[i].Sparse }, func(i int) bool { return f.Results()[i].Sparse })
}

func viaFrame(t T, f *jit.Func) Func {
	return func(ctx context.Context, args, buffers []tensor.Tensor) ([]tensor.Tensor, error) {
		frame := f.NewFrame()
		for i, arg := range args {
			require.NoError(t, frame.SetArg(i, arg))
		}
		for i, buffer := range buffers {
			if buffer.Type() != tensor.Invalid {
				require.NoError(t, frame.SetBuffer(i, buffer))
			}
		}
		if err := f.Call(ctx, frame); err != nil {
			return nil, err
		}
		results := make([]tensor.Tensor, frame.NumRetvals())
		for i := range results {
			result, err := frame.Retval(i)
			require.NoError(t, err)
			results[i] = result
		}
		return results, nil
	}
}

func (e Engine) interpret(t T, prog *compiler.Program) Func {
	s := prog.Funcs[len(prog.Funcs)-1]
	var kernels []rt.Kernel
	for _, g := range s.Fused.Groups {
		code := portable.Compile(compiler.Lower(g, e.Target))
		kernels = append(kernels, rt.Kernel{Code: code.Run, BlockBytes: code.BlockBytes, LaunchConfig: g.Launch})
	}
	f, err := execute.New(s, kernels, execute.Options{Threads: max(e.Threads, 1), Guard: recoverFault})
	require.NoError(t, err)
	return Func(f.RunInto).withSparseConversion(func(i int) bool { return s.Params[i].IsSparse() }, func(i int) bool { return s.Results[i].IsSparse() })
}

// recoverFault returns a stray access as an error, so that a failing plan can be shrunk.
func recoverFault(work func()) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	work()
	return nil
}

// Try calls the function, and returns its error.
func (f Func) Try(args ...tensor.Tensor) ([]tensor.Tensor, error) { return f.Into(nil, args...) }

// Into calls the function with buffers for its first results.
func (f Func) Into(buffers []tensor.Tensor, args ...tensor.Tensor) ([]tensor.Tensor, error) {
	return f(context.Background(), args, buffers)
}

// Run calls the function, and fails the test on an error.
func (f Func) Run(t T, args ...tensor.Tensor) []tensor.Tensor {
	t.Helper()
	results, err := f.Try(args...)
	require.NoError(t, err)
	return results
}

// withSparseConversion lets a function take dense arguments for its sparse parameters, and buffers for its sparse results.
func (f Func) withSparseConversion(paramIsSparse, resultIsSparse func(i int) bool) Func {
	return func(ctx context.Context, args, buffers []tensor.Tensor) ([]tensor.Tensor, error) {
		args, buffers = slices.Clone(args), slices.Clone(buffers)
		for i, arg := range args {
			if paramIsSparse(i) && !arg.IsSparse() {
				args[i] = arg.Sparse()
			}
		}
		for i := range buffers {
			if resultIsSparse(i) {
				buffers[i] = tensor.Tensor{}
			}
		}
		return f(ctx, args, buffers)
	}
}
