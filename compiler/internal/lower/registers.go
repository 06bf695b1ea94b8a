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

// run does the sweep's work on the first vectors of a row.
func (s *registerSweep) run(row int, sums vir.Vec, parts []vir.ActiveLanes) {
	address := func(v view, vector int) vir.Addr {
		return s.At(v.base, s.times(v.stride, row), vir.N(vector*s.Lanes()*v.cellBytes))
	}
	line := s.Line
	for i, part := range parts {
		c := s.newCells(func(n *graph.Node) vir.Vec {
			v := s.views[n]
			if n.Type.Cols == graph.One {
				return s.broadcastCell(v, address(v, 0))
			}
			return s.loadCells(v, address(v, i), v.partIn(part))
		})
		c.values[s.source] = sums.At(i)
		c.invariant = func(n *graph.Node) bool { return s.Target().FastFMA && n.Args[1].IsScalarConst() }
		for _, n := range s.stage.Nodes {
			c.compute(n)
		}
		for _, n := range s.stage.Stores {
			v := s.views[n]
			s.lowerer.at(n)
			s.storeCells(v, address(v, i), c.toStore(v, n), v.partIn(part))
		}
	}
	s.Line = line
}
