package operator

import (
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

var normalisations = []row{
	{"BatchNormalization", 6, "X:F scale:F2 B:F2 input_mean:F3 input_var:F3", "epsilon momentum is_test@-6 spatial@-8 training_mode@14-", batchNormalization},
	{"InstanceNormalization", 6, "input:F scale:F B:F", "epsilon", func(c *Call) array {
		x := c.in(0)
		x.RequireRank("the input", 3, graph.MaxRank)
		planes, _, _ := standardise(x.Merge(2, x.Rank()), 2, c.epsilon())
		return planes.Mul(perChannel(planes, c.in(1), "scale")).Add(perChannel(planes, c.in(2), "B")).Reshape(x.Shape())
	}},
	{"GroupNormalization", 18, "X:F scale:F bias:F", "epsilon num_groups! stash_type@21-", groupNormalization},
	// It is in the default domain since version 17, but onnxruntime's optimiser writes it in earlier ones too.
	{"LayerNormalization", 1, "X:F Scale:F2 B?:F2", "axis epsilon stash_type", layerNormalization},
	{"RMSNormalization", 23, "X:F scale:F2", "axis epsilon stash_type", rmsNormalization},
	// This is onnxruntime's name for the same, which it writes in the default domain.
	{"SimplifiedLayerNormalization", 1, "X:F scale:F2", "axis epsilon stash_type", rmsNormalization},
	{"MeanVarianceNormalization", 9, "X:F", "axes", func(c *Call) array {
		axes := []int{0, 2, 3}
		if c.has("axes") {
			axes = c.intsAttr("axes")
		}
		centred := c.in(0).Sub(c.in(0).Mean(axes...))
		return centred.Div(centred.Square().Mean(axes...).Sqrt().Add(1e-9))
	}},
	{"LpNormalization", 1, "input:F", "axis p", func(c *Call) array {
		norm := c.norm(c.in(0), func(x array) array { return x.Sum(c.intAttr("axis", -1)) })
		return c.in(0).Div(norm.Equal(0).Where(1, norm))
	}},
	{"LRN", 1, "X:F", "alpha beta bias size!", localResponse},
}

func (c *Call) epsilon() float64 { return c.floatAttr("epsilon", 1e-5) }

func (c *Call) stashType() tensor.Type {
	stash := c.typeAttr("stash_type", tensor.Float32)
	c.Require(c.Bool(stash.IsFloat()), "stash_type must be a float, not %v", stash)
	return stash
}

// stashed returns x in the precision of stash_type, if that is more than it is computed in.
func (c *Call) stashed(x array) array {
	if c.stashType() == tensor.Float64 {
		return x.Cast(tensor.Float64)
	}
	return x
}

// standardise gives x the mean 0 and the variance 1 over its axes from the given one on. It also returns the mean, and
// the inverse of the standard deviation.
func standardise(x array, axis int, epsilon float64) (y, mean, inverse array) {
	mean = x.Mean(x.AxesFrom(x.Axis(axis))...)
	y, inverse = rootMeanSquare(x.Sub(mean), axis, epsilon)
	return y, mean, inverse
}

// rootMeanSquare divides x by its root mean square over the axes from the given one on, and also returns the factor.
func rootMeanSquare(x array, axis int, epsilon float64) (y, inverse array) {
	inverse = x.Square().Mean(x.AxesFrom(x.Axis(axis))...).Add(epsilon).Sqrt().Reciprocal()
	return x.Mul(inverse), inverse
}

// affine returns x * scale + bias, where the bias may be absent. Both broadcast to x.
func affine(x, scale, bias array) array {
	if x = x.Mul(scale.As(x.Elem()).FitTo(x.Shape())); bias.Exists() {
		return x.Add(bias.As(x.Elem()).FitTo(x.Shape()))
	}
	return x
}

func layerNormalization(c *Call) array {
	y, mean, inverse := standardise(c.stashed(c.in(0)), c.intAttr("axis", -1), c.epsilon())
	c.Output(1, mean.As(c.stashType()))
	c.Output(2, inverse.As(c.stashType()))
	return affine(y.As(c.in(0).Elem()), c.in(1), c.in(2))
}

func rmsNormalization(c *Call) array {
	y, inverse := rootMeanSquare(c.stashed(c.in(0)), c.intAttr("axis", -1), c.epsilon())
	c.Output(1, inverse.As(c.stashType()))
	return affine(y.As(c.in(1).Elem()), c.in(1), array{})
}

// standardiseGroups standardises each group of the channels of x, and returns [batch, groups, cells].
func (c *Call) standardiseGroups(x array, groups int) array {
	x.RequireRank("X", 2, graph.MaxRank)
	y, _, _ := standardise(c.stashed(x).Merge(2, x.Rank()).Unflatten(1, groups, x.Dim(1).Div(groups)).Merge(2, 4), 2, c.epsilon())
	return y.As(x.Elem())
}

func groupNormalization(c *Call) array {
	x := c.in(0)
	y := c.standardiseGroups(x, c.countAttr("num_groups", 0))
	if c.Version >= 21 { // before that, the scales and the biases are for groups
		y = y.Reshape(x.Shape()).Merge(2, x.Rank())
	}
	return y.Mul(perChannel(y, c.in(1), "scale")).Add(perChannel(y, c.in(2), "bias")).Reshape(x.Shape())
}

func batchNormalization(c *Call) array {
	x := c.in(0)
	x.RequireRank("X", 1, graph.MaxRank)
	if x.Rank() == 1 || c.intAttr("spatial", 1) == 0 { // each cell of an image has statistics of its own
		x = x.Merge(1, x.Rank())
	}
	channels := func(i int, name string) array { return perChannel(x, c.in(i).Flat().As(x.Elem()), name) }
	mean, variance := channels(3, "mean"), channels(4, "var")
	if c.flag("training_mode") || c.Version < 14 && c.wants(1) {
		axes, momentum := append(x.AxesFrom(2), 0), c.floatAttr("momentum", 0.9)
		batchMean := x.Mean(axes...).Squeeze(0)
		statistics := []array{batchMean, x.Sub(batchMean).Square().Mean(axes...).Squeeze(0)}
		for i, running := range []array{mean, variance} {
			given := c.in(3 + i)
			c.Output(1+i, running.Mul(momentum).Add(statistics[i].Mul(1-momentum)).Reshape(given.Shape()).As(given.Elem()))
			c.Output(3+i, statistics[i].Reshape(given.Shape()).As(given.Elem()))
		}
		mean, variance = statistics[0], statistics[1]
	}
	scale := channels(1, "scale").Div(variance.Add(c.epsilon()).Sqrt())
	return x.Sub(mean).Mul(scale).Add(channels(2, "B")).Reshape(c.in(0).Shape())
}

func localResponse(c *Call) array {
	x, size := c.in(0), c.countAttr("size", 0)
	x.RequireRank("X", 2, graph.MaxRank)
	one := c.Int(1)
	across := ndarray.Window{Taps: c.Int(size), Stride: one, Dilation: one, Before: c.Int((size - 1) / 2), After: c.Int(size / 2)}
	along := ndarray.Window{Taps: one, Stride: one, Dilation: one, Before: c.Int(0), After: c.Int(0)}
	// The channels and the pixels are the two axes of one plane.
	sums := x.Square().Merge(2, x.Rank()).Unsqueeze(1).Pool(graph.ReduceSum, 0, []ndarray.Window{across, along}).Reshape(x.Shape())
	return x.Div(sums.Mul(c.floatAttr("alpha", 1e-4)/float64(size)).Add(c.floatAttr("bias", 1)).Apply(graph.Pow, c.floatAttr("beta", 0.75)))
}
