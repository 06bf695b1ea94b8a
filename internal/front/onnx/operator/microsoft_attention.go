package operator

import (
	"math"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

const maskedAttention = "num_heads! scale unidirectional mask_filter_value"

var microsoftAttention = []row{
	{"Attention", 1, "input:F weights:F bias?:F mask_index?:L past?:F attention_bias?:F past_sequence_length?:L",
		maskedAttention + " qkv_hidden_sizes do_rotary rotary_embedding_dim past_present_share_buffer", func(c *Call) array {
			c.refuse(c.in(6).Exists(), "the input past_sequence_length")
			c.in(1).RequireRank("the weights", 2, 2)
			return c.selfAttention(c.biased(c.in(0).MatMul(c.in(1)), 2), c.in(3), c.in(4), c.in(5))
		}},
	{"MultiHeadAttention", 1,
		"query:F key?:F value?:F bias?:F key_padding_mask?:L attention_bias?:F past_key?:F past_value?:F past_sequence_length?:L cache_indirection?:L",
		maskedAttention, multiHeadAttention},
	{"GroupQueryAttention", 1,
		"query:F key?:F value?:F past_key?:F past_value?:F seqlens_k:L total_sequence_length:L cos_cache?:F sin_cache?:F " +
			"position_ids?:L attention_bias?:F head_sink?:F",
		"num_heads! kv_num_heads! scale softcap local_window_size do_rotary rotary_interleaved smooth_softmax qk_output", groupQueryAttention},
	{"RotaryEmbedding", 1, "input:F position_ids:L cos_cache:F sin_cache:F",
		"interleaved num_heads rotary_embedding_dim is_packed_batching scale", microsoftRotaryEmbedding},
}

// refuse fails if a call uses something that is not implemented.
func (c *Call) refuse(isUsed bool, what string) {
	if isUsed {
		c.FailWith(status.Unimplemented, "%v is not supported", what)
	}
}

// scaleAttr returns the scale for [Call.attend]. In this domain, 0 asks for the default.
func (c *Call) scaleAttr() any {
	if scale := c.floatAttr("scale", 0); scale != 0 {
		return scale
	}
	return nil
}

// selfAttention takes the queries, the keys and the values side by side. The other arguments may be absent.
func (c *Call) selfAttention(packed, mask, past, bias array) array {
	c.refuse(c.flag("do_rotary"), "the attribute do_rotary")
	c.refuse(c.flag("past_present_share_buffer"), "the attribute past_present_share_buffer")
	packed.RequireRank("the input", 3, 3)
	widths := c.Ints(c.sizesAttr("qkv_hidden_sizes", 3, 0))
	if len(c.intsAttr("qkv_hidden_sizes")) == 0 {
		third := packed.Dim(2).Div(3)
		widths = c.Ints(third, third, third)
	}
	parts, heads := divide(packed, "the projection", widths...), c.countAttr("num_heads", 0)
	q, k, v := splitHeads(parts[0], "Q", heads), splitHeads(parts[1], "K", heads), splitHeads(parts[2], "V", heads)
	if past.Exists() {
		past = past.Conform("past", 2, k.Shape()[:2], past.Dim(3), k.Dim(3))
		k, v = cached(past.At(0, 0), k), cached(past.At(0, 1), v)
	}
	if c.wants(1) {
		c.Output(1, ndarray.Stack(0, k, v))
	}
	a := c.attend(q, k, v, c.scaleAttr())
	a.microsoftMasks(mask, bias, k.Dim(2).Sub(q.Dim(2)))
	a.softmax(array{})
	return joinHeads(a.result())
}

// divide splits the last axis of x, which has a name for the message, into parts of some widths.
func divide(x array, name string, widths ...integer) (parts []array) {
	b := x.Builder()
	starts := b.Ints(0)
	for i, width := range widths {
		starts = append(starts, starts[i].Add(width))
	}
	b.Agree(starts[len(widths)], x.Dim(-1), "%v, which is %v, does not divide into parts of the widths %v", name, x, widths)
	for i, width := range widths {
		parts = append(parts, x.Slice(-1, starts[i], width))
	}
	return parts
}

// microsoftMasks applies a mask of padding and a bias, which may be absent, and the attribute unidirectional.
func (a *attention) microsoftMasks(mask, bias array, past integer) {
	a.add(bias)
	if mask.Exists() {
		a.add(a.unpadded(mask).Where(0, a.scores.Like(a.floatAttr("mask_filter_value", -10000))))
	}
	if a.flag("unidirectional") {
		// As in onnxruntime, the last query sees every key, even if there are more new keys than queries.
		queries := a.positions(2)
		a.causal(queries.Less(a.shape[2].Sub(1)).Where(queries, math.MaxInt32), past)
	}
}

// unpadded returns which keys are not padding. A mask has a cell for each key, and perhaps for each query. At rank 1 it
// has the end of each sequence, and then perhaps the start of each.
func (a *attention) unpadded(mask array) array {
	a.refuse(mask.Rank() == 4, "a mask of rank 4")
	switch mask.RequireRank("the mask", 1, 3); mask.Rank() {
	case 2:
		return mask.Greater(0).Unsqueeze(1).Unsqueeze(1)
	case 3:
		return mask.Greater(0).Unsqueeze(1)
	}
	batch, length := a.shape[0], mask.Dim(0)
	a.Require(length.Equal(batch).Or(length.Equal(batch.Mul(2))), "a mask of rank 1 must have 1 or 2 values for each of %v sequences, but is %v", batch, mask)
	mask = mask.Cast(tensor.Int64).Clamp(0, a.shape[3]).Cast(tensor.Int32)
	ends, starts := mask.Slice(0, 0, batch), mask.Slice(0, length.Sub(batch), batch).Mul(length.Equal(batch).Choose(0, 1))
	return a.positions(3).Less(ends.Along(0, 4)).And(a.positions(3).AtLeast(starts.Along(0, 4)))
}

func multiHeadAttention(c *Call) array {
	c.refuse(c.in(8).Exists(), "the input past_sequence_length")
	c.refuse(c.in(9).Exists(), "the input cache_indirection")
	c.requirePair(6, "past_key and past_value")
	q, added, v := c.multiHeadInputs()
	k, v := cached(c.in(6), added), cached(c.in(7), v)
	c.Output(1, k)
	c.Output(2, v)
	a := c.attend(q, k, v, c.scaleAttr())
	a.microsoftMasks(c.in(4), c.in(5), k.Dim(2).Sub(added.Dim(2)))
	c.Output(3, a.scores)
	a.softmax(array{})
	return joinHeads(a.result())
}

// multiHeadInputs returns the queries, the keys and the values, with their bias, from any of their layouts.
func (c *Call) multiHeadInputs() (q, k, v array) {
	heads := c.countAttr("num_heads", 0)
	unpack := func(i int, name string, count int) (parts []array) { // from [batch, tokens, heads, count, size]
		x := c.in(i)
		x.RequireRank(name, 5, 5)
		for _, part := range x.Conform(name, x.Shape()[:2], heads, count, x.Dim(4)).Split(3, count) {
			parts = append(parts, part.Squeeze(3).Transpose(0, 2, 1, 3))
		}
		return parts
	}
	var parts []array
	biased := 3
	switch key, value := c.in(1), c.in(2); {
	case !key.Exists():
		c.requirePair(1, "key and value")
		parts = unpack(0, "query, without key,", 3)
	case !value.Exists():
		parts = append([]array{splitHeads(c.in(0), "query", heads)}, unpack(1, "key, without value,", 2)...)
	case key.Rank() == 4: // they come from a cache, and have their bias already
		key = key.Conform("key", key.Dim(0), heads, key.Shape()[2:])
		parts, biased = []array{splitHeads(c.in(0), "query", heads), key, value.Conform("value", key.Shape()[:3], value.Dim(-1))}, 1
	default:
		parts = []array{splitHeads(c.in(0), "query", heads), splitHeads(key, "key", heads), splitHeads(value, "value", heads)}
	}
	if bias := c.in(3); bias.Exists() {
		bias.RequireRank("the bias", 1, 1)
		for i, own := range divide(bias, "the bias", parts[0].Dim(3).Mul(heads), parts[1].Dim(3).Mul(heads), parts[2].Dim(3).Mul(heads))[:biased] {
			parts[i] = parts[i].Add(own.Reshape(heads, 1, parts[i].Dim(3)))
		}
	}
	return parts[0], parts[1], parts[2]
}

func microsoftRotaryEmbedding(c *Call) array {
	c.refuse(c.flag("is_packed_batching"), "the attribute is_packed_batching")
	c.refuse(c.floatAttr("scale", 1) != 1, "a scale other than 1")
	x, positions := c.in(0), c.in(1)
	if positions.RequireRank("position_ids", 0, 2); positions.Rank() < 2 { // that of the first token
		positions = c.Iota(tensor.Int64, x.Dim(-2)).Add(positions.Int("position_ids")).Unsqueeze(0)
	}
	cos, sin := angles(c.in(2), c.in(3), positions)
	return c.rotateHeads(x, cos, sin, func() any {
		if c.flag("num_heads") || c.flag("rotary_embedding_dim") {
			return c.countAttr("num_heads", 0)
		}
		return x.Dim(2).Div(cos.Dim(2).Mul(2))
	})
}
