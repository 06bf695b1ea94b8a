package operator

import (
	"slices"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// shapes give the same cells in another arrangement.
var shapes = []row{
	{"Identity", 1, "input:V", "", func(c *Call) array { return c.give(0, c.value(0)) }},
	{"Shape", 1, "data:T", "start@15- end@15-", shapeOf},
	{"Size", 1, "data:T", "", func(c *Call) array { return c.Scalar(tensor.Int64, c.in(0).Count()) }},
	{"Reshape", 5, "data:T shape:L", "allowzero@14-", reshape},
	{"Flatten", 1, "input:T", "axis", func(c *Call) array {
		x, axis := c.in(0), c.boundary(c.in(0), c.intAttr("axis", 1))
		return x.Reshape(c.Product(x.Shape()[:axis]...), c.Product(x.Shape()[axis:]...))
	}},
	{"Squeeze", 1, "data:T axes?:L@13-", "axes@-12", squeeze},
	{"Unsqueeze", 1, "data:T axes:L@13-", "axes!@-12", func(c *Call) array {
		axes := c.list("axes", 1)
		c.Require(c.Bool(len(axes) <= graph.MaxRank), "a tensor has at most %v axes", graph.MaxRank)
		return c.axesOf(axes, c.in(0).Rank()+len(axes), 0).unsqueeze(c.in(0))
	}},
	{"Transpose", 1, "data:T", "perm", func(c *Call) array {
		axes := c.intsAttr("perm")
		if len(axes) == 0 {
			axes = c.in(0).AxesFrom(0)
			slices.Reverse(axes)
		}
		return c.in(0).Transpose(axes...)
	}},
	{"Expand", 8, "input:T shape:L", "", func(c *Call) array {
		shape := c.in(1).Ints("the shape")
		c.Full(tensor.Bool, 0, shape) // checks it
		return expand(c.in(0), shape)
	}},
	{"Tile", 6, "input:T repeats:L", "", func(c *Call) array {
		x := c.in(0)
		for axis, times := range c.in(1).Conform("repeats", x.Rank()).Ints("repeats") {
			x = x.Tile(axis, times)
		}
		return x
	}},
	{"Concat", 4, "inputs...:T", "axis!", concat},
	{"Split", 2, "input:T split?:L@13-", "axis split@-12 num_outputs@18-", split},
	{"DepthToSpace", 1, "input:T", "blocksize! mode@11-", depthToSpace},
	{"SpaceToDepth", 1, "input:T", "blocksize!", spaceToDepth},
}

func shapeOf(c *Call) array {
	shape := c.in(0).Shape()
	bound := func(name string, otherwise int) int {
		axis := c.intAttr(name, otherwise)
		if axis < 0 {
			axis += len(shape)
		}
		return min(max(axis, 0), len(shape))
	}
	start := bound("start", 0)
	return c.Vector(shape[start:max(start, bound("end", len(shape)))])
}

func reshape(c *Call) array {
	x, given := c.in(0), c.in(1).Ints("the shape")
	if len(given) > graph.MaxRank {
		c.FailWith(status.Unimplemented, "a tensor has at most %v axes, not %v", graph.MaxRank, len(given))
	}
	shape, open := slices.Clone(given), c.Int(0)
	for axis, size := range given {
		switch {
		case c.flag("allowzero"):
		case axis >= x.Rank():
			c.Require(c.Bool(!size.Is(0)), "the 0 in %v has no size of %v to copy", given, x)
		case !size.AtLeast(0).IsTrue() || size.Is(0):
			// A 0 copies the size of x. A size that was computed from a shape skips this case, so that it stays symbolic.
			size = size.Equal(0).Choose(x.Dim(axis), size)
		}
		shape[axis], open = size.Equal(-1).Choose(1, size), open.Add(size.Equal(-1).Choose(1, 0))
	}
	c.Require(open.AtMost(1), "the shape %v has more than one -1", given)
	if !open.Is(0) {
		inferred := x.InferSize(shape)
		for axis, size := range given {
			shape[axis] = size.Equal(-1).Choose(inferred, shape[axis])
		}
	}
	return x.Reshape(shape)
}

func squeeze(c *Call) array {
	x, axes := c.in(0), c.list("axes", 1)
	if len(axes) > 0 {
		return c.axesOf(axes, x.Rank(), 0).squeeze(x)
	}
	var ones []int
	for axis, size := range x.Shape() {
		if size.Equal(1).IsTrue() {
			ones = append(ones, axis)
		} else {
			c.Require(size.Equal(1).Not(), "the rank would depend on axis %v of %v, which is 1 at run time: give the axes, or fix that size", axis, x)
		}
	}
	return x.Squeeze(ones...)
}

// expand broadcasts x and a shape with each other.
func expand(x array, shape []integer) array {
	b := x.Builder()
	joined := b.BroadcastShapes(x.Shape(), shape)
	for i, size := range shape {
		b.Require(size.Equal(1).Or(size.Equal(joined[len(joined)-len(shape)+i])), "%v cannot be expanded to %v", x, shape)
	}
	return x.BroadcastTo(joined)
}

// concat leaves out a vector of no cells beside tensors of a higher rank, which is how PyTorch starts a cache.
func concat(c *Call) array {
	parts := c.arrays(c.Inputs)
	if slices.ContainsFunc(parts, func(x array) bool { return x.Rank() > 1 }) {
		parts = slices.DeleteFunc(parts, func(x array) bool { return x.Rank() == 1 && x.Dim(0).Is(0) })
	}
	return ndarray.Concat(c.intAttr("axis", 0), parts...)
}

func split(c *Call) array {
	x, axis, count := c.in(0), c.intAttr("axis", 0), len(c.Wanted)
	lengths, size := c.list("split", 1), x.Dim(axis)
	c.Require(c.Bool(count > 0 && c.intAttr("num_outputs", count) == count && (len(lengths) == 0 || len(lengths) == count)),
		"it has %v outputs, but is told to make another number of parts", count)
	first := c.Int(0)
	for i := range count {
		var length integer
		switch {
		case len(lengths) > 0:
			length = lengths[i]
		case c.Version < 18:
			length = size.Div(count)
		case i < count-1:
			length = size.CeilDiv(count).Mul(i + 1).Min(size).Sub(first)
		default:
			length = size.Sub(first)
		}
		c.Output(i, x.Slice(axis, first, length))
		first = first.Add(length)
	}
	c.Agree(first, size, "the parts have %v indices, but axis %v of %v has %v", first, axis, x, size)
	return array{}
}

func depthToSpace(c *Call) array {
	x, block := c.in(0), c.Int(c.countAttr("blocksize", 0))
	x.RequireRank("the input", 4, 4)
	channels := x.Dim(1).Div(block.Mul(block))
	if c.choice("mode", "DCR", "CRD") == "DCR" {
		x = x.Unflatten(1, block, block, channels).Transpose(0, 3, 4, 1, 5, 2)
	} else {
		x = x.Unflatten(1, channels, block, block).Transpose(0, 1, 4, 2, 5, 3)
	}
	return x.Merge(4, 6).Merge(2, 4)
}

func spaceToDepth(c *Call) array {
	x, block := c.in(0), c.countAttr("blocksize", 0)
	x.RequireRank("the input", 4, 4)
	return x.Unflatten(3, x.Dim(3).Div(block), block).Unflatten(2, x.Dim(2).Div(block), block).Transpose(0, 3, 5, 1, 2, 4).Merge(1, 4)
}
