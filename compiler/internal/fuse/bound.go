package fuse

import (
	"github.com/opcc/opcc/internal/ir/graph"
)

// Rough code sizes, in cell-wise additions. Kernel size is bounded because compiling one cannot be interrupted, and
// takes memory in proportion to its size.
const (
	maxKernelSize = 8192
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

// boundKernels divides the tasks, in order, into segments of bounded code size. No kernel spans two segments.
func boundKernels(tasks []*task) {
	size := 0
	for _, t := range tasks {
		if !t.external {
			size += codeSize(t.node)
		}
		t.segment = size / maxKernelSize
		for i := range t.edges {
			if e := &t.edges[i]; e.fuses() && e.from.segment < t.segment {
				e.cut = "its kernel would grow too large"
			}
		}
	}
}
