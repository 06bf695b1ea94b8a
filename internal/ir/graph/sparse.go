package graph

import "github.com/opcc/opcc/tensor"

// A checked function treats a sparse matrix like any other: only its declarations and constants record the layout.
// Package sparse splits each into its CSR arrays. The stored values are an ordinary column, and the offsets and the
// indices are columns of Go's int that only SparseCall and the sparse ops read.
//
// The sparse ops take their arguments at these positions, and leave out trailing ones that they do not need.
const (
	ValuesArg   = iota // the stored values; for SparseMask, GatherRows and SDDMM, a dense matrix
	RowsArg            // the offsets; for those three, the row of each stored cell
	ColsArg            // the column of each stored cell
	IntBytesArg        // the size of Go's int, for kernels that are built for any machine
	SizeArg            // about how many cells a row stores; for SDDMM, the width of its matrices
	DenseArg           // the dense side of a product; for SparseReduce, the number of columns
)

// The routines of SparseCall that convert between a sparse parameter or result and its CSR arrays. Other routines are
// functions of package csr, which fill the matrix that is their first argument, or return a scalar.
const (
	OffsetsOf = "OffsetsOf" // the offsets of the parameter a
	IndicesOf = "IndicesOf" // its indices
	ValuesOf  = "ValuesOf"  // its stored values
	Assemble  = "Assemble"  // a result, from its offsets, indices and values
)

// Layout is how a matrix is passed.
type Layout uint8

// The layouts.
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

// IntBytes returns the size of Go's int, which is known only where the function runs.
func (b *Builder) IntBytes() *Node { return b.SparseCall("IntBytes", Scalar(tensor.Int)) }

// SparseOp returns a node of an op for which [Op.IsSparse] holds. Only SparseReduce has a reducer.
func (b *Builder) SparseOp(op, aggregate Op, rows, cols Size, args ...*Node) *Node {
	return b.shared(Node{Op: op, Type: Type{Elem: args[0].Type.Elem, Rows: rows, Cols: cols}, Reducer: aggregate, Args: args})
}
