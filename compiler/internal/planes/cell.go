package planes

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

func isCellwise(n *graph.Node) bool {
	return n.Op.IsCellwise() && n.Op != graph.Broadcast && n.Type.IsFloat() && !n.Type.IsScalar() && !n.IsCast()
}

// shapeFor returns the shape of the planes in which to do cell-wise work, or nil to leave it as it is.
func (p *pass) shapeFor(old *graph.Node, args []*graph.Node) []graph.Size {
	t := p.NewType(old.Type)
	for _, arg := range args {
		if from := p.planesOf(arg); from != nil && arg.Type.SameShape(t) {
			return from.Type.Shape()
		}
	}
	images := slices.IndexFunc(args, func(arg *graph.Node) bool { return arg.Type.SameShape(t) && arg.Spread() == nil })
	for _, arg := range args {
		if spread := arg.Spread(); spread != nil && images >= 0 && !t.IsBatched() && !p.staysRows(args[images], t.Cols) {
			return []graph.Size{t.Rows, spread.Type.Rows, spread.Type.Cols}
		}
	}
	return nil
}

// cell does the work of an old cell-wise node in a shape of planes. It returns nil if an argument is broadcast in a way
// that the shape cannot express.
func (p *pass) cell(old *graph.Node, shape []graph.Size) *graph.Node {
	t, args := p.NewType(old.Type), make([]*graph.Node, len(old.Args))
	for i, arg := range old.Args {
		if x := p.New(arg); !x.Type.SameShape(t) || x.Spread() != nil {
			if args[i] = p.broadcast(x, t.Shape(), shape); args[i] == nil {
				return nil
			}
		}
	}
	for i, arg := range old.Args {
		if args[i] == nil {
			args[i] = p.asPlanes(old, arg, shape)
		}
	}
	return p.Broadcast(p.Rebuild(old, graph.Shaped(t.Elem, shape...), args), shape...)
}

// broadcast takes a new node that broadcasts to the shape from, and returns it reshaped to broadcast in the same way to
// a shape of planes, or nil.
func (p *pass) broadcast(x *graph.Node, from, to []graph.Size) *graph.Node {
	if x.Type.IsScalar() {
		return x
	}
	have, channels := x.Type.Aligned(len(from)), to[1:len(to)-1]
	var rest []graph.Size
	switch spread := x.Spread(); {
	case spread != nil && len(from) == 2 && spread.Type.Rows == p.Product(channels...):
		x, rest = p.Convert(spread.Args[0], x.Type.Elem), with(channels, graph.One)
	case slices.Equal(have[1:], from[1:]):
		rest = to[1:]
	case p.Product(have[1:]...) == graph.One:
		rest = slices.Repeat([]graph.Size{graph.One}, len(to)-1)
	case have[1] == p.Product(channels...) && have[1] == from[1] && p.Product(have[2:]...) == graph.One:
		rest = with(channels, graph.One)
	default:
		return nil
	}
	if have[0] != graph.One {
		rest = with(have[:1], rest...)
	}
	return p.Reshape(x, rest...)
}
