package graph

// A checked function treats a sparse matrix like any other, and only its ports and constants say that it is one.
// The pass that exploits them takes each apart: the stored values are an ordinary column, and the offsets and the
// indices are columns of Go's int that only the ops from Arrange to Disperse read.
//
// All of these ops but Arrange take the arguments that these constants number, as far as they need them.
const (
	ValuesArg   = iota // the stored values; for Sample and Dots, a dense matrix
	RowsArg            // the offsets; for Sample and Dots, the row of each stored cell
	ColsArg            // the column of each stored cell
	IntBytesArg        // the size of Go's int, for kernels that are built for any machine
	SizeArg            // about how many cells a row stores; for Dots, the width of its matrices
	DenseArg           // the dense side of a product; for Reduce, the number of columns
)

// The routines of Arrange that join a sparse port to its parts. The others are functions of package rt, which fill
// a matrix that they take first, or return a scalar.
const (
	OffsetsOf = "OffsetsOf" // the offsets of the parameter a
	IndicesOf = "IndicesOf" // its indices
	ValuesOf  = "ValuesOf"  // its stored values
	Assemble  = "Assemble"  // a result, from its offsets, indices and values
)

// Layout is how a matrix is passed.
type Layout uint8

// The kinds of storage.
const (
	Dense  Layout = iota
	Sparse        // as CSR
	Either        // of a result: sparse if it is computed that way; the compiler replaces this with one of the others
)

// IsSparseConst reports whether n is a constant in CSR form.
func (n *Node) IsSparseConst() bool { return n.Op == Const && n.Value.IsSparse() }

// SparseCall calls a routine on the parts of sparse matrices.
func (b *Builder) SparseCall(routine string, t Type, args ...*Node) *Node {
	return b.shared(Node{Op: SparseCall, Type: t, Text: routine, Args: args})
}

// SparseOp returns a node of one of the ops from Densify to Disperse. Only a Reduce has an aggregate.
func (b *Builder) SparseOp(op, aggregate Op, rows, cols Size, args ...*Node) *Node {
	return b.shared(Node{Op: op, Type: Type{Elem: args[0].Type.Elem, Rows: rows, Cols: cols}, Reducer: aggregate, Args: args})
}
