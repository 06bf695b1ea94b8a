package operator

import (
	"cmp"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// microsoftLayers is what onnxruntime's optimiser fuses. Here they are taken apart again, and fuse as any others do.
var microsoftLayers = []row{
	{"Gelu", 1, "X:F", "", unary(gelu)},
	{"BiasGelu", 1, "A:F B:F", "", func(c *Call) array { return gelu(c.biased(c.in(0), 1)) }},
	{"FastGelu", 1, "X:F bias?:F", "", func(c *Call) array { return tanhGelu(c.biased(c.in(0), 1)) }},
	{"QuickGelu", 1, "X:F", "alpha", func(c *Call) array { return swish(c.in(0), c.floatAttr("alpha", 1.702)) }},
	{"BiasSplitGelu", 1, "X:F bias:F", "", func(c *Call) array {
		halves := c.biased(c.in(0), 1).Split(-1, 2)
		return halves[0].Mul(gelu(halves[1]))
	}},
	{"BiasAdd", 1, "X:F bias:F skip:F", "", func(c *Call) array { return plus(c.biased(c.in(0), 1), c.in(2)) }},

	{"SkipLayerNormalization", 1, "input:F skip:F gamma:F beta?:F bias?:F", "epsilon", func(c *Call) array {
		y, _, inverse := standardise(c.skipped(4), -1, c.smallEpsilon())
		c.Output(2, inverse.As(tensor.Float32))
		return affine(y, c.shaped(2, "gamma", y.Dim(-1)), c.shaped(3, "beta", y.Dim(-1)))
	}},
	{"SkipSimplifiedLayerNormalization", 1, "input:F skip:F gamma:F bias?:F", "epsilon", func(c *Call) array {
		y, inverse := rootMeanSquare(c.skipped(3), -1, c.smallEpsilon())
		c.Output(2, inverse.As(tensor.Float32))
		return affine(y, c.shaped(2, "gamma", y.Dim(-1)), array{})
	}},
	// mask_index_type says only whether the node has the output mask_index.
	{"EmbedLayerNormalization", 1,
		"input_ids:L segment_ids?:L word_embedding:F position_embedding:F segment_embedding?:F gamma:F beta:F mask?:L position_ids?:L",
		"epsilon mask_index_type", func(c *Call) array {
			return c.embed(c.in(8), func(_ int, cells array) array { return cells })
		}},
	{"GroupNorm", 1, "X:F gamma:F2 beta:F2", "activation! channels_last epsilon groups!", groupNorm},

	{"FusedMatMul", 1, "A:F B:F", "alpha transA transB transBatchA transBatchB", fusedMatMul},
	{"FusedGemm", 1, "A:F B:F C?:F", "alpha beta transA transB activation activation_alpha activation_beta activation_gamma", func(c *Call) array {
		coefficient := func(name string) coefficients {
			return func(otherwise float32) float64 { return c.floatAttr(name, otherwise) }
		}
		second := "activation_beta"
		if c.stringAttr("activation", "") == "Selu" {
			second = "activation_gamma"
		}
		return c.activated(gemm(c), coefficient("activation_alpha"), coefficient(second))
	}},
	{"FusedConv", 1, "X:F W:F B?:F Z?:F", convolutionAttributes + " activation activation_params", func(c *Call) array {
		next := queue(c.floatsAttr("activation_params"))
		return c.activated(plus(c.withBias(c.convolve(c.in(0), c.in(1)), c.in(2)), c.in(3)), next, next)
	}},
}

// smallEpsilon is [Call.epsilon] with the default of this domain's layer normalisations.
func (c *Call) smallEpsilon() float64 { return c.floatAttr("epsilon", 1e-12) }

// biased adds an optional input to the last axis of x.
func (c *Call) biased(x array, i int) array { return plus(x, c.shaped(i, "the bias", x.Dim(-1))) }

// skipped returns the sum of the input, the skip connection and a bias. It gives that and its mean as outputs too.
func (c *Call) skipped(bias int) array {
	sum := c.biased(plus(c.in(0), c.in(1)), bias)
	c.Output(1, sum.Mean(-1).As(tensor.Float32))
	c.Output(3, sum)
	return sum
}

// embed is EmbedLayerNormalization and its quantised form, whose first eight inputs are alike. The positions may be
// absent. decode gives floats for some cells of an input.
func (c *Call) embed(positions array, decode func(input int, cells array) array) array {
	const words, places, segments, gamma, beta = 2, 3, 4, 5, 6
	ids := c.in(0)
	ids.RequireRank("input_ids", 2, 2)
	c.in(words).RequireRank("word_embedding", 2, 2)
	c.Require(c.Bool(c.in(1).Exists() == c.in(segments).Exists()), "segment_ids and segment_embedding must be given together")
	width := c.in(words).Dim(1)
	table := func(i int, name string) array { return c.shaped(i, name, c.in(i).Dim(0), width) }
	sum, byPlace := decode(words, rowsOf(c.in(words), ids, "a value of input_ids")), table(places, "position_embedding")
	if positions.Exists() {
		sum = plus(sum, decode(places, rowsOf(byPlace, positions, "a position")))
	} else {
		c.Require(ids.Dim(1).AtMost(byPlace.Dim(0)), "there are %v tokens, but embeddings for %v positions", ids.Dim(1), byPlace.Dim(0))
		sum = sum.Add(decode(places, byPlace.Slice(0, 0, ids.Dim(1))))
	}
	if given := c.shaped(1, "segment_ids", ids.Shape()); given.Exists() {
		sum = sum.Add(decode(segments, rowsOf(table(segments, "segment_embedding"), given, "a value of segment_ids")))
	}
	mask := cmp.Or(c.shaped(7, "mask", ids.Shape()), c.Full(tensor.Int32, 0, ids.Shape()))
	c.Output(1, mask.Equal(1).Cast(tensor.Int32).Sum(1).Squeeze(1))
	c.Output(2, sum)
	y, _, _ := standardise(sum, -1, c.smallEpsilon())
	return affine(y, decode(gamma, c.shaped(gamma, "gamma", width)), decode(beta, c.shaped(beta, "beta", width)))
}

func groupNorm(c *Call) array {
	x, channels := c.in(0), 1
	if c.intAttr("channels_last", 1) != 0 {
		channels = -1
	}
	x = x.MoveAxis(channels, 1)
	y := c.standardiseGroups(x, c.countAttr("groups", 0)).Reshape(x.Shape())
	y = affine(y, perChannel(y, c.in(1), "gamma"), perChannel(y, c.in(2), "beta"))
	if c.modeAttr("activation", 1) == 1 {
		y = swish(y, 1)
	}
	return y.MoveAxis(1, channels)
}

func fusedMatMul(c *Call) array {
	factor := func(i int, name string) array {
		x := c.in(i)
		if c.flag("transBatch" + name) {
			x.RequireRank(name, 3, graph.MaxRank)
			x = x.MoveAxis(0, -2)
		}
		if c.flag("trans"+name) && x.Rank() > 1 {
			return x.T()
		}
		return x
	}
	return factor(0, "A").MatMul(factor(1, "B")).Mul(c.floatAttr("alpha", 1))
}

// activated applies the function that the attribute activation names, if any.
func (c *Call) activated(x array, alpha, beta coefficients) array {
	if name := c.stringAttr("activation", ""); name != "" {
		return c.namedActivation(name, alpha, beta)(x)
	}
	return x
}
