package onnxrand

import (
	"fmt"
	"math"
	"slices"

	"github.com/opcc/opcc/tensor"
)

func init() {
	steps[Moves] = []step{
		{7, reshape}, {7, reshape}, {7, slice}, {7, slice}, {7, concat}, {7, split}, {7, pad}, {7, transpose}, {7, transpose},
		{7, func(b *builder) {
			x := b.any(anyType)
			b.node("Flatten<axis=%d>(%v)", oneOf(b, x.rank(), b.axis(x.rank())), x)
		}},
		{7, func(b *builder) {
			x, added := b.any(anyType), b.between(1, 2)
			rank := x.rank() + added
			b.withAxes("Unsqueeze", 13, x, mapped(b.shuffled(rank)[:added], func(k int) int { return b.negated(k, rank) }))
		}},
		{7, func(b *builder) {
			x, ok := b.find(func(v value) bool { return slices.Contains(v.shape(), fixed(1)) })
			need(ok)
			b.withAxes("Squeeze", 13, x, []int{b.negated(slices.Index(x.shape(), fixed(1)), x.rank())})
		}},
		{8, func(b *builder) {
			x := b.any(anyType)
			b.node("Expand(%v, %v)", x, b.vector(b.compatible(x.shape())...))
		}},
		{11, func(b *builder) { // as PyTorch writes an expand with -1
			x := b.operand(anyType, 1, 4)
			shape := b.vector(append(b.shape(1), mapped(x.shape(), func(s size) size { return oneOf(b, s, fixed(-1)) })...)...)
			one := b.node("ConstantOfShape<value=int64[1] {1}>(Shape(%v))", shape)
			b.node("Expand(%v, Where(Equal(%v, Mul(%v, -1)), %[3]v, %[2]v))", x, shape, one)
		}},
		{7, func(b *builder) {
			x := b.operand(anyType, 1, maxRank)
			b.node("Tile(%v, %v)", x, b.vector(times(x.rank(), func(int) size { return oneOf(b, fixed(1), fixed(1), fixed(2), b.size()) })...))
		}},
		{7, func(b *builder) { b.node("%s(%v)", oneOf(b, "Shape", "Size"), b.any(anyType)) }},
		{7, func(b *builder) { b.node("Cast<to=%s>(%s)", typeNames[b.elemType(signed)], b.formula(3)) }},
		{9, func(b *builder) {
			b.node("ConstantOfShape<value=%s[1] {1}>(%s)", typeNames[b.elemType(anyType)], b.formulas(b.between(1, 3), "Abs(%s)"))
		}},
		{11, func(b *builder) {
			b.node("Range(Cast<to=%s>(%s), Cast<to=%[1]s>(%[3]s), %[1]s {%[4]d})",
				oneOf(b, "int64", "int64", "int32", "float"), oneOf(b, "0", b.number()), b.number(), oneOf(b, 1, 1, 2, -1, -3))
		}},
		{14, func(b *builder) {
			b.node("Trilu<upper=%d>(%v, %s)", b.flag(), b.operand(anyType, 2, maxRank), b.maybe("%s", b.number()))
		}},
		{11, func(b *builder) {
			x := b.shaped(b.elemType(anyType), b.size(), fixed(4), oneOf(b, fixed(2), size{2, 4, 0}), oneOf(b, fixed(4), size{6, 2, 2}))
			b.node("%s(%v)", oneOf(b, "SpaceToDepth<blocksize=2>", "DepthToSpace<blocksize=2>", `DepthToSpace<blocksize=2, mode="CRD">`), x)
		}},
	}
}

func transpose(b *builder) {
	x := b.operand(anyType, 1, maxRank)
	b.node("Transpose<%s>(%v)", oneOf(b, "perm="+list(b.shuffled(x.rank())...), "perm="+list(b.shuffled(x.rank())...), ""), x)
}

// reshape joins two axes, splits one, or reorders the sizes.
func reshape(b *builder) {
	x := b.operand(anyType, 1, maxRank)
	k := b.between(0, x.rank()-1)
	sizes := times(x.rank(), func(k int) string {
		if x.dim(k).isFixed() && b.chance(2) {
			return list(x.dim(k)[0])
		}
		return b.dim(x, k)
	})
	switch b.between(0, 2) {
	case 0:
		need(k > 0)
		sizes = slices.Replace(sizes, k-1, k+1, fmt.Sprintf("Mul(%s, %s)", sizes[k-1], sizes[k]))
	case 1:
		d := b.divisor(x.dim(k))
		sizes[k] = fmt.Sprintf("Div(%s, [%d])", sizes[k], d)
		sizes = slices.Insert(sizes, k+b.flag(), list(d))
	default:
		sizes = mapped(b.shuffled(x.rank()), func(k int) string { return sizes[k] })
	}
	if b.chance(2) {
		sizes[b.between(0, len(sizes)-1)] = "[-1]"
	}
	if k > 1 && b.chance(3) {
		sizes[0] = "[0]"
	}
	shape := b.node("Concat<axis=0>(%s)", join(sizes))
	y := b.node("Reshape<%s>(%v, %v)", b.since(14, "allowzero=%d", b.flag()), x, shape)
	for c := range calls { // opcc takes a computed size that happens to be 0 as just that, and not as one to copy
		for k, n := range shape.in[c].Ints() {
			need(n != 0 || sizes[k] == "[0]" || y.dim(k)[c] == 0)
		}
	}
}

func slice(b *builder) {
	x := b.operand(anyType, 1, maxRank)
	axes := b.axes(x.rank())
	bounds := func(far int64) string {
		return list(times(len(axes), func(int) int64 { return oneOf(b, far, far, int64(b.between(-4, 4)), int64(b.between(-9, 9))) })...)
	}
	starts, ends, strides := bounds(0), bounds(oneOf[int64](b, math.MaxInt64, math.MaxInt32)), ""
	if b.opset < 10 {
		b.node("Slice<starts=%s, ends=%s, axes=%s>(%v)", starts, ends, list(axes...), x)
		return
	}
	switch b.between(0, 3) {
	case 1:
		strides = list(times(len(axes), func(int) int { return b.between(1, 3) })...)
	case 2:
		starts, ends = bounds(oneOf[int64](b, -1, math.MaxInt64)), bounds(oneOf[int64](b, math.MinInt64, -math.MaxInt64))
		strides = list(times(len(axes), func(int) int { return -b.between(1, 3) })...)
	}
	given := func(text string) string {
		switch b.between(0, 5) {
		case 4:
			return b.formulas(len(axes), "%s")
		case 5:
			return b.fresh(tensor.Int64, []size{fixed(len(axes))}, -5, 5).name
		}
		return text
	}
	b.node("Slice(%v, %s, %s, %s, %s)", x, given(starts), given(ends), list(axes...), strides)
}

func concat(b *builder) {
	x := b.operand(anyType, 1, maxRank)
	axis, parts := b.between(0, x.rank()-1), []value{x}
	for range b.between(0, 3) {
		shape := x.shape()
		shape[axis] = oneOf(b, shape[axis], b.size())
		parts = slices.Insert(parts, b.between(0, len(parts)), b.shaped(x.elem(), shape...))
	}
	b.node("Concat<axis=%d>(%s)", b.negated(axis, x.rank()), join(parts))
}

func split(b *builder) {
	x := b.operand(anyType, 1, maxRank)
	k := b.between(0, x.rank()-1)
	axis, first := b.negated(k, x.rank()), b.upTo(x.dim(k))
	rest := perCall(func(c int) int { return x.dim(k)[c] - first[c] })
	switch parts := b.between(1, 3); {
	case b.chance(2) && b.opset >= 18:
		b.nodeOf(parts, "Split<axis=%d, num_outputs=%d>(%v)", axis, parts, x)
	case b.chance(2) && b.opset < 18:
		b.nodeOf(b.divisor(x.dim(k)), "Split<axis=%d>(%v)", axis, x)
	case b.opset >= 13:
		b.nodeOf(2, "Split<axis=%d>(%v, %v)", axis, x, b.vector(first, rest))
	default:
		b.nodeOf(2, "Split<axis=%d, split=%s>(%v)", axis, list(first[0], rest[0]), x)
	}
}

func pad(b *builder) {
	x, mode := b.operand(numbers, 1, maxRank), oneOf(b, "constant", "constant", "edge", "reflect", "wrap")
	need(mode != "wrap" || b.opset >= 19)
	count, axes := x.rank(), ""
	if b.opset >= 18 && b.chance(2) {
		chosen := b.axes(x.rank())
		count, axes = len(chosen), list(chosen...)
	}
	pads := times(2*count, func(int) int { return oneOf(b, 0, 0, 0, 1, 1, 2, 3) })
	if mode == "constant" && b.chance(3) {
		pads[b.between(0, len(pads)-1)] = -1
	}
	if b.opset < 11 {
		need(x.elem().IsFloat())
		b.node("Pad%s(%v)", attributes(fmt.Sprintf("mode=%q, pads=%s", mode, list(pads...)), b.maybe("value=1.5")), x)
		return
	}
	sizes := mapped(pads, fixed)
	if b.chance(3) {
		sizes[b.between(0, len(sizes)-1)] = b.size()
	}
	b.node("Pad<mode=%q>(%v, %v, %s, %s)", mode, x, b.vector(sizes...), b.maybe("%v", b.shaped(x.elem())), axes)
}
