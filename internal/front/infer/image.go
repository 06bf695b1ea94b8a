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

// Window returns a window of a height and a width, which moves over padded images by a stride down and across.
func (b *Builder) Window(p graph.Padding, size, stride []*graph.Node) graph.Window {
	g, padded := b.Graph, b.Graph.Padded(p)
	b.RequireAtLeast(g.Cell(graph.Sub, padded.Height, size[0]), 0, "the padded height less the window's")
	b.RequireAtLeast(g.Cell(graph.Sub, padded.Width, size[1]), 0, "the padded width less the window's")
	return g.NewWindow(padded, size[0], size[1], stride[0], stride[1])
}

// images returns v, which must have the given rows, each an image of the given shape.
func (b *Builder) images(v Value, rows graph.Size, image graph.Image, what string) *graph.Node {
	want := Shape{Elem: v.Elem(), Rows: rows, Cols: graph.SizeOf(b.Graph.Cells(image))}
	return b.Conform(v, want.Rows, want.Cols, Messagef("%s needs %s of %s, not %s", b.Subject(), what, want, v)).Node
}

// Pad gives each image of the matrix x a margin of one value.
func (b *Builder) Pad(x, fill Value, p graph.Padding) Value {
	margin := b.Graph.Convert(b.Scalar(b.Float(fill), b.Subject()).Node, x.Elem())
	return x.With(b.Graph.Pad(b.images(x, x.Rows(), p.Image, "images"), margin, p))
}

// Crop takes the margin off each image of the matrix x.
func (b *Builder) Crop(x Value, p graph.Padding) Value {
	return x.With(b.Graph.Crop(b.images(x, x.Rows(), b.Graph.Padded(p), "images"), p))
}

// Convolve returns a convolution with count filters, or a gradient of one. x and y have one element type, and are in
// the order of the [graph.Builder] method that is named after op.
func (b *Builder) Convolve(op graph.Op, x, y Value, count graph.Size, p graph.Padding, w graph.Window) Value {
	g := b.Graph
	padded := func() *graph.Node { return b.Pad(x, b.Literal(tensor.Scalar(0)), p).Node }
	filters := func() *graph.Node {
		return b.images(y, count, graph.Image{Channels: p.Channels, Height: w.Rows, Width: w.Cols}, "filters")
	}
	gradient := func(v Value) *graph.Node {
		return b.images(v, x.Rows(), graph.Image{Channels: g.Size(count), Height: w.OutHeight, Width: w.OutWidth}, "a gradient")
	}
	switch op {
	case graph.Conv:
		return x.With(g.Conv(padded(), filters(), w))
	case graph.ConvGradInput:
		return x.With(g.Crop(g.ConvGradInput(gradient(x), filters(), w), p))
	}
	return x.With(g.ConvGradFilter(padded(), gradient(y), count, w))
}

// Pool returns a reduction of each window of the images in x, whose margins hold fill.
func (b *Builder) Pool(op graph.Op, x, fill Value, p graph.Padding, w graph.Window) Value {
	return x.With(b.Graph.Pool(op, b.Pad(x, fill, p).Node, w))
}

// PoolGrad returns the gradient of [Builder.Pool] with respect to x, given the gradient of its result, in the same
// element type.
func (b *Builder) PoolGrad(op graph.Op, x, gradient, fill Value, p graph.Padding, w graph.Window) Value {
	padded := b.Pad(x, fill, p).Node
	if op == graph.ReduceSum {
		padded = nil
	}
	planes := b.images(gradient, x.Rows(), graph.Image{Channels: p.Channels, Height: w.OutHeight, Width: w.OutWidth}, "a gradient")
	return x.With(b.Graph.Crop(b.Graph.PoolGrad(op, planes, padded, w), p))
}
