package operator

import (
	"math"

	"github.com/opcc/opcc/internal/ir/graph"
)

var activations = []row{
	{"Relu", 6, "X:N", "", unary(relu)},
	{"LeakyRelu", 6, "X:F", "alpha", func(c *Call) array { return leakyRelu(c.in(0), c.floatAttr("alpha", 0.01)) }},
	{"PRelu", 6, "X:N slope:N", "", prelu},
	{"ThresholdedRelu", 10, "X:F", "alpha", func(c *Call) array { return thresholdedRelu(c.in(0), c.floatAttr("alpha", 1)) }},
	{"Elu", 6, "X:F", "alpha", func(c *Call) array { return elu(c.in(0), c.floatAttr("alpha", 1)) }},
	{"Selu", 6, "X:F", "alpha gamma", func(c *Call) array {
		return elu(c.in(0), c.floatAttr("alpha", 1.6732632)).Mul(c.floatAttr("gamma", 1.050701))
	}},
	{"Celu", 12, "X:F", "alpha", func(c *Call) array {
		x, alpha := c.in(0), c.floatAttr("alpha", 1)
		return x.Less(0).Where(x.Div(alpha).Apply(graph.Expm1).Mul(alpha), x)
	}},
	{"Sigmoid", 6, "X:F", "", primitive(graph.Sigmoid)},
	{"HardSigmoid", 6, "X:F", "alpha beta", func(c *Call) array {
		return hardSigmoid(c.in(0), c.floatAttr("alpha", 0.2), c.floatAttr("beta", 0.5))
	}},
	{"HardSwish", 14, "X:F", "", unary(func(x array) array { return x.Mul(hardSigmoid(x, 1.0/6, 0.5)) })},
	{"Swish", 24, "X:F", "alpha", func(c *Call) array { return swish(c.in(0), c.floatAttr("alpha", 1)) }},
	{"Softplus", 1, "X:F", "", unary(softplus)},
	{"Softsign", 1, "input:F", "", unary(softsign)},
	{"Mish", 18, "X:F", "", unary(func(x array) array { return x.Mul(softplus(x).Apply(graph.Tanh)) })},
	{"Gelu", 20, "X:F", "approximate", func(c *Call) array {
		if c.choice("approximate", "none", "tanh") == "tanh" {
			return tanhGelu(c.in(0))
		}
		return gelu(c.in(0))
	}},
	{"Shrink", 9, "input:N", "bias lambd", func(c *Call) array {
		bias, limit := c.floatAttr("bias", 0), c.floatAttr("lambd", 0.5)
		return inFloats(c.in(0), func(x array) array { return x.Less(-limit).Where(x.Add(bias), x.Greater(limit).Where(x.Sub(bias), 0)) })
	}},

	{"Softmax", 1, "input:F", "axis", alongAxis(array.Softmax)},
	{"LogSoftmax", 1, "input:F", "axis", alongAxis(array.LogSoftmax)},
	{"Hardmax", 1, "input:F", "axis", alongAxis(hardmax)},
}

func relu(x array) array { return x.Max(0) }

func leakyRelu(x array, slope any) array { return x.Less(0).Where(x.Mul(slope), x) }

func prelu(c *Call) array {
	x, slope := c.in(0), c.in(1)
	if c.Version < 7 && slope.Rank() == 1 && x.Rank() > 1 { // one for each channel
		slope = slope.Along(1, x.Rank())
	}
	return leakyRelu(x, slope.FitTo(x.Shape()))
}

func thresholdedRelu(x array, alpha float64) array { return x.Greater(alpha).Where(x, 0) }

func elu(x array, alpha float64) array { return x.Less(0).Where(x.Apply(graph.Expm1).Mul(alpha), x) }

func hardSigmoid(x array, alpha, beta float64) array { return x.Mul(alpha).Add(beta).Clamp(0, 1) }

func swish(x array, alpha float64) array { return x.Mul(x.Mul(alpha).Apply(graph.Sigmoid)) }

// softplus is log(1 + exp(x)), without the overflow.
func softplus(x array) array { return x.Max(0).Add(x.Abs().Neg().Exp().Apply(graph.Log1p)) }

func softsign(x array) array { return x.Div(x.Abs().Add(1)) }

func gelu(x array) array { return x.Mul(0.5).Mul(x.Mul(1 / math.Sqrt2).Apply(graph.Erf).Add(1)) }

// tanhGelu uses (1 + tanh(z)) / 2 = sigmoid(2z), which does not cancel.
func tanhGelu(x array) array {
	scale := 2 * math.Sqrt(2/math.Pi)
	return x.Mul(x.Mul(x.Square().Mul(0.044715 * scale).Add(scale)).Apply(graph.Sigmoid))
}

// alongAxis defines Softmax and its kin, which before version 13 take all axes from the given one on as one.
func alongAxis(f func(array, int) array) func(*Call) array {
	return func(c *Call) array {
		x := c.in(0)
		if c.Version >= 13 {
			return f(x, c.intAttr("axis", -1))
		}
		return f(x.Merge(c.boundary(x, c.intAttr("axis", 1)), x.Rank()), -1).Reshape(x.Shape())
	}
}

func hardmax(x array, axis int) array {
	first := x.ArgReduce(graph.ReduceMax, axis, false)
	return first.Equal(x.Positions(first.Elem(), axis)).Cast(x.Elem())
}
