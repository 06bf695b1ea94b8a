package partition

import (
	"maps"
	"slices"
	"strconv"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// builder makes a function of values: the local work between two passes, or the work of a pass on one block.
type builder struct {
	*graph.Builder
	f       *graph.Func
	nodes   map[*Value]*graph.Node
	args    []Arg
	wanted  []*Value // the results of local work
	storage graph.Layout
}

func (e *Engine) newBuilder() *builder {
	return &builder{
		Builder: graph.NewBuilder(), nodes: map[*Value]*graph.Node{},
		f: &graph.Func{Name: "local", Dictionary: e.dictionary, Recomputed: e.recomputes},
	}
}

// want asks the function to compute v, unless it is known. v becomes a result, except that an effect or a routine's call
// has no type, and is only run.
func (b *builder) want(v *Value) {
	switch {
	case v.known:
	case v.typ == graph.Type{}:
		b.whole(v)
	case !slices.Contains(b.wanted, v):
		b.wanted = append(b.wanted, v)
		b.whole(v)
	}
}

// whole returns the node of all of a value.
func (b *builder) whole(v *Value) *graph.Node {
	if b.nodes[v] != nil {
		return b.nodes[v]
	}
	switch {
	case v.known && v.isCompiledIn() && v.cells.Type() != tensor.Invalid:
		b.nodes[v] = b.Const(v.cells)
	case v.known:
		b.nodes[v] = b.param(v, v.typ, Arg{Cells: v.cells})
	default:
		b.nodes[v] = b.operation(v, v.typ, mapped(v.args, func(arg operand) *graph.Node { return b.whole(arg.Value) }))
		for _, number := range slices.Sorted(maps.Keys(v.parts)) {
			b.want(v.parts[number]) // so that no routine runs twice
		}
	}
	return b.nodes[v]
}

func (b *builder) operation(v *Value, t graph.Type, args []*graph.Node) *graph.Node {
	b.Pos, b.Opcode = v.node.Pos, v.node.Opcode
	if b.f.Pos.File == nil {
		b.f.Pos = b.Pos
	}
	if v.node.Op == graph.Extract && v.args[0].isOpen && !t.IsScalar() {
		size := func(kind int) graph.Size {
			return graph.SizeOf(b.Extract(args[0], v.node.Index-graph.ExtractValue+kind, graph.Scalar(tensor.Int)))
		}
		t = t.WithMatrix(size(graph.ExtractRows), size(graph.ExtractCols))
	}
	return b.Rebuild(v.node, t, args)
}

func (b *builder) param(v *Value, t graph.Type, arg Arg) *graph.Node {
	n, d := b.Param(t), b.declare("x"+strconv.Itoa(len(b.args)), v, t)
	if arg.Cells.IsSparse() {
		d.Layout, b.storage = graph.Sparse, graph.Either
	}
	b.f.Params, b.args = append(b.f.Params, d), append(b.args, arg)
	return n
}

func (b *builder) declare(name string, v *Value, t graph.Type) graph.Decl {
	d := graph.Decl{Name: name, Pos: v.node.Pos, Matrix: !t.IsScalar() || v.isText, Type: t, Text: t.String()}
	switch {
	case v.isText:
		d.External = tensor.String
	case v.isCoded: // a code means nothing in another call
		must(errorAt(v.node, status.Unimplemented, "%s cannot be divided into blocks of rows, as its strings would pass from one step to another", operationName(v.node)))
	}
	return d
}

func (b *builder) finishLocal() *graph.Func {
	results := mapped(b.wanted, b.whole)
	for i, v := range b.wanted {
		d := b.declare("y"+strconv.Itoa(i), v, results[i].Type)
		if d.Matrix && d.Type.IsFloat() && !d.Type.IsBatched() {
			d.Layout = b.storage
		}
		for axis, s := range d.Type.Sizes() {
			d.Open[axis] = !s.Known()
		}
		b.f.Results = append(b.f.Results, d)
	}
	return b.Finish(b.f, results...)
}
