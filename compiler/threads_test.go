package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/gentest"
	"github.com/opcc/opcc/internal/testing/guard"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/randplan"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/tensor"
)

// sharing says how a plan's work was cut up.
type sharing struct{ divided, usedStreams bool }

// requireSameOnAnyThreads judges a plan on one thread and on several.
func requireSameOnAnyThreads(t *testing.T, c gentest.Case) sharing {
	want, err := reference.Eval(c.Source, c.Args...)
	require.NoError(t, err)
	return requireWantedOnAnyThreads(t, c, want)
}

func requireWantedOnAnyThreads(t *testing.T, c gentest.Case, want []reference.Value) (s sharing) {
	engines := machineCode(t)
	if testenv.Long() {
		engines = plantest.Engines()
	}
	for _, e := range engines {
		var first []tensor.Tensor
		for i, threads := range []int{1, 2, 5} {
			e.Threads = threads
			fence := &plantest.Fence{Side: guard.Sides[i%2]}
			got := e.Compile(t, c.Source).CheckFenced(t, fence, c.Args, want)
			if i == 0 {
				first = got
			}
			plantest.SameBits(t, first, got, fmt.Sprintf("on %v with %d threads, of\n%s", e, threads, c.Source))
			s.divided = s.divided || threads > 1 && fence.LaterChunks.Load() > 0
			s.usedStreams = s.usedStreams || fence.UsedStreams.Load()
		}
	}
	return s
}

// large sizes take several chunks, blocks and pieces, and make the kernels yield.
var large = [][3]int{{67, 290, 270}, {26, 300, 256}, {12_001, 19, 5}, {5, 30_001, 3}, {301, 400, 1}}

func TestLargeSizesGiveTheSameBitsOnAnyThreads(t *testing.T) {
	plantest.NeedSpeed(t)
	eachFamily(t, func(t *testing.T, f family, elem tensor.Type) {
		for i, s := range large {
			if testenv.Long() || (i+int(elem))%2 == 0 {
				src, args := f.instance(elem, s[0], s[1], s[2], false)
				requireSameOnAnyThreads(t, gentest.Case{Source: src, Args: args})
			}
		}
	})
}

// dividedCases returns a plan of each kind of kernel, at sizes whose work threads share.
func dividedCases() (cases []gentest.Case) {
	add := func(src string, args []reference.Value) { cases = append(cases, gentest.Case{Source: src, Args: args}) }
	add(families["flat"].instance(tensor.Float64, 3001, 171, 0, false))
	add(families["normalise"].instance(tensor.Float32, 9001, 37, 0, false))
	add(families["inner"].instance(tensor.Float32, 2003, 45, 39, false))
	add(geometry{251, 3, 12, 13, 5, 3, 3, 1, 1, 1, 1}.plan(tensor.Float32, true, "A: T[?, ?], B: T[?, ?]",
		"Y = conv2d(X, F, CONV); A = Y / (rowMaxs(abs(Y)) + 1); B = conv2d_backward_filter(X / 7, D, CONV) + sum(conv2d(X + 1, F, CONV) / sum(b))"))
	add("func f(X: f32[n, 9, h, w], F: f32[k, 9, 3, 3], b: f32[k]) -> (Y: f32[n, k, ?, ?]) { Y = max(bias_add(conv(X, F, padding=1), b), 0) / 3 }",
		[]reference.Value{plantest.Random(1, tensor.Float32, 1, 9, 37, 41), plantest.Random(2, tensor.Float32, 31, 9, 3, 3), plantest.Random(3, tensor.Float32, 31, 1)})
	add("func f(X: f64[n, c, h, w], F: f64[c, 1, 3, 3]) -> (Y: f64[n, c, ?, ?]) { Y = conv(X, F, padding=1, groups=c) }",
		[]reference.Value{plantest.Random(1, tensor.Float64, 1, 43, 53, 59), plantest.Random(2, tensor.Float64, 43, 1, 3, 3)})
	add(sparsePlan(tensor.Float32, "k", "T[m, k]", "t(X * sigmoid(U %*% t(V))) %*% U"), sparseArgs(tensor.Float32, 701, 130, 9, 0.6))
	add(`func f(X: f32[n, d], y: f32[n]) -> (g: f32[d]) { g = t(X) %*% (rowSums(X) - y) }`,
		[]reference.Value{plantest.Random(1, tensor.Float32, 3001, 99), plantest.Random(2, tensor.Float32, 3001, 1)})
	add(`func f(X: f32[n, d]) -> (G: f32[n, d]) { G = SCATTER(tanh(X / 3), floor(seq(1, n) / 4) + 1, n) }`,
		[]reference.Value{plantest.Random(1, tensor.Float32, 5003, 61)})
	for _, sizes := range []string{"k, m", "600, 1100"} { // few rows, so the columns are divided
		for _, n := range []int{1, 13} {
			add(fmt.Sprintf(`func f(X: f32[n, %s], W: f32[%s], R: f32[n, %s]) -> (Y: f32[?, ?]) { Y = max(X %%*%% W + R[1, ], 0) / 3 + R }`,
				strings.Split(sizes, ",")[0], sizes, strings.Split(sizes, ",")[1]),
				[]reference.Value{plantest.Random(1, tensor.Float32, n, 600), plantest.Random(2, tensor.Float32, 600, 1100), plantest.Random(3, tensor.Float32, n, 1100)})
		}
	}
	add(`func f(X: f32[b, n, d]) -> (S: f32[b, 1, d], G: f32[b, d, d]) { S = colSums(X); G = t(X) %*% X }`,
		[]reference.Value{plantest.Random(1, tensor.Float32, 3, 4001, 45)})
	add(attend, attendArguments(1, 300))
	return cases
}

func TestThreadsShareEachKindOfWork(t *testing.T) {
	plantest.NeedSpeed(t)
	t.Parallel()
	for _, c := range dividedCases() {
		require.True(t, requireSameOnAnyThreads(t, c).divided, "too small to divide:\n%s", c.Source)
	}
}

func TestOneLargeInputIsReadInStreams(t *testing.T) {
	plantest.NeedSpeed(t)
	t.Parallel()
	check := func(elem tensor.Type, rows, cols int, body string) {
		src := strings.ReplaceAll("func f(X: T[n, d], y: T[n], q: T[1, d]) -> (R: T[?, ?]) { "+body+" }", "T[", fmt.Sprint(elem, "["))
		args := []reference.Value{plantest.Random(1, elem, rows, cols), plantest.Random(2, elem, rows, 1), plantest.Random(3, elem, 1, cols)}
		require.True(t, requireSameOnAnyThreads(t, gentest.Case{Source: src, Args: args}).usedStreams, "%d x %d of\n%s", rows, cols, src)
	}
	for _, body := range []string{
		"R = rowSums((X - q)^2)", "R = colMaxs(X * y)", "R = colSums(X) + sum(X * y)", "R = rowMaxs(X) - rowMeans(X) + y",
		"R = t(X) %*% (sigmoid(X %*% t(q)) - y)", "E = exp(X - rowMaxs(X)); R = colSums(E / rowSums(E))",
		"C = X * q + y; R = rowMaxs(exp(C / rowSums(abs(C))) * C)",
	} {
		check(tensor.Float32, 6111, 67, body)  // a rest of rows, and of cells
		check(tensor.Float64, 208, 1000, body) // no rest, and sums that are carried
	}
	check(tensor.Float64, 300_007, 7, "R = rowSums(X * q) + y")
	check(tensor.Float64, 300_007, 7, "R = matrix(sum(X) + sum(X^2) + max(X), 1, 1)")
}

func TestLargeRandomPlansGiveTheSameBitsOnAnyThreads(t *testing.T) {
	plantest.NeedSpeed(t)
	t.Parallel()
	count, divided := 8, 0
	if testenv.Long() {
		count = 300
	}
	features := []randplan.Features{randplan.Maths | randplan.Reorg | randplan.Sparse | randplan.Layers, randplan.Tensors}
	for seed := range count {
		c := randplan.FromSeed(seed/2, randplan.Large|features[seed%2])
		if requireWantedOnAnyThreads(t, gentest.Case{Source: c.Source(), Args: c.Args}, c.Want).divided {
			divided++
		}
	}
	t.Logf("threads shared the work of %d plans of %d", divided, count)
	require.Positive(t, divided)
}

func TestGeneratedPackagesGiveTheBitsOfTheJIT(t *testing.T) {
	t.Parallel()
	var cases []gentest.Case
	for _, src := range languagePlans(t) {
		cases = append(cases, gentest.Case{Source: src, Args: languageArgs(src, 7, 4)})
	}
	engines, random := plantest.Native(), 6
	if testenv.Long() {
		random = 200
	}
	for seed := range random {
		c := randplan.FromSeed(seed, randplan.All&^randplan.Pressure)
		cases = append(cases, gentest.Case{Source: c.Source(), Args: c.Args})
	}
	if testenv.Emulated() {
		engines = engines[:1]
	} else {
		cases = append(cases, dividedCases()...)
	}
	gentest.New(t).Judge(engines, cases)
}
