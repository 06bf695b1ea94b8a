package onnxref

import (
	"math"
	"slices"

	"github.com/opcc/opcc/tensor"
)

// reducer gives one cell for a list of cells of a type.
type reducer = func(tensor.Type, []cell) cell

func init() {
	for name, f := range map[string]reducer{
		"Sum": sum, "Mean": mean, "Max": maximum, "Min": minimum, "L1": l1, "L2": l2, "SumSquare": sumSquare,
		"Prod":   func(typ tensor.Type, list []cell) cell { return fold(mul, integer(typ, 1), list) },
		"LogSum": func(typ tensor.Type, list []cell) cell { return log(sum(typ, list)) }, "LogSumExp": logSumExp,
	} {
		operators["Reduce"+name] = func(n *node) *Value {
			x, axes := n.in[0], n.list("axes", 1, nil)
			if len(axes) == 0 && !n.flag("noop_with_empty_axes") {
				axes = span(0, x.rank())
			}
			axes = withinAll(axes, x.rank())
			return n.kept(reduce(x, axes, f), axes...)
		}
	}
	define(map[string]func(*node) *Value{
		"ArgMax": func(n *node) *Value { return arg(n, true) },
		"ArgMin": func(n *node) *Value { return arg(n, false) },
		"TopK":   topK,
		"CumSum": cumSum,
	})
}

// reduce leaves the axes with size 1.
func reduce(x *Value, axes []int, f reducer) *Value {
	shape, window := slices.Clone(x.Shape), ones(x.rank())
	for _, axis := range axes {
		shape[axis], window[axis] = 1, shape[axis]
	}
	return generate(x.Type, shape, func(at []int) cell {
		var list []cell
		for inner := range indices(window) {
			list = append(list, x.cells[x.offset(at)+x.offset(inner)])
		}
		return f(x.Type, list)
	})
}

// kept drops the reduced axes unless keepdims is set.
func (n *node) kept(v *Value, axes ...int) *Value {
	if n.int("keepdims", 1) != 0 {
		return v
	}
	return squeeze(v, axes)
}

func sumSquare(typ tensor.Type, list []cell) cell { return sum(typ, mapped(list, square)) }
func l1(typ tensor.Type, list []cell) cell        { return sum(typ, mapped(list, abs)) }
func l2(typ tensor.Type, list []cell) cell        { return sqrt(sumSquare(typ, list)) }

func maximum(typ tensor.Type, list []cell) cell {
	first := integer(typ, 0)
	if typ.IsFloat() {
		first = number(typ, math.Inf(-1))
	} else if typ.IsSigned() {
		first = integer(typ, 1<<(typ.Bits()-1))
	}
	return fold(greatest, first, list)
}

func minimum(typ tensor.Type, list []cell) cell {
	first := number(typ, math.Inf(1))
	if !typ.IsFloat() {
		first = integer(typ, ^maximum(typ, nil).n)
	}
	return fold(least, first, list)
}

func logSumExp(typ tensor.Type, list []cell) cell {
	top := maximum(typ, list)
	if !finite(top.f) {
		return top
	}
	return add(top, log(sum(typ, mapped(list, func(x cell) cell { return exp(sub(x, top)) }))))
}

// line returns the cells along an axis through an index.
func (v *Value) line(at []int, axis int) []cell {
	return mapped(span(0, v.Shape[axis]), func(i int) cell { return v.at(with(at, axis, i)...) })
}

// ranked returns the position of the cell that comes kth in a stable sort.
func ranked(list []cell, k int, descending bool) cell {
	before := less
	if descending {
		before = comparison(1)
	}
	if slices.ContainsFunc(list, func(x cell) bool { return x.isUnknown() || math.IsNaN(x.f) }) {
		return unknown(tensor.Int64)
	}
	order := span(0, len(list))
	slices.SortStableFunc(order, func(i, j int) int {
		x, y := list[i], list[j]
		x.err, y.err = 0, 0
		return int(before(y, x).n - before(x, y).n)
	})
	for _, i := range order {
		if i != order[k] && before(list[i], list[order[k]]).isUnknown() {
			return unknown(tensor.Int64)
		}
	}
	return index(order[k])
}

func arg(n *node, descending bool) *Value {
	x, axis := n.in[0], n.axis(0)
	need(x.Shape[axis] > 0, "the axis is empty")
	return n.kept(generate(tensor.Int64, with(x.Shape, axis, 1), func(at []int) cell {
		list := x.line(at, axis)
		if !n.flag("select_last_index") {
			return ranked(list, 0, descending)
		}
		slices.Reverse(list)
		return sub(index(len(list)-1), ranked(list, 0, descending))
	}), axis)
}

func topK(n *node) *Value {
	x, axis, k := n.in[0], n.axis(-1), n.int("k", 0)
	if n.opset >= 10 {
		k = n.in[1].only().int()
	}
	need(k <= x.Shape[axis], "k is too large")
	places := generate(tensor.Int64, with(x.Shape, axis, k), func(at []int) cell {
		return ranked(x.line(at, axis), at[axis], n.int("largest", 1) != 0)
	})
	return n.also(generate(x.Type, places.Shape, func(at []int) cell {
		if place := places.at(at...); !place.isUnknown() {
			return x.at(with(at, axis, place.int())...)
		}
		return unknown(x.Type)
	}), places)
}

func cumSum(n *node) *Value {
	x := n.in[0]
	axis := within(n.in[1].only().int(), x.rank())
	return generate(x.Type, x.Shape, func(at []int) cell {
		list, left := x.line(at, axis), n.int("exclusive", 0)
		if n.flag("reverse") {
			return sum(x.Type, list[at[axis]+left:])
		}
		return sum(x.Type, list[:at[axis]+1-left])
	})
}
