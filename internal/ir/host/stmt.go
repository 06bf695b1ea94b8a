package host

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// DivisionByZero is the message of a Quotient that fails.
const DivisionByZero = "integer division by zero"

// Stmt is a pointer to one of the types below. Where one can fail, its Node gives the error's position.
type Stmt interface{ isStmt() }

type (
	// Assign sets Dst to the exact operation Node.Op on scalars. A Quotient by 0 fails.
	Assign struct {
		Node *graph.Node
		Dst  *Var
		Args []*Var
	}

	// Move reads all the sources and then sets all the destinations. It copies no cells.
	Move struct {
		Dsts, Srcs []*Var
		First      bool // the destinations have had no value yet
	}

	// Load reads a cell of a matrix.
	Load struct {
		Dst, Matrix *Var
		At          CellIndex
	}

	// Store writes a cell of a matrix.
	Store struct {
		Matrix, Src *Var
		At          CellIndex
	}

	// View makes Dst refer to a run of the cells of Src.
	View struct {
		Dst Value
		Src *Var
		At  CellIndex
	}

	// UpdateSlice copies Src over a rectangle of Dst, with which it shares no memory.
	UpdateSlice struct {
		Dst *Var
		Src Value
		At  CellIndex
	}

	// Fill writes all the cells of Dst, by Node.Op: a Gather, a RowIndices, a Scatter, a Concat, an Iota, or a Convert
	// to or from integers. The arguments are matrices. A Concat starts after as many cells as Kept has, unless that is nil.
	Fill struct {
		Node *graph.Node
		Dst  *Var
		Rows *Var // of Dst, for a Scatter
		Args []Value
		Kept *Var
	}

	// Alloc makes Dst a matrix in a slot, or in the cells of Prefer if that is not nil and has just as many.
	Alloc struct {
		Node   *graph.Node
		Dst    Value
		Slot   Slot
		Prefer *Var
	}

	// Extend makes Dst a matrix in the slot of Head, whose cells it starts with. Only the length of Head is valid afterwards.
	Extend struct {
		Node *graph.Node
		Dst  Value
		Head *Var
		Slot Slot
	}

	// Clone makes Dst a copy of Src in a slot.
	Clone struct {
		Node     *graph.Node
		Dst, Src *Var
		Slot     Slot
	}

	// Copy copies cells between matrices of one size, which may be the same.
	Copy struct{ Dst, Src *Var }

	// Swap exchanges the memory of two slots. Variables go on referring to the cells that they did.
	Swap struct{ A, B Slot }

	// CheckOverlap fails if a result overlaps another port, unless MayAlias is set and they are the same slice. In that
	// case Other, a parameter, is cloned into the slot if there is one.
	CheckOverlap struct {
		Result, Other *Var
		MayAlias      bool
		Slot          Slot
	}

	// CheckAllOverlaps is [CheckOverlap] for all the ports of a function that has many. A parameter that is the same
	// slice as a result is cloned into its slot. Patterns are the offsets and the indices of the sparse parameters.
	CheckAllOverlaps struct {
		Results, Params, Patterns []*Var
		Slots                     []Slot // by parameter
	}

	// Check fails unless Holds. Node.Text is a format for the values.
	Check struct {
		Node   *graph.Node
		Holds  *Var
		Values []*Var
	}

	// Launch runs a kernel, with a variable for each of its operands. It sets those that are scalar results.
	Launch struct {
		Group    *fused.Group
		Operands []*Var
	}

	// Call calls the library routine Node.Text, and puts each matrix that it gives into a slot.
	Call struct {
		Node    *graph.Node
		Args    []Value
		Results []Value // a zero Value where a result is not wanted
		Slots   []Slot  // by result
	}

	// SparseCall calls the function of package csr that Node.Text names. That fills Dst if it is a matrix, and
	// otherwise returns its value.
	SparseCall struct {
		Node *graph.Node
		Dst  *Var
		Args []*Var
	}

	// If runs one of two lists, each of which ends by setting the results.
	If struct {
		Cond       *Var
		Results    []*Var // those that have had no value yet
		Then, Else []Stmt
	}

	// While runs the body, which sets Cond again, as long as Cond holds.
	While struct {
		Node *graph.Node
		Cond *Var
		Body []Stmt
	}

	// For runs the body for each Index from 0 up to Count-1.
	For struct {
		Node         *graph.Node
		Index, Count *Var
		Body         []Stmt
	}
)

func (*Assign) isStmt()           {}
func (*Move) isStmt()             {}
func (*Load) isStmt()             {}
func (*Store) isStmt()            {}
func (*View) isStmt()             {}
func (*UpdateSlice) isStmt()      {}
func (*Fill) isStmt()             {}
func (*Alloc) isStmt()            {}
func (*Extend) isStmt()           {}
func (*CheckAllOverlaps) isStmt() {}
func (*Clone) isStmt()            {}
func (*Copy) isStmt()             {}
func (*Swap) isStmt()             {}
func (*CheckOverlap) isStmt()     {}
func (*Check) isStmt()            {}
func (*Launch) isStmt()           {}
func (*Call) isStmt()             {}
func (*SparseCall) isStmt()       {}
func (*If) isStmt()               {}
func (*While) isStmt()            {}
func (*For) isStmt()              {}

// Walk visits the statements in order, each before those inside it.
func Walk(list []Stmt, visit func(Stmt)) {
	for _, s := range list {
		visit(s)
		switch s := s.(type) {
		case *If:
			Walk(s.Then, visit)
			Walk(s.Else, visit)
		case *While:
			Walk(s.Body, visit)
		case *For:
			Walk(s.Body, visit)
		}
	}
}
