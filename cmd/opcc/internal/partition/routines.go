package partition

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// rowwiseRoutines has the routines that give a row of each result for each row of their first operands, and how many
// operands those are. A scalar among them stands for all rows.
var rowwiseRoutines = map[string]int{
	"ROWTOPK": 1, "CDF": 1, "INVCDF": 1, "FFT_LINEARIZED": 2, "IFFT_LINEARIZED": 2,
	"BITWAND": 2, "BITWOR": 2, "BITWXOR": 2, "BITWSHIFTL": 2, "BITWSHIFTR": 2,
	"WalkTrees": 1, "FindKeys": 1, "Probit": 1, "CoupleClasses": 1, "CountNgrams": 1, "RowDets": 1, "DFT": 1, "MurmurHash": 1,
	"JoinStrings": 2, "ChangeCase": 1, "MatchStrings": 1, "ContainsStrings": 1, "FormatNumbers": 1, "ParseNumbers": 1,
}

// divideRoutine returns a call of a routine on blocks, or nil if it needs its operands whole.
func (e *Engine) divideRoutine(n *graph.Node, args []*Value, isOpen bool) *Value {
	k := leader(args)
	if k < 0 || !args[k].isStored() {
		return nil
	}
	lead := args[k]
	switch count := rowwiseRoutines[n.Text]; {
	case n.Text == "CTABLE" && k < tableRows:
		return e.table(n, args, lead)
	case n.Text == "GROUPEDAGG" && lead.Layout == byRows && slices.Contains([]string{"sum", "count"}, e.need(args[groupFunction]).Text()):
		return e.grouped(n, args, lead)
	case n.Text == "TOPK" && lead.outer(lead.Shape()) == 1 && k == 0:
		return e.topK(n, args)
	case n.Text == "TOSTRING" && k == 0 && CanWrite(lead) && lead.Shape()[0] == lead.rows: // which shows only the first rows
		if shown := e.need(args[1]).Int(); shown > 0 && shown < lead.rows {
			args[0] = lead.Rows(0, shown)
		}
	case k < count && lead.Axis == 0 && !isOpen:
		return e.divided(n, graph.Type{}, args, lead, broadcast(lead.typ, args[:count], 0))
	}
	return nil
}

// The operands of CTABLE.
const (
	tableA = iota
	tableB
	tableWeights
	tableRows
	tableCols
)

// table divides a contingency table. table(seq(1, n), y) has a row for each row of y; any other is the sum of its blocks' tables.
func (e *Engine) table(n *graph.Node, args []*Value, lead *Value) *Value {
	args = slices.Clone(args)
	isOneHot := args[tableA].node.Op == graph.Iota && args[tableA].typ.Rows.N == lead.rows && lead.Layout == byRows
	size := func(axis int) int { return e.need(args[tableRows+axis]).Int() }
	for axis := range 2 {
		if size(axis) == -1 {
			args[tableRows+axis] = e.derive(n, func(b *graph.Builder, a []*graph.Node) *graph.Node { return lastIndex(b, a, axis) }, args[:tableRows]...)
		}
	}
	t := graph.Shaped(tensor.Float64, graph.Size{N: size(0)}, graph.Size{N: size(1)})
	r := broadcast(lead.typ, args[:tableRows], lead.Axis)
	switch {
	case t.Rows.N < 0 || t.Cols.N < 0:
		return nil
	case isOneHot && t.Rows.N == lead.rows:
		r.operands[tableA] = whole
		args[tableA] = Local(tensor.Scalar(0)) // each block numbers its own rows
	case t.Rows.N >= lead.rows && e.AggregatesOnly, !e.fitsBlock(t):
		return nil
	default:
		r.join = Sum
	}
	args[tableRows], args[tableCols] = Local(tensor.Scalar(t.Rows.N)), Local(tensor.Scalar(t.Cols.N))
	call := e.divided(n, graph.Type{}, args, lead, r)
	e.part(call, 0, t)
	return call
}

// lastIndex returns the greatest index of a table along an axis, among the entries that hold no NaN.
func lastIndex(b *graph.Builder, entries []*graph.Node, axis int) *graph.Node {
	wide := mapped(entries, func(n *graph.Node) *graph.Node { return b.Convert(n, tensor.Float64) })
	index, zero := wide[axis], b.Number(tensor.Float64, 0)
	for _, n := range wide {
		index = b.Cell(graph.Select, b.Cell(graph.Equal, n, n), index, zero)
	}
	return b.Convert(b.Cell(graph.Max, b.Aggregate(graph.ReduceMax, graph.AllCells, index), zero), tensor.Int)
}

// The operands of GROUPEDAGG.
const (
	groupCells = iota
	groupNumbers
	groupFunction
	groupWeights
	groupCount
)

// grouped adds up the sums or the counts of the groups in each block.
func (e *Engine) grouped(n *graph.Node, args []*Value, lead *Value) *Value {
	if args = slices.Clone(args); args[groupNumbers].typ.Rows != lead.typ.Rows || args[groupCells].typ.Rows != lead.typ.Rows {
		return nil
	}
	if e.need(args[groupCount]).Int() == -1 {
		args[groupCount] = e.derive(n, func(b *graph.Builder, a []*graph.Node) *graph.Node { return lastIndex(b, a, 0) }, args[groupNumbers])
	}
	t := args[groupCells].typ.WithSize(0, graph.Size{N: e.need(args[groupCount]).Int()})
	if t.Rows.N < 1 || !e.fitsBlock(t) || t.Rows.N >= lead.rows && e.AggregatesOnly {
		return nil
	}
	r := broadcast(lead.typ, args[:groupCount], 0)
	r.join = Sum
	call := e.divided(n, graph.Type{}, args, lead, r)
	e.part(call, 0, t)
	return call
}

// topK takes the largest cells of each block, and the largest among those.
func (e *Engine) topK(n *graph.Node, args []*Value) *Value {
	x, k := args[0], e.need(args[1]).Int()
	t := graph.Shaped(x.typ.Elem, graph.Size{N: min(k, product(x.Shape()))})
	if k < 1 || !e.fitsBlock(t) {
		return nil
	}
	call := e.divided(n, graph.Type{}, []*Value{x, Local(tensor.Scalar(k))}, x, rule{operands: []int{x.Axis}, join: Top})
	e.part(call, 0, t)
	e.part(call, 1, t.WithElem(tensor.Float64))
	return call
}
