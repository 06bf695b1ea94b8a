package onnxtest

import (
	"context"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/tensor"
)

// CompilePlan compiles a plan that may read a model's file as test.onnx.
func CompilePlan(e plantest.Engine, plan string, file []byte) (*compiler.Program, error) {
	o := e.Options()
	o.Files = fstest.MapFS{"test.onnx": {Data: file}}
	return compiler.Compile("test.ir", plan, o)
}

// CheckPrinted prints a model as a plan, and returns that. Each call must give the same bits in both, or fail in both.
func CheckPrinted(t T, e plantest.Engine, file []byte, calls ...[]tensor.Tensor) string {
	t.Helper()
	model, err := compiler.CompileModel("test.onnx", file, e.Options())
	require.NoError(t, err)
	text := model.Ops()
	plan, err := CompilePlan(e, text, file)
	require.NoError(t, err, text)
	original, printed := e.Load(t, model), e.Load(t, plan)
	for _, args := range calls {
		want, wantErr := original(context.Background(), args, nil)
		got, err := printed((&plantest.Fence{}).Context(), args, nil)
		if wantErr != nil {
			require.Error(t, err, text)
			continue
		}
		require.NoError(t, err, text)
		for i := range min(len(got), len(want)) {
			if want[i].Rank() == 1 { // a plan gives a column
				want[i] = want[i].Reshape(want[i].Rows(), 1)
			}
		}
		require.Equal(t, fingerprint(want), fingerprint(got), text)
	}
	return text
}

// checkPrintedIfLong makes every test of an operator a test of the printer too, in a long run.
func checkPrintedIfLong(t T, file []byte, calls []string) {
	t.Helper()
	if !testenv.Long() {
		return
	}
	args := make([][]tensor.Tensor, len(calls))
	for i, call := range calls {
		args[i] = newParser(call).values()
	}
	CheckPrinted(t, plantest.Native()[0], file, args...)
}
