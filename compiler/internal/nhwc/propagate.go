package nhwc

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// The methods here do other work on images that have their channels last. Each returns nil where it cannot.

func (p *pass) cell(old *graph.Node) *graph.Node {
	t := p.NewType(old.Type)
	i := slices.IndexFunc(old.Args, func(arg *graph.Node) bool { return p.nhwc[arg.ID] != nil && arg.Type.SameShape(old.Type) })
	if i < 0 {
		return nil
	}
	e, args := extentsOf(p.nhwc[old.Args[i].ID]), make([]*graph.Node, len(old.Args))
	for i, arg := range old.Args {
		if args[i] = p.operand(arg, t, e); args[i] == nil {
			return nil
		}
	}
	shape := []graph.Size{e.images, e.pixels, e.channels}
	return p.Broadcast(p.Rebuild(old, graph.Shaped(t.Elem, shape...), args), shape...)
}

// operand returns an old node that broadcasts to the type t as one that broadcasts in the same way with the channels last.
func (p *pass) operand(old *graph.Node, t graph.Type, e extents) *graph.Node {
	x := p.New(old)
	switch spread := x.Spread(); {
	case x.Type.IsScalar():
		return x
	case spread != nil && spread.Type.Rows == e.channels && spread.Type.Cols == e.pixels:
		return p.Reshape(p.Convert(spread.Args[0], x.Type.Elem), graph.One, e.channels)
	case x.Type.SameShape(t):
		return p.toNHWC(old, e)
	}
	shape, own := t.Shape(), x.Type.Aligned(t.Rank())
	channels, pixels, ok := p.divide(shape, e)
	// part returns the operand's extent along some axes, all or none of which it must span.
	part := func(from, to int) graph.Size {
		size := p.Product(own[from:to]...)
		ok = ok && (size == graph.One || slices.Equal(own[from:to], shape[from:to]))
		return size
	}
	if e = (extents{part(0, channels), part(channels, pixels), part(pixels, len(shape))}); !ok {
		return nil
	}
	if x = p.toNHWC(old, e); e.images == graph.One && x.Op == graph.Reshape {
		return p.Reshape(x, e.pixels, e.channels)
	}
	return x
}

// aggregate does a reduction over the pixels or over the channels.
func (p *pass) aggregate(old *graph.Node) *graph.Node {
	x, t := p.nhwc[old.Args[0].ID], p.NewType(old.Args[0].Type)
	if x == nil || x.Type.Rows == graph.One {
		return nil
	}
	var axis graph.Axis
	switch e := extentsOf(x); {
	case old.Axis == graph.EachRow && t.Cols == e.pixels:
		axis = graph.EachColumn
	case old.Axis == graph.EachColumn && t.Rows == e.channels && t.Cols == e.pixels:
		axis = graph.EachRow
	default:
		return nil
	}
	return p.Reshape(p.Aggregate(old.Op, axis, x), p.NewType(old.Type).Shape()...)
}

// channelsIn returns how many channels of so many pixels some cells make, if they are known to be whole ones.
func (p *pass) channelsIn(cells *graph.Node, pixels graph.Size) (graph.Size, bool) {
	count := p.ExactQuotient(cells, p.Size(pixels))
	if count == nil {
		return graph.Size{}, false
	}
	return graph.SizeOf(count), count.Op == graph.Const && count.Value.Int() >= 0
}

// concat joins channels, which are the columns of matrices with an image in each row.
func (p *pass) concat(old *graph.Node) *graph.Node {
	t := p.NewType(old.Type)
	i := slices.IndexFunc(old.Args, func(arg *graph.Node) bool { return p.nhwc[arg.ID] != nil })
	if i < 0 || t.IsBatched() || old.Op == graph.Concat && t.Rows != graph.One {
		return nil
	}
	e, parts := extentsOf(p.nhwc[old.Args[i].ID]), make([]*graph.Node, len(old.Args))
	for i, arg := range old.Args {
		part, ok := p.NewType(arg.Type), false
		if e.channels, ok = p.channelsIn(p.Size(part.Cols), e.pixels); !ok || part.Rows != e.images {
			return nil
		}
		parts[i] = p.toNHWC(arg, e)
	}
	return p.ConcatCols(parts...)
}

// slice takes some channels.
func (p *pass) slice(old *graph.Node) *graph.Node {
	x, from, t := p.nhwc[old.Args[0].ID], p.NewType(old.Args[0].Type), p.NewType(old.Type)
	if x == nil || t.IsBatched() {
		return nil
	}
	e, first := extentsOf(x), p.New(old.Args[len(old.Args)-1])
	switch {
	case old.Op == graph.Slice && e.images == graph.One: // any slice of one image is a run of its cells
		first = p.Cell(graph.Add, p.Cell(graph.Mul, p.New(old.Args[1]), p.Size(from.Cols)), first)
		t.Cols = p.Product(t.Rows, t.Cols)
	case old.Op == graph.Slice || from.Rows != e.images:
		return nil
	}
	start, isAligned := p.channelsIn(first, e.pixels)
	count, isWhole := p.channelsIn(p.Size(t.Cols), e.pixels)
	if !isAligned || !isWhole || count.N < graph.LeastChannels {
		return nil
	}
	return p.SliceCols(x, p.Size(start), count)
}

// permutation returns the axes of a Permute or a Transpose, or nil for any other node.
func permutation(n *graph.Node) []int {
	switch rank := n.Type.Rank(); n.Op {
	case graph.Permute:
		return n.Axes.Of(rank)
	case graph.Transpose:
		return graph.MoveAxis(rank, rank-1, rank-2)
	}
	return nil
}

// permuted is Permute, which leaves a vector in its memory.
func (p *pass) permuted(x *graph.Node, order []int) *graph.Node {
	if rank := len(order); slices.Equal(order, graph.MoveAxis(rank, rank-1, rank-2)) {
		return p.Transposed(x)
	}
	return p.Permute(x, order...)
}

// channelsLast returns the permutation that puts the channels of a shape last, or nil if no axes of it are those.
func (p *pass) channelsLast(shape []graph.Size, e extents) []int {
	channels, pixels, ok := p.divide(shape, e)
	if !ok {
		return nil
	}
	axes := graph.MoveAxis(len(shape), 0, 0)
	return slices.Concat(axes[:channels], axes[pixels:], axes[channels:pixels])
}

// permute starts from the channels being last, which is often where it puts them.
func (p *pass) permute(old *graph.Node) *graph.Node {
	x, shape := p.nhwc[old.Args[0].ID], p.NewType(old.Args[0].Type).Shape()
	if x == nil {
		return nil
	}
	order := p.channelsLast(shape, extentsOf(x))
	if order == nil {
		return nil
	}
	return p.permuted(p.Reshape(x, graph.Permuted(shape, order)...), graph.Permuted(graph.Inverse(order), permutation(old)))
}
