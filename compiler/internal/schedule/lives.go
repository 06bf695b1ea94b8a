package schedule

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// lives finds where each matrix is needed for the last time.
type lives struct {
	stepsOf map[*graph.Block][]fused.Step
	picks   map[*graph.Node][]*graph.Node // by index; nil where nothing picks a result
	inside  map[*graph.Node][]*graph.Node // the matrices that the blocks of a node read
	pending []bool                        // by node ID: it dies in the block in hand, at a step not yet found
	diesIn  []*graph.Block                // by node ID: the block at one of whose steps it dies, as far as that is known
}

// lifetimes divides the matrices that die in a block by where they do.
type lifetimes struct {
	unused  []*graph.Node   // before the first step
	dying   [][]*graph.Node // by step
	results []*graph.Node   // after the last
}

func newLives(f *fused.Func) lives {
	l := lives{
		stepsOf: f.Steps, picks: map[*graph.Node][]*graph.Node{}, inside: map[*graph.Node][]*graph.Node{},
		pending: make([]bool, f.NumNodes), diesIn: make([]*graph.Block, f.NumNodes),
	}
	f.Body.Walk(func(n *graph.Node) {
		if n.Op == graph.Extract {
			picks := l.picks[n.Args[0]]
			picks = append(picks, make([]*graph.Node, max(0, n.Index+1-len(picks)))...)
			picks[n.Index] = n
			l.picks[n.Args[0]] = picks
		}
	})
	return l
}

func isMatrix(n *graph.Node) bool {
	return n != nil && n.Type.Elem != tensor.Invalid && !n.Type.IsScalar()
}

func isOutput(o fused.Operand) bool { return o.Role == fused.ScalarOut || o.Role == fused.MatrixOut }

// outputs returns the values that a node gives: itself, or its Picks by index.
func (l *lives) outputs(n *graph.Node) []*graph.Node {
	switch {
	case n.Op == graph.Extract:
		return nil
	case n.Type.Elem == tensor.Invalid:
		return l.picks[n]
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

// gives returns the values of a step, which include all its matrices.
func (l *lives) gives(s fused.Step) []*graph.Node {
	if s.Group != nil {
		return operandNodes(s.Group, fused.MatrixOut)
	}
	return l.outputs(s.Node)
}

// needs returns values that a step reads, which include all such matrices.
func (l *lives) needs(s fused.Step) []*graph.Node {
	switch {
	case s.Group != nil:
		return operandNodes(s.Group, fused.MatrixIn)
	case s.Node.Op.IsControl():
		return slices.Concat(s.Node.Args, l.neededInside(s.Node))
	}
	return s.Node.Args
}

func (l *lives) neededInside(n *graph.Node) []*graph.Node {
	nodes, known := l.inside[n]
	if known {
		return nodes
	}
	for _, block := range n.Blocks {
		for _, step := range l.stepsOf[block] {
			nodes = append(nodes, l.needs(step)...)
		}
		nodes = append(nodes, block.Results...)
	}
	nodes = slices.DeleteFunc(nodes, func(n *graph.Node) bool { return !isMatrix(n) })
	l.inside[n] = nodes
	return nodes
}

// lifetimes places the death of the given matrices and of those that the block's steps give.
func (l *lives) lifetimes(block *graph.Block, given []*graph.Node) lifetimes {
	steps := l.stepsOf[block]
	life := lifetimes{dying: make([][]*graph.Node, len(steps))}
	l.await(given)
	for _, step := range steps {
		l.await(l.gives(step))
	}
	life.results = l.settle(nil, block.Results)
	for i, step := range slices.Backward(steps) {
		life.dying[i] = l.settle(l.settle(nil, l.needs(step)), l.gives(step))
		for _, n := range life.dying[i] {
			l.diesIn[n.ID] = block
		}
	}
	life.unused = l.settle(nil, given)
	return life
}

func (l *lives) await(nodes []*graph.Node) {
	for _, n := range nodes {
		if isMatrix(n) {
			l.pending[n.ID] = true
		}
	}
}

// settle appends those of the nodes that are pending, which they then no longer are.
func (l *lives) settle(dead, nodes []*graph.Node) []*graph.Node {
	for _, n := range nodes {
		if n != nil && l.pending[n.ID] {
			l.pending[n.ID] = false
			dead = append(dead, n)
		}
	}
	return dead
}
