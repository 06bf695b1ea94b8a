package graph

// Images with their channels last, or NHWC, are a tensor [images, pixels, channels]. The primitives here give a row for
// each position of a window, and read the padding as they go, so no padded copy is made. Those that reduce a window may read
// bytes, and then give f32.

// PaddedWindow is a window that starts before the first pixel of its image, and may end after the last. Its taps and
// channels are constants, and it has one group.
type PaddedWindow struct {
	Window // whose image has no margin
	Before Spatial
}

// PaddedWindow returns the window of a primitive with the trait [NHWC].
func (n *Node) PaddedWindow() PaddedWindow {
	return PaddedWindow{n.Window(), Spatial(n.Args[len(n.Args)-len(Spatial{}):])}
}

// Unpadded returns the window of a convolution or a pooling. If the images are padded with the value that adds nothing,
// it is a window over them as they were before.
func (b *Builder) Unpadded(n *Node, neutral float64) (w PaddedWindow, wasPadded bool) {
	x, w := n.Args[0], PaddedWindow{n.Window(), b.Uniform(0)}
	if x.Op == Pad && x.Args[1].IsScalarConst() && x.Args[1].Value.Float64() == neutral && b.Padded(x.Padding()) == w.Image {
		w.Image, w.Before, wasPadded = x.Padding().Image, x.Padding().Before, true
	}
	return w, wasPadded
}

const (
	// LeastChannels is the fewest channels of a result that keep the lanes of a vector busy enough.
	LeastChannels = 8
	// maxWindowCells bounds the work on one position of a window, which kernels do without a poll.
	maxWindowCells = 1 << 16
)

// SuitsNHWC reports whether the taps and the channels of a window are known, and few enough.
func (w Window) SuitsNHWC() bool {
	cells := 1.0
	for _, n := range append(w.Taps[:], w.Channels) {
		cells *= float64(SizeOf(n).N)
	}
	return cells >= 1 && cells <= maxWindowCells
}

func (b *Builder) nhwc(op, reducer Op, cols Size, w PaddedWindow, args ...*Node) *Node {
	t := args[0].Type.WithMatrix(SizeOf(b.Volume(w.Out)), cols)
	for _, field := range w.fields() {
		args = append(args, *field)
	}
	return b.rowwise(op, t, reducer, append(args, w.Before[:]...)...)
}

// Im2row returns the pixels of each window side by side, with the scalar fill for the padding. A convolution is its
// product with the filters. The cells are floats or u8.
func (b *Builder) Im2row(x, fill *Node, w PaddedWindow) *Node {
	return b.nhwc(Im2row, Invalid, SizeOf(b.Cells(Image{w.Channels, w.Taps})), w, x, fill)
}

// Unfold is Im2row for a product to read. It makes no copy where the rows lie in x already.
func (b *Builder) Unfold(x, fill *Node, w PaddedWindow) *Node {
	one := b.Int(1)
	switch unpadded := w.Before == b.Uniform(0) && w.Out == b.Positions(w.Window); {
	case w.Taps == b.Uniform(1) && w.Stride == b.Uniform(1) && w.Out == w.Sizes:
		return x
	case unpadded && w.Sizes[Depth] == one && w.Sizes[Height] == one && w.Dilation[Width] == one: // the windows of a signal overlap
		shape := []Size{x.Type.Shape()[0], SizeOf(w.Out[Width]), SizeOf(b.product(w.Taps[Width], w.Channels))}
		return b.View(x, shape, b.Int(0), []*Node{b.Cells(w.Image), b.product(w.Stride[Width], w.Channels), one})
	}
	return b.Im2row(x, fill, w)
}

// DepthwiseZeroArg is the place of a scalar that a DepthwiseNHWC takes from each pixel. It is 0 unless they are bytes.
const DepthwiseZeroArg = 2

// DepthwiseNHWC convolves each channel with a column of the filters, which are finite and have a row for each tap.
func (b *Builder) DepthwiseNHWC(x, filters *Node, w PaddedWindow) *Node {
	return b.nhwc(DepthwiseNHWC, Invalid, x.Type.Cols, w, x, filters, b.Number(x.Type.Elem, 0))
}

// PoolNHWC returns an aggregate of each window of each channel, without the padding.
func (b *Builder) PoolNHWC(aggregate Op, x *Node, w PaddedWindow) *Node {
	return b.nhwc(PoolNHWC, aggregate, x.Type.Cols, w, x)
}
