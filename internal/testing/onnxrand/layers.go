package onnxrand

import (
	"fmt"
	"slices"
)

func init() {
	steps[Layers] = []step{
		{7, matMul}, {7, matMul}, {7, gemm}, {7, conv}, {7, conv}, {7, convTranspose}, {7, pool}, {7, pool},
		{7, func(b *builder) { b.node("Global%sPool(%v)", oneOf(b, "Average", "Max"), b.image(floats)) }},
	}
}

func matMul(b *builder) {
	x := b.operand(oneOf[class](b, floats, floats, wide), 1, 5)
	shape, rank := x.shape(), x.rank()
	batch := b.compatible(shape[:max(rank-2, 0)])
	switch b.between(0, 5) {
	case 0, 1:
		b.node("MatMul(%v, %v)", x, b.shaped(x.elem(), append(batch, shape[rank-1], b.size())...))
	case 2:
		b.node("MatMul(%v, %v)", x, b.shaped(x.elem(), shape[rank-1], b.size()))
	case 3:
		b.node("MatMul(%v, %v)", b.shaped(x.elem(), append(batch, b.size(), shape[max(rank-2, 0)])...), x)
	case 4:
		b.node("MatMul(%v, %v)", x, b.shaped(x.elem(), shape[rank-1]))
	default:
		b.node("MatMul(%v, %v)", b.shaped(x.elem(), shape[max(rank-2, 0)]), x)
	}
}

func gemm(b *builder) {
	x, transA, transB, columns := b.operand(floats, 2, 2), b.flag(), b.flag(), b.size()
	shape := []size{x.dim(1 - transA), columns}
	if transB == 1 {
		slices.Reverse(shape)
	}
	bias := ""
	if b.opset < 11 || b.chance(2) {
		bias = b.shaped(x.elem(), b.narrower([]size{x.dim(transA), columns})...).name
	}
	b.node("Gemm%s(%v, %v, %s)", attributes(fmt.Sprintf("transA=%d, transB=%d", transA, transB), b.maybe("alpha=0.5"), b.maybe("beta=-2.0")),
		x, b.shaped(x.elem(), shape...), bias)
}

// image returns a batch with a fixed number of channels, and one to three axes that are never empty.
func (b *builder) image(c class) value {
	v, ok := b.find(func(v value) bool {
		return c(v.elem()) && 3 <= v.rank() && v.rank() <= 5 && v.dim(1).isFixed() &&
			!slices.ContainsFunc(v.shape()[1:], func(s size) bool { return s.least() == 0 })
	})
	if ok {
		return v
	}
	shape := []size{oneOf(b, fixed(1), fixed(2), perCall(func(int) int { return b.between(0, 3) })), fixed(b.enlarged(oneOf(b, 2, 1, 3, 4, 6)))}
	axes := oneOf(b, 2, 2, 1, 3)
	extent := func(int) int { return b.enlarged(b.between(2, []int{40, 10, 4}[axes-1])) }
	for range axes {
		shape = append(shape, oneOf(b, fixed(extent(0)), perCall(extent)))
	}
	return b.input(b.elemType(c), shape)
}

// window returns a kernel for an image, and the attributes that say how it slides.
func (b *builder) window(x value, dilated bool) ([]int, []string) {
	axes := x.rank() - 2
	each := func(high int) []int { return times(axes, func(int) int { return b.between(1, high) }) }
	kernel := each(3)
	pads := times(2*axes, func(k int) int { return b.between(0, kernel[k%axes]-1) })
	items := []string{b.maybe("strides=%s", list(each(3)...)), oneOf(b, "", "pads="+list(pads...), "pads="+list(pads...),
		fmt.Sprintf("auto_pad=%q", oneOf(b, "SAME_UPPER", "SAME_LOWER", "VALID")))}
	if dilated && b.chance(3) {
		items = append(items, "dilations="+list(each(2)...))
	}
	return kernel, items
}

func conv(b *builder) {
	x := b.image(floats)
	kernel, items := b.window(x, true)
	groups := oneOf(b, 1, b.divisor(x.dim(1)), x.dim(1)[0])
	filters := groups * b.enlarged(b.between(1, 3))
	need(fits(append(x.shape(), fixed(filters/groups)), 4*b.maxCells()))
	weights := b.shaped(x.elem(), mapped(append([]int{filters, x.dim(1)[0] / groups}, kernel...), fixed)...)
	items = append(items, fmt.Sprint("group=", groups), b.maybe("kernel_shape=%s", list(kernel...)))
	b.node("Conv%s(%v, %v, %s)", attributes(items...), x, weights, b.maybe("%v", b.shaped(x.elem(), fixed(filters))))
}

func convTranspose(b *builder) {
	x := b.image(floats)
	kernel, items := b.window(x, true)
	need(b.opset >= 11 || items[1] == "" || items[1][0] == 'p') // older versions contradict themselves on auto_pad
	groups, each := b.divisor(x.dim(1)), b.between(1, 2)
	weights := b.shaped(x.elem(), mapped(append([]int{x.dim(1)[0], each}, kernel...), fixed)...)
	if b.chance(3) {
		items[0] = fmt.Sprintf("strides=%s, output_padding=%s", list(slices.Repeat([]int{2}, len(kernel))...),
			list(times(len(kernel), func(int) int { return b.flag() })...))
	}
	items = append(items, fmt.Sprint("group=", groups))
	b.node("ConvTranspose%s(%v, %v, %s)", attributes(items...), x, weights, b.maybe("%v", b.shaped(x.elem(), fixed(groups*each))))
}

func pool(b *builder) {
	x, average := b.image(floats), b.chance(2)
	kernel, items := b.window(x, b.opset >= 19 || !average && b.opset >= 10)
	if items[1] == "" || items[1][0] == 'p' {
		items = append(items, b.since(10, "ceil_mode=%d", b.flag()))
	}
	if items = append(items, "kernel_shape="+list(kernel...)); average {
		b.node("AveragePool%s(%v)", attributes(append(items, b.maybe("count_include_pad=1"))...), x)
	} else {
		b.nodeOf(oneOf(b, 1, 1, min(b.opset-6, 2)), "MaxPool%s(%v)", attributes(items...), x)
	}
}
