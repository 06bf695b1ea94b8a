package partition

import (
	"errors"
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// ErrGivesRows is the cause of a refusal under [Options.AggregatesOnly].
var ErrGivesRows = errors.New("would give out single rows")

// refuseRows fails if joins give out the rows of a table, or pick one by a multiplication. It cannot stop a caller who
// takes one aggregate from another.
func refuseRows(joins []*Value) {
	refuse := func(v *Value) {
		must(errorAt(v.node, status.InvalidArguments, "%w", ErrGivesRows))
	}
	for _, join := range joins {
		if join.join == Top || join.join == Concat && !isKept(join) || join.node.Op == graph.Scatter && join.typ.Rows.N >= join.rows {
			refuse(join)
		}
		eachPerBlock(join, func(v *Value) {
			isProduct := v.node.Op == graph.MatMul && v.join == Sum
			if (isProduct || v.node.Op == graph.Mul || v.node.Op == graph.Select) &&
				slices.ContainsFunc(v.args, func(arg operand) bool { return arg.known && arg.over != Layout{} && picksRow(arg, v.rows, isProduct) }) {
				refuse(v)
			}
		})
	}
}

// isKept reports whether rows stay in this process.
func isKept(join *Value) bool {
	_, ok := join.sink.(*Spill)
	return ok
}

// picksRow reports whether an operand is zero in all but one of so many rows. In a product, each of its lines along
// the rows counts on its own.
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
