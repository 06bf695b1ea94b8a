package rewrite

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// tables moves indexing before the work on a large constant of a narrow type. Such a constant stays narrow, so a table
// that is computed from it, as by unpacking and scaling, would be computed whole at every call.
type tables struct {
	work map[*graph.Node]int // of the new nodes that have been asked about; see workOn
}

// maxTableWork bounds the operations that are repeated for each use of a table.
const maxTableWork = 32

// workOn returns how many operations compute each row of n from that row of such constants, or 0 if n is no table.
func (t tables) workOn(n *graph.Node) int {
	work, known := t.work[n]
	switch {
	case known:
	case n.IsWidening() && n.Args[0].Op == graph.Const && cells(n) > SmallCells && n.Type.Rows != graph.One:
		work = 1
	case n.Op.IsCellwise() || n.Op == graph.ConcatCols:
		for _, arg := range n.Args {
			work += t.workOn(arg)
		}
		work = min(work+min(work, 1), maxTableWork+1)
	}
	t.work[n] = work
	return work
}

// takesRows reports whether an old node takes whole rows of a table.
func (t tables) takesRows(old *graph.Node, args []*graph.Node) bool {
	if old.Op != graph.Gather && (old.Op != graph.Slice || old.Type.Cols != old.Args[0].Type.Cols) {
		return false
	}
	work := t.workOn(args[0])
	return 0 < work && work <= maxTableWork
}

// rowsOf computes just the rows of n that the old node takes. The indices are its other arguments.
func (t tables) rowsOf(b *graph.Builder, n, old *graph.Node, indices []*graph.Node) *graph.Node {
	part := n.Type.WithMatrix(b.NewType(old.Type).Rows, n.Type.Cols)
	switch {
	case n.Type.Rows == graph.One:
		return n
	case t.workOn(n) == 0:
		return b.Rebuild(old, part, slices.Insert(slices.Clone(indices), 0, n))
	}
	args := make([]*graph.Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = t.rowsOf(b, arg, old, indices)
	}
	return b.Rebuild(n, part, args)
}
