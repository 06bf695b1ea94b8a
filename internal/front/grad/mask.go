package grad

import "github.com/opcc/opcc/internal/ir/graph"

// A gradient that has come through a Select is masked: it is a Select with 0 on one side. The mask stays outermost
// through cell-wise work, so the NaN of log(x) in ifelse(x > 0, log(x), 0) is dropped, and not multiplied by 0.

// maxMasks bounds the nested masks that are carried along, each of which costs a node for every operation. Deeper ones
// are merged into one.
const maxMasks = 4

// mask is a Select with 0 on one side.
type mask struct {
	test  *graph.Node
	keeps bool // the outcome of the test that lets a value through
}

// split returns the mask of g and the value under it, or no value.
func split(g *graph.Node) (mask, *graph.Node) {
	switch {
	case g.Op != graph.Select:
	case g.Args[2].IsZero():
		return mask{g.Args[0], true}, g.Args[1]
	case g.Args[1].IsZero():
		return mask{g.Args[0], false}, g.Args[2]
	}
	return mask{}, nil
}

func (m mask) apply(b *graph.Builder, g *graph.Node) *graph.Node {
	zero := b.Number(g.Type.Elem, 0)
	if m.keeps {
		return b.Cell(graph.Select, m.test, g, zero)
	}
	return b.Cell(graph.Select, m.test, zero, g)
}

// unmasked applies the derivative of cell-wise work under the masks of g.
func (d *step) unmasked(derive derivative, g *graph.Node, masks int) *graph.Node {
	m, inner := split(g)
	if inner == nil {
		return derive(d, g)
	}
	for next, rest := split(inner); rest != nil && masks == 1; next, rest = split(inner) {
		both := m.apply(d.b, next.apply(d.b, d.b.Number(g.Type.Elem, 1)))
		m, inner = mask{d.b.Cell(graph.NotEqual, both, d.b.Number(g.Type.Elem, 0)), true}, rest
	}
	return m.apply(d.b, d.unmasked(derive, inner, masks-1))
}

// sum adds two gradients, under the masks that they share.
func (t *Tape) sum(g, h *graph.Node) *graph.Node {
	m, left := split(g)
	if other, right := split(h); left != nil && other == m {
		return m.apply(t.b, t.sum(left, right))
	}
	if h.Op == graph.Neg {
		return t.b.Cell(graph.Sub, g, h.Args[0])
	}
	return t.b.Cell(graph.Add, g, h)
}
