package library

import "github.com/opcc/opcc/internal/data/treetable"

// AreSoundTrees reports whether [WalkTrees] stays within tables that did not come from the compiler, and ends. It checks
// the rest of its operands as it goes.
func AreSoundTrees(nodes []uint64, trees []uint32, keyColumns int) bool {
	const inProgress = -1
	heights := make([]int, len(nodes)) // one more than the steps to the farthest leaf; 0 until the node is visited
	for tree := 0; tree+treetable.Columns <= len(trees); tree += treetable.Columns {
		root := uint64(trees[tree+treetable.Root])
		for stack := []uint64{root}; len(stack) > 0; {
			node := stack[len(stack)-1]
			if node+treetable.NodeColumn >= uint64(len(nodes)) {
				return false
			}
			if column := nodes[node+treetable.NodeColumn]; column%treetable.Lanes != 0 || column/treetable.Lanes > uint64(keyColumns) {
				return false
			}
			first := nodes[node+treetable.NodeTest] >> 32
			switch isLeaf := nodes[node+treetable.NodeColumn] == 0; {
			case heights[node] > 0:
				stack = stack[:len(stack)-1]
			case isLeaf && first == node:
				heights[node] = 1
			case isLeaf || first+1 >= uint64(len(nodes)):
				return false
			case heights[node] == inProgress:
				heights[node] = 1 + max(heights[first], heights[first+1])
			default:
				if heights[node] = inProgress; heights[first] == inProgress || heights[first+1] == inProgress {
					return false // a cycle
				}
				stack = append(stack, first, first+1)
			}
		}
		if depth := uint64(trees[tree+treetable.Depth]); uint64(heights[root]) > depth+1 || max(depth, uint64(trees[tree+treetable.Steps])) > uint64(len(nodes)) {
			return false
		}
	}
	return len(trees)%treetable.Columns == 0
}
