package vmath

import "github.com/opcc/opcc/internal/ir/vir"

// Erf returns the error function of x. From 1 on, the fourth root of 1 - erf x is smooth enough for a polynomial, which
// spares an exponential.
func Erf(b *vir.Builder, x vir.Vec) vir.Vec {
	one := b.Const(1)
	sign, a := splitSign(b, x)
	a = atMost(b, a, byElem(b, 4.0, 6.0))
	root := polynomial(b, b.Sub(a, one), erfTailPoly)
	square := b.Mul(root, root)
	far := b.NegMulAdd(square, square, one)
	near := b.MulAdd(polynomial(b, b.Mul(a, a), erfPoly), a, a)
	return b.Or(b.Select(b.BitsGreater(a, one), far, near), sign)
}
