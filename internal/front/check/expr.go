package check

import (
	"maps"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/tensor"
)

// operand evaluates an expression that must give one scalar or matrix.
func (c *checker) operand(x syntax.Expr) infer.Value {
	v := c.expr(x)
	if v.Node == nil {
		c.failNotOneValue(x, v)
	}
	return v.Value
}

func (c *checker) failNotOneValue(x syntax.Expr, v value) {
	c.at(x)
	switch call, isCall := x.(*syntax.Call); {
	case !isCall || c.scope.definition || v.isList:
		c.Fail("a list cannot stand for a scalar or a matrix")
	case len(v.items) == 0:
		c.Fail("%s has no result", call.Name)
	default:
		c.Fail("%s has %d results; take them with [a, b] = %[1]s(...)", call.Name, len(v.items))
	}
}

func (c *checker) expr(x syntax.Expr) (v value) {
	c.at(x)
	c.enter()
	switch x := x.(type) {
	case *syntax.Ident:
		v = c.lookup(x.Name)
	case *syntax.Unary:
		v = c.unary(x)
	case *syntax.Binary:
		v = c.binary(x)
	case *syntax.Call:
		v = c.call(x)
	default:
		v = c.leaf(x)
	}
	c.leave()
	return v
}

func (c *checker) leaf(x syntax.Expr) (v value) {
	switch x := x.(type) {
	case *syntax.Number:
		if x.IsInt && x.Int <= math.MaxInt {
			return plainValue(c.Literal(tensor.Scalar(int(x.Int))))
		}
		return plainValue(c.Literal(tensor.Scalar(x.Value)))
	case *syntax.StringLit:
		c.Spend(len(x.Value) / bytesPerStep)
		return plainValue(c.Literal(tensor.Scalar(x.Value)))
	case *syntax.BoolLit:
		return plainValue(c.Literal(tensor.Scalar(x.Value)))
	case *syntax.ListLit:
		for _, item := range x.Elems {
			v.items = append(v.items, plainValue(c.operand(item)))
		}
	case *syntax.Index:
		return plainValue(c.index(x))
	default:
		c.Fail("a plan cannot hold this expression")
	}
	return v
}

func (c *checker) unary(x *syntax.Unary) value {
	operand := plainValue(c.operand(x.X))
	c.at(x)
	switch x.Op {
	case syntax.Neg:
		return c.expand(opcode.Lookup("NEGATE")[0], "-", []value{operand})
	case syntax.Not:
		return c.builtin("!", []value{operand})
	}
	c.RequireNumbers(operand.Value)
	return operand
}

func (c *checker) binary(x *syntax.Binary) value {
	operands := []value{plainValue(c.operand(x.X)), plainValue(c.operand(x.Y))}
	c.at(x)
	return c.builtin(x.Op.String(), operands)
}

func (c *checker) lookup(name string) value {
	if v, ok := c.scope.vars[name]; ok {
		if v.errMsg != "" {
			c.Fail("%s", v.errMsg)
		}
		return v
	}
	if k := c.consts[name]; k != nil && !c.scope.definition {
		return plainValue(c.useConstant(k))
	}
	number, ok := syntax.Predeclared[name]
	if !ok {
		known := slices.Concat(names(c.scope.vars), names(c.consts), names(syntax.Predeclared), []string{"TRUE", "FALSE"})
		c.Fail("unknown name %s%s", name, suggest.Hint(name, known))
	}
	return plainValue(c.Literal(tensor.Scalar(number)))
}

func names[V any](m map[string]V) []string { return slices.Collect(maps.Keys(m)) }
