package script

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/status"
)

func TestMain(m *testing.M) {
	compiler.Verify = true
	os.Exit(m.Run())
}

// run returns the words that a script prints.
func run(t *testing.T, text string) (string, Stats) {
	t.Helper()
	var out strings.Builder
	stats, err := Run(t.Context(), "s.dml", text, Options{Output: &out})
	require.NoError(t, err)
	require.Zero(t, stats.HeldBytes, "a value was released too seldom or too often")
	return strings.Join(strings.Fields(out.String()), " "), stats
}

func TestScalarsCompileNothing(t *testing.T) {
	for expr, want := range map[string]string{
		"7 / 2": "3.5", "6 / 2": "3.0", "-7 %/% 2": "-3", "-7 %% 3": "-1", "7.5 %% 2": "1.5", "1 %% 0": "NaN", "2^3^2": "512.0", "-2^2": "-4.0",
		"TRUE + TRUE": "2", "!0": "TRUE", "TRUE > 0": "TRUE", "'a' + 1 + 2.0 + TRUE": "a12.0TRUE", "'a' < 'b'": "TRUE", "1e-4": "1.0E-4",
		"1 / 0": "Infinity", "ifelse(1 > 2, 'y', 'n')": "n", "max(1, 3, 2)": "3", "min(1, 0.5)": "0.5", "abs(-3)": "3", "round(-2.5)": "-2.0",
		"sqrt(16)": "4.0", "as.integer(-2.9)": "-2", "as.integer('12')": "12", "as.logical('true')": "TRUE", "is.nan(NaN)": "TRUE",
		"9007199254740993 > 9007199254740992": "TRUE", "as.scalar(list(b='x'))": "x", "exists(pi)": "FALSE",
	} {
		got, stats := run(t, "print("+expr+")")
		require.Equal(t, want, got, expr)
		require.Zero(t, stats.Compiled, expr)
	}
}

// setting comes before each script of meanings.
const setting = `
	show = function(matrix[double] M) { print(nrow(M) + "x" + ncol(M) + " " + toString(M, decimal=0)) }
	X = matrix(seq(1, 6), 2, 3)
`

var meanings = map[string]struct{ text, want string }{
	"ranges count down":               {"for (i in 2:0) print(i); for (x in seq(1.5, 11 / 2, 2)) print(x); show(seq(3, 1))", "2 1 0 1.5 3.5 5.5 3x1 3 2 1"},
	"a step keeps its fraction":       {"for (x in seq(0, 3, 1.5)) print(x); n = 0; for (x in seq(0.3, 0, -0.1)) n = n + 1; print(n); for (i in 1.5:3) print(i)", "0.0 1.5 3.0 4 1 2 3"},
	"bounds are read once":            {"n = 2; for (i in 1:n) { n = n + 1; i = 9 }; print(n)", "4"},
	"assignment copies":               {"Y = X; Y[1, ] = X[2, ]; L = list(X); X[2, 2] = 0; show(Y); show(as.matrix(L[1]))", "2x3 4 5 6 4 5 6 2x3 1 2 3 4 5 6"},
	"pending work sees the old cells": {"while (FALSE) {}; Y = X + 1; X[1, 1] = 9; show(Y); X[1, 1] += 1; print(sum(X))", "2x3 2 3 4 5 6 7 30.0"},
	"arguments are copies":            {"f = function(matrix[double] A) return (double s) { A[1, 1] = 0; s = sum(A) }; print(f(X) + ' ' + sum(X))", "20.0 21.0"},
	"defaults and names": {`f = function(int a, double b = a * 2, string c = "c") return (string s, int n) { s = c + a + b; n = 2.7 }
		[s, n] = f(1); print(s + n); print(f(c="d", a=2.5))`, "c12.02 d24.0"},
	"recursion":         {"f = function(int n) return (matrix[double] M) { if (n == 0) M = matrix(1, 1, 2) else M = f(n - 1) * 2 + f(0) }; show(f(3))", "1x2 15 15"},
	"a size turns 1":    {"for (k in 3:1) print(sum(X[, 1:k] * X[, 1:(2 * k - k)] + X[, 4 - k:4 - k])); for (k in seq(1, 3, 2)) print(sum(X * X[, k:3]))", "106.0 60.0 26.0 91.0 108.0"},
	"data gives size 1": {"K = table(matrix(1, 2, 1), matrix(1, 2, 1)); show(X * K); show(X - matrix(1, 2, min(X)))", "2x3 2 4 6 8 10 12 2x3 0 1 2 3 4 5"},
	"empty matrices":    {"E = matrix(0, 0, 3); for (i in 1:2) E = rbind(E, X[i, ]); show(E); print(length(matrix(0, 0, 0)))", "2x3 1 2 3 4 5 6 0"},
	"%% is exact":       {"show((X / X * 6) %% 0.6 == 2^-52 & 6 %% 0.6 == 2^-52)", "2x3 1 1 1 1 1 1"},
	"indices are f64":   {"show(rowIndexMax(X) / 2 * 4)", "2x1 6 6"},
	"several results":   {"[w, V] = eigen(diag(seq(2, 1))); show(w)", "2x1 1 2"},
	"lists": {`L = list(1, X, "s"); L = append(L, list(2)); [R, e] = remove(L, 1); L[1] = 5
		print(length(L) + " " + length(R) + " " + as.scalar(e) + " " + as.scalar(L[1]) + " " + length(L[2:3]) + " " + length(as.list(L[4])))
		show(as.matrix(list(1, sum(X)))); show(rbind(list(X[1, ], X[2, ] * 2))); show(cbind(list(X[, 3], X[, 1])))`,
		"4 3 1 5 2 1 2x1 1 21 2x3 1 2 3 8 10 12 2x2 3 1 6 4"},
	"named entries": {"L = list(a=1, b=2); M = L; L['b'] = X; L[1] = list(c=3); print(toString(M)); print(as.scalar(L['c']) + sum(as.matrix(L['b'])))", "[a] 1 [b] 2 24.0"},
	"no result":     {"nothing = show(X[1, 1]); print(cbind('a', 'b'))", "1x1 1 a b"},
	"eval": {`f = function(matrix[double] A, int k = 1) return (double s, int n) { s = sum(A) * k; n = k }
		show(eval("" + "f", X, 2)); show(eval("f", list(k=3, A=X))); R = evalList("f", X); print(as.scalar(R["n"]))`, "1x1 42 1x1 63 1"},
	"named before positional": {"show(seq(incr=2, 1, 5)); show(seq(to=2, 1)); print(nrow(rand(sparsity=0.01, 2^20, 1)))", "3x1 1 3 5 2x1 1 2 1048576"},
	"table with named sizes":  {"T = table(seq(1, 2), seq(1, 2), odim1=2^20, odim2=4); print(nrow(T) + ' ' + ncol(T) + ' ' + sum(T))", "1048576 4 2.0"},
	"exists":                  {"unused = X; if (sum(X) < 0) never = 1; print(exists(unused) + ' ' + exists('X') + ' ' + exists(never))", "TRUE TRUE FALSE"},
	"a value outlives branches and loops": {`A = X + 1; B = X; i = 0
		while (i < 3 & sum(B) > 0) { if (i == 1) B = A else C = B * 2; i += 1 }; show(C)`, "2x3 4 6 8 10 12 14"},
	"vast and empty": {"E = matrix(0, 1e15, 0); E[, ] = 1; E[, ] = E; print(ncol(cbind(list(E, E))))", "0"},
	"ppred":          {`show(ppred(X, 3, "<=")); show(ppred(4, X, "!=")); show(ppred(X, 7 - X, ">"))`, "2x3 1 1 1 0 0 0 2x3 1 1 1 0 1 1 2x3 0 0 0 1 1 1"},
	"range":          {"show(range(X - 3))", "2x1 -2 3"},
	"interQuantile": {`v = matrix("8 3 5 1 7 2 6 4", 8, 1); show(interQuantile(v, 0.25)); show(interQuantile(v, 0.5))
		show(interQuantile(v[1:3, ], matrix("1 4 3", 3, 1), 0.25))`, "4x1 3 4 5 6 0x1 4x1 3 3 5 5"},
	"texts": {`print("%5.1f|%-3s|%,d", 2.25, "a", 1234); print(as.double("1e1") + sum(matrix("1 2e0 -3", 1, 3)))`, "2.3|a |1,234 10.0"},
}

func TestMeanings(t *testing.T) {
	for name, c := range meanings {
		t.Run(name, func(t *testing.T) {
			got, _ := run(t, setting+c.text)
			require.Equal(t, c.want, got)
		})
	}
}

func TestMathsOnScalarsHoldsAtTheEdges(t *testing.T) {
	for expr, want := range map[string]float64{ // from mpmath
		"exp(709.7)":           1.6549840276802644e+308,
		"log(1e-310)":          -713.8013788281542,
		"sinh(-710)":           -1.1169973830808555e+308,
		"cosh(710)":            1.1169973830808555e+308,
		"acos(0.999999999999)": 1.4141979198683931e-06,
		"asin(0.999999999999)": 1.5707949125969767,
		"1.0000001^1e9":        2.6881038582144647e+43,
		"1e-310^0.25":          3.162277660168377e-78,
	} {
		text, _ := run(t, "print("+expr+")")
		got, err := strconv.ParseFloat(text, 64)
		require.NoError(t, err)
		require.InEpsilon(t, want, got, 1e-15, expr)
	}
}

func TestLoopCompilesNoMoreAsItsSizesChange(t *testing.T) {
	const text = `X = matrix(1, 1, 7); s = 0
		for (i in 1:%d) { X = rbind(X, matrix(i, 1, 7)); s = s + sum(X[1:i, ] / rowSums(X[2:i + 1, ])) / i }
		print(s)`
	_, few := run(t, fmt.Sprintf(text, 10))
	_, many := run(t, fmt.Sprintf(text, 300))
	require.Equal(t, few.Compiled, many.Compiled)
}

func TestTemporariesFuseAwayThroughCallsAndBranches(t *testing.T) {
	got, stats := run(t, `twice = function(matrix[double] A, boolean b) return (matrix[double] B) { if (b) B = A * 2 else B = A }
		X = matrix(1, 1000, 1000); Y = twice(X, TRUE); Z = Y + X; print(sum(Z))`)
	require.Equal(t, "3000000.0", got)
	require.Equal(t, Stats{Compiled: 1, Launched: 1}, stats)
}

func TestLoopsReuseMemory(t *testing.T) {
	const n = 50
	got, stats := run(t, fmt.Sprintf(`set = function(matrix[double] A, int i) return (matrix[double] A) { A[i, 1] = 0 }
		n = %d; X = matrix(0, n, n)
		for (i in 1:n) { for (j in 1:n) X[i, j] = i; X = set(X, i) }
		for (i in 1:n) X = t(X) + 1
		print(sum(X))`, n))
	require.Equal(t, fmt.Sprintf("%d.0", (n-1)*n*(n+1)/2+n*n*n), got)
	require.Equal(t, 2*8*n*n, stats.AllocatedBytes)
}

func TestErrors(t *testing.T) {
	const callee = "f = function(matrix[double] A, int k) return (matrix[double] B) {\nB = A[k, ] + A %*% A }\nX = matrix(1, 2, 3)\n"
	for _, c := range []struct {
		text string
		code status.Status
		want string
	}{
		{"print(1)\nstop('no ' + 1)", status.InvalidArguments, "s.dml:2:1: no 1"},
		{"total = 1; print(totl)", status.InvalidArguments, `s.dml:1:18: totl has no value; did you mean`},
		{"print($x)", status.InvalidArguments, "s.dml:1:7: the script needs the argument $x"},
		{"x = rowsums(1)", status.InvalidArguments, "unknown function rowsums"},
		{"x = ppred(1, 2, '=')", status.InvalidArguments, "not = (in ppred, called at s.dml:1:5)"},
		{"print(ln(2))", status.InvalidArguments, "write log(x)"},
		{"for (i in seq(1, 2, 0)) {}", status.InvalidArguments, "in steps of 0"},
		{"x = seq(1, 5, -1)", status.InvalidArguments, "seq cannot go from 1 to 5"},
		{"if (matrix(1, 2, 2)) {}", status.InvalidArguments, "a condition needs a scalar, not a 2 x 2 matrix"},
		{"L = list(1); x = L[2]", status.InvalidArguments, "a list of 1 has no entry 2"},
		{"L = list(1); x = L + 1", status.InvalidArguments, "not a list"},
		{"x = inv(matrix(0, 2, 2)); print(sum(x))", status.InvalidArguments, "s.dml:1:5: "},
		{"[a, b] = ifdef($x, 1)", status.InvalidArguments, "s.dml:1:8: an integer does not fill 2 variables"},
		{"f = function() return (int a) { a = 1 }\n[a, b] = evalList('f')", status.InvalidArguments, "a list of 1 does not fill 2 variables"},
		{"x = seq(from=1, from=2, to=3)", status.InvalidArguments, "seq is given from twice"},
		{callee + "X[3, 1] = 0", status.InvalidArguments, "s.dml:4:2: a 2 x 3 matrix has no row 3"},
		{callee + "X[1, ] = X", status.InvalidArguments, "a 2 x 3 matrix does not fit a range of 1 x 3"},
		{callee + "k = 10^12; Y = X[1:as.integer(k), ]; while (FALSE) {}; print(sum(Y))", status.InvalidArguments, "s.dml:4:17: "},
		{callee + "Y = X[2:1, ]", status.InvalidArguments, "the range 2:1 goes backwards"},
		{callee + "Y = X[, ncol(X):2]", status.InvalidArguments, "the range 3:2 goes backwards"},
		{callee + "Y = f(X)", status.InvalidArguments, "s.dml:4:5: f needs the argument k"},
		{callee + "Y = f(X, X)", status.InvalidArguments, "the parameter k must be a scalar, not a 2 x 3 matrix"},
		{callee + "[Y, Z] = f(X, 1)", status.InvalidArguments, "the number of results of f is 1, not 2"},
		{callee + "Y = f(X, 1)\nprint(sum(Y))", status.InvalidArguments, "f64[2, 3] and f64[2, 3] (in f, called at s.dml:4:5)"},
		{callee + "Y = f(X %*% t(X), 1)\nZ = f(Y, 3)\nprint(sum(Z))", status.InvalidArguments, "(in f, called at s.dml:5:5)"},
		{"f = function(int n) return (int r) { r = f(n + 1) }\nx = f(1)", status.OutOfMemory, "calls nest more than 10000 deep (in f, called at s.dml:1:42;"},
		{"X = matrix(1, 10^6, 10^6); X[1, 1] = 2", status.OutOfMemory, "s.dml:1:5: a 1000000 x 1000000 matrix does not fit"},
		{"L = list(); while (TRUE) L = append(L, matrix(1, 100, 100))", status.OutOfMemory, "memory limit"},
		{"L = list(); while (TRUE) L = list(L)", status.OutOfMemory, "lists nest"},
		{"s = 'x'; while (TRUE) s = s + s", status.OutOfMemory, "a string does not fit"},
	} {
		_, err := Run(t.Context(), "s.dml", c.text, Options{MemoryLimit: 8 << 20})
		require.ErrorIs(t, err, c.code, c.text)
		require.ErrorContains(t, err, c.want, c.text)
	}
}

func TestContextStopsAnEndlessScript(t *testing.T) {
	for _, text := range []string{
		"while (TRUE) {}", "for (i in 1:Inf) {}", "f = function(int n) return (int r) { if (n < 99) r = f(n + 1) + f(n + 1) else r = 1 }; x = f(0)",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		_, err := Run(ctx, "s.dml", text, Options{})
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded, text)
	}
}
