package compiler_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/tensor"
)

func checkPrinted(t *testing.T, model string, calls ...string) string {
	t.Helper()
	args := make([][]tensor.Tensor, len(calls))
	for i, call := range calls {
		args[i] = onnxtest.Tensors(call)
	}
	return onnxtest.CheckPrinted(t, plantest.Native()[0], onnxtest.Bytes(model), args...)
}

func TestAModelPrintsWithItsNames(t *testing.T) {
	want := strings.ReplaceAll(`const 'fc.weight' = read("test.onnx", exact=TRUE, key="fc.weight") # initializer "fc.weight"

func run('in:0': f32['batch size', 2]) -> ('out/0': f32['batch size', 2]) {
  v4 = MMULT('in:0', 'fc.weight') # MatMul "fc"
  v5 = MAX(v4, 0.0) # Relu "out/0"
  'out/0' = v5
}
`, "'", "`")
	require.Equal(t, want, checkPrinted(t, `(float["batch size", 2] "in:0") => ("out/0") <float[2, 2] "fc.weight" = random> {
		[fc] T = MatMul("in:0", "fc.weight")
		"out/0" = Relu(T)
	}`, "float[3, 2] random"))
}

func TestPrintedModelsGiveTheSameBits(t *testing.T) {
	for name, c := range map[string][]string{
		"names that a plan cannot have": {
			`(float[X, Y] X, float[Y] Inf, float v1) => (Y, X, Y, "a\rb") <float[2] NaN = {1, 2}> {
				Y = Max(Add(X, Inf), v1, float {-inf})
				"a\rb" = Mul(NaN, float {nan})
			}`, "float[2, 3] random, float[3] random, 0.5",
		},
		"broadcasting at run time": {
			`(float[a, b] X, float[c, d] Y) => (Z) { Z = Add(X, Y) }`,
			"float[2, 1] random, float[1, 3] random", "float[2, 3] random, float[2, 3] random", "float[2, 3] random, float[3, 3] random",
		},
		"sizes with different names that must agree": {
			`(float[n, a, h] X, float[2, b, 1] F, float[2, c, 1] G) => (Y, Z) { Y = Conv(X, F) Z = Conv(Concat<axis=0>(F, F), G) }`,
			"float[1, 3, 4] random, float[2, 3, 1] random, float[2, 3, 1] random", "float[1, 3, 4] random, float[2, 3, 1] random, float[2, 1, 1] random",
		},
		"sums of integers wrap": {
			`(int32[n, 2] X) => (S, P, C) { S = Div(ReduceSum(X), int32 {2}) P = Div(MatMul(X, Transpose(X)), int32 {2}) C = Div(CumSum(X, 0), int32 {2}) }`,
			"int32[2, 2] {2147483647}",
		},
		"routines": {
			`(float[n] X) => (U, counts, N, R) { U, , , counts = Unique(X) N = Shape(NonZero(X)) R = RandomUniformLike<seed=1.0>(X) }`,
			"float[4] {3, 0, 3, 1}", "float[0] {}",
		},
		"strings": {
			`(string[n] S, string one) => (J, E) <string[2] W = {"a\"", "b"}> { J = StringConcat(S, one) E = Equal(S, W) }`,
			`string[2] {"a", "b"}, string {"!"}`,
		},
		"control flow": {
			`(float[n] X, int64 k, bool c) => (Y, Z, all) {
				Y = If<then_branch = () => (A) <float[2] W = {1, 2}> { A = Concat<axis=0>(X, W) },
					else_branch = () => (B) <float[2] W = {3, 4}> { B = Add(ReduceSum(X), W) }>(c)
				Z, all = Loop<body = (int64 i, bool go, float[] V) => (go, W, each) { W = Concat<axis=0>(V, V) each = Mul(X, Cast<to=float>(i)) }>(k, , X)
			}`, "float[3] random, 2, true", "float[1] random, 0, false",
		},
		"4-bit weights": {
			`(int64[n] I) => (A, B, C) <int4[200, 100] W = random(-8, 7), uint4[16387] V = random(0, 15), int4[3] S = {-8, 0, 7}> {
				A = Gather(Cast<to=int32>(W), I) B = Cast<to=int32>(V) C = Identity(S)
			}`, "int64[2] {0, 199}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			require.Less(t, len(checkPrinted(t, c[0], c[1:]...)), 10_000)
		})
	}
}

// Weights that a printed plan reads from the file are packed in their own memory.
func TestWeightsInNodesAndSubgraphsAreRead(t *testing.T) {
	const model = `(float[n, 64] X, bool c) => (Y) {
		W = Constant<value=float[64, 64] random>()
		Y = If<then_branch = () => (A) <float[64, 64] V = random> { A = MatMul(X, V) }, else_branch = () => (B) { B = MatMul(X, W) }>(c)
	}`
	text := checkPrinted(t, model, "float[7, 64] random, true", "float[7, 64] random, false")
	require.Equal(t, 2, strings.Count(text, `read("test.onnx", exact=TRUE, key=`), text)

	prog, err := compiler.CompileModel("test.onnx", onnxtest.Bytes(model), compiler.Options{})
	require.NoError(t, err)
	checked := map[*byte]bool{}
	prog.Graph.Funcs[0].Body.Walk(func(n *graph.Node) {
		if n.Op == graph.Const && !n.Type.IsScalar() {
			checked[&n.Value.Bytes()[0]] = true
		}
	})
	require.Len(t, prog.Funcs[0].Fused.Packs, 2)
	for _, p := range prog.Funcs[0].Fused.Packs {
		require.True(t, checked[&p.Node.Value.Bytes()[0]])
	}
}
