package schedule_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/tensor"
)

// outline schedules a function from one square matrix to another, with a kernel for each operation, and lists what
// it does with memory.
func outline(t *testing.T, body func(b *graph.Builder, x *graph.Node) *graph.Node) string {
	t.Helper()
	b := graph.NewBuilder()
	n := graph.SizeOf(b.Param(graph.Scalar(tensor.Int)))
	square := graph.Type{Elem: tensor.Float32, Rows: n, Cols: n}
	decls := []graph.Decl{{Name: "x", Matrix: true, Type: square}, {Name: "y", Matrix: true, Type: square}}
	f := b.Finish(&graph.Func{Sizes: []string{"n"}, Params: decls[:1], Results: decls[1:]}, body(b, b.Param(square)))
	s, err := compiler.Schedule(f, compiler.Options{Unfused: true})
	require.NoError(t, err)
	var words []string
	host.Walk(s.Body, func(s host.Stmt) {
		word := strings.TrimPrefix(fmt.Sprintf("%T", s), "*host.")
		switch s := s.(type) {
		case *host.Assign, *host.Move:
			return
		case *host.Alloc:
			word += fmt.Sprint(s.Slot)
		case *host.CheckOverlap:
			if s.Slot == host.NoSlot {
				return
			}
		}
		words = append(words, word)
	})
	return strings.Join(words, " ")
}

func chain(ops ...graph.Op) func(*graph.Builder, *graph.Node) *graph.Node {
	return func(b *graph.Builder, x *graph.Node) *graph.Node {
		for _, op := range ops {
			if op == graph.MatMul {
				x = b.MatMul(x, b.Cell(graph.Sin, x))
			} else {
				x = b.Cell(op, x)
			}
		}
		return x
	}
}

// loop repeats the body n times, on a copy of x.
func loop(body func(*graph.Builder, *graph.Node) *graph.Node) func(*graph.Builder, *graph.Node) *graph.Node {
	return func(b *graph.Builder, x *graph.Node) *graph.Node {
		start := b.Cell(graph.Exp, x)
		b.Open()
		b.Param(graph.Scalar(tensor.Int))
		block := b.Close(body(b, b.Param(x.Type)))
		return b.Extract(b.Control(graph.For, []*graph.Node{x.Type.Rows.Node, start}, block), 0, x.Type)
	}
}

func sometimes(b *graph.Builder, x *graph.Node) *graph.Node {
	cond := b.Cell(graph.Less, x.Type.Rows.Node, b.Int(5))
	b.Open()
	then := b.Close(b.Cell(graph.Sin, x))
	b.Open()
	return b.Extract(b.Control(graph.If, []*graph.Node{cond}, then, b.Close(x)), 0, x.Type)
}

func reshaped(b *graph.Builder, x *graph.Node) *graph.Node {
	n := x.Type.Rows
	return b.Reshape(b.Cell(graph.Exp, b.Reshape(x, graph.SizeOf(b.Cell(graph.Mul, n.Node, n.Node)), graph.One)), n, n)
}

func TestMemoryIsPlanned(t *testing.T) {
	for name, c := range map[string]struct {
		body func(*graph.Builder, *graph.Node) *graph.Node
		want string
	}{
		"a parameter is copied":           {chain(), "Copy"},
		"a kernel writes the result":      {chain(graph.Exp), "Launch"},
		"it does through a reshape too":   {reshaped, "Launch"},
		"a dead input is overwritten":     {chain(graph.Exp, graph.Sin, graph.Cos), "Alloc0 Launch Launch Launch"},
		"a product cannot be in place":    {chain(graph.MatMul), "CheckOverlap Alloc0 Launch Launch"},
		"a dead slot is used again":       {chain(graph.MatMul, graph.MatMul), "Alloc0 Launch Alloc1 Launch Alloc0 Launch Launch"},
		"a loop updates in place":         {loop(chain(graph.Sin)), "Alloc0 Launch For Launch Copy"},
		"a branch does so too":            {loop(sometimes), "Alloc0 Launch For If Launch Copy"},
		"a loop swaps what is not copied": {loop(chain(graph.MatMul)), "Alloc0 Launch For Alloc1 Launch Alloc2 Launch Swap Copy"},
	} {
		t.Run(name, func(t *testing.T) { require.Equal(t, c.want, outline(t, c.body)) })
	}
}
