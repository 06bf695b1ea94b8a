package fuse

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// largeRightBytes is the size from which a product's right side no longer stays in a core's own caches.
const largeRightBytes = 512 << 10

// rightBytes returns the size that a product's right side has in lanes, if that is known.
func rightBytes(product *graph.Node) (bytes float64, known bool) {
	depth, t := product.Args[0].Type.Cols, product.Type
	return float64(depth.N) * float64(t.Cols.N) * float64(fused.ElemOf(t.Elem).Size()), depth.Known() && t.Cols.Known()
}

// hasWideResult reports whether n is a product that threads could share by columns.
func hasWideResult(n *graph.Node) bool {
	return n.Op.IsMatMul() && n.Args[0].Op != graph.Transpose && (!n.Type.Cols.Known() || n.Type.Cols.N > fused.ColumnStep)
}

// hasTransposedBytes reports whether n is A t(B) on bytes. That is the form of a similarity search, whose B is usually large.
func hasTransposedBytes(n *graph.Node) bool {
	return n.Op == graph.ByteMatMul && n.Args[1].Op == graph.Transpose
}

// unfoldsLargeImage reports whether n is the im2row of a large image. Storing it would take several times the image's
// memory, and threads can divide its product by rows instead.
func unfoldsLargeImage(n *graph.Node) bool {
	const smallPixels = 256
	return n.Op == graph.Im2row && (!n.Type.Rows.Known() || n.Type.Rows.N > smallPixels)
}

// isolateLargeProducts gives each product with a large right side a kernel that holds only the cell-wise work after
// it, and so is separable. Beside such a product, storing its operand and its result costs next to nothing.
func isolateLargeProducts(tasks []*task) {
	const why = "threads may divide a large product by columns"
	isolated := map[*task]bool{}
	for _, t := range tasks {
		if hasWideResult(t.node) && !unfoldsLargeImage(t.node.Args[0]) {
			bytes, known := rightBytes(t.node)
			isolated[t] = bytes >= largeRightBytes || !known && hasTransposedBytes(t.node)
		}
		large := isolated[t]
		for i := range t.edges {
			switch e := &t.edges[i]; {
			case !e.fuses() || !e.sequential || !large && !isolated[e.from]:
			case !large && t.node.Op.IsCellwise():
				isolated[t] = true
			default:
				e.cut, e.sequential = why, false
			}
		}
	}
}

// isSeparable reports whether no column of the kernel's results needs another, and it may have a large product.
func (g *groupBuilder) isSeparable() bool {
	bytes, known := 0.0, true
	isMember := func(n *graph.Node) bool { return g.member[n] }
	for _, n := range g.Nodes {
		if n.Type.Cols != g.Nodes[0].Type.Cols || !n.Op.IsCellwise() && (!hasWideResult(n) || slices.ContainsFunc(n.Args, isMember)) {
			return false
		}
		if n.Op.IsMatMul() {
			size, isKnown := rightBytes(n)
			bytes, known = bytes+size, known && isKnown
		}
	}
	return g.hasMatMul() && (!known || bytes >= fused.PackedBytes)
}
