package check

import (
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// intrinsic evaluates a call of an intrinsic, which only an opcode's definition can make. It reports false if the call is of an opcode.
func (c *checker) intrinsic(x *syntax.Call) (value, bool) {
	if opcode.Lookup(x.Name) != nil {
		return value{}, false
	}
	return c.specialForm(x), true
}

// specialForm evaluates the intrinsics that take lists or names, or that evaluate only some of their arguments.
// It leaves the others to primitive.
func (c *checker) specialForm(x *syntax.Call) value {
	answer := func(holds bool) value { return plainValue(c.Literal(tensor.Scalar(holds))) }
	param := func() string { return x.Args[0].Value.(*syntax.Ident).Name }
	switch x.Name {
	case "When": // When(test, a, b) evaluates only the side that the constant test picks.
		test := c.operand(x.Args[0].Value)
		if !test.IsConst() || test.IsString() {
			c.Fail("%s needs a constant TRUE or FALSE here", c.Subject())
		}
		return c.expr(x.Args[scalar.Choose(test.Node.Value.Bool(), 1, 2)].Value)
	case "Variant": // Variant(name, A=a, B=b) evaluates only the argument that the constant string names.
		return c.variant(c.text(c.operand(x.Args[0].Value)), x.Args[1:])
	case "AsWritten": // AsWritten() stands for an opcode that looks at the syntax of its call.
		c.Fail("%s cannot be called by way of a string", c.Subject())
	case "Given": // Given(p) tells whether an optional parameter has an argument.
		return answer(c.scope.vars[param()].Node != nil)
	case "Named": // Named(p) tells whether the call gives a parameter by name, rather than by position.
		return answer(slices.ContainsFunc(c.scope.passed, func(v value) bool { return v.label == param() }))
	case "Without": // Without(p, x) is x, and fails if the optional parameter p is given.
		if c.scope.vars[param()].Node != nil {
			c.Fail("this form of %s takes no argument %s", c.Subject(), param())
		}
		return c.expr(x.Args[1].Value)
	case "Routine":
		return c.routine(x.Args[0].Value.(*syntax.Call), x.Args[1:])
	case "Along": // Along(name, X, list) evaluates an intrinsic that takes a list of sizes or of axes.
		return plainValue(c.along(x.Args[0].Value.(*syntax.StringLit).Value, c.operand(x.Args[1].Value), c.expr(x.Args[2].Value)))
	case "Area":
		return plainValue(c.poolArea(c.expr(x.Args[0].Value)))
	}
	if op := primitives[x.Name]; op.Has(graph.OnImages) {
		return plainValue(c.imageIntrinsic(op, x))
	}
	switch a := c.arguments(x); x.Name {
	case "Nothing":
		return value{}
	case "SizeList":
		var sizes value
		for _, size := range a[0].Shape() {
			sizes.items = append(sizes.items, plainValue(infer.Value{Node: c.b.Size(size)}))
		}
		return sizes
	case "Dictionary":
		for i, text := range c.operands(a...) {
			if int(c.Code(c.text(text))) != i {
				c.Fail("%s takes distinct strings, before the function uses any other in a tensor", c.Subject())
			}
		}
		return value{}
	case "Apply":
		return c.apply(c.text(a[0].Value), a[1:])
	case "Fold":
		return c.fold(c.text(a[0].Value), a[1:])
	case "Check":
		return c.check(a[0].Value, c.text(a[1].Value), c.operands(a[2:]...))
	case "ReadsAtCompileTime":
		return answer(c.readsAtCompileTime(a[0], a[1:]))
	case "Read":
		return plainValue(c.read(c.text(a[0].Value), a[1:]))
	default:
		return plainValue(c.primitive(x.Name, c.operands(a...)))
	}
}

func (c *checker) variant(name string, choices []syntax.Arg) value {
	var known []string
	for _, choice := range choices {
		if strings.EqualFold(choice.Name, name) {
			return c.expr(choice.Value)
		}
		known = append(known, choice.Name)
	}
	c.Fail("%s has no variant %q; it has %s", c.Subject(), name, strings.Join(known, ", "))
	return value{}
}

// apply calls a function of the plan, or an opcode by its name, spelling or mnemonic.
func (c *checker) apply(name string, args []value) value {
	c.Spend(len(args))
	var v value
	if decl := c.funcs[name]; decl != nil {
		opcodeName, spelling := c.b.Opcode, c.Spelling
		v = c.inline(decl, args)
		c.b.Opcode, c.Spelling = opcodeName, spelling
	} else if rows := opcode.Find(name); len(rows) > 0 && opcode.Lookup(name) == nil {
		v = c.expand(rows[0], name, args)
	} else {
		v = c.builtin(name, args)
	}
	return v
}

func (c *checker) fold(name string, operands []value) value {
	c.Spend(len(operands) * stepsPerNode / 2) // all at once, so that a huge call is refused before it is tried
	result := operands[0]
	for _, v := range c.operands(operands[1:]...) {
		result = c.builtin(name, []value{result, plainValue(v)})
	}
	return result
}

// check makes a Check whose message has a %v for each value.
func (c *checker) check(test infer.Value, format string, values []infer.Value) value {
	c.RequireNumbers(test)
	verbs := strings.ReplaceAll(format, "%%", "")
	if len(values) == 0 && strings.Contains(verbs, "%") {
		format = strings.ReplaceAll(format, "%", "%%")
	} else if strings.Count(verbs, "%") != len(values) || strings.Count(verbs, "%v") != len(values) {
		c.Fail("the message needs one %%v for each of its %d values, and %%%% for any other %%", len(values))
	}
	nodes := make([]*graph.Node, len(values))
	for i, v := range values {
		nodes[i] = c.Widen(c.Scalar(v, c.Subject())).Node
	}
	c.b.Check(c.b.Convert(c.Scalar(test, c.Subject()).Node, tensor.Bool), format, nodes...)
	return value{}
}
