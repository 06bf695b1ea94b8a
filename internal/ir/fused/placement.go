package fused

import "github.com/opcc/opcc/internal/ir/graph"

// InKernel reports whether a kernel computes the node, rather than Go.
func InKernel(n *graph.Node) bool {
	if n.Op.IsCellwise() {
		halves := n.Op == graph.Convert && (n.Type.IsHalf() || n.Args[0].Type.IsHalf()) // Go has no 16-bit floats
		return n.Op.IsMaths() || halves || !n.Type.IsScalar() && !n.IsCast()
	}
	return n.Op.IsAggregate() || n.Op.IsRowwise() || n.Op.IsSparse() || n.Op.IsMatMul() || n.Op == graph.Transpose
}

// ReducesRows reports whether the node is finished only when all the rows of its kernel are.
func ReducesRows(n *graph.Node) bool {
	return n.Op.IsAggregate() && n.Axis != graph.EachRow || n.Op == graph.ConvGradFilter || n.Op == graph.TransposedSpMM || Accumulates(n)
}

// smallProduct is the largest result, in cells, of which each thread keeps a copy merely to split a long inner
// dimension.
const smallProduct = 128 * 128

// Accumulates reports whether a product t(A) %*% B is summed over blocks of the rows of A and B. That lets it share
// a kernel with the work that makes them, and skip half of t(A) %*% A.
func Accumulates(n *graph.Node) bool {
	if n.Op != graph.MatMul {
		return false
	}
	a, aTransposed := ProductOperand(n, 0)
	b, bTransposed := ProductOperand(n, 1)
	rows, cols := n.Type.Rows, n.Type.Cols
	small := rows.Known() && cols.Known() && float64(rows.N)*float64(cols.N) <= smallProduct
	return aTransposed && !bTransposed && (small || a == b || InKernel(a) || InKernel(b))
}
