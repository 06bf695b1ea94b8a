package ndarray

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// Reshape returns the cells of x under another shape, as [Builder.Ints] takes it. One size may be the constant -1, for
// what is left.
func (x Array) Reshape(sizes ...any) Array {
	b, shape := x.b, x.b.Ints(sizes...)
	asked := slices.Clone(shape)
	if open := slices.IndexFunc(shape, func(size Int) bool { return size.Is(-1) }); open >= 0 {
		shape[open] = x.InferSize(replaced(shape, open, b.Int(1)))
	}
	b.requireShape(shape)
	const format = "the cells of %v do not fill the shape %v"
	have, want := b.cancel(x.Shape(), shape)
	if have != want {
		b.Require(x.Count().Equal(b.Product(shape...)), format, x, asked)
		b.learn(have, want)
	}
	return x.with(x.node, shape)
}

// InferSize returns the size that a -1 stands for in a reshape of x: its cells over the product of others, rounded down.
func (x Array) InferSize(others []Int) Int {
	cells, by := x.b.cancel(x.Shape(), others)
	if q, exact := cells.ExactDiv(by); exact {
		return q
	}
	return cells.Div(by.Max(1))
}

// cancel returns the products of two lists of sizes, less the factors that they are known to share. Those are
// cancelled first because the graph's algebra gives up on a long product.
func (b *Builder) cancel(left, right []Int) (Int, Int) {
	var rest []Int
	for _, size := range right {
		if i := slices.IndexFunc(left, func(s Int) bool { return s.canonical() == size.canonical() }); i >= 0 && !size.Is(0) {
			left = slices.Delete(left, i, i+1)
		} else {
			rest = append(rest, size)
		}
	}
	x, y := b.Product(left...), b.Product(rest...)
	known := b.Product(slices.DeleteFunc(rest, func(size Int) bool { return size.node.Op != graph.Const })...)
	p, dividesX := x.ExactDiv(known)
	if q, dividesY := y.ExactDiv(known); dividesX && dividesY {
		return p, q
	}
	return x, y
}

// Flat returns the cells of x at rank 1.
func (x Array) Flat() Array { return x.with(x.node, []Int{x.Count()}) }

// Merge joins the axes from start up to end, which count from 0, into one. If there are none, it adds an axis.
func (x Array) Merge(start, end int) Array {
	shape := x.Shape()
	return x.with(x.node, slices.Replace(shape, start, end, x.b.Product(shape[start:end]...)))
}

// Unflatten divides an axis into several, whose sizes are as for [Array.Reshape].
func (x Array) Unflatten(axis int, sizes ...any) Array {
	axis, shape := x.Axis(axis), x.Shape()
	return x.Reshape(shape[:axis], x.b.Ints(sizes...), shape[axis+1:])
}

// Unsqueeze adds an axis of size 1, which becomes the given one.
func (x Array) Unsqueeze(axis int) Array {
	if axis < -x.rank-1 || axis > x.rank {
		x.b.Fail("%v cannot get the axis %v", x, axis)
	}
	axis = (axis + x.rank + 1) % (x.rank + 1)
	return x.Merge(axis, axis)
}

// Squeeze drops axes, which must have the size 1.
func (x Array) Squeeze(axes ...int) Array {
	axes = x.Axes(axes...)
	var shape []Int
	for axis, size := range x.Shape() {
		if slices.Contains(axes, axis) {
			x.b.Agree(size, x.b.Int(1), "axis %v of %v must have the size 1", axis, x)
		} else {
			shape = append(shape, size)
		}
	}
	return x.with(x.node, shape)
}

// Along returns x at a higher rank, with its first axis as the given one, which counts from 0.
func (x Array) Along(axis, rank int) Array {
	if axis+x.rank > rank {
		x.b.Fail("%v does not fit rank %v from axis %v on", x, rank, axis)
	}
	shape := slices.Repeat([]Int{x.b.Int(1)}, rank)
	copy(shape[axis:], x.Shape())
	return x.with(x.node, shape)
}

// Transpose returns x with its axis axes[i] as axis i.
func (x Array) Transpose(axes ...int) Array {
	if len(axes) != x.rank {
		x.b.Fail("a permutation of %v needs %v axes, not %v", x, x.rank, len(axes))
	}
	if axes = x.Axes(axes...); slices.IsSorted(axes) {
		return x
	}
	return x.b.Wrap(x.b.g.Permute(x.node, axes...), x.elem, x.rank)
}

// MoveAxis moves one axis to another position, and keeps the rest in order.
func (x Array) MoveAxis(from, to int) Array {
	return x.Transpose(graph.MoveAxis(x.rank, x.Axis(from), x.Axis(to))...)
}

// T exchanges the last two axes.
func (x Array) T() Array { return x.MoveAxis(-1, -2) }

// Concat joins arrays that differ on one axis alone.
func Concat(axis int, parts ...Array) Array {
	const format = "%v and %v cannot be joined on axis %v"
	x, b := parts[0], parts[0].b
	axis, shape := x.Axis(axis), x.Shape()
	stored := x.node.Type.Elem
	for _, part := range parts {
		b.Require(b.Bool(x.Like(part).rank == x.rank), format, x, part, axis)
		for i, size := range part.Shape() {
			if i != axis {
				shape[i] = b.Agree(shape[i], size, format, x, part, axis)
			}
		}
		if part.node.Type.Elem != stored {
			stored = graph.Computed(stored)
		}
	}
	var nodes []*graph.Node
	total := b.Int(0)
	for i, part := range parts {
		if size := part.Dim(axis); !size.Is(0) || i == len(parts)-1 && nodes == nil {
			nodes, total = append(nodes, x.with(b.g.Convert(part.node, stored), replaced(shape, axis, size)).node), total.Add(size)
		}
	}
	return x.with(b.g.ConcatAxis(axis, nodes...), replaced(shape, axis, total))
}

// Stack joins arrays of one shape along a new axis.
func Stack(axis int, parts ...Array) Array {
	raised := make([]Array, len(parts))
	for i, part := range parts {
		raised[i] = part.Unsqueeze(axis)
	}
	return Concat(axis, raised...)
}

// Tile repeats all of an axis so many times.
func (x Array) Tile(axis int, times any) Array { return x.repeat(x.Axis(axis), x.Axis(axis), times) }

// Repeat repeats each index of an axis so many times.
func (x Array) Repeat(axis int, times any) Array {
	return x.repeat(x.Axis(axis), x.Axis(axis)+1, times)
}

// repeat multiplies an axis by repeating the cells of the axes from inner on.
func (x Array) repeat(axis, inner int, times any) Array {
	b, shape := x.b, x.Shape()
	if b.Int(times).Is(1) {
		return x
	}
	outer, block := b.Product(shape[:inner]...), b.Product(shape[inner:]...)
	copies := x.with(x.node, b.Ints(outer, 1, block)).BroadcastTo(outer, times, block)
	if block.Is(1) {
		copies = x.with(x.node, b.Ints(outer, 1)).BroadcastTo(outer, times)
	}
	return x.with(copies.node, replaced(shape, axis, shape[axis].Mul(times)))
}
