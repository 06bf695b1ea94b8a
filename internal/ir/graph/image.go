package graph

import (
	"slices"

	"github.com/opcc/opcc/tensor"
)

// A row may hold an image: a plane for each channel, whose pixels are in row-major order. An image has three spatial
// axes, of which the leading ones may have the size 1. The fields of the types here are integer scalars. Sizes and
// steps are at least 1, as the caller has checked.

// Spatial has a number for each of the axes Depth, Height and Width.
type Spatial [3]*Node

// The spatial axes.
const (
	Depth = iota
	Height
	Width
)

// Image is the shape of an image.
type Image struct {
	Channels *Node
	Sizes    Spatial
}

// Padding is an image with a margin at both ends of each axis.
type Padding struct {
	Image         // without the margin
	Before, After Spatial
}

// Groups divides the channels and the filters of a convolution. A filter sees the channels of its own group alone.
type Groups struct {
	Count             *Node
	Channels, Filters *Node // in each group
}

// Window is a box that moves over each plane of an image, and stays inside it.
type Window struct {
	Image
	Taps     Spatial // the pixels that it takes
	Dilation Spatial // the steps between those
	Stride   Spatial // its own steps
	Out      Spatial // the number of positions that it takes
	Groups   Groups
}

func (b *Builder) product(factors ...*Node) *Node {
	product := b.Int(1)
	for _, factor := range factors {
		product = b.Cell(Mul, product, factor)
	}
	return product
}

// Uniform returns the same constant for each axis.
func (b *Builder) Uniform(n int) Spatial { return Spatial{b.Int(n), b.Int(n), b.Int(n)} }

// Volume returns the product of the three numbers.
func (b *Builder) Volume(s Spatial) *Node { return b.product(s[:]...) }

// Cells returns the cells in an image.
func (b *Builder) Cells(i Image) *Node { return b.product(i.Channels, b.Volume(i.Sizes)) }

// Padded returns the image with its margin.
func (b *Builder) Padded(f Padding) Image {
	for axis, size := range f.Sizes {
		f.Sizes[axis] = b.Cell(Add, size, b.Cell(Add, f.Before[axis], f.After[axis]))
	}
	return f.Image
}

// Span returns the pixels from the first tap of a window to its last, along one axis.
func (b *Builder) Span(w Window, axis int) *Node {
	return b.Cell(Add, b.product(b.Cell(Sub, w.Taps[axis], b.Int(1)), w.Dilation[axis]), b.Int(1))
}

// Positions returns the value of Out for a window that fits in its image.
func (b *Builder) Positions(w Window) (out Spatial) {
	for axis, size := range w.Sizes {
		out[axis] = b.Cell(Add, b.Cell(Quotient, b.Cell(Sub, size, b.Span(w, axis)), w.Stride[axis]), b.Int(1))
	}
	return out
}

func (w *Window) fields() []**Node {
	fields := []**Node{&w.Channels, &w.Groups.Count, &w.Groups.Channels, &w.Groups.Filters}
	for axis := range w.Sizes {
		fields = append(fields, &w.Sizes[axis], &w.Taps[axis], &w.Dilation[axis], &w.Stride[axis], &w.Out[axis])
	}
	return fields
}

// Window returns the window of a convolution, a pooling or a gradient of one: the arguments after its matrices.
func (n *Node) Window() (w Window) {
	first := slices.IndexFunc(n.Args, func(arg *Node) bool { return arg.Type.Elem == tensor.Int })
	for i, field := range w.fields() {
		*field = n.Args[first+i]
	}
	return w
}

// PaddingArgs is the number of arguments that a [Padding] takes.
const PaddingArgs = 10

func (f Padding) after(args ...*Node) []*Node {
	return slices.Concat(args, []*Node{f.Channels}, f.Sizes[:], f.Before[:], f.After[:])
}

// Padding returns the margin of a Pad or a Crop, which is its last arguments.
func (n *Node) Padding() Padding {
	args := n.Args[len(n.Args)-PaddingArgs:]
	return Padding{Image{args[0], Spatial(args[1:])}, Spatial(args[4:]), Spatial(args[7:])}
}

func (b *Builder) windowed(op Op, t Type, reducer Op, w Window, args ...*Node) *Node {
	for _, field := range w.fields() {
		args = append(args, *field)
	}
	return b.rowwise(op, t, reducer, args...)
}

// Pad gives each image of x a margin of the scalar fill.
func (b *Builder) Pad(x, fill *Node, f Padding) *Node {
	if b.Padded(f) == f.Image {
		return x
	}
	return b.rowwise(Pad, withCols(x, b.Cells(b.Padded(f))), Invalid, f.after(x, fill)...)
}

// Crop takes the margin off each image of x.
func (b *Builder) Crop(x *Node, f Padding) *Node {
	if b.Padded(f) == f.Image {
		return x
	}
	return b.rowwise(Crop, withCols(x, b.Cells(f.Image)), Invalid, f.after(x)...)
}

// Conv returns a plane for each filter: the dot product of the filter's row with the window, over the channels of its
// group, at each position.
func (b *Builder) Conv(x, filters *Node, w Window) *Node {
	return b.windowed(Conv, withCols(x, b.Cells(Image{b.Size(filters.Type.Rows), w.Out})), Invalid, w, x, filters)
}

// ConvPlanes is Conv, of one group, for a tensor x each of whose matrices is an image with a plane in each row. So is
// each matrix of the result. The batch of the filters broadcasts to that of x.
func (b *Builder) ConvPlanes(x, filters *Node, w Window) *Node {
	return b.windowed(ConvPlanes, x.Type.WithMatrix(filters.Type.Rows, SizeOf(b.Volume(w.Out))), Invalid, w, x, filters)
}

// Depthwise convolves each row of x, an image of one channel, with the matching row of the filters.
func (b *Builder) Depthwise(x, filters *Node, w Window) *Node {
	return b.windowed(Depthwise, withCols(x, b.Volume(w.Out)), Invalid, w, x, filters)
}

// ConvGradInput returns the gradient of a Conv with respect to its images, given the gradient of its result.
func (b *Builder) ConvGradInput(gradient, filters *Node, w Window) *Node {
	return b.windowed(ConvGradInput, withCols(gradient, b.Cells(w.Image)), Invalid, w, gradient, filters)
}

// ConvGradFilter returns the gradient of a Conv with respect to its filters. The result has a row for each filter.
func (b *Builder) ConvGradFilter(x, gradient *Node, filters Size, w Window) *Node {
	t := Type{Elem: x.Type.Elem, Rows: filters, Cols: SizeOf(b.Cells(Image{w.Groups.Channels, w.Taps}))}
	return b.windowed(ConvGradFilter, t, Invalid, w, x, gradient)
}

// Pool returns an aggregate of each window of each plane.
func (b *Builder) Pool(aggregate Op, x *Node, w Window) *Node {
	return b.windowed(Pool, withCols(x, b.Cells(Image{w.Channels, w.Out})), aggregate, w, x)
}

// PoolGrad returns the gradient of a Pool with respect to its images x. For ReduceSum each pixel of a window gets the
// window's gradient, and x is nil. For ReduceMax the first maximal pixel does, unless it is -Inf; NaN is never chosen.
func (b *Builder) PoolGrad(aggregate Op, gradient, x *Node, w Window) *Node {
	args := []*Node{gradient}
	if x != nil {
		args = append(args, x)
	}
	return b.windowed(PoolGrad, withCols(gradient, b.Cells(w.Image)), aggregate, w, args...)
}

// Spread matches a per-channel broadcast, as bias_add makes: a row that repeats each cell of a column over the pixels of
// a channel. It returns the Broadcast of the column, or nil.
func (n *Node) Spread() *Node {
	if n.Op == Convert {
		n = n.Args[0]
	}
	if n.Op != Reshape || n.Type.Rows != One || n.Type.IsBatched() {
		return nil
	}
	if x := n.Args[0]; x.Op == Broadcast && !x.Type.IsBatched() && x.Type.Rows != One && x.Args[0].Type == x.Type.WithSize(1, One) {
		return x
	}
	return nil
}
