package vtype

import (
	"math"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/vir"
)

// Add returns x + y.
func Add(b *vir.Builder, t elem.Type, x, y vir.Vec) vir.Vec {
	if t.IsFloat() {
		return b.Add(x, y)
	}
	return b.BitsAdd(x, y)
}

// Sub returns x - y.
func Sub(b *vir.Builder, t elem.Type, x, y vir.Vec) vir.Vec {
	if t.IsFloat() {
		return b.Sub(x, y)
	}
	return b.BitsSub(x, y)
}

// Mul returns x * y.
func Mul(b *vir.Builder, t elem.Type, x, y vir.Vec) vir.Vec {
	switch {
	case t.IsFloat():
		return b.Mul(x, y)
	case fillsLane(b, t):
		return b.BitsMul(x, y)
	}
	return b.BitsMulLow(x, y)
}

// Compare returns the lanes in which x cond y.
func Compare(b *vir.Builder, t elem.Type, x vir.Vec, cond vir.Cond, y vir.Vec) vir.Mask {
	switch {
	case t.IsFloat():
		return b.Compare(x, cond, y)
	case cond == vir.Equal:
		return b.BitsEqual(x, y)
	case cond == vir.Less:
		return Compare(b, t, y, vir.Greater, x)
	case cond != vir.Greater:
		return b.MaskNot(Compare(b, t, x, cond.Not(), y))
	case !t.IsSigned() && fillsLane(b, t):
		x, y = b.Xor(x, b.SignBit()), b.Xor(y, b.SignBit())
	}
	return b.BitsGreater(x, y)
}

// Min returns the lesser of x and y, as Go's min does.
func Min(b *vir.Builder, t elem.Type, x, y vir.Vec) vir.Vec {
	if t.IsFloat() {
		return b.Min(x, y)
	}
	return b.Select(Compare(b, t, x, vir.Less, y), x, y)
}

// Max returns the greater of x and y, as Go's max does.
func Max(b *vir.Builder, t elem.Type, x, y vir.Vec) vir.Vec {
	if t.IsFloat() {
		return b.Max(x, y)
	}
	return b.Select(Compare(b, t, x, vir.Greater, y), x, y)
}

// Neg returns -x.
func Neg(b *vir.Builder, t elem.Type, x vir.Vec) vir.Vec {
	if t.IsFloat() {
		return b.Neg(x)
	}
	return b.BitsSub(b.Bits(0), x)
}

// Abs returns the magnitude of x.
func Abs(b *vir.Builder, t elem.Type, x vir.Vec) vir.Vec {
	if t.IsFloat() {
		return b.Abs(x)
	}
	return magnitude(b, t, x)
}

// magnitude returns the magnitudes of integers, as unsigned ones.
func magnitude(b *vir.Builder, t elem.Type, x vir.Vec) vir.Vec { return timesSign(b, t, x, x) }

// timesSign negates x where the integer sign is negative.
func timesSign(b *vir.Builder, t elem.Type, x, sign vir.Vec) vir.Vec {
	if !t.IsSigned() {
		return x
	}
	return b.Select(b.BitsGreater(b.Bits(0), sign), Neg(b, t, x), x)
}

// Quotient divides integers, toward zero. It is unspecified where y is 0.
func Quotient(b *vir.Builder, t elem.Type, x, y vir.Vec) vir.Vec {
	q, _ := divide(b, t, magnitude(b, t, x), magnitude(b, t, y))
	return timesSign(b, t, q, b.Xor(x, y))
}

// Remainder returns what [Quotient] leaves over, which has the sign of x.
func Remainder(b *vir.Builder, t elem.Type, x, y vir.Vec) vir.Vec {
	_, rest := divide(b, t, magnitude(b, t, x), magnitude(b, t, y))
	return timesSign(b, t, rest, x)
}

// divide divides magnitudes exactly. No instruction set has a vector division of integers, so it estimates the quotient
// in floats, from below, and takes that many divisors away in integers. Each round leaves one divisor and 2^-20 of the
// dividend, or 2^-49 in f64. So less than two divisors remain after one round, or after two if the type fills its lane.
func divide(b *vir.Builder, t elem.Type, x, y vir.Vec) (q, rest vir.Vec) {
	rounds := 1
	if fillsLane(b, t) {
		t, rounds = [...]elem.Type{vir.F32: elem.Uint32, vir.F64: elem.Uint64}[b.Elem()], 2
	}
	// The margin is twice the error of the four roundings in an estimate.
	reciprocal := b.Div(b.Const(1-math.Ldexp(4, -laneFormat(b).fractionBits)), toFloat(b, t, y))
	q, rest = b.Bits(0), x
	for range rounds {
		estimate := truncate(b, t, b.Mul(toFloat(b, t, rest), reciprocal))
		q, rest = b.BitsAdd(q, estimate), b.BitsSub(rest, b.BitsMul(estimate, y))
	}
	done := Compare(b, t, rest, vir.Less, y)
	return b.Select(done, q, b.BitsAdd(q, b.Bits(1))), b.Select(done, rest, b.BitsSub(rest, y))
}
