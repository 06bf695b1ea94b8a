package lower

import (
	"cmp"
	"math"

	"github.com/opcc/opcc/internal/backend/vtype"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/tensor"
)

// runLength is the most terms that are added up without compensation. Each costs up to half an ULP of the sum of
// magnitudes, and with the few additions that combine the runs, the error must stay below 2e-6 in f32.
const runLength = 24

// reducer is the arithmetic of one kind of aggregate.
type reducer struct {
	*vir.Builder
	op   graph.Op
	elem tensor.Type
}

func (l *lowerer) reducer(n *graph.Node) reducer {
	if n.Op.IsAggregate() {
		return reducer{l.Builder, n.Op, n.Type.Elem}
	}
	return reducer{l.Builder, cmp.Or(n.Reducer, graph.ReduceSum), n.Type.Elem}
}

// isFloatSum reports whether a node is a sum whose rounding errors need compensation.
func isFloatSum(n *graph.Node) bool { return n.Op == graph.ReduceSum && n.Type.IsFloat() }

func (red reducer) compensates() bool { return red.op == graph.ReduceSum && red.elem.IsFloat() }

// negates reports whether the maximum is computed as -min(-x), which is cheaper on x86.
func (red reducer) negates() bool {
	return red.op == graph.ReduceMax && red.elem.IsFloat() && !red.Target().ExactMinMax
}

// negateIfMax converts cells to the terms that combine takes, and back.
func (red reducer) negateIfMax(x vir.Vec) vir.Vec {
	if red.negates() {
		return red.Neg(x)
	}
	return x
}

// identity returns the identity element of combine.
func (red reducer) identity() vir.Vec {
	x := math.Inf(-1)
	switch {
	case red.op == graph.ReduceSum:
		x = 0
	case red.op == graph.ReduceProd:
		x = 1
	case red.op == graph.ReduceMin || red.negates():
		x = math.Inf(1)
	}
	switch {
	case red.elem.IsFloat():
		return red.Const(x)
	case red.elem == tensor.Bool:
		return red.Bits(scalar.Choose[uint64](x > 0, 1, 0))
	}
	return red.Bits(graph.WordOf(tensor.Scalar(x).Convert(red.elem))) // an infinity saturates
}

func (red reducer) combine(x, y vir.Vec) vir.Vec {
	switch {
	case red.op == graph.ReduceSum:
		return vtype.Add(red.Builder, red.elem, x, y)
	case red.op == graph.ReduceProd:
		return vtype.Mul(red.Builder, red.elem, x, y)
	case red.op == graph.ReduceMin || red.negates():
		return vtype.Min(red.Builder, red.elem, x, y)
	}
	return vtype.Max(red.Builder, red.elem, x, y)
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
	t := &accumulator{reducer: red, value: red.Var(red.identity(), 1)}
	if red.compensates() {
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
	if live.IsAll() {
		return combined
	}
	if acc == nil {
		acc = red.identity()
	}
	return red.Select(live.Mask, combined, acc)
}
