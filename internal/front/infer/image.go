package infer

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// PromoteMatrices converts the operands to matrices of their common element type. The result has that kind, and no
// node.
func (b *Builder) PromoteMatrices(operands ...Value) (converted []Value, result Value) {
	for _, v := range operands {
		converted = append(converted, b.FloatMatrix(v))
	}
	elem, result := Promote(converted...)
	for i, v := range converted {
		converted[i] = result.With(b.Graph.Convert(v.Node, elem))
	}
	return converted, result
}

// Scan returns the running aggregate down each column of its first operand: see [graph.Builder.Scan].
func (b *Builder) Scan(op graph.Op, operands ...Value) Value {
	if x := b.accumulated(op, b.Matrix(operands[0])); x.IsSized() && len(operands) == 1 {
		return x.With(b.Graph.Scan(op, x.Node))
	}
	operands, result := b.PromoteMatrices(operands...)
	var factors []*graph.Node
	for _, v := range operands[1:] {
		factors = append(factors, v.Node)
	}
	return result.With(b.Graph.Scan(op, operands[0].Node, factors...))
}

// Conv1D returns the dot product of h with each run of as many cells in x. Each may be a row or a column, and the
// result has the orientation of x.
func (b *Builder) Conv1D(x, h Value) Value {
	operands, result := b.PromoteMatrices(b.Unbatched(x), b.Unbatched(h))
	var columns [2]*graph.Node
	for i, v := range operands {
		if columns[i] = v.Node; v.Rows() == graph.One {
			columns[i] = b.Graph.Reshape(v.Node, v.Cols(), graph.One)
		} else {
			columns[i] = b.Conform(v, v.Rows(), graph.One, Messagef("%s needs a row or a column, not %s", b.Subject(), v)).Node
		}
	}
	b.RequireAtLeast(b.Graph.Size(columns[1].Type.Rows), 1, "the length of the filter")
	y := b.Graph.Conv1D(columns[0], columns[1])
	if x.Rows() == graph.One && x.Cols() != graph.One {
		y = b.Graph.Transpose(y)
	}
	return result.With(y)
}

// RequireAtLeast makes sure that an integer is not below a constant.
func (b *Builder) RequireAtLeast(n *graph.Node, least int, what string) {
	if n.Op == graph.Const && n.Value.Int() < least {
		b.Fail("in %s, %s must be at least %d, not %d", b.Subject(), what, least, n.Value.Int())
	}
	if holds := b.Graph.Cell(graph.LessEqual, b.Graph.Int(least), n); !b.Graph.Holds(holds) {
		b.Graph.Check(holds, what+" must be at least %v, not %v", b.Graph.Int(least), n)
	}
}

// Images is the geometry of a batch of images. That is a matrix with an image in each row, or a tensor with axes for
// the images, the channels and each of the spatial axes. The methods here take either, and give what their first
// operand is.
type Images struct {
	graph.Padding
	Axes int // how many spatial axes the user has given
}

// Window returns a window of one group that moves over padded images.
func (b *Builder) Window(p Images, taps, stride, dilation graph.Spatial) graph.Window {
	g, one := b.Graph, b.Graph.Int(1)
	w := graph.Window{Image: g.Padded(p.Padding), Taps: taps, Stride: stride, Dilation: dilation, Groups: graph.Groups{Count: one, Channels: one, Filters: one}}
	for axis, name := range []string{"depth", "height", "width"} {
		b.RequireAtLeast(g.Cell(graph.Sub, w.Sizes[axis], g.Span(w, axis)), 0, "the padded "+name+" less the window's")
	}
	w.Out = g.Positions(w)
	return w
}

// Groups divides the channels and the filters of a convolution into count groups. Each filter has filterChannels.
func (b *Builder) Groups(count, channels, filters, filterChannels *graph.Node) graph.Groups {
	g, size := b.Graph, graph.SizeOf
	b.Agree(size(g.Cell(graph.Mul, filterChannels, count)), size(channels), Messagef(
		"%s needs the images' channels (%s) to be a filter's channels (%s) times groups (%s)", b.Subject(), size(channels), size(filterChannels), size(count)))
	each := g.Int(1)
	if filters != count {
		each = g.Cell(graph.Quotient, filters, count)
	}
	b.Require(b.equal(size(g.Cell(graph.Mul, each, count)), size(filters)),
		Messagef("%s cannot divide %s filters into %s groups", b.Subject(), size(filters), size(count)))
	return graph.Groups{Count: count, Channels: filterChannels, Filters: each}
}

// shape returns the shape of count images: as a tensor if like is one, and else as a matrix.
func (b *Builder) shape(like Value, p Images, count graph.Size, image graph.Image) []graph.Size {
	if !like.Node.Type.IsBatched() {
		return []graph.Size{count, graph.SizeOf(b.Graph.Cells(image))}
	}
	shape := []graph.Size{count, graph.SizeOf(image.Channels)}
	for _, size := range image.Sizes[len(image.Sizes)-p.Axes:] {
		shape = append(shape, graph.SizeOf(size))
	}
	return shape
}

// rows returns v, which must be count images of the given shape, as a matrix.
func (b *Builder) rows(v Value, p Images, count graph.Size, image graph.Image, what string) *graph.Node {
	want := graph.Shaped(v.Elem(), b.shape(v, p, count, image)...)
	m := Messagef("%s needs %s of %s, not %s", b.Subject(), what, Shape(want), v)
	if v.Rank() != want.Rank() {
		b.Fail("%s", m.String())
	}
	return b.Graph.Reshape(b.ConformShape(v, want.Shape(), m).Node, count, graph.SizeOf(b.Graph.Cells(image)))
}

// like is the inverse of rows. It returns the images in a matrix as a tensor, if x is one.
func (b *Builder) like(x Value, p Images, rows *graph.Node, image graph.Image) Value {
	return x.With(b.Graph.Reshape(rows, b.shape(x, p, rows.Type.Rows, image)...))
}

// ImageRows returns a matrix as it is, and a tensor of images, which must have the given channels, as a matrix.
func (b *Builder) ImageRows(x Value, channels graph.Size) Value {
	if !x.Node.Type.IsBatched() {
		return x
	}
	shape := x.Shape()
	shape[1] = b.Agree(shape[1], channels, Messagef("%s needs %s channels on axis 2 of %s", b.Subject(), channels, x))
	return x.With(b.Graph.Reshape(x.Node, shape[0], b.Graph.Product(shape[1:]...)))
}

func (b *Builder) padded(x, fill Value, p Images) *graph.Node {
	margin := b.Graph.Convert(b.Scalar(b.Float(fill), b.Subject()).Node, x.Elem())
	return b.Graph.Pad(b.rows(x, p, x.Shape()[0], p.Image, "images"), margin, p.Padding)
}

// Pad gives each image of x a margin of one value.
func (b *Builder) Pad(x, fill Value, p Images) Value {
	return b.like(x, p, b.padded(x, fill, p), b.Graph.Padded(p.Padding))
}

// Crop takes the margin off each image of x.
func (b *Builder) Crop(x Value, p Images) Value {
	return b.like(x, p, b.Graph.Crop(b.rows(x, p, x.Shape()[0], b.Graph.Padded(p.Padding), "images"), p.Padding), p.Image)
}

// Convolve returns a convolution with count filters, or a gradient of one. x and y have one element type, and are in
// the order of the [graph.Builder] method that is named after op.
func (b *Builder) Convolve(op graph.Op, x, y Value, count graph.Size, p Images, w graph.Window) Value {
	g := b.Graph
	filter, out := graph.Image{Channels: w.Groups.Channels, Sizes: w.Taps}, graph.Image{Channels: g.Size(count), Sizes: w.Out}
	padded := func() *graph.Node { return b.padded(x, b.Literal(tensor.Scalar(0)), p) }
	filters := func() *graph.Node { return b.rows(y, p, count, filter, "filters") }
	gradient := func(v Value) *graph.Node { return b.rows(v, p, x.Shape()[0], out, "a gradient") }
	switch op {
	case graph.Conv:
		return b.like(x, p, g.Conv(padded(), filters(), w), out)
	case graph.ConvGradInput:
		return b.like(x, p, g.Crop(g.ConvGradInput(gradient(x), filters(), w), p.Padding), p.Image)
	}
	return b.like(x, p, g.ConvGradFilter(padded(), gradient(y), count, w), filter)
}

// Pool returns a reduction of each window of the images in x, whose margins hold fill.
func (b *Builder) Pool(op graph.Op, x, fill Value, p Images, w graph.Window) Value {
	return b.like(x, p, b.Graph.Pool(op, b.padded(x, fill, p), w), graph.Image{Channels: p.Channels, Sizes: w.Out})
}

// PoolGrad returns the gradient of [Builder.Pool] with respect to x, given the gradient of its result, in the same
// element type.
func (b *Builder) PoolGrad(op graph.Op, x, gradient, fill Value, p Images, w graph.Window) Value {
	padded := b.padded(x, fill, p)
	if op == graph.ReduceSum {
		padded = nil
	}
	planes := b.rows(gradient, p, x.Shape()[0], graph.Image{Channels: p.Channels, Sizes: w.Out}, "a gradient")
	return b.like(x, p, b.Graph.Crop(b.Graph.PoolGrad(op, planes, padded, w), p.Padding), p.Image)
}
