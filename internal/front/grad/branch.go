package grad

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// branch differentiates an If with another If on the same condition. The values inside the first are out of scope, so
// each side recomputes those that its derivatives need.
func (s *backward) branch(n *graph.Node) {
	var sides [2]backward
	var blocks [2]*graph.Block
	for i, old := range n.Blocks {
		s.b.Open()
		sides[i] = s.side(n, old)
		blocks[i] = s.b.Close()
	}
	sources := slices.Concat(sides[0].worklist, sides[1].worklist)
	slices.SortFunc(sources, graph.ByID)
	sources = slices.Compact(sources)
	for i, block := range blocks {
		s.b.Reopen(block)
		gradients := make([]*graph.Node, len(sources))
		for j, source := range sources {
			if gradients[j] = sides[i].adjoints[source]; gradients[j] == nil {
				gradients[j] = s.zeros(source.Type)
			}
		}
		s.b.Close(gradients...)
	}
	s.b.Pos = n.Pos
	backward := s.b.Control(graph.If, n.Args, blocks[:]...)
	for j, source := range sources {
		s.add(source, s.b.Extract(backward, j, source.Type.WithElem(graph.Computed(source.Type.Elem))))
	}
}

// side differentiates one side of the If n. Nodes from before n are left on its worklist.
func (s *backward) side(n *graph.Node, block *graph.Block) backward {
	opcode := s.b.Opcode
	results := s.b.Inline(block, s.withoutEffects)
	s.b.Opcode = opcode
	side := backward{Tape: s.Tape, activity: s.activity}
	s.activity.explore(results...)
	for _, extract := range s.extracts[n] {
		if result := results[extract.Index]; s.activity.active[result] {
			side.add(result, s.fit(s.adjoints[extract], result.Type))
		}
	}
	side.propagate(n.ID)
	return side
}

// withoutEffects drops the effects of a recomputed branch, so that it does not print twice. It refuses a branch that
// uses the result of one, such as a clock or a random generator, since that cannot be recomputed.
func (s *backward) withoutEffects(b *graph.Builder, old *graph.Node, _ []*graph.Node) *graph.Node {
	s.host.Spend(1)
	switch {
	case old.Op == graph.Extract && old.Args[0].Op == graph.Library && old.Args[0].Effect:
		s.refuse(old.Args[0])
	case old.Op == graph.Library && old.Effect:
		return b.Int(0)
	}
	return nil
}
