package sparse

import "github.com/opcc/opcc/internal/ir/graph"

// sampler computes one formula at the cells of a layout.
type sampler struct {
	*pass
	done map[sampleKey]*graph.Node
}

type sampleKey struct {
	node *graph.Node
	layout
}

func (p *pass) newSampler() sampler { return sampler{p, map[sampleKey]*graph.Node{}} }

// formula returns cell-wise work, done on the samples of its arguments.
func (s sampler) formula(n *graph.Node, l layout) *graph.Node {
	args := make([]*graph.Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = s.operand(arg, n.Type, l)
	}
	defer s.at(n)()
	x := args[0]
	if n.Op != graph.Convert && n.Op != graph.Broadcast {
		x = s.Cell(n.Op, args...)
	}
	return s.Broadcast(s.Convert(x, n.Type.Elem), l.count(), graph.One)
}

// at gives new nodes the source position of n, until restore is called.
func (s sampler) at(n *graph.Node) (restore func()) {
	pos, opcode := s.Pos, s.Opcode
	s.Pos, s.Opcode = n.Pos, n.Opcode
	return func() { s.Pos, s.Opcode = pos, opcode }
}

// operand returns the cells of n, broadcast to the shape of a type, as a column or a scalar.
func (s sampler) operand(n *graph.Node, shape graph.Type, l layout) *graph.Node {
	switch {
	case n.Type.IsScalar():
		return n
	case n.Type.Rows != shape.Rows || n.Type.Cols != shape.Cols:
		return s.gather(n, l)
	}
	key := sampleKey{n, l}
	if s.done[key] == nil {
		s.done[key] = s.sample(n, l)
	}
	return s.done[key]
}

func (s sampler) sample(n *graph.Node, l layout) *graph.Node {
	m, isSparse := s.sparse(n)
	switch {
	case isSparse:
		return s.valuesAt(m, l)
	case s.usage(n) == shared || n.Op == graph.Convert && !n.Args[0].Type.IsFloat():
	case n.Op.IsCellwise():
		s.expanded[n] = true
		return s.formula(n, l)
	case n.Op == graph.Transpose:
		return s.operand(n.Args[0], n.Args[0].Type, l.flipped())
	case n.Op == graph.Reshape && !n.Args[0].Type.IsBatched() && s.agree(n.Type.Rows, n.Args[0].Type.Rows) && s.agree(n.Type.Cols, n.Args[0].Type.Cols):
		return s.operand(n.Args[0], n.Args[0].Type, l)
	case n.Op == graph.MatMul:
		s.expanded[n] = true
		return s.sddmm(n, l)
	}
	return s.gather(n, l)
}

// gather reads the cells from the dense matrix, row or column n.
func (s sampler) gather(n *graph.Node, l layout) *graph.Node {
	rows, cols := s.coordinates(l)
	switch {
	case n.Type.Rows == graph.One:
		rows = cols
	case n.Type.Cols == graph.One:
		cols = rows
	}
	return s.SparseOp(graph.SparseMask, graph.Invalid, l.count(), graph.One, n, rows, cols, s.IntBytes())
}

// sddmm computes a product only at the cells of a layout.
func (s sampler) sddmm(n *graph.Node, l layout) *graph.Node {
	defer s.at(n)()
	x, y := n.Args[0], s.Transpose(n.Args[1])
	rows, cols := s.coordinates(l)
	return s.SparseOp(graph.SDDMM, graph.Invalid, l.count(), graph.One, x, rows, cols, s.IntBytes(), s.Size(x.Type.Cols), y)
}
