package execute_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// columnFunc builds a function from a column to a column, which has the same size unless it is open.
func columnFunc(open bool, body func(b *graph.Builder, x *graph.Node) *graph.Node) *graph.Func {
	b := graph.NewBuilder()
	column := graph.Type{Elem: tensor.Float64, Rows: graph.SizeOf(b.Param(graph.Scalar(tensor.Int))), Cols: graph.One}
	y := body(b, b.Param(column))
	return b.Finish(&graph.Func{
		Name: "f", Sizes: []string{"n"},
		Params:  []graph.Decl{{Name: "x", Matrix: true, Type: column}},
		Results: []graph.Decl{{Name: "y", Matrix: true, Type: y.Type, Open: [graph.MaxRank]bool{open}}},
	}, y)
}

// negatedUnique negates what the routine gives, whose size it takes from the routine if open.
func negatedUnique(open bool) *graph.Func {
	return columnFunc(open, func(b *graph.Builder, x *graph.Node) *graph.Node {
		call, kept := b.Library("UNIQUE", graph.Type{}, false, x, b.Const(tensor.Scalar("rc"))), x.Type
		if open {
			kept.Rows = graph.SizeOf(b.Extract(call, 0, graph.Scalar(tensor.Int)))
		}
		return b.Cell(graph.Neg, b.Extract(call, 2, kept))
	})
}

var mixed = tensor.Of([]float64{1, 1, 3}, 3, 1)

func TestKernelTakesItsSizeFromARoutine(t *testing.T) {
	var runs []execute.KernelRun
	ctx := execute.WithObserver(t.Context(), func(r execute.KernelRun) { runs = append(runs, r) })
	results, err := load(t, negatedUnique(true), compiler.Options{}).Run(ctx, mixed)
	require.NoError(t, err)
	require.Equal(t, []float64{-1, -3}, results[0].Float64s())
	require.Len(t, runs, 1)
	require.Equal(t, 2*2*8, runs[0].Bytes)
}

func TestRoutineCannotGiveAKernelTheWrongSize(t *testing.T) {
	_, err := load(t, negatedUnique(false), compiler.Options{}).Run(t.Context(), mixed)
	require.ErrorIs(t, err, status.InvalidArguments)
	require.ErrorContains(t, err, "the result is 2 x 1, not 3 x 1")
}

func TestKernelStaysWithinAResultWhoseSizeIsCheckedLater(t *testing.T) {
	f := load(t, columnFunc(false, func(b *graph.Builder, x *graph.Node) *graph.Node {
		n := x.Type.Rows
		fours := b.Broadcast(b.Aggregate(graph.ReduceSum, graph.AllCells, x), graph.Size{N: 4}, graph.One)
		b.Check(b.Cell(graph.Equal, n.Node, b.Int(4)), "4 rows are not %v", n.Node)
		return b.Reshape(fours, n, graph.One)
	}), compiler.Options{})
	memory := make([]float64, 4)
	run := func(x ...float64) error {
		_, err := f.RunInto(t.Context(), []tensor.Tensor{tensor.Of(x, len(x), 1)}, []tensor.Tensor{tensor.Of(memory[:len(x)], len(x), 1)})
		return err
	}
	require.ErrorContains(t, run(1, 2, 3), "4 rows are not 3")
	require.Zero(t, memory[3])
	require.NoError(t, run(1, 2, 3, 4))
	require.Equal(t, []float64{10, 10, 10, 10}, memory)
}

func TestEndlessLoopStopsWithItsContext(t *testing.T) {
	f := load(t, columnFunc(false, func(b *graph.Builder, x *graph.Node) *graph.Node {
		forever := b.Const(tensor.Scalar(true))
		b.Open()
		body := b.Close(forever, b.Cell(graph.Sin, b.Param(x.Type)))
		return b.Extract(b.Control(graph.While, []*graph.Node{forever, x}, body), 0, x.Type)
	}), compiler.Options{})
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := f.Run(ctx, mixed)
	require.ErrorIs(t, err, context.DeadlineExceeded)
}
