package partition

import (
	"errors"
	"regexp"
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

// need computes a scalar at once, because a size or a branch depends on it.
func (e *Engine) need(v *Value) tensor.Tensor {
	if !v.known {
		e.compute(v)
	}
	if v.cells.Type() == tensor.Invalid {
		return tensor.Scalar(unknownSize)
	}
	return v.cells
}

// compute computes local values, and runs all pending effects. While any of them waits for a join, it runs a pass with all
// the ready joins that are colocated with the first.
func (e *Engine) compute(targets ...*Value) {
	for {
		r := readiness{}
		if !slices.ContainsFunc(targets, r.waits) && !slices.ContainsFunc(e.effects, r.waits) {
			e.runLocal(len(e.effects), targets)
			return
		}
		ready := slices.DeleteFunc(slices.Clone(e.joins), r.operandsWait)
		first := ready[0]
		ready = slices.DeleteFunc(ready, func(v *Value) bool { return !first.isColocated(v) })
		var operands []*Value
		for _, v := range ready {
			operands = append(operands, localOperands(v)...)
		}
		runnable := slices.IndexFunc(e.effects, r.waits) // effects keep their order, so one that waits holds up the rest
		if runnable < 0 {
			runnable = len(e.effects)
		}
		e.runLocal(runnable, operands)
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
		must(explainOutOfMemory(err, "it cannot be divided into blocks of rows"))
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
		err := remote.Run(e.ctx, p)
		if failed, ok := errors.AsType[*status.Error](err); ok && failed.Primitive == nil {
			failed.Primitive = p.Func.Pos.Primitive("")
		}
		must(err)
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

var resultPrefix = regexp.MustCompile(`^result y\d+: `)

// explainOutOfMemory appends a reason to an out-of-memory error. It also drops the name of the result, such as y0, which
// this package made up and the user has never seen.
func explainOutOfMemory(err error, reason string) error {
	if e, ok := errors.AsType[*status.Error](err); ok && e.Status == status.OutOfMemory {
		e.Message = resultPrefix.ReplaceAllString(e.Message, "") + "; " + reason
	}
	return err
}

func errorAt(n *graph.Node, code status.Status, format string, args ...any) error {
	err := status.Errorf(code, format, args...)
	err.Primitive = n.Pos.Primitive(n.Opcode)
	return err
}
