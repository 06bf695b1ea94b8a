package fuse

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// maxRegisterCost bounds a sweep that is done in registers, since its code is repeated for every vector of a tile.
const maxRegisterCost = 48

// keepInRegisters finds the sweeps that can take the sums of the stage before them straight from its registers. That
// saves a store and a load, which matter where each sum has few terms.
func (g *groupBuilder) keepInRegisters() {
	readers := map[*graph.Node]int{}
	for _, stage := range g.Stages {
		read := map[*graph.Node]bool{}
		for _, n := range stage.Nodes {
			for _, a := range g.reads(n) {
				read[a.node] = true
			}
		}
		for n := range read {
			readers[n]++
		}
	}
	for i, sweep := range g.Stages[1:] {
		source := g.Stages[i].Nodes[0]
		if g.endsInRegisters(source) && readers[source] == 1 && g.results[source] == "" && isLightSweepOf(sweep, source) {
			sweep.InRegisters, g.Stages[i].Stores = true, nil
		}
	}
}

// endsInRegisters reports whether the loop of a node finishes each sum before it first stores it.
func (g *groupBuilder) endsInRegisters(n *graph.Node) bool {
	if n.Op.IsMatMul() {
		_, transposed := fused.ProductOperand(n, 0)
		return g.Packed[n] != nil && !transposed && n.Args[0].Type.Cols.N <= fused.PackedDepth*fused.StepTerms(n)
	}
	return n.Op == graph.DepthwiseNHWC
}

func isLightSweepOf(s *fused.Stage, source *graph.Node) bool {
	heavy := func(n *graph.Node) bool {
		return !n.Op.IsCellwise() || n.Op.IsMaths() || n.Type.Cols != source.Type.Cols
	}
	reads := func(n *graph.Node) bool { return slices.Contains(n.Args, source) }
	return s.Kind == fused.RowSweep && s.Cost() <= maxRegisterCost && !slices.ContainsFunc(s.Nodes, heavy) && slices.ContainsFunc(s.Nodes, reads)
}
