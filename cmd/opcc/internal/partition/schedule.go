package partition

import (
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// readiness remembers which values depend on a join that has not run.
type readiness map[*Value]bool

// waits reports whether a value is such a join, or depends on one.
func (r readiness) waits(v *Value) bool { return !v.known && (v.join != 0 || r.operandsWait(v)) }

func (r readiness) operandsWait(v *Value) bool {
	waits, ok := r[v]
	if !ok {
		waits = slices.ContainsFunc(v.args, func(arg operand) bool { return r.waits(arg.Value) })
		r[v] = waits
	}
	return waits
}

// need returns a scalar that a size or a branch depends on.
func (e *Engine) need(v *Value) tensor.Tensor {
	if !v.known {
		e.compute(v)
	}
	if v.cells.Type() == tensor.Invalid {
		return tensor.Scalar(unknownSize)
	}
	return v.cells
}

// compute gives local values their cells, and runs all effects so far. Each pass that this takes runs every join that is ready.
func (e *Engine) compute(targets ...*Value) {
	for {
		r := readiness{}
		if !slices.ContainsFunc(targets, r.waits) && !slices.ContainsFunc(e.effects, r.waits) {
			e.runLocal(len(e.effects), targets)
			return
		}
		ready := slices.DeleteFunc(slices.Clone(e.joins), r.operandsWait)
		first := ready[0]
		ready = slices.DeleteFunc(ready, func(v *Value) bool { return !first.isBeside(v) })
		var operands []*Value
		for _, v := range ready {
			operands = append(operands, localOperands(v)...)
		}
		e.runLocal(slices.IndexFunc(append(slices.Clone(e.effects), first), r.waits), operands)
		e.runPass(ready)
		e.joins = slices.DeleteFunc(e.joins, func(v *Value) bool { return v.known })
	}
}

// runLocal runs the first effects, and computes values that wait for no join.
func (e *Engine) runLocal(effects int, targets []*Value) {
	b := e.newBuilder()
	for _, v := range slices.Concat(e.effects[:effects], targets) {
		b.want(v)
	}
	if e.effects = e.effects[effects:]; len(b.nodes) == 0 {
		return
	}
	results := make([]tensor.Tensor, len(b.wanted))
	if f := b.finishLocal(); !e.dry {
		args, memory := mapped(b.args, func(a Arg) tensor.Tensor { return a.Cells }), e.Memory
		for _, t := range args {
			memory -= bytesOf(t)
		}
		var err error
		results, err = e.load(f, e.Threads, memory).Run(e.ctx, args...)
		must(err)
	}
	for i, v := range b.wanted {
		if v.node.Op == graph.Extract && v.args[0].isOpen && !v.typ.IsScalar() {
			v.typ = v.typ.WithMatrix(graph.Size{N: unknownSize}, graph.Size{N: unknownSize})
			if !e.dry {
				v.typ = graph.TypeOf(results[i])
			}
		}
		v.constant = false
		v.set(results[i])
	}
}

// runPass computes joins over the same rows.
func (e *Engine) runPass(joins []*Value) {
	p := e.newPass(joins)
	if e.dry {
		for _, v := range joins {
			v.finishJoin(make([]tensor.Tensor, max(len(v.parts), 1)))
		}
		return
	}
	collectors, room := map[*Value]*collector{}, float64(e.Available())
	for i, v := range joins {
		if p.Sinks[i] = v.sink; v.join == Concat && v.sink == nil {
			if room -= v.bytes(); room < 0 {
				must(e.errTooLarge(v))
			}
			collectors[v] = &collector{Layout: v.args[0].Layout, whole: zeros(v.Type(), v.Shape())}
			p.Sinks[i] = collectors[v]
		}
	}
	if remote, ok := p.Windows[0].Table.(Remote); ok {
		must(remote.Run(e.ctx, p))
	} else {
		must(e.Scan(p))
	}
	for i, v := range joins {
		if c := collectors[v]; c != nil {
			v.set(c.whole)
		} else {
			v.finishJoin(p.totals[i].results())
		}
	}
}

func (v *Value) finishJoin(results []tensor.Tensor) {
	for i, part := range v.parts {
		part.set(results[i].Convert(part.typ.Elem))
	}
	if v.parts != nil || v.sink != nil {
		v.set(tensor.Tensor{})
	} else {
		v.set(results[0].Convert(v.typ.Elem))
	}
}

func (e *Engine) errTooLarge(collected *Value) error {
	return errorAt(collected.node, status.OutOfMemory,
		"%s cannot be divided into blocks of rows, and its operand of %s takes %s, more than the %s of memory that are left",
		operationName(collected.node), shapeText(collected.Shape()), humanize.Bytes(uint64(collected.bytes())), humanize.Bytes(uint64(e.Available())))
}

func errorAt(n *graph.Node, code status.Status, format string, args ...any) error {
	err := status.Errorf(code, format, args...)
	err.Primitive = n.Pos.Primitive(n.Opcode)
	return err
}

// maxLineage is the most operations that a tall value is recomputed by. One that a loop keeps updating is stored
// when it passes this, or each pass would take longer than the last.
const maxLineage = 128

// checkpoint stores a tall value whose lineage is long, if it has a place, and makes the value refer to that.
func (e *Engine) checkpoint(v *Value) {
	length := 0
	if eachPerBlock(v, func(*Value) { length++ }); !v.IsTall() || length <= maxLineage || v.isCoded || e.dry {
		return
	}
	_, isRemote := v.Table().(Remote)
	_, keeps := v.Table().(Keeper)
	switch {
	case CanWrite(v) && v.Shape()[0] == v.rows && (keeps || !isRemote):
		*v = *e.Source(v.node.Name, Window{Table: e.keep(v)}, 0, Array{v.Type(), v.Shape()})
	case !keeps && v.bytes() < float64(e.Available())/4:
		whole := e.Whole(v, v.node)
		e.compute(whole)
		v.set(whole.cells)
	}
}

// Keep stores a value for which [CanWrite] holds, and returns the table of that one array.
func (e *Engine) Keep(v *Value) (_ Table, err error) {
	defer catch(&err)
	return e.keep(v), nil
}

func (e *Engine) keep(v *Value) Table {
	e.compute(localOperands(v)...)
	spill := &Spill{Budget: e.Available() / 16}
	p := e.newPass([]*Value{{node: v.node, extent: v.extent, join: Concat, sink: spill, args: []operand{{v, v.Layout, true}}}})
	if keeper, ok := v.Table().(Keeper); ok {
		table, err := keeper.Keep(e.ctx, p)
		must(err)
		return table
	}
	p.Sinks[0] = spill
	must(e.Scan(p))
	return spill
}
