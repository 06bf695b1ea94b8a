// Package schedule is the pass after fusion. It turns a fused function into a host program: it emits a statement for
// each step, computes the live ranges of matrices, and assigns them to buffers, reusing memory and updating in place
// where it can.
package schedule

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/tensor"
)

// builder schedules one function, in the order of its steps.
type builder struct {
	*host.Func
	liveness
	slotAllocator
	aliases
	vars          []*host.Var // by node ID
	ints          map[int]*host.Var
	resultBuffers map[*graph.Node]resultBuffer
	list          []host.Stmt // of the current block

	updated     []bool      // by node ID; see findUpdated
	temporaries []host.Slot // of the current step
}

// Build schedules a function.
func Build(f *fused.Func) *host.Func {
	b := &builder{
		Func:          &host.Func{Fused: f, ManyPorts: hasManyPorts(f.Func)},
		liveness:      newLiveness(f),
		slotAllocator: newSlotAllocator(f.NumNodes),
		vars:          make([]*host.Var, f.NumNodes),
		ints:          map[int]*host.Var{},

		updated: findUpdated(f.Func),
	}
	b.declare()
	b.findResultBuffers()
	b.steps(f.Body, nil)
	b.finish()
	b.Slots = len(b.users)
	b.Body = append(b.overlapChecks(), b.list...)
	return b.Func
}

func (b *builder) emit(s host.Stmt) { b.list = append(b.list, s) }

func (b *builder) newVar(name string, elem tensor.Type, matrix bool) *host.Var {
	v := &host.Var{ID: len(b.Vars), Name: name, Elem: elem, Matrix: matrix}
	b.Vars = append(b.Vars, v)
	return v
}

// newVarFor returns a new variable that can hold a node.
func (b *builder) newVarFor(n *graph.Node) *host.Var {
	return b.newVar(n.Name, n.Type.Elem, isMatrix(n))
}

// define gives a node a variable of its own.
func (b *builder) define(n *graph.Node) *host.Var {
	b.vars[n.ID] = b.newVarFor(n)
	return b.vars[n.ID]
}

// variable returns the variable that holds a node.
func (b *builder) variable(n *graph.Node) *host.Var {
	if b.vars[n.ID] == nil {
		if n.Op != graph.Const {
			panic("schedule: no step computes a " + n.Op.String() + " at " + n.Pos.String())
		}
		b.define(n).Const = &n.Value
	}
	return b.vars[n.ID]
}

// read is [builder.variable] for a statement that reads the value, which the alias analysis must know.
func (b *builder) read(n *graph.Node) *host.Var {
	v := b.variable(n)
	b.noteRead(v)
	return v
}

func (b *builder) readAll(nodes []*graph.Node) []*host.Var {
	vars := make([]*host.Var, len(nodes))
	for i, n := range nodes {
		vars[i] = b.read(n)
	}
	return vars
}

func (b *builder) size(s graph.Size) *host.Var {
	if !s.Known() {
		return b.variable(s.Node)
	}
	if b.ints[s.N] == nil {
		value := tensor.Scalar(s.N)
		b.ints[s.N] = b.newVar("", tensor.Int, false)
		b.ints[s.N].Const = &value
	}
	return b.ints[s.N]
}

// shaped returns v with the sizes of t, if it is a matrix.
func (b *builder) shaped(v *host.Var, t graph.Type) host.Value {
	if !v.Matrix {
		return host.Value{Var: v}
	}
	value := host.Value{Var: v, Rows: b.size(t.Rows), Cols: b.size(t.Cols)}
	for _, s := range t.Batch.Sizes() {
		value.Batch = append(value.Batch, b.size(s))
	}
	return value
}

// steps schedules a block up to its results. It may reuse the memory of its own matrices and of the given ones, which
// nothing after it reads. It returns those of both kinds that are live out.
func (b *builder) steps(block *graph.Block, given []*graph.Node) []*graph.Node {
	last := b.lastUses(block, given)
	b.release(last.unused)
	for i, step := range b.Fused.Steps[block] {
		switch n, dying := step.Node, last.dying[i]; {
		case step.Group != nil:
			b.launch(step.Group, dying)
		case n.Op == graph.If:
			b.branch(n, dying)
		case n.Op.IsControl():
			b.loop(n, dying)
		case n.Op == graph.UpdateSlice:
			b.updateSlice(n, dying)
		case n.Op == graph.Concat && b.canExtend(n, block):
			b.extend(n, dying)
		case n.Op == graph.Library:
			b.call(n, dying)
		default:
			b.node(n)
		}
		b.dropTemporaries()
		b.release(last.dying[i])
	}
	return last.results
}

func (b *builder) node(n *graph.Node) {
	switch {
	case n.Op == graph.Const || n.Op == graph.Extract:
		// A constant is defined at its first use, and an Extract with the node that it extracts from.
	case n.Op == graph.Reshape || n.Op == graph.View: // a kernel applies the strides
		b.reshape(n)
	case n.Op == graph.Slice:
		b.slice(n)
	case n.Op == graph.Gather || n.Op == graph.RowIndices || n.Op == graph.Scatter || n.Op == graph.Concat || n.Op == graph.Iota || n.IsCast():
		b.fill(n)
	case n.Op == graph.SparseCall:
		b.sparseCall(n)
	case n.Op == graph.Check:
		b.emit(&host.Check{Node: n, Holds: b.read(n.Args[0]), Values: b.readAll(n.Args[1:])})
	case b.vars[n.ID] == nil: // unless it is a declared size
		b.emit(b.assign(n))
	}
}

func (b *builder) assign(n *graph.Node) *host.Assign {
	if !n.Op.IsCellwise() || n.Op.IsMaths() || isMatrix(n) {
		panic("schedule: only a kernel can compute the " + n.Op.String() + " at " + n.Pos.String())
	}
	return &host.Assign{Node: n, Args: b.readAll(n.Args), Dst: b.define(n)}
}

func (b *builder) reshape(n *graph.Node) {
	switch x := n.Args[0]; {
	case !isMatrix(n):
		b.emit(&host.Load{Matrix: b.read(x), Dst: b.define(n)})
	case !isMatrix(x):
		b.emit(&host.Store{Matrix: b.alloc(n, nil), Src: b.read(x)})
	default:
		b.vars[n.ID] = b.variable(x)
		b.hold(n, b.slots[x.ID])
	}
}

// alloc gives a matrix a free slot.
func (b *builder) alloc(n *graph.Node, prefer *host.Var) *host.Var {
	v, slot := b.define(n), b.freeSlot(n.Type)
	b.hold(n, slot)
	b.emit(&host.Alloc{Node: n, Dst: b.shaped(v, n.Type), Slot: slot, Prefer: prefer})
	return v
}

func (b *builder) launch(g *fused.Group, dying []*graph.Node) {
	s := &host.Launch{Group: g, Operands: make([]*host.Var, len(g.Operands))}
	for i, o := range g.Operands {
		if !isOutput(o) {
			s.Operands[i] = b.read(o.Node)
		}
	}
	for i, o := range g.Operands {
		switch o.Role {
		case fused.ScalarOut:
			s.Operands[i] = b.define(o.Node)
		case fused.MatrixOut:
			s.Operands[i] = b.assignOutput(g, o, dying)
		}
	}
	b.emit(s)
}

// assignOutput finds memory for a kernel's result: the caller's, that of an input which dies here, or a free slot.
func (b *builder) assignOutput(g *fused.Group, out fused.Operand, dying []*graph.Node) *host.Var {
	n := out.Node
	if h, ok := b.resultBuffers[n]; ok {
		b.noteWrite(g, out, h.result)
		return b.useResultBuffer(n, h)
	}
	dead := slices.DeleteFunc(slices.Clone(dying), func(d *graph.Node) bool { return !slices.Contains(out.MayAlias, d) })
	for _, in := range dead {
		same := slices.DeleteFunc(slices.Clone(dead), func(d *graph.Node) bool { return b.vars[d.ID] != b.vars[in.ID] })
		if in.Type.Elem == n.Type.Elem && b.heldOnlyBy(same, in) {
			b.vars[n.ID] = b.vars[in.ID]
			b.hold(n, b.slots[in.ID])
			return b.vars[n.ID]
		}
	}
	return b.alloc(n, nil)
}

func (b *builder) call(n *graph.Node, dying []*graph.Node) {
	s := &host.Call{Node: n}
	for _, a := range n.Args {
		s.Args = append(s.Args, b.shaped(b.read(a), a.Type))
	}
	for _, r := range b.outputs(n) { // a size comes before the matrices that have it
		value, slot := host.Value{}, host.NoSlot
		if r != nil {
			value = b.shaped(b.define(r), r.Type)
		}
		if isMatrix(r) {
			slot = b.resultSlot(n, r, dying)
			b.hold(r, slot)
		}
		s.Results, s.Slots = append(s.Results, value), append(s.Slots, slot)
	}
	b.emit(s)
}

// resultSlot returns the slot for a result of a routine. An update is done in place if the old matrix dies there.
func (b *builder) resultSlot(call, result *graph.Node, dying []*graph.Node) host.Slot {
	if call.IsUpdate() {
		x := call.Args[0]
		if x.Type == result.Type && slices.Contains(dying, x) && b.heldOnlyBy(call.Args[:1], x) && !slices.Contains(call.Args[1:], x) {
			return b.slots[x.ID]
		}
	}
	return b.freeSlot(result.Type)
}
