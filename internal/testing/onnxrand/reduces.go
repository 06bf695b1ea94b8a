package onnxrand

import (
	"strings"

	"github.com/opcc/opcc/tensor"
)

func reduction(since int, c class, ops string) step {
	return step{since, func(b *builder) {
		op, x, keep := "Reduce"+oneOf(b, strings.Fields(ops)...), b.any(c), b.maybe("keepdims=0")
		inputSince := 18
		if op == "ReduceSum" {
			inputSince = 13
		}
		if x.rank() == 0 || b.chance(5) {
			b.node("%s%s(%v)", op, attributes(keep, b.since(inputSince, "noop_with_empty_axes=%d", b.flag())), x)
		} else {
			b.withAxes(op, inputSince, x, b.axes(x.rank()), keep)
		}
	}}
}

// statistics is the types that the normalisations take, whose statistics are f32.
func statistics(t tensor.Type) bool { return t.IsFloat() && t != tensor.Float64 }

func init() {
	steps[Reduces] = []step{
		reduction(7, floats, "Sum Mean Max Min"), reduction(7, floats, "Prod L1 L2 SumSquare LogSum LogSumExp"),
		reduction(7, wide, "Sum Mean Max Min Prod L1 SumSquare"),
		reduction(20, func(t tensor.Type) bool { return t.Bits() == 8 }, "Max Min"),
		{7, func(b *builder) {
			x := b.operand(numbers, 1, maxRank)
			b.node("%s%s(%v)", oneOf(b, "ArgMax", "ArgMin"),
				attributes(b.maybe("axis=%d", b.axis(x.rank())), b.maybe("keepdims=0"), b.since(12, "select_last_index=%d", b.flag())), x)
		}},
		{7, func(b *builder) {
			x := b.operand(floats, 1, maxRank)
			b.node("%s<%s>(%v)", oneOf(b, "Softmax", "Softmax", "LogSoftmax", "Hardmax"), b.maybe("axis=%d", b.axis(x.rank())), x)
		}},
		{11, func(b *builder) {
			x := b.operand(wide, 1, maxRank)
			b.node("CumSum<exclusive=%d, reverse=%d>(%v, %d)", b.flag(), b.flag(), x, b.axis(x.rank()))
		}},
		{11, func(b *builder) {
			x := b.operand(numbers, 1, maxRank)
			axis := b.between(0, x.rank()-1)
			b.nodeOf(2, "TopK<axis=%d, largest=%d>(%v, %v)", b.negated(axis, x.rank()), b.flag(), x, b.vector(b.upTo(x.dim(axis))))
		}},
		{17, func(b *builder) {
			x := b.operand(statistics, 1, maxRank)
			axis := b.between(0, x.rank()-1)
			scale := b.shaped(x.elem(), oneOf(b, x.shape()[axis:], b.narrower(x.shape()[axis:]))...)
			if b.opset >= 23 && b.chance(2) {
				b.node("RMSNormalization<axis=%d>(%v, %v)", b.negated(axis, x.rank()), x, scale)
				return
			}
			b.nodeOf(oneOf(b, 1, 1, 3), "LayerNormalization<axis=%d, epsilon=0.01>(%v, %v, %s)", b.negated(axis, x.rank()), x, scale,
				b.maybe("%v", b.shaped(x.elem(), scale.shape()...)))
		}},
		{9, func(b *builder) {
			x := b.operand(floats, 2, 5)
			channels := func() value { return b.shaped(x.elem(), x.dim(1)) }
			b.node("BatchNormalization(%v, %v, %v, %v, %v)", x, channels(), channels(), channels(), b.fresh(x.elem(), x.shape()[1:2], 1, 3))
		}},
		{7, func(b *builder) {
			x := b.operand(floats, 3, 5)
			b.node("InstanceNormalization<epsilon=0.01>(%v, %v, %v)", x, b.shaped(x.elem(), x.dim(1)), b.shaped(x.elem(), x.dim(1)))
		}},
		{21, func(b *builder) {
			x := b.operand(statistics, 3, 5)
			b.node("GroupNormalization<num_groups=%d, epsilon=0.01>(%v, %v, %v)", b.divisor(x.dim(1)), x, b.shaped(x.elem(), x.dim(1)), b.shaped(x.elem(), x.dim(1)))
		}},
		{7, func(b *builder) {
			x := b.operand(floats, 1, maxRank)
			b.node("LpNormalization<axis=%d, p=%d>(%v)", b.axis(x.rank()), b.between(1, 2), x)
		}},
		{7, func(b *builder) { b.node("LRN<size=%d, alpha=0.5>(%v)", b.between(1, 5), b.image(floats)) }},
	}
}
