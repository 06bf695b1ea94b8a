package library

// AreSoundTrees reports whether [WalkTrees] stays within tables that did not come from the compiler, and ends. It checks
// the rest of its operands as it goes.
func AreSoundTrees(nodes []uint64, trees []uint32, keyColumns int) bool {
	const inProgress = -1
	heights := make([]int, len(nodes)) // one more than the steps to the farthest leaf; 0 until the node is visited
	for tree := 0; tree+TreeColumns <= len(trees); tree += TreeColumns {
		root := uint64(trees[tree+TreeRoot])
		for stack := []uint64{root}; len(stack) > 0; {
			node := stack[len(stack)-1]
			if node+NodeColumn >= uint64(len(nodes)) || nodes[node+NodeColumn] > uint64(keyColumns)*TreeLanes {
				return false
			}
			first := nodes[node+NodeTest] >> 32
			switch isLeaf := nodes[node+NodeColumn] == 0; {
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
		if depth := uint64(trees[tree+TreeDepth]); uint64(heights[root]) > depth+1 || max(depth, uint64(trees[tree+TreeSteps])) > uint64(len(nodes)) {
			return false
		}
	}
	return len(trees)%TreeColumns == 0
}
