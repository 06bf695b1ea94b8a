package vmath

import (
	"math"

	"github.com/opcc/opcc/internal/ir/vir"
)

// Sin returns the sine of x.
func Sin(b *vir.Builder, x vir.Vec) vir.Vec {
	r, t := reduceAngle(b, x, b.Abs(x), grid{step: 1})
	z := b.Mul(r, r)
	sum := polynomial(b, z, sinPoly)
	cube := b.MulAdd(r, z, b.Const(0)) // +0 for either zero, so that the negative term leaves -0 as it is
	return b.Xor(b.MulAdd(sum, cube, r), oddSign(b, t))
}

// Cos returns the cosine of x.
func Cos(b *vir.Builder, x vir.Vec) vir.Vec {
	// Near π/2 the polynomial gives 1 or the float just below. Tiny arguments are clamped to one for which it gives 1.
	a := atLeast(b, b.Abs(x), byElem(b, 0x1p-13, 0x1p-28))
	r, t := reduceAngle(b, a, a, grid{step: 1, phase: 0.5})
	return b.Xor(oddSeries(b, r, b.Mul(r, r), sinPoly), oddSign(b, t))
}

// Tan returns the tangent of x.
func Tan(b *vir.Builder, x vir.Vec) vir.Vec {
	r, t := reduceAngle(b, x, b.Abs(x), grid{step: 0.5})
	c := evenSeries(b, 1, r, tanPoly)
	sign := oddSign(b, t)
	odd := hasSign(b, sign)
	return b.Xor(b.Div(b.Select(odd, c, r), b.Select(odd, r, c)), sign)
}

// grid is the angles (n - phase) * step * π, for whole n.
type grid struct{ step, phase float64 }

// hugeAngle returns the magnitude past which three parts of π are too few.
func hugeAngle(b *vir.Builder) vir.Vec { return b.Const(byElem(b, 0x1p17, 0x1p40)) }

// reduceAngle returns the distance r of x from the nearest angle of the grid. The low bit of t is that of its n.
func reduceAngle(b *vir.Builder, x, magnitude vir.Vec, g grid) (r, t vir.Vec) {
	huge := anyAbove(b, magnitude, hugeAngle(b))
	var n vir.Vec
	if unit := g.step * math.Pi; g.phase == 0 {
		n, t = nearestMultiple(b, x, unit, magic(b))
	} else {
		n, t = nearestMultiple(b, b.Add(x, b.Const(g.phase*unit)), unit, magic(b))
		n = b.Sub(n, b.Const(g.phase))
	}
	r, t = b.Var(subtractMultiple(b, x, n, piParts, g.step), len(x)), b.Var(t, len(x))
	b.IfAnyUnlikely(huge, func() { fixUpHugeAngles(b, x, r, t, g) })
	return r, t
}
