package operator

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

const (
	convolutionAttributes = "auto_pad pads strides dilations group kernel_shape"
	poolingAttributes     = "auto_pad pads strides kernel_shape! "
)

var images = []row{
	{"Conv", 1, "X:F W:F B?:F", convolutionAttributes, func(c *Call) array { return c.withBias(c.convolve(c.in(0), c.in(1)), c.in(2)) }},
	{"ConvTranspose", 1, "X:F W:F B?:F", convolutionAttributes + " output_padding output_shape", convTranspose},
	{"MaxPool", 1, "X:N", poolingAttributes + "storage_order@8- ceil_mode@10- dilations@10-", maxPool},
	{"AveragePool", 1, "X:F", poolingAttributes + "count_include_pad@7- ceil_mode@10- dilations@19-", averagePool},
	{"LpPool", 2, "X:F", poolingAttributes + "p ceil_mode@18- dilations@18-", func(c *Call) array {
		return c.norm(c.in(0), func(x array) array { return x.Pool(graph.ReduceSum, 0, c.ceiled(x, c.poolWindows(x))) })
	}},
	{"GlobalAveragePool", 1, "X:F", "", unary(globalAverage)},
	{"GlobalMaxPool", 1, "X:F", "", unary(func(x array) array { return x.Reduce(graph.ReduceMax, x.AxesFrom(2)...) })},
	{"GlobalLpPool", 2, "X:F", "p", func(c *Call) array {
		return c.norm(c.in(0), func(x array) array { return x.Sum(x.AxesFrom(2)...) })
	}},
}

// statedWindows returns the windows that the attributes give, with the padding of pads.
func (c *Call) statedWindows(taps []integer) []ndarray.Window {
	count := len(taps)
	strides, dilations, pads := c.sizesAttr("strides", count, 1), c.sizesAttr("dilations", count, 1), c.sizesAttr("pads", 2*count, 0)
	if c.autoPad() != "NOTSET" {
		clear(pads)
	}
	windows := make([]ndarray.Window, count)
	for i := range windows {
		c.Require(taps[i].AtLeast(1), "the window %v has no taps", taps)
		windows[i] = ndarray.Window{Taps: taps[i], Stride: c.Int(strides[i]), Dilation: c.Int(dilations[i]), Before: c.Int(pads[i]), After: c.Int(pads[count+i])}
	}
	return windows
}

func (c *Call) autoPad() string {
	if c.stringAttr("auto_pad", "") == "" {
		return "NOTSET"
	}
	return c.choice("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
}

// share divides padding between the two ends of an axis.
func share(w *ndarray.Window, total integer, moreAfter bool) {
	if w.Before, w.After = total.Div(2), total.Sub(total.Div(2)); !moreAfter {
		w.Before, w.After = w.After, w.Before
	}
}

// windows returns those over images x, with the padding that auto_pad asks for.
func (c *Call) windows(x array, taps []integer) []ndarray.Window {
	windows := c.statedWindows(taps)
	if mode := c.autoPad(); mode == "SAME_UPPER" || mode == "SAME_LOWER" {
		for i, w := range windows {
			size := x.Dim(2 + i)
			share(&windows[i], size.CeilDiv(w.Stride).Sub(1).Mul(w.Stride).Add(w.Span()).Sub(size).Max(0), mode == "SAME_UPPER")
		}
	}
	return windows
}

// taps returns the spatial sizes of filters for images x.
func (c *Call) taps(x, filters array) []integer {
	x.RequireRank("the images", 3, 5)
	if filters.RequireRank("the filters", x.Rank(), x.Rank()); len(c.intsAttr("kernel_shape")) > 0 {
		filters = filters.Conform("the filters", filters.Shape()[:2], c.sizesAttr("kernel_shape", x.Rank()-2, 1))
	}
	return filters.Shape()[2:]
}

func (c *Call) convolve(x, filters array) array {
	taps := c.taps(x, filters)
	return x.Conv(filters.Conform("the filters", filters.Shape()[:2], taps), c.Int(c.countAttr("group", 1)), c.windows(x, taps))
}

// perChannel returns a vector as an operand for the channels of x.
func perChannel(x, vector array, name string) array {
	return vector.Conform(name, x.Dim(1)).Along(0, x.Rank()-1)
}

func (c *Call) withBias(y, bias array) array {
	if !bias.Exists() {
		return y
	}
	return y.Add(perChannel(y, bias, "the bias"))
}

func convTranspose(c *Call) array {
	x, filters := c.in(0), c.in(1)
	taps := c.taps(x, filters)
	windows, extra, wanted := c.statedWindows(taps), c.sizesAttr("output_padding", len(taps), 0), c.intsAttr("output_shape")
	if len(wanted) == x.Rank() {
		wanted = wanted[2:]
	}
	c.Require(c.Bool(len(wanted) == 0 || len(wanted) == len(taps)), "output_shape must have %v values", len(taps))
	for i := range windows {
		w, size := &windows[i], x.Dim(2+i)
		switch full, mode := size.Sub(1).Mul(w.Stride).Add(w.Span()).Add(extra[i]), c.autoPad(); {
		case len(wanted) > 0:
			share(w, full.Sub(wanted[i]).Max(0), mode == "SAME_UPPER")
			w.After = full.Sub(wanted[i]).Sub(w.Before)
		case mode == "SAME_UPPER" || mode == "SAME_LOWER":
			share(w, full.Sub(size.Mul(w.Stride)).Max(0), mode == "SAME_UPPER")
			w.After = full.Sub(size.Mul(w.Stride)).Sub(w.Before)
		}
		w.After = w.After.Sub(extra[i])
	}
	filters = filters.Conform("the filters", filters.Shape()[:2], taps)
	return c.withBias(x.ConvTranspose(filters, c.Int(c.countAttr("group", 1)), windows), c.in(2))
}

func (c *Call) poolWindows(x array) []ndarray.Window {
	x.RequireRank("the images", 3, 5)
	c.Require(c.Bool(len(c.intsAttr("kernel_shape")) > 0), "the attribute kernel_shape is empty")
	return c.windows(x, c.Ints(c.sizesAttr("kernel_shape", x.Rank()-2, 1)))
}

// ceiled returns windows with the padding that ceil_mode adds: enough for a last, partial position, unless that would
// start in the padding.
func (c *Call) ceiled(x array, windows []ndarray.Window) []ndarray.Window {
	if !c.flag("ceil_mode") || c.autoPad() != "NOTSET" {
		return windows
	}
	windows = slices.Clone(windows)
	for i, w := range windows {
		end := x.Dim(2 + i).Add(w.Before)
		last := end.Add(w.After).Sub(w.Span()).Add(w.Stride).Sub(1).Max(0).Div(w.Stride).Min(end.Sub(1).Max(0).Div(w.Stride))
		windows[i].After = last.Mul(w.Stride).Add(w.Span()).Sub(end).Max(0)
	}
	return windows
}

func maxPool(c *Call) array {
	x := c.in(0)
	windows := c.ceiled(x, c.poolWindows(x))
	if x.Elem().IsInteger() {
		c.Require(c.Bool(x.Elem().Size() == 1), "the images must be floats or bytes, not %v", x)
		x = x.Cast(tensor.Float32) // exactly
	}
	if c.wants(1) {
		c.Output(1, c.maximalPixels(x, windows))
	}
	return x.Pool(graph.ReduceMax, math.Inf(-1), windows).As(c.in(0).Elem())
}

// maximalPixels returns where the first maximum of each window is, counted through all cells of x.
func (c *Call) maximalPixels(x array, windows []ndarray.Window) array {
	planes, pixels := x.Merge(2, x.Rank()), x.WindowIndices(windows)
	inside := pixels.AtLeast(0)
	taps := inside.Where(planes.Take(2, pixels.Max(0)), math.Inf(-1))
	isMaximal := taps.Equal(taps.Reduce(graph.ReduceMax, -1)).Or(taps.IsNaN()).And(inside)
	first := isMaximal.Where(pixels, planes.Dim(2)).Reduce(graph.ReduceMin, -1).Squeeze(-1)
	if c.flag("storage_order") { // column-major
		rest := first
		first = first.Like(0)
		for _, size := range slices.Backward(x.Shape()[2:]) {
			first, rest = first.Mul(size).Add(rest.Rem(size)), rest.Div(size)
		}
	}
	return first.Add(c.Iota(tensor.Int64, x.Dim(0).Mul(x.Dim(1))).Reshape(x.Shape()[:2]).Along(0, x.Rank()).Mul(planes.Dim(2)))
}

func globalAverage(x array) array { return x.Mean(x.AxesFrom(2)...) }

func averagePool(c *Call) array {
	x := c.in(0)
	stated := c.poolWindows(x)
	windows, terms := c.ceiled(x, stated), x.Like(1)
	sums := x.Pool(graph.ReduceSum, 0, windows)
	for i, w := range windows {
		low, high := c.Int(0), x.Dim(2+i)
		if c.flag("count_include_pad") {
			low, high = w.Before.Neg(), high.Add(stated[i].After)
		}
		if low == w.Before.Neg() && high == x.Dim(2+i).Add(w.After) {
			terms = terms.Mul(w.Taps)
			continue
		}
		pixels := w.Pixels(x.Dim(2 + i))
		terms = terms.Mul(pixels.AtLeast(low).And(pixels.Less(high)).Cast(x.Widened().Elem()).Sum(1).Squeeze(1).As(x.Elem()).Along(0, len(windows)-i))
	}
	return sums.Div(terms)
}

// norm returns the p-norm of what a function sums.
func (c *Call) norm(x array, sum func(array) array) array {
	p := c.countAttr("p", 2)
	return sum(x.Abs().Apply(graph.Pow, p)).Apply(graph.Pow, 1/float64(p))
}
