// Package host is the IR of host programs. A host program is the Go side of a compiled function: it checks sizes,
// manages memory and launches kernels. Package schedule builds it from a fused function. Package execute interprets it
// and package codegen prints it, so neither decides anything.
//
// A variable holds a scalar, or refers to the cells of a matrix; sizes are variables of their own. The cells are
// the caller's, a constant's, or those of a numbered slot in a workspace that is kept from one call to the next.
package host

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Func is a scheduled function. To call it, set Sizes and Params, run Shapes, compare the shapes of the arguments
// with the declared ones, set the results for which [Port.IsBuffer] holds, run Body, and read the other results.
// Ports that have an [Port.Inner] are converted just before and just after Body.
type Func struct {
	Fused *fused.Func

	Vars    []*Var // by ID
	Sizes   []*Var // one for each size name
	Params  []Port
	Results []Port
	Shapes  []*Assign // computes the declared sizes
	Body    []Stmt
	Slots   int // how many slots the statements use
	// ManyPorts says that the ports are tested for overlap by sorting them.
	ManyPorts bool
}

// SizeChecks divides the body into the statements that compute and check with nothing but sizes, and the rest. The
// former can run before the results have memory, and say why a result's size is negative.
func (f *Func) SizeChecks() (checks, rest []Stmt) {
	known := map[*Var]bool{}
	for _, size := range f.Sizes {
		known[size] = true
	}
	for _, s := range f.Shapes {
		known[s.Dst] = true
	}
	areKnown := func(vars ...*Var) bool {
		return !slices.ContainsFunc(vars, func(v *Var) bool { return v.Const == nil && !known[v] })
	}
	for _, s := range f.Body {
		if assign, ok := s.(*Assign); ok && areKnown(assign.Args...) {
			known[assign.Dst], checks = true, append(checks, s)
		} else if check, ok := s.(*Check); ok && areKnown(check.Holds) && areKnown(check.Values...) {
			checks = append(checks, s)
		} else {
			rest = append(rest, s)
		}
	}
	return checks, rest
}

// Var is a variable. Only a [Move], a [CheckOverlap] or a [CheckAllOverlaps] sets one a second time.
type Var struct {
	ID     int
	Name   string // from the plan, if it has one there; not unique
	Elem   tensor.Type
	Matrix bool
	Const  *tensor.Tensor // its value from the start, or nil
}

// Value is a variable with its sizes, which are nil for a scalar.
type Value struct {
	Var, Rows, Cols *Var
	Batch           []*Var // the axes before those two, which only a [Port] and an [Alloc] may have
}

// Shape returns the sizes of all axes, in a new slice.
func (v Value) Shape() []*Var {
	if v.Rows == nil {
		return nil
	}
	return append(slices.Clone(v.Batch), v.Rows, v.Cols)
}

// CellIndex addresses a cell of a matrix whose rows are Stride cells apart. It counts from 0, and the zero CellIndex is
// the first cell.
type CellIndex struct{ Row, Col, Stride *Var }

// Port is a parameter or a result.
type Port struct {
	*graph.Decl
	Value
	Offsets, Indices *Var // of a sparse matrix
	// Inner stands for Var in the body, if the type is External. That of a matrix parameter has its cells in Slot.
	Inner *Var
	Slot  Slot
}

// IsOpen reports whether a size of the result is known only at the end, or it is sparse. Its cells are then left in a slot.
func (p *Port) IsOpen() bool { return p.HasOpenSize() || p.IsSparse() }

// IsSparse reports whether the port is a matrix in CSR form. Its variable then holds the stored values.
func (p *Port) IsSparse() bool { return p.Layout == graph.Sparse }

// IsBuffer reports whether the result is written into memory that the caller gives.
func (p *Port) IsBuffer() bool { return p.Matrix && !p.IsOpen() }

// Slot is the number of a piece of memory in the workspace.
type Slot int

// NoSlot is the slot of cells that are the caller's or a constant's.
const NoSlot Slot = -1
