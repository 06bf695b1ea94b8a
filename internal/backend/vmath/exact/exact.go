// Package exact computes elementary functions to far more digits than a float64 has, in the plainest way.
// It feeds the generator of coefficients and judges the results in tests. Arguments must be finite.
package exact

import "math/big"

// Precision is the number of bits that results carry. All but the last few dozen are right.
const Precision = 192

// Real is a number. No function changes its operands.
type Real = *big.Float

// Of returns x as a Real.
func Of(x float64) Real { return new(big.Float).SetPrec(Precision).SetFloat64(x) }

// Float returns the float64 nearest to x.
func Float(x Real) float64 {
	f, _ := x.Float64()
	return f
}

// Add returns x + y. Like the other operations, it keeps the precision of the more precise operand.
func Add(x, y Real) Real { return new(big.Float).Add(x, y) }

// Sub returns x - y.
func Sub(x, y Real) Real { return new(big.Float).Sub(x, y) }

// Mul returns x * y.
func Mul(x, y Real) Real { return new(big.Float).Mul(x, y) }

// Div returns x / y.
func Div(x, y Real) Real { return new(big.Float).Quo(x, y) }

// Neg returns -x.
func Neg(x Real) Real { return new(big.Float).Neg(x) }

// Sqrt returns the square root of x.
func Sqrt(x Real) Real { return new(big.Float).Sqrt(x) }

// Ldexp returns x * 2^n.
func Ldexp(x Real, n int) Real { return new(big.Float).SetMantExp(x, n) }

// Mod returns x less a whole multiple of m, with the sign of x.
func Mod(x, m Real) Real {
	whole, _ := Div(x, m).Int(nil)
	return Sub(x, Mul(m, new(big.Float).SetInt(whole)))
}

// series sums first + first*q*ratio(1) + first*q²*ratio(1)*ratio(2) + ... until the terms no longer count.
func series(first, q Real, ratio func(n int64) (over, under int64)) Real {
	sum, term, factor := new(big.Float).Set(first), new(big.Float).Set(first), new(big.Float)
	for n := int64(1); term.Sign() != 0 && sum.MantExp(nil)-term.MantExp(nil) < int(sum.Prec()); n++ {
		over, under := ratio(n)
		term.Mul(term, q).Mul(term, factor.SetInt64(over)).Quo(term, factor.SetInt64(under))
		sum.Add(sum, term)
	}
	return sum
}
