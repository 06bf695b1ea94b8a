package compiler_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// sparseEngines leaves out the back ends' loops where Go's int is not the size that they read.
func sparseEngines() []plantest.Engine {
	if strconv.IntSize < 64 {
		return plantest.Native()
	}
	return plantest.Engines()
}

// stayingSparse lists results, by their type, that need no sparse matrix made dense and no product in full.
var stayingSparse = map[string][]string{
	"T": {
		"sum(X)", "min(abs(X))", "max(-abs(X))", "prod(X)", "mean(X^2)", "sum(X * log(abs(U %*% t(V)) + 1))",
		"sum(U %*% t(V)) - sum(X * (U %*% t(V)))", "sum((X != 0) * (U %*% t(V) - X)^2)", "sum(X * Y + Y)", "t(u) %*% X %*% v",
		"WSLOSS(X, U, V, Y, 'POST')", "WSLOSS(X, U, V, Y, 'PRE')", "WSLOSS(X, U, V, type='POST_NZ')", "WCEMM(X, abs(U) + 1, abs(V) + 1)",
	},
	"T[n]":    {"X %*% v", "rowSums(X)", "rowMaxs(-abs(X))", "rowMins(abs(X))", "rowProds(X / 2)", "exp(X %*% v / (m + 1)) * rowSums(U)"},
	"T[1, m]": {"colSums(X)", "colMaxs(X)", "colMins(X * u)", "t(u) %*% X", "t(t(X) %*% (X %*% v))"},
	"T[n, k]": {"X %*% V", "(X * (U %*% t(V) - Y)) %*% V + U", "t(t(V) %*% t(X))", "WDIVMM(X, U, V, type='MULT_RIGHT')"},
	"T[m, k]": {"t(X) %*% U", "t(t(U) %*% (X / (abs(U %*% t(V)) + 1)))", "WDIVMM(X, U, V, Y, 'MULT_MINUS_4_LEFT')"},
	"sparse T[n, m]": {
		"X", "X * D * t(v) * u", "X + Y", "X * Y", "max(X, Y) - X", "exp(X) - 1", "round(X)", "sign(X) * sum(D)", "ifelse(D > 0, X, Y)",
		"t(t(X) * t(D))", "X * (u %*% t(v))", "WSIGMOID(X, U, V)", "WUMM(X, U, V, 'abs')", "f32(f64(X) * 3)", "D", "max(D, 0)",
	},
	"sparse T[m, n]": {"t(X)", "t(X + Y) * t(X)"},
	"sparse T[m, m]": {"t(X) %*% Y", "t(X) %*% Y + t(t(X) %*% Y)"},
}

var becomingDense = []string{"X", "X + 1", "X + D", "exp(X) / rowSums(exp(X))", "t(t(X))", "cumsum(X)", "X * (D > 0) + D"}

func sparsePlan(elem tensor.Type, rank, result, formula string) string {
	src := "func f(X: sparse T[n, m], Y: sparse T[n, m], D: T[n, m], U: T[n, k], V: T[m, k], u: T[n], v: T[m]) -> (R: " + result + ")"
	return strings.NewReplacer("T", elem.String(), "k]", rank+"]").Replace(src) + " { R = " + formula + " }"
}

func sparseArgs(elem tensor.Type, n, m, k int, share float64) []reference.Value {
	return []reference.Value{
		plantest.RandomSparse(1, elem, n, m, share), plantest.RandomSparse(2, elem, n, m, share), plantest.Random(3, elem, n, m),
		plantest.Random(4, elem, n, k), plantest.Random(5, elem, m, k), plantest.Random(6, elem, n, 1), plantest.Random(7, elem, m, 1),
	}
}

// kernelsOf lists the template and the primitives of each kernel.
func kernelsOf(t *testing.T, src string) (text string) {
	prog, err := compiler.Compile("test.ir", src, compiler.Options{})
	require.NoError(t, err)
	for _, g := range prog.Funcs[0].Fused.Groups {
		text += "\n" + string(g.Template) + ":"
		for _, n := range g.Nodes {
			text += " " + n.Op.String()
		}
	}
	return text
}

func TestSparseWorkMatchesTheReference(t *testing.T) {
	judge := func(t *testing.T, result, formula string) {
		for _, elem := range []tensor.Type{tensor.Float32, tensor.Float64} {
			plantest.Judge(t, sparseEngines(), sparsePlan(elem, "k", result, formula),
				sparseArgs(elem, 0, 3, 2, 1), sparseArgs(elem, 3, 0, 0, 1), sparseArgs(elem, 1, 1, 1, 1), sparseArgs(elem, 21, 43, 7, 0.5))
		}
	}
	for result, formulas := range stayingSparse {
		for _, formula := range formulas {
			t.Run(formula, func(t *testing.T) {
				t.Parallel()
				judge(t, result, formula)
				require.NotRegexp(t, `Densify|Product:`, kernelsOf(t, sparsePlan(tensor.Float64, "k", result, formula)))
			})
		}
	}
	for _, formula := range becomingDense {
		t.Run(formula, func(t *testing.T) {
			judge(t, "T[n, m]", formula)
			require.Contains(t, kernelsOf(t, sparsePlan(tensor.Float64, "k", "T[n, m]", formula)), "Densify")
		})
	}
}

func TestSparseValuesPassThroughControlFlow(t *testing.T) {
	for body, densifies := range map[string]bool{
		"X; if (sum(D) > 0) R = X * D else R = t(t(Y) * t(D))":                                      false,
		"X; for (i in 1:k) R = R * D + Y":                                                           false,
		"X; S = Y; i = 0; while (i < k) { i += 1; if (i == 2) R = S - R; Q = R; R = S; S = Q / 2 }": false,
		"X; S = Y; for (i in 1:k) { R = R + S; S = S + 1 }":                                         true,
		"X; if (k > 1) R = D": true,
	} {
		src := sparsePlan(tensor.Float64, "k", "sparse T[n, m]", body)
		plantest.Judge(t, sparseEngines(), src, sparseArgs(tensor.Float64, 5, 9, 0, 1), sparseArgs(tensor.Float64, 12, 7, 3, 0.5))
		require.Equal(t, densifies, strings.Contains(kernelsOf(t, src), "Densify"), body)
	}
}

func TestSparseProductsOfEveryWidth(t *testing.T) {
	for _, k := range []int{1, 2, 8, 31, 32, 150} {
		for _, rank := range []string{"k", strconv.Itoa(k)} {
			src := sparsePlan(tensor.Float32, rank, "T[n, k]", "X %*% (t(X * (U %*% t(V))) %*% U)")
			plantest.Judge(t, sparseEngines(), src, sparseArgs(tensor.Float32, 9, 11, k, 1))
		}
	}
}

func TestLongSparseRows(t *testing.T) {
	for _, formula := range []string{"X %*% v", "rowMaxs(X)", "rowSums(X + Y)", "rowSums(X %*% V)"} {
		plantest.Judge(t, sparseEngines(), sparsePlan(tensor.Float32, "k", "T[n]", formula), sparseArgs(tensor.Float32, 7, 2500, 1, 1))
	}
}

// The cells of a long vector are prefetched, by indices that are read ahead but must not be read past their end.
func TestSparseMatrixTimesALongVector(t *testing.T) {
	const cols = 33_000
	args := []reference.Value{plantest.RandomSparse(1, tensor.Float64, 6, cols, 0.002), plantest.Random(2, tensor.Float64, cols, 1)}
	plantest.Judge(t, sparseEngines(), "func f(X: sparse f64[n, m], v: f64[m]) -> (y: f64[n]) { y = X %*% v }", args)
}

func TestSparseMatricesOfConstantShape(t *testing.T) {
	for _, shape := range [][2]int{{1, 1}, {0, 3}, {3, 0}, {1, 5}, {5, 1}} {
		src := fmt.Sprintf(`func f(X: sparse f64[%d, %d], v: f64[%[2]d]) -> (y: f64[%[1]d], s: f64, Z: sparse f64[%[2]d, %[1]d]) {
			y = X %%*%% v; s = sum(t(X) %%*%% y) + max(X); Z = t(X * t(v)) }`, shape[0], shape[1])
		args := []reference.Value{plantest.RandomSparse(1, tensor.Float64, shape[0], shape[1], 1), plantest.Random(2, tensor.Float64, shape[1], 1)}
		plantest.Judge(t, sparseEngines(), src, args)
	}
}

func TestAProductThatIsUsedInFullHasOneValue(t *testing.T) {
	src := sparsePlan(tensor.Float32, "k", "T", "sum((X != 0) * (P != P2))")
	src = strings.Replace(src, "{ R", "{ P = (U / 3) %*% t(V / 7); P2 = rev(rev(P)); R", 1)
	var args []tensor.Tensor
	for _, arg := range sparseArgs(tensor.Float32, 20, 20, 40, 1) {
		args = append(args, plantest.Tensor(arg))
	}
	require.Zero(t, plantest.Native()[0].Compile(t, src).Run(t, args...)[0].Float64())
}

func TestAnAbsentCellWinsAProduct(t *testing.T) {
	outer := plantest.Native()[0].Compile(t, "func f(x: sparse f64[n], y: f64[m]) -> (Z: f64[n, m]) { Z = x %*% t(y) }")
	z := outer.Run(t, tensor.Of([]float64{0, 2}, 2, 1), tensor.Of([]float64{math.Inf(1), 3}, 2, 1))[0]
	require.Equal(t, []float64{0, 0, math.Inf(1), 6}, z.Float64s())

	const src = "func f(X: sparse f64[n, n], D: f64[n, n]) -> (A: f64[n, n], B: f64[n, n], C: f64[n, n]) { A = X * D; B = X / (D - D); C = X %*% D }"
	x, d := tensor.CSR([]int{0, 1, 1}, []int{0}, []float64{2}, 2, 2), tensor.Of([]float64{3, 4, math.Inf(1), math.NaN()}, 2, 2)
	for _, e := range sparseEngines() {
		got := e.Compile(t, src).Run(t, x, d)
		require.Equal(t, []float64{6, 0, 0, 0}, got[0].Float64s())
		require.Equal(t, []float64{math.Inf(1), 0, 0, 0}, got[1].Float64s())
		require.Equal(t, []float64{6, 8, 0, 0}, got[2].Float64s())
	}
}

// band returns an n x n matrix that holds 1 at three places of each row, and of each column.
func band(n int) tensor.Tensor {
	offsets, indices, values := make([]int, n+1), make([]int, 0, 3*n), make([]float64, 3*n)
	for i := range n {
		first := i * 7 % (n / 3)
		offsets[i+1], indices = 3*i+3, append(indices, first, first+n/3, first+2*(n/3))
		values[3*i], values[3*i+1], values[3*i+2] = 1, 1, 1
	}
	return tensor.CSR(offsets, indices, values, n, n)
}

func TestTheOuterTemplateNeedsNoDenseMatrix(t *testing.T) {
	const n, src = 150_000, `func f(X: sparse f64[n, n], U: f64[n, 8]) -> (s: f64, p: f64[n]) {
		s = sum(X * log(U %*% t(U) + 1e-15))
		p = U[, 1]
		for (i in 1:3) { p = X %*% p + t(colSums(X * p)) }
	}`
	require.Contains(t, kernelsOf(t, src), "Outer:")
	u := make([]float64, 8*n)
	for i := range u {
		u[i] = 0.5
	}
	var results [][]tensor.Tensor
	for _, threads := range []int{1, 3} {
		prog, err := jit.Compile("test.ir", src, jit.MemoryLimit(40<<20), jit.Threads(threads))
		require.NoError(t, err)
		results = append(results, plantest.Of(t, prog.Funcs()[0]).Run(t, band(n), tensor.Of(u, n, 8)))
		require.NoError(t, prog.Close())
	}
	require.InEpsilon(t, 3*n*math.Ln2, results[0][0].Float64(), 1e-13)
	require.Equal(t, 0.5*6*6*6, results[0][1].At(n-1, 0))
	require.Equal(t, plantest.Bits(results[0][0]), plantest.Bits(results[1][0]))

	_, err := plantest.Native()[0].Compile(t, "func f(X: sparse f64[n, n]) -> (Y: f64[n, n]) { Y = X + 1 }").Try(band(3e6))
	require.ErrorIs(t, err, status.OutOfMemory)
}

func TestMalformedSparseArguments(t *testing.T) {
	f := plantest.Native()[0].Compile(t, "func f(X: sparse f64[n, m]) -> (y: f64[n]) { y = rowSums(X) }")
	for message, x := range map[string][2][]int{
		"offsets that fall: offsets[2] is 1, after 3": {{0, 3, 1, 3}, {0, 1, 2}},
		"offsets from 1 to 3":                         {{1, 1, 2, 3}, {0, 1, 2}},
		"offsets from 0 to 2":                         {{0, 1, 2, 2}, {0, 1, 2}},
		"4 columns, but indices[1] is 4":              {{0, 2, 2, 3}, {0, 4, 2}},
		"4 columns, but indices[0] is -1":             {{0, 2, 2, 3}, {-1, 1, 2}},
		"indices[1] is 0, after 1 in the same row":    {{0, 2, 2, 3}, {1, 0, 2}},
		"indices[2] is 2, after 2 in the same row":    {{0, 1, 1, 3}, {3, 2, 2}},
	} {
		_, err := f.Try(tensor.CSR(x[0], x[1], []float64{1, 2, 3}, 3, 4))
		require.ErrorIs(t, err, status.InvalidArguments)
		require.ErrorContains(t, err, message)
	}
}

func TestASparseResultCanBeTheNextArgument(t *testing.T) {
	prog, err := jit.Compile("test.ir", "func f(X: sparse f32[n, n]) -> (Y: sparse f32[n, n]) { Y = 2 * t(X) }")
	require.NoError(t, err)
	defer prog.Close()
	f, x := prog.Funcs()[0], tensor.Of([]float32{0, 1, 2, 0, 0, 0, 0, 3, 0}, 3, 3)
	frame := f.NewFrame()
	require.ErrorContains(t, frame.SetArg(0, x), "must be sparse f32[n, n], not f32[3, 3]")
	require.ErrorContains(t, frame.SetBuffer(0, x), "takes no buffer")
	x = x.Sparse()
	require.Zero(t, testing.AllocsPerRun(1, func() {
		for range 2 {
			if err = frame.SetArg(0, x); err == nil {
				err = f.Call(t.Context(), frame)
			}
			x, _ = frame.Retval(0)
		}
	}))
	require.NoError(t, err)
	require.Equal(t, []float32{0, 16, 32, 0, 0, 0, 0, 48, 0}, x.Dense().Float32s())
}

func TestSparseConstants(t *testing.T) {
	const header = "%%MatrixMarket matrix coordinate real general\n200000 200000 "
	files := fstest.MapFS{"a.mtx": {Data: []byte(header + "3\n2 1 1\n1 3 5\n2 1 2\n")}, "b.mtx": {Data: []byte(header + "1\n4 4 7\n")}}
	const src = `const A = read("a.mtx")
		const B = read("b.mtx")
		const C = t(A) * 2 + B
		func f(a: f64) -> (s: f64, Y: sparse f64[?, ?]) { s = sum(B * a); Y = C * a }`
	prog, err := jit.Compile("test.ir", src, jit.Files(files), jit.MemoryLimit(64<<20))
	require.NoError(t, err)
	got := plantest.Of(t, prog.Funcs()[0]).Run(t, tensor.Scalar(10.0))
	require.NoError(t, prog.Close())
	require.Equal(t, 70.0, got[0].Float64())
	require.Equal(t, []int{0, 1, 1, 2, 3, 3}, got[1].Offsets()[:6])
	require.Equal(t, []int{1, 0, 3}, got[1].Indices())
	require.Equal(t, []float64{60, 100, 70}, got[1].Float64s())
}
