package compiler_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/front/onnx/operator"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
)

// checkPlanCall runs the last function of a plan that may read a model as test.onnx, and again as that plan is printed.
// The arguments and the results are in the text of package onnxtest.
func checkPlanCall(t *testing.T, plan string, model []byte, args, results string) {
	t.Helper()
	e := plantest.Native()[0]
	for range 2 {
		prog, err := onnxtest.CompilePlan(e, plan, model)
		require.NoError(t, err, plan)
		given := onnxtest.Tensors(args)
		for i, p := range prog.Graph.Funcs[len(prog.Funcs)-1].Params {
			given[i] = given[i].Convert(p.Elem()) // that text has no int
		}
		got, err := e.Load(t, prog)(context.Background(), given, nil)
		require.NoError(t, err, plan)
		want := onnxtest.Tensors(results)
		require.Len(t, got, len(want))
		for i := range want {
			require.NoError(t, onnxtest.Close(got[i], want[i]), "result %d of\n%s", i, plan)
		}
		plan = prog.Ops()
	}
}

func TestPlansCallOperators(t *testing.T) {
	const x = "float[2, 3] {1, 2, 3, 4, 5, 6}"
	for name, c := range map[string]struct{ plan, args, results string }{
		"a string attribute": {
			`func f(x: f32[n]) -> (y: f32[n]) { y = onnx::Gelu(x, approximate="tanh") }`,
			"float[2] {1, -1}", "float[2, 1] {0.841192, -0.158808}",
		},
		"a column is a vector": {
			`func f(X: f32[n, d], b: f32[d]) -> (Y: f32[n, d], p: f32[d]) { Y = onnx::Add(X, 2 * b); p = onnx::Softmax(0 * b) }`,
			x + ", float[3] {10, 20, 30}", "float[2, 3] {21, 42, 63, 24, 45, 66}, float[3, 1] {0.3333333}",
		},
		"ranks": {
			`func g(C: f32[n, 1]) -> (r: int) { r = length(onnx::Shape(C)) }
			func f(a: f32, v: f32[n], C: f32[n, 1], T: f32[n, 1, 1]) -> (r: f32[?]) {
				r = rbind(length(onnx::Shape(a)), length(onnx::Shape(v)), length(onnx::Shape(C)), length(onnx::Shape(T)),
					length(onnx::Shape(exp(C) + v)), length(onnx::Shape(reshape(v, [n, 1]))), length(onnx::Shape(reshape(C, [n]))),
					length(onnx::Shape(onnx::Unsqueeze(v, [1]))), length(onnx::Shape(t(v))), length(onnx::Shape(rowSums(v %*% t(v)))), g(v))
			}`,
			"1.0, float[2] {1}, float[2, 1] {1}, float[2, 1, 1] {1}", "float[11, 1] {0, 1, 2, 3, 2, 2, 1, 2, 2, 1, 2}",
		},
		"inputs by name, and literals that adapt": {
			`func f(X: f32[n, d], I: i8[n]) -> (Y: f32[n, d], J: i8[n]) { Y = onnx::Clip(max=2.5, X); J = onnx::Add(I, 100) }`,
			x + ", int8[2] {1, 100}", "float[2, 3] {1, 2, 2.5, 2.5, 2.5, 2.5}, int8[2, 1] {101, -56}",
		},
		"lists with sizes": {
			`func f(X: f32[n, d]) -> (Y: f32[d, n], s: f32[d]) { Y = onnx::Reshape(X, [d, -1]); s = onnx::ReduceSum(X, axes=[0], keepdims=FALSE) }`,
			x, "float[3, 2] {1, 2, 3, 4, 5, 6}, float[3, 1] {5, 7, 9}",
		},
		"a list of floats": {
			`func f(X: f32[1, 1, n]) -> (Y: f32[1, 1, ?]) { Y = onnx::Resize(X, scales=[1, 1, 1.5]) }`,
			"float[1, 1, 2] {1, 2}", "float[1, 1, 3] {1, 1, 2}",
		},
		"attributes of each kind": {
			`const k = 2
			func f(X: f32[n, d]) -> (A: f32[d, n], B: f32[n, d], C: f32[n, d], D: f32[k, 1]) {
				A = onnx::Transpose(X, perm=[k - 1, 0]); B = onnx::LeakyRelu(-X, alpha=2)
				C = onnx::Cast(onnx::Cast(X / 2, to="i32"), to=f32); D = onnx::ConstantOfShape([k], value=0.5)
			}`,
			x, "float[3, 2] {1, 4, 2, 5, 3, 6}, float[2, 3] {-2, -4, -6, -8, -10, -12}, float[2, 3] {0, 1, 1, 2, 2, 3}, float[2, 1] {0.5}",
		},
		"several outputs, from a routine": {
			`func f(X: f32[n, d]) -> (V: f32[n, 2], I: i64[n, 2], N: i64[2, ?]) { [V, I] = onnx::TopK(X, [2]); N = onnx::NonZero(X > 4) }`,
			x, "float[2, 2] {3, 2, 6, 5}, int64[2, 2] {2, 1, 2, 1}, int64[2, 2] {1, 1, 1, 2}",
		},
		"comparisons and int matrices": {
			`func f(X: f32[n, d], I: int[k]) -> (Y: f32[n, d], G: f32[n, k]) { Y = onnx::Where(X > 2, X, 0); G = onnx::Gather(X, I, axis=1) }`,
			x + ", int64[2] {0, -1}", "float[2, 3] {0, 0, 3, 4, 5, 6}, float[2, 2] {1, 3, 4, 6}",
		},
		"repeated inputs and sequences": {
			`func f(X: f32[2, d]) -> (Y: f32[2, ?], Z: f32[?, d]) {
				Y = onnx::Concat(X, -X, axis=-1)
				L = onnx::SplitToSequence(X)
				Z = onnx::ConcatFromSequence(append(L, as.matrix(L[1])), axis=0)
			}`,
			"float[2, 1] {1, 2}", "float[2, 2] {1, -1, 2, -2}, float[3, 1] {1, 2, 1}",
		},
		"a function for a graph": {
			`func step(s: f32[d], x: f32[d]) -> (total: f32[d], each: f32[d]) { total = s + x; each = total }
			func f(X: f32[n, d]) -> (s: f32[d], S: f32[n, d]) { [s, S] = onnx::Scan(f32(matrix(0, d, 1)), X, body=step, num_scan_inputs=1) }`,
			x, "float[3, 1] {5, 7, 9}, float[2, 3] {1, 2, 3, 5, 7, 9}",
		},
		"other domains": {
			`func f(X: f32[n, 2]) -> (Y: f32[n, 2], G: f32[n, 2], L: i64[n, 2], T: f32[n, 1]) {
				Y = ai.onnx.ml::Scaler(X, offset=[1, 2], scale=0.5)
				G = com.microsoft::BiasGelu(X, [-1, 100])
				L = onnx::LabelEncoder(i64(X), keys_tensor=[1, 4], values_tensor=[10, 40], default_tensor=[-1])
				T = onnx::TreeEnsemble(X, n_targets=1, tree_roots=[0], nodes_featureids=[1], nodes_modes=u8(0), nodes_splits=[3.5],
					nodes_truenodeids=[0], nodes_trueleafs=[1], nodes_falsenodeids=[1], nodes_falseleafs=[1], leaf_targetids=[0, 0], leaf_weights=[7.0, 9.0])
			}`,
			"float[2, 2] {1, 2, 1, 4}", "float[2, 2] {0, 0, 0, 1}, float[2, 2] {0, 102, 0, 104}, int64[2, 2] {10, -1, 10, 40}, float[2, 1] {7, 9}",
		},
		"strings": {
			`func f(S: string[n]) -> (T: string[n]) { T = ai.onnx::StringConcat(S, "!") }`,
			`string[2] {"a", "b"}`, `string[2, 1] {"a!", "b!"}`,
		},
		"in a loop, in a const and under grad": {
			`const c = onnx::Relu(f32(matrix("-1 2", 1, 2)))
			func f(X: f32[1, 2]) -> (Y: f32[1, 2], G: f32[1, 2]) {
				Y = X
				for (i in 1:3) Y = onnx::Add(Y, c)
				G = grad(sum(onnx::LeakyRelu(X, alpha=0.25)), X)
			}`,
			"float[1, 2] {-1, 1}", "float[1, 2] {-1, 7}, float[1, 2] {0.25, 1}",
		},
	} {
		t.Run(name, func(t *testing.T) { checkPlanCall(t, c.plan, nil, c.args, c.results) })
	}
}

func TestMistakesInCallsOfOperators(t *testing.T) {
	for statement, message := range map[string]string{
		`Y = onnx::Softmx(X)`:                                     "1:55: unknown operator onnx::Softmx; did you mean Softmax?",
		`Y = onxx::Relu(X)`:                                       "unknown domain onxx; did you mean onnx?",
		`Y = onnx::Gelu(X, approximat="tanh")`:                    "1:69: Gelu has no input or attribute approximat; did you mean approximate?",
		`Y = onnx::Gelu(X, approximate="fast")`:                   `must be one of none, tanh, not "fast"`,
		`Y = onnx::Gelu(X, approximate=1)`:                        "the attribute approximate must be a string",
		`Y = onnx::Softmax(X, axis=0.5)`:                          "the attribute axis must be an integer",
		`Y = onnx::Softmax(X, axis=n)`:                            "the attribute axis must be a literal or a const",
		`Y = onnx::Softmax(X, axis=0, axis=1)`:                    "Softmax is given axis twice",
		`Y = onnx::Softmax(X, axis=2)`:                            "f32[n, d] has no axis 2",
		`Y = onnx::Transpose(X, perm=[1, "0"])`:                   "takes a list of numbers or a list of strings",
		`Y = onnx::Relu(X, X)`:                                    "Relu is given 2 arguments, but takes at most 1",
		`Y = onnx::Add(X)`:                                        "the input B is missing",
		`Y = onnx::Add(X, I)`:                                     "the element types do not agree",
		`Y = onnx::Add(I, 0.5)`:                                   "the element types do not agree",
		`Y = onnx::Reshape(X, [n, 0.5])`:                          "the input shape must be integers",
		`Y = onnx::Clip(I, max=300)`:                              "an integer does not fit i8",
		`Y = onnx::Identity([i8(1), 2.5])`:                        "the items of a list must have one type, not i8 and f64",
		`Y = onnx::Identity([1, "a"])`:                            "the items of a list must have one type",
		`[Y, Z] = onnx::Relu(X)`:                                  "it cannot give 2 outputs",
		`Y = onnx::If(TRUE)`:                                      "a plan writes if and else",
		`Y = onnx::SplitToSequence(X)`:                            "whose length must be known at compile time",
		`Y = onnx::Scan(X, body="g", num_scan_inputs=1)`:          "unknown function g",
		`Y = onnx::Relu`:                                          "an operator can only be called",
		`Y = ROUTINE("WRITE", [X, "x.csv"], ["f32", 1, 1])`:       `there is no routine "WRITE"`,
		`Y = ROUTINE("NonZero", X)`:                               "ROUTINE takes a name, a list of arguments",
		`Y = ROUTINE("NonZero", [X], ["string", n, d])`:           `a routine cannot give "string" here`,
		`Y = X + k }; const k = onnx::RandomUniform(shape=[2]) #`: "a const must be the same each time",
	} {
		_, err := compiler.Compile("test.ir", "func f(X: f32[n, d], I: i8[n]) -> (Y: f32[n, d]) {"+statement+"}", compiler.Options{})
		require.ErrorContains(t, err, message, statement)
	}
}

func TestEveryOperatorCanBeNamedInAPlan(t *testing.T) {
	for _, o := range operator.All() {
		name := "onnx::" + o.Name
		if o.Domain != "" {
			name = o.Domain + "::" + o.Name
		}
		_, err := compiler.Compile("test.ir", "const k = "+name+"(no_such=1)", compiler.Options{})
		require.Regexp(t, "has no input or attribute no_such|writes if and else", err.Error())
	}
}

func TestARoutineMustGiveWhatAPlanDeclares(t *testing.T) {
	for _, statement := range []string{
		`Y = ROUTINE("INVERSE", [X], ["f32", 1000, 1000])`,
		`[Z, Y] = ROUTINE("INVERSE", [X], ["f32", 2, 2], ["f32", 1000, 1000])`,
		`[Z, Y] = ROUTINE("INVERSE", [X], ["f32", 2, 2], ["f32", -1, -1])`,
		`Y = ROUTINE("INVERSE", [], ["f32", 2, 2])`,
	} {
		f := plantest.Native()[0].Compile(t, "func f(X: f32[2, 2]) -> (s: f32) {"+statement+"; s = sum(Y) }")
		_, err := f.Try(onnxtest.Tensors("float[2, 2] {1, 0, 0, 1}")...)
		require.Regexp(t, "the result is 2 x 2|has no result 2|the library failed", err.Error())
	}
}

// The walk of trees checks no bounds, so a plan's tables are checked when it is compiled.
func TestAPlanCannotWalkUnsoundTrees(t *testing.T) {
	const one = 1 << 32
	compile := func(nodes, trees string) error {
		_, err := compiler.Compile("test.ir", `func f(X: f32[n, 1], N: u64[8]) -> (Y: f64[n]) {
			Y = ROUTINE("WalkTrees", [X, `+nodes+`, u32(matrix("`+trees+`", 1, 3)), u64(matrix("0 0", 2, 1)), u64(matrix("0 0", 2, 1)), 1, FALSE], ["f64", n, 1])
		}`, compiler.Options{})
		return err
	}
	// A root at 0, whose children at 4 and 5 are leaves.
	table := func(child, column, leaf int64) string {
		return fmt.Sprintf(`u64(matrix("%d 0 %d 0 %d %d 0 0", 8, 1))`, child*one, column, leaf*one, int64(5*one))
	}
	require.NoError(t, compile(table(4, 8, 4), "0 1 1"))
	for name, c := range map[string][2]string{
		"not constant":    {"N", "0 1 1"},
		"root outside":    {table(4, 8, 4), "6 1 1"},
		"child outside":   {table(7, 8, 4), "0 1 1"},
		"column outside":  {table(4, 9, 4), "0 1 1"},
		"column askew":    {table(4, 3, 4), "0 1 1"},
		"leaf leads away": {table(4, 8, 99), "0 1 1"},
		"cycle":           {table(0, 8, 4), "0 1 1"},
		"endless steps":   {table(4, 8, 4), "0 4000000000 1"},
		"deeper":          {table(4, 8, 4), "0 0 0"},
	} {
		require.ErrorContains(t, compile(c[0], c[1]), "the tables of the trees", name)
	}
}
