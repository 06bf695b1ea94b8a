package script

import (
	"slices"

	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// resolveAndApply finds out what a call means, the first time that it runs.
func resolveAndApply(in *interpreter, x *expr, args []value) value {
	in.resolveCall(x, args)
	return x.apply(in, x, args)
}

func (in *interpreter) resolveCall(x *expr, args []value) {
	c := x.call()
	x.callee, x.apply = in.function.module.funcs[c.Name], applyFunction
	switch rows := opcode.Lookup(c.Name); {
	case c.Namespace != "":
		x.callee = in.namespaced(c.Namespace, c.Name)
	case x.callee != nil:
	case rows != nil && (knowsLabels(rows, c) || in.libraryScript(c.Name) == ""):
		x.apply = builtin(x, rows)
	default:
		if x.callee = in.findExternal(c.Name, args); x.callee == nil {
			in.unknownFunction(c.Name)
		}
	}
}

// knowsLabels reports whether opcodes have a parameter for each named argument. Where they lack one, the call is meant
// for a library script of the same name, as SystemDS has for sigmoid.
func knowsLabels(rows []*opcode.Opcode, c *syntax.Call) bool {
	return !slices.ContainsFunc(c.Args, func(arg syntax.Arg) bool {
		return arg.Name != "" && !slices.ContainsFunc(rows, func(o *opcode.Opcode) bool {
			return hasParam(o.Definition().Params, arg.Name)
		})
	})
}

func hasParam(params []*syntax.Param, name string) bool {
	return slices.ContainsFunc(params, func(p *syntax.Param) bool { return p.Name == name })
}

func applyFunction(in *interpreter, x *expr, args []value) value {
	return in.results(x, x.call().Name, in.invoke(x.callee, x.call().Name, in.labels(x), args, x.site.Results))
}

// results returns the first items of a list, which it takes, in the form that the site wants.
func (in *interpreter) results(x *expr, name string, all value) value {
	switch want := x.site.Results; {
	case x.mayBeVoid && len(all.items) == 0:
		in.heap.set(&all, value{})
	case want > len(all.items):
		in.fail("the number of results of %s is %d, not %d", name, len(all.items), want)
	case want == 1:
		in.heap.set(&all, retain(all.items[0]))
	}
	return all
}

// labels is [syntax.Call.Labels] for a call that the interpreter makes itself, with one value for each argument.
func (in *interpreter) labels(x *expr) []string {
	for _, arg := range x.call().Args {
		if _, ok := arg.Value.(*syntax.ListLit); ok {
			in.fail("%s takes no [...] as an argument", x.call().Name)
		}
	}
	return x.call().Labels()
}

// invoke takes the arguments and runs a function. It returns a named list of its first results, as many as are wanted.
func (in *interpreter) invoke(f *function, name string, labels []string, args []value, wanted int) value {
	in.stopIfCancelled()
	caller, site := in.activation, &call{name: name, pos: in.pos, caller: in.calls, depth: 1}
	if in.calls != nil {
		site.depth += in.calls.depth
	}
	if site.depth > maxCallDepth {
		in.failWith(status.OutOfMemory, "calls nest more than %d deep", maxCallDepth)
	}
	callee := newActivation(in.prepare(f))
	in.bind(callee, name, labels, args)
	in.activation, in.calls = callee, site
	for i, param := range f.Params {
		if in.vars[i].kind == unset {
			v := in.eval(f.defaults[i])
			in.pos, in.vars[i] = param.Pos, v
			in.conform(&in.vars[i], param, "parameter")
		}
		in.hold(param.Name, &in.vars[i])
	}
	in.block(f.body)
	results := in.newList([]string{})
	for _, r := range f.Results[:min(wanted, len(f.Results))] {
		place := &in.vars[f.slots[r.Name]]
		if in.pos = r.Pos; place.kind == unset {
			in.fail("the result %s was not assigned", r.Name)
		}
		in.conform(place, r, "result")
		in.add(results, retain(*place))
		results.names = append(results.names, r.Name)
	}
	in.heap.releaseAll(callee.vars)
	in.activation, in.calls, in.pos = caller, site.caller, site.pos
	return results
}

// bind moves the arguments to their parameters.
func (in *interpreter) bind(callee activation, name string, labels []string, args []value) {
	params := callee.function.Params
	for i, place := range in.bindPositions(name, params, labels) {
		callee.vars[place] = take(&args[i])
		in.conform(&callee.vars[place], params[place], "parameter")
	}
}

// bindPositions returns the parameter of each argument, or fails.
func (in *interpreter) bindPositions(name string, params []*syntax.Param, labels []string) []int {
	positions, errMsg := syntax.Bind(params, false, labels)
	if errMsg != "" {
		in.fail("%s %s", name, errMsg)
	}
	return positions
}

var scalarKinds = map[tensor.Type]kind{tensor.Float32: double, tensor.Float64: double, tensor.Int: integer, tensor.Bool: boolean, tensor.String: text}

// conform converts a value to the declared type of a parameter or a result.
func (in *interpreter) conform(v *value, decl *syntax.Param, role string) {
	want := ""
	switch v.literal = false; decl.Type.Kind {
	case syntax.Scalar:
		if in.settle(v); v.object != nil && v.kind != list && v.rows == 1 && v.cols == 1 {
			in.replace(v, in.scalar(v, decl.Name))
		}
		if k, typed := scalarKinds[decl.Type.Elem]; typed && v.isScalar() {
			in.replace(v, in.convert(*v, k))
		} else if typed {
			want = "a scalar"
		}
	case syntax.Matrix:
		if v.kind == list || v.kind == text || v.kind == dataFrame || v.kind == storedFrame {
			want = "a matrix"
		}
	case syntax.List:
		if in.settle(v); v.kind != list {
			want = "a list"
		}
	}
	if want != "" {
		in.fail("the %s %s must be %s, not %s", role, decl.Name, want, v.describe())
	}
}
