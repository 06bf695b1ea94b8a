package graph

// Watch returns a new node that holds the value of x. Nothing is folded through it, and no other node equals it.
// If x is result i of an opcode that has a derivative of its own, that derivative needs the values in saved.
func (b *Builder) Watch(x *Node, opcode string, i int, saved ...*Node) *Node {
	return b.create(Node{Op: Watch, Type: x.Type, Args: append([]*Node{x}, saved...), Text: opcode, Index: i}, b.depth())
}

// Blocks returns the open blocks, outermost first.
func (b *Builder) Blocks() []*Block {
	blocks := make([]*Block, len(b.scopes))
	for i, s := range b.scopes {
		blocks[i] = s.block
	}
	return blocks
}

// Repeat does the work of a closed branch again in the innermost block, and returns its results. The rule is as for
// [Rewrite]. What the branch takes from the blocks around it must be visible here.
func (b *Builder) Repeat(branch *Block, rule func(b *Builder, old *Node, args []*Node) *Node) []*Node {
	b.mapped = append(b.mapped, make([]*Node, b.Len()-len(b.mapped))...)
	keep := func(nodes ...*Node) {
		for _, n := range nodes {
			if n != nil {
				b.mapped[n.ID] = n
			}
		}
	}
	keep(branch.Results...)
	branch.Walk(func(n *Node) {
		keep(n.Args...)
		keep(n.Type.Rows.Node, n.Type.Cols.Node)
		for _, inner := range n.Blocks {
			keep(inner.Results...)
		}
	})
	branch.Walk(func(n *Node) { b.mapped[n.ID] = nil })
	r := rewriter{Builder: b, rule: rule}
	return r.block(branch)
}
