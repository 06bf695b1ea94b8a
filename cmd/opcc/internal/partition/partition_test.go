package partition

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// planOf returns a plan whose second line has some statements, from X to Y.
func planOf(statements string) string {
	return "func f(X: f64[n, d], w: f64[n, 1]) -> (Y: f64[?, ?]) {\n" + statements + "\n}"
}

func checked(t *testing.T, statements string) *graph.Func {
	f, err := compiler.CheckFunc("plan.ir", planOf(statements), nil, compiler.Options{})
	require.NoError(t, err)
	return f
}

// sample returns X, with whole numbers from 1 to 4 in its first two columns, and w.
func sample(rows int) []tensor.Tensor {
	random, x, w := rand.New(rand.NewPCG(1, 2)), make([]float64, 4*rows), make([]float64, rows)
	for i := range w {
		copy(x[4*i:], []float64{float64(1 + random.IntN(4)), float64(1 + random.IntN(4)), random.NormFloat64(), random.Float64()})
		w[i] = random.NormFloat64()
	}
	return []tensor.Tensor{tensor.Of(x, rows, 4), tensor.Of(w, rows, 1)}
}

func onlyX(i int) bool { return i == 0 }

func TestPasses(t *testing.T) {
	for statements, passes := range map[string]int{
		"Y = rbind(colMeans(X), colSds(X), colMins(X), t(X) %*% X)":               1,
		"Y = t(X) %*% (w * (X %*% matrix(1, d, 2)))":                              1,
		"Y = colSums((X - colMins(X))^2)":                                         1,
		"Z = X / colMaxs(X); Y = t(Z) %*% Z":                                      2,
		"Y = table(X[, 1], X[, 2], X[, 3], 4, 4)":                                 1,
		"Y = aggregate(target=X, groups=X[, 2], fn='sum', ngroups=5)":             1,
		"Y = aggregate(target=X[, 3], groups=X[, 2], fn='count', weights=abs(w))": 2,
		"Y = colVars(rbind(X, X * w, matrix(1, 2 * n, d)))":                       1,
		"Y = rbind(X, X * w)":                                                     1,
		"Y = colSums(GATHER(matrix(X, n * d, 1), seq(1, n) * d - 1) * w)":         1,
		"Y = table(X[, 1], X[, 2])":                                               2,
		"Y = t(table(seq(1, n), X[, 1], n, 4)) %*% X":                             1,
		"[v, i] = topk(X[, 1:2], 9); Y = cbind(v, i)":                             1,
		"Y = colSums(cbind(X, seq(1, n), matrix(2, n, 1)) * w)":                   1,
		"Y = colSums(X[2:n, ] - X[1:(n - 1), ] * w[2:n, ])":                       1,
		"Y = rowSums(cumsum(t(X)))":                                               1,
		"Y = colSums(rev(X) * w)":                                                 1,
		"Y = colSums(X - X[7, ])":                                                 2,
		"Y = colSums(order(target=X, by=3) * w)":                                  1,
		"Y = matrix(0, d, 1); for (i in 1:4) { Y = t(X) %*% tanh(X %*% Y + w) }":  4,
	} {
		args := sample(40)
		program, err := jit.Compile("plan.ir", planOf(statements))
		require.NoError(t, err)
		want, err := program.Funcs()[0].Run(t.Context(), args...)
		require.NoError(t, err)
		for _, r := range routes {
			var log []string
			got, err := r.call(t.Context(), Options{Log: func(pass string) { log = append(log, pass) }}, checked(t, statements), args, onlyX)
			require.NoError(t, err, "%s, %s", statements, r)
			require.Equal(t, want[0].Shape(), got[0].Shape(), "%s, %s", statements, r)
			require.InDeltaSlice(t, want[0].Float64s(), got[0].Float64s(), 1e-11, "%s, %s", statements, r)
			require.Len(t, log, passes, "%s, %s", statements, r)
			require.Equal(t, regexp.MustCompile(`order|\[7|rbind\(X, X \* w\)|rev`).MatchString(statements), strings.Contains(strings.Join(log, ""), "collect"), statements)
		}
	}
}

func TestVarianceInOnePassLosesNothing(t *testing.T) {
	const rows = 999
	x := make([]float64, 0, 4*rows)
	for i := range rows {
		x = append(x, 1e15+float64(i%3), float64(i/900)*1e9, 1, 1)
	}
	x[4*500+2], x[4*500+3] = math.Inf(1), math.NaN()
	for _, r := range routes {
		got, err := r.call(t.Context(), Options{}, checked(t, "Y = rbind(colVars(X), colSums((X - colMins(X))^2))"), []tensor.Tensor{tensor.Of(x, rows, 4), sample(rows)[1]}, onlyX)
		require.NoError(t, err)
		y := got[0].Float64s()
		require.InEpsilonSlice(t, []float64{666.0 / 998, 1e18 * 900 * 99 / 999 / 998}, y[:2], 1e-13, r)
		require.InEpsilonSlice(t, []float64{333 * 5, 99e18}, y[4:6], 1e-13, r)
		require.True(t, math.IsNaN(y[2]) && math.IsNaN(y[3]) && math.IsInf(y[6], 1) && math.IsNaN(y[7]), "%v, %s", y, r)
	}
}

// The first pass uses X * 0.1 once, which would fuse it into the addition, and the second twice.
func TestARecomputedValueIsTheSame(t *testing.T) {
	f := checked(t, "P = X * 0.1; D = P / 3 + P * 0.3; E = X * 0.7 + 0.3; Y = colSums((E == colMaxs(E)) * (X * 0.7 > -9)) * colSums(D == colMins(D)) > 0")
	for rows := 20; rows < 40; rows++ {
		got, err := streamed.call(t.Context(), Options{}, f, sample(rows), onlyX)
		require.NoError(t, err)
		require.Equal(t, []float64{1, 1, 1, 1}, got[0].Float64s())
	}
}

// A row sum has other work beside it in each pass, which must not change the order in which it adds.
func TestARecomputedRowSumIsTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, value := range []string{"(X - rowMeans(X)) / rowSds(X)", "X * rowSums(X)", "X + X %*% sin(seq(1, d))"} {
		f := checked(t, "D = "+value+"; E = D == colMaxs(D); Y = colSums(E) + 0 * colSums(X * rowSums(X^2))")
		for _, columns := range []int{12, 40, 70, 130} {
			x := make([]float64, 96*columns)
			for i := range x {
				x[i] = random.NormFloat64()
			}
			args := []tensor.Tensor{tensor.Of(x, 96, columns), tensor.Of(x[:96], 96, 1)}
			got, err := streamed.call(t.Context(), Options{}, f, args, onlyX)
			require.NoError(t, err)
			require.NotContains(t, got[0].Float64s(), 0.0, value)
		}
	}
}

func TestThreadsDoNotChangeBits(t *testing.T) {
	f := checked(t, "Y = rbind(colVars(X), t(X) %*% exp(X * w))")
	want, err := streamed.call(t.Context(), Options{Threads: 1}, f, sample(3000), nil)
	require.NoError(t, err)
	for _, threads := range []int{2, 7} {
		got, err := streamed.call(t.Context(), Options{Threads: threads}, f, sample(3000), nil)
		require.NoError(t, err)
		require.Equal(t, want[0].Bytes(), got[0].Bytes())
	}
}

func TestALongLineageIsStored(t *testing.T) {
	const statements = "Z = X; for (i in 1:150) { Z = Z * 0.5 + X / (1 + max(Z)) }; Y = colSums(Z)"
	program, err := jit.Compile("plan.ir", planOf(statements))
	require.NoError(t, err)
	want, err := program.Funcs()[0].Run(t.Context(), sample(10)...)
	require.NoError(t, err)
	stores := 0
	got, err := streamed.call(t.Context(), Options{Log: func(pass string) { stores += strings.Count(pass, "write") }}, checked(t, statements), sample(10), onlyX)
	require.NoError(t, err)
	require.InDeltaSlice(t, want[0].Float64s(), got[0].Float64s(), 1e-12)
	require.Equal(t, 150*3/maxLineage, stores)
}

func TestErrorsKeepTheirPlace(t *testing.T) {
	for statements, want := range map[string]string{
		"Y = X[, 1:2]; Y = table(Y[, 1] - 2, Y[, 2], 4, 4)": "plan.ir:2:19: the indices of a table start at 1",
		"assert(min(X) > 9, 'too small'); Y = X":            "plan.ir:2:1: too small",
		"Y = X[n + d, ]":                                    "plan.ir:2:6: ",
	} {
		for _, r := range routes {
			_, err := r.call(t.Context(), Options{}, checked(t, statements), sample(40), onlyX)
			require.ErrorIs(t, err, status.InvalidArguments)
			require.ErrorContains(t, err, want, r)
		}
	}
	_, err := streamed.call(t.Context(), Options{Memory: 100_000}, checked(t, "Y = colSums(cumsum(X))"), sample(4000), onlyX)
	require.ErrorIs(t, err, status.OutOfMemory)
	require.ErrorContains(t, err, "plan.ir:2:13: cumsum cannot be divided into blocks of rows, and its operand of 4000 x 4 takes 128 kB")
}

func TestAJoinOfGeneratedValuesTakesLittleMemory(t *testing.T) {
	got, err := streamed.call(t.Context(), Options{Memory: 20_000}, checked(t, "Y = t(rowMaxs(cumsum(t(seq(1, n) * t(seq(1, 9)))) * 0 + 1)) * sum(seq(1, n))"), sample(1000), onlyX)
	require.NoError(t, err)
	require.Equal(t, slices.Repeat([]float64{500500}, 9), got[0].Float64s())
}

func TestAggregatesOnly(t *testing.T) {
	for statements, isAllowed := range map[string]bool{
		"Y = rbind(colVars(X), t(X) %*% X, t(w) %*% X)":               true,
		"Y = t(table(seq(1, n), X[, 1], n, 4)) %*% X":                 true,
		"Y = table(X[, 1], X[, 2], 4, 4)":                             true,
		"Y = colSums(X[3:9, ] * (w[3:9, ] != 0))":                     true,
		"Y = colSums(ifelse(w == max(w), 0, X))":                      true,
		"Y = colSums(X * (X[, 1] == 2))":                              true,
		"Y = aggregate(target=X, groups=X[, 1], fn='sum')":            true,
		"Y = colSums(X * (X[, 3] == max(X[, 3])))":                    false,
		"Y = t(X[, 3] == min(X[, 3])) %*% X":                          false,
		"Y = table(seq(1, n), 1, X[, 3], n - 1, 1)":                   false,
		"Y = aggregate(target=X, groups=min(seq(1, n), 9), fn='sum')": false,
		"Y = X":                        false,
		"Y = rowSums(X)":               false,
		"Y = colSums(X[5, ])":          false,
		"Y = colSums(order(target=X))": false,
		"[v, i] = topk(X, n); Y = v":   false,
		"Y = t(w == max(w)) %*% X":     false,
		"Y = cbind(t(X) %*% w, t(X) %*% (seq(1, n) == 3))":    false,
		"Y = colSums(X * (seq(1, n) == 7))":                   false,
		"Y = colMaxs(ifelse(seq(1, n) == 7, X, 0))":           false,
		"Y = table(n + 1 - seq(1, n), 1, X[, 3], n, 1)":       false,
		"Y = diag(matrix(1, n, 1)) %*% X":                     false,
		"Y = t(table(seq(1, n), seq(1, n), 1, n, n)) %*% X^2": false,
	} {
		_, err := streamed.call(t.Context(), Options{AggregatesOnly: true}, checked(t, statements), sample(40), onlyX)
		if isAllowed {
			require.NoError(t, err, statements)
		} else {
			require.ErrorIs(t, err, ErrGivesRows, statements)
		}
	}
}

func TestSpillReadsBackAnyRows(t *testing.T) {
	words := strings.Split("a,,long word,d,e,f,g,h,i,j", ",")
	numbers, s := sample(10)[0], &Spill{Budget: 200}
	for _, piece := range [][2]int{{0, 3}, {3, 1}, {4, 6}} {
		require.NoError(t, s.Write([]tensor.Tensor{RowsOf(numbers.Sparse(), piece[0], piece[1]), RowsOf(tensor.Shaped(words, 10), piece[0], piece[1])}))
	}
	require.NotNil(t, s.file)
	for first := range 10 {
		cursor, err := s.Open(t.Context(), first)
		require.NoError(t, err)
		for at := first; at < 10; at += 4 {
			count := min(4, 10-at)
			fetch, err := cursor.Next(count, nil)
			require.NoError(t, err)
			got, err := fetch()
			require.NoError(t, err)
			require.Equal(t, numbers.Float64s()[4*at:4*(at+count)], got[0].Float64s())
			require.Equal(t, words[at:at+count], tensor.Cells[string](got[1]))
		}
		_, err = cursor.Next(1, nil)
		require.ErrorContains(t, err, "fewer rows")
	}
}
