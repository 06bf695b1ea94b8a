package operator

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

var losses = []row{
	{"NegativeLogLikelihoodLoss", 12, "input:F target:L weight?:F", "ignore_index reduction", func(c *Call) array {
		return c.negativeLogLikelihood(c.in(0))
	}},
	{"SoftmaxCrossEntropyLoss", 12, "scores:F labels:L weights?:F", "ignore_index reduction", func(c *Call) array {
		logs := c.in(0).LogSoftmax(1)
		c.Output(1, logs)
		return c.negativeLogLikelihood(logs)
	}},
}

// negativeLogLikelihood takes logarithms of probabilities, with the classes on axis 1.
func (c *Call) negativeLogLikelihood(logs array) array {
	logs.RequireRank("the input", 2, graph.MaxRank)
	labels, counted := c.shaped(1, "the labels", logs.Dim(0), logs.Shape()[2:]).Cast(tensor.Int64), c.Scalar(tensor.Bool, 1)
	if c.has("ignore_index") {
		counted = labels.NotEqual(c.intAttr("ignore_index", 0))
	}
	labels = forwardIndices(counted.Where(labels, 0), logs.Dim(1), "a label")
	weights := c.Full(logs.Elem(), 1, labels.Shape())
	if each := c.shaped(2, "the weights", logs.Dim(1)); each.Exists() {
		weights = each.Take(0, labels)
	}
	picked := logs.TakeFlat(logs.FlatIndices(1, labels.Unsqueeze(1))).Squeeze(1)
	loss := counted.Where(picked.Mul(weights).Neg(), 0)
	total := func(x array) array { return x.Flat().Sum(0).Squeeze(0) }
	switch c.choice("reduction", "mean", "sum", "none") {
	case "mean":
		return total(loss).Div(total(counted.Where(weights, 0)))
	case "sum":
		return total(loss)
	}
	return loss
}
