package lower_test

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// countYields runs a formula over X in the interpreter, on one thread, and counts how often a kernel gave way.
func countYields(t *testing.T, formula string, x tensor.Tensor) (yields int) {
	prog, err := compiler.CompileExpr(formula, "X: f32[n, d]", compiler.Options{})
	require.NoError(t, err)
	var kernels []rt.Kernel
	for _, g := range prog.Funcs[0].Fused.Groups {
		code := portable.Compile(compiler.Lower(g, vir.AVX2))
		kernels = append(kernels, rt.Kernel{BlockBytes: code.BlockBytes, LaunchConfig: g.Launch, Code: func(block *uint64) {
			if code.Run(block); unsafe.Slice(block, rt.FirstOperand)[rt.ResumeWord] != 0 {
				yields++
			}
		}})
	}
	f, err := execute.New(prog.Funcs[0], kernels, execute.Options{Threads: 1})
	require.NoError(t, err)
	_, err = f.Run(t.Context(), x)
	require.NoError(t, err)
	return yields
}

// Each case is long in one loop alone, so it yields only if that loop polls.
func TestEveryLongLoopYields(t *testing.T) {
	const long = 1 << 20
	for _, c := range []struct {
		loop, formula string
		rows, cols    int
	}{
		{"cells", "X + 1", long, 1},
		{"a row", "X / rowSums(X)", 1, long},
		{"rows", "X / rowSums(X)", long / 4, 1},
		{"rows without cells", "rowSums(X)", 4 * long, 0},
		{"a scan's rows", "cumsum(X)", long / 4, 1},
		{"a scan's columns", "cumsum(X)", 1, long},
		{"a concatenated row", "cbind(X, X)[, 2:d]", 2, long},
		{"a transposed row", "t(X) + 1", long / 4, 2},
		{"a product's inner size", "X %*% t(X)", 2, long},
		{"a product's columns", "X[, 1:2] %*% X", 2, long},
		{"a product's rows", "X %*% X[1:2, ]", long / 8, 2},
		{"a convolution's lines", "conv2d(X, X[, 1:1], input_shape=[n, 1, d, 1], filter_shape=[n, 1, 1, 1])", 1, long / 8},
		{"a convolution's slices", "conv2d(X, X[, 1:1], input_shape=[n, 1, d, 1, 1], filter_shape=[n, 1, 1, 1, 1], stride=2)", 1, long / 8},
		{"a convolution's groups", "conv2d_backward_data(t(X), X, input_shape=[1, d, 1], filter_shape=[d, 1, 1], groups=d)", 1, long / 64},
		{"a depthwise line", "conv2d(X, matrix(1, 2, 1), input_shape=[n, 2, d %/% 2], filter_shape=[2, 1, 1], groups=2)", 1, long},
		{"a depthwise window", "conv2d(X, matrix(X, 2, d %/% 2), input_shape=[n, 2, d %/% 2], filter_shape=[2, 1, d %/% 2], groups=2)", 1, long / 4},
		{"a pooling window", "max_pool(X, input_shape=[n, 1, 1, d], pool_size=[1, d])", 1, long / 4},
	} {
		t.Run(c.loop, func(t *testing.T) {
			yields := countYields(t, c.formula, tensor.Of(make([]float32, c.rows*c.cols), c.rows, c.cols))
			require.Positive(t, yields)
		})
	}
}
