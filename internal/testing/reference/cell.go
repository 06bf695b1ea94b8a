package reference

import (
	"math"
	"math/big"
	"strings"

	"github.com/opcc/opcc/tensor"
)

var cellOps = []builtin{
	{"PLUS MAPPLUS", "X Y", plus},
	binary("MINUS MAPMINUS", arithmetic.sub),
	binary("MULT MAPMULT", arithmetic.mul),
	floating(binary("DIV MAPDIV", arithmetic.div)),
	floating(binary("POW MAPPOW", arithmetic.pow)),
	binary("INTDIV MAPINTDIV", arithmetic.quotient),
	binary("MODULUS MAPMOD", arithmetic.modulus),
	binary("MINUS1_MULT MAPMINUS1_MULT", func(a arithmetic, x, y cell) cell { return a.sub(exact(1), a.mul(x, y)) }),
	binary("MINUS_NZ", func(a arithmetic, x, s cell) cell { return choose(x, a.sub(x, s), cell{zero: unsigned}) }),
	ternary("PM MAPPM", "X s Y", func(a arithmetic, x, s, y cell) cell { return a.add(x, a.mul(s, y)) }),
	ternary("MINUSMULT MAPMINUSMULT", "X s Y", func(a arithmetic, x, s, y cell) cell { return a.sub(x, a.mul(s, y)) }),
	{"NP", "...", func(c *call) value { return c.broadcast(c.sum, mapped(c.args, c.common)...) }},
	{"NM", "...", func(c *call) value { return c.broadcast(c.product, mapped(c.args, c.common)...) }},
	{"max MAX MAPMAX NMAX pmax", "...", extreme("UAMAX", larger)},
	{"min MIN MAPMIN NMIN pmin", "...", extreme("UAMIN", smaller)},

	comparison("EQUAL MAPEQ", equal),
	comparison("NOTEQUAL MAPNEQ", func(x, y cell) cell { return not(equal(x, y)) }),
	comparison("LESS MAPLT", less),
	comparison("LESSEQUAL MAPLE", lessEqual),
	comparison("GREATER MAPGT", func(x, y cell) cell { return less(y, x) }),
	comparison("GREATEREQUAL MAPGE", func(x, y cell) cell { return lessEqual(y, x) }),
	connective("AND MAPAND", and),
	connective("OR MAPOR", or),
	connective("XOR MAPXOR xor", xor),
	predicate("NOT", not),
	predicate("ISNA ISNAN is.na is.nan isNA isNaN", classify(math.IsNaN)),
	predicate("ISINF is.infinite isInf", classify(func(v float64) bool { return math.IsInf(v, 0) })),
	{"IFELSE ifelse", "C A B", ifelse},
	ternary("REPLACE replace", "target pattern replacement", func(_ arithmetic, x, p, r cell) cell { return choose(matches(x, p), r, x) }),

	bitwise("BITWAND MAPBITWAND bitwAnd", func(_ *call, x, y *big.Int) *big.Int { return x.And(x, y) }),
	bitwise("BITWOR MAPBITWOR bitwOr", func(_ *call, x, y *big.Int) *big.Int { return x.Or(x, y) }),
	bitwise("BITWXOR MAPBITWXOR bitwXor", func(_ *call, x, y *big.Int) *big.Int { return x.Xor(x, y) }),
	bitwise("BITWSHIFTL MAPBITWSHIFTL bitwShiftL", func(c *call, x, y *big.Int) *big.Int { return x.Lsh(x, c.shiftCount(y)) }),
	bitwise("BITWSHIFTR MAPBITWSHIFTR bitwShiftR", func(c *call, x, y *big.Int) *big.Int { return x.Rsh(x, c.shiftCount(y)) }),

	unary("negate", func(_ arithmetic, x cell) cell { return negate(x) }),
	unary("ABS abs", unrounded(math.Abs)),
	floating(unary("SIGN sign", unrounded(sign))),
	floating(builtin{"ROUND ROUNDTO round", "X digits", func(c *call) value {
		if c.has("digits") {
			return c.arg("X").each(func(x cell) cell { return c.roundTo(x, c.integer("digits")) })
		}
		return c.arg("X").each(func(x cell) cell { return corners1(round, x) })
	}}),
	floating(unary("CEIL ceil ceiling", unrounded(math.Ceil))),
	floating(unary("FLOOR floor", unrounded(math.Floor))),
	floating(unary("TRUNC trunc", unrounded(math.Trunc))),
	floating(unary("RINT rint", unrounded(math.RoundToEven))),
	unary("POW2", arithmetic.square),
	unary("MULT2", func(a arithmetic, x cell) cell { return a.mul(x, exact(2)) }),
	unary("SPROP", func(a arithmetic, x cell) cell { return a.mul(x, a.sub(exact(1), x)) }),

	floating(unary("SQRT sqrt", arithmetic.sqrt)),
	floating(unary("EXP exp", monotonic(exp))),
	floating(unary("expm1", monotonic(math.Expm1))),
	floating(unary("log1p", monotonic(math.Log1p))),
	floating(unary("log2", monotonic(func(x float64) float64 { return log(x) * math.Log2E }))),
	floating(unary("log10", monotonic(func(x float64) float64 { return log(x) * math.Log10E }))),
	floating(unary("erf", monotonic(math.Erf))),
	floating(unary("SIGMOID sigmoid", arithmetic.sigmoid)),
	floating(unary("SIN sin", sinusoid(math.Sin))),
	floating(unary("COS cos", sinusoid(math.Cos))),
	floating(unary("TAN tan", arithmetic.tan)),
	floating(unary("ASIN asin", monotonic(asin))),
	floating(unary("ACOS acos", monotonic(acos))),
	floating(unary("ATAN atan", monotonic(math.Atan))),
	floating(binary("atan2", arithmetic.atan2)),
	floating(unary("SINH sinh", monotonic(sinh))),
	floating(unary("COSH cosh", monotonic(cosh))),
	floating(unary("TANH tanh", arithmetic.tanh)),
	floating(unary("PLOGP", func(a arithmetic, x cell) cell { return choose(x, a.mul(x, a.log(x)), cell{zero: unsigned}) })),
	floating(builtin{"LOG log", "X base", logarithm}),
	floating(builtin{"LOGNZ", "X base", func(c *call) value {
		keep := c.zip(and, mapped(mapped(c.args, truths), c.common)...)
		return c.zip(func(keep, x cell) cell { return choose(keep, x, exact(0)) }, keep, logarithm(c))
	}}),
}

func unary(names string, f func(arithmetic, cell) cell) builtin {
	return builtin{names, "X", func(c *call) value {
		return c.arg("X").each(func(x cell) cell { return f(c.arithmetic, x) })
	}}
}

func binary(names string, f func(a arithmetic, x, y cell) cell) builtin {
	return builtin{names, "X Y", func(c *call) value {
		return c.zip(func(x, y cell) cell { return f(c.arithmetic, x, y) }, c.arg("X"), c.arg("Y"))
	}}
}

func ternary(names, params string, f func(a arithmetic, x, y, z cell) cell) builtin {
	return builtin{names, params, func(c *call) value {
		operands := mapped(strings.Fields(params), c.arg)
		return c.broadcast(func(x []cell) cell { return f(c.arithmetic, x[0], x[1], x[2]) }, operands...)
	}}
}

// unrounded lifts a function whose result is exact in any type.
func unrounded(f func(float64) float64) func(arithmetic, cell) cell {
	return func(_ arithmetic, x cell) cell { return corners1(f, x) }
}

// floating makes a built-in give a float for integers. A whole scalar, such as 6 / 3, is then exact.
func floating(b builtin) builtin {
	return builtin{b.names, b.params, func(c *call) value {
		x := b.run(c)
		if c.elem == tensor.Int {
			c.elem = untyped
			if x.scalar && x.cells[0].v == saturate(x.cells[0].v, 53) {
				return scalar(exact(x.cells[0].v))
			}
		}
		return x
	}}
}

// logical gives a scalar result the type bool.
func (c *call) logical(x value) value {
	if x.scalar {
		c.elem = tensor.Bool
	}
	return x
}

func comparison(names string, compare func(x, y cell) cell) builtin {
	f := func(x, y cell) cell {
		r := compare(x, y)
		if x.zero != signed || y.zero != signed { // it may have stayed sparse
			return anySign(r)
		}
		return r
	}
	return builtin{names, "X Y", func(c *call) value {
		if x, y := c.raw("X"), c.raw("Y"); x.elem == tensor.String && y.elem == tensor.String {
			return c.logical(scalar(f(exact(float64(strings.Compare(x.text, y.text))), exact(0))))
		}
		return c.logical(c.zip(f, c.arg("X"), c.arg("Y")))
	}}
}

// connective is [comparison] for truth values, which an operand has before it is rounded to the call's type.
func connective(names string, f func(x, y cell) cell) builtin {
	b := comparison(names, f)
	return builtin{b.names, b.params, func(c *call) value {
		c.setArgs(mapped(c.args, truths))
		return b.run(c)
	}}
}

// truths puts 1 for each cell that is sure to be true, which no conversion can make false.
func truths(x value) value {
	y := x.each(func(x cell) cell {
		if truth(x) == exact(1) {
			return exact(1)
		}
		return x
	})
	x.cells = y.cells
	return x
}

func predicate(names string, f func(cell) cell) builtin {
	return builtin{names, "X", func(c *call) value { return c.logical(c.arg("X").each(f)) }}
}

func plus(c *call) value {
	if x, y := c.raw("X"), c.raw("Y"); x.elem == tensor.String || y.elem == tensor.String {
		c.elem = tensor.String
		return text(c.formatScalar(x) + c.formatScalar(y))
	}
	return c.zip(c.add, c.arg("X"), c.arg("Y"))
}

// extreme is max or min: of all cells with one operand, else cell by cell.
func extreme(aggregate string, f func(x, y cell) cell) func(*call) value {
	return func(c *call) value {
		if len(c.args) == 1 {
			return c.delegate(aggregate, c.args[0])
		}
		return c.zip(f, mapped(c.args, c.common)...)
	}
}

func ifelse(c *call) value {
	if yes, no := c.raw("A"), c.raw("B"); yes.elem == tensor.String {
		if c.elem = tensor.String; c.flag("C", false) {
			return yes
		}
		return no
	}
	return c.broadcast(func(x []cell) cell { return choose(x[0], x[1], x[2]) }, c.raw("C"), c.arg("A"), c.arg("B"))
}

func logarithm(c *call) value {
	x := c.arg("X").each(c.log)
	if c.has("base") {
		return c.zip(c.div, x, c.arg("base").each(c.log))
	}
	return x
}
