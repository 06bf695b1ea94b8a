package operator

import (
	"math"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// oldBroadcast is the attributes of binary operators before they broadcast as NumPy's do.
const oldBroadcast = "broadcast@-6 axis@-6"

var arithmetic = []row{
	{"Add", 6, "A:N B:N", oldBroadcast, binary(array.Add)},
	{"Sub", 6, "A:N B:N", oldBroadcast, binary(array.Sub)},
	{"Mul", 6, "A:N B:N", oldBroadcast, binary(array.Mul)},
	{"Div", 6, "A:N B:N", oldBroadcast, binary(array.Div)},
	{"Pow", 1, "X:N Y:N2", oldBroadcast, binary(power)},
	{"Mod", 10, "A:N B:N", "fmod", modulus},
	{"Neg", 6, "X:N", "", unary(array.Neg)},
	{"Abs", 6, "X:N", "", unary(array.Abs)},
	{"Sign", 9, "input:N", "", unary(sign)},
	{"Reciprocal", 6, "X:F", "", unary(array.Reciprocal)},
	{"Floor", 6, "X:F", "", primitive(graph.Floor)},
	{"Ceil", 6, "X:F", "", primitive(graph.Ceil)},
	{"Round", 11, "X:F", "", unary(array.Round)},

	{"Sum", 6, "data...:N", "", variadic(array.Add)},
	{"Min", 6, "data...:N", "", variadic(array.Min)},
	{"Max", 6, "data...:N", "", variadic(array.Max)},
	{"Mean", 6, "data...:F", "", func(c *Call) array { return variadic(array.Add)(c).Div(len(c.Inputs)) }},
	{"Clip", 6, "input:F", "min max", func(c *Call) array {
		return c.in(0).Clamp(c.floatAttr("min", -math.MaxFloat32), c.floatAttr("max", math.MaxFloat32))
	}},
	{"Clip", 11, "input:N min?:N max?:N", "", clip},

	{"Equal", 1, "A:T B:T", oldBroadcast, binary(array.Equal)},
	{"Less", 1, "A:N B:N", oldBroadcast, binary(array.Less)},
	{"Greater", 1, "A:N B:N", oldBroadcast, binary(array.Greater)},
	{"LessOrEqual", 12, "A:N B:N", "", binary(array.AtMost)},
	{"GreaterOrEqual", 12, "A:N B:N", "", binary(array.AtLeast)},
	{"And", 1, "A:B B:B", oldBroadcast, binary(array.And)},
	{"Or", 1, "A:B B:B", oldBroadcast, binary(array.Or)},
	{"Xor", 1, "A:B B:B", oldBroadcast, binary(array.NotEqual)},
	{"Not", 1, "X:B", "", unary(array.Not)},
	{"IsNaN", 9, "X:F", "", unary(array.IsNaN)},
	{"IsInf", 10, "X:F", "detect_negative detect_positive", isInf},
	{"Where", 9, "condition:B X:T Y:T", "", func(c *Call) array { return c.in(0).Where(c.in(1), c.in(2)) }},

	// The attributes are for 8-bit floats alone.
	{"Cast", 6, "input:T", "to! saturate@19- round_mode@24-", func(c *Call) array { return cast(c.in(0), c.typeAttr("to", 0)) }},
	{"CastLike", 15, "input:T target_type:T2", "saturate@19- round_mode@24-", func(c *Call) array { return cast(c.in(0), c.in(1).Elem()) }},

	{"MatMul", 1, "A:N B:N", "", func(c *Call) array { return c.in(0).MatMul(c.in(1)) }},
	{"Gemm", 6, "A:N B:N C?:N", "alpha beta transA transB broadcast@-6", gemm},
	{"Det", 11, "X:F", "", determinants},
}

func unary(f func(array) array) func(*Call) array {
	return func(c *Call) array { return f(c.in(0)) }
}

func primitive(op graph.Op) func(*Call) array {
	return func(c *Call) array { return c.in(0).Apply(op) }
}

func binary(f func(array, any) array) func(*Call) array {
	return func(c *Call) array {
		x, y := c.in(0), c.in(1)
		if c.flag("broadcast") && c.has("axis") && y.Rank() > 0 {
			y = y.Along(x.Axis(c.intAttr("axis", 0)), x.Rank())
		}
		return f(x, y)
	}
}

func variadic(f func(array, any) array) func(*Call) array {
	return func(c *Call) array {
		total := c.in(0)
		for _, x := range c.arrays(c.Inputs[1:]) {
			total = f(total, x)
		}
		return total
	}
}

func power(x array, exponent any) array {
	y := exponent.(array)
	_, isKnown := y.Constant()
	switch {
	case x.Elem().IsInteger() && y.Elem().IsInteger():
		return integerPower(x, y)
	case x.Elem().IsInteger():
		return x.Cast(tensor.Float64).Apply(graph.Pow, y.Cast(tensor.Float64)).Cast(x.Elem())
	case y.Widened().Elem() == tensor.Float32 || isKnown && y.Abs().Cast(tensor.Float64).Less(1<<24).All().IsTrue():
		return x.Widened().Apply(graph.Pow, y.Cast(x.Widened().Elem())).As(x.Elem())
	}
	return x.Cast(tensor.Float64).Apply(graph.Pow, y.Cast(tensor.Float64)).As(x.Elem()) // an f32 would round the exponent
}

// integerPower squares and multiplies, for as long as any exponent has bits left. A negative power is rounded toward
// zero.
func integerPower(x, y array) array {
	b := x.Builder()
	shape := b.BroadcastShapes(x.Shape(), y.Shape())
	base := y.Less(0).And(x.Abs().NotEqual(1)).Where(0, x).BroadcastTo(shape)
	initial := []array{b.Full(x.Elem(), 1, shape), base, y}
	final, _ := b.Loop(b.Int(64), b.Bool(true), initial, func(_ integer, carried []array) ndarray.Iteration {
		product, base, rest := carried[0], carried[1], carried[2].Div(2)
		product = carried[2].Rem(2).NotEqual(0).Where(product.Mul(base), product)
		return ndarray.Iteration{Again: rest.Equal(0).All().Not(), Carried: []array{product, base.Square(), rest}}
	})
	return final[0]
}

func modulus(c *Call) array {
	x, y := c.in(0), c.in(1)
	r := x.Rem(y)
	if c.flag("fmod") {
		return r
	}
	return r.NotEqual(0).And(r.Less(0).NotEqual(y.Less(0))).Where(r.Add(y), r) // with the sign of y
}

func sign(x array) array { return x.Greater(0).Where(1, x.Less(0).Where(-1, x)) }

func clip(c *Call) array {
	x := c.in(0)
	if c.in(1).Exists() {
		x = x.Max(c.in(1).Item("min"))
	}
	if c.in(2).Exists() {
		x = x.Min(c.in(2).Item("max"))
	}
	return x
}

func isInf(c *Call) array {
	detects := func(attribute string, sign int) array {
		return c.in(0).Equal(math.Inf(sign)).And(c.Bool(c.intAttr(attribute, 1) != 0))
	}
	return detects("detect_negative", -1).Or(detects("detect_positive", 1))
}

// gemmFactor returns a matrix that is an input, transposed if its attribute says so.
func (c *Call) gemmFactor(i int, name string) array {
	if c.in(i).RequireRank(name, 2, 2); c.flag("trans" + name) {
		return c.in(i).T()
	}
	return c.in(i)
}

func gemm(c *Call) array {
	scaled := func(x array, attribute string) array {
		by := c.floatAttr(attribute, 1)
		if x.Elem().IsInteger() && by != math.Trunc(by) {
			return x.Cast(tensor.Float64).Mul(by).Cast(x.Elem())
		}
		return x.Mul(by)
	}
	y := scaled(c.gemmFactor(0, "A").MatMul(c.gemmFactor(1, "B")), "alpha")
	if !c.in(2).Exists() || c.floatAttr("beta", 1) == 0 { // as in BLAS, C is then not read
		return y
	}
	return y.Add(scaled(c.in(2), "beta").FitTo(y.Shape()))
}

func determinants(c *Call) array {
	x := c.in(0).Widened()
	x.RequireRank("the input", 2, graph.MaxRank)
	batch, n := x.Shape()[:x.Rank()-2], x.Dim(-1)
	rows := x.Conform("the input", batch, n, n).Reshape(c.Product(batch...), n.Mul(n))
	return c.Routine("RowDets", rows, n).Result(0, x.Elem(), rows.Dim(0)).Reshape(batch).As(c.in(0).Elem())
}
