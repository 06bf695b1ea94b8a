package fuse

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// A kernel has lanes of one width. Floats are computed in lanes of their own, and change width as a wide kernel loads
// or stores them. Integers and bools can be computed in any lanes that hold them.

// chooseLanes returns, by ID, the lanes of the kernel that computes each node. They are the narrowest that will do,
// unless that would cut integer work off from users that are all wide.
func chooseLanes(f *graph.Func) []vir.Elem {
	lanes, hasNarrowUser := make([]vir.Elem, f.NumNodes), make([]bool, f.NumNodes)
	used := make([]bool, f.NumNodes)
	var nodes []*graph.Node
	f.Body.Walk(func(n *graph.Node) { nodes = append(nodes, n) })
	for _, n := range slices.Backward(nodes) {
		lanes[n.ID] = fused.ElemOf(n.Type.Elem)
		anyLanes := !fused.InKernel(n)
		if n.Op.IsCellwise() {
			from := n.Args[len(n.Args)-1].Type.Elem
			lanes[n.ID], anyLanes = max(lanes[n.ID], fused.ElemOf(from)), !from.IsFloat()
		}
		if anyLanes && !n.Type.Elem.IsFloat() && used[n.ID] && !hasNarrowUser[n.ID] {
			lanes[n.ID] = vir.F64
		}
		for _, arg := range n.Args {
			used[arg.ID] = true
			hasNarrowUser[arg.ID] = hasNarrowUser[arg.ID] || !fused.InKernel(n) || lanes[n.ID] == vir.F32
		}
	}
	return lanes
}

// lanesHolding returns the lanes in which a value can go from node to node.
func (fs *fuser) lanesHolding(n *graph.Node) vir.Elem {
	if n.Type.Elem.IsFloat() {
		return fused.ElemOf(n.Type.Elem)
	}
	return fs.lanes[n.ID]
}
