package reference

import (
	"math"
	"math/big"

	"github.com/opcc/opcc/tensor"
)

// Where an operand's error bound spans a discontinuity, the result's bound is the height of the jump.

func boolean(b bool) cell {
	if b {
		return exact(1)
	}
	return exact(0)
}

// ordering lifts <, <=, > or >=.
func ordering(holds func(x, y float64) bool) func(x, y cell) cell {
	return func(x, y cell) cell {
		r := corners(func(x, y float64) float64 { return boolean(holds(x, y)).v }, x, y)
		return cell{v: r.v, err: min(r.err, 1)}
	}
}

var (
	less      = ordering(func(x, y float64) bool { return x < y })
	lessEqual = ordering(func(x, y float64) bool { return x <= y })
)

func equal(x, y cell) cell { return and(lessEqual(x, y), lessEqual(y, x)) }

// truth returns 1 for any cell but zero.
func truth(x cell) cell {
	r := boolean(x.v != 0)
	if x.isUnknown() || x.err > 0 && x.signUnsure() {
		r.err = 1
	}
	return r
}

func not(x cell) cell {
	r := truth(x)
	r.v = 1 - r.v
	return r
}

func and(x, y cell) cell {
	if x.isZero() || y.isZero() {
		return exact(0)
	}
	x, y = truth(x), truth(y)
	return cell{v: x.v * y.v, err: max(x.err, y.err)}
}

func or(x, y cell) cell  { return not(and(not(x), not(y))) }
func xor(x, y cell) cell { return not(equal(truth(x), truth(y))) }

// choose returns yes if the condition is not zero, else no.
func choose(condition, yes, no cell) cell {
	condition = truth(condition)
	if condition.v == 0 {
		yes, no = no, yes
	}
	if condition.err == 0 || yes == no {
		return yes
	}
	if !finite(yes.v) || !finite(no.v) {
		return unknown(yes.v)
	}
	return cell{v: yes.v, err: (math.Abs(yes.v-no.v)+max(yes.err, no.err))*(1+double.unit) + double.tiny}
}

// The built-in max and min of Go propagate NaN and order the zeros.
func larger(x, y cell) cell  { return corners(func(x, y float64) float64 { return max(x, y) }, x, y) }
func smaller(x, y cell) cell { return corners(func(x, y float64) float64 { return min(x, y) }, x, y) }

func sign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

// round is floor(x + 0.5), with no rounding in the sum.
func round(x float64) float64 {
	floor := math.Floor(x)
	return floor + boolean(x >= floor+0.5 && x != floor).v
}

func truncate(x cell) cell {
	return corners1(func(v float64) float64 { return math.Trunc(v) + 0 }, x)
}

// saturate truncates to a signed integer of the given width. NaN gives 0.
func saturate(x float64, bits int) float64 {
	if math.IsNaN(x) {
		return 0
	}
	limit := math.Ldexp(1, bits-1)
	return min(max(math.Trunc(x), -limit), limit-1) + 0
}

func toInteger(x cell) cell { return corners1(func(v float64) float64 { return saturate(v, 64) }, x) }

// wholeQuotient is x / y without its fraction. The remainder tells whether the division rounded up to a whole number.
func wholeQuotient(x, y float64) float64 {
	if q := x / y; math.Abs(q) < 1<<51 {
		return math.Round((x-math.Mod(x, y))/y) + 0
	}
	return math.Trunc(x/y) + 0
}

// quotient is x %/% y.
func (a arithmetic) quotient(x, y cell) cell {
	if y.signUnsure() {
		return unknown(wholeQuotient(x.v, y.v))
	}
	q := corners(wholeQuotient, x, y)
	if math.Abs(q.v)+q.err < 1/a.unit {
		return q
	}
	return a.rounded(q, 1)
}

// modulus is x %% y. It is continuous for as long as the quotient stays the same.
func (a arithmetic) modulus(x, y cell) cell {
	if q := a.quotient(x, y); (x.err > 0 || y.err > 0) && (q.err > 0 || math.IsInf(q.v, 0)) {
		return unknown(math.Mod(x.v, y.v))
	}
	return corners(math.Mod, x, y)
}

// roundTo is round(x, digits).
func (a arithmetic) roundTo(x cell, digits int) cell {
	up, down := a.mul, a.div
	if digits < 0 {
		up, down, digits = down, up, -digits
	}
	scale := a.roundedUnless(digits <= 22, exact(math.Pow10(digits)))
	scaled := up(x, scale)
	if !finite(scaled.v) || scaled.isUnknown() && math.Abs(x.v) > 1/a.unit {
		return x
	}
	return down(corners1(round, scaled), scale)
}

// bitwise lifts an operation on integers of any length. Its operands and its result must fit 64 bits.
func bitwise(names string, f func(c *call, x, y *big.Int) *big.Int) builtin {
	return builtin{names, "X Y", func(c *call) value {
		return c.zip(func(x, y cell) cell {
			if x.isNaN() || y.isNaN() {
				return c.add(x, y)
			}
			word := func(x cell) *big.Int {
				v := decide(truncate(x), c.pos)
				c.require(-0x1p63 <= v && v < 0x1p63, "%v is not a 64-bit integer", v)
				return big.NewInt(int64(v))
			}
			r := f(c, word(x), word(y))
			v, accuracy := r.Float64()
			c.require(r.IsInt64() && accuracy == big.Exact && (c.elem != tensor.Float32 || float64(float32(v)) == v), "%v cannot be exact", r)
			return c.roundedUnless(true, exact(v))
		}, c.arg("X"), c.arg("Y"))
	}}
}

// shiftCount returns the count of a shift. Any past 64 does the same to a 64-bit integer.
func (c *call) shiftCount(y *big.Int) uint {
	c.require(y.Sign() >= 0, "cannot shift by %v", y)
	return uint(min(y.Int64(), 64))
}

// classify lifts a test that no finite number passes.
func classify(is func(float64) bool) func(cell) cell {
	return func(x cell) cell {
		r := boolean(is(x.v))
		r.err = boolean(x.isUnknown()).v
		return r
	}
}

// matches is equal, except that NaN matches NaN.
func matches(x, pattern cell) cell {
	if pattern.isNaN() && pattern.err == 0 {
		return classify(math.IsNaN)(x)
	}
	return equal(x, pattern)
}
