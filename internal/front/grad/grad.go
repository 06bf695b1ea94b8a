// Package grad is reverse-mode automatic differentiation. Given a loss and a variable in a graph under construction,
// it adds the nodes that compute the gradient.
//
// A derivative is ordinary nodes, so it fuses like anything else and can itself be differentiated. The adjoint of a
// node does not depend on which variable was asked for, so the builder shares it between the gradients of a loss.
package grad

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// Host is what a tape needs from the checker.
type Host interface {
	// Backward returns the gradients of the operands of an opcode that has a derivative of its own, given the gradient
	// g of the result that the Watch holds. They are in the order of the values that it saved.
	Backward(result, g *graph.Node) []*graph.Node
	// Formula evaluates the [graph.Primitive.Gradient] of n, given the gradient g of n.
	Formula(n, g *graph.Node) *graph.Node
	// Spend accounts for work.
	Spend(steps int)
	// Refuse reports that a node between the loss and the variable x cannot be differentiated. It does not return.
	Refuse(x, obstacle *graph.Node)
}

// Tape takes the gradients of one function.
type Tape struct {
	b    *graph.Builder
	host Host
}

// NewTape returns a tape for the function that b builds.
func NewTape(b *graph.Builder, host Host) *Tape { return &Tape{b, host} }

// Gradient returns the derivative of the float scalar loss with respect to x, in the innermost block.
//
// Inside a loop it takes the values that the loop carries to be independent of x, which only the finished loop can
// show. The caller must therefore call verify once every loop has ended.
func (t *Tape) Gradient(loss, x *graph.Node) (gradient *graph.Node, verify func()) {
	s := backward{Tape: t, activity: newActivity(x, t.host)}
	s.activity.explore(loss)
	s.add(loss, t.b.Number(loss.Type.Elem, 1))
	s.propagate(x.ID)
	if gradient = s.adjoints[x]; gradient == nil {
		gradient = t.zeros(x.Type)
	}
	return gradient, func() { s.activity.verifyLoops(t.b.Blocks()[0]) }
}

func (t *Tape) zeros(like graph.Type) *graph.Node {
	return t.b.Broadcast(t.b.Number(graph.Computed(like.Elem), 0), like.Shape()...)
}

// backward is the reverse sweep, which propagates adjoints from nodes to their arguments. It goes by decreasing ID, so
// a node comes after all its users.
type backward struct {
	*Tape
	activity *activity
	worklist []*graph.Node               // by rising ID
	adjoints map[*graph.Node]*graph.Node // the sum of the gradients that each node has received
	extracts map[*graph.Node][]*graph.Node
}

// add accumulates g into the adjoint of n, if n is active.
func (s *backward) add(n, g *graph.Node) {
	if !s.activity.active[n] {
		return
	}
	if s.adjoints == nil {
		s.adjoints, s.extracts = map[*graph.Node]*graph.Node{}, map[*graph.Node][]*graph.Node{}
	}
	if earlier := s.adjoints[n]; earlier != nil {
		g = s.sum(earlier, g)
	}
	s.adjoints[n] = g
	s.enqueue(n)
}

func (s *backward) enqueue(n *graph.Node) {
	if i, found := slices.BinarySearchFunc(s.worklist, n, graph.ByID); !found {
		s.worklist = slices.Insert(s.worklist, i, n)
	}
}

// propagate processes the nodes whose IDs are above floor. The others stay on the worklist.
func (s *backward) propagate(floor int) {
	for len(s.worklist) > 0 && s.worklist[len(s.worklist)-1].ID > floor {
		n := s.worklist[len(s.worklist)-1]
		s.worklist = s.worklist[:len(s.worklist)-1]
		s.host.Spend(len(n.Args))
		s.b.Pos = n.Pos
		switch {
		case n.Op == graph.If:
			s.branch(n)
		case n.Op == graph.Extract && n.Args[0].Op == graph.If:
			s.extracts[n.Args[0]] = append(s.extracts[n.Args[0]], n)
			s.enqueue(n.Args[0])
		case n.Op == graph.Extract:
			s.refuse(n.Args[0])
		case n.Op == graph.Watch && n.Text != "":
			s.opcode(n)
		default:
			s.primitive(n)
		}
	}
}

func (s *backward) refuse(obstacle *graph.Node) { s.host.Refuse(s.activity.x, obstacle) }

// opcode goes past the nodes of an opcode that has a derivative of its own, straight to its operands.
func (s *backward) opcode(n *graph.Node) {
	for i, g := range s.host.Backward(n, s.adjoints[n]) {
		if operand := n.Args[i+1]; s.activity.active[operand] {
			s.add(operand, s.fit(g, operand.Type))
		}
	}
}

// primitive applies the table of derivatives.
func (s *backward) primitive(n *graph.Node) {
	derive := derivatives[n.Op]
	if n.Op.Row().Gradient != "" {
		derive = fromFormula
	}
	if derive == nil {
		s.refuse(n)
	}
	d := &step{backward: s, n: n}
	for i, arg := range n.Args {
		if !isDifferentiable(n, i) || !s.activity.active[arg] {
			continue
		}
		d.i, d.x = i, arg
		if n.Op.IsCellwise() && n.Op != graph.Convert {
			s.add(arg, s.unbroadcast(d.unmasked(derive, s.adjoints[n], maxMasks), n.Type, arg.Type))
		} else {
			s.add(arg, s.fit(derive(d, s.adjoints[n]), arg.Type))
		}
	}
}

// fit converts and reshapes g to t, which has as many cells but may express its sizes differently. The gradient of a
// 16-bit float is an f32.
func (s *backward) fit(g *graph.Node, t graph.Type) *graph.Node {
	return s.b.Reshape(s.b.Convert(g, graph.Computed(t.Elem)), t.Shape()...)
}

// unbroadcast adds up g along the axes on which an argument was repeated to the shape of the result.
func (s *backward) unbroadcast(g *graph.Node, result, arg graph.Type) *graph.Node {
	var repeated []int
	shape := result.Shape()
	for axis, size := range arg.Aligned(result.Rank()) {
		if size != shape[axis] {
			repeated = append(repeated, axis)
		}
	}
	g = s.b.ReduceAxes(graph.ReduceSum, s.b.Broadcast(g, shape...), repeated...)
	return s.b.Reshape(g, arg.Shape()...)
}
