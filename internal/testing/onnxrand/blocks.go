package onnxrand

import "github.com/opcc/opcc/tensor"

func init() {
	steps[Blocks] = []step{{13, attention}, {13, dense}, {7, normalization}, {13, rotation}, {13, embedding}, {9, residual}}
}

// tokens returns floats with axes for a batch, a sequence and a fixed number of features.
func (b *builder) tokens() value {
	if v, ok := b.find(func(v value) bool { return v.elem().IsFloat() && v.rank() == 3 && v.dim(2).isFixed() }); ok {
		return v
	}
	batch := oneOf(b, fixed(1), perCall(func(int) int { return b.between(1, 3) }))
	return b.input(b.elemType(floats), []size{batch, b.size(), fixed(b.enlarged(oneOf(b, 4, 6, 8, 12)))})
}

// project multiplies by weights that are small enough for errors to stay small too.
func (b *builder) project(x value, features size) value {
	weights := b.fresh(x.elem(), []size{x.dim(2), features}, -1, 1)
	y := b.node("MatMul(%v, Mul(%v, %s {0.25}))", x, weights, typeNames[x.elem()])
	if b.chance(2) {
		return b.node("Add(%v, %v)", b.shaped(x.elem(), features), y)
	}
	return y
}

func dense(b *builder) {
	x := b.tokens()
	hidden, elem := b.project(x, fixed(b.enlarged(oneOf(b, 5, 8, 16)))), typeNames[x.elem()]
	hidden = b.node(oneOf(b, "Mul(%[1]v, Sigmoid(%[1]v))", "Max(%[1]v, %[2]s {0})", "Mul(Mul(%[1]v, Add(Erf(Div(%[1]v, %[2]s {1.5})), %[2]s {1})), %[2]s {0.5})"), hidden, elem)
	b.node("Add(%v, %v)", b.project(hidden, x.dim(2)), x)
}

func attention(b *builder) {
	x := b.tokens()
	count, elem := b.divisor(x.dim(2)), typeNames[x.elem()]
	heads := func() value {
		return b.node("Transpose<perm=[0, 2, 1, 3]>(Reshape(%v, Concat<axis=0>(%s, %s, [%d, %d])))", b.project(x, x.dim(2)),
			b.dim(x, 0), oneOf(b, "[-1]", "[0]", b.dim(x, 1)), count, x.dim(2)[0]/count)
	}
	queries, keys, values := heads(), heads(), heads()
	if b.chance(2) { // a decoder's cache
		past := keys.shape()
		past[2] = b.size()
		keys = b.node("Concat<axis=2>(%v, %v)", b.input(x.elem(), past), keys)
		values = b.node("Concat<axis=2>(%v, %v)", b.input(x.elem(), past), values)
	}
	scores := b.node("Div(MatMul(%v, Transpose<perm=[0, 1, 3, 2]>(%v)), %s {4})", queries, keys, elem)
	switch positions := "Range(0, Gather(Shape(%[1]v), 3), 1)"; b.between(0, 2) {
	case 1:
		mask := b.fresh(tensor.Int64, []size{x.dim(0), keys.dim(2)}, 0, 1)
		scores = b.node("Add(%v, Mul(Sub(%s {1}, Cast<to=%[2]s>(Unsqueeze(%v, [1, 2]))), %[2]s {-64}))", scores, elem, mask)
	case 2:
		scores = b.node("Where(Greater("+positions+", Unsqueeze(Range(0, Gather(Shape(%[1]v), 2), 1), [1])), %[2]s {-inf}, %[1]v)", scores, elem)
	}
	b.node("Reshape(Transpose<perm=[0, 2, 1, 3]>(MatMul(Softmax(%v), %v)), %s)", scores, values, oneOf(b, "Shape("+x.name+")", "[0, 0, -1]"))
}

func normalization(b *builder) {
	x := b.operand(floats, 1, 4)
	mean, elem := func(v value) value { return b.withAxes("ReduceMean", 18, v, []int{x.rank() - 1}) }, typeNames[x.elem()]
	if b.chance(2) {
		x = b.node("Sub(%v, %v)", x, mean(x))
	}
	variance := mean(b.node("Pow(%v, %s {2})", x, elem))
	b.node("Mul(Div(%v, Sqrt(Add(%v, %s {0.125}))), %v)", x, variance, elem, b.shaped(x.elem(), x.dim(x.rank()-1)))
}

// rotation is a rotary embedding.
func rotation(b *builder) {
	x := b.operand(floats, 2, 4)
	half, table := b.node("Div(%s, [2])", b.dim(x, x.rank()-1)), b.shaped(x.elem(), x.shape()[x.rank()-2:]...)
	b.node("Add(Mul(%v, Cos(%v)), Mul(Concat<axis=-1>(Neg(Slice(%[1]v, %[3]v, [2147483647], [-1])), Slice(%[1]v, [0], %[3]v, [-1])), Sin(%[2]v)))", x, table, half)
}

func embedding(b *builder) {
	x := b.tokens()
	table := b.shaped(x.elem(), fixed(40), x.dim(2))
	b.node("Add(Add(%v, Gather(%v, %v)), Slice(%[2]v, [0], %[4]s))", x, table, b.places(tensor.Int64, fixed(40), x.shape()[:2]), b.dim(x, 1))
}

// residual is a block of an image network, with a gate from each channel's mean.
func residual(b *builder) {
	x := b.image(floats)
	channels, axes, taps := x.dim(1), x.rank()-2, oneOf(b, 1, 3)
	groups := oneOf(b, 1, channels[0])
	need(fits(append(x.shape(), fixed(channels[0]/groups)), 4*b.maxCells()))
	filters := b.fresh(x.elem(), append([]size{channels, fixed(channels[0] / groups)}, times(axes, func(int) size { return fixed(taps) })...), -1, 1)
	y := b.node("Conv<group=%d, pads=%s>(%v, %v)", groups, list(times(2*axes, func(int) int { return taps / 2 })...), x, filters)
	each := func() value { return b.fresh(x.elem(), []size{channels}, 1, 2) }
	y = b.node("Relu(BatchNormalization(%v, %v, %v, %v, %v))", y, each(), each(), each(), each())
	if b.chance(2) {
		y = b.node("Mul(%v, HardSigmoid(GlobalAveragePool(%[1]v)))", y)
	}
	b.node("%s(%v, %v)", oneOf(b, "Add", "Concat<axis=1>"), x, y)
}
