package codegen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/codegen"
	"github.com/opcc/opcc/internal/testing/gentest"
)

// numbered joins the format for each number below n.
func numbered(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

// manyPorts has n parameters, and n results of each kind.
func manyPorts(n int) string {
	return fmt.Sprintf("func f(%s) -> (%s) {\n%s\n}", numbered(n, "x%d: f64[n]", ", "),
		numbered(n, "y%[1]d: f64[n], z%[1]d: f64[?, 1], s%[1]d: f64", ", "),
		numbered(n, "y%[1]d = x%[1]d + x0; z%[1]d = x%[1]d; s%[1]d = as.scalar(x%[1]d[1, 1])", "\n"))
}

func TestCodeGrowsLinearlyWithThePorts(t *testing.T) {
	size := func(n int) int { return len(generate(t, "p.ir", manyPorts(n))[0].Data) }
	require.Less(t, size(200), 9*size(50)/2)
}

const growingPlan = `
func grow(n: int) -> (s: f64, text: string) {
  X = matrix(1, 1, 2); s = 0.0; text = ""
  for (i in 1:n) { X = rbind(X, X[i, ] + 1); s = s + sum(X[i, ]); text = text + "ab" + "c" }
  s = s + sum(X)
}`

const scaleMain = `package main

import (
	"fmt"
	"runtime"
	"strings"

	"user/many"
)

func call(change func(x, y, z [][]float64)) {
	var x, y, z [4][]float64
	for i := range x {
		x[i], y[i] = []float64{float64(i + 1), 0, 0}[:2], make([]float64, 2)
	}
	change(x[:], y[:], z[:])
	_, _, _, _, _, _, last, _, _, _, _, s, err := many.F(y[0], z[0], y[1], z[1], y[2], z[2], y[3], z[3], x[0], x[1], x[2], x[3])
	fmt.Println(y[3], last, s, err)
}

func main() {
	call(func(x, y, z [][]float64) {})
	call(func(x, y, z [][]float64) { y[0], y[3] = x[0], x[1] })
	call(func(x, y, z [][]float64) { y[1] = y[2] })
	call(func(x, y, z [][]float64) { y[1] = x[2][1:3] })
	call(func(x, y, z [][]float64) { z[1] = y[2] })

	const n = 20000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s, text, err := many.Grow(n)
	runtime.ReadMemStats(&after)
	fmt.Println(int64(s), text == strings.Repeat("abc", n), err, after.TotalAlloc-before.TotalAlloc < 200*n)
}
`

func TestManyPortsAndGrowingValues(t *testing.T) {
	t.Parallel()
	m := gentest.New(t)
	m.Generate("many", compile(t, "many.ir", manyPorts(4)+growingPlan), codegen.InPartsOf(2))
	m.WriteFile("main.go", scaleMain)
	m.Vet()
	const rule = ": a result may be the very slice of an argument, but share no memory otherwise\n"
	require.Regexp(t, `^\[5 0] \[4 0] 4 <nil>\n\[5 0] \[4 0] 4 <nil>\n\[0 0] \[] 0 y[12] overlaps y[12]`+rule+
		`\[0 0] \[] 0 y1 overlaps x2`+rule+`\[5 0] \[] 0 z1 overlaps y2`+rule+"800080002 true <nil> true\n$", m.Run(m.Build()))
}

func TestLayersShareTheirKernels(t *testing.T) {
	functions := func(layers int) (count int) {
		plan := "func _layer(X: f32[n, d]) -> (Y: f32[n, d]) { Y = abs(X) / sum(X) }\n" +
			"func f(X: f32[n, d]) -> (Y: f32[n, d]) {\nY = X\n" + strings.Repeat("Y = _layer(Y)\n", layers) + "}"
		for _, f := range generate(t, "p.ir", plan) {
			count += strings.Count(string(f.Data), "\nTEXT ")
		}
		return count
	}
	require.Positive(t, functions(4))
	require.Equal(t, functions(4), functions(12))
}

func TestALongPlanGivesShortFunctions(t *testing.T) {
	steps := strings.Repeat("Y = _step(Y)\n", 200)
	plan := "func _step(X: f32[n]) -> (Y: f32[n]) { Y = X / sum(X) }\n" +
		"func f(X: f32[n], k: int) -> (Y: f32[n]) {\nY = X\n" + steps + "for (i in 1:k) { if (i > 2) {\n" + steps + "} }\n}"
	for function := range strings.SplitSeq(string(generate(t, "p.ir", plan)[0].Data), "\nfunc ") {
		require.Less(t, strings.Count(function, "\n"), 400)
	}
}
