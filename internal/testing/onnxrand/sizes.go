package onnxrand

import (
	"fmt"
	"slices"

	"github.com/opcc/opcc/tensor"
)

// divisor returns a number that divides a size in every call.
func (b *builder) divisor(s size) int {
	return oneOf(b, slices.DeleteFunc([]int{1, 2, 3, 4, 6}, func(d int) bool {
		return slices.ContainsFunc(s[:], func(n int) bool { return n%d != 0 })
	})...)
}

// upTo returns a size from 0 to s.
func (b *builder) upTo(s size) size {
	return oneOf(b, fixed(b.between(0, s.least())), s, perCall(func(c int) int { return b.between(0, s[c]) }))
}

// vector returns an int64 vector of some sizes. They are constants, the sizes of other values, or else inputs.
func (b *builder) vector(sizes ...size) value {
	if !slices.ContainsFunc(sizes, func(s size) bool { return !s.isFixed() }) && !b.chance(4) || len(sizes) == 0 {
		return b.constant(tensor.Int64, []size{fixed(len(sizes))}, "{"+join(mapped(sizes, func(s size) int { return s[0] }))+"}")
	}
	if v, ok := b.find(func(v value) bool { return slices.Equal(v.shape(), sizes) }); ok && b.chance(2) {
		return b.node("Shape(%v)", v)
	}
	if b.chance(8) {
		return b.sizesInput(sizes...)
	}
	return b.node("Concat<axis=0>(%s)", join(mapped(sizes, func(s size) string {
		if v, ok := b.find(func(v value) bool { return slices.Contains(v.shape(), s) }); ok {
			return b.dim(v, slices.Index(v.shape(), s))
		} else if s.isFixed() {
			return list(s[0])
		}
		return b.sizesInput(s).name
	})))
}

func (b *builder) sizesInput(sizes ...size) value {
	return b.inputOf(tensor.Int64, []size{fixed(len(sizes))}, func(c int) string {
		return "{" + join(mapped(sizes, func(s size) int { return s[c] })) + "}"
	})
}

// dim returns the text of a vector with one size of x, in one of the ways that exporters write it.
func (b *builder) dim(x value, k int) string {
	switch style := b.between(0, 4); {
	case style == 1 && b.opset >= 15:
		return fmt.Sprintf("Shape<start=%d, end=%d>(%v)", b.negated(k, x.rank()), k+1, x)
	case style == 2 && b.opset >= 10:
		return fmt.Sprintf("Slice(Shape(%v), [%d], [%d])", x, k, k+1)
	case style == 3 && b.opset >= 10:
		return fmt.Sprintf("Cast<to=int64>(Slice(Cast<to=int32>(Shape(%v)), [%d], [%d], [0]))", x, k, k+1)
	case style == 4 && b.opset >= 13:
		return fmt.Sprintf("Unsqueeze(Gather(Shape(%v), %d), [0])", x, b.negated(k, x.rank()))
	case style == 4:
		return fmt.Sprintf("Unsqueeze<axes=[0]>(Gather(Shape(%v), %d))", x, k)
	}
	return fmt.Sprintf("Gather(Shape(%v), [%d])", x, k)
}

// formula returns the text of a vector with one small integer, which is computed from sizes and may be negative.
func (b *builder) formula(depth int) string {
	if depth == 0 {
		if x, ok := b.find(func(v value) bool { return v.rank() > 0 }); ok && !b.chance(3) {
			return b.dim(x, b.between(0, x.rank()-1))
		}
		return list(b.between(-1, 4))
	}
	forms := []string{"Add(%[1]s, %[2]s)", "Sub(%[1]s, %[2]s)", "Mul(%[1]s, %[2]s)", "Div(%[1]s, [%[3]d])", "Neg(%[1]s)", "Abs(%[1]s)",
		"Div(Add(%[1]s, [1]), [-%[3]d])", "Div(Mul(%[1]s, [%[3]d]), [2])", "Mul(Div(%[1]s, [%[3]d]), [%[3]d])", "Div(%[1]s, %[2]s)",
		"Cast<to=int64>(Ceil(Div(Cast<to=float>(%[1]s), 4.0)))", "Cast<to=int64>(Mul(Cast<to=float>(%[1]s), 1.5))",
		"ReduceProd(Concat<axis=0>(%[1]s, %[2]s))", "ReduceMax(Concat<axis=0>(%[1]s, %[2]s))"}
	if b.opset >= 12 {
		forms = append(forms, "Min(%[1]s, %[2]s)", "Max(%[1]s, %[2]s)", "Mod(%[1]s, [%[3]d])", "Mod<fmod=1>(%[1]s, [%[3]d])", "Mod(%[1]s, [-%[3]d])",
			"Where(Equal(%[1]s, [-1]), [1], %[2]s)", "Where(Less(%[1]s, %[2]s), %[1]s, [%[3]d])", "Cast<to=int64>(Greater(%[1]s, %[2]s))")
	}
	return fmt.Sprintf(oneOf(b, forms...), b.formula(b.between(0, depth-1)), b.formula(b.between(0, depth-1)), b.between(1, 3))
}

// formulas returns the text of a vector of n formulas. Each is put in a form, such as "Abs(%s)".
func (b *builder) formulas(n int, form string) string {
	return "Concat<axis=0>(" + join(times(n, func(int) string { return fmt.Sprintf(form, b.formula(b.between(0, 2))) })) + ")"
}

// number returns the text of a scalar formula.
func (b *builder) number() string {
	return fmt.Sprintf("Gather(%s, 0)", b.formula(b.between(0, 2)))
}
