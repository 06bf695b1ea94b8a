package partition

import (
	"fmt"
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// walker turns the nodes of a function into values. It follows control flow, and computes scalar arithmetic at once.
type walker struct {
	*Engine
	values   []*Value                      // by ID
	extracts map[*graph.Node][]*graph.Node // of each routine
}

func (e *Engine) newWalker(f *graph.Func) *walker {
	w := &walker{e, make([]*Value, f.NumNodes), map[*graph.Node][]*graph.Node{}}
	f.Body.Walk(func(n *graph.Node) {
		if n.Op == graph.Extract {
			w.extracts[n.Args[0]] = append(w.extracts[n.Args[0]], n)
		}
	})
	return w
}

func (e *Engine) call(f *graph.Func, args []*Value) []*Value {
	w := e.newWalker(f)
	w.bind(f, args)
	results := w.block(f.Body)
	for i, d := range f.Results {
		if d.External == tensor.String {
			results[i] = e.renamed(results[i], results[i].typ, true)
		}
	}
	return results
}

// bind binds the parameters to the arguments, and the named sizes to the arguments' sizes. It fails if their types differ.
func (w *walker) bind(f *graph.Func, args []*Value) {
	if len(args) != len(f.Params) {
		must(f.Pos.Errorf(status.InvalidArguments, "%s takes %d arguments, not %d", f.Name, len(f.Params), len(args)))
	}
	params := f.Body.Params[len(f.Sizes):]
	misfit := func(i int) {
		d := f.Params[i]
		sizes := ""
		for k, name := range f.Sizes {
			if size := w.values[f.Body.Params[k].ID]; size != nil {
				sizes += fmt.Sprintf("; %s is %v", name, size.cells)
			}
		}
		must(d.Pos.Errorf(status.InvalidArguments, "%s is %s, which cannot take %v%s", d.Name, d.Text, args[i].typ.WithElem(args[i].Type()), sizes))
	}
	for i, p := range params {
		w.values[p.ID] = args[i]
		if p.Type.Rank() != args[i].typ.Rank() || elem.Unpacked(f.Params[i].Elem()) != args[i].Type() {
			misfit(i)
		}
		if args[i].isStored() && args[i].rows == 1 {
			w.values[p.ID] = w.collected(args[i], p)
		}
		for axis, s := range p.Type.Sizes() {
			if !s.Known() && s.Node.Op == graph.Param && s.Node.Index < len(f.Sizes) && w.values[s.Node.ID] == nil {
				w.values[s.Node.ID] = Local(tensor.Scalar(args[i].Shape()[axis]))
			}
		}
	}
	for i, p := range params {
		if w.typeOf(p.Type) != args[i].typ && !w.dry {
			misfit(i)
		}
	}
}

func (w *walker) block(b *graph.Block) []*Value {
	for _, n := range b.Nodes {
		w.values[n.ID] = w.visit(n)
	}
	return mapped(b.Results, w.value)
}

// value returns the value of a node. Only the sizes of parameters are needed before their turn.
func (w *walker) value(n *graph.Node) *Value {
	if w.values[n.ID] == nil {
		w.values[n.ID] = w.visit(n)
	}
	return w.values[n.ID]
}

func (w *walker) typeOf(t graph.Type) graph.Type {
	return t.MapSizes(func(s graph.Size) graph.Size {
		if s.Known() {
			return s
		}
		return graph.Size{N: max(w.need(w.value(s.Node)).Int(), 0)}
	})
}

func (w *walker) visit(n *graph.Node) *Value {
	switch n.Op {
	case graph.Const:
		v := Local(n.Value)
		v.node, v.constant, v.borrowed = n, true, false
		return v
	case graph.If, graph.While, graph.For:
		return w.control(n)
	case graph.Extract:
		return w.extract(n)
	}
	args := mapped(n.Args, w.value)
	if n.Op == graph.Check {
		w.check(n, args)
		return nil
	}
	if folded, ok := fold(n, args); ok {
		return folded
	}
	for _, arg := range args {
		if arg.typ == graph.Scalar(tensor.Int) && !n.Op.IsCellwise() && !n.Effect {
			w.need(arg) // an offset or a size
		}
	}
	if n.Op == graph.Library {
		return w.routine(n, args)
	}
	return w.apply(n, w.typeOf(n.Type), args)
}

// fold returns the result of exact arithmetic on scalars that are known.
func fold(n *graph.Node, args []*Value) (_ *Value, ok bool) {
	if !n.Op.IsCellwise() || !n.Type.IsScalar() {
		return nil, false
	}
	cells := make([]tensor.Tensor, len(args))
	for i, arg := range args {
		if cells[i], ok = arg.scalar(); !ok {
			return nil, false
		}
	}
	result := cells[0]
	if n.Op != graph.Convert {
		if result, ok = graph.Eval(n.Op, cells...); !ok {
			return nil, false
		}
	}
	v := Local(result.Convert(n.Type.Elem))
	v.constant = !slices.ContainsFunc(args, func(arg *Value) bool { return !arg.constant })
	return v, true
}

// check queues a check as an effect. One that is known to fail is run at once, since later nodes may rely on it for their
// sizes.
func (w *walker) check(n *graph.Node, args []*Value) {
	holds, isKnown := args[0].scalar()
	if isKnown && holds.Bool() || w.dry {
		return
	}
	w.effects = append(w.effects, w.local(n, graph.Type{}, args))
	if isKnown {
		w.compute()
	}
}

func (w *walker) routine(n *graph.Node, args []*Value) *Value {
	extracts := w.extracts[n]
	isOpen := n.Effect && extracts != nil || slices.ContainsFunc(extracts, func(x *graph.Node) bool { return x.Index%graph.ExtractsPerResult != graph.ExtractValue })
	if call := w.divideRoutine(n, args, isOpen); call != nil {
		return call
	}
	call := w.local(n, graph.Type{}, args)
	call.constant, call.isOpen = false, isOpen
	if n.Effect {
		w.effects = append(w.effects, call)
	}
	if !isOpen {
		return call
	}
	for _, x := range extracts {
		if x.Index%graph.ExtractsPerResult != graph.ExtractValue {
			w.part(call, x.Index/graph.ExtractsPerResult, graph.Type{Elem: tensor.Float64})
		}
	}
	for _, x := range extracts {
		if x.Index%graph.ExtractsPerResult == graph.ExtractValue {
			w.part(call, x.Index/graph.ExtractsPerResult, x.Type).typ = x.Type
		}
	}
	w.compute(call)
	return call
}

func (w *walker) extract(n *graph.Node) *Value {
	from := w.value(n.Args[0])
	if n.Args[0].Op.IsControl() {
		return from.parts[n.Index]
	}
	number, kind := n.Index/graph.ExtractsPerResult, n.Index%graph.ExtractsPerResult
	if kind == graph.ExtractValue {
		return w.part(from, number, w.typeOf(n.Type))
	}
	return Local(tensor.Scalar(from.parts[number].Shape()[kind]))
}

// part returns a result of an operation that has several, which it makes with the given type if it is new.
func (e *Engine) part(call *Value, number int, t graph.Type) *Value {
	if call.parts == nil {
		call.parts = map[int]*Value{}
	}
	if call.parts[number] == nil {
		at := call.node
		v := &Value{
			node: &graph.Node{Op: graph.Extract, Index: number*graph.ExtractsPerResult + graph.ExtractValue, Pos: at.Pos, Opcode: at.Opcode},
			typ:  t, args: []operand{{Value: call}}, isCoded: e.hasText && t.Elem == tensor.Int32,
		}
		if call.IsTall() {
			v.extent, v.Layout, v.args[0] = call.extent, call.Layout, operand{call, call.Layout, true}
		}
		call.parts[number] = v
	}
	return call.parts[number]
}

// control returns a value whose parts are the results of a branch or a loop.
func (w *walker) control(n *graph.Node) *Value {
	head, carried := w.value(n.Args[0]), mapped(n.Args[1:], w.value)
	switch n.Op {
	case graph.If:
		if w.need(head).Bool() {
			carried = w.block(n.Blocks[0])
		} else {
			carried = w.block(n.Blocks[1])
		}
	case graph.While:
		for i := 0; w.need(head).Bool() && (i == 0 || !w.dry); i++ {
			results := w.iterate(n.Blocks[0], carried)
			head, carried = results[0], results[1:]
		}
	default:
		for i := 0; i < w.need(head).Int() && (i == 0 || !w.dry); i++ {
			carried = w.iterate(n.Blocks[0], append([]*Value{Local(tensor.Scalar(i))}, carried...))
		}
	}
	results := &Value{parts: map[int]*Value{}}
	for i, v := range carried {
		results.parts[i] = v
	}
	return results
}

// iterate runs a loop's body. It computes the joins and the local results, so that the graph of values does not grow with each turn.
func (w *walker) iterate(body *graph.Block, args []*Value) []*Value {
	if err := w.ctx.Err(); err != nil {
		must(status.Errorf(status.RuntimeError, "%w", err))
	}
	for i, p := range body.Params {
		w.values[p.ID] = args[i]
	}
	passes, results := w.passes, w.block(body)
	w.compute(append(slices.DeleteFunc(slices.Clone(results), (*Value).IsTall), w.joins...)...)
	if w.passes > passes {
		return mapped(results, w.checkpoint)
	}
	return results
}

// derive returns the value of a formula, which build writes over a node for each argument.
func (e *Engine) derive(at *graph.Node, build func(b *graph.Builder, args []*graph.Node) *graph.Node, args ...*Value) *Value {
	b := graph.NewBuilder()
	b.Pos, b.Opcode = at.Pos, at.Opcode
	f := b.Finish(&graph.Func{}, build(b, mapped(args, func(v *Value) *graph.Node { return b.Param(v.typ) })))
	w := e.newWalker(f)
	for i, p := range f.Body.Params {
		w.values[p.ID] = args[i]
	}
	return w.block(f.Body)[0]
}
