package check

import (
	"slices"

	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/internal/syntax"
	"github.com/opcc/opcc/tensor"
)

// rowIntrinsic evaluates the intrinsics that work on whole rows. It reports false for any other name.
// The geometry of a window comes as the four lists input_shape, its size, stride and padding.
func (c *checker) rowIntrinsic(x *syntax.Call) (value, bool) {
	names := []string{"Scan", "Conv1D", "Area", "Pad", "Crop", "Conv", "ConvGradInput", "ConvGradFilter", "Pool", "PoolGrad"}
	if !slices.Contains(names, x.Name) {
		return value{}, false
	}
	a := make([]value, len(x.Args))
	for i, arg := range x.Args {
		a[i] = c.expr(arg.Value)
	}
	switch x.Name {
	case "Scan":
		return c.scan(primitives[c.text(a[0])], a[1:]), true
	case "Conv1D":
		return c.slide(a[0], a[1]), true
	case "Area":
		size := c.integers(a[0], "pool_size", 2, 0, 1)
		return value{node: c.b.Cell(graph.Mul, size[0], size[1]), untyped: true}, true
	case "Pad", "Crop":
		return c.reframe(x.Name, a), true
	case "Pool", "PoolGrad":
		return c.pool(x.Name, primitives[c.text(a[0])], a[1:]), true
	}
	return c.convolve(x.Name, a), true
}

// together returns matrices in the element type that they meet in, and a value of that kind.
func (c *checker) together(operands ...value) (converted []value, result value) {
	for _, v := range operands {
		if v.node == nil {
			c.fail("%s needs a matrix, not a list", c.subject())
		}
		converted = append(converted, c.matrix(v))
	}
	elem, result := unify(converted...)
	for i, v := range converted {
		converted[i] = result.with(c.b.Convert(v.node, elem))
	}
	return converted, result
}

func (c *checker) scan(op graph.Op, operands []value) value {
	operands, result := c.together(operands...)
	var factors []*graph.Node
	for _, v := range operands[1:] {
		factors = append(factors, v.node)
	}
	return result.with(c.b.Scan(op, operands[0].node, factors...))
}

// slide takes rows and columns alike, and gives what x is.
func (c *checker) slide(x, h value) value {
	operands, result := c.together(x, h)
	var columns [2]*graph.Node
	for i, v := range operands {
		if columns[i] = v.node; v.rows() == graph.One {
			columns[i] = c.b.Reshape(v.node, v.cols(), graph.One)
		} else {
			columns[i] = c.conform(v, v.rows(), graph.One, messagef("%s needs a row or a column, not %s", c.subject(), v)).node
		}
	}
	c.atLeast(c.b.Size(columns[1].Type.Rows), 1, "the length of the filter")
	y := c.b.Conv1D(columns[0], columns[1])
	if x.rows() == graph.One && x.cols() != graph.One {
		y = c.b.Transpose(y)
	}
	return result.with(y)
}

func (c *checker) atLeast(n *graph.Node, least int, what string) {
	if n.Op == graph.Const && n.Value.Int() < least {
		c.fail("in %s, %s must be at least %d, not %d", c.subject(), what, least, n.Value.Int())
	}
	if holds := c.b.Cell(graph.LessEqual, c.b.Int(least), n); !c.b.Holds(holds) {
		c.b.Check(holds, what+" must be at least %v, not %v", c.b.Int(least), n)
	}
}

// integers returns the items of a list, after the first skipped ones. None may be less than least.
func (c *checker) integers(list value, name string, length, skipped, least int) (nodes []*graph.Node) {
	if len(list.items) != length {
		c.fail("%s needs %s as a list of %d numbers in square brackets", c.subject(), name, length)
	}
	for _, item := range list.items[skipped:] {
		c.numbers(item)
		n := c.b.Convert(c.scalar(item, name).node, tensor.Int)
		c.atLeast(n, least, "each number of "+name)
		nodes = append(nodes, n)
	}
	return nodes
}

func (c *checker) border(images, inputShape, padding value) graph.Padding {
	s, p := c.integers(inputShape, "input_shape", 4, 1, 1), c.integers(padding, "padding", 2, 0, 0)
	c.agree(images.rows(), c.size(inputShape.items[0]), messagef("input_shape must start with the number of rows of %s", images))
	return graph.Padding{Image: graph.Image{Channels: s[0], Height: s[1], Width: s[2]}, Top: p[0], Left: p[1]}
}

func (c *checker) window(f graph.Padding, size []*graph.Node, stride value) graph.Window {
	outer, steps := c.b.Padded(f), c.integers(stride, "stride", 2, 0, 1)
	c.atLeast(c.b.Cell(graph.Sub, outer.Height, size[0]), 0, "the padded height less the window's")
	c.atLeast(c.b.Cell(graph.Sub, outer.Width, size[1]), 0, "the padded width less the window's")
	return c.b.NewWindow(outer, size[0], size[1], steps[0], steps[1])
}

// holding returns v, which must have an image of the given shape in each of so many rows.
func (c *checker) holding(v value, rows graph.Size, image graph.Image, what string) *graph.Node {
	want := shape{Elem: v.elem(), Rows: rows, Cols: graph.SizeOf(c.b.Cells(image))}
	return c.conform(v, want.Rows, want.Cols, messagef("%s needs %s of %s, not %s", c.subject(), what, want, v)).node
}

// reframe takes X, input_shape and padding, and for Pad the fill.
func (c *checker) reframe(name string, a []value) value {
	x, result := c.together(a[0])
	f := c.border(x[0], a[1], a[2])
	if name == "Crop" {
		return result.with(c.b.Crop(c.holding(x[0], x[0].rows(), c.b.Padded(f), "images"), f))
	}
	fill := c.b.Convert(c.scalar(c.float(a[3]), c.subject()).node, x[0].elem())
	return result.with(c.b.Pad(c.holding(x[0], x[0].rows(), f.Image, "images"), fill, f))
}

// convolve takes two matrices, as the graph's builder does, and the geometry.
func (c *checker) convolve(name string, a []value) value {
	m, result := c.together(a[0], a[1])
	f, filter := c.border(m[0], a[2], a[5]), c.integers(a[3], "filter_shape", 4, 0, 1)
	c.agree(graph.SizeOf(filter[1]), graph.SizeOf(f.Channels), messagef("%s needs the same channels in input_shape and filter_shape", c.subject()))
	w, rows, count := c.window(f, filter[2:], a[4]), m[0].rows(), graph.SizeOf(filter[0])
	images := func() *graph.Node {
		return c.b.Pad(c.holding(m[0], rows, f.Image, "images"), c.b.Number(m[0].elem(), 0), f)
	}
	filters := func() *graph.Node {
		return c.holding(m[1], count, graph.Image{Channels: f.Channels, Height: w.Rows, Width: w.Cols}, "filters")
	}
	gradient := func(v value) *graph.Node {
		return c.holding(v, rows, graph.Image{Channels: filter[0], Height: w.OutHeight, Width: w.OutWidth}, "a gradient")
	}
	switch name {
	case "Conv":
		return result.with(c.b.Conv(images(), filters(), w))
	case "ConvGradInput":
		return result.with(c.b.Crop(c.b.ConvGradInput(gradient(m[0]), filters(), w), f))
	}
	return result.with(c.b.ConvGradFilter(images(), gradient(m[1]), count, w))
}

// pool takes the value of the margin, the geometry, X, and for Spread the gradient.
func (c *checker) pool(name string, op graph.Op, a []value) value {
	m, result := c.together(a[5:]...)
	f := c.border(m[0], a[1], a[4])
	w, rows := c.window(f, c.integers(a[2], "pool_size", 2, 0, 1), a[3]), m[0].rows()
	x := c.b.Pad(c.holding(m[0], rows, f.Image, "images"), c.b.Convert(a[0].node, m[0].elem()), f)
	if name == "Pool" {
		return result.with(c.b.Pool(op, x, w))
	}
	if op == graph.ReduceSum {
		x = nil
	}
	gradient := c.holding(m[1], rows, graph.Image{Channels: f.Channels, Height: w.OutHeight, Width: w.OutWidth}, "a gradient")
	return result.with(c.b.Crop(c.b.PoolGrad(op, gradient, x, w), f))
}

// isShapeList reports whether an argument is one of the lists that give an image's geometry.
func isShapeList(arg syntax.Arg) bool {
	list, ok := arg.Value.(*syntax.ListLit)
	return ok && len(list.Elems) > 0 && slices.Contains([]string{"input_shape", "filter_shape", "pool_size", "stride", "padding"}, arg.Name)
}
