package onnxref

import (
	"cmp"
	"math"
	"slices"

	"github.com/opcc/opcc/tensor"
)

// cell is a number or a bool.
type cell struct {
	typ tensor.Type
	f   float64 // of a float
	n   int64   // of any other type; the bits of a u64
	err float64 // the most by which a right result differs; infinite if the cell is unknown
}

func unknown(typ tensor.Type) cell { return cell{typ: typ, err: math.Inf(1)} }

func (x cell) isUnknown() bool { return math.IsInf(x.err, 1) }

// integer returns n in a type. It wraps.
func integer(typ tensor.Type, n int64) cell {
	switch shift := 64 - typ.Bits(); {
	case typ.IsFloat():
		return number(typ, float64(n))
	case typ == tensor.Bool:
		return boolean(n != 0)
	case typ.IsSigned():
		return cell{typ: typ, n: n << shift >> shift}
	default:
		return cell{typ: typ, n: int64(uint64(n) << shift >> shift)}
	}
}

func index(n int) cell { return integer(tensor.Int64, int64(n)) }

func boolean(b bool) cell {
	if b {
		return cell{typ: tensor.Bool, n: 1}
	}
	return cell{typ: tensor.Bool}
}

// number returns f in a type. A float keeps all its digits, and an integer is truncated.
func number(typ tensor.Type, f float64) cell {
	low, high := 0.0, math.Ldexp(1, typ.Bits())
	if typ.IsSigned() {
		low, high = -high/2, high/2
	}
	switch whole := math.Trunc(f); {
	case typ.IsFloat():
		return cell{typ: typ, f: f}
	case typ == tensor.Bool:
		return boolean(f != 0)
	case !(low <= whole && whole < high):
		return unknown(typ)
	case whole > 0:
		return cell{typ: typ, n: int64(uint64(whole))}
	default:
		return cell{typ: typ, n: int64(whole)}
	}
}

// like returns a constant of x's type, which an implementation may have rounded.
func (x cell) like(f float64) cell { return number(x.typ, f).rounded() }

func (x cell) float() float64 {
	switch {
	case x.typ.IsFloat():
		return x.f
	case x.typ == tensor.Uint64:
		return float64(uint64(x.n))
	}
	return float64(x.n)
}

func finite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

// format describes a float type.
type format struct {
	ulp, tiny, huge float64 // a ULP relative to the number, the least subnormal, and the greatest finite number
	round           func(float64) float64
}

var formats = map[tensor.Type]format{
	tensor.Float16:  {0x1p-10, 0x1p-24, 65504, func(f float64) float64 { return float64(tensor.ToF16(f).Float32()) }},
	tensor.BFloat16: {0x1p-7, 0x1p-133, 0x1.fep127, func(f float64) float64 { return float64(tensor.ToBF16(f).Float32()) }},
	tensor.Float32:  {0x1p-23, 0x1p-149, math.MaxFloat32, func(f float64) float64 { return float64(float32(f)) }},
	tensor.Float64:  {0x1p-51, 0x1p-1074, math.MaxFloat64, func(f float64) float64 { return f }}, // with our own rounding
}

// working returns the format in which cells of x's type are computed.
func (x cell) working() format {
	if x.typ == tensor.Float64 {
		return formats[x.typ]
	}
	return formats[tensor.Float32]
}

// blurred adds some ULPs of a magnitude to the error of a float.
func (x cell) blurred(in format, ulps, magnitude float64) cell {
	if !x.typ.IsFloat() || !finite(x.f) {
		return x
	}
	x.err += ulps * (in.ulp*(magnitude+x.err) + in.tiny)
	if magnitude+x.err > in.huge || x.err > max(math.Abs(x.f), 1)/8 {
		return unknown(x.typ)
	}
	return x
}

// rounded allows for one rounding. A result with few digits is taken to be exact if its operands were.
func (x cell) rounded() cell {
	if x.err == 0 && float64(float32(x.f)) == x.f {
		return x
	}
	return x.blurred(x.working(), 1, math.Abs(x.f))
}

// narrowed allows for the rounding of a 16-bit result, which an implementation may also leave out.
func (x cell) narrowed() cell {
	if in := formats[x.typ]; x.typ.IsFloat() && x.typ.Bits() == 16 && (x.err != 0 || in.round(x.f) != x.f) {
		return x.blurred(in, 1, math.Abs(x.f))
	}
	return x
}

// samples returns the values at which a smooth function of x takes its extremes. The sign of a zero is never trusted.
func (x cell) samples() []float64 {
	f := x.float()
	points := []float64{f}
	if x.err > 0 {
		points = append(points, f-x.err, f+x.err)
	}
	if math.Abs(f) <= x.err {
		points = append(points, 0, math.Copysign(0, -1))
	}
	return points
}

// apply2 returns f(x, y) in a type, with the error that it inherits from its operands.
func apply2(typ tensor.Type, x, y cell, f func(x, y float64) float64) cell {
	if x.isUnknown() || y.isUnknown() {
		return unknown(typ)
	}
	out := number(typ, f(x.float(), y.float()))
	for _, a := range x.samples() {
		for _, b := range y.samples() {
			switch other := number(typ, f(a, b)); {
			case other.n != out.n || other.isUnknown():
				return unknown(typ)
			case finite(other.f) && finite(out.f):
				out.err = max(out.err, math.Abs(other.f-out.f))
			case !same(other.f, out.f):
				return unknown(typ)
			}
		}
	}
	return out
}

func apply(typ tensor.Type, x cell, f func(float64) float64) cell {
	return apply2(typ, x, cell{n: 1}, func(x, _ float64) float64 { return f(x) })
}

// approximate returns a function that an implementation computes to a few ULPs.
func approximate(f func(float64) float64) func(cell) cell {
	return func(x cell) cell {
		y := apply(x.typ, x, f)
		return y.blurred(y.working(), 4, math.Abs(y.f))
	}
}

// arithmetic returns an operation on two cells of one type.
func arithmetic(floats func(x, y float64) float64, integers func(x, y int64) int64) func(x, y cell) cell {
	return func(x, y cell) cell {
		need(x.typ == y.typ, "the types differ")
		switch {
		case x.typ.IsFloat():
			return apply2(x.typ, x, y, floats).rounded()
		case x.isUnknown() || y.isUnknown():
			return unknown(x.typ)
		}
		return integer(x.typ, integers(x.n, y.n))
	}
}

var (
	add = arithmetic(func(x, y float64) float64 { return x + y }, func(x, y int64) int64 { return x + y })
	sub = arithmetic(func(x, y float64) float64 { return x - y }, func(x, y int64) int64 { return x - y })
	mul = arithmetic(func(x, y float64) float64 { return x * y }, func(x, y int64) int64 { return x * y })
	exp = approximate(math.Exp)
	log = approximate(math.Log)
)

func sqrt(x cell) cell { return apply(x.typ, x, math.Sqrt).rounded() }

func square(x cell) cell { return mul(x, x) }

func neg(x cell) cell { return sub(x.like(0), x) }

// divide returns the quotient, which is truncated for integers, and the remainder with the sign of x.
func divide(x, y cell) (quotient, remainder cell) {
	need(x.typ == y.typ, "the types differ")
	switch {
	case x.typ.IsFloat():
		quotient, remainder = apply2(x.typ, x, y, func(x, y float64) float64 { return x / y }), apply2(x.typ, x, y, math.Mod)
		if x.err+y.err > 0 && apply(x.typ, quotient.rounded(), math.Trunc).err > 0 {
			remainder = unknown(x.typ)
		}
		return quotient.rounded(), remainder
	case x.isUnknown() || y.isUnknown() || y.n == 0:
		return unknown(x.typ), unknown(x.typ)
	case x.typ == tensor.Uint64:
		return integer(x.typ, int64(uint64(x.n)/uint64(y.n))), integer(x.typ, int64(uint64(x.n)%uint64(y.n)))
	}
	return integer(x.typ, x.n/y.n), integer(x.typ, x.n%y.n)
}

func div(x, y cell) cell {
	quotient, _ := divide(x, y)
	return quotient
}

// comparison returns a test of the sign of x - y, which is false for NaN.
func comparison(signs ...int) func(x, y cell) cell {
	return func(x, y cell) cell {
		need(x.typ == y.typ, "the types differ")
		sign := cmp.Compare(x.n, y.n)
		switch {
		case x.isUnknown() || y.isUnknown() || x.err+y.err > 0 && math.Abs(x.f-y.f) <= x.err+y.err:
			return unknown(tensor.Bool)
		case math.IsNaN(x.f) || math.IsNaN(y.f):
			return boolean(false)
		case x.typ.IsFloat():
			sign = cmp.Compare(x.f, y.f)
		case x.typ == tensor.Uint64:
			sign = cmp.Compare(uint64(x.n), uint64(y.n))
		}
		return boolean(slices.Contains(signs, sign))
	}
}

var less, equal = comparison(-1), comparison(0)

// choose returns x if the condition holds, and else y.
func choose(condition, x, y cell) cell {
	switch {
	case condition.isUnknown():
		return unknown(x.typ)
	case condition.n != 0:
		return x
	}
	return y
}

func greatest(x, y cell) cell {
	if need(x.typ == y.typ, "the types differ"); x.typ.IsFloat() {
		return apply2(x.typ, x, y, func(x, y float64) float64 { return max(x, y) })
	}
	return choose(less(x, y), y, x)
}

func least(x, y cell) cell {
	if need(x.typ == y.typ, "the types differ"); x.typ.IsFloat() {
		return apply2(x.typ, x, y, func(x, y float64) float64 { return min(x, y) })
	}
	return choose(less(x, y), x, y)
}

func abs(x cell) cell {
	if x.typ.IsFloat() {
		return apply(x.typ, x, math.Abs)
	}
	return choose(less(x, x.like(0)), neg(x), x)
}

// sum adds terms in any order.
func sum(typ tensor.Type, terms []cell) cell {
	total := integer(typ, 0)
	if !typ.IsFloat() {
		return fold(add, total, terms)
	}
	magnitude, exact := 0.0, true
	for _, x := range terms {
		need(x.typ == typ, "the types differ")
		if total.f, total.err = total.f+x.f, total.err+x.err; finite(x.f) {
			magnitude += math.Abs(x.f)
		}
		exact = exact && x.err == 0 && x.f*0x1p12 == math.Trunc(x.f*0x1p12)
	}
	switch {
	case total.isUnknown() || magnitude > total.working().huge:
		return unknown(typ)
	case !finite(total.f):
		return number(typ, total.f)
	case exact && magnitude <= 0x1p12 || len(terms) == 1:
		return total
	}
	return total.blurred(total.working(), min(float64(len(terms)), 16), magnitude)
}

func mean(typ tensor.Type, terms []cell) cell {
	if len(terms) == 0 {
		return unknown(typ)
	}
	return div(sum(typ, terms), integer(typ, int64(len(terms))))
}

func fold(f func(x, y cell) cell, first cell, rest []cell) cell {
	for _, x := range rest {
		first = f(first, x)
	}
	return first
}

func (x cell) cast(to tensor.Type) cell {
	switch {
	case x.isUnknown():
		return unknown(to)
	case !to.IsFloat() && x.typ.IsFloat():
		return apply(to, x, func(f float64) float64 { return f })
	case !to.IsFloat():
		return integer(to, x.n)
	}
	y := cell{typ: to, f: x.float(), err: x.err}
	if x.err > 0 || !x.typ.IsFloat() && math.Abs(y.f) > 0x1p53 {
		return y.blurred(formats[to], 1, math.Abs(y.f))
	}
	return number(to, formats[to].round(y.f))
}
