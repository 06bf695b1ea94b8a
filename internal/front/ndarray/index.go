package ndarray

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Slice returns length indices of an axis, from first on. Each is an Int or an int.
func (x Array) Slice(axis int, first, length any) Array {
	b, start, count := x.b, x.b.Int(first), x.b.Int(length)
	b.Require(start.AtLeast(0).And(count.AtLeast(0)).And(start.Add(count).AtMost(x.Dim(axis))),
		"axis %v of %v has no %v indices from %v on", axis, x, count, start)
	axis = x.Axis(axis)
	return x.with(b.g.SliceAxis(x.node, axis, start.node, count.size()), replaced(x.Shape(), axis, count))
}

// At returns one index of an axis, without that axis.
func (x Array) At(axis int, index any) Array { return x.Slice(axis, index, 1).Squeeze(axis) }

// Strided is [Array.Slice] with a step between the indices, which may be negative.
func (x Array) Strided(axis int, first, length, step any) Array {
	b, start, count, by := x.b, x.b.Int(first), x.b.Int(length), x.b.Int(step)
	if by.Is(1) || count.Is(1) {
		return x.Slice(axis, start, count)
	}
	axis = x.Axis(axis)
	if groups, exact := x.Dim(axis).ExactDiv(by); exact && x.rank < graph.MaxRank && by.AtLeast(2).And(start.AtLeast(0)).And(start.Less(by)).IsTrue() {
		return x.Unflatten(axis, groups, by).At(axis+1, start).Slice(axis, 0, count) // a view
	}
	return x.Take(axis, b.Iota(tensor.Int64, count).Mul(by).Add(start))
}

// Flip reverses an axis.
func (x Array) Flip(axis int) Array { return x.Strided(axis, x.Dim(axis).Sub(1), x.Dim(axis), -1) }

// Split divides an axis into equal parts.
func (x Array) Split(axis, count int) []Array {
	each := x.Dim(axis).Div(count)
	x.b.Agree(each.Mul(count), x.Dim(axis), "axis %v of %v does not divide into %v parts", axis, x, count)
	parts := make([]Array, count)
	for i := range parts {
		parts[i] = x.Slice(axis, each.Mul(i), each)
	}
	return parts
}

// Take returns the indices of an axis that an array of integers lists, whose axes take the place of that one. An index
// outside the axis is an error: for one that the user gives, [Array.Indices] says it better.
func (x Array) Take(axis int, indices Array) Array {
	axis = x.Axis(axis)
	g, shape := x.b.g, slices.Replace(x.Shape(), axis, axis+1, indices.Shape()...)
	if indices.Count().Is(1) {
		return x.with(x.Slice(axis, indices.Int("an index"), 1).node, shape)
	}
	list := indices.Cast(tensor.Int64).Add(1).Flat()
	return x.with(g.GatherAxis(x.node, axis, g.Convert(list.node, tensor.Int)), shape)
}

// Indices checks that integers index an axis of a size, and returns them as i64, with the negative ones counted back
// from its end.
func (x Array) Indices(size Int) Array {
	const format = "the index %v is outside an axis of size %v"
	if x = x.Cast(tensor.Int64); x.Count().Is(1) {
		index := x.Int("an index")
		x.b.Require(index.AtLeast(size.Neg()).And(index.Less(size)), format, index, size)
		return x.b.Scalar(tensor.Int64, index.Less(0).Choose(index.Add(size), index)).Reshape(x.Shape())
	}
	least, greatest := x.bounds()
	x.b.Require(least.AtLeast(size.Neg()), format, least, size)
	x.b.Require(greatest.Less(size), format, greatest, size)
	if least.AtLeast(0).IsTrue() {
		return x
	}
	return x.Less(0).Where(x.Add(size), x)
}

// bounds returns the least and the greatest of some i64 cells.
func (x Array) bounds() (least, greatest Int) {
	if t, known := x.Constant(); known && t.Rows() > 0 {
		cells := tensor.Cells[int64](t)
		return x.b.Int(tensor.Scalar(slices.Min(cells)).Int()), x.b.Int(tensor.Scalar(slices.Max(cells)).Int())
	}
	return x.Flat().Reduce(graph.ReduceMin, 0).Int("an index"), x.Flat().Reduce(graph.ReduceMax, 0).Int("an index")
}

// TakeFlat returns the cells of x at indices that count through all of them, in the shape of the indices.
func (x Array) TakeFlat(indices Array) Array { return x.Flat().Take(0, indices) }

// FlatIndices returns what [Array.TakeFlat] needs to read x along one axis: for each of the indices, which have the
// rank of x, the cell that has that index on the axis, and the same position on the others.
func (x Array) FlatIndices(axis int, indices Array) Array {
	indices.RequireRank("the indices", x.rank, x.rank)
	flat := x.b.Scalar(tensor.Int64, 0)
	for i, size := range x.Shape() {
		along := indices.Positions(tensor.Int64, i)
		if i == x.Axis(axis) {
			along = indices.Indices(size)
		} else {
			x.b.Require(indices.Dim(i).AtMost(size), "the indices %v are larger than %v on axis %v", indices, x, i)
		}
		flat = flat.Mul(size).Add(along)
	}
	return flat
}

// Pad adds cells of one value, an operand as for [Array.Like], before and after an axis. A negative count takes cells
// away.
func (x Array) Pad(axis int, before, after, fill any) Array {
	b := x.b
	x = x.Crop(axis, b.Int(before).Neg().Max(0), b.Int(after).Neg().Max(0))
	margin := func(count any) Array {
		return x.Like(fill).BroadcastTo(replaced(x.Shape(), x.Axis(axis), b.Int(count).Max(0)))
	}
	return Concat(axis, margin(before), x, margin(after))
}

// Crop takes cells away before and after an axis.
func (x Array) Crop(axis int, before, after any) Array {
	return x.Slice(axis, before, x.Dim(axis).Sub(before).Sub(after))
}

// Update returns x with y, of the same rank, in place of the part that starts at the given indices.
func (x Array) Update(y Array, first ...any) Array {
	y.RequireRank("the update", x.rank, x.rank)
	starts := []*graph.Node{x.b.g.Int(0), x.b.g.Int(0)}[min(x.rank, 2):]
	for axis, start := range slices.Backward(x.b.Ints(first...)) {
		x.b.Require(start.AtLeast(0).And(start.Add(y.Dim(axis)).AtMost(x.Dim(axis))), "%v does not fit axis %v of %v from %v on", y, axis, x, start)
		starts = slices.Insert(starts, 0, start.node)
	}
	return x.with(x.b.g.UpdateAxes(x.Node(), x.Like(y).Node(), starts), x.Shape())
}
