package compiler_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/front/check"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func languagePlans(t *testing.T) []string {
	text, err := os.ReadFile("testdata/language.ir")
	require.NoError(t, err)
	return strings.Split(strings.ReplaceAll(string(text), "\r", ""), "\n\n")[1:]
}

func languageArgs(src string, rows, cols int) []reference.Value {
	args := []reference.Value{plantest.Random(rows, tensor.Float64, rows, cols)}
	if strings.Contains(src, "X: f32") {
		args[0].Elem = tensor.Float32
	}
	if strings.Contains(src, "I: int") {
		args = append(args, reference.Matrix(4, 1, []float64{3, 1, float64(rows), 3}))
		args[1].Elem = tensor.Int
	}
	return args
}

func TestLanguageMatchesTheReference(t *testing.T) {
	for _, src := range languagePlans(t) {
		t.Run("", func(t *testing.T) {
			t.Log(src)
			calls := [][]reference.Value{languageArgs(src, 3, 3), languageArgs(src, 19, 5), languageArgs(src, 6, 37)}
			plantest.Judge(t, plantest.Engines(), src, calls...)

			prog, err := compiler.Compile("plan.ir", src, compiler.Options{})
			require.NoError(t, err)
			printed := check.Print(prog.Graph)
			t.Log(printed)
			again, err := compiler.Compile("plan.ir", printed, compiler.Options{})
			require.NoError(t, err)
			require.Equal(t, prog.Graph.Funcs[0].String(), again.Graph.Funcs[0].String())
		})
	}
}

func TestBadIndicesAreErrors(t *testing.T) {
	x, list := tensor.Of(make([]float64, 6), 3, 2), tensor.Of([]int{1, 4}, 2, 1)
	for body, message := range map[string]string{
		"Y = X[k, ]":                         "2:6: row 4 is outside f64[3, 2]",
		"Y = X[1, k - 4]":                    "2:6: column 0 is outside f64[3, 2]",
		"Y = X[2:k, ]":                       "rows 2:4 are not a range of f64[3, 2]",
		"Y = X[k:2, ]":                       "rows 4:2 are not a range of f64[3, 2]",
		"Y = X[k * 9223372036854775807, ]":   "is outside f64[3, 2]",
		"Y = X[X[1, 1] / 0, ]":               "row 0 is outside",
		"Y = X[I, ]":                         "2:6: row 4 is outside a 3 x 2 matrix",
		"Y = X[X[, 1] / 0, ]":                "row NaN is outside",
		"Y = X; Y[1:2, ] = X":                "cannot store f64[3, 2] in a range of f64[2, 2]",
		"Y = X; for (i in 0:n) Y[i, 1] = 1":  "row 0 is outside",
		"Y = X; for (i in 1:n) Y[1, i] = 1":  "column 3 is outside",
		"Y = X; for (i in 1:n) Y = X[i+1, ]": "row 4 is outside",
		"Y = rbind(X, matrix(0, 1, k))":      "the columns do not agree in rbind: f64[3, 2] and f64[1, 4]",
		"Y = seq(1, 5, k - 4)":               "the step of a sequence cannot be 0",
		"Y = seq(1, k / 0)":                  "a sequence needs finite numbers",
		"Y = rowIndexMax(X[, 1:k - 4])":      "a row without cells",
	} {
		src := "func f(X: f64[n, d], I: int[m], k: int) -> (Y: f64[?, ?]) {\n" + body + "\n}"
		_, err := plantest.Native()[0].Compile(t, src).Try(x, list, tensor.Scalar(4))
		require.ErrorIs(t, err, status.InvalidArguments, body)
		require.ErrorContains(t, err, message, body)
	}
}

func TestKnownBadIndicesDoNotCompile(t *testing.T) {
	for body, message := range map[string]string{
		"Y = X[0, ]":           "row 0 is outside f32[n, 3]",
		"Y = X[n + 1, ]":       "row n + 1 is outside f32[n, 3]",
		"Y = X[, 2:4]":         "columns 2:4 are not a range of f32[n, 3]",
		"Y = X['a', ]":         "indexing needs a number",
		"Y = X[X, ]":           "a list of rows must be a vector",
		"Y = X; Y[1, ] = t(X)": "cannot store f32[3, n] in a range of f32[1, 3]",
		"Y[1, 1] = 2":          "unknown name Y",
		"Y = cbind(X, X, b=X)": "cbind has no parameter b",
		"Y = rbind(X, X[, 1])": "the columns do not agree in rbind",
	} {
		_, err := compiler.Compile("plan.ir", "func f(X: f32[n, 3]) -> (Y: f32[?, ?]) { "+body+" }", compiler.Options{})
		require.ErrorContains(t, err, message, body)
	}
}

// inLoops returns the statements that are inside a loop of the plan's function.
func inLoops(t *testing.T, src string) (inside []host.Stmt) {
	prog, err := compiler.Compile("plan.ir", src, compiler.Options{})
	require.NoError(t, err)
	collect := func(s host.Stmt) { inside = append(inside, s) }
	host.Walk(prog.Funcs[0].Body, func(s host.Stmt) {
		switch s := s.(type) {
		case *host.For:
			host.Walk(s.Body, collect)
		case *host.While:
			host.Walk(s.Body, collect)
		}
	})
	require.NotEmpty(t, inside)
	return inside
}

func TestLoopsUpdateInPlace(t *testing.T) {
	for _, body := range []string{
		"for (i in 1:n) for (j in 1:d) if (i > j) Y[i, j] = Y[i - 1, j] + 1",
		"for (i in 2:n) { t = Y[i, ]; Y[i, ] = Y[1, ]; Y[1, ] = t }",
		"for (j in 2:d) { c = Y[, j]; Y[, j] = X[, 1]; Y[, 1] = c * sum(exp(c)) }",
		"i = 1; while (Y[i, 1] > 0) { a = Y[i, 1:2]; if (i > 2) Y[i, 1] = 0; Y[1, 1:2] = a; i += 1 }",
	} {
		for _, s := range inLoops(t, "func f(X: f32[n, d]) -> (Y: f32[n, d]) { Y = X; "+body+" }") {
			_, copies := s.(*host.Copy)
			if clone, ok := s.(*host.Clone); ok {
				copies = clone.Node.Type.Rows.N != 1
			}
			require.False(t, copies, body)
		}
	}
}

func TestLoopsDoNotRepeatWhatDoesNotChange(t *testing.T) {
	for _, body := range []string{
		"for (i in 1:k) s = s / 2 + sum(exp(X) %*% t(X))",
		"for (i in 1:k) for (j in 1:i) s += j * max(X[2:n, ])",
		"while (s < k) s += 1 + sum(X[rowIndexMax(X), ])",
	} {
		src := "func f(X: f32[n, d], k: int) -> (s: f32) { s = 0; " + body + " }"
		launches := 0
		for _, s := range inLoops(t, src) {
			if _, ok := s.(*host.Launch); ok {
				launches++
			}
		}
		// What an inner loop needs is computed only once it is known to run.
		require.Equal(t, strings.Count(body, "for (j"), launches, body)

		empty := tensor.Of([]float32{}, 0, 0) // which the work would refuse
		require.Zero(t, plantest.Native()[0].Compile(t, src).Run(t, empty, tensor.Scalar(0))[0].Float64())
	}
}

func TestHoistingKeepsEffectsInOrder(t *testing.T) {
	for _, failing := range []string{"X[k, ]", "X[I, ]", "SCATTER(X, I, n)", "grad(sum(X[I, ]), X)", "n %/% (k - 2)"} {
		f := plantest.Native()[0].Compile(t, `func f(X: f32[n, d], I: f32[n], k: int) -> (s: f32) {
			s = 0; for (i in 1:k) { if (i > n - 1) stop("this comes first"); s += sum(`+failing+`) } }`)
		_, err := f.Try(tensor.Of([]float32{1, 2}, 1, 2), column(2), tensor.Scalar(2))
		require.ErrorContains(t, err, "this comes first", failing)
	}
}

func TestCallsAllocateNothingOnceWarm(t *testing.T) {
	for _, src := range languagePlans(t) {
		if strings.Contains(src, `"row "`) { // joining strings allocates
			continue
		}
		prog, err := jit.Compile("plan.ir", src, jit.Threads(1))
		require.NoError(t, err)
		f := prog.Funcs()[0]
		frame := f.NewFrame()
		for i, arg := range plantest.Tensors(languageArgs(src, 9, 5)) {
			require.NoError(t, frame.SetArg(i, arg))
		}
		call := func() { err = f.Call(context.Background(), frame) }
		for range 8 { // slots change places, and each must grow once
			call()
		}
		require.Zero(t, testing.AllocsPerRun(5, call), src)
		require.NoError(t, err)
		require.NoError(t, prog.Close())
	}
}
