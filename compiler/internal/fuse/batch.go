package fuse

import (
	"cmp"
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// batch is the iteration space of a kernel over tensors. Its axes are the batch axes and then the rows. The inner
// ones are collapsed into the kernel's rows where the operands allow, and the runtime loops over the outer ones.
type batch struct {
	axes      []graph.Size
	outer     int                         // how many axes the runtime loops over
	originals map[*graph.Node]*graph.Node // of each local node
	permutes  map[*graph.Node]bool        // those that the kernel writes, rather than reads
}

// stride is a product of sizes, in cells. It is nil along an axis over which an operand is broadcast.
type stride []graph.Size

// enterBatch gives each tensor of the cluster a local node, which is one matrix of it.
func (g *groupBuilder) enterBatch(p cluster) {
	last := p.tasks[len(p.tasks)-1].node
	g.axes, g.originals = append(batchOf(last).Sizes(), rowsOf(last)), map[*graph.Node]*graph.Node{}
	g.Locals, g.permutes = map[*graph.Node]*graph.Node{}, map[*graph.Node]bool{}
	members := map[*graph.Node]bool{}
	var operands []access
	for _, t := range p.tasks {
		members[t.node] = true
		operands = append(operands, slices.DeleteFunc(accesses(t.node), func(a access) bool { return members[a.node] })...)
		if t.node.Op == graph.Permute {
			operands, g.permutes[t.node] = append(operands, access{node: t.node}), true
		}
	}
	g.outer = len(g.axes) - 1
	if !slices.ContainsFunc(p.tasks, func(t *task) bool { return fused.ReducesRows(t.node) || t.node.Op == graph.Scan }) {
		for g.outer > 0 && !slices.ContainsFunc(operands, func(a access) bool { return !g.collapses(a, g.outer-1) }) {
			g.outer--
		}
	}
	g.Rows = g.collapsedRows()
	for _, whole := range []bool{false, true} { // an operand that is read in both ways needs the kernel's rows
		for _, a := range operands {
			if !members[a.node] && a.whole == whole {
				g.localize(a.node, !a.whole && g.rowStride(a.node) != nil)
			}
		}
	}
	for _, t := range p.tasks {
		g.localize(t.node, !fused.ReducesRows(t.node))
	}
}

// strides returns an operand's stride along each axis of the kernel.
func (g *groupBuilder) strides(n *graph.Node) []stride {
	shape := n.Type.Shape()
	strides := make([]stride, len(shape))
	for axis, size := range shape {
		switch {
		case size == graph.One:
		case n.Op == graph.View:
			strides[axis] = stride{graph.SizeOf(n.Args[2+axis])}
		default:
			strides[axis] = append(stride{}, shape[axis+1:]...)
		}
	}
	if g.permutes[n] {
		strides = graph.Permuted(strides, graph.Inverse(n.Axes.Of(len(shape))))
	}
	return append(make([]stride, len(g.axes)+1-len(shape)), strides[:len(shape)-1]...)
}

// collapses reports whether the axes from first on can be one run of rows for an operand.
func (g *groupBuilder) collapses(a access, first int) bool {
	strides, long, spanned := g.strides(a.node), 0, 0
	if a.whole {
		return a.images || !slices.ContainsFunc(strides[first:len(strides)-1], func(s stride) bool { return s != nil })
	}
	for axis, size := range g.axes[first:] {
		long += scalar.Choose(size == graph.One, 0, 1)
		spanned += scalar.Choose(strides[first+axis] == nil, 0, 1)
	}
	return spanned == 0 || spanned == long && (long == 1 || !g.isStrided(a.node))
}

func (g *groupBuilder) isStrided(n *graph.Node) bool { return n.Op == graph.View || g.permutes[n] }

// rowStride returns an operand's stride along the kernel's rows.
func (g *groupBuilder) rowStride(n *graph.Node) stride {
	for _, s := range slices.Backward(g.strides(n)[g.outer:]) {
		if s != nil {
			return s
		}
	}
	return nil
}

// collapsedRows returns the product of the inner axes. It is never One, so that no member becomes a scalar.
func (g *groupBuilder) collapsedRows() graph.Size {
	inner := slices.DeleteFunc(slices.Clone(g.axes[g.outer:]), func(s graph.Size) bool { return s == graph.One })
	if len(inner) == 1 {
		return inner[0]
	}
	product := graph.One
	for _, s := range inner {
		product.N = scalar.MulInts(product.N, s.N)
	}
	if len(inner) > 0 && !slices.ContainsFunc(inner, func(s graph.Size) bool { return !s.Known() }) {
		return product
	}
	g.RowFactors = append([]graph.Size{graph.One}, inner...)
	return graph.Size{Node: &graph.Node{ID: -1, Op: graph.Mul, Type: graph.Scalar(tensor.Int)}}
}

// localize makes the local node of a tensor. If it has a row for each of the kernel's, it gets the kernel's rows.
func (g *groupBuilder) localize(n *graph.Node, hasRows bool) {
	if !n.Type.IsBatched() || g.Locals[n] != nil {
		return
	}
	local := *n
	local.Type.Batch, local.Args = graph.Batch{}, slices.Clone(n.Args)
	if hasRows {
		local.Type.Rows = g.Rows
	}
	for i, arg := range n.Args {
		if local.Args[i] = g.Local(arg); n.Op.IsMatMul() {
			local.Args[i] = g.localSide(arg, accesses(n)[i].node)
		}
	}
	switch {
	case n.Op == graph.Const: // its value differs from matrix to matrix
		local.Op = graph.Param
	case g.permutes[n]:
		local.Op = graph.Copy
	}
	g.Locals[n], g.originals[&local] = &local, n
}

// localSide returns the local node of a product's side, which may transpose and widen the operand that it reads.
func (g *groupBuilder) localSide(side, operand *graph.Node) *graph.Node {
	if side == operand || !side.Type.IsBatched() {
		return g.Local(side)
	}
	inPlace := *side
	inPlace.Type.Batch, inPlace.Args = graph.Batch{}, []*graph.Node{g.localSide(side.Args[0], operand)}
	return &inPlace
}

// original is the inverse of [fused.Loops.Local].
func (g *groupBuilder) original(n *graph.Node) *graph.Node { return cmp.Or(g.originals[n], n) }

// addStrides finds the operands whose rows do not follow each other, and passes the kernel every size and stride
// that it or the runtime needs.
func (g *groupBuilder) addStrides() {
	g.addSize(g.axes[:g.outer]...)
	for _, o := range g.matrices() {
		n := g.original(o)
		for _, s := range g.outerStrides(n) {
			g.addSize(s...)
		}
		if !g.isStrided(n) {
			continue
		}
		var s fused.Strides
		if n.Op == graph.View {
			s.Offset, s.Row = graph.SizeOf(n.Args[1]), stride{graph.SizeOf(n.Args[len(n.Args)-2])}
		}
		if g.axes != nil && o.Type.Rows == g.Rows && g.rowStride(n) != nil {
			s.Row = g.rowStride(n)
		}
		g.addSize(append([]graph.Size{s.Offset}, s.Row...)...)
		g.Strided[o] = s
	}
}

func (g *groupBuilder) outerStrides(n *graph.Node) []stride {
	if g.outer == 0 || !n.Type.IsBatched() {
		return nil
	}
	return g.strides(n)[:g.outer]
}

// matrices returns the operands that are passed by address.
func (g *groupBuilder) matrices() (nodes []*graph.Node) {
	for _, o := range g.Operands {
		if o.Role == fused.MatrixIn || o.Role == fused.MatrixOut {
			nodes = append(nodes, o.Node)
		}
	}
	return nodes
}

// addBatch tells the runtime how to go from one matrix to the next.
func (g *groupBuilder) addBatch(s *rt.LaunchConfig) {
	for axis, size := range g.axes[:g.outer] {
		if size == graph.One {
			continue
		}
		var a rt.BatchAxis
		g.add(&a.Size, 1, size)
		for _, o := range g.matrices() {
			if strides := g.outerStrides(g.original(o)); strides != nil && strides[axis] != nil {
				step := rt.Stride{Word: g.Words[o]}
				g.add(&step.Bytes, float64(o.Type.Elem.Size()), strides[axis]...)
				a.Strides = append(a.Strides, step)
			}
		}
		s.Batch = append(s.Batch, a)
	}
}

// leaveBatch gives the operands their own nodes again, by which the host program knows them.
func (g *groupBuilder) leaveBatch() {
	for i := range g.Operands {
		o := &g.Operands[i]
		o.Node = g.original(o.Node)
		for j, in := range o.MayAlias {
			o.MayAlias[j] = g.original(in)
		}
	}
}
