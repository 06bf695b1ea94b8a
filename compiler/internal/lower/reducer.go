package lower

import (
	"cmp"
	"math"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// runLength is the most terms that are added up without compensation. Each costs up to half an ULP of the sum of
// magnitudes, and with the few additions that combine the runs, the error must stay below 2e-6 in f32.
const runLength = 24

// reducer is the arithmetic of one kind of aggregate.
type reducer struct {
	*vir.Builder
	op graph.Op
}

func (l *lowerer) reducer(n *graph.Node) reducer {
	if n.Op.IsAggregate() {
		return reducer{l.Builder, n.Op}
	}
	return reducer{l.Builder, cmp.Or(n.Reducer, graph.ReduceSum)}
}

// negates reports whether the maximum is computed as -min(-x), which is cheaper on x86.
func (red reducer) negates() bool { return red.op == graph.ReduceMax && !red.Target().ExactMinMax }

// negateIfMax converts cells to the terms that combine takes, and back.
func (red reducer) negateIfMax(x vir.Vec) vir.Vec {
	if red.negates() {
		return red.Neg(x)
	}
	return x
}

// identity returns the identity element of combine.
func (red reducer) identity() float64 {
	switch {
	case red.op == graph.ReduceSum:
		return 0
	case red.op == graph.ReduceProd:
		return 1
	case red.op == graph.ReduceMin || red.negates():
		return math.Inf(1)
	}
	return math.Inf(-1)
}

func (red reducer) combine(x, y vir.Vec) vir.Vec {
	switch {
	case red.op == graph.ReduceSum:
		return red.Add(x, y)
	case red.op == graph.ReduceProd:
		return red.Mul(x, y)
	case red.op == graph.ReduceMin || red.negates():
		return red.Min(x, y)
	}
	return red.Max(x, y)
}

// combineAll reduces the vectors of a bundle to one, pairwise.
func (red reducer) combineAll(x vir.Vec) vir.Vec {
	if len(x) == 1 {
		return x
	}
	return red.combine(red.combineAll(x[:len(x)/2]), red.combineAll(x[len(x)/2:]))
}

// kahanAdd adds a run to a long sum by Kahan's method, so that the error does not grow with the number of runs.
func (red reducer) kahanAdd(sum, compensation, run vir.Vec) (newSum, newCompensation vir.Vec) {
	term := red.Add(run, compensation)
	newSum = red.Add(sum, term)
	newCompensation = red.Sub(term, red.Sub(newSum, sum))
	// An infinite sum needs no compensation, which would turn it into NaN.
	finite := red.Compare(red.Abs(newCompensation), vir.Less, red.Const(math.Inf(1)))
	return newSum, red.Select(finite, newCompensation, red.Const(0))
}

// accumulator is an aggregate that takes any number of runs, lane by lane.
type accumulator struct {
	reducer
	value, compensation vir.Vec // variables; only a sum has a compensation term
	last                vir.Vec
}

func (red reducer) newAccumulator() *accumulator {
	t := &accumulator{reducer: red, value: red.Var(red.Const(red.identity()), 1)}
	if red.op == graph.ReduceSum {
		t.compensation = red.Var(red.Const(0), 1)
	}
	return t
}

func (t *accumulator) add(run vir.Vec) {
	if t.compensation == nil {
		t.Set(t.value, t.combine(t.value, run))
		return
	}
	value, compensation := t.kahanAdd(t.value, t.compensation, run)
	t.Set(t.compensation, compensation)
	t.Set(t.value, value)
}

// addLast is a cheaper add for the final run, whose value must be in scope wherever result is called.
func (t *accumulator) addLast(run vir.Vec) { t.last = run }

func (t *accumulator) result() vir.Vec {
	value := t.value
	if t.compensation != nil {
		value = t.Add(value, t.compensation)
	}
	if t.last != nil {
		value = t.combine(value, t.last)
	}
	return value
}

// term combines acc, which may be nil, with the live lanes of vector i of an aggregate's argument.
func (c *cells) term(n *graph.Node, i int, acc vir.Vec, live vir.ActiveLanes) vir.Vec {
	red, arg := c.reducer(n), n.Args[0]
	var combined vir.Vec
	if c.contracted(arg) {
		x, y := c.value(arg.Args[0]).At(i), c.value(arg.Args[1]).At(i)
		if acc == nil {
			combined = c.Mul(x, y)
		} else {
			combined = c.MulAdd(x, y, acc)
		}
	} else if combined = red.negateIfMax(c.value(arg).At(i)); acc != nil {
		combined = red.combine(acc, combined)
	}
	return red.masked(live, combined, acc)
}

// masked returns combined in the live lanes. The others keep acc, or the identity if acc is nil.
func (red reducer) masked(live vir.ActiveLanes, combined, acc vir.Vec) vir.Vec {
	if acc == nil {
		return red.FillInactive(combined, live, red.identity())
	}
	if live.IsAll() {
		return combined
	}
	return red.Select(live.Mask, combined, acc)
}
