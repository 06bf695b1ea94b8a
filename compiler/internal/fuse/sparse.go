package fuse

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// storedCellCycles is the rough cost of following the index of a stored cell.
const storedCellCycles = 4

// addSparseCost adds the work of a sparse primitive for one row of its kernel.
func (g *groupBuilder) addSparseCost(s *rt.LaunchConfig, n *graph.Node) {
	perCell := float64(g.Elem.Size()) / movedBytesPerCycle
	g.add(&s.Cycles, storedCellCycles)
	if n.Op == graph.SparseMask || n.Op == graph.GatherRows {
		return
	}
	size := graph.SizeOf(n.Args[graph.SizeArg])
	if g.add(&s.Cycles, storedCellCycles, size); n.Op == graph.SpMM {
		g.add(&s.Cycles, perCell, size, n.Type.Cols)
	}
}
