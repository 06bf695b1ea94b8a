package script

import (
	"slices"

	"github.com/opcc/opcc/internal/front/trace"
)

// maxSteps bounds a trace, and with it the time that one compilation takes.
const maxSteps = 400

// record is the work on matrices that has been asked for but not done.
type record struct {
	number   int // counts the traces
	steps    []step
	operands []value   // of all steps; only those that are not pending are held
	results  []*object // of all steps

	trace trace.Trace // of the steps that are left, while they run
	refs  []trace.Ref
}

type step struct {
	*expr
	calls    *call
	operands int // how many
}

// postpone records an operation, and returns its pending results. A call on its own is for its effect, and runs at once.
func (in *interpreter) postpone(x *expr, args []value) value {
	r := &in.record
	if x.recorded == r.number+1 || len(r.steps) == maxSteps {
		in.flush() // a place occurs once in a trace, so an error there has one chain of calls
	}
	for i := range args {
		switch in.settle(&args[i]); args[i].kind {
		case list:
			in.fail("this needs a matrix or a scalar, not a list; as.matrix and as.scalar give what a list holds")
		case pending:
			r.operands = append(r.operands, args[i])
		default:
			r.operands = append(r.operands, take(&args[i]))
		}
	}
	x.recorded, r.steps = r.number+1, append(r.steps, step{x, in.calls, len(args)})
	switch x.site.Results {
	case 0:
		in.heap.releaseAll(args)
		in.flush()
		return value{}
	case 1:
		return r.newResult()
	}
	results := in.newList(nil)
	for range x.site.Results {
		in.add(results, r.newResult())
	}
	return results
}

func (r *record) newResult() value {
	o := &object{holders: 1, ref: len(r.results)}
	r.results = append(r.results, o)
	return value{kind: pending, object: o}
}

// settle replaces a pending value by its outcome, if it has one.
func (in *interpreter) settle(v *value) {
	if v.kind == pending && v.outcome.kind != unset {
		in.heap.set(v, retain(v.outcome))
	}
}

// force is settle, but does the work if it must.
func (in *interpreter) force(v *value) {
	if v.kind == pending && v.outcome.kind == unset {
		in.flush()
	}
	in.settle(v)
}

func (in *interpreter) forceAll(values []value) {
	for i := range values {
		in.force(&values[i])
	}
}

// flush does all the work on record, in as few pieces as the compiler can.
func (in *interpreter) flush() {
	r := &in.record
	if len(r.steps) == 0 {
		return
	}
	at, steps, operands, results := in.at, r.steps, r.operands, r.results
	for len(steps) > 0 {
		r.buildTrace(steps, operands, results)
		in.at = steps[0].pos
		done, err := in.run(&r.trace, results)
		if err != nil {
			panic(in.blame(err, steps))
		}
		used, made := 0, 0
		for _, s := range steps[:done] {
			used, made = used+s.operands, made+s.site.Results
		}
		in.passOn(operands[:used], operands[used:], results[:made])
		steps, operands, results = steps[done:], operands[used:], results[made:]
	}
	in.at, r.steps, r.operands, r.results = at, r.steps[:0], r.operands[:0], r.results[:0]
	r.number++
}

// passOn ends some steps: those that are left get their outcomes as operands, and what nothing holds is released.
func (in *interpreter) passOn(used, left []value, results []*object) {
	for i, v := range used {
		if used[i] = (value{}); v.kind != pending {
			in.heap.release(v)
		}
	}
	for i, v := range left {
		if v.kind == pending && v.outcome.kind != unset {
			left[i] = retain(v.outcome)
		}
	}
	for i, o := range results {
		if results[i] = nil; o.holders == 0 {
			in.heap.release(o.outcome)
		}
	}
}

func (r *record) buildTrace(steps []step, operands []value, results []*object) {
	t := &r.trace
	t.Inputs, t.Steps, t.Wanted, r.refs = t.Inputs[:0], t.Steps[:0], t.Wanted[:0], slices.Grow(r.refs[:0], len(operands))
	for i, v := range operands {
		switch {
		case v.kind == pending:
			r.refs = append(r.refs, trace.Ref(v.ref-results[0].ref))
		case v.kind == matrix && v.ref < i && operands[v.ref].object == v.object:
			r.refs = append(r.refs, r.refs[v.ref])
		default:
			if v.kind == matrix {
				v.ref = i
			}
			r.refs = append(r.refs, ^trace.Ref(len(t.Inputs)))
			t.Inputs = append(t.Inputs, trace.Input{Tensor: v.tensor(), Literal: v.literal})
		}
	}
	refs := r.refs
	for _, s := range steps {
		t.Steps, refs = append(t.Steps, trace.Step{Site: &s.site, Operands: refs[:s.operands]}), refs[s.operands:]
	}
	for _, o := range results {
		t.Wanted = append(t.Wanted, o.holders > 0)
	}
}
