package compiler_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// libraryPlan is a function that runs statements, from the third line on, which may set R.
func libraryPlan(statements string) string {
	return `func f() -> (R: f64[?, ?]) { R = 0; v = matrix("3 -1 4 1 5 9 2 6", 8, 1); B = matrix("1 2 3 4 5 7", 3, 2)
		A = matrix("4 -2 1 3 6 -4 2 1 8", 3, 3); S = matrix("4 1 2 1 5 -1 2 -1 6", 3, 3)
		` + statements + "; R = as.matrix(R) }"
}

func runLibrary(ctx context.Context, statements string, options ...jit.Option) ([]float64, error) {
	prog, err := jit.Compile("test.ir", libraryPlan(statements), options...)
	if err != nil {
		return nil, err
	}
	defer prog.Close()
	frame := prog.Funcs()[0].NewFrame()
	if err := prog.Funcs()[0].Call(ctx, frame); err != nil {
		return nil, err
	}
	result, err := frame.Retval(0)
	return slices.Clone(result.Float64s()), err
}

func libraryCells(t *testing.T, statements string, options ...jit.Option) []float64 {
	t.Helper()
	cells, err := runLibrary(t.Context(), statements, options...)
	require.NoError(t, err, statements)
	return cells
}

// scipyValues were computed by NumPy and SciPy.
var scipyValues = []struct {
	statements string
	want       []float64
}{
	{"R = solve(A, B)", []float64{0.429657794676806, 0.707224334600761, 0.581749049429658, 0.718631178707224, 0.444866920152091, 0.608365019011407}},
	{"R = inv(A)", []float64{0.197718631178707, 0.064638783269962, 0.00760456273764258, -0.121673003802281, 0.114068441064639, 0.0722433460076046, -0.0342205323193916, -0.0304182509505703, 0.114068441064639}},
	{"R = det(A)", []float64{263}},
	{"R = cholesky(S)", []float64{2, 0, 0, 0.5, 2.17944947177034, 0, 1, -0.688247201611685, 2.12751399277976}},
	{"R = sqrtMatrixJava(S)", []float64{1.9227703306171, 0.270739493985167, 0.479222685288653, 0.270739493985167, 2.2059610851386, -0.245836972912496, 0.479222685288653, -0.245836972912496, 2.38954175536942}},
	{"[H, R] = qr(B)", []float64{-5.91607978309962, -8.28251169633946, 0, 0.632455532033676, 0, 0}},
	{"[R, U] = qr(B)", []float64{1.1690308509457, 0, 0.50709255283711, 1.72773977620305, 0.845154254728517, 0.685853350310352}},
	{"[P, L, R] = lu(t(A))", []float64{4, 3, 2, 0, 7.5, 2, 0, 0, 8.76666666666667}},
	{"[R, V] = eigen(S)", []float64{2.10489348407247, 5.60270493070291, 7.29240158522462}},
	{"R = solve(B, v[1:3, ])", []float64{-6.42857142857143, 5}},
	{"R = solve(t(B), v[1:2, ])", []float64{-7.71428571428572, 2.85714285714286, 0.428571428571426}},
	{"R = solve(matrix(seq(1, 9), 3, 3), v[1:3, ])", []float64{-0.527777777777778, 0.0555555555555555, 0.638888888888889}},
	{"[U, D, V] = svd(B); R = diag(D)", []float64{10.1914282570972, 0.367137685943899}},
	{"[Re, R] = fft(matrix(v, 2, 4))", []float64{0, -1, 0, 1, 0, 5, 0, -5}},
	{"[R, Im] = ifft_linearized(t(v), t(v^2))", []float64{3.625, 7.97271824131503, -5.375, 11.8566017177982, -0.125, -11.472718241315, 5.875, -9.35660171779821}},
	{"R = pnorm(30, lower.tail=FALSE)", []float64{4.90671392714791e-198}},
	{"R = pt(-1e4, 3)", []float64{1.1026577511479e-12}},
	{"R = pt(1e-6, 1000)", []float64{0.500000398842557}},
	{"R = pchisq(200, 7, FALSE)", []float64{1.14778122401426e-39}},
	{"R = pf(1e-5, 4, 9)", []float64{2.44439736684362e-10}},
	{"R = pf(1e9, 1, 1, FALSE)", []float64{2.01316848350843e-05}},
	{"R = qnorm(1e-20, 1, 2)", []float64{-17.5246801795968}},
	{"R = qt(1e-12, 2)", []float64{-707106.781185487}},
	{"R = qt(0.975, 100000)", []float64{1.95998770753461}},
	{"R = qt(0.6, 5)", []float64{0.267180865704145}},
	{"R = qchisq(1e-9, 3)", []float64{2.4179891003586e-06}},
	{"R = qf(0.999, 2, 7)", []float64{21.6889985550403}},
	{"R = qnorm(0.05, lower.tail=FALSE)", []float64{1.64485362695147}},
	{"R = qnorm(1e-300, 1, 2, FALSE)", []float64{75.0941925987224}},
	{"R = qnorm(1e-320)", []float64{-38.2691253430326}},
	{"R = qexp(1e-300, 4, FALSE)", []float64{172.693881974553}},
	{"R = pt(2.5, df=2.9)", []float64{0.954692586709273}},
	{"R = pf(1, df1=1e9, df2=1e9)", []float64{0.5}},
	{"R = qt(0.975, df=1e15)", []float64{1.95996398454006}},
	{"R = qt(0.975, df=Inf)", []float64{1.95996398454005}},
	{"R = qf(0.1, 3, Inf, FALSE)", []float64{2.08379621039011}},
	{"R = qexp(0.3, 4)", []float64{0.0891687359846831}},
	{"R = quantile(v, seq(0.1, 0.9, 0.4))", []float64{-1, 3, 9}},
	{"R = median(v)", []float64{3.5}},
	{"R = interQuartileMean(v)", []float64{3.5}},
}

func TestLibraryAgreesWithSciPy(t *testing.T) {
	for _, c := range scipyValues {
		tolerance := 1e-10 * max(slices.Max(c.want), -slices.Min(c.want))
		require.InDeltaSlice(t, c.want, libraryCells(t, c.statements), tolerance, c.statements)
	}
}

func TestLibraryEdges(t *testing.T) {
	for statements, want := range map[string][]float64{
		"R = solve(diag(matrix('1e-200 1e200', 2, 1)), matrix('1e-200 2e200', 2, 1))": {1, 2},
		"R = det(matrix(seq(1, 9), 3, 3))":                                            {0},
		"R = is.nan(det(A * NaN)) + sum(is.nan(inv(A / 0)))":                          {10},
		"E = matrix(0, 0, 0); [w, V] = eigen(E); [U, D, W] = svd(E); [H, T] = qr(E); [P, L, Q] = lu(E); [F, G] = fft(E)\n" +
			"R = det(E) + sum(inv(E) + cholesky(E) + sqrtMatrixJava(E) + V + D + T + L + F + roll(E, 1)) + countDistinct(E)": {1},
		"[H, R] = qr(diag(matrix(1, 2, 1)))":                                                         {-1, 0, 0, -1},
		"[H, R] = qr(matrix('3 1 4', 1, 3))":                                                         {-3, -1, -4},
		"[V, R] = topk(matrix('NaN 2 NaN 7 2', 5, 1), 4)":                                            {4, 2, 5, 1},
		"R = nrow(removeEmpty(target=v > 4, margin='rows'))":                                         {3},
		"R = bitwShiftR(-1099511627776, 38)":                                                         {-4},
		"R = bitwAnd(4294967301, 255)":                                                               {5},
		"R = bitwXor(9223372036854775807, 9223372036854775800)":                                      {7},
		"R = bitwOr(4611686018427387904, 1) - 4611686018427387904":                                   {1},
		"R = bitwAnd(f32(B[, 1]), 9223372036854775805)":                                              {1, 1, 5},
		"R = cbind(bitwShiftL(1, 31), bitwShiftL(1, 64), bitwShiftR(-5, 64))":                        {1 << 31, 0, -1},
		"R = bitwShiftL(B[1, ], 40)":                                                                 {1 << 40, 1 << 41},
		"R = is.nan(bitwOr(NaN, 1)) + is.nan(qt(NaN, 3))":                                            {2},
		"R = quantile(seq(1, 100), 0.07)":                                                            {7},
		"R = median(seq(1, 10), matrix(0.1, 10, 1))":                                                 {5.5},
		"R = quantile(seq(1, 10), matrix(0.1, 10, 1), 0.3)":                                          {3},
		"R = aggregate(v, v * 0 + 1, 'MIN', weights=v > 1)":                                          {2},
		"R = table(B[, 1], 2, odim1=3)":                                                              {0, 1, 0, 0, 0, 1},
		"R = matrix('1 2 3 4 5 6', 2, 3, byrow=FALSE)":                                               {1, 3, 5, 2, 4, 6},
		"R = rand(1, 1, pdf='NORMAL', seed=1) == rand(1, 1, pdf='normal', seed=1)":                   {1},
		"R = cdf(0, 'Normal') + countDistinctApprox(B, dir='RC', type='kmv') + nrow(unique(B, 'R'))": {9.5},
		"R = sum(rand(rows=3, cols=2, min=7, max=7))":                                                {42},
		"R = rand(seed=0.5) == rand(seed=0.75)":                                                      {0},
		"R = sample(1, 3, replace=1)":                                                                {1, 1, 1},
		"R = sum(lower.tri(A, diag=2))":                                                              {6},
		"R = sum(rand(9, 9) == rand(9, 9))":                                                          {0},
		"R = sum(rand(9, 9, seed=3) == rand(9, 9, seed=3))":                                          {81},
		"R = countDistinct(sample(1000000000, 500, 7))":                                              {500},
		"R = countDistinct(sample(3, 500, TRUE, 7))":                                                 {3},
		"for (i in 1:3) { R = R + sum(table(seq(1, i), 1)) }":                                        {6},
		"R = append('a', 'b') == 'a\\nb'":                                                            {1},
	} {
		require.Equal(t, want, libraryCells(t, statements), statements)
	}
}

func TestNaNReachesEveryStatistic(t *testing.T) {
	for call := range strings.SplitSeq(`median(x); median(x, w); median(w, x); quantile(x, 0.1); quantile(x, w, 0); quantile(w, x, 1);
		interQuartileMean(x); interQuartileMean(x, w); mean(x); var(x); sd(x); min(x); max(x); moment(x, 3); moment(x, w, 2); cov(x, w);
		var(x[5, ]); cov(x[5, ], x[5, ]); aggregate(x[5, ], 1, 'variance'); aggregate(x, w, 'sum'); aggregate(x, w, 'mean');
		aggregate(x, w, 'min'); aggregate(x, w, 'max'); aggregate(w, w, 'max', x); aggregate(x, w, 'variance');
		aggregate(x, w, 'centralmoment', order=3)`, ";") {
		got := libraryCells(t, "x = matrix('1 2 3 NaN NaN', 5, 1); w = matrix(1, 5, 1); R = "+strings.TrimSpace(call))
		require.True(t, math.IsNaN(got[0]), call)
	}
}

func TestLongInputsMatchTheReference(t *testing.T) {
	x := plantest.Random(1, tensor.Float64, 700, 2)
	for i := 0; i < len(x.Cells); i += 37 {
		x.Cells[i] = []float64{math.NaN(), math.Copysign(0, -1), math.Inf(-1), 1.0 / 3}[i%4]
	}
	plantest.Judge(t, plantest.Native()[:1], `func f(X: f64[n, 2]) -> (A: f64[n, 2], B: int[n], V: f64[40], I: int[40]) {
		A = order(X, matrix("2 1", 2, 1)); B = order(X, 1, TRUE, TRUE); [V, I] = topk(X, 40) }`, []reference.Value{x})
}

func TestRowTopkTakesEachMatrixOfAStack(t *testing.T) {
	plantest.Judge(t, plantest.Native()[:1], `func f(X: f32[n, 12]) -> (V: f32[4, n, 2], I: int[n, 2, 2, ?]) {
		[V, J] = rowTopk(permute(reshape(X, [n, 3, 4]), [3, 1, 2]), 2); [W, I] = rowTopk(reshape(X, [n, 2, 2, 3]), 5) }`,
		[]reference.Value{plantest.Random(1, tensor.Float32, 7, 12)})
}

func TestDrawsHaveTheirMoments(t *testing.T) {
	for options, want := range map[string][2]float64{
		"min=-1, max=3": {1, 4.0 / 3}, "sparsity=0.25": {0.125, 1.0/12 - 1.0/64}, "pdf='normal'": {0, 1},
		"pdf='poisson', lambda=3": {3, 3}, "pdf='poisson', lambda=40": {40, 40},
	} {
		got := libraryCells(t, "X = rand(rows=400, cols=500, seed=5, "+options+"); R = cbind(mean(X), var(X))")
		require.InDelta(t, want[0], got[0], 0.01*math.Sqrt(want[1]), options)
		require.InEpsilon(t, want[1], got[1], 0.02, options)
	}
}

func TestLibraryFaultsHaveAPlace(t *testing.T) {
	for statements, message := range map[string]string{
		"R = inv(matrix(seq(1, 9), 3, 3))":         "is singular",
		"[R, V] = eigen(matrix('0 -1 1 0', 2, 2))": "not symmetric: [1, 2] is -1, but [2, 1] is 1",
		"R = sqrtMatrixJava(A)":                    "not symmetric",
		"[R, L, U] = lu(A * 0)":                    "is singular",
		"R = cholesky(A)":                          "not symmetric",
		"R = cholesky(-S)":                         "not positive definite",
		"[R, V] = eigen(S / 0)":                    "NaN or an infinity",
		"R = inv(B)":                               "f64[3, 2]",
		"[R, I] = fft(A)":                          "power of two, not 3",
		"[R, I] = stft(t(v), 4, 4)":                "the overlap is 4",
		"R = table(v, 1)":                          "cell 2 has [-1, 1]",
		"R = table(v^2, v^2 * 1e15)":               "memory limit",
		"R = diag(seq(1, 3000))":                   "memory limit",
		"R = order(rand(90000, 1))":                "memory limit",
		"R = order(A, by=4)":                       "by column 4",
		"[R, I] = topk(v, -2)":                     "-2",
		"R = qnorm(2)":                             "outside [0, 1]",
		"R = cdf(1, 't')":                          "df must be given",
		"R = quantile(v, -v, 0.5)":                 "a weight cannot be",
		"R = aggregate(v, v, 'sum')":               "numbered from 1",
		"R = removeEmpty(A, 'row')":                `margin is "row"`,
		"R = PMM(v, v, 9)":                         "row -1 is outside",
		"R = bitwOr(f32(v), 16777216)":             "16777219 cannot be exact in f32",
		"R = bitwOr(v, 9007199254740992)":          "cannot be exact in f64",
		"R = bitwAnd(v / 0, 1)":                    "not a 64-bit integer",
		"R = bitwShiftL(v, 63)":                    "not a 64-bit integer",
		"R = bitwShiftR(8, -1)":                    "cannot shift by -1",
		"R = sample(3, 4)":                         "without replacement",
		"R = rand(2, 2, pdf='flat')":               `pdf is "flat"`,
		"print('%d', 1.5)":                         "%d needs an integer, not 1.5",
		"print('%s %s', 1)":                        "no value for %s",
		"assert(sum(unique(v)) < 0)":               "an assertion failed",
		"stop('at ' + median(v))":                  "at 3.5",
		"R = read('x.csv')":                        "no access to files",
		"write(A, 'x.csv')":                        "may write no files",
	} {
		_, err := runLibrary(t.Context(), statements, jit.MemoryLimit(1<<20))
		require.ErrorContains(t, err, message, statements)
		require.ErrorContains(t, err, "test.ir:3:", statements)
		require.NotErrorIs(t, err, status.RuntimeError, statements)
	}
}

// cancelling cancels a context when it is written to.
type cancelling func()

func (c cancelling) Write(p []byte) (int, error) {
	c()
	return len(p), nil
}

func TestLibraryStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := runLibrary(ctx, "print(1); R = rand(2, 2)", jit.Output(cancelling(cancel)))
	require.ErrorIs(t, err, context.Canceled)
}

func TestOneThreadStartsNoGoroutine(t *testing.T) {
	created := func() uint64 {
		sample := []metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	started := func(size int) uint64 {
		before := created()
		prog, err := jit.Compile("test.ir", fmt.Sprintf(`const K = inv(rand(%d, %[1]d, seed=1))
			func f() -> (y: f64) { y = sum(inv(K + rand())) }`, size), jit.Threads(1), jit.CompileContext(ctx))
		require.NoError(t, err)
		defer prog.Close()
		require.NoError(t, prog.Funcs()[0].Call(ctx, prog.Funcs()[0].NewFrame()))
		return created() - before
	}
	runtime.GC() // starts the collector's goroutines
	small := started(2)
	require.LessOrEqual(t, started(400), small)
}

func TestConstTakesOnlyRepeatableRoutines(t *testing.T) {
	const plan = "const k = %s\nfunc f() -> (y: f64) { y = sum(k) }"
	f := plantest.Native()[0].Compile(t, fmt.Sprintf(plan, "inv(diag(unique(sample(2, 9, TRUE, 1))))"))
	require.Equal(t, 1.5, f.Run(t)[0].Float64())
	for _, value := range []string{"time()", "rand(2, 2)", "sample(3, 2)", "print(1)"} {
		_, err := jit.Compile("test.ir", fmt.Sprintf(plan, value))
		require.ErrorContains(t, err, "the same each time", value)
	}
}

func TestPrinting(t *testing.T) {
	for statements, want := range map[string]string{
		"print(1); print(1.0); print(1e-4); print(1e7); print(-1 / 0); print(f32(0.1)); PRINT(TRUE)": "1\n1.0\n1.0E-4\n1.0E7\n-Infinity\n0.1\nTRUE",
		"print('100% of ' + sum(v) + ', ' + 0.001 + ', ' + 12345678.9)":                              "100% of 29.0, 0.001, 1.23456789E7",
		"print('%5d|%-4s|%.2f|%+08.1f|%,d|%b|%%', 42, 'a', 0.125, 2.25, -1234567, 1 < 2)":            "   42|a   |0.13|+00002.3|-1,234,567|true|%",
		"PRINTF('%2$s %1$.3e %3$X %4$f', 12345.678, 1e10, 255, NaN)":                                 "1.0E10 1.235e+04 FF NaN",
		"print(toString(B / 3, rows=2))":                                                             "0.333 0.667\n1.000 1.333\n",
		"print(toString(A * (A < 0), sparse=TRUE, decimal=0, linesep='; '))":                         "1 2 -2; 2 3 -4; ",
		"print(toString(reshape(B, [3, 1, 1, 2]), rows=2, decimal=0))":                               "[1, 1, , ]\n1 2\n[2, 1, , ]\n3 4\n",
		"print(cbind(-0.0, Inf))": "0.000 Infinity\n",
	} {
		var out strings.Builder
		libraryCells(t, statements, jit.Output(&out))
		require.Equal(t, want+"\n", out.String())
	}
}

func TestFilesAtTheCall(t *testing.T) {
	for _, name := range []string{"b.npy", "b.csv", "b.mtx", "b"} {
		path := filepath.ToSlash(filepath.Join(t.TempDir(), name))
		statements := fmt.Sprintf("write(f32(B * (B != 2)), %q); R = read(%[1]q)", path)
		require.Equal(t, []float64{1, 0, 3, 4, 5, 7}, libraryCells(t, statements, jit.HostFiles()), name)
	}
	files := jit.Files(fstest.MapFS{"x.csv": {Data: []byte("a;b\n1;\n")}, "local.csv": {Data: []byte("1.234,5;2\n")}})
	require.Equal(t, []float64{1234.5, 2}, libraryCells(t, "R = read('local.csv', decimal=',')", files))
	require.Equal(t, []float64{1, 9}, libraryCells(t, "R = CSVRBLK('x.csv', header=TRUE, default=9, rows=1, cols=2)", files))
	_, err := runLibrary(t.Context(), "R = read('y.csv')", files)
	require.ErrorContains(t, err, "test.ir:3:7: y.csv")

	formula, err := jit.CompileExpr("read('x.csv', default=0)", "", files, jit.HostFiles())
	require.NoError(t, err)
	defer formula.Close()
	f := formula.Funcs()[0]
	require.ErrorContains(t, f.Call(t.Context(), f.NewFrame()), "no access to files")
}

func TestSeedGivesTheSameBitsOnEveryMachine(t *testing.T) {
	hash := crc32.NewIEEE()
	for _, draws := range []string{
		"rand(9999, 1, -0.3, 0.7, 0.9, seed=1)", "rand(99999, 1, pdf='normal', seed=2)",
		"rand(999, 1, pdf='poisson', lambda=25, seed=3)", "sample(100000, 999, 4)",
	} {
		require.NoError(t, binary.Write(hash, binary.LittleEndian, libraryCells(t, "R = "+draws)))
	}
	require.Equal(t, uint32(0xf682948b), hash.Sum32())
}
