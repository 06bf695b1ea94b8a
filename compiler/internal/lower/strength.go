package lower

import (
	"math"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// signDepth is how many operations deep the sign of a value is looked for.
const signDepth = 4

// hasNonPositiveExponent reports whether n is an exponential that cannot overflow.
func hasNonPositiveExponent(n *graph.Node) bool {
	return n.Op == graph.Exp && sign(n.Args[0], signDepth) < 0
}

// sign returns 1 if no cell of n is below 0, -1 if none is above, and otherwise 0. NaN counts as either.
func sign(n *graph.Node, depth int) int {
	if depth == 0 {
		return 0
	}
	if n.Op.Has(graph.NonNegative) {
		return 1
	}
	of := func(arg int) int { return sign(n.Args[arg], depth-1) }
	switch n.Op {
	case graph.Const:
		if n.Type.IsScalar() {
			return int(math.Copysign(1, n.Value.Float64()))
		}
	case graph.Neg:
		return -of(0)
	case graph.ReduceSum:
		return of(0)
	case graph.Mul, graph.Div:
		if n.Args[0] == n.Args[1] {
			return 1
		}
		if n.Op == graph.Mul || n.Args[1].Op == graph.Const { // a divisor might be the zero of the other sign
			return of(0) * of(1)
		}
	case graph.Sub:
		if maximum := n.Args[1]; maximum.Op == graph.ReduceMax && maximum.Args[0] == n.Args[0] {
			return -1
		}
	}
	return 0
}

// divideByInvariant returns x / y for a loop-invariant y, with three multiplications in the loop, or two for a constant.
//
// The reciprocal is split into two parts of the same sign, which together have twice the precision. The quotient then
// equals a true division's except in about one case in a million, and is exact whenever that is; close to underflow it
// may be off by one ULP. For a zero or an infinity both parts are its reciprocal, which gives IEEE's results.
func (l *lowerer) divideByInvariant(x, y vir.Vec) vir.Vec {
	precision, maxExponent := 24, 80
	if l.Elem() == vir.F64 {
		precision, maxExponent = 53, 900
	}
	if divisor, known := l.Known(y); known && math.Abs(math.Logb(divisor)) < float64(maxExponent) {
		round := func(v float64) float64 { return l.Elem().ValueOf(l.Elem().BitsOf(v)) }
		reciprocal := round(1 / divisor)
		high := round(reciprocal * (1 - math.Ldexp(1, 2-precision)))
		return l.MulAdd(x, l.Const(high), l.Mul(x, l.Const(round(math.FMA(-divisor, high, 1))*reciprocal)))
	}
	power := func(exponent int) vir.Vec { return l.Const(math.Ldexp(1, exponent)) }
	// Far from 1 the parts would overflow or lose digits, so both sides are scaled first.
	size, shift := l.Abs(y), maxExponent*3/4
	scale := l.Select(l.Compare(size, vir.Less, power(-maxExponent)), power(shift), power(0))
	scale = l.Select(l.Compare(size, vir.Greater, power(maxExponent)), power(-shift), scale)
	ordinary := l.MaskAnd(l.Compare(size, vir.Greater, l.Const(0)), l.Compare(size, vir.Less, l.Const(math.Inf(1))))
	scale = l.Select(ordinary, scale, power(0))
	y = l.Mul(y, scale)

	reciprocal := l.Div(power(0), y)
	high := l.Mul(reciprocal, l.Const(1-math.Ldexp(1, 2-precision)))
	low := l.Select(ordinary, l.Mul(l.NegMulAdd(y, high, power(0)), reciprocal), reciprocal)
	x = l.Mul(x, scale)
	return l.MulAdd(x, high, l.Mul(x, low))
}
