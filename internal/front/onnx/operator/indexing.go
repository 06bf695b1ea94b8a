package operator

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// indexing picks cells by their positions.
var indexing = []row{
	{"Slice", 1, "data:T starts:L@10- ends:L@10- axes?:L@10- steps?:L@10-", "starts!@-9 ends!@-9 axes@-9", slice},
	{"Gather", 1, "data:T indices:L", "axis", func(c *Call) array {
		axis := c.intAttr("axis", 0)
		return c.in(0).Take(axis, c.in(1).Indices(c.in(0).Dim(axis)))
	}},
	{"GatherElements", 11, "data:T indices:L", "axis", func(c *Call) array {
		return c.in(0).TakeFlat(c.in(0).FlatIndices(c.intAttr("axis", 0), c.in(1)))
	}},
	{"GatherND", 11, "data:T indices:L", "batch_dims@12-", func(c *Call) array {
		rows, axes := c.rowIndices(c.in(0), c.in(1), c.intAttr("batch_dims", 0))
		return c.in(0).Merge(0, axes).Take(0, rows)
	}},
	{"Pad", 2, "data:T pads:L@11- constant_value?:T@11- axes?:L@18-", "mode pads!@-10 value@-10", pad},
	{"CenterCropPad", 18, "input_data:T shape:L", "axes", centerCropPad},
	{"Trilu", 14, "input:T k?:L", "upper", trilu},
	{"ReverseSequence", 10, "input:T sequence_lens:L", "batch_axis time_axis", func(c *Call) array {
		return reverseSequences(c.in(0), c.in(1), c.intAttr("batch_axis", 1), c.intAttr("time_axis", 0))
	}},
}

func slice(c *Call) array {
	x, starts, ends, strides := c.in(0), c.list("starts", 1), c.list("ends", 2), c.list("steps", 4)
	axes := c.axesOf(c.list("axes", 3), x.Rank(), len(starts))
	if strides == nil {
		strides = slices.Repeat(c.Ints(1), len(starts))
	}
	for axis, size := range x.Shape() {
		step := axes.pick("steps", strides, axis, 1)
		c.Require(step.Equal(0).Not(), "a step is 0")
		back := step.Less(0).Choose(1, 0)
		start := clampIndex(axes.pick("starts", starts, axis, 0), size, c.Int(0), size.Sub(back))
		end := clampIndex(axes.pick("ends", ends, axis, size), size, back.Neg(), size.Sub(back))
		length := steps(start, end, step)
		x = x.Strided(axis, start.Max(0), length, step)
	}
	return x
}

// clampIndex counts a negative index back from the end of an axis, and holds it between two bounds.
func clampIndex(index, size, low, high integer) integer {
	if index.AtMost(-math.MaxInt).IsTrue() {
		return low.Min(high)
	}
	return index.Less(0).Choose(index.Add(size).Max(low), index).Min(high)
}

// rowIndices takes indices whose last axis lists a position on the first axes of x after the batch. It returns them as
// one index into those axes and the batch's together, and the number of all those axes.
func (c *Call) rowIndices(x, indices array, batch int) (rows array, axes int) {
	indices.RequireRank("the indices", 1, graph.MaxRank)
	depth, known := indices.Dim(-1).Const()
	if !known || batch < 0 || batch >= indices.Rank() || depth > x.Rank()-batch {
		c.Fail("the last axis of the indices %v must be known, and select among the axes of %v after %v batch axes", indices, x, batch)
	}
	indices = indices.Conform("the indices", x.Shape()[:batch], indices.Shape()[batch:])
	shape := indices.Shape()[:indices.Rank()-1]
	rows = c.Scalar(tensor.Int64, 0)
	for axis, size := range x.Shape()[:batch+depth] {
		if rows = rows.Mul(size); axis < batch {
			rows = rows.Add(c.Iota(tensor.Int64, size).Along(axis, len(shape)))
		} else {
			rows = rows.Add(indices.At(-1, axis-batch).Indices(size))
		}
	}
	return rows.BroadcastTo(shape), batch + depth
}

// zero returns what pads x by default.
func (c *Call) zero(x array) array {
	if x.Elem() == tensor.String {
		return c.Const(tensor.Scalar(""))
	}
	return x.Like(0)
}

func pad(c *Call) array {
	x, pads, mode := c.in(0), c.list("pads", 1), c.choice("mode", "constant", "reflect", "edge", "wrap")
	axes, fill := c.axesOf(c.list("axes", 3), x.Rank(), x.Rank()), c.zero(x)
	c.Require(c.Bool(len(pads) == 2*len(axes.axes)), "pads must have %v values, not %v", 2*len(axes.axes), len(pads))
	if c.has("value") {
		fill = x.Like(c.floatAttr("value", 0))
	} else if value := c.in(2); value.Exists() && !value.Count().Is(0) {
		fill = value.Item("constant_value")
	}
	for axis := range x.Rank() {
		before, after := axes.pick("pads", pads[:len(pads)/2], axis, 0), axes.pick("pads", pads[len(pads)/2:], axis, 0)
		if mode == "constant" {
			x = x.Pad(axis, before, after, fill)
		} else {
			x = c.extend(x.Crop(axis, before.Neg().Max(0), after.Neg().Max(0)), axis, before.Max(0), after.Max(0), mode)
		}
	}
	return x
}

// extend pads an axis with its own cells.
func (c *Call) extend(x array, axis int, before, after integer, mode string) array {
	if before.Is(0) && after.Is(0) {
		return x
	}
	size := x.Dim(axis)
	c.Require(size.AtLeast(1).Or(before.Add(after).Equal(0)), "axis %v of %v has no cells to pad with", axis, x)
	index := c.Iota(tensor.Int64, size.Add(before).Add(after)).Sub(before)
	switch period := size.Mul(2).Sub(2).Max(1); mode {
	case "edge":
		index = index.Clamp(0, size.Sub(1))
	case "wrap":
		index = index.Rem(size.Max(1)).Add(size).Rem(size.Max(1))
	default:
		index = index.Abs().Rem(period)
		index = index.Min(index.Neg().Add(period))
	}
	return x.Take(axis, index)
}

func centerCropPad(c *Call) array {
	x, shape := c.in(0), c.in(1).Ints("the shape")
	axes := c.axesOf(c.list("axes", 2), x.Rank(), x.Rank())
	for axis, size := range x.Shape() {
		extra := axes.pick("the shape", shape, axis, size).Sub(size)
		x = x.Pad(axis, extra.Div(2), extra.Sub(extra.Div(2)), c.zero(x))
	}
	return x
}

func trilu(c *Call) array {
	x, k := c.in(0), c.Int(0)
	if x.RequireRank("the input", 2, graph.MaxRank); c.in(1).Exists() {
		k = c.in(1).Int("k")
	}
	if c.intAttr("upper", 1) != 0 {
		return diagonals(x).AtLeast(k).Where(x, c.zero(x))
	}
	return diagonals(x).AtMost(k).Where(x, c.zero(x))
}

// reverseSequences reverses the first few steps in time of each index of the batch. Those are the first two axes.
func reverseSequences(x, lengths array, batch, time int) array {
	b := x.Builder()
	x.RequireRank("the input", 2, graph.MaxRank)
	b.Require(b.Bool(batch+time == 1 && batch*time == 0), "the axes of the batch and of time must be 0 and 1")
	lengths = lengths.Conform("sequence_lens", x.Dim(batch)).Cast(tensor.Int64).Along(batch, 2)
	b.Require(lengths.AtLeast(0).And(lengths.AtMost(x.Dim(time))).All(), "a sequence's length is not from 0 to %v", x.Dim(time))
	var index [2]array
	for axis := range index {
		index[axis] = b.Iota(tensor.Int64, x.Dim(axis)).Along(axis, 2)
	}
	index[time] = index[time].Less(lengths).Where(lengths.Sub(1).Sub(index[time]), index[time])
	return x.Merge(0, 2).Take(0, index[0].Mul(x.Dim(1)).Add(index[1]))
}
