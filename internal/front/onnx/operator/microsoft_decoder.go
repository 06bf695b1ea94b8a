package operator

import (
	"cmp"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/tensor"
)

// decoderStep is where the tokens of one call of GroupQueryAttention lie. A cache may be longer than what it holds, and
// each sequence of the batch has a length of its own.
type decoderStep struct {
	*Call
	tokens, total integer // in this call, and with the past ones in the longest sequence
	isPrompt      ndarray.Bool
	// first and last are the positions of each sequence's new tokens, as i64[batch]. A prompt is padded after its last.
	first, last array
}

func groupQueryAttention(c *Call) array {
	q, k, v := c.groupQueryInputs()
	s := c.newDecoderStep(q.Dim(0), q.Dim(2))
	if c.flag("do_rotary") {
		cos, sin := s.angles()
		q, k = rotate(q, cos, sin, c.flag("rotary_interleaved")), rotate(k, cos, sin, c.flag("rotary_interleaved"))
	}
	c.requirePair(3, "past_key and past_value")
	k, v = s.store(c.in(3), k, "past_key"), s.store(c.in(4), v, "past_value")
	c.Output(1, k)
	c.Output(2, v)

	a := c.attend(q, k.Slice(2, 0, s.total), v.Slice(2, 0, s.total), c.scaleAttr())
	a.softcap()
	a.add(ifExists(c.in(10), func(bias array) array { return bias.Slice(-1, 0, s.total) }))
	visible := s.visible(a)
	stages := []array{{}, ungrouped(visible.Where(a.scores, 0))} // the choices of qk_output
	a.keep(visible)
	sink := ifExists(c.shaped(11, "head_sink", q.Dim(1)), func(sink array) array { return sink.Along(1, 4) })
	if c.flag("smooth_softmax") {
		sink = cmp.Or(sink, q.Like(0))
	}
	a.softmax(sink)
	c.Output(3, append(stages, ungrouped(a.scores))[c.modeAttr("qk_output", 2)])
	return joinHeads(a.result())
}

func (c *Call) groupQueryInputs() (q, k, v array) {
	heads, shared := c.countAttr("num_heads", 0), c.countAttr("kv_num_heads", 0)
	c.in(0).RequireRank("query", 3, 3)
	c.requirePair(1, "key and value")
	parts := []array{c.in(0), c.in(1), c.in(2)}
	if !c.in(1).Exists() {
		size := c.in(0).Dim(2).Div(c.Int(shared).Mul(2).Add(heads))
		parts = divide(c.in(0), "query", size.Mul(heads), size.Mul(shared), size.Mul(shared))
	}
	q = splitHeads(parts[0], "query", heads)
	own := func(x array, name string) array {
		return splitHeads(x.Conform(name, parts[0].Shape()[:2], q.Dim(3).Mul(shared)), name, shared)
	}
	return q, own(parts[1], "key"), own(parts[2], "value")
}

func (c *Call) newDecoderStep(batch, tokens integer) decoderStep {
	s := decoderStep{Call: c, tokens: tokens, total: c.in(6).Int("total_sequence_length")}
	c.Require(tokens.AtMost(s.total), "total_sequence_length is %v, but there are %v new tokens", s.total, tokens)
	s.isPrompt = s.total.Equal(tokens)
	s.last = c.in(5).Flat().Conform("seqlens_k", batch).Cast(tensor.Int64) // exporters often give a column
	least := s.isPrompt.Choose(0, tokens.Sub(1))
	c.Require(s.last.AtLeast(least).And(s.last.Less(s.total)).All(), "a value of seqlens_k is not from %v to %v", least, s.total.Sub(1))
	s.first = s.last.Sub(tokens.Sub(1)).Max(0)
	return s
}

// angles returns the cosines and the sines for the new tokens, as [batch, 1, tokens, pairs].
func (s decoderStep) angles() (cos, sin array) {
	s.Require(s.Bool(s.in(7).Exists() && s.in(8).Exists()), "do_rotary needs cos_cache and sin_cache")
	offsets := s.Iota(tensor.Int64, s.tokens)
	positions := s.first.Unsqueeze(1).Add(offsets)
	if given := s.in(9); given.Exists() { // of which a prompt reads only the first
		given = given.Conform("position_ids", s.first.Dim(0), given.Dim(-1)).Cast(tensor.Int64).Slice(1, 0, s.tokens)
		positions = s.Scalar(tensor.Bool, s.isPrompt).Where(offsets.Add(given.Flat().Slice(0, 0, 1)), given)
	}
	cos, sin = angles(s.in(7), s.in(8), positions)
	return cos.Unsqueeze(1), sin.Unsqueeze(1)
}

// store returns a cache, which may be absent, with the new keys or values after the past ones of each sequence, and
// then zeros. It grows if it is too short.
func (s decoderStep) store(past, added array, name string) array {
	batch, heads, size := added.Dim(0), added.Dim(1), added.Dim(3)
	past = cmp.Or(past, s.Full(added.Elem(), 0, batch, heads, 0, size))
	past = past.Conform(name, batch, heads, past.Dim(2), size)
	held, length := past.Dim(2), past.Dim(2).Max(s.total)
	s.Require(s.total.Sub(s.tokens).AtMost(held), "%v, which is %v, is too short for %v past tokens", name, past, s.total.Sub(s.tokens))

	appended := func() array { return ndarray.Concat(2, past, added).Conform(name, batch, heads, length, size) }
	return s.Either(s.first.Equal(held).All().And(held.Add(s.tokens).Equal(length)), appended, func() array {
		zeros := s.Full(added.Elem(), 0, batch, heads, 1, size)
		joined, position, first := ndarray.Concat(2, past, added, zeros), s.Iota(tensor.Int64, length), s.first.Along(0, 3)
		source := position.Less(first).Where(position, position.Sub(first).Min(s.tokens).Add(held))
		starts := s.Iota(tensor.Int64, batch.Mul(heads)).Mul(joined.Dim(2)).Reshape(batch, heads, 1)
		return joined.Merge(0, 3).Take(0, starts.Add(source))
	})
}

// visible returns which keys each query sees: its own and those before it, within the local window.
func (s decoderStep) visible(a *attention) array {
	each := func(x array) array { return x.Cast(tensor.Int32).Along(0, 4) }
	age := a.perQuery(a.positions(2).Add(each(s.first)).Min(each(s.last))).Sub(a.operand(a.positions(3)))
	if s.intAttr("local_window_size", -1) == -1 {
		return age.AtLeast(0)
	}
	return age.AtLeast(0).And(age.Less(a.shape[3].Min(s.countAttr("local_window_size", 0))))
}
