package check

import (
	"cmp"
	"slices"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/front/onnx/operator"
	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// anyDomain is the namespace of the default domain's operators, and of the others whose names it lacks.
const anyDomain = "onnx"

// findOperator returns the last version of the operator that a call names.
func (c *checker) findOperator(x *syntax.Call) *operator.Operator {
	var found *operator.Operator
	var operators, domains []string
	for _, o := range operator.All() {
		domain := cmp.Or(o.Domain, "ai.onnx")
		if domains = append(domains, domain); x.Namespace != anyDomain && x.Namespace != domain {
			continue
		}
		if operators = append(operators, o.Name); o.Name == x.Name && (found == nil || found.Domain == o.Domain) {
			found = o
		}
	}
	switch {
	case operators == nil:
		c.Fail("unknown domain %s%s", x.Namespace, cmp.Or(suggest.Hint(x.Namespace, append(slices.Compact(domains), anyDomain)), "; write onnx::"+x.Name))
	case found == nil:
		c.Fail("unknown operator %s::%s%s", x.Namespace, x.Name, cmp.Or(suggest.Hint(x.Name, operators), "; opcc ops --onnx lists them"))
	case found.Domain == "" && found.Name == "If":
		c.Fail("a plan writes if and else for the operator If")
	}
	return found
}

// callOperator builds one of ONNX's operators, for so many of its outputs.
func (c *checker) callOperator(x *syntax.Call, outputs int) value {
	c.at(x)
	o := c.findOperator(x)
	call := &operator.Call{Version: o.Until, Wanted: slices.Repeat([]bool{true}, outputs)}
	inputs := c.operatorArguments(x, o, call)
	c.at(x)
	c.Spelling = x.Namespace + "::" + x.Name
	c.b.Opcode = c.Spelling
	call.Builder = ndarray.NewBuilder(c.Builder, nil)
	call.Model = subgraphs{c, call.Builder}
	for _, in := range inputs {
		call.Inputs = append(call.Inputs, c.operatorValue(call.Builder, in, inputs))
	}
	var results []value
	for _, v := range o.Apply(call) {
		results = append(results, c.fromOperatorValue(call.Builder, v))
	}
	return oneOrSeveral(results)
}

// operatorArguments gives the call its attributes, and returns the inputs in order. One that is skipped has no value.
func (c *checker) operatorArguments(x *syntax.Call, o *operator.Operator, call *operator.Call) (inputs []operatorInput) {
	declared, attributes := o.Signature()
	params := make([]*syntax.Param, len(declared))
	for i, in := range declared {
		params[i] = &syntax.Param{Name: in.Name, Default: x} // the operator says which are missing
	}
	known := append(mapped(declared, func(in operator.Input) string { return in.Name }), attributes...)
	var given []syntax.Arg
	for _, arg := range x.Args {
		switch c.at(arg); {
		case arg.Name != "" && !slices.Contains(known, arg.Name):
			c.Fail("%s has no input or attribute %s%s", o.Name, arg.Name, suggest.Hint(arg.Name, known))
		case call.Attributes[arg.Name] != nil:
			c.Fail("%s is given %s twice", o.Name, arg.Name)
		case slices.Contains(attributes, arg.Name):
			call.SetLiteral(arg.Name, c.attribute(arg))
		default:
			given = append(given, arg)
		}
	}
	c.at(x)
	c.Spend(bindingSteps(params, len(given)))
	variadic := len(declared) > 0 && declared[len(declared)-1].Variadic
	positions, errMsg := syntax.Bind(params, variadic, (&syntax.Call{Args: given}).Labels())
	if errMsg != "" {
		c.Fail("%s %s", o.Name, errMsg)
	}
	for i, position := range positions {
		_, inBrackets := given[i].Value.(*syntax.ListLit)
		in := operatorInput{declared[position], c.operatorArgument(given[i].Value), inBrackets}
		for len(inputs) < position {
			inputs = append(inputs, operatorInput{})
		}
		if position < len(inputs) && !in.Variadic {
			inputs[position] = in
		} else {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

func (c *checker) operatorArgument(x syntax.Expr) value {
	if c.givesList(x) {
		return c.entry(x)
	}
	v := c.expr(x)
	if _, inBrackets := x.(*syntax.ListLit); v.Node == nil && !v.isList && !inBrackets {
		c.failNotOneValue(x, v)
	}
	return v
}

func (c *checker) fromOperatorValue(b *ndarray.Builder, v operator.Value) value {
	switch {
	case v.Array.Exists():
		return c.fromArray(v.Array)
	case v.Sequence == nil:
		c.FailWith(status.Unimplemented, "a plan cannot hold an empty optional")
	}
	length, known := v.Sequence.Len().Const()
	if !known {
		c.FailWith(status.Unimplemented, "a sequence becomes a list, whose length must be known at compile time")
	}
	list := newList()
	for i := range length {
		c.Spend(1)
		list.items = append(list.items, c.fromArray(v.Sequence.At(b.Int(i))))
	}
	return list
}

// subgraphs is the [operator.Model] of a plan, in which a function stands for a graph.
type subgraphs struct {
	c *checker
	b *ndarray.Builder
}

// Decode implements [operator.Model]. A plan's attributes are literals, so it is never called.
func (subgraphs) Decode(*onnxpb.Attribute) tensor.Tensor { return tensor.Tensor{} }

// Run implements [operator.Model].
func (s subgraphs) Run(g *onnxpb.Graph, inputs []operator.Value) (outputs []operator.Value) {
	c, name := s.c, g.GetName()
	if c.funcs[name] == nil {
		c.Fail("unknown function %s%s", name, suggest.Hint(name, names(c.funcs)))
	}
	result := c.apply(name, c.unlabelled(mapped(inputs, func(v operator.Value) value { return c.fromOperatorValue(s.b, v) })))
	if result.Node != nil {
		result.items = []value{result}
	}
	for _, v := range result.items {
		t := scalar.Choose(v.Elem() == tensor.Int, tensor.Int64, elemOf(v.Value))
		outputs = append(outputs, operator.Value{Array: c.toArray(s.b, v.Value, t)})
	}
	return outputs
}
