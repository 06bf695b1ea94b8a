package graph

import "slices"

// Rule is called for each old node in order, with the new arguments, and with the builder at the node's position and
// in its block. It returns a replacement of the same type, or nil to have the node copied. args is valid during the
// call only.
type Rule func(b *Builder, old *Node, args []*Node) *Node

// Rewrite builds f anew, and leaves f as it is. Parameters and control nodes are always copied, and so is everything
// if rule is nil.
func Rewrite(f *Func, rule Rule) *Func {
	r := rewriter{Builder: NewBuilder(), rule: rule}
	r.mapped = make([]*Node, f.NumNodes)
	results := r.block(f.Body)
	g := *f
	g.Params, g.Results = r.decls(f.Params), r.decls(f.Results)
	return r.Finish(&g, results...)
}

type rewriter struct {
	*Builder
	rule    Rule
	control func(b *Builder, old *Node, args []*Node, rebuild BlockRebuilder) *Node // may be nil
	args    []*Node
}

// block rebuilds old in the open block, and returns its results.
func (r *rewriter) block(old *Block) []*Node { return r.enter(old, func() {}) }

// enter is a [BlockRebuilder].
func (r *rewriter) enter(old *Block, entered func()) []*Node {
	nodes := r.params(old)
	entered()
	for _, n := range nodes {
		r.node(n)
	}
	return r.appendNew(nil, old.Results)
}

// params rebuilds the parameters of a block, and returns the nodes that are still to do.
func (r *rewriter) params(old *Block) []*Node {
	for _, p := range old.Params {
		r.Pos, r.Opcode = p.Pos, p.Opcode
		r.mapped[p.ID] = r.Param(p.Type)
		r.New(p).Name = p.Name
	}
	// The size of a parameter may be computed from other parameters, by the first nodes of the same block.
	nodes := old.Nodes
	for _, p := range old.Params {
		for slices.ContainsFunc(p.Type.Shape(), r.isUnmapped) {
			r.node(nodes[0])
			nodes = nodes[1:]
		}
		r.New(p).Type = r.NewType(p.Type)
	}
	return nodes
}

func (r *rewriter) isUnmapped(s Size) bool { return !s.Known() && r.New(s.Node) == nil }

func (r *rewriter) node(old *Node) {
	if r.control != nil && old.Op.IsControl() {
		r.mapped[old.ID] = r.control(r.Builder, old, r.appendNew(nil, old.Args), r.enter)
		return
	}
	var blocks []*Block
	for _, inner := range old.Blocks {
		r.Open()
		blocks = append(blocks, r.Close(r.block(inner)...))
	}
	r.Pos, r.Opcode = old.Pos, old.Opcode
	r.args = r.appendNew(r.args[:0], old.Args)
	var n *Node
	switch {
	case old.Op.IsControl():
		n = r.Control(old.Op, r.args, blocks...)
	case r.rule != nil:
		n = r.rule(r.Builder, old, r.args)
	}
	if n == nil {
		n = r.Copy(old, r.args)
	}
	if n != nil && n.Name == "" {
		n.Name = old.Name
	}
	r.mapped[old.ID] = n
}

func (r *rewriter) appendNew(nodes, old []*Node) []*Node {
	for _, n := range old {
		nodes = append(nodes, r.New(n))
	}
	return nodes
}

func (r *rewriter) decls(old []Decl) []Decl {
	decls := slices.Clone(old)
	for i := range decls {
		decls[i].Type = r.NewType(decls[i].Type)
	}
	return decls
}

// New returns, during a [Rewrite], the replacement of an old node that has been visited.
func (b *Builder) New(old *Node) *Node { return b.mapped[old.ID] }

// NewType returns, during a [Rewrite], an old node's type with new sizes.
func (b *Builder) NewType(t Type) Type {
	return t.MapSizes(func(s Size) Size {
		if s.Known() {
			return s
		}
		return SizeOf(b.New(s.Node))
	})
}

// Copy is [Builder.Rebuild] with the old node's own type, for use during a [Rewrite].
func (b *Builder) Copy(old *Node, args []*Node) *Node {
	return b.Rebuild(old, b.NewType(old.Type), args)
}

// Rebuild applies the op of old to other arguments, for a result of type t. old is not a parameter or control flow.
func (b *Builder) Rebuild(old *Node, t Type, args []*Node) *Node {
	switch old.Op {
	case Const:
		return b.Const(old.Value)
	case Convert:
		return b.Convert(args[0], t.Elem)
	case Broadcast:
		return b.Broadcast(args[0], t.Shape()...)
	case ReduceSum, ReduceProd, ReduceMin, ReduceMax:
		return b.Aggregate(old.Op, old.Axis, args[0])
	case MatMul:
		return b.MatMul(args[0], args[1])
	case ByteMatMul, BlockMatMul:
		return b.pure(old.Op, t, args...)
	case Transpose:
		return b.Transpose(args[0])
	case Reshape:
		return b.Reshape(args[0], t.Shape()...)
	case Permute:
		return b.Permute(args[0], old.Axes.Of(t.Rank())...)
	case View:
		return b.View(args[0], t.Shape(), args[1], args[2:])
	case Slice:
		return b.slice(args[0], args[1], args[2], t.Rows, t.Cols)
	case SliceCols:
		return b.SliceCols(args[0], args[1], t.Cols)
	case UpdateSlice:
		return b.UpdateSlice(args[0], args[1], args[2], args[3])
	case Gather:
		return b.Gather(args[0], args[1])
	case RowIndices:
		return b.RowIndices(args[0], args[1])
	case Scatter:
		return b.Scatter(args[0], args[1], t.Rows)
	case Watch:
		return b.Watch(args[0], old.Text, old.Index, args[1:]...)
	case Concat:
		return b.concat(t, args)
	case ConcatCols:
		return b.Reshape(b.ConcatCols(args...), t.Shape()...)
	case Iota:
		return b.Iota(t.Elem, t.Rows)
	case Check:
		return b.Check(args[0], old.Text, args[1:]...)
	case Library:
		return b.Library(old.Text, t, old.Effect, args...)
	case SparseCall:
		return b.SparseCall(old.Text, t, args...)
	case Densify, SparseMask, GatherRows, SDDMM, SparseReduce, SpMM, TransposedSpMM:
		return b.SparseOp(old.Op, old.Reducer, t.Rows, t.Cols, args...)
	case Extract:
		return b.Extract(args[0], old.Index, t)
	}
	if old.Op.IsRowwise() {
		return b.rowwise(old.Op, t, old.Reducer, args...)
	}
	// A comparison whose sizes have become One gives a Bool, where its users expect a number.
	return b.Convert(b.Cell(old.Op, args...), t.Elem)
}

// Inline copies a closed branch into the innermost block, and returns its results. The outer values that the branch
// uses must be visible here.
func (b *Builder) Inline(branch *Block, rule Rule) []*Node {
	b.mapped = append(b.mapped, make([]*Node, b.Len()-len(b.mapped))...)
	keep := func(nodes ...*Node) {
		for _, n := range nodes {
			if n != nil {
				b.mapped[n.ID] = n
			}
		}
	}
	keep(branch.Results...)
	branch.Walk(func(n *Node) {
		keep(n.Args...)
		for _, s := range n.Type.Sizes() {
			keep(s.Node)
		}
		for _, inner := range n.Blocks {
			keep(inner.Results...)
		}
	})
	branch.Walk(func(n *Node) { b.mapped[n.ID] = nil })
	r := rewriter{Builder: b, rule: rule}
	return r.block(branch)
}

// Boundaries holds the hooks that [RewriteBoundaries] calls where values enter and leave blocks.
type Boundaries struct {
	// Param and Result return the replacement of a parameter or a result, and may change its declaration.
	Param, Result func(b *Builder, d *Decl, n *Node) *Node
	// Control builds a control node anew. It may add values after the old ones.
	Control func(b *Builder, old *Node, args []*Node, rebuild BlockRebuilder) *Node
}

// BlockRebuilder rebuilds a block in the open one, and returns its results. It calls entered once the parameters are there.
type BlockRebuilder func(old *Block, entered func()) []*Node

// Substitute makes n, of the same type, the replacement of old during a [Rewrite].
func (b *Builder) Substitute(old, n *Node) { b.mapped[old.ID] = n }

// RewriteBoundaries is [Rewrite] with hooks for parameters, results and control flow too.
func RewriteBoundaries(f *Func, hooks Boundaries, rule Rule) *Func {
	r := rewriter{Builder: NewBuilder(), rule: rule, control: hooks.Control}
	r.mapped = make([]*Node, f.NumNodes)
	g := *f
	nodes := r.params(f.Body)
	g.Params = r.decls(f.Params)
	for i, p := range f.Body.Params[len(f.Sizes):] {
		r.Pos, r.Opcode = p.Pos, p.Opcode
		r.mapped[p.ID] = hooks.Param(r.Builder, &g.Params[i], r.New(p))
	}
	for _, n := range nodes {
		r.node(n)
	}
	g.Results = r.decls(f.Results)
	results := r.appendNew(nil, f.Body.Results)
	for i, n := range results {
		r.Pos, r.Opcode = n.Pos, n.Opcode
		results[i] = hooks.Result(r.Builder, &g.Results[i], n)
	}
	return r.Finish(&g, results...)
}
