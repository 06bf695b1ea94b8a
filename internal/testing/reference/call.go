package reference

import (
	"maps"
	"slices"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/tensor"
)

// argument is a value in a call. It has no name if it goes by position.
type argument struct {
	name  string
	value value
}

func (f *frame) call(e *syntax.Call) []value {
	args := mapped(e.Args, func(arg syntax.Arg) argument { return argument{arg.Name, f.eval(arg.Value)} })
	if fn := f.plan.function(e.Name); fn != nil {
		return f.invoke(fn, args, e.Pos)
	}
	return f.plan.callBuiltin(e.Name, args, e.Pos)
}

// operate applies a built-in that has one result.
func (f *frame) operate(name string, pos source.Pos, operands ...value) value {
	return f.plan.callBuiltin(name, mapped(operands, func(x value) argument { return argument{value: x} }), pos)[0]
}

// bind gives each named argument to its parameter, and the others, in order, to the parameters that are left.
// It returns the parameter of each argument.
func bind(params []string, args []argument, pos source.Pos) []string {
	bound := make([]string, len(args))
	free := slices.Clone(params)
	for _, named := range []bool{true, false} {
		for k, arg := range args {
			if named != (arg.name != "") {
				continue
			}
			i := slices.IndexFunc(free, func(param string) bool { return !named || param == arg.name })
			if i < 0 {
				fail(pos, "the arguments do not fit the parameters %v", params)
			}
			bound[k] = free[i]
			free = slices.Delete(free, i, i+1)
		}
	}
	return bound
}

// invoke runs one of the plan's functions.
func (f *frame) invoke(fn *syntax.Func, args []argument, pos source.Pos) []value {
	callee := f.inner(pos)
	for i, name := range bind(mapped(fn.Params, func(p *syntax.Param) string { return p.Name }), args, pos) {
		callee.vars[name] = args[i].value
	}
	for _, p := range fn.Params {
		x, given := callee.vars[p.Name]
		if !given {
			if p.Default == nil {
				fail(pos, "%s lacks the argument %s", fn.Name, p.Name)
			}
			x = callee.eval(p.Default)
		}
		callee.vars[p.Name] = conform(x, p, pos)
		callee.bindSizes(p, fn)
	}
	sizes := f.inner(pos) // the body may assign to the names that the results' sizes use
	maps.Copy(sizes.vars, callee.vars)
	for _, p := range fn.Params {
		sizes.checkSizes(callee.vars[p.Name], p, pos)
	}
	callee.run(fn.Body)
	return mapped(fn.Results, func(p *syntax.Param) value {
		x := conform(callee.lookup(&syntax.Ident{At: p.At, Name: p.Name}), p, p.Pos)
		sizes.checkSizes(x, p, p.Pos)
		return x
	})
}

// conform converts an argument or a result to its declared type.
func conform(x value, p *syntax.Param, pos source.Pos) value {
	if x.scalar = p.Type.Kind == syntax.Scalar; x.scalar && len(x.cells) != 1 {
		fail(pos, "%s is a scalar, not %s", p.Name, x.shape())
	}
	if (x.elem == tensor.String) != (p.Type.Elem == tensor.String) {
		fail(pos, "%s is %v, not %v", p.Name, p.Type.Elem, x.elem)
	}
	x.fromSparse = x.fromSparse || p.Type.Sparse
	return x.withRank(max(2, len(p.Type.Dims)), pos).converted(p.Type.Elem).each(func(c cell) cell {
		if p.Type.Sparse && c.isZero() {
			return cell{zero: absent}
		}
		return stored(c)
	})
}

// bindSizes defines the size names that first stand alone in p.
func (f *frame) bindSizes(p *syntax.Param, fn *syntax.Func) {
	x := f.vars[p.Name]
	for axis, dim := range p.Type.Dims {
		id, alone := dim.(*syntax.Ident)
		if !alone {
			continue
		}
		_, bound := f.vars[id.Name]
		isParam := slices.ContainsFunc(fn.Params, func(p *syntax.Param) bool { return p.Name == id.Name })
		isConst := slices.ContainsFunc(f.plan.file.Consts, func(c *syntax.Const) bool { return c.Name == id.Name })
		if !bound && !isParam && !isConst {
			f.vars[id.Name] = integer(x.sizes()[axis])
		}
	}
}

func (f *frame) checkSizes(x value, p *syntax.Param, pos source.Pos) {
	got, want := x.sizes(), padded(nil, x.rank())
	for axis, dim := range p.Type.Dims {
		if _, free := dim.(*syntax.UnknownSize); free {
			want[axis] = got[axis]
		} else {
			want[axis] = decideInt(only(f.eval(dim), pos), pos)
		}
	}
	if !slices.Equal(got, want) {
		fail(pos, "%s is %s, not %s", p.Name, x.shape(), joined(want, " x "))
	}
}
