package onnxrand

import (
	"strings"

	"github.com/opcc/opcc/tensor"
)

func unary(since int, c class, ops string) step {
	return step{since, func(b *builder) { b.node("%s(%v)", oneOf(b, strings.Fields(ops)...), b.any(c)) }}
}

func binary(since int, c class, ops string) step {
	return step{since, func(b *builder) {
		x := b.any(c)
		pair := []value{x, b.partner(x, x.elem())}
		first := b.flag()
		b.node("%s(%v, %v)", oneOf(b, strings.Fields(ops)...), pair[first], pair[1-first])
	}}
}

func init() {
	steps[Cells] = []step{
		unary(7, floats, "Exp Log Sqrt Reciprocal Tanh Sigmoid Sin Cos Tan Asin Acos Atan Floor Ceil"),
		unary(7, floats, "Relu LeakyRelu LeakyRelu<alpha=1.5> Elu Elu<alpha=0.5> Selu Softplus Softsign HardSigmoid HardSigmoid<alpha=0.5,beta=0.25>"),
		unary(12, floats, "Erf Sinh Cosh Asinh Acosh Atanh Round IsNaN Celu Celu<alpha=2.0> ThresholdedRelu Shrink<bias=0.25>"),
		unary(20, floats, `Gelu Gelu<approximate="tanh"> Mish HardSwish IsInf IsInf<detect_negative=0>`),
		unary(7, signed, "Abs Neg Identity"), unary(14, signed, "Relu Neg"), unary(9, numbers, "Sign Abs"),
		unary(7, only(tensor.Bool), "Not"), unary(18, integers, "BitwiseNot"),
		binary(7, numbers, "Add Sub Mul Div"), binary(7, numbers, "Add Sub Mul"), binary(7, floats, "Add Mul Div Pow"),
		binary(12, numbers, "Min Max"), binary(10, numbers, "Mod<fmod=1>"), binary(10, integers, "Mod Div"),
		binary(9, numbers, "Less Greater"), binary(12, numbers, "LessOrEqual GreaterOrEqual"), binary(11, anyType, "Equal"),
		binary(7, only(tensor.Bool), "And Or Xor"), binary(18, integers, "BitwiseAnd BitwiseOr BitwiseXor"),
		{7, func(b *builder) { b.node("Cast<to=%s>(%v)", typeNames[b.elemType(anyType)], b.any(anyType)) }},
		{7, func(b *builder) { b.node("Cast<to=%s>(%v)", typeNames[b.elemType(anyType)], b.any(anyType)) }},
		{15, func(b *builder) { b.node("CastLike(%v, %v)", b.any(anyType), b.any(anyType)) }},
		{8, func(b *builder) {
			x := b.any(floats)
			others := times(b.between(0, 3), func(int) value { return b.partner(x, x.elem()) })
			b.node("%s(%s)", oneOf(b, "Sum", "Mean", "Min", "Max"), join(append(others, x)))
		}},
		{9, func(b *builder) {
			x := b.any(anyType)
			b.node("Where(%v, %v, %v)", b.partner(x, tensor.Bool), x, b.partner(x, x.elem()))
		}},
		{9, func(b *builder) { // a mask, as before a softmax
			x := b.any(floats)
			b.node("Where(%v, %s {%s}, %v)", b.partner(x, tensor.Bool), typeNames[x.elem()], oneOf(b, "-inf", "-10000", "inf", "nan", "0"), x)
		}},
		{12, func(b *builder) {
			x := b.any(func(t tensor.Type) bool { return wide(t) && signed(t) })
			b.node("Pow(%v, %v)", x, b.fresh(oneOf(b, x.elem(), tensor.Int64, tensor.Float32), b.narrower(x.shape()), 0, 3))
		}},
		{7, func(b *builder) {
			x := b.any(floats)
			b.node("Pow(%v, %s {%v})", x, typeNames[x.elem()], oneOf(b, 2, 3, 0.5, -1, -0.5, 1, 0))
		}},
		{11, func(b *builder) {
			x := b.any(unsigned)
			b.node(`BitShift<direction="%s">(%v, %v)`, oneOf(b, "LEFT", "RIGHT"), x, b.fresh(x.elem(), b.compatible(x.shape()), 0, x.elem().Bits()-1))
		}},
		{7, func(b *builder) {
			x := b.any(floats)
			b.node("PRelu(%v, %v)", x, b.shaped(x.elem(), b.narrower(x.shape())...))
		}},
		{7, func(b *builder) {
			if b.opset < 11 {
				b.node("Clip%s(%v)", attributes(b.maybe("min=-0.5"), b.maybe("max=1.0")), b.any(floats))
				return
			}
			x := b.any(numbers)
			b.node("Clip(%v, %s, %s)", x, b.maybe("%v", b.shaped(x.elem())), b.maybe("%v", b.shaped(x.elem())))
		}},
	}
}
