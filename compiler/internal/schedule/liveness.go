package schedule

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// liveness finds the last use of each matrix.
type liveness struct {
	stepsOf  map[*graph.Block][]fused.Step
	extracts map[*graph.Node][]*graph.Node // by index; nil where a result is unused
	inside   map[*graph.Node][]*graph.Node // the matrices that the blocks of a node read
	pending  []bool                        // by node ID: it dies in the current block, at a step not yet found
	diesIn   []*graph.Block                // by node ID: the block at one of whose steps it dies, as far as that is known
}

// lastUses groups the matrices that die in a block by where they do.
type lastUses struct {
	unused  []*graph.Node   // before the first step
	dying   [][]*graph.Node // by step
	results []*graph.Node   // after the last
}

func newLiveness(f *fused.Func) liveness {
	l := liveness{
		stepsOf: f.Steps, extracts: map[*graph.Node][]*graph.Node{}, inside: map[*graph.Node][]*graph.Node{},
		pending: make([]bool, f.NumNodes), diesIn: make([]*graph.Block, f.NumNodes),
	}
	f.Body.Walk(func(n *graph.Node) {
		if n.Op == graph.Extract {
			extracts := l.extracts[n.Args[0]]
			extracts = append(extracts, make([]*graph.Node, max(0, n.Index+1-len(extracts)))...)
			extracts[n.Index] = n
			l.extracts[n.Args[0]] = extracts
		}
	})
	return l
}

func isMatrix(n *graph.Node) bool {
	return n != nil && n.Type.Elem != tensor.Invalid && !n.Type.IsScalar()
}

func isOutput(o fused.Operand) bool { return o.Role == fused.ScalarOut || o.Role == fused.MatrixOut }

// outputs returns the values that a node defines: itself, or its Extracts by index.
func (l *liveness) outputs(n *graph.Node) []*graph.Node {
	switch {
	case n.Op == graph.Extract:
		return nil
	case n.Type.Elem == tensor.Invalid:
		return l.extracts[n]
	}
	return []*graph.Node{n}
}

func operandNodes(g *fused.Group, role fused.Role) (nodes []*graph.Node) {
	for _, o := range g.Operands {
		if o.Role == role {
			nodes = append(nodes, o.Node)
		}
	}
	return nodes
}

// defs returns values that a step defines, which include all such matrices.
func (l *liveness) defs(s fused.Step) []*graph.Node {
	if s.Group != nil {
		return operandNodes(s.Group, fused.MatrixOut)
	}
	return l.outputs(s.Node)
}

// uses returns values that a step reads, which include all such matrices.
func (l *liveness) uses(s fused.Step) []*graph.Node {
	switch {
	case s.Group != nil:
		return operandNodes(s.Group, fused.MatrixIn)
	case s.Node.Op.IsControl():
		return slices.Concat(s.Node.Args, l.usesInside(s.Node))
	}
	return s.Node.Args
}

func (l *liveness) usesInside(n *graph.Node) []*graph.Node {
	nodes, known := l.inside[n]
	if known {
		return nodes
	}
	for _, block := range n.Blocks {
		for _, step := range l.stepsOf[block] {
			nodes = append(nodes, l.uses(step)...)
		}
		nodes = append(nodes, block.Results...)
	}
	nodes = slices.DeleteFunc(nodes, func(n *graph.Node) bool { return !isMatrix(n) })
	l.inside[n] = nodes
	return nodes
}

// lastUses finds, by a backward scan, where the given matrices and those that the block defines die.
func (l *liveness) lastUses(block *graph.Block, given []*graph.Node) lastUses {
	steps := l.stepsOf[block]
	last := lastUses{dying: make([][]*graph.Node, len(steps))}
	l.markPending(given)
	for _, step := range steps {
		l.markPending(l.defs(step))
	}
	last.results = l.takePending(nil, block.Results)
	for i, step := range slices.Backward(steps) {
		last.dying[i] = l.takePending(l.takePending(nil, l.uses(step)), l.defs(step))
		for _, n := range last.dying[i] {
			l.diesIn[n.ID] = block
		}
	}
	last.unused = l.takePending(nil, given)
	return last
}

func (l *liveness) markPending(nodes []*graph.Node) {
	for _, n := range nodes {
		if isMatrix(n) {
			l.pending[n.ID] = true
		}
	}
}

// takePending appends the pending nodes to dead, and clears their flags.
func (l *liveness) takePending(dead, nodes []*graph.Node) []*graph.Node {
	for _, n := range nodes {
		if n != nil && l.pending[n.ID] {
			l.pending[n.ID] = false
			dead = append(dead, n)
		}
	}
	return dead
}
