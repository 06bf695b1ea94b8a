package onnxref

import (
	"math"
	"slices"

	"github.com/opcc/opcc/tensor"
)

func init() {
	for name, f := range map[string]func(n *node, x cell) cell{
		"Relu":      func(_ *node, x cell) cell { return greatest(x, x.like(0)) },
		"LeakyRelu": func(n *node, x cell) cell { return leaky(x, x.like(n.float("alpha", 0.01))) },
		"ThresholdedRelu": func(n *node, x cell) cell {
			return choose(less(x.like(n.float("alpha", 1)), x), x, x.like(0))
		},
		"Elu": func(n *node, x cell) cell { return elu(x, n.float("alpha", 1), 1) },
		"Celu": func(n *node, x cell) cell {
			return elu(x, n.float("alpha", 1), n.float("alpha", 1))
		},
		"Selu": func(n *node, x cell) cell {
			return mul(x.like(n.float("gamma", 1.05070102214813232421875)), elu(x, n.float("alpha", 1.67326319217681884765625), 1))
		},
		"Sigmoid":     func(_ *node, x cell) cell { return sigmoid(x) },
		"Swish":       func(n *node, x cell) cell { return mul(x, sigmoid(mul(x, x.like(n.float("alpha", 1))))) },
		"HardSigmoid": func(n *node, x cell) cell { return hardSigmoid(x, n.float("alpha", 0.2), n.float("beta", 0.5)) },
		"HardSwish":   func(_ *node, x cell) cell { return mul(x, hardSigmoid(x, float64(float32(1.0/6)), 0.5).loose()) },
		"Softplus":    func(_ *node, x cell) cell { return softplus(x) },
		"Softsign":    func(_ *node, x cell) cell { return div(x, add(x.like(1), abs(x))) },
		"Mish":        func(_ *node, x cell) cell { return mul(x, approximate(math.Tanh)(softplus(x))) },
		"Gelu":        gelu,
		"Shrink": func(n *node, x cell) cell {
			limit, bias := x.like(n.float("lambd", 0.5)), x.like(n.float("bias", 0))
			return choose(less(x, neg(limit)), add(x, bias), choose(less(limit, x), sub(x, bias), x.like(0)))
		},
	} {
		operators[name] = func(n *node) *Value { return n.in[0].each(func(x cell) cell { return f(n, x) }) }
	}
	operators["PRelu"] = func(n *node) *Value {
		x, slope := n.in[0], n.in[1]
		if n.opset < 7 && slope.rank() == 1 { // one for each channel
			slope = slope.reshaped(slices.Concat(slope.Shape, ones(x.rank()-2))...)
		}
		return onto(leaky, x, slope)
	}
}

// loose allows for a constant near 1 that the specification gives as a real number, but its functions as an f32.
func (x cell) loose() cell { return x.blurred(formats[tensor.Float32], 1, 1) }

func leaky(x, slope cell) cell {
	if x.typ.IsFloat() && finite(slope.f) && !slope.isUnknown() { // continuous, so the sign need not be sure
		return add(greatest(x, x.like(0)), mul(slope, least(x, x.like(0))))
	}
	return choose(less(x, x.like(0)), mul(slope, x), x)
}

func elu(x cell, alpha, width float64) cell {
	below := sub(exp(div(least(x, x.like(0)), x.like(width))), x.like(1))
	return add(greatest(x, x.like(0)), mul(x.like(alpha), below))
}

var (
	sigmoid  = approximate(func(x float64) float64 { return 1 / (1 + math.Exp(-x)) })
	softplus = func(x cell) cell {
		return approximate(func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) })(x).blurred(x.working(), 1, 1)
	}
)

func hardSigmoid(x cell, alpha, beta float64) cell {
	return greatest(x.like(0), least(x.like(1), add(mul(x.like(alpha), x), x.like(beta))))
}

func gelu(n *node, x cell) cell {
	step := func(x float64) float64 { return math.Erf(x / math.Sqrt2) }
	if n.text("approximate", "none") == "tanh" {
		step = func(x float64) float64 { return math.Tanh(math.Sqrt(2/math.Pi) * (x + 0.044715*x*x*x)) }
	}
	return mul(mul(x, x.like(0.5)), add(x.like(1), approximate(step)(x)).loose())
}
