// Package layout is the pass that lets kernels read tensors by strides. It takes a graph in which every value is dense,
// and returns one in which permutations, and the reshapes and slices around them, are [graph.View]s.
//
// Each such node also gets a dense form, which is pruned unless something needs all its cells in order. Afterwards
// every Permute keeps its last axis, so that a kernel can store whole rows of it.
package layout

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// Func returns a function with views, or f itself if it has no more than matrices.
func Func(f *graph.Func) *graph.Func {
	if !f.Body.Contains(func(n *graph.Node) bool { return n.Type.IsBatched() }) {
		return f
	}
	p := pass{views: map[*graph.Node]view{}}
	return graph.Rewrite(f, p.rule)
}

type pass struct {
	*graph.Builder
	views map[*graph.Node]view // by old node
}

func (p *pass) rule(b *graph.Builder, old *graph.Node, args []*graph.Node) *graph.Node {
	p.Builder = b
	if v, ok := p.derive(old); ok {
		p.views[old] = v
		if rank := old.Type.Rank(); old.Op == graph.Permute && v.base == args[0] && int(old.Axes[rank-1]) == rank-1 {
			return nil // the kernel that computes its argument can store it
		}
		return p.dense(v)
	}
	switch {
	case old.Op.IsAggregate():
		return p.aggregate(old, args[0])
	case old.Op.IsCellwise() && !old.IsCast(), old.Op.IsMatMul(), old.Op == graph.ConcatCols:
		strided := slices.Clone(args)
		for i, arg := range old.Args {
			strided[i] = p.read(arg, old.Op)
		}
		// The builder may find that the result is an argument, which must then be dense.
		if n := b.Copy(old, strided); n.Op == old.Op {
			return n
		}
	}
	return nil
}

// derive returns the view that an old node is, if it is worth reading as one.
func (p *pass) derive(old *graph.Node) (v view, ok bool) {
	if len(old.Args) == 0 || !old.Type.FitsKernels() || old.Type.IsScalar() {
		return v, false
	}
	arg := old.Args[0]
	_, ok = p.views[arg]
	switch old.Op {
	case graph.Permute:
		ok = true
	case graph.Reshape:
		ok = ok || arg.Op == graph.SliceCols || arg.Op == graph.Transpose
	case graph.Transpose, graph.Slice, graph.SliceCols:
	default:
		return v, false
	}
	if !ok {
		return v, false
	}
	v, ok = p.apply(old, p.viewOf(arg))
	return v, ok && (p.unitAxis(v) >= 0 || len(v.squeezed().axes) < graph.MaxRank)
}

// viewOf returns an old node as a view, if only of itself.
func (p *pass) viewOf(old *graph.Node) view {
	if v, ok := p.views[old]; ok {
		return v
	}
	if old.Op == graph.SliceCols || old.Op == graph.Transpose {
		v, _ := p.apply(old, p.viewOf(old.Args[0]))
		return v
	}
	return p.whole(p.New(old))
}

// apply moves the cells of a view as an old node moves those of its argument. It reports false if no strides do that.
func (p *pass) apply(old *graph.Node, v view) (view, bool) {
	t, rank := p.NewType(old.Type), len(v.axes)
	switch old.Op {
	case graph.Permute:
		return v.permuted(old.Axes.Of(rank)), true
	case graph.Transpose:
		return v.transposed(), true
	case graph.SliceCols:
		return p.sliced(v, rank-1, p.New(old.Args[1]), t.Cols), true
	case graph.Slice:
		return p.sliced(p.sliced(v, 0, p.New(old.Args[1]), t.Rows), 1, p.New(old.Args[2]), t.Cols), true
	}
	return p.reshaped(v, t.Shape())
}

// read returns an old node for a kernel to read: in place, if its rows are contiguous or a product takes it transposed.
func (p *pass) read(old *graph.Node, user graph.Op) *graph.Node {
	v, ok := p.views[old]
	switch unit, rank := p.unitAxis(v), len(v.axes); {
	case !ok:
	case unit == rank-1:
		return p.node(v)
	case unit == rank-2 && user == graph.MatMul && v.axes[rank-1].size != graph.One:
		return p.Transpose(p.node(v.transposed()))
	}
	return p.New(old)
}

// aggregate rebuilds a reduction so that it shares a kernel with a batched argument, and no matrix of the batch gives
// a scalar, which a kernel could not store.
func (p *pass) aggregate(old, x *graph.Node) *graph.Node {
	arg := old.Args[0]
	switch t := x.Type; {
	case old.Axis == graph.AllCells && arg.Op == graph.Reshape && arg.Args[0].Type.IsBatched() && arg.Args[0].Op != graph.Param:
		if inner := arg.Args[0]; p.NewType(inner.Type).Cols != graph.One {
			x = p.Aggregate(old.Op, graph.EachRow, p.read(inner, old.Op))
		}
		return p.Aggregate(old.Op, graph.AllCells, x)
	case old.Axis == graph.EachColumn && t.Cols == graph.One:
		return p.Aggregate(old.Op, graph.EachRow, p.Reshape(x, t.WithMatrix(graph.One, t.Rows).Shape()...))
	}
	if n := p.Aggregate(old.Op, old.Axis, p.read(arg, old.Op)); n.Op == old.Op {
		return n
	}
	return nil
}
