package graph

import (
	"iter"
	"slices"
	"unique"

	"github.com/opcc/opcc/tensor"
)

// MaxRank is the most axes that a type has.
const MaxRank = 8

// Type is an element type with a shape. A tensor is a stack of matrices: Rows and Cols are its last two axes, and
// Batch is those before them. Its cells are dense and row-major. Types are equal exactly when they are ==.
type Type struct {
	Elem       tensor.Type
	Rows, Cols Size
	Batch      Batch
}

// Scalar returns the type of a scalar.
func Scalar(elem tensor.Type) Type { return Type{Elem: elem, Rows: One, Cols: One} }

// Shaped returns the type that has the sizes of all axes. One size is a column, and none a scalar.
func Shaped(elem tensor.Type, sizes ...Size) Type {
	switch rank := len(sizes); rank {
	case 0:
		return Scalar(elem)
	case 1:
		return Type{Elem: elem, Rows: sizes[0], Cols: One}
	default:
		return Type{Elem: elem, Rows: sizes[rank-2], Cols: sizes[rank-1], Batch: BatchOf(sizes[:rank-2]...)}
	}
}

// TypeOf returns the type of a constant.
func TypeOf(v tensor.Tensor) Type {
	if v.Rank() <= 2 {
		return Type{Elem: v.Type(), Rows: Size{N: v.Rows()}, Cols: Size{N: v.Cols()}}
	}
	sizes := make([]Size, v.Rank())
	for axis := range sizes {
		sizes[axis].N = v.Dim(axis)
	}
	return Shaped(v.Type(), sizes...)
}

// IsScalar reports whether t is a matrix whose two sizes are known to be 1.
func (t Type) IsScalar() bool { return t.Rows == One && t.Cols == One && !t.IsBatched() }

// IsBatched reports whether t has more than two axes.
func (t Type) IsBatched() bool { return t.Batch != Batch{} }

// IsFloat reports whether the elements are f32 or f64.
func (t Type) IsFloat() bool { return t.Elem == tensor.Float32 || t.Elem == tensor.Float64 }

// Rank returns the number of axes, which is at least 2.
func (t Type) Rank() int { return t.Batch.Len() + 2 }

// Shape returns the sizes of all axes, in a new slice.
func (t Type) Shape() []Size { return append(t.Batch.Sizes(), t.Rows, t.Cols) }

// Sizes yields each axis with its size.
func (t Type) Sizes() iter.Seq2[int, Size] {
	return func(yield func(int, Size) bool) {
		batch := t.Batch.Sizes()
		for axis, s := range batch {
			if !yield(axis, s) {
				return
			}
		}
		_ = yield(len(batch), t.Rows) && yield(len(batch)+1, t.Cols)
	}
}

// IsKnown reports whether all sizes are constants.
func (t Type) IsKnown() bool {
	return t.Rows.Known() && t.Cols.Known() && !slices.ContainsFunc(t.Batch.Sizes(), func(s Size) bool { return !s.Known() })
}

// SameShape reports whether two types differ at most in their element types.
func (t Type) SameShape(u Type) bool { return t.WithElem(u.Elem) == u }

// WithElem returns the type of the same shape with other elements.
func (t Type) WithElem(elem tensor.Type) Type {
	t.Elem = elem
	return t
}

// WithMatrix returns the type of the same stack of matrices of another shape.
func (t Type) WithMatrix(rows, cols Size) Type {
	t.Rows, t.Cols = rows, cols
	return t
}

// WithSize returns the type that has another size on one axis.
func (t Type) WithSize(axis int, s Size) Type {
	shape := t.Shape()
	shape[axis] = s
	return Shaped(t.Elem, shape...)
}

// MapSizes returns the type that has what f makes of each size.
func (t Type) MapSizes(f func(Size) Size) Type {
	batch := t.Batch.Sizes()
	for axis, s := range batch {
		batch[axis] = f(s)
	}
	return Type{Elem: t.Elem, Batch: BatchOf(batch...), Rows: f(t.Rows), Cols: f(t.Cols)}
}

// Aligned returns the sizes of the last rank axes, as broadcasting sees them: an axis that t lacks has the size One.
func (t Type) Aligned(rank int) []Size {
	shape := append(slices.Repeat([]Size{One}, max(rank-t.Rank(), 0)), t.Shape()...)
	return shape[len(shape)-rank:]
}

// Batch is an interned list of sizes. The zero Batch is the empty one.
type Batch struct{ handle unique.Handle[sizeList] }

type sizeList struct {
	sizes [MaxRank - 2]Size
	count int
}

// BatchOf returns the list of the sizes.
func BatchOf(sizes ...Size) Batch {
	if len(sizes) == 0 {
		return Batch{}
	}
	list := sizeList{count: len(sizes)}
	copy(list.sizes[:len(sizes)], sizes)
	return Batch{unique.Make(list)}
}

// Len returns the number of sizes.
func (b Batch) Len() int {
	if b == (Batch{}) {
		return 0
	}
	return b.handle.Value().count
}

// Sizes returns the sizes in a new slice.
func (b Batch) Sizes() []Size {
	if b == (Batch{}) {
		return nil
	}
	list := b.handle.Value()
	return list.sizes[:list.count]
}

// Broadcast returns the batch that b and c broadcast to. Each pair of their sizes, from the last, is equal or has a One.
func (b Batch) Broadcast(c Batch) Batch {
	if b == c || c == (Batch{}) {
		return b
	}
	long, short := b.Sizes(), c.Sizes()
	if len(long) < len(short) {
		long, short = short, long
	}
	for i, s := range short {
		if s != One {
			long[len(long)-len(short)+i] = s
		}
	}
	return BatchOf(long...)
}

// Trimmed returns b without the ones that it starts with.
func (b Batch) Trimmed() Batch {
	sizes := b.Sizes()
	for len(sizes) > 0 && sizes[0] == One {
		sizes = sizes[1:]
	}
	return BatchOf(sizes...)
}

// Size is the length of an axis. Two sizes are known to agree exactly when they are ==.
type Size struct {
	Node *Node // an integer scalar that is not a Const, or nil
	N    int   // the size, when Node is nil
}

// One is the size that broadcasts.
var One = Size{N: 1}

// Known reports whether the size is a constant.
func (s Size) Known() bool { return s.Node == nil }

// SizeOf returns the value of an integer scalar as a size.
func SizeOf(n *Node) Size {
	if n.Op == Const {
		return Size{N: n.Value.Int()}
	}
	return Size{Node: n}
}
