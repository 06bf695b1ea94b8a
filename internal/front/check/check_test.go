package check

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// readZeros stands in for a checkpoint of a model with two layers.
func readZeros(path string, args map[string]tensor.Tensor) (tensor.Tensor, error) {
	shapes := map[string][2]int{"fc1.weight": {32, 64}, "fc1.bias": {32, 1}, "fc2.weight": {10, 32}, "fc2.bias": {10, 1}}
	s, ok := shapes[args["key"].Text()]
	if !ok {
		return tensor.Tensor{}, status.Errorf(status.InvalidArguments, "%s has no such key", path)
	}
	return tensor.Of(make([]float32, s[0]*s[1]), s[0], s[1]), nil
}

func checkText(text string, opts Options) (*graph.Program, error) {
	file, err := syntax.Parse("plan.ir", text, syntax.Plan)
	if err != nil {
		return nil, err
	}
	return Plan(file, opts)
}

func mustCheck(t *testing.T, text string) *graph.Program {
	t.Helper()
	program, err := checkText(text, Options{Read: readZeros})
	require.NoError(t, err, text)
	for _, f := range program.Funcs {
		require.NoError(t, graph.Verify(f), f.String())
	}
	return program
}

// forEachFile runs a subtest on each plan in a folder of testdata.
func forEachFile(t *testing.T, folder string, test func(t *testing.T, path, text string)) {
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.ir"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, strings.ReplaceAll(string(text), "\r\n", "\n")) })
	}
}

func TestRewriteCopiesCheckedPlans(t *testing.T) {
	forEachFile(t, "plans", func(t *testing.T, _, text string) {
		for _, f := range mustCheck(t, text).Funcs {
			copied := graph.Rewrite(f, nil)
			require.NoError(t, graph.Verify(copied))
			require.Equal(t, f.String(), copied.String())
		}
	})
}

func mustNotRun(t *testing.T) func(*graph.Func) ([]tensor.Tensor, error) {
	return func(f *graph.Func) ([]tensor.Tensor, error) {
		require.FailNow(t, "a const was evaluated", f.String())
		return nil, nil
	}
}

func checkFormula(t *testing.T, formula string) *graph.Func {
	t.Helper()
	x, err := syntax.ParseExpr("formula", formula)
	require.NoError(t, err)
	params, err := syntax.ParseParams("params", "X: f32[n, d], W: f64[1, d], c: f32[n], a: f32, b: f64, k: int")
	require.NoError(t, err)
	program, err := Expr(x, params, Options{})
	require.NoError(t, err, formula)
	require.NoError(t, graph.Verify(program.Funcs[0]), formula)
	return program.Funcs[0]
}

func TestTypes(t *testing.T) {
	for formula, want := range map[string]string{
		"X * b": "f32[n, d]", "X + W": "f64[n, d]", "c + W": "f64[n, d]", "a * b": "f64", "a * 0.5": "f32",
		"a / sqrt(k)": "f32", "k / 2": "f64", "k %/% 2": "int", "k + TRUE": "int", "a < b": "bool", "X < b": "f32[n, d]",
		"matrix(1, n, 1)": "f64[n, 1]", "matrix(b, n, 1) + c": "f32[n, 1]", "matrix(1, 1, 2) * a": "f32[1, 2]",
		"t(c) %*% c": "f32[1, 1]", "mean(X)": "f32", "ifelse(c > 0, 1, W)": "f64[n, d]", "'k' + k": "string",
		"matrix(X, d * n, 1)": "f32[d * n, 1]", "matrix(0, n + 1 - 1, k * d - (k - 1) * d)": "f64[n, d]",
	} {
		require.Equal(t, want, checkFormula(t, formula).Results[0].Text, formula)
	}
}

func TestFoldedValues(t *testing.T) {
	for formula, want := range map[string]float64{
		"-7 %/% 2": -3, "-7 %% 3": -1, "-7.5 %% 2": -1.5, "round(2.5)": 3, "round(-2.5)": -2, "round(0.49999999999999994)": 0,
		"round(-Inf)": math.Inf(-1), "sign(-0.0)": math.Copysign(0, -1), "-0.5 %/% 1": 0, "min(0.0, -0.0, 1)": math.Copysign(0, -1),
		"2^-3": 0.125, "10^15": 1e15, "(-Inf)^0.5": math.Inf(1), "(-0.0)^0.5": 0, "NaN^0": 1, "var(3)": 0,
		"as.integer(-2.7)": -2, "xor(NaN, 0)": 1, "replace(target=NaN, pattern=NaN, replacement=4)": 4, "f32(0.1) + 0": float64(float32(0.1)),
	} {
		n := checkFormula(t, formula).Body.Results[0]
		require.Equal(t, graph.Const, n.Op, formula)
		require.Equal(t, math.Float64bits(want), math.Float64bits(n.Value.Float64()), formula)
	}
}

func TestUnprovedShapesAreCheckedAtTheCall(t *testing.T) {
	require.Contains(t, checkFormula(t, "X %*% matrix(1, 3, 2)").String(),
		`"the inner sizes do not agree in %%*%%: f32[%v, %v] and f64[3, 2]"`)
	require.NotContains(t, checkFormula(t, "matrix(X, d, n) %*% c").String(), "Check")
}

func TestConstIsEvaluatedOnceAndShared(t *testing.T) {
	cells, runs := []float64{1, 1}, 0
	program, err := checkText(`const c = exp(matrix(0, 2, 1))
		func f() -> (y: f64[2]) { y = c }
		func g() -> (y: f64[2]) { y = f() }`, Options{Evaluate: func(f *graph.Func) ([]tensor.Tensor, error) {
		runs++
		return []tensor.Tensor{tensor.Of(cells, 2, 1)}, graph.Verify(f)
	}})
	require.NoError(t, err)
	require.Equal(t, 1, runs)
	require.Same(t, &cells[0], &program.Funcs[1].Body.Results[0].Value.Float64s()[0])
}

// operands gives arguments for the rows that do not take matrices of one shape throughout.
var operands = map[string]string{
	"STRING_OF": "a", "DICTIONARY": "'a', 'b'",
	"INT": "a", "OUTER": "c, r, '<'", "UAGGOUTERCHAIN": "c, r, '<'", "EXPAND": "c, n, 3", "MATRIX": "a, n, 2", "RESHAPE": "X, 1, n * n",
	"STRINGINIT": "'1 2', 1, 2", "CHANNELSUMS": "X, 2", "SPREAD": "c, 6", "CM": "c, 3", "COV": "c, c, c", "WUMM": "X, X, X, 'exp'",
	"BIAS_ADD": "X, c", "BIAS_MULTIPLY": "X, c", "BATCH_NORM2D": "X, c, c, c, c, 'train', a, a", "BATCH_NORM2D_BACKWARD": "X, X, c, a, c, c",
	"RIGHT_INDEX": "X, 2, n, 1, a", "LEFT_INDEX": "X, a, 2, n, 1, a", "GATHER": "X, c", "COUNT": "n", "SEQUENCE": "2, n, a",
	"PMM": "c, X, 4", "REXPAND": "c, 3", "TOPK": "c, 2", "ROWTOPK": "X, 2", "SAMPLE": "9, n", "STFT": "X, 4, 1", "LOAD": "'x.npy'", "WRITE": "X, 'x.npy'",
	"WRITE_STACK": "X, 'x.npy', '', '', '', '', '', '', '', 1, n, n", "TOSTRING_STACK": "X, 9, 9, 3, FALSE, ' ', ';', 1, n, n",
	"LSTM": "X, W, b, X, X, TRUE", "LSTM_BACKWARD": "X, W, b, X, X, TRUE, X, X, C, C, G",
	"CONV1D": "c, c", "CONV2D_BIAS_ADD": "X, a, a, input_shape=[n, 1, 1, n], filter_shape=[1, 1, 1, 1]",
	"QUANTILE": "c, 0.5", "QPICK": "X, c",
	"DIM": "X, 2", "RESHAPE_TO": "X, [n, 1, n]", "EXPAND_TO": "r, [2, n, n]", "PERMUTE": "reshape(X, [1, n, n]), [3, 1, 2]",
	"ASSERT": "a > 0", "STOP": "'no'", "FCALL": "'exp', X",
	"GRAD": "sum(X * X), X", "SCATTER": "X, c, 3", "EVAL": "'exp', X", "CAST_AS_LIST": "list(X)", "REMOVE": "list(X, c), 2",
}

// geometry has the arguments that make X a batch of images with one row each.
var geometry = map[string]string{
	"input_shape": "input_shape=[n, 1, 1, n]", "pool_size": "pool_size=[1, 1]", "filter_shape": "filter_shape=[1, 1, 1, 1]",
	"padding": "padding=[0, 0]", "F": "a", "fill": "a", "axis": "2",
}

func TestEveryWorkingOpcodeChecksAndPrintsBack(t *testing.T) {
	const weights = "W = matrix(a, 2 * n, 4 * n); b = matrix(a, 1, 4 * n); "
	statements := map[string]string{
		"BATCH_NORM2D": "[Y, p, q, u, v] = %s", "BATCH_NORM2D_BACKWARD": "[Y, p, q] = %s", "TOSTRING": "Y = X; print(%s)", "TOSTRING_STACK": "Y = X; print(%s)",
		"RESHAPE_TO": "Y = as.matrix(sum(%s))", "EXPAND_TO": "Y = as.matrix(sum(%s))", "PERMUTE": "Y = as.matrix(sum(%s))",
		"STRING": "Y = %s == '1.0'", "STRINGS": "Y = %s == ''", "STRING_OF": "Y = X; print(%s)", "DICTIONARY": "Y = X; %s",
		"ASSERT": "Y = X; %s", "STOP": "Y = X; %s", "REMOVE": "[L, e] = %s; Y = as.matrix(L)",
		"LSTM": weights + "[Y, p, q, u, v] = %s", "LSTM_BACKWARD": weights + "C = matrix(a, 1, n * n); G = matrix(a, 1, 4 * n * n); [Y, p, q, u, v] = %s",
	}
	for _, o := range append(opcode.All(), opcode.Builtins()...) {
		d, name := o.Definition(), cmp.Or(o.SameAs, o.Name)
		if o.IsForScripts() {
			_, err := checkText("const x = "+o.Name+"(1)", Options{})
			require.ErrorIs(t, err, status.Unimplemented)
			require.ErrorContains(t, err, o.Name)
			continue
		}
		if name == "READ" {
			mustCheck(t, "const x = "+o.Name+"('m.pt', key='fc1.bias')")
			continue
		}
		var required []string
		for _, p := range d.Params {
			if p.Default == nil || strings.HasSuffix(p.Name, "_shape") {
				required = append(required, cmp.Or(geometry[p.Name], "X"))
			}
		}
		statement := cmp.Or(statements[name], "Y = as.matrix(%s)")
		if count := o.RoutineResults(); count == 0 || count > 1 {
			statement = []string{0: "Y = X; %s", 2: "[Y, p] = %s", 3: "[Y, p, q] = %s"}[count]
		}
		if o.Support() == opcode.NoOp && d.Variadic {
			statement = statements["STOP"]
		}
		call := o.Name + "(" + cmp.Or(operands[name], strings.Join(required, ", ")) + ")"
		requireRoundTrip(t, "func f(X: f32[n, n], c: f32[n], r: f32[1, n], a: f32) -> (Y: f32[?, ?]) { "+fmt.Sprintf(statement, call)+" }")
	}
}

func BenchmarkSoftmax(b *testing.B) {
	for b.Loop() {
		_, err := checkText("func f(X: f32[n, d]) -> (P: f32[n, d]) { E = exp(X - rowMaxs(X)); P = E / rowSums(E) }", Options{})
		require.NoError(b, err)
	}
}
