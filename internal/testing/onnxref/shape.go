package onnxref

import (
	"math"
	"slices"

	"github.com/opcc/opcc/tensor"
)

func init() {
	define(map[string]func(*node) *Value{
		"Constant": constantNode,
		"ConstantOfShape": func(n *node) *Value {
			fill := number(tensor.Float32, 0)
			if a := n.attribute("value"); a != nil {
				fill = constant(a.T).only()
			}
			return generate(fill.typ, n.in[0].Ints(), func([]int) cell { return fill })
		},
		"Range": rangeNode,
		"Size":  func(n *node) *Value { return scalar(index(n.in[0].Len())) },
		"Shape": func(n *node) *Value {
			rank := n.in[0].rank()
			start, end := clamp(n.int("start", 0), rank, 0, rank), clamp(n.int("end", rank), rank, 0, rank)
			return vector(tensor.Int64, mapped(n.in[0].Shape[start:max(start, end)], index))
		},
		"Reshape": reshape,
		"Flatten": func(n *node) *Value {
			x, axis := n.in[0], n.int("axis", 1)
			if axis != x.rank() {
				axis = within(axis, x.rank())
			}
			return x.reshaped(count(x.Shape[:axis]), count(x.Shape[axis:]))
		},
		"Squeeze": func(n *node) *Value {
			x := n.in[0]
			all := slices.DeleteFunc(span(0, x.rank()), func(k int) bool { return x.Shape[k] != 1 })
			return squeeze(x, withinAll(n.list("axes", 1, all), x.rank()))
		},
		"Unsqueeze": func(n *node) *Value {
			axes := n.list("axes", 1, nil)
			return unsqueeze(n.in[0], withinAll(axes, n.in[0].rank()+len(axes))...)
		},
	})
}

// clamp holds a position, which may count from the end of an axis, to a range.
func clamp(i, size, low, high int) int {
	if i < 0 {
		i += size
	}
	return min(max(i, low), high)
}

func constantNode(n *node) *Value {
	name := n.Attribute[0].Name
	float := func(f float32) cell { return number(tensor.Float32, float64(f)) }
	switch a := n.attribute(name); name {
	case "value":
		return constant(a.T)
	case "value_int":
		return scalar(integer(tensor.Int64, a.I))
	case "value_ints":
		return vector(tensor.Int64, mapped(ints(a.Ints), index))
	case "value_float":
		return scalar(float(a.F))
	case "value_floats":
		return vector(tensor.Float32, mapped(a.Floats, float))
	}
	panic(ErrUnsupported)
}

func rangeNode(n *node) *Value {
	start, limit, delta := n.in[0].only(), n.in[1].only(), n.in[2].only()
	wide := func(x cell) cell { return x.cast(tensor.Float64) }
	length := apply(tensor.Int64, div(sub(wide(limit), wide(start)), wide(delta)), math.Ceil).int()
	return generate(start.typ, []int{max(length, 0)}, func(at []int) cell {
		return add(start, mul(integer(start.typ, int64(at[0])), delta))
	})
}

func reshape(n *node) *Value {
	x, shape := n.in[0], n.in[1].Ints()
	for k, size := range shape {
		if need(size >= -1, "a size is negative"); size == 0 && !n.flag("allowzero") {
			shape[k] = x.Shape[k]
		}
	}
	if k := slices.Index(shape, -1); k >= 0 {
		shape[k] = 1
		need(count(shape) > 0 && !slices.Contains(shape, -1), "the missing size is ambiguous")
		shape[k] = x.Len() / count(shape)
	}
	return x.reshaped(shape...)
}

func squeeze(x *Value, axes []int) *Value {
	var shape []int
	for k, size := range x.Shape {
		if slices.Contains(axes, k) {
			need(size == 1, "the size is not 1")
		} else {
			shape = append(shape, size)
		}
	}
	return x.reshaped(shape...)
}

func unsqueeze(x *Value, axes ...int) *Value {
	shape := slices.Clone(x.Shape)
	for _, axis := range slices.Sorted(slices.Values(axes)) {
		shape = slices.Insert(shape, axis, 1)
	}
	return x.reshaped(shape...)
}
