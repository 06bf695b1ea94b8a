package check

import (
	"strings"

	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/internal/opcode"
	"github.com/opcc/opcc/internal/rt"
	"github.com/opcc/opcc/internal/syntax"
	"github.com/opcc/opcc/tensor"
)

// primitives are the cell-wise and aggregate ops, by name.
var primitives = func() map[string]graph.Op {
	ops := map[string]graph.Op{}
	for op := range graph.Ops() {
		if op.IsCellwise() || op.IsAggregate() {
			ops[op.String()] = op
		}
	}
	return ops
}()

// intrinsic evaluates a call that only a definition can make. It reports false if the call is of an opcode.
func (c *checker) intrinsic(x *syntax.Call) (value, bool) {
	switch x.Name {
	case "When": // When(test, a, b) evaluates only the side that the constant test picks.
		test := c.operand(x.Args[0].Value)
		if !test.isConst() || isString(test) {
			c.fail("%s needs a constant TRUE or FALSE here", c.subject())
		}
		if test.node.Value.Bool() {
			return c.expr(x.Args[1].Value), true
		}
		return c.expr(x.Args[2].Value), true
	case "Variant": // Variant(name, A=a, B=b) evaluates only the argument that the constant string names.
		return c.variant(c.text(c.operand(x.Args[0].Value)), x.Args[1:]), true
	case "AsWritten": // AsWritten() stands for an opcode that looks at the syntax of its call.
		c.fail("%s cannot be called by way of a string", c.subject())
	case "Given": // Given(p) tells whether an optional parameter has an argument.
		return c.literal(tensor.Scalar(c.scope.vars[x.Args[0].Value.(*syntax.Ident).Name].node != nil)), true
	}
	if v, ok := c.libraryIntrinsic(x); ok {
		return v, true
	}
	if opcode.Lookup(x.Name) != nil {
		return value{}, false
	}
	if v, ok := c.rowIntrinsic(x); ok {
		return v, true
	}
	return c.primitive(x.Name, c.arguments(x)), true
}

func (c *checker) variant(name string, choices []syntax.Arg) value {
	var known []string
	for _, choice := range choices {
		if strings.EqualFold(choice.Name, name) {
			return c.expr(choice.Value)
		}
		known = append(known, choice.Name)
	}
	c.fail("%s has no variant %q; it has %s", c.subject(), name, strings.Join(known, ", "))
	return value{}
}

// primitive evaluates an intrinsic that takes values.
func (c *checker) primitive(name string, a []value) value {
	switch name {
	case "Nothing":
		return value{}
	case "IsInt":
		return c.literal(tensor.Scalar(a[0].elem() == tensor.Int || a[0].elem() == tensor.Bool))
	case "IsString":
		return c.literal(tensor.Scalar(isString(a[0])))
	case "IsCell":
		return c.literal(tensor.Scalar(a[0].node.Type.IsScalar()))
	case "IsConst":
		return c.literal(tensor.Scalar(a[0].isConst()))
	case "Apply":
		return c.apply(c.text(a[0]), a[1:])
	case "Fold":
		return c.fold(c.text(a[0]), a[1:])
	case "Check":
		return c.check(a[0], c.text(a[1]), a[2:])
	case "Read":
		return c.read(c.text(a[0]), a[1:])
	case "Parse":
		return c.parseMatrix(c.text(a[0]), c.size(a[1]), c.size(a[2]))
	case "Convert":
		return c.convert(a[0], elemNames[c.text(a[1])])
	case "Untyped":
		return value{node: c.b.Convert(a[0].node, tensor.Float64), matrix: true, untyped: true}
	case "Places": // Places(x) is the int matrix of the row or column numbers in x.
		return c.intMatrix(a[0].node, valueRange{integers, rt.Choose[float64](a[0].elem() == tensor.Float32, exactInF32, manyCells)})
	case "Gradient":
		return c.gradient(a[0], a[1])
	case "Greater":
		return c.mirrored(graph.Less, a)
	case "GreaterEqual":
		return c.mirrored(graph.LessEqual, a)
	}
	if op := primitives[name]; op.IsCellwise() && op != graph.Broadcast {
		return c.cell(op, a...)
	}
	if v, ok := c.indexPrimitive(name, a); ok {
		return v
	}
	return c.matrixPrimitive(name, a)
}

var elemNames = map[string]tensor.Type{"f32": tensor.Float32, "f64": tensor.Float64, "int": tensor.Int, "bool": tensor.Bool}

// mirrored compares with the operands exchanged, once any fault of shapes has been reported in their own order.
func (c *checker) mirrored(op graph.Op, operands []value) value {
	c.broadcast(operands)
	return c.cell(op, operands[1], operands[0])
}

// apply calls a function of the plan, or an opcode by its name, spelling or mnemonic.
func (c *checker) apply(name string, args []value) value {
	c.spend(len(args))
	var v value
	if decl := c.funcs[name]; decl != nil {
		opcodeName, spelling := c.b.Opcode, c.spelling
		v = c.inline(decl, args)
		c.b.Opcode, c.spelling = opcodeName, spelling
	} else if rows := opcode.Find(name); len(rows) > 0 && opcode.Lookup(name) == nil {
		v = c.expand(rows[0], name, args)
	} else {
		v = c.builtin(name, args)
	}
	return v
}

func (c *checker) fold(name string, operands []value) value {
	c.spend(len(operands) * stepsPerNode / 2) // all at once, so that a huge call is refused before it is tried
	result := operands[0]
	for _, v := range operands[1:] {
		if v.label != "" {
			c.fail("%s has no parameter %s", c.subject(), v.label)
		}
		result = c.builtin(name, []value{result, v})
	}
	return result
}

// check makes a Check whose message has a %v for each value.
func (c *checker) check(test value, format string, values []value) value {
	c.numbers(test)
	verbs := strings.ReplaceAll(format, "%%", "")
	if len(values) == 0 && strings.Contains(verbs, "%") {
		format = strings.ReplaceAll(format, "%", "%%")
	} else if strings.Count(verbs, "%") != len(values) || strings.Count(verbs, "%v") != len(values) {
		c.fail("the message needs one %%v for each of its %d values, and %%%% for any other %%", len(values))
	}
	nodes := make([]*graph.Node, len(values))
	for i, v := range values {
		nodes[i] = c.scalar(v, c.subject()).node
	}
	c.b.Check(c.b.Convert(c.scalar(test, c.subject()).node, tensor.Bool), format, nodes...)
	return value{}
}
