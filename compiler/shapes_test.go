package compiler_test

import (
	"fmt"
	"github.com/stretchr/testify/require"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/tensor"
)

// family is a function over the sizes m, k and n, and the element type T.
type family string

var families = map[string]family{
	"product":         "(A: T[m, k], B: T[k, n]) -> (C: T[m, n]) { C = A %*% B }",
	"left transposed": "(A: T[k, m], B: T[k, n]) -> (C: T[m, n]) { C = t(A) %*% B }",
	"right":           "(A: T[m, k], B: T[n, k]) -> (C: T[m, n]) { C = A %*% t(B) }",
	"both":            "(A: T[k, m], B: T[n, k], c: T[1, n]) -> (C: T[m, n]) { C = max(t(A) %*% t(B) + c, 0) }",
	"inner":           "(A: T[m, k], B: T[m, n]) -> (C: T[k, n], s: T[1, n]) { C = t(A * 2) %*% (B - 1); s = colSums(B - 1) }",
	"symmetric":       "(X: T[k, n]) -> (C: T[n, n]) { C = t(X) %*% X }",
	"chain":           "(X: T[m, k], V: T[k, n], W: T[n, k]) -> (r: T[m, 1]) { r = rowMins(abs(X %*% V) %*% W - X) + rowSums(X^2) }",
	"transpose":       "(A: T[k, m], B: T[m, k]) -> (C: T[m, k], D: T[k, m]) { C = t(A) + B; D = t(B) }",
	"normalise":       "(X: T[m, k], g: T[1, k]) -> (Y: T[m, k]) { E = exp(X - rowMaxs(X)); Y = E / rowSums(E) * g }",
	"every axis":      "(X: T[m, k], v: T[k, 1]) -> (a: T[k, 1], b: T[1, k], c: T, d: T) { a = t(X) %*% (X %*% v); b = colMaxs(X); c = sum(X * t(v)); d = min(rowMeans(X)) }",
	"flat":            "(X: T[m, k], Y: T[m, k]) -> (Z: T[m, k], a: T, b: T) { Z = X * Y + 1; a = sum(Z^2); b = max(X - Y) }",
}

var parameter = regexp.MustCompile(`T\[(\w), (\w)\]`)

// instance returns the plan and some arguments. If fixed, the sizes are written into the plan.
func (f family) instance(elem tensor.Type, m, k, n int, fixed bool) (src string, args []reference.Value) {
	sizes := map[string]int{"m": m, "k": k, "n": n, "1": 1}
	params, _, _ := strings.Cut(string(f), "->")
	for i, p := range parameter.FindAllStringSubmatch(params, -1) {
		args = append(args, plantest.Random(i, elem, sizes[p[1]], sizes[p[2]]))
	}
	src = string(f)
	if fixed {
		src = regexp.MustCompile(`\b[mkn]\b`).ReplaceAllStringFunc(src, func(name string) string { return strconv.Itoa(sizes[name]) })
	}
	name := elem.String()
	return "func f" + regexp.MustCompile(`\bT\b`).ReplaceAllString(src, name), args
}

func eachFamily(t *testing.T, test func(*testing.T, family, tensor.Type)) {
	for name, f := range families {
		for _, elem := range []tensor.Type{tensor.Float32, tensor.Float64} {
			t.Run(fmt.Sprint(name, "/", elem), func(t *testing.T) {
				t.Parallel()
				test(t, f, elem)
			})
		}
	}
}

// edges are sizes on each side of the tiles, the vectors, the runs of a sum and the pieces of a product.
var edges = [][3]int{
	{0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {1, 1, 1}, {1, 64, 128}, {1, 37, 10}, {5, 7, 141}, {6, 16, 16}, {7, 3, 17}, {13, 33, 48},
	{25, 5, 63}, {31, 17, 65}, {50, 10, 3}, {2, 515, 133}, {8, 261, 9}, {9, 2, 531}, {197, 9, 7}, {141, 12, 20}, {3, 2100, 2},
}

func TestEveryEdgeOfEveryLoop(t *testing.T) {
	eachFamily(t, func(t *testing.T, f family, elem tensor.Type) {
		var src string
		var calls [][]reference.Value
		for i, s := range edges {
			var args []reference.Value
			src, args = f.instance(elem, s[0], s[1], s[2], false)
			calls = append(calls, args)
			if testenv.Long() || (i+int(elem))%2 == 0 && (!testenv.Emulated() || i%3 == 0) {
				fixed, _ := f.instance(elem, s[0], s[1], s[2], true)
				plantest.Judge(t, plantest.Engines(), fixed, args)
			}
		}
		plantest.Judge(t, plantest.Engines(), src, calls...)
	})
}

func TestARowFitsAWidthThatALoopHasGrown(t *testing.T) {
	const head = "func f(x: f32[n]) -> (Y: f32[n, ?]) { Y = x; "
	for _, body := range []string{
		"for (i in 2:n) Y = cbind(Y, x); Y = Y * t(x)",
		"for (i in 3:n) Y = cbind(Y, x); Y = cbind(Y, x) * t(x)",
		"for (i in 2:n) { Y = cbind(Y, x); if (i == n) Y = Y * t(x) }",
	} {
		y := plantest.Native()[0].Compile(t, head+body+" }").Run(t, column(1, 2, 3))[0]
		require.Equal(t, []float32{1, 2, 3, 2, 4, 6, 3, 6, 9}, y.Float32s(), body)
	}
	_, err := compiler.Compile("test.ir", head+"Y = cbind(x, x); for (i in 1:n) for (j in 1:n) Y = Y * t(x) }", compiler.Options{})
	require.ErrorContains(t, err, "would be a column")
}
