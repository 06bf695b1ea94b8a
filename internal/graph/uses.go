package graph

// Uses returns, by ID, how many times each node is an argument or a block's result.
func (f *Func) Uses() []int {
	uses := make([]int, f.NumNodes)
	count := func(nodes []*Node) {
		for _, n := range nodes {
			uses[n.ID]++
		}
	}
	count(f.Body.Results)
	f.Body.Walk(func(n *Node) {
		count(n.Args)
		for _, inner := range n.Blocks {
			count(inner.Results)
		}
	})
	return uses
}
