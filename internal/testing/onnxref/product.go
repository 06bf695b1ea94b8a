package onnxref

import (
	"slices"
)

func init() {
	define(map[string]func(*node) *Value{
		"MatMul": func(n *node) *Value { return matMul(n.in[0], n.in[1]) },
		"Gemm":   gemm,
	})
}

func matMul(a, b *Value) *Value {
	switch need(a.Type == b.Type, "the types differ"); {
	case b.rank() == 1:
		c := matMul(a, b.reshaped(b.Len(), 1))
		return squeeze(c, []int{c.rank() - 1})
	case a.rank() == 1:
		c := matMul(a.reshaped(1, a.Len()), b)
		return squeeze(c, []int{c.rank() - 2})
	}
	i, j := a.rank()-2, b.rank()-2
	need(a.Shape[i+1] == b.Shape[j], "the inner sizes differ")
	batch := broadcast(a.Shape[:i], b.Shape[:j])
	return generate(a.Type, slices.Concat(batch, []int{a.Shape[i], b.Shape[j+1]}), func(at []int) cell {
		return sum(a.Type, mapped(span(0, b.Shape[j]), func(k int) cell {
			return mul(a.stretched(with(at, len(batch)+1, k)), b.stretched(with(at, len(batch), k)))
		}))
	})
}

func gemm(n *node) *Value {
	operand := func(k int, flag string) *Value {
		if need(n.in[k].rank() == 2, "a matrix is needed"); n.flag(flag) {
			return transpose(n.in[k], []int{1, 0})
		}
		return n.in[k]
	}
	scaled := func(v *Value, by string) *Value {
		return v.each(func(x cell) cell { return mul(x, x.like(n.float(by, 1))) })
	}
	y := scaled(matMul(operand(0, "transA"), operand(1, "transB")), "alpha")
	if n.input(2) != nil {
		y = onto(add, y, scaled(n.in[2], "beta"))
	}
	return y
}
