package codegen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/codegen"
	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/internal/testing/flowtest"
	"github.com/opcc/opcc/internal/testing/gentest"
)

const flowMain = `package main

import (
	"fmt"

	"user/flow"
	"user/parts"
)

func main() {
	for _, f := range []func(r0, r1, r2, x0, x1, x2 []float64, k, n int) error{%s} {
		for k := 0; k < 16; k++ {
			x := [][]float64{{1, 2, 3, 4}, {10, 30, 50, 70}, {100, 400, 900, 1600}}
			r := [][]float64{make([]float64, 4), make([]float64, 4), make([]float64, 4)}
			if k >= 8 {
				r = [][]float64{x[k%%3], x[(k+1)%%3], x[(k+2)%%3]}
			}
			err := f(r[0], r[1], r[2], x[0], x[1], x[2], k, 2)
			fmt.Println(r, err)
		}
	}
}
`

func TestRandomControlFlowKeepsEveryValue(t *testing.T) {
	t.Parallel()
	prog := &compiler.Program{Graph: &graph.Program{File: &source.File{Name: "flow.ir"}}}
	var funcs, want strings.Builder
	for seed := range 8 {
		f := flowtest.New(seed)
		s, err := compiler.Schedule(f.Graph, compiler.Options{})
		require.NoError(t, err)
		prog.Funcs = append(prog.Funcs, s)
		fmt.Fprintf(&funcs, "flow.F%d, parts.F%[1]d, ", seed)
		for i := range 2 * 16 {
			k := i % 16
			fmt.Fprintln(&want, f.Eval([3][]float64{{1, 2, 3, 4}, {10, 30, 50, 70}, {100, 400, 900, 1600}}, 2, k), nil)
		}
	}
	m := gentest.New(t)
	m.Generate("flow", prog)
	m.Generate("parts", prog, codegen.InPartsOf(3))
	m.WriteFile("main.go", fmt.Sprintf(flowMain, &funcs))
	m.Vet()
	require.Equal(t, want.String(), m.Run(m.Build()))
}
