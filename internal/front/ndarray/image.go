package ndarray

import (
	"slices"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// A batch of images has an axis for the images, one for their channels, and then one to three spatial axes.

// Window says how a convolution or a pooling moves along one spatial axis. Taps, Stride and Dilation are at least 1.
type Window struct {
	Taps, Stride, Dilation Int
	Before, After          Int // the padding
}

// Span returns the pixels from the first tap to the last.
func (w Window) Span() Int { return w.Taps.Sub(1).Mul(w.Dilation).Add(1) }

// Steps returns the number of positions that the window takes on an axis of a size.
func (w Window) Steps(size Int) Int {
	room := size.Add(w.Before).Add(w.After).Sub(w.Span())
	size.b.Require(room.AtLeast(0), "a window of %v pixels does not fit in %v and their padding", w.Span(), size)
	return room.Div(w.Stride).Add(1)
}

// Pixels returns the index that each tap has at each position, as i64[steps, taps]. Those of the padding lie outside
// the axis.
func (w Window) Pixels(size Int) Array {
	b := size.b
	return b.Iota(tensor.Int64, w.Steps(size)).Mul(w.Stride).Sub(w.Before).Unsqueeze(1).Add(b.Iota(tensor.Int64, w.Taps).Mul(w.Dilation))
}

// geometry returns windows over the images x as package infer takes them.
func (x Array) geometry(windows []Window) (infer.Images, graph.Window) {
	b, g := x.b, x.b.g
	x.RequireRank("the images", 3, 5)
	p := infer.Images{Padding: graph.Padding{Image: graph.Image{Channels: x.Dim(1).node, Sizes: g.Uniform(1)}, Before: g.Uniform(0), After: g.Uniform(0)}, Axes: len(windows)}
	taps, stride, dilation := g.Uniform(1), g.Uniform(1), g.Uniform(1)
	for i, w := range windows {
		w.Steps(x.Dim(2 + i))
		b.Require(w.Before.AtLeast(0).And(w.After.AtLeast(0)), "padding cannot be negative")
		axis := len(taps) - len(windows) + i
		p.Sizes[axis], p.Before[axis], p.After[axis] = x.Dim(2+i).node, w.Before.node, w.After.node
		taps[axis], stride[axis], dilation[axis] = w.Taps.node, w.Stride.node, w.Dilation.node
	}
	for _, size := range x.Shape()[1:] {
		b.Require(size.AtLeast(1), "the images %v have no pixels", x)
	}
	return p, b.infer.Window(p, taps, stride, dilation)
}

func (x Array) value() infer.Value { return infer.Value{Node: x.Computed(), Matrix: true} }

func (b *Builder) groups(count, channels, filters, filterChannels Int) graph.Groups {
	each := filters.Div(count)
	b.Require(filters.AtLeast(1), "there are no filters")
	b.Agree(each.Mul(count), filters, "%v filters do not divide into %v groups", filters, count)
	b.Agree(filterChannels.Mul(count), channels, "the images have %v channels, but %v groups of filters take %v each", channels, count, filterChannels)
	return graph.Groups{Count: count.node, Channels: filterChannels.node, Filters: each.node}
}

// Conv convolves images of floats with filters of the shape [count, channels / groups, taps...].
func (x Array) Conv(filters Array, groups Int, windows []Window) Array {
	p, w := x.geometry(windows)
	w.Groups = x.b.groups(groups, x.Dim(1), x.Like(filters).Dim(0), filters.Dim(1))
	return x.b.Wrap(x.b.infer.Convolve(graph.Conv, x.value(), filters.value(), filters.Dim(0).size(), p, w).Node, x.elem, x.rank)
}

// ConvTranspose is the transpose of [Array.Conv] with the same filters: each pixel adds its window to the result, from
// which the padding is then taken away.
func (x Array) ConvTranspose(filters Array, groups Int, windows []Window) Array {
	b := x.b
	x = x.Conform("the images", replaced(x.Shape(), 1, x.Like(filters).Dim(0)))
	shape, unpadded := replaced(x.Shape(), 1, filters.Dim(1).Mul(groups)), slices.Clone(windows)
	for i, w := range windows {
		b.Require(shape[2+i].AtLeast(1), "the images %v have no pixels", x)
		shape[2+i] = shape[2+i].Sub(1).Mul(w.Stride).Add(w.Span())
		unpadded[i].Before, unpadded[i].After = b.Int(0), b.Int(0)
	}
	p, w := b.Full(x.elem, 0, shape).geometry(unpadded)
	for i, size := range x.Shape()[2:] {
		w.Out[len(w.Out)-len(windows)+i] = size.node
	}
	w.Groups = b.groups(groups, shape[1], filters.Dim(0), filters.Dim(1))
	y := b.Wrap(b.infer.Convolve(graph.ConvGradInput, x.value(), filters.value(), filters.Dim(0).size(), p, w).Node, x.elem, x.rank)
	for i, w := range windows {
		y = y.Pad(2+i, w.Before.Neg(), w.After.Neg(), 0)
	}
	return y
}

// Pool returns the ReduceSum or the ReduceMax of each window of images of floats, whose padding holds fill.
func (x Array) Pool(op graph.Op, fill float64, windows []Window) Array {
	p, w := x.geometry(windows)
	return x.b.Wrap(x.b.infer.Pool(op, x.value(), infer.Value{Node: x.Like(fill).node}, p, w).Node, x.elem, x.rank)
}

// WindowIndices returns, for each position of the windows over images and each of their taps, the index of that pixel
// in its plane, or -1 in the padding. The result is i64[steps..., taps], with all taps on the last axis.
func (x Array) WindowIndices(windows []Window) Array {
	rank := 2 * len(windows)
	index, inside := x.b.Scalar(tensor.Int64, 0), x.b.Scalar(tensor.Bool, 1)
	for i, w := range windows {
		size := x.Dim(2 + i)
		pixels, shape := w.Pixels(size), slices.Repeat(x.b.Ints(1), rank)
		shape[i], shape[len(windows)+i] = pixels.Dim(0), pixels.Dim(1)
		pixels = pixels.Reshape(shape)
		index, inside = index.Mul(size).Add(pixels), inside.And(pixels.AtLeast(0)).And(pixels.Less(size))
	}
	return inside.Where(index, -1).Merge(len(windows), rank)
}
