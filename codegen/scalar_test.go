package codegen_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/testing/gentest"
	"github.com/opcc/opcc/tensor"
)

// printAll returns a function of two f64 that converts them to each type, and prints every exact operation on them.
// It ends with a division of integers, and a check.
func printAll(file *source.File) *graph.Func {
	b := graph.NewBuilder()
	b.Pos = source.Pos{File: file, Line: 1, Column: 1}
	f64 := graph.Scalar(tensor.Float64)
	first, second := b.Param(f64), b.Param(f64)
	show := func(n *graph.Node) { b.Library("PRINT", graph.Type{}, true, n) }
	for elem, ops := range [][]graph.Op{
		tensor.Float32: {graph.Add, graph.Sub, graph.Mul, graph.Div, graph.Min, graph.Max, graph.Neg, graph.Sqrt, graph.Floor, graph.Less},
		tensor.Float64: {graph.Div, graph.Abs, graph.Ceil, graph.Trunc, graph.Rint, graph.Equal, graph.LessEqual},
		tensor.Int:     {graph.Add, graph.Sub, graph.Mul, graph.Min, graph.Max, graph.Neg, graph.Abs, graph.NotEqual},
		tensor.Bool:    {graph.And, graph.Or, graph.Less, graph.Equal},
		tensor.String:  {graph.Add, graph.Less},
	} {
		for _, op := range ops {
			x, y := b.Convert(first, tensor.Type(elem)), b.Convert(second, tensor.Type(elem))
			result := b.Cell(op, []*graph.Node{x, y}[:op.Row().Arity]...)
			if show(result); result.Type.Elem != tensor.String {
				show(b.Convert(result, tensor.Float32))
			}
		}
	}
	for _, constant := range []float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 1e-40, 0.1} {
		show(b.Cell(graph.Select, first, b.Number(tensor.Float32, constant), b.Convert(second, tensor.Float32)))
	}
	show(b.Cell(graph.Quotient, b.Int(math.MinInt), b.Convert(second, tensor.Int)))
	b.Check(b.Cell(graph.Less, first, second), "%v is not 100%% below %v", b.Convert(first, tensor.Float32), second)
	return b.Finish(&graph.Func{Name: "all", Params: []graph.Decl{{Name: "x", Type: f64, Text: "f64"}, {Name: "y", Type: f64, Text: "f64"}}})
}

const scalarMain = `package main

import (
	"fmt"
	"math"

	"user/scalar"
)

func main() {
	edges := %#v
	for _, x := range edges {
		for _, y := range edges {
			fmt.Println(scalar.All(math.Float64frombits(x), math.Float64frombits(y)))
		}
	}
}
`

func TestScalarsAgreeWithTheInterpreter(t *testing.T) {
	t.Parallel()
	file := &source.File{Name: "scalar.ir"}
	s, err := compiler.Schedule(printAll(file), compiler.Options{})
	require.NoError(t, err)
	var want strings.Builder
	interpreted, err := execute.New(s, nil, execute.Options{Output: &want})
	require.NoError(t, err)
	var edges []uint64
	for _, x := range []float64{0, math.Copysign(0, -1), -1, 0.1, 2.5, 1e-42, -1e300, math.Inf(1), math.NaN()} {
		edges = append(edges, math.Float64bits(x))
	}
	for _, x := range edges {
		for _, y := range edges {
			_, err := interpreted.Run(t.Context(), tensor.Scalar(math.Float64frombits(x)), tensor.Scalar(math.Float64frombits(y)))
			fmt.Fprintln(&want, err)
		}
	}
	require.Contains(t, want.String(), "\nscalar.ir:1:1: 0.1 is not 100% below -1\n")
	require.Contains(t, want.String(), "\nscalar.ir:1:1: integer division by zero\n")

	m := gentest.New(t)
	m.Generate("scalar", &compiler.Program{Graph: &graph.Program{File: file}, Funcs: []*host.Func{s}})
	m.WriteFile("main.go", fmt.Sprintf(scalarMain, edges))
	m.Vet()
	require.Equal(t, want.String(), m.Run(m.Build()))
}
