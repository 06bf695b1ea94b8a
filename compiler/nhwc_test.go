package compiler_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/tensor"
)

// countInKernels returns how many nodes of some primitives a model's kernels compute.
func countInKernels(t *testing.T, model string, ops ...graph.Op) (count int) {
	t.Helper()
	p, err := compiler.CompileModel("m.onnx", onnxtest.Bytes(model), compiler.Options{})
	require.NoError(t, err)
	for _, g := range p.Funcs[0].Fused.Groups {
		for _, n := range g.Nodes {
			if slices.Contains(ops, n.Op) {
				count++
			}
		}
	}
	return count
}

func TestWindowsWithChannelsLast(t *testing.T) {
	for _, window := range []string{
		"pads=[1, 1, 1, 1]", "pads=[0, 0, 1, 1], strides=[2, 2]", "pads=[2, 0, 1, 2], dilations=[1, 2]", "strides=[3, 1]",
	} {
		model := fmt.Sprintf(`(float[n, 3, h, w] X) => (Y, Z, M)
			<float[20, 3, 3, 3] F = random, float[20, 1, 3, 3] D = random, float[20] B = random> {
			Y = Conv<%[1]s>(X, F, B)
			Z = Conv<group=20, %[1]s>(Y, D)
			M = MaxPool<kernel_shape=[3, 3], %[1]s>(Y) }`, window)
		assert.Equal(t, 3, countInKernels(t, model, graph.Im2row, graph.DepthwiseNHWC, graph.PoolNHWC), window)
		onnxtest.Judge(t, model, "float[2, 3, 9, 14] random", "float[1, 3, 10, 9] random", "float[0, 3, 9, 9] {}")
	}
	onnxtest.Judge(t, `(double[n, 9, w] X) => (Y) <double[9, 1, 9] D = random, double[8, 9, 1] F = random> {
		Y = Conv<strides=[2]>(AveragePool<kernel_shape=[2], pads=[1, 0]>(Conv<group=9, pads=[4, 4]>(X, D)), F) }`,
		"double[3, 9, 11] random", "double[1, 9, 1] random")
	onnxtest.Judge(t, `(float[1, 2, 3, 4, 5] X) => (Y) <float[8, 2, 2, 3, 2] F = random, float[8, 1, 3, 1, 2] D = random> {
		Y = Conv<group=8, pads=[1, 0, 0, 1, 0, 1]>(Conv<pads=[1, 1, 0, 0, 1, 1]>(X, F), D) }`, "float[1, 2, 3, 4, 5] random")
}

// Images are transposed only where they leave a network: a product reads those that enter it in place.
func TestChannelsStayLast(t *testing.T) {
	const weights = "<float[16, 4, 1, 1] F = random, float[8, 16, 1, 1] G = random, float[16, 16, 1, 1] H = random, float[16] V = random(1, 2)>"
	for nodes, transposes := range map[string]int{
		"Y = Conv(Relu(Add(A, Conv(A, H))), G)":                                                          1,
		"Y = Conv(Add(A, Conv<group=16, pads=[0, 1, 0, 1]>(A, float[16, 1, 1, 3] random)), G)":           1,
		"Y = Conv(BatchNormalization(A, V, V, V, V), G)":                                                 1,
		"Y = Conv(Mul(A, Sigmoid(Conv(GlobalAveragePool(A), H))), G)":                                    1,
		"Y = Conv(Sub(A, ReduceMax(A, [1])), G)":                                                         1,
		"Y = Conv(Concat<axis=1>(Conv(A, G), Slice(A, [4], [12], [1])), G)":                              1,
		"Y = Transpose<perm=[0, 2, 3, 1]>(A)":                                                            0,
		"Y = Transpose<perm=[0, 2, 1]>(Reshape(A, [0, 16, -1]))":                                         0,
		"Y = GlobalMaxPool(Conv(Transpose<perm=[0, 3, 1, 2]>(Neg(Transpose<perm=[0, 2, 3, 1]>(A))), G))": 0,
	} {
		for batch, argument := range map[string]string{"n": "float[2, 4, 3, 5] random", "1": "float[1, 4, 3, 5] random"} {
			model := "(float[" + batch + ", 4, 3, 5] X) => (Y)" + weights + "{ A = Conv(X, F) " + nodes + "}"
			assert.Equal(t, transposes, countInKernels(t, model, graph.Transpose, graph.Permute), model)
			onnxtest.Judge(t, model, argument)
		}
	}
}

// Padding is multiplied like any pixel.
func TestInfiniteFiltersMeetThePadding(t *testing.T) {
	onnxtest.Check(t, `(float[1, 8, 1] X) => (Y) <float[8, 1, 2] D = {inf}> { Y = ReduceMax(Conv<group=8, pads=[1, 0]>(X, D)) }`,
		"float[1, 8, 1] {1} => float[1, 1, 1] {nan}")
}

func TestWinograd(t *testing.T) {
	const model = `(float[n, 20, h, w] X) => (Y) <float[24, 20, 3, 3] F = random> { Y = Relu(Conv<pads=[1, 0, 1, 2]>(X, F)) }`
	require.Equal(t, 1, countInKernels(t, model, graph.GroupedMatMul))
	onnxtest.Judge(t, model, "float[2, 20, 5, 7] random", "float[1, 20, 4, 2] random", "float[1, 20, 1, 1] random")

	const positive = `(float[1, 32, h, 1] X) => (Y) <float[32, 32, 3, 3] F = {0.5}> { Y = ReduceMin(Conv<pads=[1, 1, 1, 1]>(X, F), [1]) }`
	require.Equal(t, 1, countInKernels(t, positive, graph.GroupedMatMul))
	onnxtest.Check(t, positive, "float[1, 32, 5, 1] {"+strings.Repeat("1, 1, 1, inf, 1, ", 31)+"1, 1, 1, 1, nan} => float[1, 1, 5, 1] {32, 48, inf, nan, nan}")

	assert.Zero(t, countInKernels(t, `(float[1, 32, h, w] X) => (Y) <float[32, 32, 3, 3] F = {0}> { Y = Conv(X, F) }`, graph.GroupedMatMul))
}

func TestConstantFiltersOfImagesThatAreRows(t *testing.T) {
	const src = `const F = f32(matrix(seq(1, 216) / 216, 8, 27))
		const G = f32(matrix(seq(1, 64) / 64, 8, 8))
		func f(X: f32[n, 60], b: f32[8]) -> (Y: f32[n, 160]) {
			H = max(bias_add(conv2d(X, F, input_shape=[n, 3, 4, 5], filter_shape=[8, 3, 3, 3], padding=1), b), 0)
			Y = conv2d(H, G, input_shape=[n, 8, 4, 5], filter_shape=[8, 8, 1, 1]) + H
		}`
	plantest.Judge(t, plantest.Native(), src, []reference.Value{plantest.Random(1, tensor.Float32, 3, 60), plantest.Random(2, tensor.Float32, 8, 1)})
}

func TestRandomConvolutions(t *testing.T) {
	engines, random := plantest.Engines(), rand.New(rand.NewPCG(1, 2))
	pick := func(values ...int) int { return values[random.IntN(len(values))] }
	for i := range scalar.Choose(testenv.Long(), 1000, 10) {
		channels, height, width := pick(1, 3, 16, 21), pick(5, 9), pick(9, 14)
		shape := fmt.Sprintf("float[%d, %d, %d, %d]", pick(1, 3), channels, height, width)
		model := "(" + scalar.Choose(i%2 == 0, shape, fmt.Sprintf("float[n, %d, h, w]", channels)) + " X0) => (X2) {"
		for layer := range 2 {
			taps, count, stride := [2]int{pick(1, 2, 3, 3), pick(1, 3, 3, 5)}, pick(8, 19, 32), pick(1, 1, 2)
			window := fmt.Sprintf("pads=[%d, %d, %d, %d], strides=[%d, %d]", pick(0, 1)*(taps[0]-1), taps[1]/2, taps[0]/2, pick(0, 1)*(taps[1]-1), stride, pick(1, stride))
			call := fmt.Sprintf("Conv<%s>(X%d, float[%d, %d, %d, %d] random)", window, layer, count, channels, taps[0], taps[1])
			switch kind := pick(0, 1, 2, 3); {
			case layer > 0 && kind == 0:
				call = fmt.Sprintf("Conv<group=%d, %s>(X%d, float[%[1]d, 1, %[4]d, %d] random)", channels, window, layer, taps[0], taps[1])
			case layer > 0 && kind == 1:
				call = fmt.Sprintf("%sPool<kernel_shape=[%d, %d], %s>(X%d)", []string{"Max", "Average"}[pick(0, 1)], taps[0], taps[1], window, layer)
			}
			model, channels = model+fmt.Sprintf(" X%d = Relu(%s)", layer+1, call), count
		}
		engine := engines[i%len(engines)]
		engine.Threads = pick(1, 3)
		require.Zero(t, onnxtest.JudgeOn(t, []plantest.Engine{engine}, model+"}", shape+" random"), model)
	}
}

func TestFiltersThatAreAlsoReadOtherwise(t *testing.T) {
	for _, other := range []string{"Add(F, ReduceMax(X))", "Add(Reshape(F, [-1]), ReduceMax(X))", "Add(Slice(F, [3], [5]), ReduceMax(X))", "Conv(X, Reshape(F, [8, 2, 3, 2]))", "Identity(F)"} {
		onnxtest.Judge(t, "(float[1, 2, 4, 4] X) => (Y, Z) <float[8, 2, 2, 3] F = random> { Y = Conv(X, F)  Z = "+other+" }", "float[1, 2, 4, 4] random")
	}
}

func TestWindowsOfLargeImagesAreNotStored(t *testing.T) {
	const model = "(float[1, 64, h, w] X) => (Y) { Y = Conv<strides=[2, 2]>(X, float[256, 64, 3, 3] {1}) }"
	p, err := compiler.CompileModel("m.onnx", onnxtest.Bytes(model), compiler.Options{})
	require.NoError(t, err)
	for _, g := range p.Funcs[0].Fused.Groups {
		assert.False(t, slices.ContainsFunc(g.Operands, func(o fused.Operand) bool { return o.Node.Op == graph.Im2row }))
	}
}
