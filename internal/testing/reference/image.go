package reference

import (
	"math"
)

const (
	convShapes = " input_shape filter_shape stride padding"
	poolShapes = " input_shape pool_size stride padding"
)

// imageOps work on a batch of images, one a row, each laid out by channel, row and column.
var imageOps = []builtin{
	{"CONV2D conv2d", "X F" + convShapes, convolve},
	{"CONV2D_BIAS_ADD", "X b F" + convShapes, func(c *call) value { return c.perChannel(c.add, convolve(c), c.arg("b")) }},
	{"CONV2D_BACKWARD_FILTER conv2d_backward_filter", "X dout" + convShapes, func(c *call) value {
		w := c.windows("filter_shape")
		x := c.images(w)
		dout, df := c.shaped("dout", x.rows, w.filters*w.positions()), newAccumulators(w.filters, w.weights())
		w.eachWeight(x.rows, func(n, k, in, weight, out int) { df.add(k, weight, c.mul(dout.at(n, out), pixel(x.row(n), in, 0))) })
		return df.result(c.arithmetic)
	}},
	{"CONV2D_BACKWARD_DATA conv2d_backward_data", "F dout" + convShapes, func(c *call) value {
		w := c.windows("filter_shape")
		f, dout := c.shaped("F", w.filters, w.weights()), c.shaped("dout", c.arg("dout").rows, w.filters*w.positions())
		dx := newAccumulators(dout.rows, w.pixels())
		w.eachWeight(dout.rows, func(n, k, in, weight, out int) {
			if in != padding {
				dx.add(n, in, c.mul(dout.at(n, out), f.at(k, weight)))
			}
		})
		return dx.result(c.arithmetic)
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

// windows describes how a window slides over an image. Each pair is vertical, then horizontal.
type windows struct {
	channels, filters           int
	image, size, stride, margin [2]int
}

// padding stands for the index of a pixel outside the image.
const padding = -1

// windows reads the shapes of a call. The window's size is at the end of the named list.
func (c *call) windows(window string) windows {
	lastTwo := func(param string) [2]int {
		list := c.integers(param)
		c.require(len(list) >= 2 && min(list[len(list)-2], list[len(list)-1]) >= 0, "%s needs two sizes", param)
		return [2]int(list[len(list)-2:])
	}
	input := c.integers("input_shape")
	c.require(len(input) == 4, "input_shape needs four sizes")
	w := windows{channels: input[1], image: lastTwo("input_shape"), size: lastTwo(window), stride: [2]int{1, 1}}
	w.filters = c.integers(window)[0]
	if c.has("stride") {
		w.stride = lastTwo("stride")
	}
	if c.has("padding") {
		w.margin = lastTwo("padding")
	}
	for axis := range 2 {
		c.require(w.stride[axis] > 0 && w.size[axis] <= w.image[axis]+2*w.margin[axis], "the window does not fit the image")
	}
	return w
}

func (c *call) images(w windows) value { return c.shaped("X", c.arg("X").rows, w.pixels()) }

func (w windows) steps(axis int) int {
	return (w.image[axis]+2*w.margin[axis]-w.size[axis])/w.stride[axis] + 1
}

func (w windows) positions() int { return w.steps(0) * w.steps(1) }
func (w windows) pixels() int    { return w.channels * w.image[0] * w.image[1] }
func (w windows) weights() int   { return w.channels * w.size[0] * w.size[1] }

// covered returns the index of each pixel of a channel under the window at a position, row by row.
func (w windows) covered(channel, position int) (pixels []int) {
	top, left := position/w.steps(1)*w.stride[0]-w.margin[0], position%w.steps(1)*w.stride[1]-w.margin[1]
	for i := top; i < top+w.size[0]; i++ {
		for j := left; j < left+w.size[1]; j++ {
			if 0 <= i && i < w.image[0] && 0 <= j && j < w.image[1] {
				pixels = append(pixels, (channel*w.image[0]+i)*w.image[1]+j)
			} else {
				pixels = append(pixels, padding)
			}
		}
	}
	return pixels
}

// eachWeight visits every product in a convolution: its image, its filter, and its column in each matrix.
func (w windows) eachWeight(images int, visit func(n, k, in, weight, out int)) {
	for position := range w.positions() {
		for channel := range w.channels {
			covered := w.covered(channel, position)
			for nk := range images * w.filters {
				for i, in := range covered {
					k := nk % w.filters
					visit(nk/w.filters, k, in, channel*len(covered)+i, k*w.positions()+position)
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
	x, f := c.images(w), c.shaped("F", w.filters, w.weights())
	y := newAccumulators(x.rows, w.filters*w.positions())
	w.eachWeight(x.rows, func(n, k, in, weight, out int) { y.add(n, out, c.mul(pixel(x.row(n), in, 0), f.at(k, weight))) })
	return y.result(c.arithmetic)
}

// pooling reduces each window, in which the padding holds the given value.
func pooling(names string, outside float64, reduce reducer) builtin {
	return floating(builtin{names, "X" + poolShapes, func(c *call) value {
		w := c.windows("pool_size")
		x := c.images(w)
		return build(x.rows, w.channels*w.positions(), func(n, out int) cell {
			covered := w.covered(out/w.positions(), out%w.positions())
			return reduce(c.arithmetic, mapped(covered, func(in int) cell { return pixel(x.row(n), in, outside) }))
		})
	}})
}

// gradientSplitter splits the gradient of a window among its pixels. The padding holds NaN.
type gradientSplitter func(a arithmetic, window []cell, dout cell) []cell

func poolingBackward(names string, share gradientSplitter) builtin {
	return builtin{names, "X dout" + poolShapes, func(c *call) value {
		w := c.windows("pool_size")
		x := c.images(w)
		dout, dx := c.shaped("dout", x.rows, w.channels*w.positions()), newAccumulators(x.rows, x.cols)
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
		return dx.result(c.arithmetic)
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
	return build(x.rows, x.cols, func(i, j int) cell { return f(x.at(i, j), b.cells[j/run]) })
}

func (c *call) runLength(x value, channels int) int {
	c.require(channels > 0 && x.cols%channels == 0, "%s does not split into %d channels", x.shape(), channels)
	return x.cols / channels
}

// eachChannel reduces all the cells of each channel, to a column.
func (c *call) eachChannel(reduce reducer, x value, channels int) value {
	run := c.runLength(x, channels)
	return build(channels, 1, func(k, _ int) cell { return reduce(c.arithmetic, x.block(0, k*run, x.rows, run).cells) })
}
