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

// In a long chain of functions that each call the last, every function holds all the earlier ones. Fused whole, each
// would be a kernel of its own, and the code would grow with the square of their number. So a function whose calls nest
// deeper than shallowCalls gets small kernels, all but the last of which its callers share.
const (
	shallowCalls    = 12
	smallKernelSize = 128
)

func kernelSizeLimit(f *graph.Func) int {
	if f.CallDepth > shallowCalls {
		return smallKernelSize
	}
	return maxKernelSize
}

func codeSize(n *graph.Node) int {
	switch {
	case n.Op.Has(graph.Contraction):
		return productSize
	case !n.Op.IsCellwise():
		return stageSize
	}
	return max(n.Op.Cost(), 1)
}

// size is how much of the limit a task takes. It leaves room for the work on the task's result.
func (t *task) size(limit int) int {
	if t.external {
		return 0
	}
	return min(codeSize(t.node), limit/2)
}

// boundKernels divides the tasks, in order, into segments, so that no kernel is much larger than the limit. No kernel
// spans two segments. A segment ends only where one level has grown too large, so equal layers are cut alike however
// much comes before them, and can share their kernels.
func boundKernels(tasks []*task, limit int) {
	total := 0
	for _, t := range tasks {
		total += t.size(limit)
	}
	for total > limit && splitSegments(tasks, trialLevels(tasks), limit) { // a split moves tasks to other levels
		for _, t := range tasks {
			for i := range t.edges {
				if e := &t.edges[i]; e.fuses() && e.from.segment < t.segment {
					e.cut = "its kernel would grow too large"
				}
			}
		}
	}
}

// trialLevels returns the level that partition would give each task.
func trialLevels(tasks []*task) []int {
	levels, early := make([]int, len(tasks)), make([]bool, len(tasks))
	for i, t := range tasks {
		early[i] = t.early
	}
	assignLevels(tasks)
	for i, t := range tasks {
		levels[i], t.early = t.level, early[i]
	}
	return levels
}

// splitSegments starts a segment at each task that would take its level past the limit, and reports whether any did.
func splitSegments(tasks []*task, levels []int, limit int) bool {
	type place struct{ segment, level int }
	sizes, splits := map[place]int{}, 0
	for i, t := range tasks {
		size, before := t.size(limit), sizes[place{t.segment + splits, levels[i]}]
		if size > 0 && before > 0 && before+size > limit {
			splits++
		}
		t.segment += splits
		sizes[place{t.segment, levels[i]}] += size
	}
	return splits > 0
}
