package fuse

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// addStreams lets a kernel read its input as several concurrent streams if a single stream from memory would limit its
// speed: all its stages are sweeps, the first is light, and only one operand is large. A kernel with more large
// operands has several streams already.
func (g *groupBuilder) addStreams(s *rt.LaunchConfig) {
	if s.Batch != nil || len(g.Strided) > 0 {
		return
	}
	first := g.Stages[0]
	notSweep := func(stage *fused.Stage) bool { return stage.Kind != fused.RowSweep && stage.Kind != fused.ColumnSweep }
	if first.Cost() > fused.LightCost || slices.ContainsFunc(g.Stages, notSweep) || !g.Flat && first.Kind != fused.RowSweep {
		return
	}
	var large []*graph.Node
	for _, o := range g.Operands {
		if t := o.Node.Type; !t.IsScalar() && t.Rows == g.Rows && (g.Flat || t.Cols != graph.One) {
			large = append(large, o.Node)
		}
	}
	if len(large) != 1 || !slices.ContainsFunc(first.Nodes, func(n *graph.Node) bool { return slices.Contains(n.Args, large[0]) }) {
		return
	}
	g.add(&s.StreamBytes, float64(large[0].Type.Elem.Size()), g.perRow(large[0].Type.Cols))
	extent, known := s.Extent.Constant()
	if bytes, alsoKnown := s.StreamBytes.Constant(); known && alsoKnown && !rt.BenefitsFromStreams(extent, bytes) {
		s.StreamBytes = nil
	}
}
