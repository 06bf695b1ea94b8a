package codegen_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/gentest"
)

const sparsePlan = `const C = read("c.mtx")
func times(X: sparse f64[n, 3], v: f64[3]) -> (y: f64[n]) { y = X %*% (C %*% v) }
func outer(X: sparse f32[n, m], U: f32[n, k], V: f32[m, k]) -> (G: f32[m, k], s: f32) {
  E = X * (U %*% t(V))
  G = t(E) %*% U
  s = sum(E)
}
func turn(X: sparse f64[n, n]) -> (Y: sparse f64[n, n]) { Y = t(X) + X %*% X }
`

const sparseMain = `package main

import (
	"fmt"
	"testing"

	"user/plan"
)

func main() {
	offsets, indices, values := []int{0, 2, 2, 3}, []int{0, 2, 1}, []float64{1, 2, 3}
	y, v := make([]float64, 3), []float64{1, 10, 100}
	fmt.Println(plan.Times(y, offsets, indices, values, v, 3), y)
	fmt.Println(testing.AllocsPerRun(10, func() { _ = plan.Times(y, offsets, indices, values, v, 3) }))
	fmt.Println(plan.Times(y, offsets, []int{0, 3, 1}, values, v, 3))
	fmt.Println(plan.Times(y, nil, nil, nil, v, 3))
	g := make([]float32, 3)
	s, err := plan.Outer(g, offsets, indices, []float32{1, 2, 3}, []float32{1, 2, 3}, []float32{4, 5, 6}, 3, 3, 1)
	fmt.Println(g, s, err)
	fmt.Println(plan.Turn(offsets, indices, values, offsets, indices, values, 3))
}
`

const sparseOutput = `<nil> [24 0 0]
0
Times: sparse argument X has 3 columns, but indices[1] is 3
Times: sparse argument X has 3 rows, so it needs 4 offsets, not 0
[4 135 12] 61 <nil>
[0 3 4 5] [0 1 2 2 0] [2 6 2 3 2] <nil>
`

func TestSparseParametersResultsAndConstants(t *testing.T) {
	t.Parallel()
	files := fstest.MapFS{"c.mtx": {Data: []byte("%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 2\n3 1 2\n")}}
	prog, err := compiler.Compile("plan.ir", sparsePlan, compiler.Options{Files: files})
	require.NoError(t, err)
	m := gentest.New(t)
	m.Generate("plan", prog)
	m.WriteFile("main.go", sparseMain)
	m.Vet()
	require.Equal(t, sparseOutput, m.Run(m.Build()))
	require.Equal(t, sparseOutput, m.Run(m.Build("-tags", "purego")))
}
