package lower

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// registerSweep is a sweep that runs on the sums of a product or a convolution while they are in registers: see
// [fused.Stage.InRegisters].
type registerSweep struct {
	*lowerer
	stage  *fused.Stage
	source *graph.Node
	// matrices lists the others that it reads, and those that it stores. Their views start at the same cell.
	matrices []*graph.Node
	views    map[*graph.Node]view
}

// registerSweepOf returns the sweep that takes a node from its registers, or nil if the node is stored.
func (l *lowerer) registerSweepOf(source *graph.Node) *registerSweep {
	stages := l.group.Stages
	next := 1 + slices.IndexFunc(stages, func(s *fused.Stage) bool { return s.Nodes[0] == source })
	if next == len(stages) || !stages[next].InRegisters {
		return nil
	}
	s := &registerSweep{lowerer: l, stage: stages[next], source: source}
	for _, n := range s.stage.Nodes {
		for _, arg := range n.Args {
			if arg != source && !arg.Type.IsScalar() && !slices.Contains(s.stage.Nodes, arg) && !slices.Contains(s.matrices, arg) {
				s.matrices = append(s.matrices, arg)
			}
		}
	}
	s.matrices = append(s.matrices, s.stage.Stores...)
	return s
}

// at returns the sweep from a row of the block and a column on.
func (s registerSweep) at(row, col vir.Int) *registerSweep {
	s.views = map[*graph.Node]view{}
	for _, n := range s.matrices {
		if v := s.rowsOrBroadcast(n); n.Type.Cols == graph.One {
			s.views[n] = s.from(v, row, vir.N(0))
		} else {
			s.views[n] = s.from(v, row, col)
		}
	}
	return &s
}

// run does the sweep's work on the first vectors of some rows. It interleaves as many vectors as there are registers for,
// which is more as the sums are used up.
func (s *registerSweep) run(rows []vir.Vec, parts []vir.ActiveLanes) {
	const maxVectors = 8
	var sums vir.Vec
	var positions []position
	for row, vectors := range rows {
		sums = append(sums, vectors...)
		for vector, part := range parts {
			positions = append(positions, position{row, vector, part})
		}
	}
	defer func(line int32) { s.Line = line }(s.Line)
	for len(sums) > 0 {
		count := min(max(1, (s.Target().Registers-len(sums))/2), maxVectors, len(sums))
		s.bundle(sums[:count], positions[:count])
		sums, positions = sums[count:], positions[count:]
	}
}

func (s *registerSweep) bundle(sums vir.Vec, positions []position) {
	address := func(v view, row, vector int) vir.Addr {
		return s.At(v.base, s.times(v.stride, row), vir.N(vector*s.Lanes()*v.cellBytes))
	}
	c := s.newCells(func(n *graph.Node) (cells vir.Vec) {
		for _, at := range positions {
			if v := s.views[n]; n.Type.Cols == graph.One {
				cells = append(cells, s.broadcastCell(v, address(v, at.row, 0))...)
			} else {
				cells = append(cells, s.loadCells(v, address(v, at.row, at.vector), v.partIn(at.live))...)
			}
		}
		return cells
	})
	c.values[s.source] = sums
	c.invariant = func(n *graph.Node) bool { return s.Target().FastFMA && n.Args[1].IsScalarConst() }
	for _, n := range s.stage.Nodes {
		c.compute(n)
	}
	for _, n := range s.stage.Stores {
		s.lowerer.at(n)
		for i, at := range positions {
			v := s.views[n]
			s.storeCells(v, address(v, at.row, at.vector), c.toStore(v, n).At(i), v.partIn(at.live))
		}
	}
}
