package script

import (
	"strings"

	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/syntax"
)

// applyEval calls the function that a string names. A lone list stands for its items, unless the function takes just that.
func applyEval(in *interpreter, x *expr, args []value) value {
	if in.forceAll(args[:min(len(args), 1)]); len(args) == 0 || args[0].kind != text {
		in.fail("%s needs the name of a function first", x.call().Name)
	}
	name, labels, args := args[0].text, in.labels(x)[1:], args[1:]
	f := in.named(name, args)
	if len(args) == 1 && args[0].kind == list && (len(f.Params) != 1 || f.Params[0].Type.Kind != syntax.List) {
		labels, args = unpackArguments(args[0], f)
	}
	if x.call().Name == "evalList" {
		return in.invoke(f, name, labels, args, len(f.Results))
	}
	result := in.results(x, name, in.invoke(f, name, labels, args, x.site.Results))
	if x.site.Results == 1 {
		if in.settle(&result); result.isNumber() {
			return in.copyOf([]float64{result.float()}, 1, 1)
		} else if result.kind == dataFrame {
			in.replace(&result, in.frameToMatrix(result.table))
		}
	}
	return result
}

// unpackArguments returns the items of a list as the arguments of a function, without named ones that it has no parameter for.
func unpackArguments(l value, f *function) (labels []string, args []value) {
	for i, item := range l.items {
		label := l.nameOf(i)
		if label == "" || hasParam(f.Params, label) {
			labels, args = append(labels, label), append(args, retain(item))
		}
	}
	return labels, args
}

// qualified returns a function for eval, which also knows SystemDS's own names for the main script and the library.
func (in *interpreter) qualified(namespace, name string, args []value) *function {
	if namespace == ".defaultNS" || namespace == ".builtinNS" {
		return in.named(name, args)
	}
	return in.namespaced(namespace, name)
}

func (in *interpreter) named(name string, args []value) *function {
	if namespace, inner, ok := strings.Cut(name, "::"); ok {
		return in.qualified(namespace, inner, args)
	}
	f := in.function.module.funcs[name]
	if f == nil {
		if f = in.findExternal(name, args); f == nil && opcode.Lookup(name) != nil {
			in.fail("eval calls the functions of scripts, and %s is a built-in", name)
		} else if f == nil {
			in.unknownFunction(name)
		}
	}
	return f
}
