package operator

import (
	"cmp"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

var microsoftQuantisation = []row{
	{"QuantizeLinear", 1, "x:F y_scale:F y_zero_point?:I", "axis", quantizeLinear},
	{"DequantizeLinear", 1, "x:I x_scale:F x_zero_point?:I", "axis", dequantizeLinear},
	{"MatMulIntegerToFloat", 1, "A:I B:I2 a_scale:F b_scale:F a_zero_point?:I b_zero_point?:I2 bias?:F", "", func(c *Call) array {
		return c.biased(dequantisedProduct(c.in(0), c.in(2), c.in(4), c.in(1), c.in(3), c.in(5)), 6)
	}},
	{"DynamicQuantizeMatMul", 1, "A:F B:I b_scale:F b_zero_point?:I bias?:F", "", func(c *Call) array {
		a, scale, zero := quantiseDynamically(c.in(0))
		return c.biased(dequantisedProduct(a, scale.As(c.in(0).Elem()), zero, c.in(1), c.in(2), c.in(3)), 4)
	}},
	{"QAttention", 1, "input:I weight:I2 bias:F input_scale:F weight_scale:F mask_index?:L input_zero_point?:I weight_zero_point?:I2 past?:F",
		maskedAttention + " do_rotary past_present_share_buffer", func(c *Call) array {
			c.in(1).RequireRank("the weight", 2, 2)
			packed := dequantisedProduct(c.in(0), c.in(3).Item("input_scale"), c.in(6), c.in(1), c.in(4), c.in(7))
			return c.selfAttention(c.biased(packed, 2), c.in(5), c.in(8), array{})
		}},
	{"QEmbedLayerNormalization", 1,
		"input_ids:L segment_ids?:L word_embedding_quant:I position_embedding_quant:I segment_embedding?:I " +
			"gamma_quant:I beta_quant:I mask?:L " +
			"word_embedding_scale:F position_embedding_scale:F segment_embedding_scale?:F gamma_scale:F beta_scale:F " +
			"word_embedding_zero_point:I position_embedding_zero_point:I segment_embedding_zero_point?:I " +
			"gamma_zero_point:I beta_zero_point:I",
		"epsilon", func(c *Call) array {
			return c.embed(array{}, func(i int, cells array) array {
				scale, zero := c.in(i+6), c.in(i+11)
				c.Require(c.Bool(scale.Exists() && zero.Exists()), "segment_embedding needs its scale and its zero point")
				return dequantise(cells, scale.Item("a scale"), zero.Item("a zero point"))
			})
		}},
	{"DynamicQuantizeLSTM", 1, "X:F W:I R:I B?:F sequence_lens?:L initial_h?:F initial_c?:F P?:F W_scale:F W_zero_point:I R_scale:F R_zero_point:I",
		"activations activation_alpha activation_beta clip direction hidden_size input_forget", lstm(true).define},
	{"MatMulNBits", 1, "A:F B:I scales:F zero_points?:N g_idx?:L bias?:F", "K! N! bits block_size! accuracy_level", matMulNBits},
	{"GatherBlockQuantized", 1, "data:I indices:L scales:F zero_points?:I", "bits block_size gather_axis quantize_axis", gatherBlockQuantized},
}

func dequantisedProduct(a, aScale, aZero, b, bScale, bZero array) array {
	sums, scale := scaledProduct(a, aScale, aZero, b, bScale, bZero)
	return dequantise(sums, scale, array{})
}

// bitsAttr returns the width of the integers that are packed in bytes.
func (c *Call) bitsAttr() int {
	bits := c.intAttr("bits", 4)
	c.refuse(bits != 2 && bits != 4 && bits != 8, "a number of bits other than 2, 4 or 8")
	return bits
}

// unpackBits returns the first count integers on the last axis of some bytes. The lowest bits come first.
func unpackBits(x array, name string, bits int, count integer) array {
	b, each := x.Builder(), 8/bits
	b.Require(b.Bool(x.Elem() == tensor.Uint8), "%v must be u8, not %v", name, x)
	x = x.Conform(name, x.Shape()[:x.Rank()-1], count.CeilDiv(each))
	places := make([]uint8, each)
	for i := range places {
		places[i] = uint8(i * bits)
	}
	fields := x.Unsqueeze(-1).Apply(graph.ShiftRight, b.Const(tensor.Shaped(places, each))).Apply(graph.BitAnd, 1<<bits-1)
	return fields.Merge(x.Rank()-1, x.Rank()+1).Slice(-1, 0, count)
}

func matMulNBits(c *Call) array {
	depth, width, bits, block := c.Int(c.countAttr("K", 0)), c.countAttr("N", 0), c.bitsAttr(), c.countAttr("block_size", 0)
	blocks := depth.CeilDiv(block)
	rows := func(i int) array { return c.in(i).Reshape(width, -1) } // old exports have them flat
	weights, scales := unpackBits(rows(1), "B", bits, blocks.Mul(block)), rows(2).Conform("scales", width, blocks)
	weights = weights.As(scales.Elem()).Unflatten(1, blocks, block) // exactly
	each := func(p array) array { return p.Unsqueeze(2) }
	if groups := c.in(4); groups.Exists() { // the block of each feature
		groups = forwardIndices(groups.Flat().Slice(0, 0, depth), blocks, "a value of g_idx")
		weights, each = weights.Merge(1, 3).Slice(1, 0, depth), func(p array) array { return p.Take(1, groups) }
	}
	var zeros any = 1 << (bits - 1)
	switch given := c.in(3); {
	case given.Exists() && given.Elem().IsFloat():
		zeros = each(rows(3).Conform("zero_points", width, blocks).As(scales.Elem()))
	case given.Exists():
		zeros = each(unpackBits(rows(3), "zero_points", bits, blocks).As(scales.Elem()))
	}
	weights = weights.Sub(zeros).Mul(each(scales)).Merge(1, weights.Rank())
	a := c.in(0).Conform("A", c.in(0).Shape()[:c.in(0).Axis(-1)], depth)
	if !c.in(4).Exists() { // the last block may be partial
		const int8Accuracy = 4 // the other levels allow 16-bit floats, which would be no faster
		if a = a.Pad(-1, 0, weights.Dim(1).Sub(depth), 0); c.intAttr("accuracy_level", 0) == int8Accuracy {
			a = a.RoundInBlocks(block)
		}
	}
	return c.biased(a.MatMul(weights.T()), 5)
}

// gatherBlockQuantized gathers before it dequantises, so that it reads only the rows that it needs.
func gatherBlockQuantized(c *Call) array {
	data, scales, zeros := c.in(0), c.in(2), c.in(3)
	axis, blocked := data.Axis(c.intAttr("gather_axis", 0)), data.Axis(c.intAttr("quantize_axis", 1))
	bits, block, isPacked := c.bitsAttr(), c.countAttr("block_size", 128), data.Elem() == tensor.Uint8
	shape := data.Shape()
	if isPacked {
		c.refuse(axis == data.Rank()-1 && bits < 8, "gathering along the axis that is packed")
		shape[len(shape)-1] = data.Dim(-1).Mul(8 / bits)
	} else {
		c.Require(c.Bool(bits == 4 && (data.Elem() == tensor.Int4 || data.Elem() == tensor.Uint4)), "the data must be u8, or i4 or u4 with 4 bits, not %v", data)
	}
	indices, last := c.in(1).Indices(shape[axis]), shape[len(shape)-1]
	shape[blocked] = shape[blocked].CeilDiv(block)
	scales, zeros = scales.Conform("scales", shape), ifExists(zeros, func(zeros array) array {
		if zeros.RequireRank("zero_points", len(shape), len(shape)); isPacked {
			zeros = unpackBits(zeros, "zero_points", bits, shape[len(shape)-1])
		}
		return zeros.Conform("zero_points", shape)
	})

	rows, middle := data.Take(axis, indices), 0
	if isPacked {
		middle = 1 << (bits - 1)
		if bits < 8 {
			rows = unpackBits(rows, "data", bits, last)
		}
	}
	gathered := func(p array) array {
		switch {
		case blocked == axis:
			return p.Take(axis, indices.Div(block))
		case blocked < axis:
			return perBlock(rows, p.Take(axis, indices), "scales", blocked, block)
		}
		return perBlock(rows, p.Take(axis, indices), "scales", blocked+indices.Rank()-1, block)
	}
	return dequantise(rows, gathered(scales), cmp.Or(ifExists(zeros, gathered), rows.Like(middle)))
}
