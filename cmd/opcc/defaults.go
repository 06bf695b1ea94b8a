package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/tensor"
)

// hasDefaults reports for each parameter whether a caller may leave it out.
func (c *callee) hasDefaults() []bool {
	has, plan := make([]bool, len(c.Params())), c.compiled.Graph.File
	if c.declared.IsModel {
		return has
	}
	file, _ := syntax.Parse(plan.Name, plan.Text, syntax.Plan) // it has compiled
	decl := file.Funcs[slices.IndexFunc(file.Funcs, func(f *syntax.Func) bool { return f.Name == c.Name() })]
	for i, p := range decl.Params {
		has[i] = p.Default != nil
	}
	return has
}

// withDefaults returns a function that takes the arguments that are set, and those arguments. The others have
// defaults that only the plan can compute, such as 1 / sqrt(d), so the plan gains a function that leaves them out.
func (c *callee) withDefaults(all []tensor.Tensor, o compiler.Options) (*callee, []tensor.Tensor, error) {
	var args []tensor.Tensor
	var params, passed, results, targets []string
	for i, p := range c.Params() {
		if name := syntax.QuoteName(p.Name); all[i].Type() != tensor.Invalid {
			args, params, passed = append(args, all[i]), append(params, name+": "+p.Decl), append(passed, name+"="+name)
		}
	}
	if len(args) == len(all) {
		return c, all, nil
	}
	for _, r := range c.Results() {
		name, declared := syntax.QuoteName(r.Name), r.Decl
		if elem, _, matrix := strings.Cut(declared, "["); matrix {
			declared = elem + "[?, ?]" // its sizes may name what is left out
		}
		results, targets = append(results, name+": "+declared), append(targets, name)
	}
	list := func(items []string) string { return strings.Join(items, ", ") }
	call := fmt.Sprintf("%s(%s)", syntax.QuoteName(c.Name()), list(passed))
	if len(targets) > 0 {
		call = "[" + list(targets) + "] = " + call
	}
	plan := *c.compiled.Graph.File
	plan.Text += fmt.Sprintf("\nfunc %s(%s) -> (%s) { %s }\n", syntax.QuoteName(c.Name()+" with defaults"), list(params), list(results), call)
	compiled, err := compiler.Compile(plan.Name, plan.Text, o)
	if err != nil {
		return nil, nil, err
	}
	outer, err := newCallee(compiled, funcFlag{}, c.options)
	return outer, args, err
}
