package script

import (
	"maps"
	"slices"

	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/internal/front/syntax"
)

func (in *interpreter) eval(x *expr) value {
	switch {
	case x.slot >= 0:
		return in.variable(x)
	case x.apply == nil:
		return x.constant
	}
	in.enter()
	args := in.push(x.operands)
	in.pos, in.applying = x.pos, x
	var v value
	if in.lineage == nil {
		v = x.apply(in, x, args)
	} else {
		v = in.applyTraced(x, args)
	}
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
		in.resolve(&args[i])
	}
	return args
}

func (in *interpreter) pop(args []value) {
	in.heap.releaseAll(args)
	in.stack = in.stack[:len(in.stack)-len(args)]
}

func (in *interpreter) variable(x *expr) value {
	place := &in.vars[x.slot]
	switch in.resolve(place); {
	case place.kind == unset:
		return in.unassigned(x)
	case x.last && place.object != nil:
		return take(place)
	}
	return retain(*place)
}

// unassigned returns the value of a name that no variable has.
func (in *interpreter) unassigned(x *expr) value {
	in.pos = x.pos
	if arg, ok := x.Expr.(*syntax.ScriptArg); ok {
		in.fail("the script needs the argument $%s", arg.Name)
	}
	name := x.Expr.(*syntax.Ident).Name
	number, ok := syntax.Predeclared[name]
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
