package partition

import (
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
)

// whole takes the place of an axis in a rule, for an operand that is not divided: each block gets all of it.
const whole = -1

// rule is how an operation is divided, given the axis along which one of its operands is.
type rule struct {
	operands []int // the axis along which each is divided; any beyond the end of the list are whole
	result   int   // the axis along which the result is divided, unless there is a join
	join     Join
	repeats  []int // of each operand and then of the result, unless all have those of the leader
}

var reductionJoins = map[graph.Op]Join{graph.ReduceSum: Sum, graph.ReduceProd: Product, graph.ReduceMin: Min, graph.ReduceMax: Max}

// ruleFor returns the rule of an operation with a result of type t, whose operand k is divided along an axis.
func ruleFor(n *graph.Node, t graph.Type, args []*Value, k, axis int) (_ rule, ok bool) {
	rank := args[k].typ.Rank()
	isRows, isCols := axis == rank-2, axis == rank-1
	all := rule{operands: slices.Repeat([]int{axis}, len(args)), result: axis}
	first := rule{operands: []int{axis}, result: axis}
	switch op := n.Op; {
	case op.IsCellwise():
		return broadcast(t, args, axis+t.Rank()-rank), true
	case op.IsAggregate():
		if n.Axis == graph.AllCells || n.Axis == graph.EachRow && isCols || n.Axis == graph.EachColumn && isRows {
			first.join = reductionJoins[op]
		}
		return first, true
	case op == graph.MatMul:
		return productRule(t, args, k, axis), true
	case op == graph.Transpose && (isRows || isCols):
		first.result = 2*rank - 3 - axis
		return first, true
	case op == graph.Permute:
		first.result = slices.Index(n.Axes.Of(rank), axis)
		return first, true
	case op == graph.Transpose:
		return first, true
	case op == graph.Slice, op == graph.SliceCols:
		return first, t.Shape()[axis] == args[0].typ.Shape()[axis]
	case op == graph.UpdateSlice:
		return rule{operands: []int{axis, axis}, result: axis}, t.Shape()[axis] == args[1].typ.Shape()[axis]
	case op == graph.Gather && k == 1:
		return rule{operands: []int{whole, 0}}, true
	case op == graph.Scatter && isRows:
		return rule{operands: []int{0, 0}, join: Sum}, true
	case op == graph.Gather, op == graph.Scatter:
		return first, isCols
	case op == graph.Concat && isRows && t.Cols == args[k].typ.Cols:
		return stackRule(args, args[k])
	case op == graph.Concat:
		return all, isCols && t.Cols == args[k].typ.Cols
	case op == graph.ConcatCols:
		return all, !isCols
	case op == graph.Scan:
		return all, !isRows
	case op == graph.ConvGradFilter:
		return rule{operands: []int{0, 0}, join: Sum}, axis == 0 && rank == 2
	case op == graph.PoolGrad && n.Reducer == graph.ReduceMax:
		return rule{operands: []int{axis, axis}, result: axis}, !isCols
	case op.Has(graph.OnImages) && op != graph.Depthwise && op != graph.ConvPlanes:
		return first, k == 0 && !isCols
	}
	return rule{}, false
}

// broadcast returns the rule that divides the result along an axis. Each operand is divided along its matching axis, or is
// whole if it is broadcast along it.
func broadcast(t graph.Type, args []*Value, axis int) rule {
	return rule{result: axis, operands: mapped(args, func(arg *Value) int {
		own := axis + arg.typ.Rank() - t.Rank()
		return scalar.Choose(own < 0 || arg.typ.Shape()[max(own, 0)] == graph.One, whole, own)
	})}
}

// stackRule returns the rule for concatenating values vertically, each of which runs through the table's rows a whole
// number of times, as the time steps of a recurrence do. The result's Repeats is the sum of theirs.
func stackRule(parts []*Value, lead *Value) (r rule, ok bool) {
	once, total := lead.typ.Rows.N/lead.Repeats, 0
	for _, part := range parts {
		if once == 0 || part.typ.Rows.N%once != 0 {
			return r, false
		}
		times := part.typ.Rows.N / once
		r.operands, r.repeats, total = append(r.operands, scalar.Choose(times == 0, whole, 0)), append(r.repeats, times), total+times
	}
	r.repeats = append(r.repeats, total)
	return r, true
}

func productRule(t graph.Type, args []*Value, k, axis int) rule {
	left, right := args[0].typ.Rank(), args[1].typ.Rank()
	switch fromEnd := args[k].typ.Rank() - axis; {
	case fromEnd > 2:
		return broadcast(t, args, t.Rank()-fromEnd)
	case fromEnd == 1+k: // the inner size
		return rule{operands: []int{left - 1, right - 2}, join: Sum}
	case k == 0:
		return rule{operands: []int{left - 2}, result: t.Rank() - 2}
	}
	return rule{operands: []int{whole, right - 1}, result: t.Rank() - 1}
}
