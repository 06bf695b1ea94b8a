package operator

import (
	"slices"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// sequences has optionals too. Whether one is empty is known at compile time.
var sequences = []row{
	{"SequenceEmpty", 11, "", "dtype", sequence(func(c *Call) *ndarray.Sequence { return c.Sequence(c.typeAttr("dtype", tensor.Float32)) })},
	{"SequenceConstruct", 11, "inputs...:T", "", sequence(func(c *Call) *ndarray.Sequence {
		return c.Sequence(c.in(0).Elem(), c.arrays(c.Inputs)...)
	})},
	{"SequenceLength", 11, "input_sequence:S", "", func(c *Call) array { return c.Scalar(tensor.Int64, c.Inputs[0].Sequence.Len()) }},
	{"SequenceAt", 11, "input_sequence:S position:L", "", func(c *Call) array { return c.Inputs[0].Sequence.At(c.in(1).Int("position")) }},
	{"SequenceInsert", 11, "input_sequence:S tensor:T position?:L", "", sequence(func(c *Call) *ndarray.Sequence {
		s := c.Inputs[0].Sequence
		return s.Insert(c.intOr(2, "position", s.Len()), c.in(1))
	})},
	{"SequenceErase", 11, "input_sequence:S position?:L", "", sequence(func(c *Call) *ndarray.Sequence {
		return c.Inputs[0].Sequence.Erase(c.intOr(1, "position", -1))
	})},
	{"ConcatFromSequence", 11, "input_sequence:S", "axis! new_axis", func(c *Call) array {
		return c.Inputs[0].Sequence.Concat(c.intAttr("axis", 0), c.flag("new_axis"))
	}},
	{"SplitToSequence", 11, "input:T split?:L", "axis keepdims", sequence(splitToSequence)},
	{"SequenceMap", 17, "input_sequence:S additional_inputs?...:V", "body!", sequenceMap},

	{"Optional", 15, "input?:V", "type", func(c *Call) array { return c.give(0, c.value(0)) }},
	{"OptionalHasElement", 15, "input?:V", "", func(c *Call) array { return c.Scalar(tensor.Bool, c.Bool(c.value(0).Exists())) }},
	{"OptionalGetElement", 15, "input:V", "", func(c *Call) array {
		c.Require(c.Bool(c.value(0).Exists()), "the optional is empty")
		return c.give(0, c.value(0))
	}},
}

func sequence(f func(*Call) *ndarray.Sequence) func(*Call) array {
	return func(c *Call) array { return c.give(0, Value{Sequence: f(c)}) }
}

func splitToSequence(c *Call) *ndarray.Sequence {
	x, lengths, axis := c.in(0), c.in(1), c.intAttr("axis", 0)
	size := x.Dim(axis)
	if lengths.Exists() && lengths.Rank() > 0 {
		lengths = lengths.Flat().Cast(tensor.Int64)
		c.Agree(lengths.Sum(0).Int(""), size, "the lengths of the parts do not add up to axis %v of %v", axis, x)
		ends := lengths.Scan(graph.ReduceSum, 0)
		if _, known := lengths.Count().Const(); known { // the sizes of the parts then stay symbolic
			ends = c.Vector(runningSums(lengths.Ints("split")))
		}
		return c.Collect(lengths.Count(), func(i integer) []array {
			length := lengths.At(0, i).Int("")
			return []array{x.Slice(axis, ends.At(0, i).Int("").Sub(length), length)}
		})[0]
	}
	length := c.intOr(1, "split", 1)
	c.Require(length.AtLeast(1), "split must be at least 1, not %v", length)
	return c.Collect(size.CeilDiv(length), func(i integer) []array {
		if !lengths.Exists() && c.intAttr("keepdims", 1) == 0 {
			return []array{x.At(axis, i)}
		}
		return []array{x.Slice(axis, i.Mul(length), length.Min(size.Sub(i.Mul(length))))}
	})[0]
}

func runningSums(terms []integer) []integer {
	for i := 1; i < len(terms); i++ {
		terms[i] = terms[i-1].Add(terms[i])
	}
	return terms
}

func sequenceMap(c *Call) array {
	count := c.Inputs[0].Sequence.Len()
	for i, s := range c.Collect(count, func(i integer) []array {
		inputs := slices.Clone(c.Inputs)
		for k, v := range inputs {
			if v.Sequence != nil {
				c.Agree(count, v.Sequence.Len(), "the sequences have %v and %v items", count, v.Sequence.Len())
				inputs[k] = Value{Array: v.Sequence.At(i)}
			}
		}
		return c.arrays(c.runBody(inputs, 0))
	}) {
		c.give(i, Value{Sequence: s})
	}
	return array{}
}
