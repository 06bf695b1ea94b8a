package graph

import "slices"

// Open starts a block inside the current one. New nodes and parameters go there until Close.
func (b *Builder) Open() { b.Reopen(&Block{}) }

// Reopen continues a block that was closed in the current one and that no node holds yet.
func (b *Builder) Reopen(block *Block) { b.scopes = append(b.scopes, scope{block: block}) }

// Close ends the innermost block.
func (b *Builder) Close(results ...*Node) *Block {
	s := b.scopes[b.depth()]
	b.scopes = b.scopes[:b.depth()]
	for _, k := range s.keys {
		delete(b.known, k)
	}
	s.block.Results = results
	return s.block
}

// Control returns an If, a While or a For over closed blocks.
func (b *Builder) Control(op Op, args []*Node, blocks ...*Block) *Node {
	n := Node{Op: op, Args: slices.Clone(args), Blocks: blocks}
	for _, block := range blocks {
		n.Effect = n.Effect || slices.ContainsFunc(block.Nodes, func(n *Node) bool { return n.Effect })
	}
	return b.create(n, b.depth())
}

// Carried returns the values that a loop carries: before it, at the start of an iteration, and at its end.
// The slices are parts of the node and its block.
func (n *Node) Carried() (initial, params, next []*Node) {
	body := n.Blocks[0]
	if n.Op == While {
		return n.Args[1:], body.Params, body.Results[1:]
	}
	return n.Args[1:], body.Params[1:], body.Results
}

// Blocks returns the open blocks, outermost first.
func (b *Builder) Blocks() []*Block {
	blocks := make([]*Block, len(b.scopes))
	for i, s := range b.scopes {
		blocks[i] = s.block
	}
	return blocks
}

// Outlives reports whether n is still visible once the innermost block is closed.
func (b *Builder) Outlives(n *Node) bool { return int(b.depths[n.ID]) < b.depth() }
