package infer

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Sizes returns a list of numbers as a shape. One size is that of a column.
func (b *Builder) Sizes(list []Value) []graph.Size {
	if len(list) > graph.MaxRank {
		b.Fail("a tensor has at most %d axes, not %d", graph.MaxRank, len(list))
	}
	sizes := make([]graph.Size, len(list))
	for i, v := range list {
		sizes[i] = b.Size(v)
	}
	return graph.Shaped(tensor.Invalid, sizes...).Shape()
}

// ReshapeTo is [Builder.Reshape] for a list of numbers, of which one may be the constant -1 for the size that is left.
func (b *Builder) ReshapeTo(x Value, list []Value) Value {
	open := slices.IndexFunc(list, func(v Value) bool { return v.IsConst() && !v.IsString() && v.Node.Value.Float64() == -1 })
	if open < 0 {
		return b.Reshape(x, b.Sizes(list)...)
	}
	list = slices.Clone(list)
	list[open] = b.Literal(tensor.Scalar(1))
	g, shape, left := b.Graph, b.Sizes(list), x.Shape()
	var others []graph.Size // those that x does not have under the same name
	for _, size := range shape {
		if i := slices.Index(left, size); i >= 0 {
			left = slices.Delete(left, i, i+1)
		} else {
			others = append(others, size)
		}
	}
	divisor := g.Cell(graph.Max, g.Size(g.Product(others...)), g.Int(1))
	shape[open] = b.AssumeSize(g.Cell(graph.Quotient, g.Size(g.Product(left...)), divisor))
	return b.Reshape(x, shape...)
}

// Axes returns the axes of x, counted from 0, that some constants name, counted from 1.
func (b *Builder) Axes(x Value, list []Value) []int {
	axes := make([]int, len(list))
	for i, v := range list {
		if v = b.whole(v); !v.IsConst() || v.Elem() != tensor.Int {
			b.Fail("in %s, an axis must be a whole number that is known at compile time", b.Subject())
		}
		switch axes[i] = v.Node.Value.Int() - 1; {
		case axes[i] < 0 || axes[i] >= x.Rank():
			b.Fail("%s has the axes 1 to %d, and no axis %d", b.Tensor(x).String(), x.Rank(), v.Node.Value.Int())
		case slices.Contains(axes[:i], axes[i]):
			b.Fail("%s is given axis %d twice", b.Subject(), axes[i]+1)
		}
	}
	return axes
}

// Permute returns x with its axes in the order of the list.
func (b *Builder) Permute(x Value, list []Value) Value {
	if x = b.Tensor(x); len(list) != x.Rank() {
		b.Fail("%s needs all %d axes of %s, not %d", b.Subject(), x.Rank(), x.String(), len(list))
	}
	return x.With(b.Graph.Permute(x.Node, b.Axes(x, list)...))
}

// ReduceAxes returns a reduction of x along the axes in the list, which stay with the size 1.
func (b *Builder) ReduceAxes(op graph.Op, x Value, list []Value) Value {
	x = b.accumulated(op, b.Matrix(x))
	return x.With(b.Graph.ReduceAxes(op, x.Node, b.Axes(x, list)...))
}

// Extent returns the product of the sizes of the axes in the list.
func (b *Builder) Extent(x Value, list []Value) Value {
	return Value{Node: b.Graph.Size(b.Graph.Product(graph.Permuted(b.Tensor(x).Shape(), b.Axes(x, list))...))}
}

// Unstacked returns the rows of all the matrices of a tensor as one matrix, and any other value as it is.
func (b *Builder) Unstacked(x Value) Value { return x.With(b.Graph.Flatten(x.Node)) }

// Restacked undoes [Builder.Unstacked] for a matrix that has a row for each row of like.
func (b *Builder) Restacked(rows, like Value) Value {
	if !like.Node.Type.IsBatched() {
		return rows
	}
	return b.Reshape(rows, append(slices.Clone(like.Shape()[:like.Rank()-1]), rows.Cols())...)
}
