package onnxref

import (
	"slices"

	"github.com/opcc/opcc/tensor"
)

func init() {
	define(map[string]func(*node) *Value{
		"Gather": gather, "GatherElements": gatherElements, "GatherND": gatherND,
		"Scatter": scatterElements, "ScatterElements": scatterElements, "ScatterND": scatterND,
		"OneHot": oneHot, "NonZero": nonZero,
	})
}

// positions returns an input's cells as positions along the axes of the given sizes, which they take in turn.
func (n *node) positions(sizes ...int) *Value {
	k := -1
	return n.in[1].each(func(x cell) cell {
		k++
		return index(within(x.int(), sizes[k%len(sizes)]))
	})
}

func gather(n *node) *Value {
	x, axis := n.in[0], n.axis(0)
	places := n.positions(x.Shape[axis])
	end := axis + places.rank()
	return generate(x.Type, slices.Concat(x.Shape[:axis], places.Shape, x.Shape[axis+1:]), func(at []int) cell {
		return x.at(slices.Concat(at[:axis], []int{places.at(at[axis:end]...).int()}, at[end:])...)
	})
}

// elements returns the function from an index of the second input to the index of the first that it names.
func (n *node) elements() func(at []int) []int {
	x, axis := n.in[0], n.axis(0)
	places := n.positions(x.Shape[axis])
	for k, size := range x.Shape {
		need(places.rank() == x.rank() && (k == axis || places.Shape[k] <= size), "the indices do not fit")
	}
	return func(at []int) []int { return with(at, axis, places.at(at...).int()) }
}

func gatherElements(n *node) *Value {
	source := n.elements()
	return generate(n.in[0].Type, n.in[1].Shape, func(at []int) cell { return n.in[0].at(source(at)...) })
}

// tuples returns the shape of the slices that the rows of the second input name, and the function from an index of
// that shape to one of the first input.
func (n *node) tuples() ([]int, func(at []int) []int) {
	x, batch, last := n.in[0], n.int("batch_dims", 0), n.in[1].rank()-1
	end := batch + n.in[1].Shape[last]
	need(batch <= last && batch < end && slices.Equal(x.Shape[:batch], n.in[1].Shape[:batch]), "the indices do not fit")
	places := n.positions(slices.Clip(x.Shape)[batch:end]...)
	return slices.Concat(places.Shape[:last], x.Shape[end:]), func(at []int) []int {
		tuple := places.line(append(slices.Clone(at[:last]), 0), last)
		return slices.Concat(at[:batch], mapped(tuple, cell.int), at[last:])
	}
}

func gatherND(n *node) *Value {
	shape, source := n.tuples()
	return generate(n.in[0].Type, shape, func(at []int) cell { return n.in[0].at(source(at)...) })
}

func scatterElements(n *node) *Value { return n.scatter(n.in[1].Shape, n.elements()) }

func scatterND(n *node) *Value { return n.scatter(n.tuples()) }

func (n *node) scatter(shape []int, target func(at []int) []int) *Value {
	x, updates := n.in[0], n.in[2]
	need(slices.Equal(shape, updates.Shape) && x.Type == updates.Type, "the updates do not fit")
	arrivals := make([][]cell, x.Len())
	for at := range indices(shape) {
		k := x.offset(target(at))
		arrivals[k] = append(arrivals[k], updates.at(at...))
	}
	return generate(x.Type, x.Shape, func(at []int) cell {
		switch old, list, reduction := x.at(at...), arrivals[x.offset(at)], n.text("reduction", "none"); {
		case reduction == "add":
			return sum(x.Type, append(list, old))
		case reduction != "none" || len(list) == 0:
			return fold(map[string]func(x, y cell) cell{"mul": mul, "max": greatest, "min": least}[reduction], old, list)
		case len(list) == 1:
			return list[0]
		}
		return unknown(x.Type)
	})
}

func oneHot(n *node) *Value {
	places, depth, values := n.in[0], n.in[1].only().int(), n.in[2]
	axis := within(n.int("axis", -1), places.rank()+1)
	places = unsqueeze(places, axis)
	return generate(values.Type, with(places.Shape, axis, depth), func(at []int) cell {
		i := places.stretched(at).int()
		return choose(boolean(i == at[axis] || i+depth == at[axis] && n.opset >= 11), values.at(1), values.at(0))
	})
}

func nonZero(n *node) *Value {
	x := n.in[0]
	var found [][]int
	for at := range indices(x.Shape) {
		if x.at(at...).cast(tensor.Bool).int() != 0 {
			found = append(found, slices.Clone(at))
		}
	}
	return generate(tensor.Int64, []int{x.rank(), len(found)}, func(at []int) cell { return index(found[at[1]][at[0]]) })
}
