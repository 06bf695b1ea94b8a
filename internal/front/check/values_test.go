package check_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// TestValues runs the longer definitions, and control flow, against the reference evaluator.
func TestValues(t *testing.T) {
	x := []float64{1, 0, -2.5, 3, 0.5, 4, 0, 7, -1}
	for _, body := range []string{
		"Y = var(X + 1e9) + rowVars(X) + colSds(X)",
		"Y = round(X) + sign(X) + X %% 2 + X %/% 0.75 + X^3 + X^-2",
		"Y = MMCHAIN(X, c, c, 'XtXvy') + MMCHAIN(X, c) + TSMM(X, 'RIGHT') + ZIPMM(X, X)",
		"Y = WSLOSS(X, X, X, X, 'POST') + WCEMM(X, abs(X), abs(X)) + WSIGMOID(X, X, X, 'LOG')",
		"Y = WDIVMM(X, abs(X), abs(X), type='DIV_LEFT')",
		"Y = matrix(matrix(X, rows=1, cols=9, byrow=FALSE), rows=3, cols=3)",
		"Y = bias_add(X, c) + moment(c, 3) + cov(c, c^2)",
		"Y = replace(target=X, pattern=0, replacement=9) + PLOGP(abs(X)) + LOGNZ(abs(X), 2) + xor(X, c)",
		"Y = X; s = 0; for (i in seq(5, 1, -2)) { if (i > 1) { s += i / 2 } else { Y = Y * s } }",
		"Y = t(c); while (sum(abs(Y)) < 99) { Y = Y %*% X }",
	} {
		t.Run(body, func(t *testing.T) {
			plan := "func f(X: f64[n, n]) -> (Y: f64[?, ?]) { c = rowSums(X); " + body + " }"
			want, err := reference.Eval(plan, reference.Matrix(3, 3, x))
			require.NoError(t, err)
			program, err := jit.Compile("plan.ir", plan)
			require.NoError(t, err)
			defer program.Close()
			f := program.Funcs()[0]
			frame := f.NewFrame()
			require.NoError(t, frame.SetArg(0, tensor.Of(x, 3, 3)))
			require.NoError(t, f.Call(t.Context(), frame))
			got, err := frame.Retval(0)
			require.NoError(t, err)
			require.NoError(t, reference.Check(want[0], got.Float64s()))
		})
	}
}
