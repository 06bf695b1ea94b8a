package operator

import (
	"math"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

var functions = []row{
	{"Sqrt", 6, "X:F", "", primitive(graph.Sqrt)},
	{"Exp", 6, "input:F", "", primitive(graph.Exp)},
	{"Log", 6, "input:F", "", primitive(graph.Log)},
	{"Sin", 7, "input:F", "", primitive(graph.Sin)},
	{"Cos", 7, "input:F", "", primitive(graph.Cos)},
	{"Tan", 7, "input:F", "", primitive(graph.Tan)},
	{"Asin", 7, "input:F", "", primitive(graph.Asin)},
	{"Acos", 7, "input:F", "", primitive(graph.Acos)},
	{"Atan", 7, "input:F", "", primitive(graph.Atan)},
	{"Sinh", 9, "input:F", "", primitive(graph.Sinh)},
	{"Cosh", 9, "input:F", "", primitive(graph.Cosh)},
	{"Tanh", 6, "input:F", "", primitive(graph.Tanh)},
	{"Asinh", 9, "input:F", "", unary(asinh)},
	{"Acosh", 9, "input:F", "", unary(acosh)},
	{"Atanh", 9, "input:F", "", unary(atanh)},
	{"Erf", 9, "input:N", "", unary(func(x array) array { return inFloats(x, func(x array) array { return x.Apply(graph.Erf) }) })},
}

// inFloats applies a function of floats to any numbers.
func inFloats(x array, f func(array) array) array {
	if x.Elem().IsFloat() {
		return f(x)
	}
	return f(x.Cast(tensor.Float64)).Cast(x.Elem())
}

// large is where x^2 + 1 rounds to x^2 in every type, and long before that overflows.
const large = 1 << 28

func asinh(x array) array {
	a := x.Abs()
	y := a.Add(a.Square().Div(a.Square().Add(1).Sqrt().Add(1))).Apply(graph.Log1p)
	return withSignOf(x, a.Greater(large).Where(a.Log().Add(math.Ln2), y))
}

func acosh(x array) array {
	t := x.Sub(1)
	y := t.Add(t.Sqrt().Mul(t.Add(2).Sqrt())).Apply(graph.Log1p)
	return x.Greater(large).Where(x.Log().Add(math.Ln2), y)
}

func atanh(x array) array {
	a := x.Abs()
	return withSignOf(x, a.Add(a).Div(x.Like(1).Sub(a)).Apply(graph.Log1p).Mul(0.5))
}

// withSignOf makes an odd function of x from its value at the magnitude of x.
func withSignOf(x, y array) array { return x.Greater(0).Where(y, x.Less(0).Where(y.Neg(), x)) }
