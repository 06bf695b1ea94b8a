package lower

import (
	"math/bits"
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// unrolling is how many independent vectors a sweep has in flight, to hide the latency of its work.
type unrolling struct {
	vectors int // of one row
	rows    int // or one vector of each of this many rows (unroll-and-jam)
	// shortRow is the longest row, in cells, for which unroll-and-jam pays.
	shortRow int
	// anyWidth says that unroll-and-jam pays for long rows too.
	anyWidth bool
	// interleaved says that the vectors go through each operation together. Light work goes a vector at a time, which
	// takes fewer registers, and the processor overlaps it anyway.
	interleaved bool
	// reciprocals says to replace divisions by invariants, since the other work is too light to hide their latency.
	reciprocals bool
	run         int // the iterations between two flushes of the sums, or two polls
	cycles      int // the rough cost of one vector
}

const (
	longCost   = 80  // in additions
	heavyCost  = 400 // past this, code size matters more than latency
	pollCycles = 4000
	// Rows from shortRowBytes up are read one after another, as the processor's prefetcher expects.
	shortRowBytes = 512
)

func (s *sweep) chooseUnrolling() unrolling {
	cost, registers := s.stage.Cost(), s.Target().Registers
	u := unrolling{vectors: 4, interleaved: cost > fused.LightCost, cycles: max(1, (cost+len(s.cursors)*s.VectorBytes()/4)/2)}
	u.reciprocals = s.Target().FastFMA && cost <= graph.Div.Cost()+fused.LightCost && (s.group.Flat || s.stage.Kind == fused.RowSweep)
	// The unrolling sets the order in which a row is summed. For a sum that another kernel computes too, it must not
	// depend on the rest of the stage.
	fixed := !s.stage.IsRowPerLane() && slices.ContainsFunc(s.aggregates, func(n *graph.Node) bool {
		return isFloatSum(n) && n.Axis == graph.EachRow && s.group.Recomputed[n]
	})
	switch {
	case fixed:
	case cost > heavyCost || s.stage.IsRowPerLane() && !s.group.Flat:
		u.vectors = 1
	case u.interleaved:
		// Vectors in flight are worth many spills, which are off the critical path. Eight are worth their code only
		// if the work is short, and leave too long a tail in each row.
		if u.vectors = min(8, 3*registers/s.pressure()); cost > longCost || !s.group.Flat {
			u.vectors = min(u.vectors, 4)
		}
	case len(s.aggregates) == 1 && cost <= 3:
		u.vectors = 8
	case len(s.aggregates) > 0:
		u.vectors = min(4, (registers-4)/len(s.aggregates))
	}
	u.vectors = 1 << (bits.Len(uint(max(u.vectors, 1))) - 1)
	u.rows = min(u.vectors, fused.UnrollRows)
	u.run = max(1, pollCycles/(u.cycles*u.vectors))
	if fixed {
		u.run = runLength
	}
	if slices.ContainsFunc(s.aggregates, isFloatSum) {
		u.run = min(u.run, runLength, 128/u.vectors)
	}

	// Jammed rows share each update of a column aggregate.
	columns := !fixed && slices.ContainsFunc(s.stage.Nodes, func(n *graph.Node) bool { return n.Axis == graph.EachColumn })
	u.anyWidth = columns && len(s.aggregates) == 0
	if !u.anyWidth {
		u.run = min(u.run, 2*runLength)
		u.shortRow = min(u.run*s.Lanes(), max(shortRowBytes/s.size, u.vectors*s.Lanes())-1)
		if width := s.stage.Width; width.Known() && !columns && width.N >= 2*u.vectors*s.Lanes() {
			u.rows = 1
		}
	}
	return u
}

// pressure estimates the registers that one vector's work takes at its peak.
func (s *sweep) pressure() int {
	const mathsTemporaries = 2
	lastUse := map[*graph.Node]int{}
	for i, n := range s.stage.Nodes {
		for _, arg := range n.Args {
			lastUse[arg] = i
		}
	}
	for _, n := range s.stage.Stores {
		lastUse[n] = len(s.stage.Nodes)
	}
	live, peak := map[*graph.Node]bool{}, 1
	for i, n := range s.stage.Nodes {
		for _, arg := range n.Args {
			if lastUse[arg] == i {
				delete(live, arg)
			} else if !arg.Type.IsScalar() {
				live[arg] = true
			}
		}
		if n.Op.IsCellwise() {
			live[n] = true
		}
		if peak = max(peak, len(live)); n.Op.IsMaths() {
			peak = max(peak, len(live)+mathsTemporaries)
		}
	}
	return peak + len(s.aggregates)
}
