package operator

import (
	"math"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

var signals = []row{
	{"DFT", 17, "input:F dft_length?:L axis?:L@20-", "inverse onesided axis@-19", dft},
	{"STFT", 17, "signal:F frame_step:L window?:F frame_length?:L", "onesided", stft},
	{"HannWindow", 17, "size:L", "periodic output_datatype", cosineWindow(0.5, -0.5)},
	{"HammingWindow", 17, "size:L", "periodic output_datatype", cosineWindow(25.0/46, -21.0/46)},
	{"BlackmanWindow", 17, "size:L", "periodic output_datatype", cosineWindow(0.42, -0.5, 0.08)},
	{"MelWeightMatrix", 17, "num_mel_bins:L dft_length:L sample_rate:L lower_edge_hertz:F upper_edge_hertz:F", "output_datatype", melWeights},
}

func dft(c *Call) array {
	x, inverse, onesided := c.in(0), c.flag("inverse"), c.flag("onesided")
	x.RequireRank("the input", 2, graph.MaxRank)
	given := c.intOr(2, "the axis", -2)
	if c.Version < 20 {
		given = c.Int(c.intAttr("axis", 1))
	}
	axis := c.axesOf([]integer{given}, x.Rank(), 1)
	c.Require(axis.has(x.Rank()-1).Not(), "the last axis holds the parts of a number, so it cannot be transformed")
	n := c.Int(0)
	for i, size := range x.Shape() {
		n = axis.has(i).Choose(size, n)
	}
	if inverse && onesided {
		n = n.Sub(1).Mul(2)
	}
	return c.fourier(x, axis.axes[0], c.intOr(1, "dft_length", n), inverse, onesided)
}

// fourier returns transforms of length n along an axis of x, whose last axis has the one or two parts of a number.
func (c *Call) fourier(x array, axis, n integer, inverse, onesided bool) array {
	shape, parts, length, outParts := x.Shape(), x.Dim(-1), n, 2
	c.Require(parts.Equal(1).Or(parts.Equal(2)), "the last axis of %v must have the size 1 or 2", x)
	c.Require(n.AtLeast(1), "a transform cannot have the length %v", n)
	if onesided && inverse {
		outParts = 1
	} else if onesided {
		c.Require(parts.Equal(1), "a one-sided transform needs a real signal, not %v", x)
		length = n.Div(2).Add(1)
	}
	outer, given, inner := c.Int(1), c.Int(1), c.Int(1)
	for i, size := range shape[:x.Rank()-1] {
		outer, inner = outer.Mul(axis.AtMost(i).Choose(1, size)), inner.Mul(axis.Less(i).Choose(size, 1))
		given, shape[i] = axis.Equal(i).Choose(size, given), axis.Equal(i).Choose(length, size)
	}
	lines := x.Widened().Reshape(outer, c.Product(given, inner, parts))
	y := c.Routine("DFT", lines, given, inner, parts, n, inverse, onesided).Result(0, lines.Elem(), outer, length.Mul(inner).Mul(outParts))
	return y.Reshape(shape[:x.Rank()-1], outParts).As(x.Elem())
}

func stft(c *Call) array {
	x, step, window := c.in(0), c.in(1).Int("frame_step"), c.in(2)
	if x.RequireRank("the signal", 2, 3); x.Rank() == 2 {
		x = x.Unsqueeze(2)
	}
	length := x.Dim(1)
	if window.Exists() {
		length = window.Count()
	}
	length = c.intOr(3, "frame_length", length)
	c.Require(step.AtLeast(1), "frame_step must be at least 1, not %v", step)
	c.Require(length.AtMost(x.Dim(1)), "a frame of %v samples does not fit in the signal %v", length, x)
	starts := c.Iota(tensor.Int64, x.Dim(1).Sub(length).Div(step).Add(1)).Mul(step)
	frames := x.Take(1, starts.Unsqueeze(1).Add(c.Iota(tensor.Int64, length)))
	if window.Exists() {
		frames = frames.Mul(window.Conform("the window", length).Unsqueeze(1))
	}
	return c.fourier(frames, c.Int(2), length, false, c.intAttr("onesided", 1) != 0)
}

// cosineWindow returns the window that is a sum of the harmonics 0, 1 and so on, with these weights.
func cosineWindow(weights ...float64) func(*Call) array {
	return func(c *Call) array {
		size := c.in(0).Int("the size")
		period := size
		if c.intAttr("periodic", 1) == 0 {
			period = size.Sub(1).Max(1)
		}
		angle := c.Iota(tensor.Float64, size).Mul(2 * math.Pi).Div(period)
		y := angle.Like(weights[0])
		for k, weight := range weights[1:] {
			y = y.Add(angle.Mul(k + 1).Apply(graph.Cos).Mul(weight))
		}
		return y.Cast(c.typeAttr("output_datatype", tensor.Float32))
	}
}

// melWeights places its triangles on whole bins, as ONNX's reference does.
func melWeights(c *Call) array {
	bands, length, rate := c.in(0).Int("num_mel_bins"), c.in(1).Int("dft_length"), c.in(2).Int("sample_rate")
	c.Require(bands.AtLeast(0).And(length.AtLeast(0)).And(rate.AtLeast(1)), "num_mel_bins, dft_length and sample_rate must be positive")
	pitch := func(i int, name string) array { return c.in(i).Item(name).Cast(tensor.Float64).Div(700).Add(1).Log() } // in proportion to mels
	lowest, highest := pitch(3, "lower_edge_hertz"), pitch(4, "upper_edge_hertz")
	hertz := c.Iota(tensor.Float64, bands.Add(2)).Mul(highest.Sub(lowest).Div(bands.Add(2))).Add(lowest).Exp().Sub(1).Mul(700)
	edges := hertz.Mul(length.Add(1)).Div(rate).Floor()
	left, peak, right := edges.Slice(0, 0, bands), edges.Slice(0, 1, bands), edges.Slice(0, 2, bands)
	bin := c.Iota(tensor.Float64, length.Div(2).Add(1)).Unsqueeze(1)
	slope := bin.Less(peak).Where(bin.Sub(left).Div(peak.Sub(left).Max(1)), right.Sub(bin).Div(right.Sub(peak).Max(1)))
	return bin.Equal(peak).Where(1, slope.Max(0)).Cast(c.typeAttr("output_datatype", tensor.Float32))
}
