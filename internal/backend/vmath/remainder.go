package vmath

import (
	"math"

	"github.com/opcc/opcc/internal/ir/vir"
)

// Quotient returns the exact x / y without its fraction, rounded to the element type. It is never -0.
func Quotient(b *vir.Builder, x, y vir.Vec) vir.Vec {
	sign := b.And(b.Xor(x, y), b.SignBit())
	x, y = b.Abs(x), b.Abs(y)
	q, rest := divideMagnitudes(b, x, y)
	q = b.Select(isNegative(b, rest), b.Sub(q, b.Const(1)), q)
	return b.Add(b.Xor(q, sign), b.Const(0))
}

// Remainder returns x - n*y exactly, where n is x / y without its fraction. It is C's fmod.
func Remainder(b *vir.Builder, x, y vir.Vec) vir.Vec {
	sign, x := splitSign(b, x)
	y = b.Abs(y)
	q, rest := divideMagnitudes(b, x, y)
	rest = b.Select(b.Compare(x, vir.Less, y), x, rest) // 0 * y is NaN for an infinite y
	rounded := b.Compare(q, vir.GreaterEqual, b.Const(math.Ldexp(2, fractionBits(b))))
	rest = fixUp(b, rest, rounded, func(i int, rest vir.Vec) vir.Vec {
		return b.Select(rounded[i:i+1], longDivision(b, x.At(i), y.At(i)), rest)
	})
	return b.Or(b.Select(isNegative(b, rest), b.Add(rest, y), rest), sign)
}

func isNegative(b *vir.Builder, x vir.Vec) vir.Mask { return b.Compare(x, vir.Less, b.Const(0)) }

// divideMagnitudes returns a whole q near x / y, and x - q*y, which the type holds exactly. The rest is negative where
// the division rounded up to q.
func divideMagnitudes(b *vir.Builder, x, y vir.Vec) (q, rest vir.Vec) {
	q = b.Round(b.Div(x, y), vir.ToZero)
	return q, b.NegMulAdd(q, y, x)
}

// longDivision takes multiples of y from one vector x until it lies between -y and y, or is NaN. Each step is exact,
// and removes about as many bits as the type has.
func longDivision(b *vir.Builder, x, y vir.Vec) vir.Vec {
	rest, again := b.Var(x, 1), b.IntVar(vir.N(0))
	b.DoWhile(func() vir.Condition {
		size := b.Abs(rest)
		large := b.Compare(size, vir.GreaterEqual, y)
		b.SetInt(again, vir.N(0))
		b.IfAnyUnlikely(large, func() {
			// A multiple of y stands in for it where the quotient would overflow. Two factors span any type.
			divisor := y
			for range 2 {
				scaled := b.Mul(divisor, b.Const(byElem(b, 0x1p120, 0x1p1000)))
				divisor = b.Select(b.Compare(scaled, vir.Less, size), scaled, divisor)
			}
			_, next := divideMagnitudes(b, rest, divisor)
			b.Set(rest, b.Select(large, next, rest))
			b.SetInt(again, vir.N(1))
		})
		return again.Is(vir.NotEqual, vir.N(0))
	})
	return rest
}
