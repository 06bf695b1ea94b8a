package graph

import "slices"

// A row may hold an image: a plane for each channel, and in each plane one line of pixels after another.
// The fields of the types here are integer scalars. Sizes and steps are at least 1, as the caller has checked.

// Image is the shape of an image.
type Image struct{ Channels, Height, Width *Node }

// Padding is an image with a margin on every side.
type Padding struct {
	Image     // without the margin
	Top, Left *Node
}

// Window is a rectangle that moves over each plane of an image, and stays inside it.
type Window struct {
	Image
	Rows, Cols          *Node // of the rectangle
	StrideY, StrideX    *Node // its steps
	OutHeight, OutWidth *Node // the number of positions that it takes
}

func (b *Builder) product(factors ...*Node) *Node {
	product := b.Int(1)
	for _, factor := range factors {
		product = b.Cell(Mul, product, factor)
	}
	return product
}

// Cells returns the cells in an image.
func (b *Builder) Cells(i Image) *Node { return b.product(i.Channels, i.Height, i.Width) }

// Padded returns the image with its margin.
func (b *Builder) Padded(f Padding) Image {
	grown := func(size, margin *Node) *Node { return b.Cell(Add, size, b.product(margin, b.Int(2))) }
	return Image{f.Channels, grown(f.Height, f.Top), grown(f.Width, f.Left)}
}

// NewWindow returns a window that fits in the image.
func (b *Builder) NewWindow(image Image, rows, cols, strideY, strideX *Node) Window {
	positions := func(size, window, step *Node) *Node {
		return b.Cell(Add, b.Cell(Quotient, b.Cell(Sub, size, window), step), b.Int(1))
	}
	return Window{
		Image: image, Rows: rows, Cols: cols, StrideY: strideY, StrideX: strideX,
		OutHeight: positions(image.Height, rows, strideY), OutWidth: positions(image.Width, cols, strideX),
	}
}

func (w *Window) fields() []**Node {
	return []**Node{&w.Channels, &w.Height, &w.Width, &w.Rows, &w.Cols, &w.StrideY, &w.StrideX, &w.OutHeight, &w.OutWidth}
}

// Window returns the window of a convolution, a pooling or a gradient of one: the arguments after its matrices.
func (n *Node) Window() (w Window) {
	first := slices.IndexFunc(n.Args, func(arg *Node) bool { return !arg.Type.IsFloat() })
	for i, field := range w.fields() {
		*field = n.Args[first+i]
	}
	return w
}

// Padding returns the margin of a Pad or a Crop, which is its last arguments.
func (n *Node) Padding() Padding {
	args := n.Args[len(n.Args)-5:]
	return Padding{Image{args[0], args[1], args[2]}, args[3], args[4]}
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
	return b.rowwise(Pad, withCols(x, b.Cells(b.Padded(f))), Invalid, x, fill, f.Channels, f.Height, f.Width, f.Top, f.Left)
}

// Crop takes the margin off each image of x.
func (b *Builder) Crop(x *Node, f Padding) *Node {
	if b.Padded(f) == f.Image {
		return x
	}
	return b.rowwise(Crop, withCols(x, b.Cells(f.Image)), Invalid, x, f.Channels, f.Height, f.Width, f.Top, f.Left)
}

// Conv returns a plane for each filter: the dot product of the filter's row with the window, over all channels, at
// each position.
func (b *Builder) Conv(x, filters *Node, w Window) *Node {
	return b.windowed(Conv, withCols(x, b.product(b.Size(filters.Type.Rows), w.OutHeight, w.OutWidth)), Invalid, w, x, filters)
}

// ConvGradInput returns the gradient of a Conv with respect to its images, given the gradient of its result.
func (b *Builder) ConvGradInput(gradient, filters *Node, w Window) *Node {
	return b.windowed(ConvGradInput, withCols(gradient, b.Cells(w.Image)), Invalid, w, gradient, filters)
}

// ConvGradFilter returns the gradient of a Conv with respect to its filters. The result has a row for each filter.
func (b *Builder) ConvGradFilter(x, gradient *Node, filters Size, w Window) *Node {
	t := Type{Elem: x.Type.Elem, Rows: filters, Cols: SizeOf(b.product(w.Channels, w.Rows, w.Cols))}
	return b.windowed(ConvGradFilter, t, Invalid, w, x, gradient)
}

// Pool returns an aggregate of each window of each plane.
func (b *Builder) Pool(aggregate Op, x *Node, w Window) *Node {
	return b.windowed(Pool, withCols(x, b.product(w.Channels, w.OutHeight, w.OutWidth)), aggregate, w, x)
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
