// Package vmath expands maths functions into the vector IR, once for both element types and all instruction sets.
// Lowering calls it with a builder and the argument's vectors, and gets the result's.
//
// Each function does a range reduction, evaluates a short polynomial and reconstructs the result, with as few
// operations as its bound in docs/accuracy.md allows. Special arguments are fixed up on a slow path behind one branch,
// lane by lane, so a result never depends on its neighbours. Floats are converted to and from integers by adding a
// magic number, whose ULP is 1.
//
// A result may be a variable of the builder. The caller must not set it.
package vmath

import (
	"math"

	"github.com/opcc/opcc/internal/ir/vir"
)

//go:generate go run ./gen zcoefficients.go

type (
	// numbers holds a list for each element type.
	numbers [2][]float64
	// table holds the bits of an array for each element type.
	table [2][]uint64
)

// byElem returns the value for the kernel's element type.
func byElem[T any](b *vir.Builder, f32, f64 T) T { return [...]T{f32, f64}[b.Elem()] }

// fractionBits returns the width of the field below the exponent.
func fractionBits(b *vir.Builder) int { return byElem(b, 23, 52) }

// bias returns the exponent field of 1.
func bias(b *vir.Builder) float64 { return byElem(b, 127.0, 1023.0) }

// magic returns the number that, when added to a small one, rounds it to an integer and leaves that in the low bits.
func magic(b *vir.Builder) float64 { return math.Ldexp(1.5, fractionBits(b)) }

// powerOfTwo returns the number whose exponent field is the integer in the low bits of t.
func powerOfTwo(b *vir.Builder, t vir.Vec) vir.Vec { return b.BitsShl(t, fractionBits(b)) }

// oddSign returns a sign bit where the integer in the low bits of t is odd.
func oddSign(b *vir.Builder, t vir.Vec) vir.Vec { return b.BitsShl(t, 8*b.Elem().Size()-1) }

// hasSign returns the lanes whose sign bit is set.
func hasSign(b *vir.Builder, x vir.Vec) vir.Mask { return b.BitsGreater(b.Const(0), x) }

// splitSign returns the sign bit of x and its magnitude.
func splitSign(b *vir.Builder, x vir.Vec) (sign, magnitude vir.Vec) {
	sign = b.And(x, b.SignBit())
	return sign, b.Xor(x, sign)
}

// atLeast, atMost and clamp limit x, and keep NaN.
func atLeast(b *vir.Builder, x vir.Vec, low float64) vir.Vec { return b.RelaxedMax(b.Const(low), x) }

func atMost(b *vir.Builder, x vir.Vec, high float64) vir.Vec { return b.RelaxedMin(b.Const(high), x) }

func clamp(b *vir.Builder, x vir.Vec, low, high float64) vir.Vec {
	return atMost(b, atLeast(b, x, low), high)
}

// fixUp returns y or, if any lane is special, fix applied to each vector of y. Fix must keep the other lanes. Taking
// one vector at a time keeps the register pressure of the slow path low.
func fixUp(b *vir.Builder, y vir.Vec, special vir.Mask, fix func(i int, y vir.Vec) vir.Vec) vir.Vec {
	y = b.Var(y, len(y))
	b.IfAnyUnlikely(special, func() {
		for i := range y {
			b.Set(y.At(i), fix(i, y.At(i)))
		}
	})
	return y
}

// anyAbove returns one mask, which has a lane if any lane of the bundle is above the limit, as signed integers.
// It joins the masks as it goes, so they need two registers.
func anyAbove(b *vir.Builder, x, limit vir.Vec) vir.Mask {
	some := b.BitsGreater(x.At(0), limit)
	for i := 1; i < len(x); i++ {
		some = b.MaskOr(some, b.BitsGreater(x.At(i), limit))
	}
	return some
}

// polynomial evaluates p at x.
func polynomial(b *vir.Builder, x vir.Vec, p numbers) vir.Vec { return scaledPolynomial(b, x, p, 1) }

// scaledPolynomial evaluates p at x, times a power of two.
func scaledPolynomial(b *vir.Builder, x vir.Vec, p numbers, scale float64) vir.Vec {
	c := p[b.Elem()]
	coefficient := func(i int) vir.Vec { return b.Const(c[i] * scale) }
	sum := coefficient(len(c) - 1)
	for i := len(c) - 2; i >= 0; i-- {
		sum = b.MulAdd(sum, x, coefficient(i))
	}
	return sum
}

// evenSeries returns first + x² p(x²).
func evenSeries(b *vir.Builder, first float64, x vir.Vec, p numbers) vir.Vec {
	z := b.Mul(x, x)
	return b.MulAdd(polynomial(b, z, p), z, b.Const(first))
}

// oddSeries returns x + x z p(z), where z is x².
func oddSeries(b *vir.Builder, x, z vir.Vec, p numbers) vir.Vec {
	sum := polynomial(b, z, p)
	return b.MulAdd(sum, b.Mul(x, z), x)
}

// nearestMultiple rounds x/unit to an integer n. It also returns t, which is n + magicNumber.
func nearestMultiple(b *vir.Builder, x vir.Vec, unit, magicNumber float64) (n, t vir.Vec) {
	t = b.MulAdd(x, b.Const(1/unit), b.Const(magicNumber))
	return b.Sub(t, b.Const(magicNumber)), t
}

// subtractMultiple is Cody and Waite's reduction: x - n*scale*(the sum of the parts), where scale is a power of two.
func subtractMultiple(b *vir.Builder, x, n vir.Vec, parts numbers, scale float64) vir.Vec {
	for _, part := range parts[b.Elem()] {
		x = b.NegMulAdd(n, b.Const(part*scale), x)
	}
	return x
}
