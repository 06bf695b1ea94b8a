package fuse

import (
	"github.com/opcc/opcc/internal/ir/graph"
)

// The rough size of code, in cell-wise additions. Compiling a kernel cannot be interrupted, and takes memory by its size.
const (
	largestKernel = 8192
	productSize   = 256
	stageSize     = 32
)

func codeSize(n *graph.Node) int {
	switch {
	case n.Op.Has(graph.Contraction):
		return productSize
	case !n.Op.IsCellwise():
		return stageSize
	}
	return max(n.Op.Cost(), 1)
}

// boundKernels divides the tasks, in their order, into runs that no kernel spans.
func boundKernels(tasks []*task) {
	size := 0
	for _, t := range tasks {
		if !t.external {
			size += codeSize(t.node)
		}
		t.segment = size / largestKernel
		for i := range t.edges {
			if l := &t.edges[i]; l.fuses() && l.from.segment < t.segment {
				l.cut = "its kernel would grow too large"
			}
		}
	}
}
