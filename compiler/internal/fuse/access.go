package fuse

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// access is a value that a kernel reads to compute a node.
type access struct {
	node *graph.Node
	// whole says that each block of rows needs all of the value, and not just its own rows.
	whole bool
	// images says that the kernel finds the image that a row belongs to, so the batch can be collapsed into its rows.
	images bool
}

// accesses returns what a node reads. A product reads a transposed operand in place, without a copy.
func accesses(n *graph.Node) []access {
	list := make([]access, len(n.Args))
	for i, arg := range n.Args {
		switch list[i] = (access{node: arg, whole: n.Op.IsSparse(), images: i == 0 && n.Op.Has(graph.NHWC)}); n.Op {
		case graph.MatMul:
			side, transposed := fused.ProductOperand(n, i)
			if i == 1 && !fused.Accumulates(n) {
				side = fused.Unwidened(side)
			}
			list[i] = access{node: side, whole: !fused.Accumulates(n) && (i == 1 || transposed)}
		case graph.ByteMatMul:
			if list[i].whole = i > 0; i == 1 {
				list[i].node, _ = fused.ProductOperand(n, i)
			}
		case graph.Transpose, graph.Conv1D, graph.Im2row, graph.DepthwiseNHWC, graph.PoolNHWC:
			list[i].whole = true
		case graph.Conv, graph.ConvGradInput, graph.GroupedMatMul, graph.BlockMatMul:
			list[i].whole = i == 1
		case graph.ConvPlanes:
			list[i].whole = i == 0
		}
	}
	return list
}

// isPointwise reports whether a sweep computes each vector of the node from the same position in its arguments, or
// reads it through a view. Such a node can be recomputed wherever it is needed.
func isPointwise(n *graph.Node) bool {
	return n.Op.IsCellwise() || n.Op == graph.SliceCols && n.Type.Cols != graph.One
}

func isSweep(n *graph.Node) bool { return isPointwise(n) || n.Op.IsAggregate() }

// rowsOf returns the rows that the node's kernel runs over.
func rowsOf(n *graph.Node) graph.Size {
	switch {
	case n.Op.IsAggregate() || n.Op == graph.ConvGradFilter || n.Op == graph.Permute:
		return n.Args[0].Type.Rows
	case fused.Accumulates(n):
		return n.Args[1].Type.Rows
	case n.Op == graph.TransposedSpMM: // its work is not divided
		return graph.One
	}
	return n.Type.Rows
}

// batchOf returns the batch axes that the node's kernel runs over.
func batchOf(n *graph.Node) graph.Batch {
	if n.Op == graph.Permute {
		return n.Args[0].Type.Batch
	}
	return n.Type.Batch
}
