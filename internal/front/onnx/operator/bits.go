package operator

import (
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

var bitwise = []row{
	{"BitwiseAnd", 18, "A:I B:I", "", func(c *Call) array { return onBits(c.in(0), graph.BitAnd, c.in(1)) }},
	{"BitwiseOr", 18, "A:I B:I", "", func(c *Call) array { return onBits(c.in(0), graph.BitOr, c.in(1)) }},
	{"BitwiseXor", 18, "A:I B:I", "", func(c *Call) array { return onBits(c.in(0), graph.BitXor, c.in(1)) }},
	{"BitwiseNot", 18, "X:I", "", unary(complement)},
	{"BitShift", 11, "X:I Y:I", "direction!", func(c *Call) array {
		if c.choice("direction", "LEFT", "RIGHT") == "LEFT" {
			return onBits(c.in(0), graph.ShiftLeft, c.in(1))
		}
		return onBits(c.in(0), graph.ShiftRight, c.in(1))
	}},
	{"BitCast", 26, "input:O", "to!", bitCast},
}

// onBits applies a primitive, and wraps a 4-bit result.
func onBits(x array, op graph.Op, y any) array { return x.Apply(op, y).Widened().Cast(x.Elem()) }

func complement(x array) array { return onBits(x, graph.BitXor, -1) }

func bitCast(c *Call) array {
	x, to := c.in(0), c.typeAttr("to", 0)
	switch from := x.Elem(); {
	case to == tensor.String || to.Size() != from.Size() || elem.IsPacked(to) != elem.IsPacked(from):
		c.Fail("%v and %v do not have the same number of bits", from, to)
	case from.IsFloat() || to.IsFloat():
		return x.Map("Reinterpret", to)
	}
	return x.Cast(to)
}
