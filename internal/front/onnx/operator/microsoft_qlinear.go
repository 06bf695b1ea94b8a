package operator

import (
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

const (
	unaryQLinear  = "X:I X_scale:F X_zero_point?:I Y_scale:F Y_zero_point?:I"
	binaryQLinear = "A:I A_scale:F A_zero_point?:I B:I B_scale:F B_zero_point?:I C_scale:F C_zero_point?:I"
)

// microsoftQLinear holds what onnxruntime's static quantiser writes in its operator format, beside the standard's two.
// Most are an operator on floats between a dequantisation and a quantisation, which fuse with it.
var microsoftQLinear = []row{
	{"QLinearAdd", 1, binaryQLinear, "", func(c *Call) array { return c.quantised(c.dequantised(0).Add(c.dequantised(3)), 6) }},
	{"QLinearMul", 1, binaryQLinear, "", func(c *Call) array { return c.quantised(c.dequantised(0).Mul(c.dequantised(3)), 6) }},
	{"QLinearSigmoid", 1, unaryQLinear, "", onFloats(primitive(graph.Sigmoid))},
	{"QLinearLeakyRelu", 1, unaryQLinear, "alpha", onFloats(func(c *Call) array { return leakyRelu(c.in(0), c.floatAttr("alpha", 0.01)) })},
	{"QLinearSoftmax", 1, unaryQLinear, "axis opset!", onFloats(func(c *Call) array {
		x, axis := c.in(0), c.intAttr("axis", -1)
		if c.intAttr("opset", 0) >= 13 {
			return x.Softmax(axis)
		}
		return x.Merge(x.Axis(axis), x.Rank()).Softmax(-1).Reshape(x.Shape())
	})},
	{"QLinearReduceMean", 1, unaryQLinear, "axes! keepdims!", onFloats(func(c *Call) array {
		x, axes := c.in(0), c.intsAttr("axes")
		if len(axes) == 0 {
			axes = x.AxesFrom(0)
		}
		if x = x.Mean(axes...); c.flag("keepdims") {
			return x
		}
		return x.Squeeze(axes...)
	})},
	{"QLinearAveragePool", 1, unaryQLinear, poolingAttributes + "ceil_mode count_include_pad channels_last", inEitherLayout(onFloats(averagePool))},
	{"QLinearGlobalAveragePool", 1, unaryQLinear, "channels_last", inEitherLayout(onFloats(unary(globalAverage)))},
	{"QLinearConv", 1, qLinearConvInputs, convolutionAttributes + " channels_last", inEitherLayout(qLinearConv)},
	{"NhwcMaxPool", 1, "x:I", poolingAttributes + "ceil_mode dilations", withChannelsLast(maxPool)},
	{"QLinearWhere", 1, "condition:B X:I x_scale:F x_zero_point:I Y:I y_scale:F y_zero_point:I z_scale:F z_zero_point:I", "", func(c *Call) array {
		return c.quantised(c.in(0).Where(c.dequantised(1), c.dequantised(4)), 7)
	}},
	{"QLinearConcat", 1, "Y_scale:F Y_zero_point:I inputs...:V", "axis!", func(c *Call) array {
		c.Require(c.Bool(len(c.Inputs)%3 == 2), "each tensor needs a scale and a zero point")
		var parts []array
		for i := 2; i < len(c.Inputs); i += 3 {
			triple := c.arrays(c.Inputs[i : i+3])
			c.Require(c.Bool(triple[1].Elem() == c.in(0).Elem()), "the scales must have one type, but there is %v", triple[1])
			c.in(1).Like(triple[0])
			c.in(1).Like(triple[2])
			parts = append(parts, c.quantised(c.dequantised(i), 0))
		}
		return ndarray.Concat(c.intAttr("axis", 0), parts...)
	}},
	{"QGemm", 1, "A:I a_scale:F a_zero_point:I B:I2 b_scale:F b_zero_point:I2 C?:I3 y_scale?:F y_zero_point?:I4", "alpha transA transB", qGemm},
	{"MatMulInteger16", 1, "A:I B:I2", "", func(c *Call) array {
		sums := tensor.Int32
		if !c.in(0).Elem().IsSigned() && !c.in(1).Elem().IsSigned() {
			sums = tensor.Uint32
		}
		return c.in(0).Cast(sums).MatMul(c.in(1).Cast(sums))
	}},
}

// dequantised returns an input as floats, by the scale and the optional zero point that follow it.
func (c *Call) dequantised(i int) array {
	return dequantise(c.in(i), c.in(i+1).Item("a scale"), ifExists(c.in(i+2), func(p array) array { return p.Item("a zero point") }))
}

// quantised returns floats as integers, by the scale that is an input and the zero point that follows it. Without that,
// they have the type of the first input.
func (c *Call) quantised(x array, scale int) array {
	zero := c.in(scale + 1)
	if !zero.Exists() {
		zero = c.in(0).Like(0)
	}
	return quantise(x.Div(c.in(scale).Item("a scale")), zero.Item("a zero point"))
}

// on builds a definition with another first input.
func (c *Call) on(x array, define func(*Call) array) array {
	inner := *c
	inner.Inputs, inner.Wanted = append([]Value{{Array: x}}, c.Inputs[1:]...), c.Wanted[:1]
	return define(&inner)
}

func onFloats(define func(*Call) array) func(*Call) array {
	return func(c *Call) array { return c.quantised(c.on(c.dequantised(0), define), 3) }
}

func withChannelsLast(define func(*Call) array) func(*Call) array {
	return func(c *Call) array { return c.on(c.in(0).MoveAxis(-1, 1), define).MoveAxis(1, -1) }
}

func inEitherLayout(define func(*Call) array) func(*Call) array {
	return func(c *Call) array {
		if c.flag("channels_last") {
			return withChannelsLast(define)(c)
		}
		return define(c)
	}
}

// qGemm gives floats unless it has the scale of its result. Its bias is in the units of the sums.
func qGemm(c *Call) array {
	sums, scale := scaledProduct(c.gemmFactor(0, "A"), c.in(1).Item("a_scale"), c.in(2).Item("a_zero_point"), c.gemmFactor(3, "B"), c.in(4), c.in(5))
	if c.in(6).Exists() {
		sums = sums.Add(sums.Like(c.in(6)).FitTo(sums.Shape()))
	}
	y := dequantise(sums, scale.Mul(c.floatAttr("alpha", 1)), array{})
	if c.Require(c.Bool(c.in(7).Exists() == c.in(8).Exists()), "y_scale and y_zero_point go together"); c.in(7).Exists() {
		return c.quantised(y, 7)
	}
	return y
}
