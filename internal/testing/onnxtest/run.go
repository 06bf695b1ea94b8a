package onnxtest

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/guard"
	"github.com/opcc/opcc/internal/testing/onnxref"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/tensor"
)

// T is a test, or a property that rapid checks.
type T = plantest.T

// Compile returns the function of a model's file, on one engine.
func Compile(t T, e plantest.Engine, file []byte) plantest.Func {
	t.Helper()
	prog, err := compiler.CompileModel("test.onnx", file, e.Options())
	require.NoError(t, err, "on %v", e)
	return e.Load(t, prog)
}

// Refused checks that a model does not compile, with an error that contains the message.
func Refused(t T, model, message string) {
	t.Helper()
	_, err := compiler.CompileModel("test.onnx", Bytes(model), compiler.Options{})
	require.ErrorContains(t, err, message)
}

// Check compiles a model once for each instruction set, and makes each call with guard pages. A call is its arguments,
// and then its results, which are compared by [Close], or a part of its error:
//
//	float[2] {1, 4}, 3 => float[2] {3, 12}
//	float[0] {}, 3 => error "the axis is empty"
func Check(t T, model string, calls ...string) {
	t.Helper()
	file := Bytes(model)
	checkPrintedIfLong(t, file, calls)
	for _, e := range plantest.Engines() {
		f := Compile(t, e, file)
		for _, call := range calls {
			p, where := newParser(call), fmt.Sprintf("on %v, in the call %s", e, call)
			args := p.values()
			if p.expect("=>"); p.accept("error") {
				_, err := f((&plantest.Fence{}).Context(), args, nil)
				require.ErrorContains(t, err, p.name(), where)
				continue
			}
			want := p.values()
			p.expect("")
			for i, got := range fenced(t, f, args, len(want), where) {
				require.NoError(t, Close(got, want[i]), "result %d %s", i, where)
			}
		}
	}
}

// Judge is [Check] for calls that are only arguments. Package onnxref gives the results, and must know every cell.
func Judge(t T, model string, calls ...string) {
	t.Helper()
	unknown := JudgeOn(t, plantest.Engines(), model, calls...)
	require.Zero(t, unknown, "the evaluator cannot judge some cells")
}

// JudgeOn is [Judge] for some engines. It returns the number of cells for which any value would have passed.
func JudgeOn(t T, engines []plantest.Engine, model string, calls ...string) (unknown int) {
	t.Helper()
	return judge(t, engines, model, model, calls)
}

// JudgeBy is [Judge] for operators that package onnxref lacks. It evaluates the same header with a body of simpler
// operators instead. Each body is the text between the braces.
func JudgeBy(t T, header, body, simpler string, calls ...string) {
	t.Helper()
	unknown := JudgeByOn(t, plantest.Engines(), header, body, simpler, calls...)
	require.Zero(t, unknown, "the evaluator cannot judge some cells")
}

// JudgeByOn is to [JudgeBy] what [JudgeOn] is to [Judge].
func JudgeByOn(t T, engines []plantest.Engine, header, body, simpler string, calls ...string) (unknown int) {
	t.Helper()
	return judge(t, engines, header+"{"+body+"}", header+"{"+simpler+"}", calls)
}

func judge(t T, engines []plantest.Engine, model, evaluated string, calls []string) (unknown int) {
	t.Helper()
	file, m, funcs := Bytes(model), Parse(evaluated), make([]plantest.Func, len(engines))
	checkPrintedIfLong(t, file, calls)
	for k, e := range engines {
		funcs[k] = Compile(t, e, file)
	}
	for _, call := range calls {
		args := Tensors(call)
		want, err := onnxref.Eval(m, onnxref.OfAll(args)...)
		require.NoError(t, err, "the evaluator, in the call %s", call)
		for k, f := range funcs {
			where := fmt.Sprintf("on %v, in the call %s", engines[k], call)
			for i, got := range fenced(t, f, args, len(want), where) {
				require.NoError(t, want[i].Check(got), "result %d %s", i, where)
			}
		}
		for _, v := range want {
			unknown += v.Unknown()
		}
	}
	return unknown
}

// fenced makes a call twice, with its memory against the guard page on either side: first as it allocates its own
// results, and then into buffers of other values. Both must give the same bits, and leave the arguments alone.
func fenced(t T, f plantest.Func, args []tensor.Tensor, results int, where string) []tensor.Tensor {
	t.Helper()
	before := fingerprint(args)
	got, err := f((&plantest.Fence{Side: guard.End}).Context(), args, nil)
	require.NoError(t, err, where)
	require.Len(t, got, results, where)
	buffers := make([]tensor.Tensor, len(got))
	for i, result := range got {
		if result.Rank() > 0 && result.Type() != tensor.String {
			memory := guard.Clone(t, bytes.Repeat([]byte{1}, len(result.Bytes())), guard.End)
			buffers[i] = tensor.FromBytes(result.Type(), memory, result.Shape()...)
		}
	}
	again, err := f((&plantest.Fence{Side: guard.Start}).Context(), args, buffers)
	require.NoError(t, err, where)
	require.Equal(t, fingerprint(got), fingerprint(again), "the results change with their memory %s", where)
	require.Equal(t, before, fingerprint(args), "the arguments have changed %s", where)
	return got
}

// fingerprint spells out a list of tensors, with every NaN alike.
func fingerprint(list []tensor.Tensor) string {
	var b strings.Builder
	for _, t := range list {
		fmt.Fprintln(&b, t.Type(), t.Shape(), cellsOf(t))
	}
	return b.String()
}
