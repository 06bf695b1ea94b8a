package rewrite

import (
	"github.com/opcc/opcc/internal/ir/graph"
)

// deferSoftmaxDivision rewrites (e / rowSums(e)) V as (e V) / rowSums(e), where the left side is a softmax that nothing
// else uses, or returns nil. That saves a pass over the weights. e is first scaled to a sum of at most 1, so that the
// product overflows no sooner.
func deferSoftmaxDivision(b *graph.Builder, old *graph.Node, uses []int) *graph.Node {
	weights, users := old.Args[0], 1
	withoutNaN := zeroedIfNaN(weights)
	if withoutNaN != nil && uses[weights.ID] == 1 {
		weights, users = withoutNaN, 3
	}
	if !isSoftmax(weights) || uses[weights.ID] != users || uses[weights.Args[0].ID] != 2 || uses[weights.Args[1].ID] != 1 || !isNarrower(old.Type.Cols, weights.Type.Cols) {
		return nil
	}
	e, elem := b.New(weights.Args[0]), old.Type.Elem
	length := b.Convert(b.Cell(graph.Max, b.Size(e.Type.Cols), b.Int(1)), elem)
	scale := b.Cell(graph.Div, b.Number(elem, 1), length)
	if e = b.Cell(graph.Mul, e, scale); users > 1 { // in a row that has a NaN, every other weight is 0
		e = b.Cell(graph.Select, b.Cell(graph.Equal, e, e), e, b.Number(elem, 0))
	}
	// The largest weight equals scale, so the Max only keeps a row of zeros from dividing by 0.
	total := b.Cell(graph.Max, b.Aggregate(graph.ReduceSum, graph.EachRow, e), scale)
	return b.Cell(graph.Div, product(b, e, b.New(old.Args[1])), total)
}

func isNarrower(result, weights graph.Size) bool { return estimate(result) < estimate(weights) }

// isSoftmax reports whether n is e / rowSums(e), for e = exp(x - rowMaxs(x)).
func isSoftmax(n *graph.Node) bool {
	reduces := func(op, by graph.Op, n *graph.Node) bool {
		return n.Op == op && n.Args[1].Op == by && n.Args[1].Axis == graph.EachRow && n.Args[1].Args[0] == n.Args[0]
	}
	return reduces(graph.Div, graph.ReduceSum, n) && n.Args[0].Op == graph.Exp && reduces(graph.Sub, graph.ReduceMax, n.Args[0].Args[0])
}

// zeroedIfNaN returns x if n is ifelse(x != x, 0, x), and otherwise nil.
func zeroedIfNaN(n *graph.Node) *graph.Node {
	if n.Op != graph.Select || !n.Args[1].IsZero() {
		return nil
	}
	test, x := n.Args[0], n.Args[2]
	for test.Op == graph.Convert {
		test = test.Args[0]
	}
	if test.Op != graph.NotEqual || test.Args[0] != x || test.Args[1] != x {
		return nil
	}
	return x
}
