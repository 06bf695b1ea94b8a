package operator

import (
	"math"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/tensor"
)

var transformers = []row{
	{"Attention", 23, "Q:F K:F V:F2 attn_mask?:O past_key?:F past_value?:F2 nonpad_kv_seqlen?:L@24-",
		"is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap softmax_precision", standardAttention},
	{"RotaryEmbedding", 23, "X:F cos_cache:F sin_cache:F position_ids?:L", "interleaved num_heads rotary_embedding_dim", rotaryEmbedding},
}

func standardAttention(c *Call) array {
	rank := c.in(0).Rank()
	c.in(0).RequireRank("Q", 3, 4)
	heads := func(i int, name, attribute string) array {
		x := c.in(i)
		if x.RequireRank(name, rank, rank); rank == 3 {
			return splitHeads(x, name, c.countAttr(attribute, 0))
		}
		if count := c.intAttr(attribute, 0); count != 0 {
			return x.Conform(name, x.Dim(0), count, x.Shape()[2:])
		}
		return x
	}
	q, added := heads(0, "Q", "q_num_heads"), heads(1, "K", "kv_num_heads")
	c.requirePair(4, "past_key and past_value")
	k, v := cached(c.in(4), added), cached(c.in(5), heads(2, "V", "kv_num_heads"))
	c.Output(1, k)
	c.Output(2, v)
	var scale any
	if c.has("scale") {
		scale = c.floatAttr("scale", 0)
	}
	a := c.attend(q, k, v, scale)

	stages := []array{a.scores} // the choices of qk_matmul_output_mode
	past := k.Dim(2).Sub(added.Dim(2))
	a.standardMasks(c.in(3), past)
	stages = append(stages, a.scores)
	capped := a.softcap()
	stages = append(stages, a.scores)
	if capped { // ONNX 1.21 caps the masked scores too, which would let a query see masked keys; later releases do not
		a.standardMasks(ifExists(c.in(3), withoutBias), past)
	}
	if c.typeAttr("softmax_precision", tensor.Float32) == tensor.Float64 {
		a.scores = a.scores.Cast(tensor.Float64)
	}
	a.softmax(array{})
	stages = append(stages, a.scores)
	c.Output(3, ungrouped(stages[c.modeAttr("qk_matmul_output_mode", 3)]).As(q.Elem()))
	if rank == 3 {
		return joinHeads(a.result()).As(q.Elem())
	}
	return a.result().As(q.Elem())
}

// modeAttr returns an attribute that is from 0, its default, to last.
func (c *Call) modeAttr(name string, last int) int {
	mode := c.intAttr(name, 0)
	if mode < 0 || mode > last {
		c.Fail("the attribute %v must be from 0 to %v, not %v", name, last, mode)
	}
	return mode
}

// withoutBias returns the part of attn_mask that hides keys. Exporters write that as -Inf, or a number from -10,000 down.
func withoutBias(mask array) array {
	if mask.Elem() == tensor.Bool {
		return mask
	}
	mask = mask.Cast(tensor.Float32)
	return mask.AtMost(-9984).Where(mask, 0) // -10,000 as a bf16
}

// standardMasks applies a mask, which may be absent, is_causal and nonpad_kv_seqlen.
func (a *attention) standardMasks(mask array, past integer) {
	keys := a.shape[3]
	if mask.Exists() {
		padded := func(mask array, fill any) array {
			if a.Version < 24 || mask.Rank() == 0 {
				return mask
			}
			a.Require(mask.Dim(-1).AtMost(keys), "attn_mask, which is %v, is longer than the %v keys", mask, keys)
			return mask.Pad(-1, 0, keys.Sub(mask.Dim(-1)), fill).Conform("attn_mask", mask.Shape()[:mask.Rank()-1], keys)
		}
		if mask.Elem() == tensor.Bool {
			a.keep(a.operand(padded(mask, 0)))
		} else {
			a.add(padded(mask.As(a.scores.Elem()), math.Inf(-1)))
		}
	}
	if a.flag("is_causal") {
		a.causal(a.positions(2), past)
	}
	if lengths := a.shaped(6, "nonpad_kv_seqlen", a.shape[0]); lengths.Exists() {
		lengths = lengths.Cast(tensor.Int64)
		a.Require(a.Bool(!a.in(4).Exists()), "nonpad_kv_seqlen cannot be given with past_key")
		a.Require(lengths.AtLeast(0).And(lengths.AtMost(keys)).All(), "a value of nonpad_kv_seqlen is not from 0 to %v", keys)
		a.keep(a.operand(a.positions(3).Less(lengths.Cast(tensor.Int32).Along(0, 4))))
	}
}

func rotaryEmbedding(c *Call) array {
	cos, sin := c.in(1), c.in(2)
	if positions := c.in(3); positions.Exists() {
		positions.RequireRank("position_ids", 2, 2)
		cos, sin = angles(cos, sin, positions)
	}
	cos.RequireRank("cos_cache", 3, 3)
	return c.rotateHeads(c.in(0), cos, sin, func() any { return c.countAttr("num_heads", 0) })
}

// angles returns the rows of the tables of cosines and sines for some positions.
func angles(cosTable, sinTable, positions array) (cos, sin array) {
	cosTable.RequireRank("cos_cache", 2, 2)
	return rowsOf(cosTable, positions, "a position"), rowsOf(sinTable.Conform("sin_cache", cosTable.Shape()), positions, "a position")
}

// rowsOf looks up the rows of a table.
func rowsOf(table, indices array, noun string) array {
	return table.Take(0, forwardIndices(indices, table.Dim(0), noun))
}

// forwardIndices is [ndarray.Array.Indices] for indices that cannot count back from the end.
func forwardIndices(indices array, size integer, noun string) array {
	indices = indices.Cast(tensor.Int64)
	indices.Builder().Require(indices.AtLeast(0).And(indices.Less(size)).All(), "%v is not from 0 to %v", noun, size.Sub(1))
	return indices
}

// rotateHeads is both domains' RotaryEmbedding, for an x whose heads are split or joined. cos and sin have the shape
// [batch, tokens, pairs]. It asks for the number of heads only if they are joined.
func (c *Call) rotateHeads(x, cos, sin array, heads func() any) array {
	x.RequireRank("the input", 3, 4)
	shape, headAxis := x.Shape(), 1
	if x.Rank() == 3 {
		x, headAxis = unflattenHeads(x, "the input", heads()), 2
	}
	size := x.Dim(3)
	if c.intAttr("rotary_embedding_dim", 0) != 0 {
		size = c.Int(c.countAttr("rotary_embedding_dim", 0))
	}
	c.Agree(cos.Dim(2).Mul(2), size, "cos_cache has %v angles for each position, but %v features are rotated", cos.Dim(2), size)
	sin = sin.Conform("sin_cache", cos.Shape())
	return rotate(x, cos.Unsqueeze(headAxis), sin.Unsqueeze(headAxis), c.flag("interleaved")).Reshape(shape)
}

// rotate turns a pair of features on the last axis of x for each angle, and leaves any others. A pair is two neighbours
// if they are interleaved, and otherwise one feature from each half.
func rotate(x, cos, sin array, interleaved bool) array {
	pairs := cos.Dim(-1)
	x.Builder().Require(pairs.Mul(2).AtMost(x.Dim(-1)), "a head of size %v does not have %v pairs to rotate", x.Dim(-1), pairs)
	u, v := x.Slice(-1, 0, pairs), x.Slice(-1, pairs, pairs)
	if interleaved {
		both := x.Slice(-1, 0, pairs.Mul(2)).Unflatten(-1, pairs, 2)
		u, v = both.At(-1, 0), both.At(-1, 1)
	}
	cos, sin = cos.FitTo(u.Shape()), sin.FitTo(u.Shape())
	turned := []array{u.Mul(cos).Sub(v.Mul(sin)), u.Mul(sin).Add(v.Mul(cos))}
	if interleaved {
		turned = []array{ndarray.Stack(-1, turned...).Merge(x.Rank()-1, x.Rank()+1)}
	}
	return ndarray.Concat(-1, append(turned, x.Crop(-1, pairs.Mul(2), 0))...).Reshape(x.Shape())
}
