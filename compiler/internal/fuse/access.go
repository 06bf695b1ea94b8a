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
}

// accesses returns what a node reads. A product reads a transposed operand in place, without a copy.
func accesses(n *graph.Node) []access {
	list := make([]access, len(n.Args))
	for i, arg := range n.Args {
		switch list[i] = (access{arg, n.Op.IsSparse()}); n.Op {
		case graph.MatMul:
			side, transposed := fused.ProductOperand(n, i)
			if i == 1 && !accumulates(n) {
				side = fused.Unwidened(side)
			}
			list[i] = access{side, !accumulates(n) && (i == 1 || transposed)}
		case graph.Transpose, graph.Conv1D:
			list[i].whole = true
		case graph.Conv, graph.ConvGradInput:
			list[i].whole = i == 1
		case graph.ConvPlanes:
			list[i].whole = i == 0
		}
	}
	return list
}

// inKernel reports whether a kernel computes the node, rather than Go.
func inKernel(n *graph.Node) bool {
	if n.Op.IsCellwise() {
		halves := n.Op == graph.Convert && (n.Type.IsHalf() || n.Args[0].Type.IsHalf()) // Go has no 16-bit floats
		return n.Op.IsMaths() || halves || !n.Type.IsScalar() && !n.IsCast()
	}
	return n.Op.IsAggregate() || n.Op.IsRowwise() || n.Op.IsSparse() || n.Op == graph.MatMul || n.Op == graph.Transpose
}

// isPointwise reports whether a sweep computes each vector of the node from the same position in its arguments, or
// reads it through a view. Such a node can be recomputed wherever it is needed.
func isPointwise(n *graph.Node) bool {
	return n.Op.IsCellwise() || n.Op == graph.SliceCols && n.Type.Cols != graph.One
}

func isSweep(n *graph.Node) bool { return isPointwise(n) || n.Op.IsAggregate() }

// reducesRows reports whether the node is finished only when all the rows of its kernel are.
func reducesRows(n *graph.Node) bool {
	return n.Op.IsAggregate() && n.Axis != graph.EachRow || n.Op == graph.ConvGradFilter || n.Op == graph.TransposedSpMM || accumulates(n)
}

// smallProduct is the largest result, in cells, of which each thread keeps a copy merely to split a long inner
// dimension.
const smallProduct = 128 * 128

// accumulates reports whether a product t(A) %*% B is summed over blocks of the rows of A and B. That lets it share
// a kernel with the work that makes them, and skip half of t(A) %*% A.
func accumulates(n *graph.Node) bool {
	if n.Op != graph.MatMul {
		return false
	}
	a, aTransposed := fused.ProductOperand(n, 0)
	b, bTransposed := fused.ProductOperand(n, 1)
	rows, cols := n.Type.Rows, n.Type.Cols
	small := rows.Known() && cols.Known() && float64(rows.N)*float64(cols.N) <= smallProduct
	return aTransposed && !bTransposed && (small || a == b || inKernel(a) || inKernel(b))
}

// rowsOf returns the rows that the node's kernel runs over.
func rowsOf(n *graph.Node) graph.Size {
	switch {
	case n.Op.IsAggregate() || n.Op == graph.ConvGradFilter || n.Op == graph.Permute:
		return n.Args[0].Type.Rows
	case accumulates(n):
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
