// Package grad differentiates a graph under construction, in reverse mode.
//
// A derivative is ordinary nodes, so it fuses like anything else and can be differentiated in its turn. The gradient
// by a node does not depend on which variable was asked for, so the builder shares it between the gradients of a loss.
package grad

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// Host is what a tape needs from the checker.
type Host interface {
	// Backward returns the gradients by the operands of an opcode that has a derivative of its own, given the gradient
	// g by the result that the Watch holds. They are in the order of the values that it saved.
	Backward(result, g *graph.Node) []*graph.Node
	// Formula evaluates the [graph.Primitive.Gradient] of n, given the gradient g by n.
	Formula(n, g *graph.Node) *graph.Node
	// Spend accounts for work.
	Spend(steps int)
	// Refuse ends the check, since the obstacle lies between a loss and the variable x. It does not return.
	Refuse(x, obstacle *graph.Node)
}

// Tape takes the gradients of one function.
type Tape struct {
	b    *graph.Builder
	host Host
}

// NewTape returns a tape for the function that b builds.
func NewTape(b *graph.Builder, host Host) *Tape { return &Tape{b, host} }

// Gradient returns the derivative of the float scalar loss by x, in the innermost block.
//
// Inside a loop it takes the values that the loop carries to be independent of x, which only the finished loop can
// show. The caller must therefore call verify once every loop has ended.
func (t *Tape) Gradient(loss, x *graph.Node) (gradient *graph.Node, verify func()) {
	s := backward{Tape: t, activity: newActivity(x, t.host)}
	s.activity.explore(loss)
	s.add(loss, t.b.Number(loss.Type.Elem, 1))
	s.back(x.ID)
	if gradient = s.adjoints[x]; gradient == nil {
		gradient = t.zeros(x.Type)
	}
	return gradient, func() { s.activity.verifyLoops(t.b.Blocks()[0]) }
}

func (t *Tape) zeros(like graph.Type) *graph.Node {
	return t.b.Broadcast(t.b.Number(like.Elem, 0), like.Rows, like.Cols)
}

// backward hands gradients from nodes to their arguments. It goes by falling ID, so every user comes before a node.
type backward struct {
	*Tape
	activity *activity
	waiting  []*graph.Node               // by rising ID
	adjoints map[*graph.Node]*graph.Node // of the gradients that each node has been handed
	extracts map[*graph.Node][]*graph.Node
}

// add hands g to n, if that depends on the variable.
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
	s.await(n)
}

func (s *backward) await(n *graph.Node) {
	if i, found := slices.BinarySearchFunc(s.waiting, n, graph.ByID); !found {
		s.waiting = slices.Insert(s.waiting, i, n)
	}
}

// back goes through the nodes whose IDs are above floor. The others are left waiting.
func (s *backward) back(floor int) {
	for len(s.waiting) > 0 && s.waiting[len(s.waiting)-1].ID > floor {
		n := s.waiting[len(s.waiting)-1]
		s.waiting = s.waiting[:len(s.waiting)-1]
		s.host.Spend(len(n.Args))
		s.b.Pos = n.Pos
		switch {
		case n.Op == graph.If:
			s.branch(n)
		case n.Op == graph.Extract && n.Args[0].Op == graph.If:
			s.extracts[n.Args[0]] = append(s.extracts[n.Args[0]], n)
			s.await(n.Args[0])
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
		derive = byFormula
	}
	if derive == nil {
		s.refuse(n)
	}
	d := &step{backward: s, n: n}
	for i, arg := range n.Args {
		if !carries(n, i) || !s.activity.active[arg] {
			continue
		}
		d.i, d.x = i, arg
		if n.Op.IsCellwise() && n.Op != graph.Convert {
			s.add(arg, s.unbroadcast(d.unmasked(derive, s.adjoints[n], mostMasks), n.Type, arg.Type))
		} else {
			s.add(arg, s.fit(derive(d, s.adjoints[n]), arg.Type))
		}
	}
}

// fit gives g a type of as many cells, whose sizes may be spelled in another way.
func (s *backward) fit(g *graph.Node, t graph.Type) *graph.Node {
	return s.b.Reshape(s.b.Convert(g, t.Elem), t.Rows, t.Cols)
}

// unbroadcast adds up g along the axes on which an argument was repeated to the shape of the result.
func (s *backward) unbroadcast(g *graph.Node, result, arg graph.Type) *graph.Node {
	switch g = s.b.Broadcast(g, result.Rows, result.Cols); {
	case arg.IsScalar():
		return s.b.Aggregate(graph.ReduceSum, graph.AllCells, g)
	case arg.Rows != result.Rows:
		return s.b.Aggregate(graph.ReduceSum, graph.EachColumn, g)
	case arg.Cols != result.Cols:
		return s.b.Aggregate(graph.ReduceSum, graph.EachRow, g)
	}
	return g
}
