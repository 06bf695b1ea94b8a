package onnxref

import (
	"math"
	"slices"

	"github.com/opcc/opcc/tensor"
)

func init() {
	for name, f := range map[string]func(float64) float64{
		"Exp": math.Exp, "Log": math.Log, "Erf": math.Erf, "Asin": math.Asin, "Acos": acos, "Atan": math.Atan,
		"Sinh": math.Sinh, "Cosh": math.Cosh, "Tanh": math.Tanh, "Asinh": math.Asinh, "Acosh": math.Acosh, "Atanh": math.Atanh,
	} {
		operators[name] = unary(approximate(f))
	}
	define(map[string]func(*node) *Value{
		"Sin": unary(periodic(math.Sin)), "Cos": unary(periodic(math.Cos)),
		"Tan":   unary(func(x cell) cell { return div(periodic(math.Sin)(x), periodic(math.Cos)(x)) }),
		"Floor": unary(stepped(math.Floor)), "Ceil": unary(stepped(math.Ceil)), "Round": unary(stepped(math.RoundToEven)),
		"Abs": unary(abs), "Neg": unary(neg), "Sqrt": unary(sqrt), "Sign": unary(sign),
		"Reciprocal": unary(func(x cell) cell { return div(x.like(1), x) }),
		"Not":        unary(func(x cell) cell { return equal(x, boolean(false)) }),
		"BitwiseNot": unary(func(x cell) cell { return xor(x, integer(x.typ, -1)) }),

		"Add": binaryOp(add), "Sub": binaryOp(sub), "Mul": binaryOp(mul), "Div": dividing(binaryOp(div)), "Pow": binaryOp(pow),
		"And": binaryOp(and), "Or": binaryOp(or), "Xor": binaryOp(xor),
		"BitwiseAnd": binaryOp(and), "BitwiseOr": binaryOp(or), "BitwiseXor": binaryOp(xor),
		"Less": binaryOp(less), "Equal": binaryOp(equal), "Greater": binaryOp(comparison(1)),
		"LessOrEqual": binaryOp(comparison(-1, 0)), "GreaterOrEqual": binaryOp(comparison(0, 1)),
		"Mod": dividing(mod), "BitShift": bitShift,

		"Max": variadic(func(_ tensor.Type, list []cell) cell { return fold(greatest, list[0], list) }),
		"Min": variadic(func(_ tensor.Type, list []cell) cell { return fold(least, list[0], list) }),
		"Sum": variadic(sum), "Mean": variadic(mean),
		"Where": func(n *node) *Value {
			need(n.in[0].Type == tensor.Bool && n.in[1].Type == n.in[2].Type, "the types are wrong")
			return variadic(func(_ tensor.Type, list []cell) cell { return choose(list[0], list[1], list[2]) })(n)
		},
		"Clip": clip,

		"IsNaN": func(n *node) *Value { return classify(n.in[0], math.IsNaN) },
		"IsInf": func(n *node) *Value {
			return classify(n.in[0], func(f float64) bool {
				return math.IsInf(f, 1) && n.int("detect_positive", 1) != 0 || math.IsInf(f, -1) && n.int("detect_negative", 1) != 0
			})
		},
		"Cast":     func(n *node) *Value { return n.in[0].cast(elemType(n.int("to", 0))) },
		"CastLike": func(n *node) *Value { return n.in[0].cast(n.in[1].Type) },
		"Identity": func(n *node) *Value { return n.in[0] },
		"Dropout": func(n *node) *Value {
			supported(n.input(2) == nil || n.in[2].only().int() == 0)
			return n.also(n.in[0], n.in[0].eachTo(tensor.Bool, func(cell) cell { return boolean(true) }))
		},
	})
}

var (
	and = arithmetic(nil, func(x, y int64) int64 { return x & y })
	or  = arithmetic(nil, func(x, y int64) int64 { return x | y })
	xor = arithmetic(nil, func(x, y int64) int64 { return x ^ y })
)

func unary(f func(cell) cell) func(*node) *Value {
	return func(n *node) *Value { return n.in[0].each(f) }
}

func binaryOp(f func(x, y cell) cell) func(*node) *Value {
	return func(n *node) *Value {
		x, y := n.in[0], n.in[1]
		if n.attribute("axis") != nil { // before opset 7, where y's axes start among x's
			y = y.reshaped(slices.Concat(y.Shape, ones(x.rank()-n.axis(0)-y.rank()))...)
		}
		return zip(f, x, y)
	}
}

// dividing refuses to divide integers by 0, which the specification leaves open and implementations take as an error.
func dividing(op func(*node) *Value) func(*node) *Value {
	return func(n *node) *Value {
		for _, x := range n.in[1].cells {
			need(x.typ.IsFloat() || x.cast(tensor.Bool).int() != 0, "an integer is divided by 0")
		}
		return op(n)
	}
}

// variadic returns an operator that broadcasts all its inputs, and has the type of the last.
func variadic(f func(tensor.Type, []cell) cell) func(*node) *Value {
	return func(n *node) *Value {
		typ, shape := n.in[len(n.in)-1].Type, broadcast(mapped(n.in, func(v *Value) []int { return v.Shape })...)
		return generate(typ, shape, func(at []int) cell {
			return f(typ, mapped(n.in, func(v *Value) cell { return v.stretched(at) }))
		})
	}
}

// acos keeps its relative accuracy near 1, which package math's does not.
func acos(x float64) float64 { return 2 * math.Atan2(math.Sqrt(1-x), math.Sqrt(1+x)) }

func periodic(f func(float64) float64) func(cell) cell {
	return func(x cell) cell {
		if x.err > 0.01 {
			return unknown(x.typ)
		}
		return approximate(f)(x).blurred(x.working(), 1, 1)
	}
}

func stepped(f func(float64) float64) func(cell) cell {
	return func(x cell) cell { return apply(x.typ, x, f) }
}

func sign(x cell) cell {
	zero := x.like(0)
	return choose(less(zero, x), x.like(1), choose(less(x, zero), integer(x.typ, -1), x))
}

func pow(x, y cell) cell {
	switch {
	case x.typ.IsFloat() || y.typ.IsFloat():
		typ := x.typ
		if !typ.IsFloat() {
			typ = y.typ
		} else if y.typ.IsFloat() && y.typ.Bits() > typ.Bits() {
			y = y.blurred(x.working(), 1, math.Abs(y.f))
		}
		z := apply2(typ, x, y, math.Pow)
		if !x.typ.IsFloat() && z.err == 0 && z.f == math.Trunc(z.f) && math.Abs(z.f) < 0x1p24 {
			return z.cast(x.typ)
		}
		ulps := 8.0
		if finite(y.f) {
			ulps += math.Abs(y.float())
		}
		return z.blurred(z.working(), ulps, math.Abs(z.f)).cast(x.typ)
	case x.isUnknown() || y.isUnknown() || y.n < 0 || y.n > 1<<10:
		return unknown(x.typ)
	}
	return fold(mul, x.like(1), slices.Repeat([]cell{x}, int(y.n)))
}

func mod(n *node) *Value {
	return zip(func(x, y cell) cell {
		_, r := divide(x, y)
		if n.flag("fmod") {
			return r
		}
		return choose(equal(sign(r), neg(sign(y))), choose(less(least(r, y), r.like(0)), add(r, y), r), r)
	}, n.in[0], n.in[1])
}

func bitShift(n *node) *Value {
	return zip(func(x, y cell) cell {
		switch {
		case x.isUnknown() || y.isUnknown() || uint64(y.n) >= uint64(x.typ.Bits()):
			return unknown(x.typ)
		case n.text("direction", "") == "LEFT":
			return integer(x.typ, x.n<<y.n)
		}
		return integer(x.typ, int64(uint64(x.n)>>y.n))
	}, n.in[0], n.in[1])
}

func clip(n *node) *Value {
	x := n.in[0]
	for k, bound := range []func(x, y cell) cell{greatest, least} {
		name := []string{"min", "max"}[k]
		switch limit := n.input(k + 1); {
		case limit != nil:
			x = zip(bound, x, scalar(limit.only()))
		case n.opset < 11:
			x = zip(bound, x, scalar(unknown(x.Type).like(n.float(name, float32(2*k-1)*math.MaxFloat32))))
		default: // the type's own limit, which leaves it open whether an infinity stays
			x = x.each(func(c cell) cell { return choose(boolean(math.IsInf(c.f, 2*k-1)), unknown(c.typ), c) })
		}
	}
	return x
}

func classify(x *Value, test func(float64) bool) *Value {
	return x.eachTo(tensor.Bool, func(c cell) cell {
		if c.isUnknown() {
			return unknown(tensor.Bool)
		}
		return boolean(test(c.f))
	})
}
