package script

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/opcc/opcc/tensor"
)

// These tests run SystemDS's library scripts, and judge the results with gonum by what defines them.

// runLibrary runs statements that have the matrices X and Y, and returns the matrices A and B that they leave.
func runLibrary(t *testing.T, statements string, x, y *mat.Dense) (a, b *mat.Dense) {
	options := Options{Libs: []string{systemDS(t, "scripts/builtin")}, Args: map[string]string{}}
	for _, name := range []string{"X", "Y", "A", "B"} {
		options.Args[name] = filepath.Join(t.TempDir(), name+".npy")
	}
	require.NoError(t, tensor.WriteFile(options.Args["X"], tensor.FromMat(x)))
	require.NoError(t, tensor.WriteFile(options.Args["Y"], tensor.FromMat(y)))
	stats, err := Run(t.Context(), "s.dml", "X = read($X); Y = read($Y); B = Y\n"+statements+"\nwrite(A, $A); write(B, $B)", options)
	require.NoError(t, err)
	require.Zero(t, stats.HeldBytes)
	read := func(name string) *mat.Dense {
		m, err := tensor.ReadFile(options.Args[name])
		require.NoError(t, err)
		return m.Mat()
	}
	return read("A"), read("B")
}

func fill(rows, cols int, cell func(i, j int) float64) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(i, j int, _ float64) float64 { return cell(i, j) }, m)
	return m
}

func normal(rows, cols int) *mat.Dense {
	random := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	return fill(rows, cols, func(int, int) float64 { return random.NormFloat64() })
}

func product(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(a, b)
	return &c
}

func withOnes(x *mat.Dense) *mat.Dense {
	var wider mat.Dense
	wider.Augment(x, fill(x.RawMatrix().Rows, 1, func(int, int) float64 { return 1 }))
	return &wider
}

func requireNear(t *testing.T, want, got mat.Matrix, tolerance float64) {
	t.Helper()
	require.True(t, mat.EqualApprox(want, got, tolerance), "want\n%.6g\ngot\n%.6g", mat.Formatted(want, mat.Excerpt(3)), mat.Formatted(got, mat.Excerpt(3)))
}

func TestLmCGSolvesLeastSquares(t *testing.T) {
	x, y := normal(200, 6), normal(200, 1)
	for intercept, design := range []*mat.Dense{x, withOnes(x), withOnes(x)} {
		got, _ := runLibrary(t, fmt.Sprintf("A = lmCG(X=X, y=Y, icpt=%d, reg=0, tol=1e-12, maxi=50)", intercept), x, y)
		var want mat.Dense
		require.NoError(t, want.Solve(design, y))
		requireNear(t, &want, got.ColView(0), 1e-9)
	}
}

func TestL2SVMLeavesNoGradient(t *testing.T) {
	x, noise := normal(300, 5), normal(300, 1)
	y := fill(300, 1, func(i, _ int) float64 { return math.Copysign(1, x.At(i, 0)-x.At(i, 3)+noise.At(i, 0)) })
	w, _ := runLibrary(t, "A = l2svm(X=X, Y=Y, intercept=TRUE, epsilon=1e-14, reg=2)", x, y)
	scores := product(withOnes(x), w)
	pull := fill(300, 1, func(i, _ int) float64 { return y.At(i, 0) * max(1-y.At(i, 0)*scores.At(i, 0), 0) / 2 })
	requireNear(t, product(withOnes(x).T(), pull), w, 1e-4)
}

func TestMultiLogRegLeavesNoGradient(t *testing.T) {
	for _, classes := range []int{2, 4} {
		x, noise := normal(300, 5), normal(300, classes)
		y := fill(300, 1, func(i, _ int) float64 {
			return float64(1 + floats.MaxIdx(floats.AddTo(make([]float64, classes), x.RawRowView(i)[:classes], noise.RawRowView(i))))
		})
		b, _ := runLibrary(t, "A = multiLogReg(X=X, Y=Y, icpt=2, reg=0, tol=1e-10)", x, y)
		scores := product(withOnes(x), b)
		residuals := fill(300, classes-1, func(i, k int) float64 {
			chance := math.Exp(scores.At(i, k) - floats.LogSumExp(append([]float64{0}, scores.RawRowView(i)...)))
			return chance - boolValue(y.At(i, 0) == float64(k+1)).float()
		})
		requireNear(t, mat.NewDense(6, classes-1, nil), product(withOnes(x).T(), residuals), 1e-5)
	}
}

func TestKmeansFindsTheMeansOfDistantClusters(t *testing.T) {
	for _, n := range []int{90, 900} { // the larger is sampled
		noise := normal(n, 3)
		x := fill(n, 3, func(i, j int) float64 { return noise.At(i, j) + 30*boolValue(i%3 == j).float() })
		centres, labels := runLibrary(t, "[A, B] = kmeans(X=X, k=3, runs=4, seed=7, is_verbose=TRUE)", x, x)
		members := fill(3, n, func(k, i int) float64 { return boolValue(labels.At(i%3, 0) == float64(k+1)).float() * 3 / float64(n) })
		requireNear(t, product(members, x), centres, 1e-9)
		requireNear(t, fill(n, 1, func(i, _ int) float64 { return labels.At(i%3, 0) }), labels, 0)
	}
}

func TestPCAFindsTheLeadingComponents(t *testing.T) {
	x := product(normal(100, 5), normal(5, 5))
	reduced, components := runLibrary(t, "[A, B] = pca(X=X, K=2, scale=FALSE)", x, x)
	var pc stat.PC
	var want mat.Dense
	require.True(t, pc.PrincipalComponents(x, nil))
	pc.VectorsTo(&want)
	for k := range 2 {
		require.InDelta(t, 1, math.Abs(mat.Dot(want.ColView(k), components.ColView(k))), 1e-9)
		require.InEpsilon(t, pc.VarsTo(nil)[k], stat.Variance(mat.Col(nil, k, reduced), nil), 1e-9)
	}
}

func TestPageRankIteratesItsFormula(t *testing.T) {
	g, p := normal(40, 40), normal(40, 1)
	got, _ := runLibrary(t, "A = pageRank(G=X, p=Y, max_iter=5)", g, p)
	for range 5 {
		links, total := product(g, p), mat.Sum(p)
		p = fill(40, 1, func(i, _ int) float64 { return 0.85*links.At(i, 0) + 0.15*total })
	}
	requireNear(t, p, got, 1e-9)
}

func TestFactorisationsRebuildAMatrixOfLowRank(t *testing.T) {
	square := func(m *mat.Dense) *mat.Dense { m.MulElem(m, m); return m }
	full := product(square(normal(40, 2)), square(normal(2, 30)))
	w, h := runLibrary(t, "[A, B] = pnmf(X=X, rnk=3, maxi=1000, verbose=FALSE)", full, full)
	requireNear(t, full, product(w, h), 0.05)

	full, mask := product(normal(40, 2), normal(2, 30)), normal(40, 30)
	gappy := fill(40, 30, func(i, j int) float64 { return full.At(i, j) * boolValue(mask.At(i, j) < 1).float() })
	u, v := runLibrary(t, "[A, B] = alsCG(X=X, rank=2, maxi=200, thr=1e-9)", gappy, gappy)
	requireNear(t, full, product(u, v), 1e-3)
}
