package script

import (
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/opcode"
	"github.com/opcc/opcc/internal/suggest"
	"github.com/opcc/opcc/internal/syntax"
	"github.com/opcc/opcc/status"
)

// resolveAndApply finds out what a call means, the first time that it runs.
func resolveAndApply(in *interpreter, x *expr, args []value) value {
	c := x.call()
	x.callee, x.apply = in.function.module.funcs[c.Name], applyFunction
	switch rows := opcode.Lookup(c.Name); {
	case c.Namespace != "":
		x.callee = in.namespaced(c.Namespace, c.Name)
	case x.callee != nil:
	case slices.ContainsFunc(rows, func(o *opcode.Opcode) bool { return o.Support() != opcode.Unimplemented }):
		x.apply = builtin(x, rows)
	default:
		if x.callee = in.foreign(c.Name, args); x.callee != nil {
			break
		}
		if rows == nil {
			in.unknownFunction(c.Name)
		}
		in.failWith(status.Unimplemented, "%s (the opcode %s) is not implemented", c.Name, rows[0].Name)
	}
	return x.apply(in, x, args)
}

func applyFunction(in *interpreter, x *expr, args []value) value {
	return in.results(x, x.call().Name, in.invoke(x.callee, x.call().Name, in.labels(x), args, x.site.Results))
}

// results returns the first items of a list, which it takes, in the form that the site wants.
func (in *interpreter) results(x *expr, name string, all value) value {
	switch want := x.site.Results; {
	case want > len(all.items):
		in.fail("%s has %d results, but %d are taken", name, len(all.items), want)
	case want == 1:
		in.heap.set(&all, retain(all.items[0]))
	}
	return all
}

// labels returns the names of a call's arguments, which are empty for positional ones.
func (in *interpreter) labels(x *expr) []string {
	labels := make([]string, len(x.call().Args))
	for i, arg := range x.call().Args {
		if _, ok := arg.Value.(*syntax.ListLit); ok {
			in.fail("%s takes no [...] as an argument", x.call().Name)
		}
		labels[i] = arg.Name
	}
	return labels
}

// invoke takes the arguments and runs a function. It returns a named list of its first results, as many as are wanted.
func (in *interpreter) invoke(f *function, name string, labels []string, args []value, wanted int) value {
	in.stopIfCancelled()
	caller, site := in.frame, &call{name: name, pos: in.at, caller: in.calls, depth: 1}
	if in.calls != nil {
		site.depth += in.calls.depth
	}
	if site.depth > maxCallDepth {
		in.failWith(status.OutOfMemory, "calls nest more than %d deep", maxCallDepth)
	}
	callee := newFrame(in.prepare(f))
	in.bind(callee, name, labels, args)
	in.frame, in.calls = callee, site
	for i, param := range f.Params {
		if in.vars[i].kind == unset {
			v := in.eval(f.defaults[i])
			in.at, in.vars[i] = param.Pos, v
			in.conform(&in.vars[i], param, "parameter")
		}
	}
	in.block(f.body)
	results := in.newList([]string{})
	for _, r := range f.Results[:min(wanted, len(f.Results))] {
		place := &in.vars[f.slots[r.Name]]
		if in.at = r.Pos; place.kind == unset {
			in.fail("the result %s was not assigned", r.Name)
		}
		in.conform(place, r, "result")
		in.add(results, retain(*place))
		results.names = append(results.names, r.Name)
	}
	in.heap.releaseAll(callee.vars)
	in.frame, in.calls, in.at = caller, site.caller, site.pos
	return results
}

// bind moves the arguments to their parameters. Named ones go first, and the others fill the remaining places in order.
func (in *interpreter) bind(callee frame, name string, labels []string, args []value) {
	params := callee.function.Params
	for i, label := range labels {
		if label == "" {
			continue
		}
		slot, ok := callee.function.slots[label]
		if !ok || slot >= len(params) {
			var names []string
			for _, param := range params {
				names = append(names, param.Name)
			}
			in.fail("%s has no parameter %s%s", name, label, suggest.Hint(label, names))
		}
		if callee.vars[slot].kind != unset {
			in.fail("%s is given %s twice", name, label)
		}
		callee.vars[slot] = take(&args[i])
	}
	next := 0
	for i := range args {
		if labels != nil && labels[i] != "" {
			continue
		}
		for next < len(params) && callee.vars[next].kind != unset {
			next++
		}
		if next == len(params) {
			in.fail("%s is given %d arguments, but takes at most %d", name, len(args), len(params))
		}
		callee.vars[next] = take(&args[i])
	}
	for i, param := range params {
		if callee.vars[i].kind != unset {
			in.conform(&callee.vars[i], param, "parameter")
		} else if param.Default == nil {
			in.fail("%s needs the argument %s", name, param.Name)
		}
	}
}

var scalarKinds = map[syntax.Elem]kind{syntax.F32: double, syntax.F64: double, syntax.Int: integer, syntax.Bool: boolean, syntax.String: text}

// conform converts a value to the declared type of a parameter or a result.
func (in *interpreter) conform(v *value, decl *syntax.Param, role string) {
	want := ""
	switch v.literal = false; decl.Type.Kind {
	case syntax.Scalar:
		if in.force(v); v.kind == matrix && len(v.cells) == 1 {
			in.heap.set(v, doubleValue(v.cells[0]))
		}
		if k, typed := scalarKinds[decl.Type.Elem]; typed && v.isScalar() {
			*v = in.convert(*v, k)
		} else if typed {
			want = "a scalar"
		}
	case syntax.Matrix:
		if v.kind == list || v.kind == text {
			want = "a matrix"
		}
	case syntax.List:
		if in.force(v); v.kind != list {
			want = "a list"
		}
	}
	if want != "" {
		in.fail("the %s %s must be %s, not %s", role, decl.Name, want, v.describe())
	}
}

// applyEval calls the function that a string names. A lone list stands for its items, unless the function takes just that.
func applyEval(in *interpreter, x *expr, args []value) value {
	if in.forceAll(args[:min(len(args), 1)]); len(args) == 0 || args[0].kind != text {
		in.fail("%s needs the name of a function first", x.call().Name)
	}
	name, labels, args := args[0].text, in.labels(x)[1:], args[1:]
	f := in.named(name, args)
	if len(args) == 1 && args[0].kind == list && (len(f.Params) != 1 || f.Params[0].Type.Kind != syntax.List) {
		labels, args = spread(args[0], f)
	}
	if x.call().Name == "evalList" {
		return in.invoke(f, name, labels, args, len(f.Results))
	}
	result := in.results(x, name, in.invoke(f, name, labels, args, x.site.Results))
	if x.site.Results == 1 {
		if in.force(&result); result.isNumber() {
			return in.copyOf([]float64{result.float()}, 1, 1)
		}
	}
	return result
}

// spread returns the items of a list as the arguments of a function, without named ones that it has no parameter for.
func spread(l value, f *function) (labels []string, args []value) {
	for i, item := range l.items {
		label := l.nameOf(i)
		if label == "" || slices.ContainsFunc(f.Params, func(p *syntax.Param) bool { return p.Name == label }) {
			labels, args = append(labels, label), append(args, retain(item))
		}
	}
	return labels, args
}

func (in *interpreter) named(name string, args []value) *function {
	if namespace, inner, ok := strings.Cut(name, "::"); ok {
		return in.namespaced(namespace, inner)
	}
	f := in.function.module.funcs[name]
	if f == nil {
		if f = in.foreign(name, args); f == nil && opcode.Lookup(name) != nil {
			in.fail("eval calls the functions of scripts, and %s is a built-in", name)
		} else if f == nil {
			in.unknownFunction(name)
		}
	}
	return f
}
