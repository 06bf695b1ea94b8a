package onnxrand

import (
	"fmt"
	"slices"

	"github.com/opcc/opcc/tensor"
)

func init() {
	steps[Indices] = []step{
		{7, gather}, {7, gather}, {11, elements}, {11, elements}, {12, tuples}, {12, tuples},
		{11, func(b *builder) { // positions that are computed from a size
			x := b.operand(anyType, 1, maxRank)
			axis := b.between(0, x.rank()-1)
			form := oneOf(b, "Range(0, %s, 1)", "Range(0, %s, 2)", "Range(Sub(%s, 1), -1, -1)", "Sub(%s, 1)", "Neg(%s)")
			b.node("Gather<axis=%d>(%v, %s)", axis, x, fmt.Sprintf(form, fmt.Sprintf("Gather(Shape(%v), %d)", x, axis)))
		}},
		{11, func(b *builder) {
			places := b.fresh(oneOf(b, tensor.Int64, tensor.Int32), b.shape(b.between(0, 2)), -5, 5)
			b.node("OneHot<axis=%d>(%v, %s, %v)", b.axis(places.rank()+1), places, oneOf(b, "4", b.number()), b.shaped(b.elemType(anyType), fixed(2)))
		}},
		{9, func(b *builder) { b.node("NonZero(%v)", b.operand(anyType, 1, maxRank)) }},
	}
}

// places returns positions along an axis of the given size.
func (b *builder) places(elem tensor.Type, along size, shape []size) value {
	low := func(n int) int {
		if b.opset >= 11 && b.chance(2) {
			return -n
		}
		return 0
	}
	if n := along.least(); n > 0 && b.chance(2) {
		return b.fresh(elem, shape, low(n), n-1)
	}
	return b.inputOf(elem, shape, func(c int) string { return b.random(low(along[c]), max(along[c]-1, 0)) })
}

func gather(b *builder) {
	x := b.operand(anyType, 1, maxRank)
	axis := b.between(0, x.rank()-1)
	places := b.places(oneOf(b, tensor.Int64, tensor.Int32), x.dim(axis), b.shape(b.between(0, 2)))
	b.node("Gather<axis=%d>(%v, %v)", b.negated(axis, x.rank()), x, places)
}

func (b *builder) reduction(x value) string {
	choices := []string{"none"}
	if numbers(x.elem()) && b.opset >= 16 {
		choices = append(choices, "add", "mul")
	}
	if numbers(x.elem()) && b.opset >= 18 {
		choices = append(choices, "max", "min")
	}
	return b.since(16, "reduction=%q", oneOf(b, choices...))
}

func elements(b *builder) {
	x := b.operand(anyType, 1, maxRank)
	axis, shape := b.between(0, x.rank()-1), mapped(x.shape(), func(s size) size { return oneOf(b, s, s, b.upTo(s)) })
	shape[axis] = oneOf(b, fixed(1), b.size())
	places, attribute := b.places(oneOf(b, tensor.Int64, tensor.Int32), x.dim(axis), shape), fmt.Sprint("axis=", b.negated(axis, x.rank()))
	if b.chance(2) {
		b.node("ScatterElements%s(%v, %v, %v)", attributes(attribute, b.reduction(x)), x, places, b.shaped(x.elem(), shape...))
	} else {
		b.node("GatherElements<%s>(%v, %v)", attribute, x, places)
	}
}

func tuples(b *builder) {
	x, scatter := b.operand(anyType, 1, maxRank), b.chance(2)
	batch := 0
	if !scatter {
		batch = b.between(0, x.rank()-1)
	}
	end := b.between(batch+1, x.rank())
	along := perCall(func(c int) int { return slices.Min(x.in[c].Shape[batch:end]) })
	outer := slices.Concat(x.shape()[:batch], b.shape(b.between(0, 2)))
	places := b.places(tensor.Int64, along, append(slices.Clip(outer), fixed(end-batch)))
	if scatter {
		b.node("ScatterND<%s>(%v, %v, %v)", b.reduction(x), x, places, b.shaped(x.elem(), slices.Concat(outer, x.shape()[end:])...))
	} else {
		b.node("GatherND<batch_dims=%d>(%v, %v)", batch, x, places)
	}
}
