package codegen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/codegen"
	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/runtime/library"
	"github.com/opcc/opcc/internal/testing/gentest"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// Between them, these statements call every routine of an opcode. They are grouped by what their package may import.
const (
	standardCalls = `print(table(g, g, v)); print(aggregate(v, g, "variance")); [C, N] = rowClassMeet(A, A); print(N)
		print("%s %.1f %d", median(v), quantile(v, 0.3), countDistinct(g)); print(unique(A, "c")); print(order(A, 2))
		[V, I] = topk(v, 2); print(I); [V, I] = rowTopk(A, 2); print(I); print(roll(diag(v), 1)); print(removeEmpty(A * (A < 0), "cols")); print(PMM(g, v, 3))
		print(REXPAND(g, 2)); print(sum(rand(9, 9, seed=1, pdf="normal"))); print(sample(9, 3, 1)); print(time() > 0)
		print(bitwAnd(v, 5) + bitwOr(v, 2) + bitwXor(v, 1) + bitwShiftL(v, 2) + bitwShiftR(v, 1)); print(nrow(unique(v))); print(STRING_OF(max(CODES(v))))`
	gonumCalls = `S = t(A) %*% A; print(solve(A, v) + inv(A) + det(A) + cholesky(S) + sqrtMatrixJava(S))
		[P, L, U] = lu(A); [H, R] = qr(A); [w, V] = eigen(S); [X, D, Y] = svd(A); print(U + R + w + D)
		[a, b] = fft(A); [a, b] = ifft(a, b); [a, b] = fft_linearized(a); [a, b] = ifft_linearized(a, b)
		[a, b] = stft(a + 1, 2, 1); print(a); print(qt(pnorm(v / 4), 3))`
	fileCalls = `write(i8(reshape(A, [2, 2, 4])), "a.npy"); print(read("a.npy")); print(reshape(A, [2, 2, 4])); write(A, "a.npy"); print(read("a.npy"))`
)

func callsPlan(statements string) string {
	return `func show() {
		A = f32(matrix("4 -2 1 0 3 6 -4 1 2 1 8 1 1 0 2 9", 4, 4)); v = matrix("3 -1 4 1", 4, 1); g = matrix("1 2 1 3", 4, 1)
		` + statements + `
	}
	func best(x: f32[n], k: int) -> (V: f32[k], I: int[k]) { [V, I] = topk(x, k) }`
}

const libraryMain = `package main

import (
	"fmt"
	"testing"

	"user/all"
)

func main() {
	fmt.Println(all.Show())
	x, v, i := []float32{1, 5, 3}, make([]float32, 2), make([]int, 2)
	fmt.Println(testing.AllocsPerRun(100, func() { all.Best(v, i, x, 2) }), v, i, all.Best(v, i, x[:1], 2))
}
`

func compileCalls(t *testing.T, statements string) *compiler.Program {
	prog, err := compiler.Compile("calls.ir", callsPlan(statements), compiler.Options{})
	require.NoError(t, err)
	return prog
}

func TestPackageImportsOnlyWhatItsRoutinesNeed(t *testing.T) {
	for statements, want := range map[string][2]bool{standardCalls: {}, gonumCalls: {true, false}, fileCalls: {false, true}} {
		files, err := codegen.Generate(compileCalls(t, statements), "calls")
		require.NoError(t, err)
		var text strings.Builder
		for _, f := range files {
			text.Write(f.Data)
		}
		require.Equal(t, want, [2]bool{strings.Contains(text.String(), `"gonum.org/`), strings.Contains(text.String(), `"github.com/`)}, statements)
	}
}

// moduleWithRequirements returns a module that may import opcc, and what opcc does.
func moduleWithRequirements(t *testing.T) *gentest.Module {
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	requirements, err := os.ReadFile(filepath.Join(root, "go.mod"))
	require.NoError(t, err)
	sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
	require.NoError(t, err)

	m := gentest.New(t)
	const opcc = "github.com/opcc/opcc"
	m.WriteFile("go.mod", fmt.Sprintf("%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", strings.Replace(string(requirements), opcc, "user", 1), opcc, root))
	m.WriteFile("go.sum", string(sums))
	return m
}

func TestRoutinesAgreeWithTheJIT(t *testing.T) {
	statements := strings.Join([]string{standardCalls, gonumCalls, fileCalls}, "\n")
	prog := compileCalls(t, statements)
	for name := range library.Routines {
		if opcode.Lookup(name) != nil {
			require.Contains(t, prog.Graph.Funcs[0].String(), fmt.Sprintf("%q", name))
		}
	}
	m := moduleWithRequirements(t)
	m.Generate("all", prog)
	m.WriteFile("main.go", libraryMain)
	m.Vet()
	got := m.Run(m.Build())

	t.Chdir(t.TempDir())
	var want strings.Builder
	jitted, err := jit.Compile("calls.ir", callsPlan(statements), jit.Output(&want), jit.HostFiles())
	require.NoError(t, err)
	defer jitted.Close()
	show := jitted.Funcs()[0]
	require.NoError(t, show.Call(t.Context(), show.NewFrame()))
	require.Equal(t, want.String()+"<nil>\n0 [5 3] [2 3] calls.ir:14:35: result V is f32[2, 1], but is given f32[1, 1]\n", got)
}

// routinesModel calls every routine that has no opcode, some with 16-bit floats and scalars. It gives each result as text.
const routinesModel = `<opset: 26> (float[n] X, string[m] S) => (Y) {
	H = Cast<to=float16>(X)
	Square = Reshape(X, [1, 1, 2, 2])
	Top, Places = TopK(Cast<to=int8>(X), [1])
	Column = Reshape(X, [-1, 1])
	Class, Chances = ai.onnx.ml.SVMClassifier<classlabels_ints=[5, 7], vectors_per_class=[1, 1], support_vectors=[1.0, 0.3],
		coefficients=[1.0, -1.0], rho=[0.1], prob_a=[-1.0], prob_b=[0.0]>(Column)
	Y = Concat<axis=0>(
		local.Text(ScatterElements(H, [3], Slice(H, [0], [1]))), local.Text(BitCast<to=uint16>(H)), local.Text(BitCast<to=bfloat16>(Gather(H, 0))),
		local.Text(NonZero(X)), local.Text(Top), local.Text(Places), local.Text(Det(Square)), local.Text(DFT(Reshape(X, [1, -1, 1]))),
		local.Text(NonMaxSuppression(Reshape(X, [1, 1, 4]), float[1, 1, 1] {1}, 1)), local.Text(Multinomial<seed=1.0, sample_size=9>(Reshape(X, [1, -1]))),
		local.Text(RoiAlign(Square, float[1, 4] {0, 0, 1.5, 2}, [0])), local.Text(MaxRoiPool<pooled_shape=[1, 1]>(Square, float[1, 5] {0, 0, 0, 0, 1})),
		local.Text(BitShift<direction="RIGHT">(BitwiseXor(Cast<to=uint8>(Top), uint8 {200}), Cast<to=uint8>(Places))),
		local.Text(RegexFullMatch<pattern="b.*">(S)), local.Text(Cast<to=double>(local.Text(X))), local.Text(StringSplit(S)), Unique(StringConcat(S, S)),
		StringNormalizer<stopwords=["A"], case_change_action="UPPER">(S),
		local.Text(TfIdfVectorizer<mode="TF", min_gram_length=1, max_gram_length=1, max_skip_count=0, ngram_counts=[0], ngram_indexes=[0], pool_strings=["a"]>(S)),
		local.Text(Class), local.Text(Chances), local.Text(ai.onnx.ml.LabelEncoder<keys_strings=["a"], values_int64s=[3]>(S)),
		local.Text(ai.onnx.ml.TreeEnsembleRegressor<nodes_treeids=[0, 0, 0], nodes_nodeids=[0, 1, 2], nodes_featureids=[0, 0, 0],
			nodes_modes=["BRANCH_LT", "LEAF", "LEAF"], nodes_values=[1.0, 0.0, 0.0], nodes_truenodeids=[1, 0, 0], nodes_falsenodeids=[2, 0, 0],
			target_treeids=[0, 0], target_nodeids=[1, 2], target_ids=[0, 0], target_weights=[0.2, 0.7], post_transform="PROBIT">(Tile(Column, [11, 1]))),
		local.Text(com.microsoft.MurmurHash3(com.microsoft.Tokenizer<tokenexp="[a-z]", mark=0, mincharnum=1, pad_value="">(S))))
}
local.Text(A) => (B) { B = Cast<to=string>(Reshape(A, [-1])) }`

const routinesMain = `package main

import (
	"context"
	"fmt"

	"user/model"
)

func main() {
	var out model.Outputs
	err := model.Run(context.Background(), &model.Inputs{
		X: model.Tensor[float32]{Data: []float32{-1.5, 0, 7, 2}, Shape: []int{4}},
		S: model.Tensor[string]{Data: []string{"b c", "a", "a"}, Shape: []int{3}},
	}, &out)
	fmt.Printf("%q %v", out.Y.Data, err)
}
`

func TestRoutinesOfModelsAgreeWithTheJIT(t *testing.T) {
	file := onnxtest.Bytes(routinesModel)
	prog, err := compiler.CompileModel("model.onnx", file, compiler.Options{})
	require.NoError(t, err)
	for name := range library.Routines {
		if opcode.Lookup(name) == nil {
			require.Contains(t, prog.Graph.Funcs[0].String(), fmt.Sprintf("%q", name))
		}
	}
	m := moduleWithRequirements(t)
	m.Generate("model", prog)
	m.WriteFile("main.go", routinesMain)

	jitted, err := jit.CompileModel("model.onnx", file)
	require.NoError(t, err)
	defer jitted.Close()
	run := jitted.Funcs()[0]
	frame := run.NewFrame()
	for i, arg := range onnxtest.Tensors(`float[4] {-1.5, 0, 7, 2}, string[3] {"b c", "a", "a"}`) {
		require.NoError(t, frame.SetArg(i, arg))
	}
	require.NoError(t, run.Call(t.Context(), frame))
	want, err := frame.Retval(0)
	require.NoError(t, err)
	require.Equal(t, fmt.Sprintf("%q <nil>", tensor.Cells[string](want)), m.Run(m.Build()))
}
