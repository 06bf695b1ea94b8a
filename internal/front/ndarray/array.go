package ndarray

import (
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// MaxCells bounds the product of an array's sizes, leaving out those that are 0 or not known.
const MaxCells = 1 << 48

// Array is a tensor of an exact rank. The zero Array stands for one that is absent.
//
// Its node has the type that [Stored] gives, except that a 16-bit float stays an f32 from one computation to the next.
type Array struct {
	b    *Builder
	node *graph.Node
	elem tensor.Type
	rank int
}

// Stored returns the type that holds cells of the type t in the graph: see [graph.Decl].
func Stored(t tensor.Type) tensor.Type {
	if t == tensor.String {
		return tensor.Int32
	}
	return elem.Unpacked(t)
}

// Wrap returns a node as an array of elements t. At rank 1 the node is a column, and at rank 0 a scalar.
func (b *Builder) Wrap(n *graph.Node, t tensor.Type, rank int) Array {
	cells := 1.0
	for _, size := range n.Type.Sizes() {
		if cells *= float64(max(size.N, 1)); !size.Known() {
			b.Size(size.Node)
		}
	}
	x := Array{b, n, t, rank}
	if cells > MaxCells {
		b.FailWith(status.OutOfMemory, "%v is past the limit of 2^48 cells", x)
	}
	return x
}

// with returns an array of the same elements as x that holds a node under a shape, which has as many cells.
func (x Array) with(n *graph.Node, shape []Int) Array {
	x.b.requireRank(len(shape))
	return x.b.Wrap(x.b.g.Reshape(n, graphSizes(shape)...), x.elem, len(shape))
}

func (b *Builder) requireRank(rank int) {
	if rank > graph.MaxRank {
		b.FailWith(status.Unimplemented, "a tensor has at most %v axes, not %v", graph.MaxRank, rank)
	}
}

// requireShape fails unless a list is the shape of some array.
func (b *Builder) requireShape(shape []Int) {
	b.requireRank(len(shape))
	for _, size := range shape {
		b.Require(size.AtLeast(0), "the shape %v has a negative size", shape)
	}
}

// Const returns a constant of the tensor's rank. It does not copy the cells.
func (b *Builder) Const(t tensor.Tensor) Array {
	cells := t
	if t.Rank() < 2 { // at rank 0 a string is a code too
		cells = t.Reshape(t.Rows(), 1)
	}
	return b.Wrap(b.infer.Constant(cells).Node, t.Type(), t.Rank())
}

// List returns a constant of rank 1.
func List[T tensor.Cell](b *Builder, cells []T) Array {
	return b.Const(tensor.Shaped(cells, len(cells)))
}

// Scalar returns an array of rank 0 and elements t. The value is an int, a float64, an Int or a Bool.
func (b *Builder) Scalar(t tensor.Type, value any) Array {
	var n *graph.Node
	switch v := value.(type) {
	case float64:
		n = b.g.Number(tensor.Float64, v)
	case Bool:
		n = v.node
	default:
		n = b.Int(v).node
	}
	return Array{b, b.g.Convert(n, graph.Computed(Stored(t))), t, 0}
}

// Full returns an array that has one value, as for [Builder.Scalar], in every cell.
func (b *Builder) Full(t tensor.Type, value any, shape ...any) Array {
	return b.Scalar(t, value).BroadcastTo(shape...)
}

// Vector returns integers as an i64 array of rank 1.
func (b *Builder) Vector(list []Int) Array {
	if len(list) == 0 {
		return List(b, []int64{})
	}
	cells := make([]*graph.Node, len(list))
	for i, x := range list {
		cells[i] = b.g.Convert(x.node, tensor.Int64)
	}
	return b.Wrap(b.g.ConcatRows(cells...), tensor.Int64, 1)
}

// Iota returns the numbers from 0 to count-1, as an array of rank 1.
func (b *Builder) Iota(t tensor.Type, count any) Array {
	shape := b.Ints(count)
	b.requireShape(shape)
	return b.Wrap(b.g.Iota(tensor.Float64, shape[0].size()), tensor.Float64, 1).Sub(1).Cast(t)
}

// Positions returns each cell's index along an axis of x, with the size 1 on the other axes.
func (x Array) Positions(t tensor.Type, axis int) Array {
	return x.b.Iota(t, x.Dim(axis)).Along(x.Axis(axis), x.rank)
}

// Builder returns what made x.
func (x Array) Builder() *Builder { return x.b }

// Exists reports whether x is not the zero Array.
func (x Array) Exists() bool { return x.node != nil }

// Elem returns the element type.
func (x Array) Elem() tensor.Type { return x.elem }

// Rank returns the number of axes.
func (x Array) Rank() int { return x.rank }

// Axis returns an axis, which may count back from the end, as one that counts from 0. Every method that takes an axis
// does this.
func (x Array) Axis(axis int) int {
	if axis < -x.rank || axis >= x.rank {
		x.b.Fail("%v has no axis %v", x, axis)
	}
	return (axis + x.rank) % x.rank
}

// Axes is [Array.Axis] for a list, in which none may be repeated.
func (x Array) Axes(list ...int) []int {
	axes := make([]int, 0, min(len(list), x.rank))
	for _, axis := range list {
		if slices.Contains(axes, x.Axis(axis)) {
			x.b.Fail("the axis %v is given twice", axis)
		}
		axes = append(axes, x.Axis(axis))
	}
	return axes
}

// Shape returns the sizes, in a new slice.
func (x Array) Shape() []Int {
	shape := make([]Int, x.rank)
	for axis, size := range x.node.Type.Shape()[:x.rank] {
		shape[axis] = Int{x.b, x.b.g.Size(size)}
	}
	return shape
}

// Dim returns the size of an axis.
func (x Array) Dim(axis int) Int { return x.Shape()[x.Axis(axis)] }

// Count returns the number of cells.
func (x Array) Count() Int { return x.b.Product(x.Shape()...) }

// RequireRank fails unless x, which has a name for the message, has a rank between two bounds.
func (x Array) RequireRank(name string, least, most int) {
	switch {
	case least == most && x.rank != least:
		x.b.Fail("%v must have rank %v, but is %v", name, least, x)
	case x.rank < least || x.rank > most:
		x.b.Fail("%v must have a rank from %v to %v, but is %v", name, least, most, x)
	}
}

// Conform returns x, which has a name for the message, under the shape that it must have.
func (x Array) Conform(name string, sizes ...any) Array {
	const format = "%v must have the shape %v, but is %v"
	shape := x.b.Ints(sizes...)
	x.b.Require(x.b.Bool(len(shape) == x.rank), format, name, shape, x)
	for axis, size := range x.Shape() {
		x.b.Agree(size, shape[axis], format, name, shape, x)
	}
	return x.with(x.node, shape)
}

// Node returns the cells in the type that [Stored] gives, which rounds a 16-bit float.
func (x Array) Node() *graph.Node { return x.b.g.Convert(x.node, Stored(x.elem)) }

// Computed returns the cells in the type that arithmetic on them is done in.
func (x Array) Computed() *graph.Node { return x.b.g.Convert(x.node, graph.Computed(Stored(x.elem))) }

// SetName names the node for listings, unless it has a name.
func (x Array) SetName(name string) {
	if x.node.Name == "" && !x.node.IsScalarConst() {
		x.node.Name = name
	}
}

// Cast converts numbers or bools. A float rounds to the nearest, an integer from a float drops the fraction and
// saturates, and an integer from an integer wraps. Anything but 0 is true.
func (x Array) Cast(to tensor.Type) Array {
	switch {
	case x.elem == tensor.String && to != tensor.String, x.elem != tensor.String && to == tensor.String:
		x.b.Fail("%v cannot be converted to %v", x, to)
	case to == x.elem && !elem.IsHalf(to):
		return x
	case to == tensor.Int4 || to == tensor.Uint4:
		low := x.Cast(tensor.Int64).Cast(tensor.Uint8).Rem(16)
		if to == tensor.Int4 {
			low = low.Add(8).Rem(16).Cast(tensor.Int8).Sub(8)
		}
		return low.As(to)
	}
	return Array{x.b, x.b.g.Convert(x.node, to), to, x.rank}
}

// As returns the same cells as another element type that is stored alike: the codes of strings as i32, or i8 cells that
// are in range as i4. It also takes an f32 for a 16-bit float, without rounding it.
func (x Array) As(t tensor.Type) Array {
	if Stored(t) != Stored(x.elem) {
		x.node = x.b.g.Convert(x.node, graph.Computed(Stored(t)))
	}
	x.elem = t
	return x
}

// Widened returns a 16-bit float as an f32, a 4-bit integer as a byte, and any other array as it is.
func (x Array) Widened() Array {
	if x.elem == tensor.String {
		return x
	}
	return x.As(graph.Computed(Stored(x.elem)))
}
