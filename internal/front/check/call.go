package check

import (
	"fmt"
	"slices"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/status"
)

func (c *checker) call(x *syntax.Call) value {
	if x.Namespace != "" {
		return c.callOperator(x, 1)
	}
	if c.scope.definition {
		if v, ok := c.intrinsic(x); ok {
			return v
		}
		return c.builtin(x.Name, c.arguments(x))
	}
	if v, ok := c.listCall(x); ok {
		return v
	}
	decl := c.funcs[x.Name]
	switch {
	case decl != nil:
	case c.callsModel(x):
		return c.callModel(x)
	case x.Name == "model":
		c.Fail(`a model is declared by a const of its own, as in const encoder = model("encoder.onnx")`)
	case x.Name == routineForm:
		return c.callRoutine(x)
	default:
		c.candidates(x.Name) // report an unknown name before any error in the arguments
	}
	args := c.arguments(x)
	c.at(x)
	if decl != nil {
		return c.inline(decl, args)
	}
	return c.builtin(x.Name, args)
}

// arguments evaluates the arguments of a call. In a definition, a list stands for its items.
func (c *checker) arguments(x *syntax.Call) []value {
	args := make([]value, 0, len(x.Args))
	for i, arg := range x.Args {
		v := c.expr(arg.Value)
		switch {
		case v.Node != nil:
			v.label = arg.Name
			args = append(args, v)
		case c.scope.definition:
			args = append(args, v.items...)
		case isStringList(arg):
			args = append(args, c.stringList(arg.Name, v.items))
		case len(v.items) > 0 && c.isListArgument(x, i):
			// The node marks the parameter as given.
			args = append(args, value{Value: infer.Value{Node: v.items[0].Node}, items: v.items, label: arg.Name})
		default:
			c.failNotOneValue(arg.Value, v)
		}
	}
	return args
}

// listParams are the names of the opcodes' parameters that take a list in brackets.
var listParams = []string{"sizes", "axes", "axis", "input_shape", "filter_shape", "pool_size", "stride", "padding", "dilation"}

// isListArgument reports whether argument i of a call is a list in brackets, for a parameter that takes one.
func (c *checker) isListArgument(x *syntax.Call, i int) bool {
	name, rows := x.Args[i].Name, opcode.Lookup(x.Name)
	if _, isList := x.Args[i].Value.(*syntax.ListLit); !isList || c.funcs[x.Name] != nil || rows == nil {
		return false
	}
	if d := rows[0].Definition(); name == "" && i < len(d.Params) {
		name = d.Params[i].Name
	}
	return slices.Contains(listParams, name)
}

// candidates returns the opcodes that a name may mean.
func (c *checker) candidates(name string) []*opcode.Opcode {
	rows := opcode.Lookup(name)
	if rows == nil {
		c.Fail("unknown function %s%s", name, suggest.Function(name, slices.Concat(opcode.Names(), names(c.funcs), c.modelNames())))
	}
	if rows[0].IsForScripts() {
		c.b.Opcode = rows[0].Name
		c.FailWith(status.Unimplemented, "%s works only in a script, whose name ends in .dml", name)
	}
	return rows
}

// builtin applies the first opcode of that name or spelling that takes the arguments.
func (c *checker) builtin(name string, args []value) value {
	rows := c.candidates(name)
	if along := opcode.Lookup(name + opcode.WithAxis); along != nil && slices.ContainsFunc(args, func(v value) bool { return v.label == "axis" }) {
		rows = along
	}
	if len(rows) > 1 {
		for _, o := range rows {
			d := o.Definition()
			if _, errMsg := bind(d.Params, d.Variadic, args); errMsg == "" {
				return c.expand(o, name, args)
			}
		}
	}
	return c.expand(rows[0], name, args)
}

// expand evaluates the definition of an opcode.
func (c *checker) expand(o *opcode.Opcode, spelling string, args []value) value {
	d, outer := o.Definition(), c.scope
	if !outer.definition {
		c.b.Opcode, c.Spelling = o.Name, spelling
	}
	bound, errMsg := bind(d.Params, d.Variadic, labelVariant(d.Params, args))
	if errMsg != "" && outer.definition { // the user did not write this opcode, but its arguments were handed on
		c.Fail("%s %s", c.Spelling, errMsg)
	} else if errMsg != "" {
		c.Fail("%s(%s) %s", spelling, o.Operands(), errMsg)
	}
	c.scope = scope{vars: make(map[string]value, len(bound)), definition: true, passed: args}
	for i, p := range d.Params {
		switch {
		case bound[i].Node != nil || p.Default == nil:
		case opcode.IsOptional(p):
			bound[i].errMsg = fmt.Sprintf("this form of %s needs the argument %s", spelling, p.Name)
		default:
			bound[i] = c.expr(p.Default)
		}
		c.scope.vars[p.Name] = bound[i]
	}
	c.block(d.Steps)
	result := c.expr(d.Result)
	c.scope = outer
	if o.Name == "PLUS" && result.IsString() {
		result.Joined = true
	}
	if result.Node != nil {
		result.TwoAxes = keepsTwoAxes(o, bound)
	}
	return c.watchResults(o, bound, result)
}

// labelVariant takes a string that is passed for an optional operand as the argument "type", as in MMCHAIN(X, v, "XtXv").
func labelVariant(params []*syntax.Param, args []value) []value {
	i := len(args) - 1
	if i >= 0 && i+1 < len(params) && args[i].label == "" && args[i].IsString() && opcode.IsOptional(params[i]) && params[i+1].Name == "type" {
		args[i].label = "type"
	}
	return args
}

// bind gives each parameter its argument, or no node if it has a default. The error message is that of [syntax.Bind].
func bind(params []*syntax.Param, variadic bool, args []value) (bound []value, errMsg string) {
	labels := make([]string, len(args))
	for i, arg := range args {
		labels[i] = arg.label
	}
	positions, errMsg := syntax.Bind(params, variadic, labels)
	bound = make([]value, len(params))
	for i, position := range positions {
		if variadic && position == len(params)-1 {
			bound[position].items = append(bound[position].items, args[i])
		} else {
			bound[position], bound[position].label = args[i], ""
		}
	}
	return bound, errMsg
}

// inline evaluates a function of the plan. Several results, or none, make a list.
func (c *checker) inline(decl *syntax.Func, args []value) value {
	c.Spend(bindingSteps(decl.Params, len(args)) + bindingSteps(decl.Results, 0))
	bound, errMsg := bind(decl.Params, false, args)
	if errMsg != "" {
		c.Fail("%s %s", decl.Name, errMsg)
	}
	if len(c.calls) >= maxCallDepth {
		c.FailWith(status.OutOfMemory, "calls nest more than %d deep; they are inlined, so a function cannot call itself", maxCallDepth)
	}
	outer, site := c.scope, c.b.Pos
	c.scope = scope{vars: map[string]value{}}
	c.calls = append(c.calls, inlinedCall{decl.Name, site})
	c.callDepth = max(c.callDepth, len(c.calls))
	c.passArguments(decl, bound)
	results, _ := c.body(decl)
	c.scope, c.calls, c.b.Pos = outer, c.calls[:len(c.calls)-1], site
	return oneOrSeveral(results)
}

// passArguments binds the parameters and size names of the innermost call.
func (c *checker) passArguments(decl *syntax.Func, args []value) {
	sizes := c.sizeNamesOf(decl.Params)
	for i, p := range decl.Params {
		if args[i].Node == nil {
			args[i].Value = c.operand(p.Default)
		}
		if p.Type.Kind == syntax.Scalar {
			c.passArgument(decl, p, args[i], resolvedType{elem: p.Type.Elem})
			continue
		}
		c.scope.vars[p.Name] = args[i]
		shape := args[i].Node.Type.Aligned(max(len(p.Type.Dims), 2)) // passArgument refuses what this drops
		for axis, dim := range p.Type.Dims {
			if name, ok := dim.(*syntax.Ident); ok && sizes.isSize[name.Name] && c.scope.vars[name.Name].Node == nil {
				c.scope.vars[name.Name] = plainValue(infer.Value{Node: c.b.Size(shape[axis])})
			}
		}
	}
	for i, p := range decl.Params {
		if p.Type.Kind != syntax.Scalar {
			c.passArgument(decl, p, args[i], c.resolveType(p.Type, false))
		}
	}
}

// passArgument converts an argument to its parameter's type. An error points at the call.
func (c *checker) passArgument(decl *syntax.Func, p *syntax.Param, arg value, t resolvedType) {
	calls := c.calls
	c.calls, c.b.Pos, c.b.Opcode = calls[:len(calls)-1], calls[len(calls)-1].pos, "FCALL"
	c.scope.vars[p.Name] = plainValue(c.convertToDeclared(arg.Value, t, "parameter "+p.Name+" of "+decl.Name))
	c.calls = calls
}
