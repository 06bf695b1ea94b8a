package check

import (
	"slices"

	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/internal/syntax"
	"github.com/opcc/opcc/tensor"
)

// libraryIntrinsic evaluates the intrinsics that the rows of library opcodes need.
func (c *checker) libraryIntrinsic(x *syntax.Call) (value, bool) {
	switch x.Name {
	case "Routine":
		return c.routine(x.Args[0].Value.(*syntax.Call), x.Args[1:]), true
	case "Surely": // Surely(test) tells whether the test is known to hold.
		test := c.operand(x.Args[0].Value)
		return c.literal(tensor.Scalar(test.isConst() && test.node.Value.Bool())), true
	case "Named": // Named(p) tells whether the call gives a parameter by name, so that its place cannot mean another.
		name := x.Args[0].Value.(*syntax.Ident).Name
		return c.literal(tensor.Scalar(slices.ContainsFunc(c.scope.passed, func(v value) bool { return v.label == name }))), true
	case "Without": // Without(p, x) is x, which has no use for the optional parameter p.
		if name := x.Args[0].Value.(*syntax.Ident).Name; c.scope.vars[name].node != nil {
			c.fail("this form of %s takes no argument %s", c.subject(), name)
		}
		return c.expr(x.Args[1].Value), true
	case "IsBool":
		return c.literal(tensor.Scalar(c.operand(x.Args[0].Value).elem() == tensor.Bool)), true
	case "InConst":
		return c.literal(tensor.Scalar(c.inConst)), true
	}
	return value{}, false
}

// routine evaluates Routine(OPCODE(operands), results..., effect=FALSE), which calls the opcode's routine.
// The opcode, given those very operands, must make the same call, for that is how [Print] writes it.
func (c *checker) routine(call *syntax.Call, rest []syntax.Arg) value {
	var args []*graph.Node
	for _, v := range c.arguments(call) {
		if v.label != "" {
			c.fail("%s has no parameter %s", c.subject(), v.label)
		}
		args = append(args, v.node)
	}
	var outcomes []outcome
	effect := false
	for _, arg := range rest {
		if arg.Name == "effect" {
			effect = c.operand(arg.Value).node.Value.Bool()
		} else {
			outcomes = append(outcomes, c.outcome(arg.Value.(*syntax.Call)))
		}
	}
	if effect && c.inConst {
		c.fail("a const must be the same each time, so it cannot use %s in this way", c.subject())
	}
	n := c.b.Library(call.Name, graph.Type{}, effect, args...)
	results := make([]value, len(outcomes))
	for i, o := range outcomes {
		results[i] = c.pickOutcome(n, i*graph.ExtractsPerResult, o)
	}
	if len(results) == 1 {
		return results[0]
	}
	return value{items: results}
}

// outcome describes a result of a routine.
type outcome struct {
	kind value // without a node
	elem tensor.Type
	size [2]graph.Size
}

// chosen is a size that the routine works out from the data.
var chosen = graph.Size{N: -1}

// outcome evaluates one of these:
//
//	Like(x)                 a value of the type and the shape of x
//	Result('int')           a scalar of that type, or of 'string'
//	Result(x)               a scalar of the float type of x, in which a list of values meets
//	Result(x, rows, cols)   a matrix of that type; the constant -1 is a size that the routine chooses
func (c *checker) outcome(x *syntax.Call) outcome {
	a := c.arguments(x)
	if x.Name == "Like" {
		return outcome{a[0].with(nil), a[0].elem(), [2]graph.Size{a[0].rows(), a[0].cols()}}
	}
	o := outcome{size: [2]graph.Size{graph.One, graph.One}}
	if name, ok := x.Args[0].Value.(*syntax.StringLit); ok {
		o.elem = map[string]tensor.Type{"int": tensor.Int, "string": tensor.String}[name.Value]
		return o
	}
	sizes := a[len(a)-len(x.Args)+1:]
	c.numbers(a...)
	if o.elem, o.kind = unify(a[:len(a)-len(sizes)]...); o.elem == tensor.Int {
		o.elem, o.kind.untyped = tensor.Float64, true
	}
	o.kind.matrix = len(sizes) > 0
	for axis, size := range sizes {
		if o.size[axis] = chosen; !size.isConst() || size.node.Value.Float64() != -1 {
			o.size[axis] = c.size(size)
		}
	}
	return o
}

func (c *checker) pickOutcome(n *graph.Node, first int, o outcome) value {
	for axis, size := range o.size {
		if size == chosen {
			picked := c.b.Extract(n, first+graph.ExtractRows+axis, graph.Scalar(tensor.Int))
			o.size[axis], c.natural[picked] = graph.SizeOf(picked), true
		}
	}
	return o.kind.with(c.b.Extract(n, first+graph.ExtractValue, graph.Type{Elem: o.elem, Rows: o.size[0], Cols: o.size[1]}))
}
