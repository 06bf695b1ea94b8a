package compiler_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/status"
)

const declareNet = `const net = model("test.onnx")` + "\n"

var lookupModel = onnxtest.Bytes(`(int64[batch, len] ids, float[batch, len] "the mask") => (Y, total)
	<float[3, 2] E = {1, 2, 3, 4, 5, 6}> {
		[lookup] rows = Gather(E, ids)
		Y = Mul(rows, Unsqueeze("the mask", [2]))
		total = ReduceSum<keepdims=0>(Y)
	}`)

func TestPlansCallModels(t *testing.T) {
	checkPlanCall(t, declareNet+"func f(ids: int[b, s], M: f64[b, s]) -> (Y: f32[b, s, 2], t: f32) { [Y, t] = net(`the mask`=M, ids); t = t + 1 }",
		lookupModel, "int64[1, 2] {2, 0}, double[1, 2] {1, 10}", "float[1, 2, 2] {5, 6, 10, 20}, 42.0")

	dense := onnxtest.Bytes(`(float[n, 2] X, float[2] B, float k) => (Y) <float[2, 2] W = {1, 2, 3, 4}> { Y = Relu(Mul(Add(MatMul(X, W), B), k)) }`)
	checkPlanCall(t, declareNet+`const start = net(matrix(1, 1, 2), matrix(0, 2, 1), 1)
		func f(X: f32[n, 2], b: f32[2]) -> (Y: f32[n, 2], G: f32[n, 2], S: f32[1, 2]) {
			Y = X
			for (i in 1:2) Y = net(Y, t(b), i)
			G = grad(sum(net(X, b, 1)), X)
			S = start
		}`, dense, "float[1, 2] {1, 0}, float[2] {0, -3}", "float[1, 2] {2, 0}, float[1, 2] {1, 3}, float[1, 2] {4, 6}")

	words := onnxtest.Bytes(`(string[n] S) => (Y) <string[1] yes = {"yes"}> { Y = Equal(S, yes) }`)
	checkPlanCall(t, declareNet+`func f(S: string[n]) -> (A: bool[n], B: bool[n]) { A = S == "no"; B = net(S) }`,
		words, `string[2] {"no", "yes"}`, "bool[2, 1] {1, 0}, bool[2, 1] {0, 1}")
}

func TestAModelFusesWithItsCaller(t *testing.T) {
	model := onnxtest.Bytes(`(float[n, d] X) => (Y) { [rectify] Y = Relu(X) }`)
	prog, err := onnxtest.CompilePlan(plantest.Native()[0], declareNet+"func f(X: f32[n, d]) -> (Y: f32[n, d]) { Y = exp(net(X + 1)) }", model)
	require.NoError(t, err)
	require.Len(t, prog.Funcs[0].Fused.Groups, 1)
	require.Contains(t, prog.Ops(), `# Relu "rectify"`)
}

func TestAModelHoldsItsWeightsOnce(t *testing.T) {
	model := onnxtest.Bytes(`(float[n, 4, 8, 8] X) => (Y) <float[16, 4, 3, 3] F = random, float[576, 32] W = random, float[32] B = random> {
		Y = Add(MatMul(Flatten(Conv(X, F)), Mul(W, 2.0)), B)
	}`)
	bytesOf := func(plan string) (total int) {
		prog, err := onnxtest.CompilePlan(plantest.Native()[0], declareNet+plan, model)
		require.NoError(t, err)
		seen := map[*byte]bool{}
		for _, f := range prog.Funcs {
			for _, v := range f.Vars {
				if v.Const != nil && v.Matrix && !seen[&v.Const.Bytes()[0]] {
					seen[&v.Const.Bytes()[0]], total = true, total+len(v.Const.Bytes())
				}
			}
		}
		return total
	}
	const header = "(X: f32[n, 4, 8, 8]) -> (Y: f32[n, 32])"
	once := bytesOf("func f" + header + " { Y = net(X) }")
	require.Greater(t, once, 576*32*4)
	require.Equal(t, once, bytesOf(`const again = model("./test.onnx")
		func f`+header+` { Y = net(X) * net(-X) }
		func g`+header+` { Y = again(X) + f(X + 1) }`))
}

func TestErrorsInAModelNameItsNode(t *testing.T) {
	e := plantest.Native()[0]
	prog, err := onnxtest.CompilePlan(e, declareNet+"func f(I: i64[b, s]) -> (t: f32) {\n[Y, t] = net(I, I) }", lookupModel)
	require.NoError(t, err)
	_, err = e.Load(t, prog)(context.Background(), onnxtest.Tensors("int64[1, 2] {0, 3}"), nil)
	require.ErrorContains(t, err, `test.ir:3:10: Gather "lookup": the index 3 is outside an axis of size 3`)

	for statement, message := range map[string]string{
		"[Y, t] = net(matrix(7, 1, 1), 1)": `test.ir:2:84: Gather "lookup": the index 7 is outside`,
		"[Y, t] = net(I)":                  "net needs the argument the mask",
		"[Y, t] = net(idz=I, I)":           "net has no parameter idz; did you mean ids?",
		"[Y, t] = net(I, t(I))":            "the input `the mask` of net is f32[batch, len], here f32[b, s], but is given i64[s, b]",
		"[Y, t] = net(v, v)":               "the input ids of net is i64[batch, len], but is given a vector",
		`[Y, t] = net("a", I)`:             "but is given string",
		"t = net(I, I)":                    "net has 2 results",
		"t = net":                          "net is a model, which can only be called",
		"t = nett(I, I)":                   "did you mean net?",
		`t = model("test.onnx")`:           "a model is declared by a const of its own",
	} {
		_, err := onnxtest.CompilePlan(e, declareNet+"func f(I: i64[b, s], v: i64[s], unused: f32, spare: f32 = 1) -> (t: f32) {"+statement+"}", lookupModel)
		require.ErrorContains(t, err, message, statement)
	}

	sorter := onnxtest.Bytes(`(float[n] X) => (V) { [best] V, I = TopK(X, [2]) }`)
	_, err = onnxtest.CompilePlan(e, declareNet+"func f(x: f32[n]) -> (g: f32[n]) { g = grad(sum(net(x)), x) }", sorter)
	require.ErrorIs(t, err, status.Unimplemented)
	require.ErrorContains(t, err, `grad has no derivative for the node TopK "best" on line 2`)
}

func TestAModelObeysFilePermissions(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "test.onnx"), lookupModel, 0o600))
	compile := func(path string, o compiler.Options) error {
		_, err := compiler.Compile(filepath.ToSlash(filepath.Join("plans", "test.ir")), fmt.Sprintf("const net = model(%q)", path), o)
		return err
	}
	files := fstest.MapFS{"models/m.onnx": {Data: lookupModel}, "plans/bad.onnx": {Data: []byte("no model")}}
	require.NoError(t, compile(filepath.Join(dir, "test.onnx"), compiler.Options{HostFiles: true}))
	require.NoError(t, compile("../models/m.onnx", compiler.Options{Files: files}))
	require.ErrorContains(t, compile(filepath.Join(dir, "test.onnx"), compiler.Options{}), "this plan has no access to files")
	require.ErrorIs(t, compile(filepath.Join(dir, "test.onnx"), compiler.Options{Files: files}), os.ErrNotExist)
	require.Error(t, compile("../../test.onnx", compiler.Options{Files: os.DirFS(filepath.Join(dir, "inner"))}))
	require.ErrorContains(t, compile("bad.onnx", compiler.Options{Files: files}), "test.ir:1:13: plans/bad.onnx: ")
}
