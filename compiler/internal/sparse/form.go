package sparse

import (
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// form says that all the cells of a matrix outside a layout hold one number. A constant has no layout.
type form struct {
	layout
	fill   float64
	values *graph.Node // of a placeholder
}

func (f form) isSparse() bool { return f.pattern != nil && f.fill == 0 }

// sparse returns the matrix that a node stands in for, if it does.
func (p *pass) sparse(n *graph.Node) (matrix, bool) {
	f := p.forms[n]
	return matrix{f.layout, f.values}, f.values != nil
}

// classify finds the form of a new node. It returns a placeholder if the node is sparse, and otherwise the node.
func (p *pass) classify(n *graph.Node) *graph.Node {
	if n == nil || !n.Type.IsFloat() || n.Type.IsScalar() || n.Type.IsBatched() || p.forms[n].values != nil {
		return n
	}
	var f form
	switch {
	case n.Op == graph.Transpose:
		if m, ok := p.sparse(n.Args[0]); ok {
			return p.placeholder(m.flipped(), n.Type.Rows, n.Type.Cols)
		}
		f = p.forms[n.Args[0]]
		f.layout = f.flipped()
	case n.Op.IsCellwise():
		f = p.cellForm(n)
	}
	if f.isSparse() {
		return p.placeholder(matrix{f.layout, p.newSampler().formula(n, f.layout)}, n.Type.Rows, n.Type.Cols)
	}
	if f.pattern != nil {
		p.forms[n] = f
	}
	return n
}

// masked returns a product or a quotient with zeros where a sparse row or column, which is broadcast, stores nothing.
func (p *pass) masked(n *graph.Node) *graph.Node {
	result := p.classify(n)
	if n == nil || n.Op != graph.Mul && n.Op != graph.Div {
		return result
	}
	for i, arg := range n.Args {
		if m, ok := p.sparse(arg); ok && arg.Type != n.Type && (i == 0 || n.Op == graph.Mul) {
			m.values = p.Broadcast(p.Number(n.Type.Elem, 1), m.count(), graph.One)
			result = p.classify(p.Cell(graph.Select, p.placeholder(m, arg.Type.Rows, arg.Type.Cols), result, p.Number(n.Type.Elem, 0)))
		}
	}
	return result
}

// operandForm returns the form of an argument of cell-wise work, if it has one and is not broadcast.
func (p *pass) operandForm(arg, user *graph.Node) (form, bool) {
	if arg.Op == graph.Broadcast {
		arg = arg.Args[0]
	}
	if arg.IsScalarConst() {
		return form{fill: arg.Value.Float64()}, true
	}
	f, ok := p.forms[arg]
	return f, ok && arg.Type.Rows == user.Type.Rows && arg.Type.Cols == user.Type.Cols
}

// cellForm returns the form of cell-wise work, or the zero form.
func (p *pass) cellForm(n *graph.Node) (f form) {
	var args [3]form
	var known [3]bool
	all := true
	for i, arg := range n.Args {
		if args[i], known[i] = p.operandForm(arg, n); !known[i] {
			args[i], all = form{}, false
		}
	}
	switch x, y := args[0], args[1]; {
	case (n.Op == graph.Mul || n.Op == graph.And) && x.isSparse() && y.isSparse():
		return form{layout: p.merged(x.layout, y.layout, false)}
	case (n.Op == graph.Mul || n.Op == graph.And || n.Op == graph.Div) && x.isSparse():
		return form{layout: x.layout}
	case (n.Op == graph.Mul || n.Op == graph.And) && y.isSparse():
		return form{layout: y.layout}
	case n.Op == graph.Select && known[0]:
		if taken := scalar.Choose(x.fill != 0, 1, 2); known[taken] {
			return form{layout: p.merged(x.layout, args[taken].layout, true), fill: args[taken].fill}
		}
	case n.Op == graph.Select && known[1] && known[2] && y.fill == args[2].fill:
		return form{layout: p.merged(y.layout, args[2].layout, true), fill: y.fill}
	case all:
		if rest, ok := fillOf(n, args[:len(n.Args)]); ok {
			return form{layout: p.merged(x.layout, y.layout, true), fill: rest}
		}
	}
	return form{}
}

// fillOf returns what cell-wise work gives outside the layouts of its arguments, where that is known exactly.
func fillOf(n *graph.Node, args []form) (float64, bool) {
	values := make([]tensor.Tensor, len(args))
	for i, arg := range args {
		values[i] = tensor.Scalar(arg.fill).Convert(n.Type.Elem)
	}
	switch x, y := args[0].fill, args[len(args)-1].fill; {
	case n.Op == graph.Convert || n.Op == graph.Broadcast:
		return values[0].Float64(), true
	case n.Op == graph.Pow || n.Op == graph.Atan2:
		return 0, x == 0 && y > 0
	case n.Op.IsMaths():
		for _, known := range n.Op.Row().Exact {
			if known.X == x {
				return known.Y, true
			}
		}
		return 0, false
	}
	v, ok := graph.Eval(n.Op, values...)
	return v.Float64(), ok
}
