package graph

import (
	"slices"

	"github.com/opcc/opcc/tensor"
)

// The methods here work along any axes of a tensor, which count from 0. Most reshape it to a matrix, do the work on
// that, and reshape the result. The layout pass turns those reshapes into strides.

// Permutation lists axes. Only as many count as its tensor has.
type Permutation [MaxRank]uint8

// Of returns the list for a rank.
func (p Permutation) Of(rank int) []int {
	axes := make([]int, rank)
	for i := range axes {
		axes[i] = int(p[i])
	}
	return axes
}

// Permuted returns the items in the order that axes lists them.
func Permuted[T any](items []T, axes []int) []T {
	permuted := make([]T, len(axes))
	for i, axis := range axes {
		permuted[i] = items[axis]
	}
	return permuted
}

// Inverse returns the permutation that undoes another.
func Inverse(axes []int) []int {
	inverse := make([]int, len(axes))
	for i, axis := range axes {
		inverse[axis] = i
	}
	return inverse
}

// MoveAxis returns the permutation that moves one axis to another position, and keeps the rest in order.
func MoveAxis(rank, from, to int) []int {
	axes := make([]int, 0, rank)
	for axis := range rank {
		if axis != from {
			axes = append(axes, axis)
		}
	}
	return slices.Insert(axes, to, from)
}

// Product returns the product of some sizes.
func (b *Builder) Product(sizes ...Size) Size {
	product := b.Int(1)
	for _, s := range sizes {
		product = b.Cell(Mul, product, b.Size(s))
	}
	return SizeOf(product)
}

// Flatten returns all the matrices of x under each other.
func (b *Builder) Flatten(x *Node) *Node {
	if !x.Type.IsBatched() {
		return x
	}
	return b.matrixAt(x, x.Type.Rank()-1)
}

// matrixAt returns x as a matrix whose columns are the axes from the given one on.
func (b *Builder) matrixAt(x *Node, axis int) *Node {
	shape := x.Type.Shape()
	return b.Reshape(x, b.Product(shape[:axis]...), b.Product(shape[axis:]...))
}

// Permute returns x with its axis axes[i] as axis i.
func (b *Builder) Permute(x *Node, axes ...int) *Node {
	shape, rank := x.Type.Shape(), len(axes)
	switch {
	case slices.Equal(axes, MoveAxis(rank, rank-1, rank-2)):
		return b.Transpose(x)
	case slices.IsSorted(slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return shape[axis] == One })):
		return b.Reshape(x, Permuted(shape, axes)...) // no cell moves
	}
	n := Node{Op: Permute, Type: Shaped(x.Type.Elem, Permuted(shape, axes)...), Args: []*Node{x}}
	for i, axis := range axes {
		n.Axes[i] = uint8(axis)
	}
	return b.intern(key{op: Permute, args: [3]*Node{x}, text: string(n.Axes[:])}, n, b.depth())
}

// View returns a [View] of the memory of x. The offset and the strides are integers.
func (b *Builder) View(x *Node, shape []Size, offset *Node, strides []*Node) *Node {
	return b.pure(View, Shaped(x.Type.Elem, shape...), append([]*Node{x, offset}, strides...)...)
}

// Dense returns a [Copy] of a view.
func (b *Builder) Dense(view *Node) *Node { return b.rowwise(Copy, view.Type, Invalid, view) }

// SliceAxis returns a range of one axis, from the integer first. The caller has proved or checked that it exists.
func (b *Builder) SliceAxis(x *Node, axis int, first *Node, length Size) *Node {
	shape := x.Type.Shape()
	switch {
	case length == shape[axis]:
		return x
	case axis == len(shape)-1:
		return b.SliceCols(x, first, length)
	}
	sliced := x.Type.WithSize(axis, length).Shape()
	inner := b.Product(shape[axis+1:]...)
	if b.Product(shape[:axis]...) == One {
		return b.Reshape(b.slice(b.matrixAt(x, axis+1), first, b.Int(0), length, inner), sliced...)
	}
	return b.Reshape(b.SliceCols(b.matrixAt(x, axis), b.Cell(Mul, first, b.Size(inner)), b.Product(length, inner)), sliced...)
}

// SliceAxes returns the part of x that has a shape, and starts at the integers first.
func (b *Builder) SliceAxes(x *Node, first []*Node, shape []Size) *Node {
	if !x.Type.IsBatched() {
		return b.Region(x, first[0], first[1], shape[0], shape[1])
	}
	for axis, length := range shape {
		x = b.SliceAxis(x, axis, first[axis], length)
	}
	return x
}

// UpdateAxes returns x with y, of the same rank, in place of the part that starts at the integers first.
func (b *Builder) UpdateAxes(x, y *Node, first []*Node) *Node {
	if !x.Type.IsBatched() {
		return b.UpdateSlice(x, y, first[0], first[1])
	}
	whole, part := x.Type.Shape(), y.Type.Shape()
	last := len(whole) - 1 // the last axis that y does not span
	for last > 0 && part[last] == whole[last] {
		last--
	}
	// As matrices that are cut at that axis, y is a rectangle of x if the rows that it replaces follow each other.
	// They do unless an axis that is longer than 1 comes before one that y does not span.
	long := slices.IndexFunc(part[:last], func(s Size) bool { return s != One })
	if long >= 0 && !slices.Equal(part[long+1:last], whole[long+1:last]) {
		inner := slices.Clone(first)
		outer := slices.Repeat([]*Node{b.Int(0)}, len(first))
		inner[last], outer[last] = b.Int(0), first[last]
		slab := b.SliceAxis(x, last, first[last], part[last])
		return b.UpdateAxes(x, b.UpdateAxes(slab, y, inner), outer)
	}
	top := b.Int(0)
	for axis := range last {
		top = b.Cell(Add, b.Cell(Mul, top, b.Size(whole[axis])), first[axis])
	}
	left := b.Cell(Mul, first[last], b.Size(b.Product(whole[last+1:]...)))
	return b.Reshape(b.UpdateSlice(b.matrixAt(x, last), b.matrixAt(y, last), top, left), whole...)
}

// ConcatAxis joins tensors that differ on one axis alone.
func (b *Builder) ConcatAxis(axis int, parts ...*Node) *Node {
	t := parts[0].Type
	switch {
	case axis == t.Rank()-1:
		return b.ConcatCols(parts...)
	case !t.IsBatched():
		return b.ConcatRows(parts...)
	}
	length, matrices := b.Int(0), make([]*Node, len(parts))
	for i, part := range parts {
		length, matrices[i] = b.Cell(Add, length, b.Size(part.Type.Shape()[axis])), b.matrixAt(part, axis)
	}
	return b.Reshape(b.ConcatCols(matrices...), t.WithSize(axis, SizeOf(length)).Shape()...)
}

// GatherAxis returns the indices of one axis that the column list names, counted from 1.
func (b *Builder) GatherAxis(x *Node, axis int, list *Node) *Node {
	return b.onFirstAxis(x, axis, func(rows *Node) *Node { return b.Gather(rows, list) })
}

// GatherAxes is [Builder.GatherAxis] for several axes, each with its list. It is one gather, of all combinations of
// their indices, since a gather of one axis at a time could make a tensor far larger than both x and the result.
func (b *Builder) GatherAxes(x *Node, axes []int, lists []*Node) *Node {
	if len(axes) == 1 {
		return b.GatherAxis(x, axes[0], lists[0])
	}
	shape, one := x.Type.Shape(), b.Number(tensor.Float64, 1)
	rows := one
	for i, axis := range axes {
		indices := b.Gather(b.Iota(tensor.Float64, shape[axis]), lists[i]) // checks and truncates them
		before := b.Cell(Mul, b.Cell(Sub, rows, one), b.Convert(b.Size(shape[axis]), tensor.Float64))
		shape[axis] = indices.Type.Rows
		rows = b.Reshape(b.Cell(Add, before, b.Reshape(indices, One, shape[axis])), b.Product(rows.Type.Rows, shape[axis]), One)
	}
	toFront := slices.Clone(axes)
	for axis := range shape {
		if !slices.Contains(axes, axis) {
			toFront = append(toFront, axis)
		}
	}
	y := b.Gather(b.matrixAt(b.Permute(x, toFront...), len(axes)), rows)
	return b.Permute(b.Reshape(y, Permuted(shape, toFront)...), Inverse(toFront)...)
}

// ScatterAxis is the transpose of [Builder.GatherAxis], for an axis of the given length.
func (b *Builder) ScatterAxis(x *Node, axis int, list *Node, length Size) *Node {
	return b.onFirstAxis(x, axis, func(rows *Node) *Node { return b.Scatter(rows, list, length) })
}

// onFirstAxis does work on the rows of a matrix, which are one axis of x.
func (b *Builder) onFirstAxis(x *Node, axis int, work func(*Node) *Node) *Node {
	if !x.Type.IsBatched() && axis == 0 {
		return work(x)
	}
	toFront := MoveAxis(x.Type.Rank(), axis, 0)
	x = b.Permute(x, toFront...)
	y := work(b.matrixAt(x, 1))
	return b.Permute(b.Reshape(y, x.Type.WithSize(0, y.Type.Rows).Shape()...), Inverse(toFront)...)
}

// ReduceAxes returns a reduction of x along some axes, which stay with the size One.
func (b *Builder) ReduceAxes(op Op, x *Node, axes ...int) *Node {
	reduced := x.Type.Shape()
	for _, axis := range axes {
		reduced[axis] = One
	}
	rank := len(reduced)
	if b.Product(reduced...) == One {
		return b.Reshape(b.Aggregate(op, AllCells, x), reduced...)
	}
	for end := rank; end > 0; end-- { // a run of neighbouring axes at a time
		shape, start := x.Type.Shape(), end
		for start > 0 && slices.Contains(axes, start-1) {
			start--
		}
		after := slices.Concat(shape[:start], reduced[start:end], shape[end:])
		switch run := b.Product(shape[start:end]...); {
		case run == One:
		case start == rank-1:
			x = b.Aggregate(op, EachRow, x)
		case start == rank-2 && end == rank-1:
			x = b.Aggregate(op, EachColumn, x)
		case b.Product(shape[end:]...) == One:
			x = b.Reshape(b.Aggregate(op, EachRow, b.matrixAt(x, start)), after...)
		default:
			stack := b.Reshape(x, b.Product(shape[:start]...), run, b.Product(shape[end:]...))
			x = b.Reshape(b.Aggregate(op, EachColumn, stack), after...)
		}
		end = min(start+1, end) // the axis before the run is not reduced
	}
	return x
}
