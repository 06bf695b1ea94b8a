package layout

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// Gathers moves each gather of long rows into a kernel, where threads share it and its rows go straight to their
// users. Go code only checks the indices.
func Gathers(f *graph.Func) *graph.Func {
	if !f.Body.Contains(suitsKernel) {
		return f
	}
	return graph.Rewrite(f, func(b *graph.Builder, old *graph.Node, args []*graph.Node) *graph.Node {
		if !suitsKernel(old) {
			return nil
		}
		t, rows := b.NewType(old.Type), b.RowIndices(args[0], args[1])
		return b.SparseOp(graph.GatherRows, graph.Invalid, t.Rows, t.Cols, args[0], rows, rows, b.IntBytes())
	})
}

func suitsKernel(n *graph.Node) bool {
	t := n.Type
	return n.Op == graph.Gather && t.Rows != graph.One && t.Cols != graph.One && !fused.IsNarrow(t)
}
