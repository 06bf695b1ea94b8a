package measure

import (
	"cmp"
	"slices"

	"github.com/opcc/opcc/internal/ir/source"
)

// NodeTime is the part of one node of a model in a call.
type NodeTime struct {
	source.Node
	Seconds float64
	// Kernels lists those that compute it. It is empty if the host does all the work, as in a library routine.
	Kernels []string
}

// ByNode divides a call's time between the nodes of a model, the slowest first. Launches and the host's steps are
// timed one by one. The nodes that are fused into a kernel share its time by the estimated cost of their operations.
func (t *Timing) ByNode() []NodeTime {
	var order []source.Pos
	byPos := map[source.Pos]*NodeTime{}
	add := func(pos source.Pos, seconds float64, kernel string) {
		node, ok := pos.Node()
		if !ok {
			return
		}
		if byPos[pos] == nil {
			byPos[pos], order = &NodeTime{Node: node}, append(order, pos)
		}
		n := byPos[pos]
		if n.Seconds += seconds; kernel != "" && !slices.Contains(n.Kernels, kernel) {
			n.Kernels = append(n.Kernels, kernel)
		}
	}
	for _, k := range t.Kernels {
		total := 0.0
		for _, cost := range k.costs {
			total += cost
		}
		if total == 0 { // it only moves cells
			add(k.Group.MainPos(), k.Seconds, k.Group.Name())
			continue
		}
		for i, n := range k.Group.Nodes {
			add(n.Pos, k.Seconds*k.costs[i]/total, k.Group.Name())
		}
	}
	for _, s := range t.Steps {
		add(s.Node.Pos, s.Seconds, "")
	}
	var nodes []NodeTime
	for _, pos := range order {
		nodes = append(nodes, *byPos[pos])
	}
	slices.SortStableFunc(nodes, func(a, b NodeTime) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return nodes
}
