package compiler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/testing/onnxtest"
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
