package reference

import (
	"math"
	"slices"
)

const (
	convShapes = " input_shape filter_shape stride padding dilation groups"
	poolShapes = " input_shape pool_size stride padding dilation"
)

// imageOps work on a batch of images: a tensor, or a matrix with one a row, laid out by channel and then by pixel.
var imageOps = []builtin{
	{"CONV2D conv2d", "X F" + convShapes, convolve},
	{"CONV conv", "X F stride padding dilation groups input_shape filter_shape", convolve},
	{"CONV2D_BIAS_ADD", "X b F" + convShapes, func(c *call) value { return c.perChannel(c.add, convolve(c), c.arg("b")) }},
	{"CONV2D_BACKWARD_FILTER conv2d_backward_filter", "X dout" + convShapes, func(c *call) value {
		w := c.windows("filter_shape")
		x := c.images(w)
		dout, df := c.flat("dout", x.rows, w.filters*w.positions()), newAccumulators(w.filters, w.weights())
		w.eachWeight(x.rows, func(n, k, in, weight, out int) { df.add(k, weight, c.mul(dout.at(n, out), pixel(x.row(n), in, 0))) })
		return c.likeArg("X", df.result(c.arithmetic), w.channels/w.groups, w.size)
	}},
	{"CONV2D_BACKWARD_DATA conv2d_backward_data", "F dout" + convShapes, func(c *call) value {
		w := c.windows("filter_shape")
		f, dout := c.flat("F", w.filters, w.weights()), c.flat("dout", c.arg("dout").sizes()[0], w.filters*w.positions())
		dx := newAccumulators(dout.rows, w.pixels())
		w.eachWeight(dout.rows, func(n, k, in, weight, out int) {
			if in != padding {
				dx.add(n, in, c.mul(dout.at(n, out), f.at(k, weight)))
			}
		})
		return c.likeArg("dout", dx.result(c.arithmetic), w.channels, w.image)
	}},
	pooling("MAXPOOLING max_pool", math.Inf(-1), arithmetic.maximum),
	pooling("RELU_MAXPOOLING", 0, func(_ arithmetic, window []cell) cell { return fold(larger, exact(0), window) }),
	pooling("AVGPOOLING avg_pool", 0, arithmetic.mean),
	poolingBackward("MAXPOOLING_BACKWARD max_pool_backward", toFirstMaximum(math.Inf(-1))),
	poolingBackward("RELU_MAXPOOLING_BACKWARD", toFirstMaximum(0)),
	poolingBackward("AVGPOOLING_BACKWARD avg_pool_backward", func(a arithmetic, window []cell, dout cell) []cell {
		return mapped(window, func(cell) cell { return a.div(dout, count(len(window))) })
	}),
	{"BIAS_ADD bias_add", "X b", func(c *call) value { return c.perChannel(c.add, c.arg("X"), c.arg("b")) }},
	{"BIAS_MULTIPLY bias_multiply", "X b", func(c *call) value { return c.perChannel(c.mul, c.arg("X"), c.arg("b")) }},
	binary("RELU_BACKWARD", func(a arithmetic, x, dout cell) cell { return anySign(a.mul(less(exact(0), x).from(x, x), dout)) }),
}

// windows describes how a window slides over an image. Each list has a number for each spatial axis.
type windows struct {
	channels, filters, groups             int
	image, size, stride, margin, dilation []int
}

// padding stands for the index of a pixel outside the image.
const padding = -1

// windows reads the shapes of a call. The window's size is at the end of the named list.
func (c *call) windows(window string) windows {
	shape := func(param, tensor string) []int {
		if c.has(param) {
			return c.integers(param)
		}
		return c.raw(tensor).sizes()
	}
	input, filter := shape("input_shape", "X"), shape(window, "F")
	axes := len(input) - 2
	c.require(1 <= axes && axes <= 3 && len(filter) >= axes, "an image has one to three axes, and so has a window")
	perAxis := func(param string, otherwise int) []int {
		list := []int{otherwise}
		if c.has(param) {
			list = c.integers(param)
		}
		if len(list) == 1 {
			list = slices.Repeat(list, axes)
		}
		c.require(len(list) == axes && slices.Min(list) >= otherwise, "%s needs %d sizes", param, axes)
		return list
	}
	w := windows{
		channels: input[1], filters: filter[0], groups: 1, image: input[2:], size: filter[len(filter)-axes:],
		stride: perAxis("stride", 1), margin: perAxis("padding", 0), dilation: perAxis("dilation", 1),
	}
	if c.has("groups") {
		w.groups = c.integer("groups")
		c.require(w.groups > 0 && w.channels%w.groups == 0 && w.filters%w.groups == 0, "the groups do not divide the channels and filters")
	}
	for axis := range axes {
		c.require(w.slack(axis) >= 0, "the window does not fit the image")
	}
	return w
}

func (c *call) images(w windows) value { return c.flat("X", c.arg("X").sizes()[0], w.pixels()) }

// flat is shaped for an argument that may be a tensor, whose first axis gives the rows.
func (c *call) flat(param string, rows, cols int) value {
	x := c.arg(param).imageRows()
	c.require(x.rows == rows && x.cols == cols, "%s is %s, not %d x %d", param, x.shape(), rows, cols)
	return x
}

func (x value) imageRows() value {
	sizes := x.sizes()
	x.leading, x.rows, x.cols = nil, sizes[0], cellCount(sizes[1:])
	return x
}

// likeArg returns a matrix of images as a tensor, if the argument is one.
func (c *call) likeArg(param string, x value, channels int, sizes []int) value {
	if c.raw(param).rank() == 2 {
		return x
	}
	return shaped(x.cells, append([]int{x.rows, channels}, sizes...))
}

// slack is how far the window can move along an axis.
func (w windows) slack(axis int) int {
	return w.image[axis] + 2*w.margin[axis] - w.dilation[axis]*(w.size[axis]-1) - 1
}

func (w windows) steps() (steps []int) {
	for axis, stride := range w.stride {
		steps = append(steps, w.slack(axis)/stride+1)
	}
	return steps
}

func (w windows) positions() int { return cellCount(w.steps()) }
func (w windows) pixels() int    { return w.channels * cellCount(w.image) }
func (w windows) weights() int   { return w.channels / w.groups * cellCount(w.size) }

// covered returns the index of each pixel of a channel under the window at a position, in row-major order.
func (w windows) covered(channel, position int) (pixels []int) {
	place := placeOf(position, w.steps())
	for tap := range cellCount(w.size) {
		index := channel
		for axis, within := range placeOf(tap, w.size) {
			i := place[axis]*w.stride[axis] + within*w.dilation[axis] - w.margin[axis]
			if i < 0 || i >= w.image[axis] {
				index = padding
				break
			}
			index = index*w.image[axis] + i
		}
		pixels = append(pixels, index)
	}
	return pixels
}

// eachWeight visits every product in a convolution: its image, its filter, and its column in each matrix.
func (w windows) eachWeight(images int, visit func(n, k, in, weight, out int)) {
	positions, channels, filters := w.positions(), w.channels/w.groups, w.filters/w.groups
	for position := range positions {
		for channel := range w.channels {
			covered := w.covered(channel, position)
			for nk := range images * filters {
				for i, in := range covered {
					k := channel/channels*filters + nk%filters
					visit(nk/filters, k, in, channel%channels*len(covered)+i, k*positions+position)
				}
			}
		}
	}
}

func pixel(image []cell, index int, outside float64) cell {
	if index == padding {
		return exact(outside)
	}
	return image[index]
}

// accumulators is a matrix whose cells are being added up.
type accumulators struct {
	rows, cols int
	cells      []accumulator
}

func newAccumulators(rows, cols int) accumulators {
	return accumulators{rows, cols, make([]accumulator, rows*cols)}
}

func (t accumulators) add(i, j int, x cell) { t.cells[i*t.cols+j].add(x) }

func (t accumulators) result(a arithmetic) value {
	return build(t.rows, t.cols, func(i, j int) cell { return anySign(t.cells[i*t.cols+j].running(a)) })
}

func convolve(c *call) value {
	w := c.windows("filter_shape")
	x, f := c.images(w), c.flat("F", w.filters, w.weights())
	y := newAccumulators(x.rows, w.filters*w.positions())
	w.eachWeight(x.rows, func(n, k, in, weight, out int) { y.add(n, out, c.mul(pixel(x.row(n), in, 0), f.at(k, weight))) })
	return c.likeArg("X", y.result(c.arithmetic), w.filters, w.steps())
}

// pooling reduces each window, in which the padding holds the given value.
func pooling(names string, outside float64, reduce reducer) builtin {
	return floating(builtin{names, "X" + poolShapes, func(c *call) value {
		w := c.windows("pool_size")
		x := c.images(w)
		y := build(x.rows, w.channels*w.positions(), func(n, out int) cell {
			covered := w.covered(out/w.positions(), out%w.positions())
			return reduce(c.arithmetic, mapped(covered, func(in int) cell { return pixel(x.row(n), in, outside) }))
		})
		return c.likeArg("X", y, w.channels, w.steps())
	}})
}

// gradientSplitter splits the gradient of a window among its pixels. The padding holds NaN.
type gradientSplitter func(a arithmetic, window []cell, dout cell) []cell

func poolingBackward(names string, share gradientSplitter) builtin {
	return builtin{names, "X dout" + poolShapes, func(c *call) value {
		w := c.windows("pool_size")
		x := c.images(w)
		dout, dx := c.flat("dout", x.rows, w.channels*w.positions()), newAccumulators(x.rows, x.cols)
		for n := range x.rows {
			for out, gradient := range dout.row(n) {
				covered := w.covered(out/w.positions(), out%w.positions())
				window := mapped(covered, func(in int) cell { return pixel(x.row(n), in, math.NaN()) })
				for i, part := range share(c.arithmetic, window, gradient) {
					if covered[i] != padding {
						dx.add(n, covered[i], part)
					}
				}
			}
		}
		return c.likeArg("X", dx.result(c.arithmetic), w.channels, w.image)
	}}
}

// toFirstMaximum gives the gradient to the first maximum, if that is above the floor.
func toFirstMaximum(floor float64) gradientSplitter {
	return func(_ arithmetic, window []cell, dout cell) []cell {
		parts, best, winner, unsure := make([]cell, len(window)), exact(floor), -1, false
		for i, x := range window {
			wins := less(best, x)
			if unsure = unsure || wins.err > 0; wins.v != 0 {
				best, winner = x, i
			}
		}
		if winner >= 0 {
			parts[winner] = dout
		}
		if unsure {
			return mapped(parts, func(x cell) cell { return unknown(x.v) })
		}
		return parts
	}
}

// perChannel combines each run of columns with that channel's cell of b.
func (c *call) perChannel(f func(x, y cell) cell, x, b value) value {
	run := c.runLength(x, len(b.cells))
	rows := x.imageRows()
	return shaped(build(rows.rows, rows.cols, func(i, j int) cell { return f(rows.at(i, j), b.cells[j/run]) }).cells, x.sizes())
}

func (c *call) runLength(x value, channels int) int {
	c.require(x.rank() == 2 || x.sizes()[1] == channels, "%s does not have %d channels", x.shape(), channels)
	x = x.imageRows()
	c.require(channels > 0 && x.cols%channels == 0, "%s does not split into %d channels", x.shape(), channels)
	return x.cols / channels
}

// eachChannel reduces all the cells of each channel, to a column.
func (c *call) eachChannel(reduce reducer, x value, channels int) value {
	run := c.runLength(x, channels)
	x = x.imageRows()
	return build(channels, 1, func(k, _ int) cell { return reduce(c.arithmetic, x.block(0, k*run, x.rows, run).cells) })
}
