package script

import (
	"maps"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/suggest"
	"github.com/opcc/opcc/internal/syntax"
)

// frame is a function in progress.
type frame struct {
	function *function
	vars     []value
}

func newFrame(f *function) frame { return frame{f, make([]value, len(f.slots))} }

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
		if in.holds(s.operands[0]) {
			in.block(s.body)
		} else {
			in.block(s.other)
		}
	case *syntax.While:
		for in.holds(s.operands[0]) {
			in.iterate(s)
		}
		in.leaveLoop(s)
	case *syntax.For:
		in.forLoop(s)
		in.leaveLoop(s)
	default:
		in.assignAll(s.targets, in.eval(s.operands[0]))
	}
}

func (in *interpreter) holds(condition *expr) bool {
	return in.evalNumber(condition, "a condition").float() != 0
}

func (in *interpreter) evalNumber(x *expr, user string) value {
	v := in.eval(x)
	in.at = x.pos
	number := in.number(&v, user)
	in.heap.release(v)
	return number
}

// iterate runs a loop's body. A trace never spans two iterations, so each has the same ones.
func (in *interpreter) iterate(loop *stmt) {
	in.flush()
	in.at = loop.Position()
	in.stopIfCancelled()
	in.block(loop.body)
}

func (in *interpreter) leaveLoop(loop *stmt) {
	in.block(loop.other)
	in.flush()
}

func (in *interpreter) forLoop(s *stmt) {
	var bounds [3]value
	for i, x := range s.operands {
		bounds[i] = in.evalNumber(x, "a loop's range")
	}
	from, to, step := bounds[0].float(), bounds[1].float(), direction(bounds[0], bounds[1]).float()
	if len(s.operands) == 3 {
		step = bounds[2].float()
	}
	if in.at = s.Position(); step == 0 || math.IsNaN(to-from) || math.IsNaN(step) {
		in.fail("a loop cannot go from %v to %v in steps of %v", from, to, step)
	}
	whole := from == math.Trunc(from) && step == math.Trunc(step)
	for i := 0.0; i*math.Abs(step) <= (to-from)*math.Copysign(1, step)+math.Abs(step)*1e-10; i++ {
		v := doubleValue(from + float64(i*step))
		if whole {
			v = intValue(v.int())
		}
		in.assign(s.targets[0], v)
		in.iterate(s)
	}
}

// direction is the step of a range that names none.
func direction(from, to value) value {
	if from.float() > to.float() {
		return intValue(-1)
	}
	return intValue(1)
}

func (in *interpreter) assignAll(targets []*expr, v value) {
	if len(targets) == 1 {
		in.assign(targets[0], v)
		return
	}
	for i, target := range targets {
		in.assign(target, retain(v.items[i]))
	}
	in.heap.release(v)
}

func (in *interpreter) assign(target *expr, v value) {
	switch v.literal = false; {
	case target.slot >= 0 && target.last:
		in.heap.release(v)
		in.heap.set(&in.vars[target.slot], value{kind: spent})
	case target.slot >= 0:
		in.heap.set(&in.vars[target.slot], v)
	case len(target.operands) == 0 || target.operands[0].slot < 0:
		in.at = target.pos
		in.fail("an argument that the command line gives cannot be assigned")
	default:
		in.assignIndexed(target, v)
	}
}

func (in *interpreter) eval(x *expr) value {
	switch {
	case x.slot >= 0:
		return in.variable(x)
	case x.apply == nil:
		return x.constant
	}
	in.enter()
	args := in.push(x.operands)
	in.at = x.pos
	v := x.apply(in, x, args)
	in.pop(args)
	in.depth--
	return v
}

// push evaluates operands onto the stack.
func (in *interpreter) push(operands []*expr) []value {
	base := len(in.stack)
	for _, x := range operands {
		v := in.eval(x)
		in.stack = append(in.stack, v)
	}
	args := in.stack[base:]
	for i := range args {
		in.settle(&args[i])
	}
	return args
}

func (in *interpreter) pop(args []value) {
	in.heap.releaseAll(args)
	in.stack = in.stack[:len(in.stack)-len(args)]
}

var predeclared = map[string]float64{"pi": math.Pi, "Inf": math.Inf(1), "NaN": math.NaN()}

func (in *interpreter) variable(x *expr) value {
	place := &in.vars[x.slot]
	switch in.settle(place); {
	case place.kind == unset:
		return in.unassigned(x)
	case x.last && place.object != nil:
		return take(place)
	}
	return retain(*place)
}

// unassigned returns the value of a name that no variable has.
func (in *interpreter) unassigned(x *expr) value {
	in.at = x.pos
	if arg, ok := x.Expr.(*syntax.ScriptArg); ok {
		in.fail("the script needs the argument $%s", arg.Name)
	}
	name := x.Expr.(*syntax.Ident).Name
	number, ok := predeclared[name]
	if !ok {
		known := slices.DeleteFunc(slices.Sorted(maps.Keys(in.function.slots)), func(other string) bool { return !in.isAssigned(other) })
		in.fail("%s has no value%s", name, suggest.Hint(name, known))
	}
	v := doubleValue(number)
	v.literal = true
	return v
}

func (in *interpreter) isAssigned(name string) bool {
	slot, ok := in.function.slots[name]
	return ok && in.vars[slot].kind != unset
}
