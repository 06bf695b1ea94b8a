package partition

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// ErrGivesRows is the cause of a refusal under [Options.AggregatesOnly].
var ErrGivesRows = errors.New("would give out single rows")

func refuse(v *Value, reason string) {
	must(errorAt(v.node, status.InvalidArguments, "this %w, as %s", ErrGivesRows, reason))
}

// refuseRows fails if joins give out the rows of a table, or if the caller's own operands pick one out. It cannot stop a
// caller who takes one aggregate from another.
func refuseRows(joins []*Value) {
	for _, join := range joins {
		switch {
		case join.join == Top || join.join == Concat && !isKept(join):
			refuse(join, "it is no aggregate that can be divided into blocks of rows")
		case slices.ContainsFunc(groupsOf(join), hasLoneValue):
			refuse(join, "one of its groups has only one row here")
		}
		eachPerBlock(join, func(v *Value) {
			isProduct := v.node.Op == graph.MatMul && v.join == Sum
			if slices.ContainsFunc(selectorsOf(v), func(o operand) bool { return o.known && o.over != Layout{} && picksRow(o, v.rows, isProduct) }) {
				refuse(v, "one of its operands is zero in all but one row here")
			}
		})
	}
}

// selectorsOf returns the operands of v that can act as a mask: where they are zero, the rows of another operand are
// dropped.
func selectorsOf(v *Value) []operand {
	switch op := v.node.Op; {
	case op == graph.Mul || op == graph.MatMul && v.join == Sum:
		return v.args
	case op == graph.Select && v.args[1].isStored() && !v.args[2].isStored():
		return v.args[:1]
	}
	return nil
}

// groupsOf returns the operands that say which cell of a join each row goes to.
func groupsOf(join *Value) []operand {
	switch {
	case join.node.Op == graph.Scatter || join.node.Text == "GROUPEDAGG":
		return join.args[1:2]
	case join.node.Text == "CTABLE":
		return join.args[:2]
	}
	return nil
}

// hasLoneValue reports whether an operand of the caller's has some index only once.
func hasLoneValue(o operand) bool {
	if !o.known || o.over == (Layout{}) {
		return false
	}
	counts := map[float64]int{}
	for _, x := range o.cells.Dense().Convert(tensor.Float64).Float64s() {
		counts[math.Trunc(x)]++
	}
	return slices.Contains(slices.Collect(maps.Values(counts)), 1)
}

// guardMasks looks for a mask that is computed from the table's own cells and selects whole rows, as in X * (X[, 1] ==
// max(X[, 1])). Its cells are not known yet, so this adds a join that counts the rows it keeps, and [Engine.checkMasks]
// refuses a count of one.
func (e *Engine) guardMasks(v *Value) {
	for _, o := range selectorsOf(v) {
		mask := o.Value
		for op := mask.node.Op; mask.isStored() && (op == graph.Convert || op == graph.Transpose || op == graph.Reshape); op = mask.node.Op {
			mask = mask.args[0].Value
		}
		isWider := func(other operand) bool { return other.isStored() && product(other.Shape()) > mask.rows }
		if mask.isStored() && mask.node.Op.IsPredicate() && product(mask.Shape()) == mask.rows && slices.ContainsFunc(v.args, isWider) {
			e.masks = append(e.masks, e.derive(v.node, func(b *graph.Builder, a []*graph.Node) *graph.Node {
				return b.Aggregate(graph.ReduceSum, graph.AllCells, b.Convert(a[0], tensor.Float64))
			}, mask))
		}
	}
}

func (e *Engine) checkMasks() {
	for _, count := range e.masks {
		if e.need(count).Float64() == 1 {
			refuse(count, "its condition holds in only one row here")
		}
	}
	e.masks = nil
}

// isKept reports whether rows stay in this process.
func isKept(join *Value) bool {
	_, ok := join.sink.(*Spill)
	return ok
}

// picksRow reports whether an operand is nonzero in exactly one of the table's rows. With byLine, each vector along the
// rows is tested separately, since in a matrix product each gives cells of its own.
func picksRow(o operand, rows int, byLine bool) bool {
	shape := o.Shape()
	if product(shape) == 0 {
		return false
	}
	inner := product(shape) / o.over.outer(shape) / rows
	only := map[int]int{} // by line, its one row so far, or -1 for several
	note := func(cell int) {
		line, row := 0, cell/inner%rows
		if byLine {
			line = cell/inner/rows*inner + cell%inner
		}
		if seen, ok := only[line]; ok && seen != row {
			row = -1
		}
		only[line] = row
	}
	t := o.cells.Convert(tensor.Float64)
	row := 0
	for k, x := range t.Float64s() {
		for t.IsSparse() && k >= t.Offsets()[row+1] {
			row++
		}
		switch {
		case x == 0:
		case t.IsSparse():
			note(row*t.Cols() + t.Indices()[k])
		default:
			note(k)
		}
	}
	for _, row := range only {
		if row >= 0 {
			return true
		}
	}
	return false
}
