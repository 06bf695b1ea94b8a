package fuse

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// sweepsNarrow reports whether a sweep along the node's rows would leave most lanes idle.
func sweepsNarrow(n *graph.Node) bool {
	elem := n.Type.Elem
	if n.Op == graph.Convert {
		elem = tensor.Float64
	}
	return isSweep(n) && fused.IsNarrow(graph.Type{Elem: elem, Cols: fused.Width(n)})
}

// prefersNarrow reports whether the kernel's narrow rows can be processed one row per lane, and whether that saves
// more than transposing them costs. The code is then unrolled over the columns.
func (g *groupBuilder) prefersNarrow() bool {
	// The costs for each row, in additions.
	const transposing, laneReduction = 4, 6
	if g.Rows.Known() && g.Rows.N < fused.PaddingRows || len(g.Strided) > 0 {
		return false
	}
	saved, transposed, size := 0.0, 0, 0
	for _, n := range g.Nodes {
		if !n.Type.IsFloat() || n.Op == graph.Convert && !n.Args[0].Type.IsFloat() {
			return false
		}
		if !sweepsNarrow(n) {
			continue
		}
		size += fused.Width(n).N * codeSize(n)
		switch {
		case n.Axis == graph.EachColumn || n.Op == graph.SliceCols || n.Op == graph.Convert:
			return false
		case n.Axis == graph.EachRow:
			saved += laneReduction
		default:
			idle := 1 - float64(fused.Width(n).N*g.Elem.Size())/fused.LineBytes
			saved += idle * float64(n.Op.Cost()-1)
		}
	}
	for _, o := range g.Operands {
		if o.Node.Type.Rows == g.Rows && fused.IsNarrow(o.Node.Type) {
			transposed++
		}
	}
	return size <= maxKernelSize && saved >= float64(transposing*max(transposed, 1))
}

func (g *groupBuilder) isNarrow(n *graph.Node) bool { return g.narrow && sweepsNarrow(n) }
