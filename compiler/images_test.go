package compiler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/testing/gentest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/tensor"
)

// layer is a convolution of tensors.
type layer struct {
	images, filters []int
	steps           string
}

var layers = []layer{
	{[]int{1, 1, 1}, []int{1, 1, 1}, "stride=1"},
	{[]int{3, 2, 1, 1}, []int{2, 1, 1, 1}, "stride=1"},
	{[]int{3, 4, 2, 2}, []int{7, 4, 2, 2}, "stride=1"},
	{[]int{0, 2, 5}, []int{2, 1, 3}, "padding=1"},
	{[]int{2, 4, 41}, []int{6, 2, 3}, "stride=2, padding=2, dilation=3"},
	{[]int{2, 3, 1100}, []int{7, 3, 4}, "padding=1"},
	{[]int{2, 3, 9, 19}, []int{1, 3, 3, 2}, "dilation=[2, 3]"},
	{[]int{2, 6, 5, 7}, []int{14, 3, 1, 1}, "stride=1"},
	{[]int{1, 5, 7, 18}, []int{5, 1, 3, 3}, "padding=1"},
	{[]int{2, 3, 8, 37}, []int{3, 1, 3, 3}, "stride=2, padding=1"},
	{[]int{2, 3, 9, 11}, []int{6, 1, 5, 4}, "stride=[1, 3], padding=2, dilation=[2, 1]"},
	{[]int{1, 62, 5, 5}, []int{4, 31, 3, 3}, "padding=[0, 1]"},
	{[]int{2, 2, 5, 4, 6}, []int{3, 2, 2, 3, 2}, "stride=[2, 1, 1], padding=[1, 1, 0], dilation=[2, 1, 2]"},
	{[]int{1, 2, 4, 5, 9}, []int{2, 1, 3, 3, 3}, "padding=1"},
}

func commas(sizes []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", ", ")
}

// plan returns a function of the images X, the filters F and a column b. Unless fixed, its sizes come with the call.
func (l layer) plan(elem tensor.Type, fixed bool, body string) (string, []reference.Value) {
	rank := len(l.images)
	x, f, k, groups := commas(l.images), commas(l.filters), fmt.Sprint(l.filters[0]), fmt.Sprint(l.images[1]/l.filters[1])
	taps := commas(l.filters[2:])
	if !fixed {
		taps = strings.Join([]string{"q", "r", "s"}[:rank-2], ", ")
		x, f, k, groups = strings.Join([]string{"n", "c", "d", "h", "w"}[:rank], ", "), "k, e, "+taps, "k", "c %/% e"
		if l.filters[1] == 1 {
			f, groups = "k, 1, "+taps, "c"
		}
	}
	open := elem.String() + "[" + strings.Repeat("?, ", rank-1) + "?]"
	body = strings.NewReplacer("CONV", l.steps+", groups="+groups, "POOL", l.steps+", pool_size=["+taps+"]", "IMAGES", x, "FILTERS", f).Replace(body)
	src := fmt.Sprintf("func f(X: %[1]v[%[2]s], F: %[1]v[%[3]s], b: %[1]v[%[4]s]) -> (A: %[5]s, B: %[5]s) { %[6]s }", elem, x, f, k, open, body)
	return src, []reference.Value{plantest.Random(1, elem, l.images...), plantest.Random(2, elem, l.filters...), plantest.Random(3, elem, l.filters[0], 1)}
}

func TestLayersOnTensorsMatchTheReference(t *testing.T) {
	for name, body := range map[string]string{
		"convolution": "Y = conv(X * 2, F, CONV); A = max(bias_add(Y, b), 0) + Y * mean(Y, axis=3); [B, u, v, y, z] = batch_norm2d(Y, b, b, b, abs(b), 'test', 0.5, 0)",
		"gradients": "D = conv2d(X, F, CONV); A = conv2d_backward_data(F, D, input_shape=[IMAGES], CONV); " +
			"B = conv2d_backward_filter(X, D, filter_shape=[FILTERS], CONV)",
		"pooling": "A = avg_pool(X + 1, POOL); B = max_pool_backward(round(X), max_pool(X, POOL), POOL)",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for i, l := range layers {
				for j, fixed := range []bool{true, false} {
					src, args := l.plan([]tensor.Type{tensor.Float32, tensor.Float64}[(i+j)%2], fixed, body)
					plantest.Judge(t, plantest.Engines(), src, args)
				}
			}
		})
	}
}

func TestWorkOnPlanesSharesAKernel(t *testing.T) {
	const weights = `const g = f32(seq(1, 24) / 24)
		func norm(X: f32[n, d]) -> (Y: f32[n, d]) { [Y, a, b, c, e] = batch_norm2d(X, g, g, g, g, 'test', 1e-5, 0.9) }
		`
	const shape = "input_shape=[n, 24, 14, 14]"
	for body, kernels := range map[string]int{
		"norm(X)":                          1,
		"bias_add(bias_multiply(X, v), v)": 1,
		"max(norm(conv2d(X, E, " + shape + ", filter_shape=[24, 24, 1, 1])), 0) + X":            1,
		"max(norm(conv2d(X, F, " + shape + ", filter_shape=[24, 24, 3, 3], padding=1)), 0) + X": 2, // the padding comes first
		"norm(conv2d(max(norm(conv2d(X, E, " + shape + ", filter_shape=[24, 24, 1, 1])), 0), D, " + shape +
			", filter_shape=[24, 1, 3, 3], padding=1, groups=24))": 1,
	} {
		src := weights + "func f(X: f32[n, 4704], v: f32[24], E: f32[24, 24], D: f32[24, 9], F: f32[24, 216]) -> (Y: f32[n, 4704]) { Y = " + body + " }"
		prog, err := compiler.Compile("plan.ir", src, compiler.Options{})
		require.NoError(t, err)
		groups := prog.Funcs[len(prog.Funcs)-1].Fused.Groups
		require.Len(t, groups, kernels, body)
		for _, g := range groups {
			require.False(t, slices.ContainsFunc(g.Operands, func(o fused.Operand) bool { return o.Node.Type.Cols.N == 4704 }), body)
		}
		plantest.Judge(t, plantest.Native(), src, []reference.Value{
			plantest.Random(1, tensor.Float32, 2, 4704), plantest.Random(2, tensor.Float32, 24, 1),
			plantest.Random(3, tensor.Float32, 24, 24), plantest.Random(4, tensor.Float32, 24, 9), plantest.Random(5, tensor.Float32, 24, 216),
		})
	}
}

func TestBadGeometryIsRefused(t *testing.T) {
	for call, message := range map[string]string{
		"conv(X, F)":                            "the images' channels (6) to be a filter's channels (2) times groups (1)",
		"conv(X, F, groups=3)":                  "cannot divide 4 filters into 3 groups",
		"conv(X, F, groups=0)":                  "groups must be at least 1, not 0",
		"conv(X, F, groups=3, dilation=4)":      "the padded height less the window's must be at least 0",
		"conv(X, F, stride=[1, 1, 1])":          "stride as a list of 2 numbers",
		"conv(X, reshape(F, [4, 6, 3]))":        "filter_shape as a list of 4 numbers",
		"conv2d(matrix(X, 1, 384), F)":          "needs the argument input_shape, or else a tensor",
		"conv2d_backward_data(F, X)":            "needs the argument input_shape",
		"bias_add(X, matrix(1, 2, 1))":          "needs 2 channels on axis 2",
		"max_pool(X, pool_size=[2])":            "pool_size as a list of 2 numbers",
		"avg_pool(X, [1, 6, 4, 16], [2, 2], 1)": "needs images of f32[1, 6, 4, 16]",
	} {
		_, err := compiler.CompileExpr("sum("+call+")", "X: f32[1, 6, 8, 8], F: f32[4, 2, 3, 3]", compiler.Options{})
		require.ErrorContains(t, err, message, call)
	}
}

func TestThreadsDivideOneImageOfFewFilters(t *testing.T) {
	plantest.NeedSpeed(t)
	t.Parallel()
	for _, l := range []layer{
		{[]int{1, 3, 197, 95}, []int{7, 3, 9, 11}, "stride=[2, 1], padding=[3, 0]"},
		{[]int{1, 1, 20_480}, []int{1, 1, 411}, "padding=205"},
		{[]int{2, 2, 13, 33, 35}, []int{8, 2, 4, 5, 5}, "dilation=[2, 1, 1], padding=[0, 2, 2]"},
	} {
		src, args := l.plan(tensor.Float32, true, "A = max(bias_add(conv(X, F, CONV), b), 0); B = F")
		prog, err := compiler.Compile("plan.ir", src, compiler.Options{})
		require.NoError(t, err)
		inBands := func(g *fused.Group) bool { return g.Template == fused.Product && g.Launch.Items(nil) >= 7 }
		require.True(t, slices.ContainsFunc(prog.Funcs[0].Fused.Groups, inBands), src)
		requireSameOnAnyThreads(t, gentest.Case{Source: src, Args: args})
	}
}
