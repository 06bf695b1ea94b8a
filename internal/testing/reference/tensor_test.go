package reference

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/status"
)

const tensorOperands = `
const A = reshape(cells(12, 3), [2, 3, 2])
const B = reshape(cells(8, 4), [2, 1, 2, 2])
const C = reshape(cells(6, 5), [3, 1, 2])
const M = reshape(cells(6, 7), [2, 3])
const E = reshape(cells(0, 1), [2, 0, 3, 2])
func cells(n: int, step: int) -> (x: f64[n]) { x = (f64(seq(1, n)) * step) %% 11 - 5 }
`

func parseNumbers(t *testing.T, text string) []float64 {
	return mapped(strings.Fields(text), func(field string) float64 {
		v, err := strconv.ParseFloat(field, 64)
		require.NoError(t, err)
		return v
	})
}

func TestTensorsMatchNumPy(t *testing.T) {
	cases, err := os.ReadFile("testdata/tensors.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(cases)) {
		if line[0] == '#' {
			continue
		}
		formula, result, _ := strings.Cut(line, " => ")
		sizes, cells, _ := strings.Cut(result, " :")
		t.Run(formula, func(t *testing.T) {
			got := eval(t, fmt.Sprintf("%sfunc f() -> (R: f64[%s]) { R = %s }", tensorOperands, strings.ReplaceAll(sizes, " ", ", "), formula))[0]
			require.Equal(t, sizes, joined(got.Shape(), " "))
			require.Equal(t, len(got.Cells), got.Decided())
			require.InDeltaSlice(t, parseNumbers(t, cells), append([]float64{}, got.Cells...), 1e-11)
		})
	}
}

func TestDeclaredRanksAddAndDropLeadingOnes(t *testing.T) {
	got := eval(t, "func f(X: f64[b, n, d], Y: f64[d, 1]) -> (P: f64[n, 1], Q: f64[1, b, ?, d]) { P = X %*% Y; Q = X }",
		Matrix(1, 2, []int{1, 2}), Shaped([]int{3, 4}, 1, 1, 2, 1))
	require.Nil(t, got[0].Leading)
	require.Equal(t, []float64{11}, got[0].Cells)
	require.Equal(t, []int{1, 1, 1, 2}, got[1].Shape())
	require.EqualError(t, Check(got[1], []int{1, 3}), "cell [1, 1, 1, 2] of 1 x 1 x 1 x 2 is 3, want 2 ± 0")
}

func TestTensorFaults(t *testing.T) {
	for _, formula := range []string{
		"A + reshape(A, [3, 2, 2])", "A * C[1:3, , ]", "A[1, 1]", "A[3, , ]", "A[, 2:4, ]", "A; R[1, , ] = M", "B",
		"reshape(A, [5, 2, 1])", "permute(A, [1, 2])", "permute(A, [1, 1, 2])", "sum(A, axis=4)", "A * dim(A, 0)", "diag(B[1, , , ])",
	} {
		_, err := Eval(tensorOperands + "func f() -> (R: f64[?, ?, ?]) { R = " + formula + " }")
		require.ErrorIs(t, err, status.InvalidArguments, formula)
	}
}
