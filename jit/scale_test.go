package jit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/jit"
)

func init() { compiler.Verify = true }

// unverified makes a measurement compile as a program does, and not as the tests do.
func unverified(tb testing.TB) {
	compiler.Verify = false
	tb.Cleanup(func() { compiler.Verify = true })
}

// lines repeats a text, with $i as its number from 1 and $h as the number before.
func lines(count int, text string) string {
	var all strings.Builder
	for i := 1; i <= count; i++ {
		all.WriteString(strings.ReplaceAll(strings.ReplaceAll(text, "$i", fmt.Sprint(i)), "$h", fmt.Sprint(i-1)))
	}
	return all.String()
}

func function(body string) string {
	return "func f(X: f32[n, d], W: f32[d, d], a: f32) -> (Y: f32[n, d]) {\nY = X\n" + body + "\n}\n"
}

// shapes are the ways for a plan to be large. Each gives one of about so many operations.
var shapes = []struct {
	name string
	plan func(ops int) string
}{
	{"chain", func(ops int) string { return function("Y = X" + lines(ops/2, " * X + $i")) }},
	{"maths", func(ops int) string { return function(lines(ops/2, "Y = tanh(Y + $i)\n")) }},
	{"fan", func(ops int) string {
		return function(lines(ops/3, "V$i = X + $i\n") + "Y = X" + lines(ops/3, " + V$i") + "\nY = Y" + lines(ops/3, " * V$i"))
	}},
	{"aggregates", func(ops int) string { return function("Y = X + (a" + lines(ops/3, " + sum(X + $i)") + ")") }},
	{"rows", func(ops int) string { return function(lines(ops/2, "Y = Y - rowMaxs(Y)\n")) }},
	{"kernels", func(ops int) string { return function(lines(ops/2, "Y = Y / sum(Y)\n")) }},
	{"products", func(ops int) string { return function(lines(ops/2, "Y = max(Y %*% W, 0)\n")) }},
	{"scalars", func(ops int) string { return function(lines(ops/2, "a = a * a + $i\n") + "Y = X * a") }},
	{"statements", func(ops int) string { return function(lines(ops/2, "Y[$i, 1] = X[$i, 2]\n")) }},
	{"branches", func(ops int) string { return function(lines(ops/3, "if (a > $i) Y = Y + $i\n")) }},
	{"loops", func(ops int) string { return function(lines(ops/2, "for (i in 1:n) Y = Y + $i\n")) }},
	{"gradient", func(ops int) string { return function(lines(ops/5, "Y = Y * X + $i\n") + "Y = grad(sum(Y), X)") }},
	{"constants", func(ops int) string {
		return "const c0 = 1\n" + lines(ops/2, "const c$i = sin(c$h + 1)\n") + function(fmt.Sprint("Y = X * c", ops/2))
	}},
	{"functions", func(ops int) string {
		return lines(ops/4, "func f$i(x: f32[n]) -> (y: f32) { y = sum(abs(x - $i) * x) }\n")
	}},
}

// BenchmarkCompile shows how compile time grows with a plan.
func BenchmarkCompile(b *testing.B) {
	unverified(b)
	for _, shape := range shapes {
		for _, ops := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(shape.name, "/", ops), func(b *testing.B) {
				plan := shape.plan(ops)
				for b.Loop() {
					prog, err := jit.Compile("plan.ir", plan)
					require.NoError(b, err)
					require.NoError(b, prog.Close())
				}
			})
		}
	}
}
