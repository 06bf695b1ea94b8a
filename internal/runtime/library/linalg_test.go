package library

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/metrics"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// factors returns so many results of a routine on matrices.
func factors(ctx context.Context, threads, count int, routine func(*Call), args ...mat.Matrix) ([]*mat.Dense, error) {
	w := rt.NewWorkspace()
	w.Context, w.Threads = ctx, threads
	w.Begin(count)
	var operands []Operand
	for _, a := range args {
		raw := mat.DenseCopyOf(a).RawMatrix()
		operands = append(operands, Matrix(raw.Data, raw.Rows, raw.Cols))
	}
	for slot := range count {
		operands = append(operands, WantMatrix[float64](slot, -1, -1))
	}
	results, err := Run(w, Host{}, routine, operands...)
	if err != nil {
		return nil, err
	}
	var matrices []*mat.Dense
	for _, o := range results[:count] {
		matrices = append(matrices, mat.NewDense(o.Rows, o.Cols, CellsOf[float64](o)))
	}
	return matrices, nil
}

func mustFactor(t *testing.T, count int, routine func(*Call), args ...mat.Matrix) []*mat.Dense {
	t.Helper()
	results, err := factors(t.Context(), 0, count, routine, args...)
	require.NoError(t, err)
	return results
}

func productOf(matrices ...mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Product(matrices...)
	return &p
}

func tabulate(rows, cols int, cell func(r *rand.Rand, i, j int) float64) *mat.Dense {
	return mat.NewDense(rows, cols, draws(rows*cols, func(r *rand.Rand, k int) float64 { return cell(r, k/cols, k%cols) }))
}

func gaussian(rows, cols int) *mat.Dense { return mat.NewDense(rows, cols, draws(rows*cols, normal)) }

// requireNear allows an error of a share of the largest cell.
func requireNear(t *testing.T, want, got mat.Matrix, share float64) {
	t.Helper()
	w, g := mat.DenseCopyOf(want).RawMatrix().Data, mat.DenseCopyOf(got).RawMatrix().Data
	require.True(t, allFinite(g))
	require.LessOrEqual(t, floats.Distance(w, g, math.Inf(1)), share*floats.Norm(w, math.Inf(1)))
}

func requireOrthonormal(t *testing.T, v *mat.Dense) {
	t.Helper()
	_, n := v.Dims()
	requireNear(t, mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)), productOf(v.T(), v), 1e-13)
}

func TestPanelsMakeUpTheWhole(t *testing.T) {
	for _, n := range []int{panelWidth, panelWidth + 1, 4*panelWidth + 7} {
		a, s := gaussian(n, n), mat.NewDense(n, n, positiveDefinite(n))
		requireNear(t, s, productOf(a, mustFactor(t, 1, Solve, a, s)[0]), 1e-11)
		l, root := mustFactor(t, 1, Cholesky, s)[0], mustFactor(t, 1, SquareRoot, s)[0]
		requireNear(t, s, productOf(l, l.T()), 1e-14)
		requireNear(t, s, productOf(root, root), 1e-13)
	}
}

var hardMatrices = map[string]func(r *rand.Rand, i, j int) float64{
	"normal":    func(r *rand.Rand, _, _ int) float64 { return r.NormFloat64() },
	"huge":      func(r *rand.Rand, _, _ int) float64 { return 1e300 * r.NormFloat64() },
	"tiny":      func(r *rand.Rand, _, _ int) float64 { return 1e-300 * r.NormFloat64() },
	"zeros":     func(*rand.Rand, int, int) float64 { return 0 },
	"ones":      func(*rand.Rand, int, int) float64 { return 1 },
	"rank two":  func(_ *rand.Rand, i, j int) float64 { return float64(i + j) },
	"checkered": func(_ *rand.Rand, i, j int) float64 { return float64((i + j) % 2) },
	"Hilbert":   func(_ *rand.Rand, i, j int) float64 { return 1 / float64(i+j+1) },
	"shift":     func(_ *rand.Rand, i, j int) float64 { return scalar.Choose(j == i+1, 1.0, 0) },
	"Wilkinson": func(_ *rand.Rand, i, j int) float64 {
		return scalar.Choose(i == j, math.Abs(float64(i%21-10)), scalar.Choose(j == i+1, 1.0, 0))
	},
	"falling": func(r *rand.Rand, i, j int) float64 { return math.Ldexp(r.NormFloat64(), -9*(i+j)) },
	"rising":  func(r *rand.Rand, i, j int) float64 { return math.Ldexp(r.NormFloat64(), 5*(i+j)) },
	"valley": func(r *rand.Rand, i, j int) float64 {
		return math.Ldexp(r.NormFloat64(), 9*(max(i-20, 20-i)+max(j-20, 20-j))-700)
	},
	"sparse":    func(r *rand.Rand, _, _ int) float64 { return float64(r.IntN(30) / 29) },
	"any scale": func(r *rand.Rand, _, _ int) float64 { return math.Ldexp(r.NormFloat64(), r.IntN(2000)-1000) },
	"any band": func(r *rand.Rand, i, j int) float64 {
		return scalar.Choose(j == i+1 || j == i && r.IntN(2) == 0, math.Ldexp(r.NormFloat64(), r.IntN(2000)-1000), 0)
	},
}

func TestEigenAgreesWithLAPACK(t *testing.T) {
	for name, cell := range hardMatrices {
		for _, n := range []int{1, 2, 3, 4, 7, 41, 70} {
			t.Run(fmt.Sprint(name, n), func(t *testing.T) {
				a := mat.NewSymDense(n, tabulate(n, n, cell).RawMatrix().Data)
				got := mustFactor(t, 2, Eigen, a)
				w, v := mat.NewDiagDense(n, got[0].RawMatrix().Data), got[1]
				requireOrthonormal(t, v)
				requireNear(t, a, productOf(v, w, v.T()), 1e-13)
				require.True(t, slices.IsSorted(got[0].RawMatrix().Data))
				if want := new(mat.EigenSym); want.Factorize(a, false) {
					requireNear(t, mat.NewDiagDense(n, want.Values(nil)), w, 1e-13)
				}
			})
		}
	}
}

func TestSVDAgreesWithLAPACK(t *testing.T) {
	for name, cell := range hardMatrices {
		for _, size := range [][2]int{{1, 1}, {1, 5}, {5, 1}, {2, 2}, {3, 3}, {4, 4}, {41, 41}, {70, 70}, {70, 9}, {40, 70}} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				a := tabulate(size[0], size[1], cell)
				got := mustFactor(t, 3, SVD, a)
				requireOrthonormal(t, got[0])
				requireOrthonormal(t, got[2])
				requireNear(t, a, productOf(got[0], got[1], got[2].T()), 1e-13)
				var want mat.SVD
				require.True(t, want.Factorize(a, mat.SVDNone))
				requireNear(t, mat.NewDiagDense(min(size[0], size[1]), want.Values(nil)), got[1], 1e-13)
			})
		}
	}
}

// The product of the singular values of a triangle is that of its diagonal, which only accurate small values give.
func TestSVDKeepsSmallValues(t *testing.T) {
	const n = 12
	s := mustFactor(t, 3, SVD, tabulate(n, n, func(_ *rand.Rand, i, j int) float64 { return map[int]float64{0: 1e-3, 1: 1}[j-i] }))[1]
	require.InEpsilon(t, 1e-36, mat.Det(s), 1e-12)
}

func TestSolveGivesThePseudoInverse(t *testing.T) {
	for _, c := range [][3]int{{9, 4, 4}, {4, 9, 4}, {3, 3, 2}, {9, 9, 1}, {80, 80, 79}, {90, 40, 25}, {40, 90, 25}, {1, 5, 1}, {5, 1, 1}} {
		rows, cols, rank := c[0], c[1], c[2]
		a, b := productOf(gaussian(rows, rank), gaussian(rank, cols)), gaussian(rows, 3)
		var svd mat.SVD
		var want mat.Dense
		require.True(t, svd.Factorize(a, mat.SVDThin))
		svd.SolveTo(&want, b, rank)
		requireNear(t, &want, mustFactor(t, 1, Solve, a, b)[0], 1e-10)
	}
	require.Equal(t, []float64{0, 0}, mustFactor(t, 1, Solve, mat.NewDense(2, 2, nil), gaussian(2, 1))[0].RawMatrix().Data)
}

func TestSolveKeepsAFeatureInSmallUnits(t *testing.T) {
	x := tabulate(200, 4, func(r *rand.Rand, _, j int) float64 { return r.NormFloat64() * []float64{1e-9, 1, 1, 1e3}[j] })
	x.SetCol(2, mat.Col(nil, 1, x))
	y := productOf(x, mat.NewDense(4, 1, []float64{2e9, 6, 0, 1e-3}))
	for _, beta := range []*mat.Dense{mustFactor(t, 1, Solve, x, y)[0], mustFactor(t, 1, Solve, productOf(x.T(), x), productOf(x.T(), y))[0]} {
		requireNear(t, y, productOf(x, beta), 1e-10)
		require.InEpsilon(t, 2e9, beta.At(0, 0), 1e-10)
	}
}

func TestSymmetryAllowsForRounding(t *testing.T) {
	const n = 30
	x := gaussian(n, n)
	cells := make([]float32, n*n)
	convertCells(cells, productOf(x.T(), x).RawMatrix().Data)
	for i := 1; i < n; i++ {
		cells[i] *= 1 + 0x1p-21
	}
	for _, routine := range []func(*Call){Eigen, Cholesky, SquareRoot} {
		_, err := call(t.Context(), routine, Matrix(cells, n, n))
		require.NoError(t, err)
		_, err = call(t.Context(), routine, Matrix([]float64{2, 1, 1.0001, 2}, 2, 2))
		require.ErrorContains(t, err, "not symmetric")
	}
	_, err := call(t.Context(), Eigen, Matrix([]float64{0, 1, 1e-17, 1, 0, 0, -1e-17, 0, 0}, 3, 3))
	require.NoError(t, err)
}

var cubicRoutines = map[string]func(*Call){
	"inv": Inverse, "cholesky": Cholesky, "qr": QR, "lu": LU, "eigen": Eigen, "svd": SVD, "sqrtMatrixJava": SquareRoot,
}

func goroutinesCreated() uint64 {
	sample := []metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestThreadsBindLinearAlgebra(t *testing.T) {
	const n = 330
	a := mat.NewDense(n, n, positiveDefinite(n))
	runtime.GC() // starts the collector's goroutines
	for name, routine := range cubicRoutines {
		before := goroutinesCreated()
		alone, err := factors(t.Context(), 1, 1, routine, a)
		require.NoError(t, err)
		require.Equal(t, before, goroutinesCreated(), name)
		shared, err := factors(t.Context(), 3, 1, routine, a)
		require.NoError(t, err)
		require.True(t, mat.Equal(alone[0], shared[0]), name)
	}
}

func TestParallelForFailsOnTheCallersGoroutine(t *testing.T) {
	run := func(ctx context.Context, body func(from, to int)) error {
		_, err := factors(ctx, 3, 0, func(c *Call) { parallelFor(c, 100, chunkCells, body) })
		return err
	}
	require.ErrorContains(t, run(t.Context(), func(int, int) { panic("broken") }), "broken")
	done := make([]bool, 100)
	require.ErrorIs(t, run(expireAfter(t, 10), func(from, _ int) { done[from] = true }), context.Canceled)
	require.Equal(t, 9, slices.Index(done, false))
}

// The looks at the context must grow as the work does, or some phase makes none.
func TestIterationsStopInEveryPhase(t *testing.T) {
	const n, plenty = 150, 1 << 40
	a := mat.NewDense(n, n, positiveDefinite(n))
	for _, routine := range []func(*Call){Eigen, SVD, SquareRoot} {
		whole := expireAfter(t, plenty)
		_, err := factors(whole, 1, 1, routine, a)
		require.NoError(t, err)
		looks := plenty - whole.left.Load()
		require.Greater(t, looks, int64(n))
		for _, after := range []int64{looks / 4, looks / 2, looks - 9} {
			ctx := expireAfter(t, after)
			_, err = factors(ctx, 1, 1, routine, a)
			require.ErrorIs(t, err, context.Canceled)
			require.Equal(t, int64(-1), ctx.left.Load())
		}
	}
}

// stopwatch is a context that measures the longest time between two looks at it, from one goroutine.
type stopwatch struct {
	context.Context
	last    time.Time
	longest time.Duration
}

func (s *stopwatch) Err() error {
	now := time.Now()
	if !s.last.IsZero() {
		s.longest = max(s.longest, now.Sub(s.last))
	}
	s.last = now
	return nil
}

func BenchmarkFactor(b *testing.B) {
	const n = 1500
	a := mat.NewDense(n, n, positiveDefinite(n))
	for name, routine := range cubicRoutines {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				watch := &stopwatch{Context: b.Context()}
				_, err := factors(watch, 1, 1, routine, a)
				require.NoError(b, err)
				require.NoError(b, watch.Err())
				b.ReportMetric(watch.longest.Seconds()*1e3, "ms-to-stop")
			}
		})
	}
}

// With 1 on its diagonal and -1 on one side, a matrix has the determinant 1, and a condition number of about 2^n.
func TestAnIllConditionedTriangleIsNotSingular(t *testing.T) {
	const n = 80
	upper := tabulate(n, n, func(_ *rand.Rand, i, j int) float64 { return scalar.Choose(i == j, 1, scalar.Choose(i < j, -1.0, 0)) })
	ones := tabulate(n, 1, func(*rand.Rand, int, int) float64 { return 1 })
	for _, a := range []mat.Matrix{upper, upper.T()} {
		require.Equal(t, 1.0, mustFactor(t, 1, Det, a)[0].At(0, 0))
		require.Equal(t, ones, mustFactor(t, 1, Solve, a, productOf(a, ones))[0])
		require.Equal(t, math.Ldexp(1, n-2), mat.Max(mustFactor(t, 1, Inverse, a)[0]))
	}
	for rank := 1; rank < 30; rank++ {
		side := tabulate(rank+1, rank, func(r *rand.Rand, _, _ int) float64 { return float64(r.IntN(99) - 49) })
		require.Zero(t, mustFactor(t, 1, Det, productOf(side, side.T()))[0].At(0, 0), "rank %d", rank)
	}
}
