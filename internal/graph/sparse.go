package graph

import "slices"

// A checked function treats a sparse matrix like any other, and only its ports and constants say that it is one.
// The pass that exploits them takes each apart: the stored values are an ordinary column, and the offsets and the
// indices are columns of Go's int that only the ops from Arrange to Disperse read.
//
// All of these ops but Arrange take the arguments that these constants number, as far as they need them.
const (
	SourceArg   = iota // the stored values; for Sample and Dots, a dense matrix
	RowsArg            // the offsets; for Sample and Dots, the row of each stored cell
	ColsArg            // the column of each stored cell
	IntBytesArg        // the size of Go's int, for kernels that are built for any machine
	SizeArg            // about how many cells a row stores; for Dots, the width of its matrices
	OtherArg           // the dense side of a product; for Reduce, the number of columns
)

// The routines of Arrange that join a sparse port to its parts. The others are functions of package rt, which fill
// a matrix that they take first, or return a scalar.
const (
	OffsetsOf = "OffsetsOf" // the offsets of the parameter a
	IndicesOf = "IndicesOf" // its indices
	ValuesOf  = "ValuesOf"  // its stored values
	Assemble  = "Assemble"  // a result, from its offsets, indices and values
)

// Storage is how a matrix is passed.
type Storage uint8

// The kinds of storage.
const (
	Dense  Storage = iota
	Sparse         // as CSR
	Either         // of a result: sparse if it is computed that way; the compiler replaces this with one of the others
)

// IsSparse reports whether op is a kernel's work on the parts of a sparse matrix.
func (op Op) IsSparse() bool { return op >= Densify && op <= Disperse }

// IsSparseConst reports whether n is a constant in CSR form.
func (n *Node) IsSparseConst() bool { return n.Op == Const && n.Value.IsSparse() }

// Arrange calls a routine on the parts of sparse matrices.
func (b *Builder) Arrange(routine string, t Type, args ...*Node) *Node {
	return b.internAny(Node{Op: Arrange, Type: t, Text: routine, Args: args})
}

// OnStored returns a node of one of the ops from Densify to Disperse. Only a Reduce has an aggregate.
func (b *Builder) OnStored(op, aggregate Op, rows, cols Size, args ...*Node) *Node {
	return b.internAny(Node{Op: op, Type: Type{Elem: args[0].Type.Elem, Rows: rows, Cols: cols}, With: aggregate, Args: args})
}

// internAny is intern for any number of arguments, in the innermost block.
func (b *Builder) internAny(n Node) *Node {
	n.Args = slices.Clone(n.Args)
	return b.intern(key{op: n.Op, typ: n.Type, bits: uint64(n.With), text: n.Text + listed(n.Args)}, n, b.depth())
}

// Borders gives [RewriteBorders] a say where values enter and leave blocks.
type Borders struct {
	// Param and Result return what stands for a port of the function, and may change its declaration.
	Param, Result func(b *Builder, d *Decl, n *Node) *Node
	// Control builds a control node anew. It may add values after the old ones.
	Control func(b *Builder, old *Node, args []*Node, rebuild BlockRebuilder) *Node
}

// BlockRebuilder rebuilds a block in the open one, and returns its results. It calls entered once the parameters are there.
type BlockRebuilder func(old *Block, entered func()) []*Node

// Substitute makes, during a [Rewrite], another node of the same type stand for an old one.
func (b *Builder) Substitute(old, n *Node) { b.mapped[old.ID] = n }

// RewriteBorders is [Rewrite] with rules for the ports and for control flow too.
func RewriteBorders(f *Func, borders Borders, rule func(b *Builder, old *Node, args []*Node) *Node) *Func {
	r := rewriter{Builder: NewBuilder(), rule: rule, control: borders.Control}
	r.mapped = make([]*Node, f.NumNodes)
	g := *f
	nodes := r.params(f.Body)
	g.Params = r.decls(f.Params)
	for i, p := range f.Body.Params[len(f.Sizes):] {
		r.Pos, r.Opcode = p.Pos, p.Opcode
		r.mapped[p.ID] = borders.Param(r.Builder, &g.Params[i], r.New(p))
	}
	for _, n := range nodes {
		r.node(n)
	}
	g.Results = r.decls(f.Results)
	results := r.appendNew(nil, f.Body.Results)
	for i, n := range results {
		r.Pos, r.Opcode = n.Pos, n.Opcode
		results[i] = borders.Result(r.Builder, &g.Results[i], n)
	}
	return r.Finish(&g, results...)
}
