package script

import (
	"math"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/syntax"
)

// activation is a function in progress.
type activation struct {
	function *function
	vars     []value
}

func newActivation(f *function) activation { return activation{f, make([]value, len(f.slots))} }

func (in *interpreter) block(b block) {
	in.enter()
	for _, slot := range b.dead {
		if in.vars[slot].object != nil {
			in.heap.release(take(&in.vars[slot]))
		}
	}
	for _, s := range b.stmts {
		in.stmt(s)
	}
	in.depth--
}

func (in *interpreter) stmt(s *stmt) {
	switch s.Stmt.(type) {
	case *syntax.If:
		if in.evalCondition(s.operands[0]) {
			in.block(s.body)
		} else {
			in.block(s.other)
		}
	case *syntax.While:
		for in.evalCondition(s.operands[0]) {
			in.iterate(s)
		}
		in.leaveLoop(s)
	case *syntax.For:
		in.forLoop(s)
		in.leaveLoop(s)
	default:
		in.assignAll(s, in.eval(s.operands[0]))
	}
}

func (in *interpreter) evalCondition(condition *expr) bool {
	return in.evalNumber(condition, "a condition").float() != 0
}

func (in *interpreter) evalNumber(x *expr, user string) value {
	v := in.eval(x)
	in.pos = x.pos
	number := in.number(&v, user)
	in.heap.release(v)
	return number
}

// iterate runs a loop's body. A trace never spans two iterations, so each iteration reuses the same compiled traces.
func (in *interpreter) iterate(loop *stmt) {
	in.flush()
	in.pos = loop.Position()
	in.stopIfCancelled()
	in.block(loop.body)
}

func (in *interpreter) leaveLoop(loop *stmt) {
	in.block(loop.other)
	in.flush()
}

// forLoop counts in integers, unless it is given a step and that or the start has a fraction. As in SystemDS, the
// bounds of a:b lose theirs.
func (in *interpreter) forLoop(s *stmt) {
	var bounds [3]value
	for i, x := range s.operands {
		bounds[i] = in.evalNumber(x, "a loop's range")
	}
	if len(s.operands) < 3 {
		bounds[2] = direction(intValue(bounds[0].int()), intValue(bounds[1].int()))
	}
	if in.pos = s.Position(); bounds[2].float() == 0 {
		in.fail("a loop cannot go from %v to %v in steps of 0", bounds[0], bounds[1])
	}
	hasFraction := func(v value) bool { return v.float() != math.Trunc(v.float()) }
	if len(s.operands) == 3 && (hasFraction(bounds[0]) || hasFraction(bounds[2])) {
		in.fractionalLoop(s, bounds[0].float(), bounds[1].float(), bounds[2].float())
		return
	}
	from, to, step := bounds[0].int(), bounds[1].int(), bounds[2].int()
	for i := from; step > 0 && i <= to || step < 0 && i >= to; i += step {
		in.assign(s.targets[0], intValue(i))
		if in.iterate(s); scalar.AddInts(i, step) != i+step {
			break
		}
	}
}

// fractionalLoop takes the terms of seq(from, to, step), with a last one that only rounding puts past the end.
func (in *interpreter) fractionalLoop(s *stmt, from, to, step float64) {
	steps := (to - from) / step
	if math.IsNaN(steps) {
		in.fail("a loop cannot go from %v to %v in steps of %v", from, to, step)
	}
	roundingError := 0x1p-51 * (math.Abs(from/step) + math.Abs(to/step) + math.Abs(steps))
	steps += min(1e-10+roundingError, 0.25)
	for i := 0.0; i <= steps; i++ {
		in.assign(s.targets[0], doubleValue(from+float64(i*step)))
		in.iterate(s)
	}
}

// direction is the step of a range that names none.
func direction(from, to value) value {
	if onNumbers(syntax.Greater, from, to).float() != 0 {
		return intValue(-1)
	}
	return intValue(1)
}

func (in *interpreter) assignAll(s *stmt, v value) {
	targets := s.targets
	if len(targets) == 1 {
		in.assign(targets[0], v)
		return
	}
	if len(targets) > 1 && (v.kind != list || len(v.items) < len(targets)) {
		in.pos = s.Position()
		in.fail("%s does not fill %d variables", v.describe(), len(targets))
	}
	for i, target := range targets {
		in.assign(target, retain(v.items[i]))
	}
	in.heap.release(v)
}

func (in *interpreter) assign(target *expr, v value) {
	if name, ok := target.Expr.(*syntax.Ident); ok {
		in.hold(name.Name, &v)
	}
	switch v.literal = false; {
	case target.slot >= 0 && target.last:
		in.heap.release(v)
		in.heap.set(&in.vars[target.slot], value{kind: dead})
	case target.slot >= 0:
		in.heap.set(&in.vars[target.slot], v)
	case len(target.operands) == 0 || target.operands[0].slot < 0:
		in.pos = target.pos
		in.fail("an argument that the command line gives cannot be assigned")
	default:
		in.assignIndexed(target, v)
	}
}
