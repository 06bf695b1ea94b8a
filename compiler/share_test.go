package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// countKernels returns how many groups a plan has, how many distinct kernels, and how many operations those compute.
func countKernels(t *testing.T, plan string) (groups, kernels, operations int) {
	prog, err := compiler.Compile("plan.ir", plan, compiler.Options{})
	require.NoError(t, err)
	var set compiler.KernelSet
	for _, f := range prog.Funcs {
		for _, g := range f.Fused.Groups {
			groups++
			if _, isNew := set.Add(g); isNew {
				kernels, operations = kernels+1, operations+len(g.Nodes)
			}
		}
	}
	return groups, kernels, operations
}

func TestOnlyEqualGroupsShareAKernel(t *testing.T) {
	// Both functions are on one line, so that nothing but their loops can tell them apart.
	const plan = "const A = matrix(1.5, 20, 20); const B = matrix(seq(1, 400), 20, 20)\n" +
		"func f(X: f64[n, 20], Z: f64[n, 20]) -> (Y: f64[?, ?]) { %s }; func g(%s) -> (Y: f64[?, ?]) { %s }"
	const same = "X: f64[n, 20], Z: f64[n, 20]"
	for _, c := range []struct {
		f, params, g string
		kernels      int
	}{
		{"Y = X - Z", "P: f64[m, 20], Q: f64[m, 20]", "R = P - Q; Y = R", 1},
		{"Y = X - Z", same, "Y = Z - X", 1},
		{"Y = X %*% A", same, "Y = Z %*% B", 1},
		{"Y = X - Z", same, "Y = X + Z", 2},
		{"Y = X - Z", same, "\nY = X - Z", 2},
		{"Y = X * 3", same, "Y = X * 5", 2},
		{"Y = max(X, 0.0)", same, "Y = max(X, -0.0)", 2},
		{"Y = (X - Z) * X", same, "Y = (X - Z) * Z", 2},
		{"Y = rowSums(X)", same, "Y = colSums(X)", 2},
		{"Y = rowSums(X)", "X: f64[n, 21]", "Y = rowSums(X)", 2},
		{"Y = rowSums(X)", "X: f64[n, d]", "Y = rowSums(X)", 2},
		{"Y = cumsum(X)", same, "Y = cummax(X)", 2},
		{"Y = X %*% t(X)", same, "Y = X %*% t(Z)", 2},
		// Only the first exponent is known not to be positive, and that follows from work outside the kernel.
		{"s = as.scalar(Z[1, 1]); Y = exp(abs(X) * -abs(s))", same, "s = as.scalar(Z[1, 1]); Y = exp(abs(X) * s)", 2},
	} {
		groups, kernels, _ := countKernels(t, fmt.Sprintf(plan, c.f, c.params, c.g))
		require.Equal(t, []int{2, c.kernels}, []int{groups, kernels}, "%s and %s", c.f, c.g)
	}
}

func TestAKernelIsSharedWhereverItsInputsComeFrom(t *testing.T) {
	groups, kernels, _ := countKernels(t, `
func f(X: f64[n, d], v: f64[n]) -> (Y: f64[n, d]) {
  Y = X * v
}
func g(X: f64[n, d], v: f64[n]) -> (Y: f64[n, d]) { Y = f(X, v) }`)
	require.Equal(t, []int{2, 1}, []int{groups, kernels})
}

func TestMoreLayersNeedNoMoreKernels(t *testing.T) {
	for name, body := range map[string]string{
		"whole": "E = exp(X %*% t(X)); Y = (E / rowSums(E)) %*% X %*% W",
		"cut":   "Y = X %*% t(X) %*% X" + strings.Repeat("; Y = abs(Y %*% W)", 40),
	} {
		kernels := func(layers int) int {
			compiler.Verify = name == "whole" // verifying lowers each group again
			defer func() { compiler.Verify = true }()
			_, kernels, _ := countKernels(t, "func _layer(X: f32[n, d], W: f32[d, d]) -> (Y: f32[n, d]) {"+body+"}\n"+
				"func f(X: f32[n, d], W: f32[d, d]) -> (Y: f32[n, d]) {\nY = X\n"+strings.Repeat("Y = _layer(Y, W)\n", layers)+"}")
			return kernels
		}
		require.Equal(t, kernels(4), kernels(12), name)
	}
}

func TestAChainOfFunctionsNeedsLinearCode(t *testing.T) {
	compiler.Verify = false
	defer func() { compiler.Verify = true }()
	for _, step := range []string{"tanh(Z)", "Z - rowMaxs(Z)", "Z / sum(Z)", "abs(Z %*% W)"} {
		operations := func(length int) int {
			const signature = "(X: f32[n, d], W: f32[d, d]) -> (Y: f32[n, d])"
			plan := "func f0" + signature + " { Y = X + 1 }\n"
			for i := range length {
				plan += fmt.Sprintf("func f%d%s { Z = f%d(X, W); Y = %s }\n", i+1, signature, i, step)
			}
			_, _, operations := countKernels(t, plan)
			return operations
		}
		require.Less(t, operations(60), operations(30)*9/4, step)
	}
}

func TestAModelsNodesShareAKernelIfTheirOperatorsAgree(t *testing.T) {
	for second, want := range map[string]int{"Add(c, d)": 1, "Sum(c, d)": 2, "Mul(c, d)": 2} {
		model := onnxtest.Bytes("(float[m] a, float[m] b, float[n] c, float[n] d) => (x, y) { x = Add(a, b)  y = " + second + " }")
		prog, err := compiler.CompileModel("m.onnx", model, compiler.Options{})
		require.NoError(t, err)
		var set compiler.KernelSet
		groups := prog.Funcs[0].Fused.Groups
		require.Len(t, groups, 2)
		set.Add(groups[0])
		index, _ := set.Add(groups[1])
		require.Equal(t, want, index+1, second)
	}
}
