package operator

import (
	"math"
	"strings"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
)

// coefficients gives the next coefficient of an activation, or a default.
type coefficients func(otherwise float32) float64

// queue gives the values of a list in turn.
func queue(list []float32) coefficients {
	return func(value float32) float64 {
		if len(list) > 0 {
			value, list = list[0], list[1:]
		}
		return float64(value)
	}
}

// namedActivation returns an activation that an attribute names, as in recurrent layers and fused products. It takes
// only the coefficients that it has.
func (c *Call) namedActivation(name string, alpha, beta coefficients) func(array) array {
	with := func(f func(array, float64) array, a float64) func(array) array {
		return func(x array) array { return f(x, a) }
	}
	withBoth := func(f func(array, float64, float64) array, a, b float64) func(array) array {
		return func(x array) array { return f(x, a, b) }
	}
	switch strings.ToLower(name) {
	case "relu":
		return relu
	case "tanh":
		return func(x array) array { return x.Apply(graph.Tanh) }
	case "sigmoid":
		return func(x array) array { return x.Apply(graph.Sigmoid) }
	case "softsign":
		return softsign
	case "softplus":
		return softplus
	case "leakyrelu":
		return with(func(x array, a float64) array { return leakyRelu(x, a) }, alpha(0.01))
	case "thresholdedrelu":
		return with(thresholdedRelu, alpha(1))
	case "elu":
		return with(elu, alpha(1))
	case "selu":
		return withBoth(func(x array, a, b float64) array { return elu(x, a).Mul(b) }, alpha(1.6732632), beta(1.050701))
	case "hardsigmoid":
		return withBoth(hardSigmoid, alpha(0.2), beta(0.5))
	case "affine":
		return withBoth(func(x array, a, b float64) array { return x.Mul(a).Add(b) }, alpha(1), beta(0))
	case "scaledtanh":
		return withBoth(func(x array, a, b float64) array { return x.Mul(b).Apply(graph.Tanh).Mul(a) }, alpha(1), beta(1))
	case "parametricsoftplus":
		return withBoth(func(x array, a, b float64) array { return softplus(x.Mul(b)).Mul(a) }, alpha(1), beta(1))
	case "clip":
		return withBoth(func(x array, a, b float64) array { return x.Clamp(a, b) }, alpha(-math.MaxFloat32), beta(math.MaxFloat32))
	}
	c.FailWith(status.Unimplemented, "the activation %q is not supported", name)
	return nil
}
