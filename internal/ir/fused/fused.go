// Package fused is the IR between fusion and lowering: which nodes of a graph run together as a kernel, in what
// order, in which loops and in which buffers. Package fuse produces it, and package lower turns each kernel into vir.
package fused

import (
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// Func is a function whose nodes are divided between kernels and Go.
type Func struct {
	*graph.Func
	// Steps gives the order of work in the body and in each nested block.
	Steps  map[*graph.Block][]Step
	Groups []*Group
	Packs  []Pack // in no order
}

// Step is a kernel, or else a node that Go evaluates: a constant, a scalar, a Reshape, a View, a Check, a Library call,
// an Extract or control flow. A node that no step names lives inside kernels only.
type Step struct {
	Group *Group
	Node  *graph.Node
}

// Inputs returns the nodes that the step reads, apart from those that its blocks do.
func (s Step) Inputs() []*graph.Node {
	if s.Group == nil {
		return s.Node.Args
	}
	var inputs []*graph.Node
	for _, o := range s.Group.Operands {
		if o.Role != ScalarOut && o.Role != MatrixOut {
			inputs = append(inputs, o.Node)
		}
	}
	return inputs
}

// Template is the pattern that a group follows.
type Template string

// The templates.
const (
	Cell     Template = "Cell"     // one pass over cells, with at most one aggregate
	MultiAgg Template = "MultiAgg" // one pass over cells that feeds several aggregates
	Row      Template = "Row"      // several passes over a block of rows while it is in cache
	Product  Template = "Product"  // a Row group with matrix products among its passes
	Outer    Template = "Outer"    // a Row group over the stored cells of a sparse matrix, with a product computed at those alone
)

// Group is the work of one kernel, which SystemDS calls a fused operator or SPOOF.
type Group struct {
	Index    int // in Func.Groups
	Template Template
	Pos      source.Pos
	Elem     vir.Elem
	Nodes    []*graph.Node // what it computes, in order, as [Loops.Local] gives them
	// Operands are the kernel's arguments from [rt.FirstOperand] on. They are the same for every instruction set.
	Operands []Operand
	Launch   rt.LaunchConfig
	InLoop   bool // a loop of the function repeats it, so its constants may still be in cache
	Loops
}

// Name identifies the group within its function, as in "row0".
func (g *Group) Name() string { return strings.ToLower(string(g.Template)) + strconv.Itoa(g.Index) }

// ElemOf returns the element type of the vectors with the narrowest lanes that hold a type.
func ElemOf(elem tensor.Type) vir.Elem {
	if elem.Size() <= vir.F32.Size() {
		return vir.F32
	}
	return vir.F64
}

// Operand is one argument of a kernel.
type Operand struct {
	Role Role
	Node *graph.Node
	// Why says, of a result, why it is stored rather than fused into its users.
	Why string
	// MayAlias lists, for a matrix result, the matrix inputs of its size whose very memory it may take.
	// It must overlap no other operand.
	MayAlias []*graph.Node
}

// Role says how an operand is passed.
type Role uint8

// The roles. An f32 or an f64 scalar is as [rt.Word] gives it, and any other as [graph.WordOf] does. A result of
// the second kind is extended with zeros.
const (
	IntIn     Role = iota // a size, or another integer
	ScalarIn              // any other scalar
	MatrixIn              // the address of the cells
	ScalarOut             // a scalar that the kernel writes into its own word
	MatrixOut             // the address to write the cells to
)
