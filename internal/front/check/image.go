package check

import (
	"slices"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// imageIntrinsic evaluates a primitive on images. The geometry of a window comes as input_shape, its size, stride,
// padding and dilation. A shape may be absent, if a tensor has it.
func (c *checker) imageIntrinsic(op graph.Op, x *syntax.Call) infer.Value {
	a := make([]value, len(x.Args))
	for i, arg := range x.Args {
		if name, ok := arg.Value.(*syntax.Ident); !ok || c.scope.vars[name.Name].errMsg == "" {
			a[i] = c.expr(arg.Value)
		}
	}
	switch op {
	case graph.Pad, graph.Crop: // X, input_shape, padding, and for Pad the fill
		m := c.matrices(a[0])
		p := c.padding(m[0], op == graph.Pad, a[1], a[2])
		if op == graph.Crop {
			return c.Crop(m[0], p)
		}
		return c.Pad(m[0], a[3].Value, p)
	case graph.Pool, graph.PoolGrad: // the reduction, the fill, the geometry, X, and for PoolGrad the gradient
		reducer, m := primitives[c.text(a[0].Value)], c.matrices(a[7:]...)
		p := c.padding(m[0], true, a[2], a[5])
		w := c.window(p, c.integers(a[3], "pool_size", p.Axes, 1), a[4], a[6])
		if op == graph.Pool {
			return c.Pool(reducer, m[0], a[1].Value, p, w)
		}
		return c.PoolGrad(reducer, m[0], m[1], a[1].Value, p, w)
	}
	m := c.matrices(a[0], a[1]) // and then the geometry, and groups
	p := c.padding(m[0], op != graph.ConvGradInput, a[2], a[5])
	filter := c.integers(c.shapeList(a[3], "filter_shape", m[1], op != graph.ConvGradFilter), "filter_shape", 2+p.Axes, 1)
	w := c.window(p, filter[2:], a[4], a[6])
	w.Groups = c.Groups(c.integer(a[7], "groups", 1), p.Channels, filter[0], filter[1])
	return c.Convolve(op, m[0], m[1], graph.SizeOf(filter[0]), p, w)
}

func (c *checker) matrices(values ...value) []infer.Value {
	matrices, _ := c.PromoteMatrices(c.operands(values...)...)
	return matrices
}

// poolArea returns the cells in a window of pool_size.
func (c *checker) poolArea(list value) infer.Value {
	axes := min(max(len(list.items), 1), len(graph.Spatial{}))
	return infer.Value{Node: c.b.Volume(c.spatial(c.integers(list, "pool_size", axes, 1), 1)), Untyped: true}
}

// shapeList returns an argument that lists a shape. If it is absent, and x has that shape, it lists the sizes of x.
func (c *checker) shapeList(list value, name string, x infer.Value, hasShape bool) value {
	switch {
	case list.Node != nil:
		return list
	case !hasShape:
		c.Fail("%s needs the argument %s", c.Subject(), name)
	case x.Rank() < 3 || x.Rank() > 5:
		c.Fail("%s needs the argument %s, or else a tensor of 3 to 5 axes in place of %s", c.Subject(), name, x)
	}
	for _, size := range x.Shape() {
		list.items = append(list.items, plainValue(infer.Value{Node: c.b.Size(size)}))
	}
	return list
}

func (c *checker) integer(v value, name string, least int) *graph.Node {
	c.RequireNumbers(v.Value)
	n := c.b.Convert(c.Scalar(v.Value, name).Node, tensor.Int)
	c.RequireAtLeast(n, least, name)
	return n
}

// integers returns the items of a list. None may be less than least.
func (c *checker) integers(list value, name string, length, least int) (nodes []*graph.Node) {
	if len(list.items) != length {
		c.Fail("%s needs %s as a list of %d numbers in square brackets", c.Subject(), name, length)
	}
	for _, item := range list.items {
		nodes = append(nodes, c.integer(item, "each number of "+name, least))
	}
	return nodes
}

// spatial returns the numbers of the last axes, with a constant for the axes before them.
func (c *checker) spatial(numbers []*graph.Node, absent int) graph.Spatial {
	s := c.b.Uniform(absent)
	copy(s[len(s)-len(numbers):], numbers)
	return s
}

// perAxis returns a list with a number for each spatial axis, or one number that serves for all.
func (c *checker) perAxis(v value, name string, axes, least int) graph.Spatial {
	if v.items == nil {
		return c.spatial(slices.Repeat([]*graph.Node{c.integer(v, name, least)}, axes), least)
	}
	return c.spatial(c.integers(v, name, axes, least), least)
}

func (c *checker) padding(images infer.Value, hasShape bool, inputShape, padding value) infer.Images {
	list := c.shapeList(inputShape, "input_shape", images, hasShape)
	axes := len(list.items) - 2
	if axes < 1 || axes > len(graph.Spatial{}) {
		c.Fail("%s needs input_shape as a list of 3 to 5 numbers in square brackets", c.Subject())
	}
	s := c.integers(value{items: list.items[1:]}, "input_shape", 1+axes, 1)
	p := graph.Padding{Image: graph.Image{Channels: s[0], Sizes: c.spatial(s[1:], 1)}}
	before, after := padding, padding
	if len(padding.items) == 2*axes {
		before.items, after.items = padding.items[:axes], padding.items[axes:]
	}
	p.Before, p.After = c.perAxis(before, "padding", axes, 0), c.perAxis(after, "padding", axes, 0)
	c.Agree(images.Shape()[0], c.Size(list.items[0].Value), infer.Messagef("input_shape must start with the number of rows of %s", images))
	return infer.Images{Padding: p, Axes: axes}
}

func (c *checker) window(p infer.Images, taps []*graph.Node, stride, dilation value) graph.Window {
	return c.Window(p, c.spatial(taps, 1), c.perAxis(stride, "stride", p.Axes, 1), c.perAxis(dilation, "dilation", p.Axes, 1))
}
