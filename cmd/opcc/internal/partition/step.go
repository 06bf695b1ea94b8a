package partition

import (
	"slices"
	"strconv"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Step is the work of a pass on any range of its rows.
type Step struct {
	Func    *graph.Func // has one size, the number of rows
	Outputs []Output
	// RowBytes is about the memory that the work takes for each row, and FixedBytes what it takes besides.
	RowBytes, FixedBytes int

	weightsAs string
}

// Output is some consecutive results of a step, which are joined together.
type Output struct {
	Join    Join
	Results int
	Keep    int // how many cells, for Top
}

// stepBuilder makes the step of a pass.
type stepBuilder struct {
	*builder
	pass         *Pass
	rows, first  *graph.Node // of the block; the latter is nil until it is needed
	blocks       map[placed]*graph.Node
	intermediate float64 // the bytes for each row of the widest value
	results      []*graph.Node
}

// placed is an operand of a step, with the row of that operand at which the pass starts.
type placed struct {
	operand
	start int
}

func (e *Engine) newPass(joins []*Value) *Pass {
	if e.AggregatesOnly {
		refuseRows(joins)
	}
	p := &Pass{Step: &Step{weightsAs: e.Compiler.WeightsAs}, Rows: joins[0].rows}
	b := stepBuilder{builder: e.newBuilder(), pass: p, blocks: map[placed]*graph.Node{}}
	b.f.Name, b.f.Sizes, b.rows = "block", []string{"rows"}, b.Param(graph.Scalar(tensor.Int))
	b.rows.Name, b.f.Pos = "rows", joins[0].node.Pos
	for _, v := range joins {
		b.output(v)
	}
	if p.Windows == nil { // every operand is generated, so a table without columns gives the step its number of rows
		none := e.Source("", Window{Table: InMemory(zeros(tensor.Float64, []int{p.Rows, 0}))}, 0, Array{tensor.Float64, []int{p.Rows, 0}})
		b.block(placed{operand{none, byRows, true}, 0}, p.Rows)
	}
	p.Func, p.Args = b.Finish(b.f, b.results...), b.args
	p.RowBytes += int(2 * b.intermediate)
	for _, n := range p.Func.Body.Nodes {
		p.FixedBytes += bytesOf(n.Value)
	}
	p.Reset()
	if e.passes++; e.Log != nil {
		e.Log(e.describe(joins))
	}
	return p
}

func (b *stepBuilder) output(v *Value) {
	args, out := b.operands(v, 0, v.rows), Output{Join: v.join}
	b.Pos, b.Opcode = v.node.Pos, v.node.Opcode
	var results []*graph.Node
	switch {
	case v.join == Concat:
		results = args
	case v.join == Moments:
		results = blockMoments(b.Builder, v.node.Axis, args[0])
	case v.join == Top:
		results, out.Keep = b.topK(v, args), v.parts[0].typ.Rows.N
	case v.parts != nil:
		results = []*graph.Node{b.operation(v.parts[0], v.parts[0].typ, []*graph.Node{b.operation(v, v.typ, args)})}
	default:
		results = []*graph.Node{b.operation(v, v.typ, args)}
	}
	for i, n := range results {
		of := v
		if v.join == Concat {
			of = v.args[i].Value
			b.pass.RowBytes += int(of.bytes()) / of.rows
		} else if n = b.Convert(n, joinedType(n.Type.Elem)); n.Type.IsKnown() {
			b.pass.FixedBytes += n.Type.Elem.Size() * product(shapeOf(n.Type))
		}
		b.f.Results, b.results = append(b.f.Results, b.declare("y"+strconv.Itoa(len(b.results)), of, n.Type)), append(b.results, n)
	}
	out.Results = len(results)
	b.pass.Outputs = append(b.pass.Outputs, out)
}

// topK returns the largest cells of a block, with their places in the whole.
func (b *stepBuilder) topK(call *Value, args []*graph.Node) []*graph.Node {
	x := call.args[0]
	count := graph.SizeOf(b.Cell(graph.Min, args[1], b.Size(b.Product(args[0].Type.Shape()...))))
	top := b.operation(call, graph.Type{}, args)
	part := func(i int) *graph.Node {
		return b.operation(call.parts[i], call.parts[i].typ.WithMatrix(count, graph.One), []*graph.Node{top})
	}
	before := b.Cell(graph.Mul, b.position(0), b.Number(tensor.Float64, float64(product(x.Shape())/x.rows)))
	return []*graph.Node{part(0), b.Cell(graph.Add, part(1), before)}
}

// operands returns the arguments of a value, each of which spans so many rows.
func (b *stepBuilder) operands(v *Value, start, rows int) []*graph.Node {
	return mapped(v.args, func(arg operand) *graph.Node {
		if arg.over == (Layout{}) {
			if arg.known && !arg.isCompiledIn() && b.nodes[arg.Value] == nil {
				b.pass.FixedBytes += bytesOf(arg.cells)
			}
			return b.whole(arg.Value)
		}
		at := placed{arg, start}
		if b.blocks[at] == nil {
			b.blocks[at] = b.block(at, rows)
		}
		return b.blocks[at]
	})
}

// block returns a block's part of an operand that spans so many rows.
func (b *stepBuilder) block(at placed, rows int) *graph.Node {
	v := at.Value
	if v.node == rowRange && at.isPerBlock() {
		return b.operands(v, at.start+v.offset, v.args[0].rows)[0]
	}
	if v.node.Op == graph.Library {
		return b.routine(v, b.operands(v, at.start, rows))
	}
	t := v.typ.WithSize(at.over.Axis, b.Product(graph.SizeOf(b.rows), graph.Size{N: v.Shape()[at.over.Axis] / rows}))
	rowBytes := v.bytes() / float64(rows)
	switch {
	case !at.isPerBlock():
		arg := Arg{Layout: at.over, Kind: Cut}
		if v.cells.Type() != tensor.Invalid {
			arg.Cells = at.over.cut(v.cells, rows, at.start, b.pass.Rows)
		}
		if !v.cells.IsSparse() {
			b.pass.RowBytes += int(rowBytes)
		}
		return b.param(v, t, arg)
	case v.node.Op == graph.Param:
		b.pass.RowBytes += int(rowBytes)
		return b.param(v, t, Arg{Kind: Stored, Window: b.window(Window{v.Window.Table, v.First + at.start}), Array: v.array})
	}
	b.intermediate = max(b.intermediate, rowBytes)
	if v.node.Op == graph.Iota {
		b.Pos, b.Opcode = v.node.Pos, v.node.Opcode
		return b.Convert(b.Cell(graph.Add, b.Iota(tensor.Float64, t.Rows), b.position(at.start)), t.Elem)
	}
	args := b.operands(v, at.start, rows)
	if v.node.Op == graph.Gather && v.args[0].over == byRows { // the list counts from the first row of all
		before := b.Cell(graph.Mul, b.position(at.start), b.Number(tensor.Float64, float64(v.args[0].typ.Rows.N/rows)))
		args[1] = b.Cell(graph.Sub, b.Convert(args[1], tensor.Float64), before)
	}
	return b.operation(v, t, args)
}

func (b *stepBuilder) routine(call *Value, args []*graph.Node) *graph.Node {
	if call.node.Text == "CTABLE" {
		b.Pos, b.Opcode = call.node.Pos, call.node.Opcode
		args[tableA], args[tableRows] = b.Iota(tensor.Float64, graph.SizeOf(b.rows)), b.rows
	}
	return b.operation(call, graph.Type{}, args)
}

func (b *stepBuilder) window(w Window) int {
	if !slices.Contains(b.pass.Windows, w) {
		b.pass.Windows = append(b.pass.Windows, w)
	}
	return slices.Index(b.pass.Windows, w)
}

// position returns the number of rows that precede the block, in an operand of which start rows precede the pass.
func (b *stepBuilder) position(start int) *graph.Node {
	if b.first == nil {
		zero := Local(tensor.Scalar(0.0))
		b.first = b.param(zero, zero.typ, Arg{Kind: Position, Cells: zero.cells})
	}
	return b.Cell(graph.Add, b.first, b.Number(tensor.Float64, float64(start)))
}
