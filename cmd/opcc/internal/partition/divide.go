package partition

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// leader returns the index of the operand that decides how an operation is divided, or -1. It is the largest of those
// that depend on a table, since any other that does not fit the rule has to be held whole.
func leader(args []*Value) int {
	best := -1
	for k, arg := range args {
		if arg.IsTall() && (best < 0 || outranks(arg, args[best])) {
			best = k
		}
	}
	return best
}

// outranks reports whether a makes a better leader than b: a stored value beats a generated one, and then size decides.
func outranks(a, b *Value) bool {
	if a.isStored() != b.isStored() {
		return a.isStored()
	}
	return a.bytes() > b.bytes()
}

// apply returns the value of an operation other than a routine.
func (e *Engine) apply(n *graph.Node, t graph.Type, args []*Value) *Value {
	k := leader(args)
	if k < 0 {
		return e.generated(e.local(n, t, args))
	}
	lead := args[k]
	if n.Op == graph.Reshape {
		return e.reshaped(n, t, lead)
	}
	if v := e.window(n, t, args); v != nil {
		return v
	}
	if n.Op == graph.Gather && e.gathersOwnRows(n, args[0], args[1]) {
		return e.divided(n, t, args, args[0], rule{operands: []int{0, 0}})
	}
	r, ok := ruleFor(n, t, args, k, lead.Axis)
	if !ok {
		return e.local(n, t, args)
	}
	if r.join != 0 && n.Op == graph.ReduceSum && lead.isStored() {
		if v := e.fromMoments(n, t, lead); v != nil {
			return v
		}
	}
	return e.divided(n, t, args, lead, r)
}

// gathersOwnRows reports whether a gather from x stays within rows: each index in the generated list points into the same
// row of the table as the index itself lies in. Each block can then gather from its own part of x. Models that index a
// mask by Range(batch) do this. The test evaluates the whole list.
func (e *Engine) gathersOwnRows(n *graph.Node, x, list *Value) bool {
	if !x.isStored() || !list.IsTall() || list.isStored() || x.Layout != byRows || list.Layout != byRows || list.rows != x.rows {
		return false
	}
	strays := e.derive(n, func(b *graph.Builder, a []*graph.Node) *graph.Node {
		rows, each := graph.Size{N: x.rows}, b.Number(tensor.Float64, float64(x.typ.Rows.N/x.rows))
		indices := b.Reshape(b.Convert(a[0], tensor.Float64), rows, graph.Size{N: list.typ.Rows.N / x.rows})
		owners := b.Cell(graph.Ceil, b.Cell(graph.Div, b.Cell(graph.Trunc, indices), each))
		return b.Aggregate(graph.ReduceMax, graph.AllCells, b.Cell(graph.NotEqual, owners, b.Iota(tensor.Float64, rows)))
	}, list)
	return e.need(strays).Float64() == 0 || e.dry
}

// local returns an operation on whole operands.
func (e *Engine) local(n *graph.Node, t graph.Type, args []*Value) *Value {
	v := &Value{node: n, typ: t, constant: true}
	for _, arg := range args {
		if arg.isStored() {
			arg = e.collected(arg, n)
		}
		v.constant = v.constant && arg.isCompiledIn()
		v.addOperand(operand{Value: arg})
	}
	return v
}

func (v *Value) addOperand(o operand) {
	v.args, v.isCoded = append(v.args, o), v.isCoded || o.isCoded && v.typ.Elem == tensor.Int32
}

// divided returns an operation that follows a rule.
func (e *Engine) divided(n *graph.Node, t graph.Type, args []*Value, lead *Value, r rule) *Value {
	if r.repeats == nil {
		r.repeats = slices.Repeat([]int{lead.Repeats}, len(args)+1)
	}
	v := &Value{node: n, typ: t, extent: lead.extent, Layout: Layout{r.result, r.repeats[len(args)]}, join: r.join}
	for i, arg := range args {
		o := operand{Value: arg}
		if i < len(r.operands) && r.operands[i] != whole {
			o.over = Layout{r.operands[i], r.repeats[i]}
			o.aligned = arg.IsTall() && arg.Layout == o.over && arg.rows == lead.rows && (!arg.isStored() || lead.isColocated(arg))
		}
		if !lead.isStored() && (r.join != 0 && lead.bytes() < float64(e.Memory/16) || !o.aligned && o.over != Layout{}) {
			return e.local(n, t, args) // it needs no table, and dividing it would save little memory
		}
		if !o.aligned && arg.isStored() {
			o.Value = e.collected(arg, n)
		}
		v.addOperand(o)
	}
	if e.AggregatesOnly {
		e.guardMasks(v)
	}
	if v.join != 0 {
		e.joins, e.recomputes = append(e.joins, v), e.recomputes || t.IsFloat()
	}
	return v
}

// collected returns a tall value as a local one.
func (e *Engine) collected(v *Value, user *graph.Node) *Value {
	for _, pending := range e.joins {
		if pending.join == Concat && pending.sink == nil && pending.args[0].Value == v {
			return pending
		}
	}
	c := &Value{node: user, typ: v.typ, isText: v.isText, isCoded: v.isCoded, extent: v.extent, join: Concat, args: []operand{{v, v.Layout, true}}}
	e.joins = append(e.joins, c)
	return c
}

// generated makes an Iota or a Broadcast tall if one of the axes that it creates is as long as some table, so that each
// block computes its own part.
func (e *Engine) generated(v *Value) *Value {
	// Row numbers could be used to pick out one row. Under AggregatesOnly they stay local, so that refuseRows sees their cells.
	if op := v.node.Op; op != graph.Broadcast && (op != graph.Iota || e.AggregatesOnly) {
		return v
	}
	for axis, s := range v.typ.Sizes() {
		if e.HasRowCount(s.N) && (len(v.args) == 0 || v.args[0].typ.Aligned(v.typ.Rank())[axis] == graph.One) {
			v.rows, v.Layout = s.N, Layout{axis, 1}
			break
		}
	}
	return v
}

// reshaped returns a reshape of x, which stays tall if the table's rows lie within one axis of the new shape. They may
// merge with other axes, but cannot be split between two.
func (e *Engine) reshaped(n *graph.Node, t graph.Type, x *Value) *Value {
	outer, shape := x.outer(x.Shape()), shapeOf(t)
	for axis, size := range shape {
		before := product(shape[:axis])
		if before > 0 && outer%before == 0 && outer > 0 && size > 0 && size%(outer/before*x.rows) == 0 {
			v := e.divided(n, t, []*Value{x}, x, rule{operands: []int{x.Axis}, result: axis})
			v.Repeats = outer / before
			return v
		}
	}
	return e.local(n, t, []*Value{x})
}

// renamed returns a new value with the cells of x, or with the strings that they are the codes of.
func (e *Engine) renamed(x *Value, t graph.Type, isText bool) *Value {
	v := e.apply(&graph.Node{Op: graph.Reshape, Pos: x.node.Pos, Opcode: x.node.Opcode, Name: x.node.Name}, t, []*Value{x})
	v.isText = isText || x.isText
	return v
}

// window returns a slice along the rows of a stored value as a narrower window on its table, or nil if n is no such slice.
// A slice of one row is collected, and so is local.
func (e *Engine) window(n *graph.Node, t graph.Type, args []*Value) *Value {
	x := args[0]
	if n.Op != graph.Slice && n.Op != graph.SliceCols || !x.isStored() || x.Shape()[x.Axis] != x.rows {
		return nil
	}
	start := 1 + x.Axis
	if n.Op == graph.SliceCols {
		start = 1
	}
	count := shapeOf(t)[x.Axis]
	if count == x.rows || count == 0 {
		return nil
	}
	v := x.Rows(e.need(args[start]).Int(), count)
	if count > 1 && v.typ == t {
		return v
	}
	rest := slices.Clone(args)
	if rest[0], rest[start] = v, Local(tensor.Scalar(0)); count == 1 {
		rest[0] = e.collected(v, n)
	}
	return e.apply(n, t, rest)
}

// Rows returns a range of the axis of a tall value that is as long as its table.
func (v *Value) Rows(first, count int) *Value {
	return &Value{
		node: rowRange, typ: v.typ.WithSize(v.Axis, graph.Size{N: count}), args: []operand{{v, v.Layout, true}},
		isCoded: v.isCoded, extent: extent{Window{v.Window.Table, v.First + first}, count}, Layout: v.Layout, offset: first,
	}
}

// rowRange is the node of what [Value.Rows] returns. A block computes nothing for it.
var rowRange = &graph.Node{Op: graph.Slice}
