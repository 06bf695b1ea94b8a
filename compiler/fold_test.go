package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/tensor"
)

// cellwiseFormulas has each cell-wise primitive. None has a multiplication that an addition could take in.
var cellwiseFormulas = []string{
	"X + Y", "X - Y", "X * Y", "X / Y", "min(X, Y)", "max(X, Y)", "-X", "abs(X)", "sqrt(X)", "floor(X)", "ceil(X)", "trunc(X)", "rint(X)",
	"X == Y", "X != Y", "X < Y", "X <= Y", "X & Y", "X | Y", "ifelse(X, Y, -X)", "f32(X)", "f64(X)",
	"X^Y", "exp(X)", "expm1(X)", "log(X)", "log1p(X)", "sin(X)", "cos(X)", "tan(X)", "asin(X)", "acos(X)", "atan(X)", "atan2(X, Y)",
	"sinh(X)", "cosh(X)", "tanh(X)", "sigmoid(X)", "erf(X)",
}

func literal(v reference.Value) string {
	return fmt.Sprintf("%v(matrix('%s', %d, %d))", v.Elem, strings.Trim(fmt.Sprint(v.Cells), "[]"), v.Rows, v.Cols)
}

// resultsFor returns a function with a result for each formula.
func resultsFor(params, setup string, formulas []string) string {
	var results []string
	for i, formula := range formulas {
		results, setup = append(results, fmt.Sprintf("R%d: f64[?, ?]", i)), setup+fmt.Sprintf("\nR%d = as.matrix(%s)", i, formula)
	}
	return fmt.Sprintf("func f(%s) -> (%s) { %s }", params, strings.Join(results, ", "), setup)
}

func TestFoldedMatricesHaveTheBitsOfEveryKernel(t *testing.T) {
	t.Parallel()
	for _, elem := range []tensor.Type{tensor.Float32, tensor.Float64} {
		atTheCall := resultsFor(fmt.Sprintf("X: %[1]v[n, d], Y: %[1]v[n, d]", elem), "", cellwiseFormulas)
		for _, edges := range []bool{false, true} {
			args := opcodeArguments(elem, edges)[:2]
			folded := resultsFor("", "X = "+literal(args[0])+"; Y = "+literal(args[1]), cellwiseFormulas)
			prog, err := compiler.Compile("plan.ir", folded, compiler.Options{})
			require.NoError(t, err)
			for i, result := range prog.Funcs[0].Fused.Body.Results {
				formula := cellwiseFormulas[i]
				require.Equal(t, formula != "exp(X)" && formula != "log(X)", result.Op == graph.Const, "whether %s is folded", formula)
			}
			for _, e := range plantest.Engines() {
				plantest.SameBits(t, e.Compile(t, atTheCall).Run(t, plantest.Tensors(args)...), e.Compile(t, folded).Run(t), "on "+e.String())
			}
		}
	}
}

// The checker folds scalars by itself, and Go code works on those of a call.
func TestFoldedScalarsHaveTheBitsOfTheKernels(t *testing.T) {
	t.Parallel()
	for _, elem := range []tensor.Type{tensor.Float32, tensor.Float64} {
		e, edges := plantest.Native()[0], opcodeArguments(elem, true)[2].Cells
		matrices := e.Compile(t, resultsFor(fmt.Sprintf("X: %[1]v[n], Y: %[1]v[n]", elem), "", cellwiseFormulas))
		scalars := e.Compile(t, resultsFor(fmt.Sprintf("X: %[1]v, Y: %[1]v", elem), "", cellwiseFormulas))
		for i, x := range edges {
			args := []reference.Value{reference.Matrix(1, 1, []float64{x}), reference.Matrix(1, 1, []float64{edges[(5*i+2)%len(edges)]})}
			args[0].Elem, args[1].Elem = elem, elem
			want, on := matrices.Run(t, plantest.Tensors(args)...), fmt.Sprint("of ", args[0].Cells, args[1].Cells, " in ", elem)
			plantest.SameBits(t, want, scalars.Run(t, plantest.Tensors(args)...), "at the call, "+on)
			setup := fmt.Sprintf("X = as.scalar(%s); Y = as.scalar(%s)", literal(args[0]), literal(args[1]))
			plantest.SameBits(t, want, e.Compile(t, resultsFor("", setup, cellwiseFormulas)).Run(t), "folded, "+on)
		}
	}
}

func TestSlicesOfConstantsFold(t *testing.T) {
	prog, err := compiler.Compile("plan.ir", `const C = matrix(seq(1, 12), 3, 4)
		func f() -> (Y: f64[3, 2]) { Y = rbind(C[2:3, 2:3], t(seq(1, 2)) * C[3, 4]) }`, compiler.Options{})
	require.NoError(t, err)
	require.Equal(t, []float64{6, 7, 10, 11, 12, 24}, prog.Funcs[0].Fused.Body.Results[0].Value.Float64s())
}
