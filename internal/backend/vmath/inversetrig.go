package vmath

import (
	"math"

	"github.com/opcc/opcc/internal/ir/vir"
)

// Asin returns the arcsine of x.
func Asin(b *vir.Builder, x vir.Vec) vir.Vec {
	sign, a := splitSign(b, x)
	angle, steep := asinReduced(b, a)
	return b.Or(b.Select(steep, b.NegMulAdd(angle, b.Const(2), b.Const(math.Pi/2)), angle), sign)
}

// Acos returns the arccosine of x.
func Acos(b *vir.Builder, x vir.Vec) vir.Vec {
	sign, a := splitSign(b, x)
	angle, steep := asinReduced(b, a)
	angle = b.Or(angle, sign)
	end := b.Select(hasSign(b, sign), b.Const(math.Pi), b.Const(0))
	return b.Select(steep, b.MulAdd(angle, b.Const(2), end), b.Sub(b.Const(math.Pi/2), angle))
}

// asinReduced returns asin a up to a = 1/2. In the steep lanes beyond, it returns half of acos a, which is the
// arcsine of the root of (1-a) / 2. Either way that is the lesser of the two arguments.
func asinReduced(b *vir.Builder, a vir.Vec) (angle vir.Vec, steep vir.Mask) {
	half := b.Const(0.5)
	folded := b.NegMulAdd(a, half, half)
	z := b.RelaxedMin(b.Mul(a, a), folded)
	return oddSeries(b, b.RelaxedMin(a, b.Sqrt(folded)), z, asinPoly), b.BitsGreater(a, half)
}

// Atan returns the arctangent of x.
func Atan(b *vir.Builder, x vir.Vec) vir.Vec {
	sign, a := splitSign(b, x)
	slope := b.Div(atMost(b, a, 1), atLeast(b, a, 1))
	return b.Or(quadrantAngle(b, slope, b.BitsGreater(a, b.Const(1))), sign)
}

// Atan2 returns the angle of the point (x, y).
func Atan2(b *vir.Builder, y, x vir.Vec) vir.Vec {
	sign, height := splitSign(b, y)
	width := b.Abs(x)
	// The operands are in opposite orders, so that one of the two has any NaN.
	slope := b.Div(b.RelaxedMin(width, height), b.RelaxedMax(height, width))
	diagonal := b.Select(b.BitsGreater(width, b.Const(0)), b.Const(1), b.Const(0))
	slope = b.Select(b.Compare(width, vir.Equal, height), diagonal, slope) // two zeros or two infinities
	angle := quadrantAngle(b, slope, b.BitsGreater(height, width))
	return b.Or(b.Select(hasSign(b, x), b.Sub(b.Const(math.Pi), angle), angle), sign)
}

// quadrantAngle returns the arctangent of a slope in [0, 1] or, in the steep lanes, of its inverse.
func quadrantAngle(b *vir.Builder, slope vir.Vec, steep vir.Mask) vir.Vec {
	angle := oddSeries(b, slope, b.Mul(slope, slope), atanPoly)
	return b.Select(steep, b.Sub(b.Const(math.Pi/2), angle), angle)
}
