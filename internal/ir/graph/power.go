package graph

import "math"

// Power returns x^y. Small constant exponents become multiplications, divisions or a square root. Those round at most
// three times, which stays within Pow's error bound of 3.5 ULP.
func (b *Builder) Power(x, y *Node) *Node {
	elem := x.Type.Elem
	if !y.IsScalarConst() {
		return b.Cell(Pow, x, y)
	}
	exponent := y.Value.Float64()
	if x.IsScalarConst() {
		if exact, ok := exactPower(x.Value.Float64(), exponent); ok {
			return b.Number(elem, exact)
		}
	}
	square := func(n *Node) *Node { return b.Cell(Mul, n, n) }
	switch exponent {
	case 0:
		return b.Broadcast(b.Number(elem, 1), x.Type.Shape()...)
	case 1:
		return x
	case 2:
		return square(x)
	case 3:
		return b.Cell(Mul, square(x), x)
	case 4:
		return square(square(x))
	case -1:
		return b.Cell(Div, b.Number(elem, 1), x)
	case -2:
		return square(b.Cell(Div, b.Number(elem, 1), x))
	case 0.5:
		// The power of -0 is 0 and that of -Inf is Inf, where their roots are -0 and NaN.
		isLowest := b.Cell(Equal, x, b.Number(elem, math.Inf(-1)))
		return b.Cell(Select, isLowest, b.Number(elem, math.Inf(1)), b.Cell(Abs, b.Cell(Sqrt, x)))
	}
	return b.Cell(Pow, x, y)
}

// exactPower gives whole powers of whole numbers, such as 2^20 and 10^-6, correctly rounded.
func exactPower(base, exponent float64) (float64, bool) {
	power := math.Pow(base, math.Abs(exponent))
	exact := base == math.Trunc(base) && exponent == math.Trunc(exponent) && (math.Abs(power) < 1<<53 || base == 2 && !math.IsInf(power, 0))
	if exponent < 0 {
		power = 1 / power
	}
	return power, exact
}
