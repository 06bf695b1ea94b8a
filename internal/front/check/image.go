package check

import (
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// imageIntrinsic evaluates a primitive on images. The geometry of a window comes as the four lists input_shape, its
// size, stride and padding.
func (c *checker) imageIntrinsic(op graph.Op, x *syntax.Call) infer.Value {
	a := make([]value, len(x.Args))
	for i, arg := range x.Args {
		a[i] = c.expr(arg.Value)
	}
	switch op {
	case graph.Pad, graph.Crop: // X, input_shape, padding, and for Pad the fill
		m := c.matrices(a[0])
		p := c.padding(m[0], a[1], a[2])
		if op == graph.Crop {
			return c.Crop(m[0], p)
		}
		return c.Pad(m[0], a[3].Value, p)
	case graph.Pool, graph.PoolGrad: // the reduction, the fill, the geometry, X, and for PoolGrad the gradient
		reducer, m := primitives[c.text(a[0].Value)], c.matrices(a[6:]...)
		p := c.padding(m[0], a[2], a[5])
		w := c.Window(p, c.integers(a[3], "pool_size", 2, 0, 1), c.integers(a[4], "stride", 2, 0, 1))
		if op == graph.Pool {
			return c.Pool(reducer, m[0], a[1].Value, p, w)
		}
		return c.PoolGrad(reducer, m[0], m[1], a[1].Value, p, w)
	}
	m := c.matrices(a[0], a[1]) // and then the geometry
	p, filter := c.padding(m[0], a[2], a[5]), c.integers(a[3], "filter_shape", 4, 0, 1)
	c.Agree(graph.SizeOf(filter[1]), graph.SizeOf(p.Channels), infer.Messagef("%s needs the same channels in input_shape and filter_shape", c.Subject()))
	return c.Convolve(op, m[0], m[1], graph.SizeOf(filter[0]), p, c.Window(p, filter[2:], c.integers(a[4], "stride", 2, 0, 1)))
}

func (c *checker) matrices(values ...value) []infer.Value {
	matrices, _ := c.PromoteMatrices(c.operands(values...)...)
	return matrices
}

// poolArea returns the cells in a window of pool_size.
func (c *checker) poolArea(list value) infer.Value {
	size := c.integers(list, "pool_size", 2, 0, 1)
	return infer.Value{Node: c.b.Cell(graph.Mul, size[0], size[1]), Untyped: true}
}

// integers returns the items of a list, after the first skipped ones. None may be less than least.
func (c *checker) integers(list value, name string, length, skipped, least int) (nodes []*graph.Node) {
	if len(list.items) != length {
		c.Fail("%s needs %s as a list of %d numbers in square brackets", c.Subject(), name, length)
	}
	for _, item := range list.items[skipped:] {
		c.RequireNumbers(item.Value)
		n := c.b.Convert(c.Scalar(item.Value, name).Node, tensor.Int)
		c.RequireAtLeast(n, least, "each number of "+name)
		nodes = append(nodes, n)
	}
	return nodes
}

func (c *checker) padding(images infer.Value, inputShape, padding value) graph.Padding {
	s, p := c.integers(inputShape, "input_shape", 4, 1, 1), c.integers(padding, "padding", 2, 0, 0)
	c.Agree(images.Rows(), c.Size(inputShape.items[0].Value), infer.Messagef("input_shape must start with the number of rows of %s", images))
	return graph.Padding{Image: graph.Image{Channels: s[0], Height: s[1], Width: s[2]}, Top: p[0], Left: p[1]}
}
