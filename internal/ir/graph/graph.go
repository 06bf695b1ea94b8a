// Package graph is the compiler's high-level IR: a function as typed values and the primitives that compute them. The
// front end builds it, the graph passes rewrite it, and fusion divides it into kernels.
//
// Sizes are values too, so shapes are compared by identity and computed like any other integer. A float whose two
// sizes are both the constant 1 is a scalar: the graph does not tell it from a 1 x 1 matrix.
package graph

import (
	"cmp"

	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/tensor"
)

// Program is a checked plan.
type Program struct {
	File  *source.File
	Funcs []*Func
}

// Func is one function, with its calls inlined.
type Func struct {
	Name    string
	Doc     string
	Pos     source.Pos
	Params  []Decl
	Results []Decl
	// Sizes are the size names, in order of first appearance in the parameters.
	Sizes []string
	// Body takes the sizes and then the parameters, and yields the results in their declared element types.
	Body *Block
	// NumNodes is more than any ID in the function.
	NumNodes int
	// CallDepth is how deep the calls that were inlined into it nest.
	CallDepth int
	// IsModel marks an ONNX graph, whose callers pass and get tensors of exactly [Decl.Rank].
	IsModel bool
	// Recomputed says that other functions compute some of its values too. To give the same bits, each cell-wise
	// operation then rounds on its own, whatever uses it.
	Recomputed bool
	// Dictionary lists the strings that the body knows. A cell of a tensor of strings is an i32 code: its index here, or
	// for any other string a greater number, which is the same for equal strings throughout a call.
	Dictionary []string
}

// Decl is a parameter or a result as it was declared.
type Decl struct {
	Name   string
	Pos    source.Pos
	Matrix bool // passed as a slice, even if it is 1 x 1
	Vector bool // declared with one size
	// Layout is that of a matrix.
	Layout Layout
	// Type gives sizes that are constants or nodes of the body, which depend on its integer parameters alone
	// unless Open says otherwise.
	Type Type
	// External is the element type that callers see, if the body cannot hold it, and otherwise Invalid. Type then has
	// i32 codes for strings, and an i8 or a u8 for each 4-bit integer.
	External tensor.Type
	Open     [MaxRank]bool // by axis, whether the size was declared as ?
	Text     string        // the type as written, for messages
	// Default is the value of a parameter that a caller may leave out, if that is a constant scalar.
	Default tensor.Tensor
}

// Elem returns the element type that callers see.
func (d *Decl) Elem() tensor.Type { return cmp.Or(d.External, d.Type.Elem) }

// IsExternal reports whether callers see another element type than the body does.
func (d *Decl) IsExternal() bool { return d.External != tensor.Invalid }

// Rank returns the number of axes that were declared.
func (d *Decl) Rank() int {
	switch {
	case !d.Matrix:
		return 0
	case d.Vector:
		return 1
	}
	return d.Type.Rank()
}

// HasOpenSize reports whether any size was declared as ?.
func (d *Decl) HasOpenSize() bool { return d.Open != [MaxRank]bool{} }

// Block is a run of nodes. Each comes after its arguments and its sizes, which may belong to an enclosing block.
// Effects happen in the order of the nodes, and a node may rely on any Check before it.
type Block struct {
	Params  []*Node // of op Param; not listed in Nodes
	Nodes   []*Node
	Results []*Node
}

// Node is a value, or an effect. It does not change once it is built.
type Node struct {
	ID   int // unique in its function, and small enough to index a slice
	Op   Op
	Args []*Node
	Type Type

	Axis    Axis          // of an aggregate
	Reducer Op            // the reduction of a Scan, a Pool, a PoolGrad or a SparseReduce
	Index   int           // of a Param or an Extract
	Axes    Permutation   // of a Permute
	Value   tensor.Tensor // of a Const
	Text    string        // the message of a Check; the routine of a Library node; the call that read a Const
	Blocks  []*Block      // of control flow
	Effect  bool          // it runs even if nothing uses it: a Check, a routine such as print, or control flow around one

	Pos    source.Pos
	Opcode string // the opcode that the plan wrote, for errors
	Name   string // the variable that first held it, if any
}

// IsScalarConst reports whether n is a constant scalar.
func (n *Node) IsScalarConst() bool { return n.Op == Const && n.Type.IsScalar() }

// IsZero reports whether n is a constant scalar that is a zero of either sign.
func (n *Node) IsZero() bool { return n.IsScalarConst() && n.Value.Float64() == 0 }

// IsOne reports whether n is a constant scalar that is 1.
func (n *Node) IsOne() bool { return n.IsScalarConst() && n.Value.Float64() == 1 }

// IsIntQuotient reports whether n divides integers, and so may fail.
func (n *Node) IsIntQuotient() bool { return n.Op == Quotient && !n.Type.IsFloat() }

// ByID orders nodes as they were made.
func ByID(a, b *Node) int { return a.ID - b.ID }

// Axis is what an aggregate runs over.
type Axis uint8

// The axes.
const (
	AllCells   Axis = iota // gives a scalar
	EachRow                // gives a column
	EachColumn             // gives a row
)

// Walk visits the parameters and nodes of the block in order. A node with blocks comes after their contents.
func (b *Block) Walk(visit func(*Node)) {
	for _, p := range b.Params {
		visit(p)
	}
	for _, n := range b.Nodes {
		for _, inner := range n.Blocks {
			inner.Walk(visit)
		}
		visit(n)
	}
}

// Contains reports whether any node that [Block.Walk] visits satisfies a test.
func (b *Block) Contains(test func(*Node) bool) (found bool) {
	b.Walk(func(n *Node) { found = found || test(n) })
	return found
}

// Uses returns, by ID, how many times each node is an argument or a block's result.
func (f *Func) Uses() []int {
	uses := make([]int, f.NumNodes)
	count := func(nodes []*Node) {
		for _, n := range nodes {
			uses[n.ID]++
		}
	}
	count(f.Body.Results)
	f.Body.Walk(func(n *Node) {
		count(n.Args)
		for _, inner := range n.Blocks {
			count(inner.Results)
		}
	})
	return uses
}
