package schedule_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func TestOneCellPassesThroughControlFlowAsAMatrix(t *testing.T) {
	for _, body := range []string{
		"X = matrix(1, 1, 1); while (sum(X) < 9) X = rbind(X, X)",
		"X = matrix(2, 1, 1); for (i in 1:nrow(A)) X = cbind(X, X * i)",
		"X = A; for (i in 2:nrow(A)) X = matrix(sum(X), 1, 1)",
		"X = matrix(3, 1, 1); if (nrow(A) > 1) X = rbind(X, X)",
		"X = A; if (nrow(A) > 1) X = matrix(max(A), 1, 1)",
	} {
		src := "func f(A: f64[n, d]) -> (y: f64, Y: f64[?, ?]) {\n" + body + "\ny = sum(X); Y = X }"
		plantest.Judge(t, plantest.Engines(), src,
			[]reference.Value{plantest.Random(1, tensor.Float64, 1, 2)}, []reference.Value{plantest.Random(2, tensor.Float64, 3, 2)})
	}
}

func TestRowsAreAppendedInPlace(t *testing.T) {
	for body, inPlace := range map[string]bool{
		"X = rbind(X, A[1, ] * i)":                                 true,
		"X = rbind(X, X[i, ])":                                     true,
		"y = y + sum(X[i, ]); X = rbind(X, A, A); y = y + max(X)":  true,
		"if (i > 2) X = rbind(X, A)":                               true,
		"X = rbind(X[2:nrow(X), ], A)":                             true,
		"Z = rbind(X, A); y = y + sum(Z[i + 1, ] - X[i, ]); X = Z": true,
		"X = rbind(X, X)":                                          true,
		"X = rbind(A, X)":                                          false,
		"X = rbind(X, A); Z = X[2:nrow(X), ]; X = rbind(Z, A); X[1, 1] = i; y = y + sum(Z)": true,
		"Z = rbind(X, A); W = rbind(X, A * 2); y = y + sum(Z * W) + sum(X); X = W":          true,
		"Z = rbind(A, X); X = rbind(X, A); y = y + sum(Z * X) / 100":                        true,
	} {
		src := "func f(A: f64[n, d]) -> (y: f64, Y: f64[?, ?]) {\nX = A; y = 0.0; for (i in 1:6) { " + body + " }\nY = X }"
		plantest.Judge(t, plantest.Engines(), src, []reference.Value{plantest.Random(1, tensor.Float64, 3, 5)})
		prog, err := compiler.Compile("f.ir", src, compiler.Options{})
		require.NoError(t, err)
		extends := false
		host.Walk(prog.Funcs[0].Body, func(s host.Stmt) {
			_, isExtend := s.(*host.Extend)
			extends = extends || isExtend
		})
		require.Equal(t, inPlace, extends, body)
	}
}

func TestManyPortsMayBeTheSameButNotOverlap(t *testing.T) {
	const n = 10
	var params, results, body []string
	for i := range n {
		params, results = append(params, fmt.Sprintf("x%d: f64[n]", i)), append(results, fmt.Sprintf("y%d: f64[n]", i))
		body = append(body, fmt.Sprintf("y%d = x%d * 2", i, (i+1)%n))
	}
	src := fmt.Sprintf("func f(%s) -> (%s) { %s }", strings.Join(params, ", "), strings.Join(results, ", "), strings.Join(body, "; "))
	plantest.Each(t, func(t *testing.T, e plantest.Engine) {
		f, cells, ports := e.Compile(t, src), make([]float64, 2*n), make([]tensor.Tensor, n)
		for i := range ports {
			cells[2*i], ports[i] = float64(i), tensor.Of(cells[2*i:][:2], 2, 1)
		}
		got, err := f.Into(ports, ports...)
		require.NoError(t, err)
		for i := range got {
			require.Equal(t, []float64{float64((i + 1) % n * 2), 0}, got[i].Float64s())
		}
		_, err = f.Into([]tensor.Tensor{tensor.Of(cells[1:3], 2, 1)}, ports...)
		require.ErrorIs(t, err, status.InvalidArguments)
		require.ErrorContains(t, err, "y0 overlaps x0")
	})
}
