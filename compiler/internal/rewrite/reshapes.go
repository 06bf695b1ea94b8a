package rewrite

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// reshapes moves cell-wise work across a reshape, since a kernel ends at one. Work on values that are in memory anyway
// goes after the reshape, to fuse with what follows. Otherwise work that follows goes before it.
type reshapes struct{ uses []int }

// isStored reports whether no kernel that reads n could compute it too.
func isStored(n *graph.Node) bool { return !fused.InKernel(n) || fused.ReducesRows(n) }

// isPlain reports whether n is cell-wise work of a kernel that broadcasts only scalars.
func isPlain(n *graph.Node) bool {
	broadcast := func(arg *graph.Node) bool { return !arg.Type.IsScalar() && !arg.Type.SameShape(n.Type) }
	return n.Op.IsCellwise() && n.Op != graph.Broadcast && !n.IsCast() && !n.Type.IsScalar() && !slices.ContainsFunc(n.Args, broadcast)
}

// canSink reports whether an old node is a tree of such work on stored values, which nothing else uses.
func (r reshapes) canSink(n *graph.Node) bool {
	return isPlain(n) && r.uses[n.ID] == 1 && !slices.ContainsFunc(n.Args, func(arg *graph.Node) bool {
		return !arg.Type.IsScalar() && !isStored(arg) && !r.canSink(arg)
	})
}

// sink rebuilds such a tree in the shape of t.
func (r reshapes) sink(b *graph.Builder, n *graph.Node, t graph.Type) *graph.Node {
	switch t = t.WithElem(n.Type.Elem); {
	case n.Type.IsScalar():
		return b.New(n)
	case isStored(n):
		return reshape(b, b.New(n), t)
	}
	args := make([]*graph.Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = r.sink(b, arg, t)
	}
	b.Pos, b.Opcode = n.Pos, n.Opcode
	if n.Op == graph.Convert {
		return b.Convert(args[0], t.Elem)
	}
	return cell(b, n.Op, t, args)
}

// innerShape returns the type in which old cell-wise work can share a kernel with what is reshaped for it, if any.
func (r reshapes) innerShape(old *graph.Node, args []*graph.Node) (inner graph.Type, ok bool) {
	if !isPlain(old) {
		return inner, false
	}
	for i, arg := range args {
		switch computed := arg.Op == graph.Reshape && !isStored(arg.Args[0]) && !arg.Args[0].Type.IsScalar(); {
		case arg.Type.IsScalar():
		case computed && r.uses[old.Args[i].ID] == 1 && (!ok || inner.SameShape(arg.Args[0].Type)):
			inner, ok = arg.Args[0].Type.WithElem(old.Type.Elem), true
		case computed || !isStored(arg):
			return inner, false
		}
	}
	return inner, ok
}

func reshapeAll(b *graph.Builder, args []*graph.Node, t graph.Type) []*graph.Node {
	for i, arg := range args {
		if !arg.Type.IsScalar() {
			args[i] = reshape(b, arg, t.WithElem(arg.Type.Elem))
		}
	}
	return args
}
