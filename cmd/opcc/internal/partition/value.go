package partition

import (
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Value is a node of a function in one call, where all its sizes are known.
type Value struct {
	node  *graph.Node // gives the op, its attributes and its position
	typ   graph.Type
	args  []operand
	parts map[int]*Value // of an operation with several results, by their numbers

	known    bool
	cells    tensor.Tensor
	constant bool // it depends on the function's constants alone, and is compiled into what uses it
	borrowed bool // the cells are the caller's
	isOpen   bool // it is a routine whose results have sizes that only it can tell
	isText   bool // the cells are strings, which a function holds as codes
	isCoded  bool // the cells may be such codes

	// A tall value has an extent and a layout. A join has the extent of its operands.
	extent
	Layout
	offset int // where its rows start among those of its operand
	array  int // of a table
	join   Join
	sink   Sink
}

// extent is a range of a table's rows. With no table, the value is generated, as seq(1, n) is, and any block can compute its part.
type extent struct {
	Window
	rows int
}

// operand is an argument of a value.
type operand struct {
	*Value
	over    Layout // how a block cuts it; the zero Layout if each block takes all of it
	aligned bool   // it is tall in just that way
}

func (o operand) isPerBlock() bool { return o.aligned && !o.known }

// Local returns a value whose cells are at hand. The caller may change them after [Engine.Retain].
func Local(t tensor.Tensor) *Value {
	v := &Value{node: &graph.Node{Op: graph.Param}, borrowed: true, isText: t.Type() == tensor.String && !t.IsScalar()}
	if elem.IsPacked(t.Type()) {
		t = t.Convert(elem.Unpacked(t.Type()))
	}
	v.typ = typeOf(Array{t.Type(), t.Shape()})
	v.set(t)
	return v
}

// Source returns an array of a table, of a known number of rows. The name is for messages.
func (e *Engine) Source(name string, at Window, array int, a Array) *Value {
	v := &Value{
		node: &graph.Node{Op: graph.Param, Name: name}, typ: typeOf(a), isText: a.Type == tensor.String,
		extent: extent{at, a.Shape[0]}, Layout: byRows, array: array,
	}
	v.isCoded = v.isText
	if v.rows == 0 {
		return Local(zeros(a.Type, a.Shape))
	}
	if v.rows > 1 && !e.HasRowCount(v.rows) {
		e.rowCounts = append(e.rowCounts, v.rows)
	}
	return v
}

func typeOf(a Array) graph.Type {
	sizes := make([]graph.Size, len(a.Shape))
	for axis, n := range a.Shape {
		sizes[axis].N = n
	}
	if a.Type == tensor.String && len(sizes) > 0 {
		return graph.Shaped(tensor.Int32, sizes...)
	}
	return graph.Shaped(a.Type, sizes...)
}

func shapeOf(t graph.Type) []int {
	shape := make([]int, t.Rank())
	for axis, s := range t.Sizes() {
		shape[axis] = s.N
	}
	return shape
}

// Shape returns the sizes of all axes, which are at least two.
func (v *Value) Shape() []int { return shapeOf(v.typ) }

// Type returns the type of the cells.
func (v *Value) Type() tensor.Type {
	if v.isText {
		return tensor.String
	}
	return v.typ.Elem
}

// Cells returns the cells of a value that [Engine.Finish] has computed. A single number is a scalar.
func (v *Value) Cells() tensor.Tensor { return v.cells }

// IsTall reports whether the value is computed a block of rows at a time.
func (v *Value) IsTall() bool { return v.rows > 0 && v.join == 0 && !v.known }

// Table returns the table whose rows those are, or nil.
func (v *Value) Table() Table {
	if !v.IsTall() {
		return nil
	}
	return v.Window.Table
}

func (v *Value) isStored() bool { return v.Table() != nil }

// isColocated reports whether the matching rows of two values are always on the same machine.
func (v *Value) isColocated(other *Value) bool {
	if v.rows != other.rows {
		return false
	}
	if remote, ok := v.Window.Table.(Remote); ok {
		return remote.IsColocated(v.First, other.Window, v.rows)
	}
	_, isRemote := other.Window.Table.(Remote)
	return !isRemote
}

func (v *Value) bytes() float64 {
	bytes := float64(max(v.Type().Size(), 1))
	for _, s := range v.typ.Sizes() {
		bytes *= float64(s.N)
	}
	return bytes
}

// set gives a value its cells, and lets go of what they were computed from.
func (v *Value) set(t tensor.Tensor) {
	v.known, v.args = true, nil
	switch {
	case t.Type() == tensor.Invalid:
	case v.typ.IsScalar() && !v.isText:
		v.cells = t.Reshape()
	case t.IsSparse():
		v.cells = t
	default:
		v.cells = t.Reshape(v.Shape()...)
	}
	v.isCoded = v.isText
}

// scalar returns a scalar whose value is known.
func (v *Value) scalar() (tensor.Tensor, bool) {
	return v.cells, v.known && v.cells.Type() != tensor.Invalid && v.cells.IsScalar()
}

// isCompiledIn reports whether functions take the value as a constant. Integers decide sizes, so they always do.
func (v *Value) isCompiledIn() bool {
	_, isKnown := v.scalar()
	return v.constant || isKnown && slices.Contains([]tensor.Type{tensor.Int, tensor.Bool, tensor.String}, v.typ.Elem)
}

func (v *Value) asLocal() *Value {
	v.extent = extent{}
	return v
}

// localOperands returns the values that must be computed before a pass can compute v.
func localOperands(v *Value) (needed []*Value) {
	eachPerBlock(v, func(v *Value) {
		for _, arg := range v.args {
			if !arg.isPerBlock() && (!arg.constant || arg.over != Layout{}) {
				needed = append(needed, arg.Value)
			}
		}
	})
	return needed
}

// eachPerBlock visits once each value that a block computes for the root, with the root last.
func eachPerBlock(root *Value, visit func(*Value)) {
	seen := map[*Value]bool{}
	var walk func(*Value)
	walk = func(v *Value) {
		seen[v] = true
		for _, arg := range v.args {
			if arg.isPerBlock() && !seen[arg.Value] {
				walk(arg.Value)
			}
		}
		visit(v)
	}
	walk(root)
}

// detach copies the caller's memory that a tall value refers to.
func detach(v *Value) {
	for _, operand := range localOperands(v) {
		if operand.borrowed {
			operand.cells, operand.borrowed = clone(operand.cells), false
		}
	}
}
