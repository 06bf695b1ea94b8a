package script

import (
	"slices"

	"github.com/opcc/opcc/internal/front/trace"
)

// maxSteps bounds a trace, and with it the time that one compilation takes.
const maxSteps = 400

// recorder holds the matrix operations that have been recorded but not yet run.
type recorder struct {
	number   int // counts the traces
	steps    []step
	operands []value   // of all steps; only those that are not pending are retained
	results  []*object // of all steps

	trace trace.Trace // of the steps that are left, while they run
	refs  []trace.Ref
	given []value // its inputs, not retained
}

type step struct {
	*expr
	calls    *call
	operands int // how many
}

// recordOp records an operation, and returns its pending results. A call on its own is for its effect, and runs at once.
func (in *interpreter) recordOp(x *expr, args []value) value {
	if anyOf(dataFrame, args) {
		return in.applyToFrames(x, args)
	}
	if anyOf(compressed, args) {
		if v := in.applyToCompressed(x, args); v.kind != unset {
			return v
		}
		in.settleAll(args)
	}
	r := &in.recorder
	if x.recorded == r.number+1 || len(r.steps) == maxSteps {
		in.flush() // a site may occur only once in a trace, so that an error there has one chain of calls
	}
	for i := range args {
		switch in.resolve(&args[i]); args[i].kind {
		case list:
			in.fail("this needs a matrix or a scalar, not a list; as.matrix and as.scalar give what a list holds")
		case storedFrame:
			in.fail("this cannot take %s", args[i].describe())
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

func (r *recorder) newResult() value {
	o := &object{refCount: 1, ref: len(r.results)}
	r.results = append(r.results, o)
	return value{kind: pending, object: o}
}

// resolve replaces a pending value by its result, if that has been computed.
func (in *interpreter) resolve(v *value) {
	if v.kind == pending && v.computed.kind != unset {
		in.replace(v, retain(v.computed))
	}
}

// settle is resolve, but first runs the recorded operations if the value needs them. It decompresses a matrix.
func (in *interpreter) settle(v *value) {
	if v.kind == compressed {
		in.makeDense(v)
	} else if v.kind == pending && v.computed.kind == unset {
		in.flush()
	}
	in.resolve(v)
}

func (in *interpreter) settleAll(values []value) {
	for i := range values {
		in.settle(&values[i])
	}
}

// force is settle, and also brings a tall matrix into memory.
func (in *interpreter) force(v *value) {
	if in.settle(v); v.kind == tall {
		in.replace(v, in.collectTall(v.lazy))
	}
}

func (in *interpreter) forceAll(values []value) {
	for i := range values {
		in.force(&values[i])
	}
}

// flush runs all recorded operations, in as few compiled traces as possible.
func (in *interpreter) flush() {
	r := &in.recorder
	if len(r.steps) == 0 {
		return
	}
	at, steps, operands, results := in.pos, r.steps, r.operands, r.results
	for len(steps) > 0 {
		r.buildTrace(steps, operands, results)
		in.pos = steps[0].pos
		done, err := in.run(&r.trace, results)
		if err != nil {
			panic(in.addCallChain(err, steps))
		}
		used, made := 0, 0
		for _, s := range steps[:done] {
			used, made = used+s.operands, made+s.site.Results
		}
		in.retireSteps(operands[:used], operands[used:], results[:made])
		steps, operands, results = steps[done:], operands[used:], results[made:]
	}
	in.pos, r.steps, r.operands, r.results = at, r.steps[:0], r.operands[:0], r.results[:0]
	r.number++
	clear(r.given)
}

// retireSteps ends steps that have run: it passes their results to the remaining steps, and releases what is unreferenced.
func (in *interpreter) retireSteps(used, left []value, results []*object) {
	for i, v := range used {
		if used[i] = (value{}); v.kind != pending {
			in.heap.release(v)
		}
	}
	for i, v := range left {
		if v.kind == pending && v.computed.kind != unset {
			left[i] = retain(v.computed)
		}
	}
	for i, o := range results {
		if results[i] = nil; o.refCount == 0 {
			in.heap.release(o.computed)
		}
	}
}

func (r *recorder) buildTrace(steps []step, operands []value, results []*object) {
	t := &r.trace
	t.Inputs, t.Steps, t.Wanted, r.refs = t.Inputs[:0], t.Steps[:0], t.Wanted[:0], slices.Grow(r.refs[:0], len(operands))
	r.given = r.given[:0]
	for i, v := range operands {
		switch {
		case v.kind == pending:
			r.refs = append(r.refs, trace.Ref(v.ref-results[0].ref))
		case v.object != nil && v.ref < i && operands[v.ref].object == v.object:
			r.refs = append(r.refs, r.refs[v.ref])
		default:
			if v.object != nil {
				v.ref = i
			}
			r.given = append(r.given, v)
			r.refs = append(r.refs, ^trace.Ref(len(t.Inputs)))
			t.Inputs = append(t.Inputs, trace.Input{Tensor: v.tensor(), Literal: v.literal})
		}
	}
	refs := r.refs
	for _, s := range steps {
		t.Steps, refs = append(t.Steps, trace.Step{Site: &s.site, Operands: refs[:s.operands]}), refs[s.operands:]
	}
	for _, o := range results {
		t.Wanted = append(t.Wanted, o.refCount > 0)
	}
}
