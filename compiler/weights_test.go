package compiler_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/tensor"
)

// narrowWeights gives, for each type, the bytes that it takes of 1,000, and the error of a sum of evenly spread weights.
var narrowWeights = map[string]struct {
	share int64
	error float64
}{"f16": {500, 0x1p-12}, "bf16": {500, 0x1p-9}, "i8": {270, 1.0 / 254}, "i4": {160, 1.0 / 16}}

func relativeError(got, want tensor.Tensor) float64 {
	var errors, cells float64
	for i, x := range want.Float32s() {
		errors, cells = math.Hypot(errors, float64(got.Float32s()[i]-x)), math.Hypot(cells, float64(x))
	}
	return errors / cells
}

func heldBytes(p *compiler.Program) (bytes int64) {
	for _, v := range p.Funcs[0].Vars {
		if v.Const != nil && v.Matrix {
			bytes += int64(len(v.Const.Bytes()))
		}
	}
	return bytes
}

func TestWeightsAsNarrowsEveryUseOfWeights(t *testing.T) {
	t.Parallel()
	const weights = "float[64, 128] V = random"
	for _, c := range []struct{ inputs, constants, formula, args string }{
		{"float[b, n, 64] X", weights, "MatMul(X, W)", "float[2, 7, 64] random"},
		{"float[1, 64] X", weights, "MatMul(X, W)", "float[1, 64] random"},
		{"float[n, 128] X", weights, "Gemm<transB=1>(X, W)", "float[7, 128] random"},
		{"float[128, n] X", weights, "MatMul(W, X)", "float[128, 5] random"},
		{"float[128] X", weights, "MatMul(W, X)", "float[128] random"},
		{"float[64] X", weights, "MatMul(Transpose(W), X)", "float[64] random"},
		{"int64[n] X", weights, "Gather(W, X)", "[3, 63, 0, 3]"},
		{"float[n, 16, 5, 5] X", "float[32, 16, 3, 3] V = random", "Conv<pads=[1, 1, 1, 1]>(X, W)", "float[2, 16, 5, 5] random"},
	} {
		file := onnxtest.Bytes(fmt.Sprintf("(%s) => (Y) <%s> { W = Div(V, 2.9) Y = %s }", c.inputs, c.constants, c.formula))
		e, args := plantest.Native()[0], onnxtest.Tensors(c.args)
		want := onnxtest.Compile(t, e, file).Run(t, args...)[0]
		for name, narrow := range narrowWeights {
			p, err := compiler.CompileModel("m.onnx", file, compiler.Options{WeightsAs: name})
			require.NoError(t, err)
			if name == "i4" && c.formula[0] == 'C' { // filters get 8 bits
				narrow = narrowWeights["i8"]
			}
			require.LessOrEqual(t, 1000*p.Savings.After, narrow.share*p.Savings.Before, "%s as %s", c.formula, name)
			require.Equal(t, p.Savings.After, heldBytes(p), "%s as %s", c.formula, name)
			require.InEpsilon(t, narrow.error, relativeError(e.Load(t, p).Run(t, args...)[0], want), 0.7, "%s as %s", c.formula, name)
		}
	}
}

func TestWeightsAsLeavesWhatItCannotHold(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ as, constants, formula string }{
		{"i8", "float[64, 128] W = random", "Add(W, ReduceSum(X))"},
		{"i8", "float[64, 64] W = random", "MatMul(X, W)"},
		{"i4", "float[64, 128] W = {inf}", "MatMul(X, W)"},
		{"f16", "float[64, 128] W = {70000}", "MatMul(X, W)"},
		{"bf16", "float16[64, 128] W = random", "MatMul(X, Cast<to=float>(W))"},
	} {
		file := onnxtest.Bytes(fmt.Sprintf("(float[n, 64] X) => (Y) <%s> { Y = %s }", c.constants, c.formula))
		p, err := compiler.CompileModel("m.onnx", file, compiler.Options{WeightsAs: c.as})
		require.NoError(t, err)
		require.Zero(t, p.Savings, c.constants)
		e, x := plantest.Native()[0], onnxtest.Tensor("float[3, 64] random(1, 2)")
		plantest.SameBits(t, onnxtest.Compile(t, e, file).Run(t, x), e.Load(t, p).Run(t, x), c.constants)
	}
	_, err := compiler.Compile("p.ir", "", compiler.Options{WeightsAs: "int8"})
	require.ErrorContains(t, err, `weights can be stored as f16, bf16, i8 or i4, not as "int8"`)
}

func TestWeightsAsKeepsZerosAndNaN(t *testing.T) {
	t.Parallel()
	file := onnxtest.Bytes("(float[n, 64] X) => (Y, Z) <float[64, 128] W = random, float[64, 128] Zeros = {0}> { Y = MatMul(X, W) Z = MatMul(X, Zeros) }")
	cells := make([]float32, 2*64)
	cells[70] = float32(math.NaN())
	for name := range narrowWeights {
		p, err := compiler.CompileModel("m.onnx", file, compiler.Options{WeightsAs: name})
		require.NoError(t, err)
		for _, e := range plantest.Engines() {
			for _, result := range e.Load(t, p).Run(t, tensor.Of(cells, 2, 64)) {
				for i, y := range result.Float32s() {
					require.True(t, i < 128 && y == 0 || i >= 128 && y != y, "cell %d is %v as %s on %v", i, y, name, e)
				}
			}
		}
	}
}
