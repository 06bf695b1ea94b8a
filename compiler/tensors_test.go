package compiler_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/tensor"
)

const attend = `func f(Q: f32[b, s, 48], K: f32[b, s, 48], V: f32[b, s, 48]) -> (Y: f32[b, s, 48]) {
	q = permute(reshape(Q, [b, s, 3, 16]), [1, 3, 2, 4])
	k = permute(reshape(K, [b, s, 3, 16]), [1, 3, 2, 4])
	v = permute(reshape(V, [b, s, 3, 16]), [1, 3, 2, 4])
	S = q %*% t(k) / sqrt(16)
	E = exp(S - rowMaxs(S))
	Y = reshape(permute((E / rowSums(E)) %*% v, [1, 3, 2, 4]), [b, s, 48])
}`

func attendArguments(batch, length int) (args []reference.Value) {
	for seed := range 3 {
		args = append(args, plantest.Random(seed, tensor.Float32, batch, length, 48))
	}
	return args
}

func TestAttentionIsRight(t *testing.T) {
	plantest.Judge(t, plantest.Engines(), attend, attendArguments(2, 7), attendArguments(1, 1), attendArguments(0, 5), attendArguments(3, 0))
}

func TestAttentionStoresOnlyItsResult(t *testing.T) {
	prog, err := compiler.Compile("plan.ir", attend, compiler.Options{})
	require.NoError(t, err)
	f := prog.Funcs[0]
	require.Len(t, f.Fused.Groups, 1)
	for _, o := range f.Fused.Groups[0].Operands {
		if o.Role == fused.MatrixOut {
			require.Same(t, f.Fused.Body.Results[0].Args[0], o.Node)
		}
	}
	host.Walk(f.Body, func(s host.Stmt) { require.IsNotType(t, &host.Alloc{}, s) })
}

func TestABatchThatSharesAMatrixIsOneTallMatrix(t *testing.T) {
	prog, err := compiler.Compile("plan.ir", `func f(X: f32[b, s, 8], W: f32[8, 8], c: f32[1, 8]) -> (Y: f32[b, s, 8]) {
		H = tanh(X %*% W + c)
		Y = H - rowMeans(H)
	}`, compiler.Options{})
	require.NoError(t, err)
	require.Len(t, prog.Funcs[0].Fused.Groups, 1)
	require.Empty(t, prog.Funcs[0].Fused.Groups[0].Launch.Batch)
}

func TestMistakesWithTensorsAreNamed(t *testing.T) {
	for formula, message := range map[string]string{
		"X[1, 1]":                            "f32[b, 3, 4] takes 3 subscripts, one for each axis, not 2",
		"X[, 4, ]":                           "index 4 is outside axis 2 of f32[b, 3, 4]",
		"dim(X, 4)":                          "f32[b, 3, 4] has the axes 1 to 3, and no axis 4",
		"sum(X, axis=b)":                     "an axis must be a whole number that is known at compile time",
		"permute(X, [2, 1])":                 "permute needs all 3 axes of f32[b, 3, 4], not 2",
		"permute(X, [2, 1, 2])":              "permute is given axis 2 twice",
		"reshape(X[1, , ], [5, 2])":          "the cells of f32[1, 3, 4] do not fill f32[5, 2]",
		"reshape(X, [b,1,1,1,1,1,1,3,4])":    "a tensor has at most 8 axes, not 9",
		"X + permute(X[1:2, , ], [1, 3, 2])": "the shapes do not agree in +: f32[b, 3, 4] and f32[2, 4, 3]",
		"order(target=X)":                    "order needs a matrix, not f32[b, 3, 4]; reshape gives one",
		"exp([1, 2])":                        "a list cannot stand for a scalar or a matrix",
	} {
		_, err := compiler.CompileExpr(formula, "X: f32[b, 3, 4]", compiler.Options{})
		require.ErrorContains(t, err, message, formula)
	}
}

func TestCellwiseWorkFusesAcrossAReshape(t *testing.T) {
	for _, formula := range []string{
		"rowSums(reshape(exp(X) * 2 + X, [n * 2, 3]))",
		"tanh(reshape(X %*% t(X[1:6, ]), [n * 2, 3]) * 2) + reshape(X, [n * 2, 3])",
		"sqrt(abs(t(rowSums(X))))",
	} {
		src := "func f(X: f32[n, 6]) -> (Y: f32[?, ?]) { Y = " + formula + " }"
		prog, err := compiler.Compile("plan.ir", src, compiler.Options{})
		require.NoError(t, err)
		require.Len(t, prog.Funcs[0].Fused.Groups, 1, formula)
		plantest.Judge(t, plantest.Native(), src, []reference.Value{plantest.Random(1, tensor.Float32, 9, 6)})
	}
}

func TestAGatherSharesItsUsersKernel(t *testing.T) {
	const src = "func f(X: f32[n, d], I: int[k], W: f32[d, m]) -> (Y: f32[k, m]) { Y = tanh(X[I, ] %*% W) }"
	prog, err := compiler.Compile("plan.ir", src, compiler.Options{})
	require.NoError(t, err)
	require.Len(t, prog.Funcs[0].Fused.Groups, 1)
	x, w := plantest.Random(1, tensor.Float32, 5, 19), plantest.Random(2, tensor.Float32, 19, 3)
	list := reference.Matrix(7, 1, []int{5, 1, 1, 3, 5, 2, 4})
	list.Elem = tensor.Int
	plantest.Judge(t, plantest.Engines(), src, []reference.Value{x, list, w})
	_, err = plantest.Native()[0].Compile(t, src).Try(plantest.Tensor(x), tensor.Of([]int{1, 6}, 2, 1), plantest.Tensor(w))
	require.ErrorContains(t, err, "row 6 is outside a 5 x 19 matrix")
}

func TestATensorGivesWhatItsRowsDo(t *testing.T) {
	for formula, onRows := range map[string]string{
		"reshape(X, [b, -1])":                 "matrix(R, b, 12)",
		"reshape(X, [-1, 6])":                 "matrix(R, 2 * b, 6)",
		"reshape(qnorm(sigmoid(X)), [-1, 4])": "qnorm(sigmoid(R))",
		"reshape(bitwXor(9 * X, r), [-1, 4])": "bitwXor(9 * R, r)",
	} {
		results := plantest.Native()[0].Compile(t, "func f(X: f64[b, 3, 4]) -> (Y: f64[?, ?], Z: f64[?, ?]) {"+
			"R = matrix(X, 3 * b, 4); r = t(seq(1, 4)); Y = "+formula+"; Z = "+onRows+"}").Run(t, plantest.Tensor(plantest.Random(1, tensor.Float64, 5, 3, 4)))
		plantest.SameBits(t, results[1:], results[:1], formula)
	}
}

func TestAGatherOfNarrowCellsSharesItsUsersKernel(t *testing.T) {
	list := tensor.Of([]int{5, 1, 1, 3, 5, 2, 4}, 7, 1)
	for _, elem := range []tensor.Type{tensor.Float16, tensor.BFloat16, tensor.Int8, tensor.Uint16, tensor.Int64, tensor.Bool} {
		const src = "func f(X: T[n, d], I: int[k]) -> (Y: f32[k, d], Z: T[k, d]) { Z = X[I, ]; Y = f32(Z) * 2 }"
		narrow, wide := strings.ReplaceAll(src, "T", elem.String()), strings.ReplaceAll(src, "T", "f32")
		if elem.Size() < 8 {
			require.Len(t, groupsOf(t, narrow), 1, narrow)
		}
		cells := make([]float32, 5*19)
		for i := range cells {
			cells[i] = float32(i)
		}
		x := tensor.Of(cells, 5, 19).Convert(elem)
		for _, e := range plantest.Engines() {
			got, err := e.Compile(t, narrow)((&plantest.Fence{}).Context(), []tensor.Tensor{x, list}, nil)
			require.NoError(t, err)
			got[1] = got[1].Convert(tensor.Float32)
			plantest.SameBits(t, e.Compile(t, wide).Run(t, x.Convert(tensor.Float32), list), got, narrow)
		}
	}
}

func TestAScalarFillsATensorOfOneCell(t *testing.T) {
	got := plantest.Native()[0].Compile(t, "func f(x: f64) -> (Y: f64[1, ?, ?]) { Y = x }").Run(t, tensor.Scalar(2.5))[0]
	require.Equal(t, []int{1, 1, 1}, got.Shape())
	require.Equal(t, []float64{2.5}, got.Float64s())
}
