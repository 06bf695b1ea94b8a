package hoist

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// canFail reports whether n may end the call, other than for want of memory.
func canFail(n *graph.Node) bool {
	return n.Op.Has(graph.MayFail) || n.IsCast() || n.IsIntQuotient()
}

// isWork reports whether n is too costly or unsafe to compute speculatively: anything but scalar arithmetic that
// cannot fail.
func isWork(n *graph.Node) bool {
	return n.Op != graph.Const && (!n.Op.IsCellwise() || !n.Type.IsScalar() || canFail(n))
}

// isProfitable reports whether computing n once beats leaving it to fuse with its users.
func isProfitable(n *graph.Node) bool {
	switch t := n.Type; n.Op {
	case graph.Check, graph.Broadcast, graph.Transpose, graph.Reshape, graph.Slice:
		return false
	case graph.SliceCols:
		return t.Cols == graph.One // a kernel reads a wider slice in place
	default:
		return !n.Op.IsCellwise() || n.IsCast() || t.Rows == graph.One || t.Cols == graph.One || isWorthStoring(n)
	}
}

// isWorthStoring is isProfitable for cell-wise work on a whole matrix. Light work costs no more than loading its
// stored result would, and the outer product of two vectors is far larger than they are.
func isWorthStoring(n *graph.Node) bool {
	var matrices []*graph.Node
	for _, arg := range n.Args {
		if arg.Type == n.Type && arg.Op != graph.Broadcast && !slices.Contains(matrices, arg) {
			matrices = append(matrices, arg)
		}
	}
	heavy := n.Op.Cost() >= graph.Div.Cost()
	return len(matrices) > 1 || len(matrices) == 1 && heavy
}
