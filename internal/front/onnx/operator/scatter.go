package operator

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// scatters write cells at positions.
var scatters = []row{
	{"Scatter", 9, "data:T indices:L updates:T", "axis", scatterElements},
	{"ScatterElements", 11, "data:T indices:L updates:T", "axis reduction@16-", scatterElements},
	{"ScatterND", 11, "data:T indices:L updates:T", "reduction@16-", func(c *Call) array {
		rows, axes := c.rowIndices(c.in(0), c.in(1), 0)
		return c.scatter(c.in(0), axes, rows, c.in(2), c.reduction())
	}},
	{"TensorScatter", 24, "past_cache:T update:T write_indices?:L", "axis mode", tensorScatter},
	{"MaxUnpool", 9, "X:F I:L output_shape?:L", "kernel_shape! pads strides", maxUnpool},
	{"Col2Im", 18, "input:O image_shape:L block_shape:L", "dilations pads strides", col2Im},
}

func (c *Call) reduction() string { return c.choice("reduction", "none", "add", "mul", "min", "max") }

// scatter is the inverse of a Take from x with its first few axes merged: it puts the updates at the indices, in order.
func (c *Call) scatter(x array, axes int, indices, updates array, reduction string) array {
	if reduction != "none" {
		switch x.Elem() {
		case tensor.String:
			c.Fail("the reduction %q is not defined for strings", reduction)
		case tensor.Bool:
			reduction = map[string]string{"add": "max", "max": "max", "mul": "min", "min": "min"}[reduction]
		}
	}
	rows, width := c.Product(x.Shape()[:axes]...), c.Product(x.Shape()[axes:]...)
	updates = updates.Conform("the updates", indices.Shape(), x.Shape()[axes:]).Reshape(indices.Count(), width)
	into := x.Reshape(rows, width)
	if reduction != "none" {
		into, updates = into.Widened(), updates.Widened()
	}
	return c.Routine(graph.ScatterRows, into, indices.Flat(), updates, reduction).Result(0, into.Elem(), rows, width).Reshape(x.Shape()).As(x.Elem())
}

func scatterElements(c *Call) array {
	x := c.in(0)
	return c.scatter(x, x.Rank(), x.FlatIndices(c.intAttr("axis", 0), c.in(1)), c.in(2), c.reduction())
}

func tensorScatter(c *Call) array {
	cache, update := c.in(0), c.in(1)
	axis := cache.Axis(c.intAttr("axis", -2))
	c.Require(c.Bool(axis > 0), "the axis cannot be that of the batch")
	update.RequireRank("the update", cache.Rank(), cache.Rank())
	outer, room := cache.Shape()[:axis], cache.Dim(axis)
	c.Require(update.Dim(axis).AtMost(room), "the update %v is longer than the cache %v", update, cache)
	places := update.Positions(tensor.Int64, axis).Merge(axis, update.Rank())
	if c.in(2).Exists() {
		places = places.Add(c.in(2).Conform("write_indices", cache.Dim(0)).Cast(tensor.Int64).Along(0, axis+1))
	}
	if c.choice("mode", "linear", "circular") == "circular" {
		places = places.Rem(room.Max(1)).Add(room).Rem(room.Max(1))
	}
	c.Require(places.AtLeast(0).And(places.Less(room)).All(), "write_indices put the update %v outside the cache %v", update, cache)
	return c.scatter(cache, axis+1, c.Iota(tensor.Int64, c.Product(outer...)).Reshape(outer, 1).Mul(room).Add(places), update, "none")
}

// maxUnpool counts the indices through the output, as MaxPool counts them through its input.
func maxUnpool(c *Call) array {
	x := c.in(0)
	x.RequireRank("the images", 3, graph.MaxRank)
	shape := x.Shape()
	for i, w := range c.statedWindows(c.Ints(c.sizesAttr("kernel_shape", x.Rank()-2, 1))) {
		shape[2+i] = shape[2+i].Sub(1).Mul(w.Stride).Add(w.Taps).Sub(w.Before).Sub(w.After)
	}
	if c.in(2).Exists() {
		shape = c.in(2).Conform("output_shape", x.Rank()).Ints("output_shape")
	}
	return c.scatter(c.Full(x.Elem(), 0, shape), x.Rank(), c.in(1).Cast(tensor.Int64), x, "none")
}

// col2Im adds up a row for each pixel, which holds all channels. One more row takes the padding.
func col2Im(c *Call) array {
	x, sizes, block := c.in(0), c.in(1).Ints("image_shape"), c.in(2).Ints("block_shape")
	x.RequireRank("the input", 3, 3)
	c.Require(c.Bool(len(sizes) == len(block) && len(sizes) > 0), "the block %v does not suit the image %v", block, sizes)
	windows, pixels, taps := c.statedWindows(block), c.Product(sizes...), c.Product(block...)
	indices := c.Full(tensor.Bool, 0, 1, 1, sizes).WindowIndices(windows).Merge(0, len(sizes))
	channels := x.Dim(1).Div(taps)
	blocks := x.Conform("the input", x.Dim(0), channels.Mul(taps), indices.Dim(0)).Reshape(x.Dim(0), channels, taps, indices.Dim(0))
	sums := c.scatter(c.Full(x.Elem(), 0, pixels.Add(1), x.Dim(0), channels), 1, indices.T().Add(1), blocks.Transpose(2, 3, 0, 1), "add")
	return sums.Slice(0, 1, pixels).MoveAxis(0, 2).Reshape(x.Dim(0), channels, sizes)
}
