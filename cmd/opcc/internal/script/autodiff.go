package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// autoDiff writes a lineage as a plan, and has grad differentiate it. output is the gradient by the traced value.
func autoDiff(a arguments) value {
	root, found := a.lineage.rootOf(a.scalar(unwrap(a.one("lineage")), "autoDiff's lineage").String())
	if !found {
		a.fail("autoDiff needs one of the last %d traces that lineage has given in this run", keptTraces)
	}
	nodes := root.ancestors(func(o *origin) bool { return o.source })
	names, variables := variablesOf(nodes, root.in)
	if len(variables) == 0 {
		a.fail("autoDiff finds no matrix in the lineage to differentiate by")
	}
	plan, args := gradientPlan(nodes, variables, a.matrix("output").Dense())
	gradients, err := a.runPlan(plan, args)
	if e, ok := errors.AsType[*status.Error](err); ok { // whose place would be in the plan
		err = status.Errorf(e.Status, "%s", e.Message)
	}
	a.check(err)
	results := a.newList(names)
	for _, gradient := range gradients {
		a.add(results, gradient)
	}
	return results
}

func (in *interpreter) runPlan(plan string, args []tensor.Tensor) (results []value, err error) {
	code, err := jit.Compile("lineage", plan, slices.Concat(in.JIT, []jit.Option{jit.MemoryLimit(in.MemoryLimit)})...)
	if err != nil {
		return nil, err
	}
	defer code.Close()
	tensors, err := code.Funcs()[0].Run(in.ctx, args...)
	for _, t := range tensors {
		results = append(results, in.importMatrix(t))
	}
	return results, err
}

// variablesOf returns what to differentiate by: as dNAME, the latest value of each variable of a function that was once
// given a new matrix. SystemDS's names for an affine layer, dX, dW and dB, stand for the operands of the last product and for
// what is added to it, unless they are taken.
func variablesOf(nodes []*origin, in *function) (names []string, variables []*origin) {
	add := func(name string, o *origin) {
		if !slices.Contains(names, "d"+name) && o.text == "" {
			names, variables = append(names, "d"+name), append(variables, o)
		}
	}
	latest, isNew, unnamed := map[string]*origin{}, map[string]bool{}, map[*origin]bool{}
	for _, o := range nodes {
		// It is new if it comes from a source, and from no other variable.
		fresh := o.source && !o.cells.IsScalar() || !o.source && o.text == "" && slices.ContainsFunc(o.inputs, func(x *origin) bool { return x.text == "" }) &&
			!slices.ContainsFunc(o.inputs, func(x *origin) bool { return x.text == "" && !unnamed[x] })
		unnamed[o] = fresh
		for h, when := range o.holders {
			if h.function == in {
				isNew[h.name], unnamed[o] = isNew[h.name] || fresh, false
				if latest[h.name] == nil || latest[h.name].holders[h] < when {
					latest[h.name] = o
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(latest)) {
		if isNew[name] {
			add(name, latest[name])
		}
	}
	applies := func(o *origin, op syntax.Op) bool {
		site, ok := o.site.(*syntax.Binary)
		return ok && site.Op == op
	}
	for i, product := range slices.Backward(nodes) {
		if applies(product, syntax.MatMul) {
			add("X", product.inputs[0])
			add("W", product.inputs[1])
			for _, o := range nodes[i:] {
				if side := slices.Index(o.inputs, product); side >= 0 && applies(o, syntax.Add) {
					add("B", o.inputs[1-side])
				}
			}
			break
		}
	}
	return names, variables
}

func gradientPlan(nodes, variables []*origin, output tensor.Tensor) (plan string, args []tensor.Tensor) {
	nameOf := func(o *origin) string {
		switch {
		case strings.HasSuffix(o.text, "Infinity"):
			return "(" + strings.TrimSuffix(o.text, "inity") + ")"
		case o.text != "":
			return "(" + o.text + ")"
		}
		return "v" + strconv.Itoa(o.id)
	}
	var params, results, body []string
	declare := func(name string, t tensor.Tensor) {
		if args = append(args, t); t.IsScalar() {
			params = append(params, fmt.Sprintf("%s: %v", name, t.Type()))
		} else {
			params = append(params, fmt.Sprintf("%s: f64[%d, %d]", name, t.Rows(), t.Cols()))
		}
	}
	for _, o := range nodes {
		targets := make([]string, max(o.results, 1))
		for i := range targets {
			targets[i] = nameOf(o) + "_" + strconv.Itoa(i)
		}
		switch targets[o.result] = nameOf(o); {
		case o.text != "":
		case o.source:
			declare(nameOf(o), o.cells)
		case o.assigns:
			whole, part, _ := strings.Cut(o.spell(o.site, nameOf), "[")
			body = append(body, nameOf(o)+" = "+whole, nameOf(o)+"["+part+" = "+nameOf(o.inputs[len(o.inputs)-1]))
		case o.results > 1:
			body = append(body, "["+strings.Join(targets, ", ")+"] = "+o.spell(o.site, nameOf))
		default:
			body = append(body, nameOf(o)+" = "+o.spell(o.site, nameOf))
		}
	}
	declare("output", output)
	root := nameOf(nodes[len(nodes)-1])
	body = append(body, "traced = as.matrix("+root+")",
		`if (nrow(traced) != nrow(output) | ncol(traced) != ncol(output)) stop("output must have the shape of the traced value")`,
		"loss = sum(traced * output)")
	for i, o := range variables {
		results, body = append(results, fmt.Sprintf("g%d: f64[?, ?]", i)), append(body, fmt.Sprintf("g%d = as.matrix(grad(loss, %s))", i, nameOf(o)))
	}
	return fmt.Sprintf("func f(%s) -> (%s) {\n%s\n}", strings.Join(params, ", "), strings.Join(results, ", "), strings.Join(body, "\n")), args
}
