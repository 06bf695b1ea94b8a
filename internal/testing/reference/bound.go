package reference

import "math"

// cell is a number, and a bound on the distance to what a right implementation holds in its place.
// A finite bound promises a finite number, unless it is 0. An infinite one promises nothing.
type cell struct {
	v, err float64
	zero   zeroKind
}

// zeroKind says how much is known of a cell that is exactly zero.
type zeroKind uint8

const (
	signed   zeroKind = iota // also any cell that is not zero
	unsigned                 // either sign is right
	absent                   // unsigned, and not stored in its sparse matrix, so its product with anything is 0
)

func exact(v float64) cell   { return cell{v: v} }
func unknown(v float64) cell { return cell{v: v, err: math.Inf(1)} }

func (x cell) isUnknown() bool { return math.IsInf(x.err, 1) }
func (x cell) isZero() bool    { return x.v == 0 && x.err == 0 }
func (x cell) isNaN() bool     { return math.IsNaN(x.v) }

// ends returns the least and the greatest value that the cell may have.
func (x cell) ends() [2]float64 {
	if x.err == 0 {
		return [2]float64{x.v, x.v}
	}
	return [2]float64{math.Nextafter(x.v-x.err, math.Inf(-1)), math.Nextafter(x.v+x.err, math.Inf(1))}
}

// signUnsure reports whether the cell may have either sign.
func (x cell) signUnsure() bool { return x.zero != signed || x.err > 0 && x.err >= math.Abs(x.v) }

// from lets a zero result have either sign if the sign of an operand is uncertain.
func (x cell) from(a, b cell) cell {
	if x.isZero() && (a.signUnsure() || b.signUnsure()) {
		x.zero = unsigned
	}
	return x
}

// perhapsAbsent returns x as a cell of a matrix that may be sparse.
func perhapsAbsent(x cell) cell {
	if x.v == 0 {
		x.zero = max(x.zero, unsigned)
	}
	return x
}

// stored returns x as a cell of a matrix that may or may not have stayed sparse.
func stored(x cell) cell {
	x.zero = min(x.zero, unsigned)
	return x
}

// anySign allows a zero either sign, where an opcode does not say which products it forms.
func anySign(x cell) cell { return x.from(cell{zero: unsigned}, x) }

// eitherOf returns a cell that allows what x does, and what y does.
func eitherOf(x, y cell) cell {
	switch {
	case identical(x.v, y.v) && x.err == 0 && y.err == 0:
		return x.from(x, y)
	case !finite(x.v) || !finite(y.v):
		return unknown(x.v)
	}
	return cell{v: x.v, err: max(x.err, math.Abs(x.v-y.v)+y.err)}.from(cell{zero: unsigned}, x)
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func identical(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// corners evaluates f, which must take its extremes over the operands' ranges at their corners.
func corners(f func(x, y float64) float64, x, y cell) cell {
	r := exact(f(x.v, y.v))
	if x.isUnknown() || y.isUnknown() {
		return unknown(r.v)
	}
	if x.err == 0 && y.err == 0 {
		return r.from(x, y)
	}
	for _, a := range x.ends() {
		for _, b := range y.ends() {
			switch corner := f(a, b); {
			case finite(corner) && finite(r.v):
				r.err = max(r.err, math.Abs(corner-r.v))
			case !identical(corner, r.v):
				return unknown(r.v)
			}
		}
	}
	return r.from(x, y)
}

func corners1(f func(float64) float64, x cell) cell {
	return corners(func(v, _ float64) float64 { return f(v) }, x, cell{})
}

// arithmetic describes a floating-point type. Its methods compute in float64, and bound what that type gives.
type arithmetic struct {
	unit     float64 // relative error allowed for one rounding: one ULP, and for f64 another for our own
	tiny     float64 // the smallest subnormal
	huge     float64 // the largest finite number
	sumError float64 // of a sum, relative to the sum of magnitudes
	narrow   bool    // exact results must fit an f32
}

var (
	single = arithmetic{0x1p-23, math.SmallestNonzeroFloat32, math.MaxFloat32, 2e-6, true}
	double = arithmetic{0x1p-51, math.SmallestNonzeroFloat64, math.MaxFloat64, 1e-14, false}
	either = arithmetic{single.unit, single.tiny, double.huge, single.sumError, true}
)

// rounded adds the error of some roundings to x.
func (a arithmetic) rounded(x cell, roundings float64) cell {
	size := math.Abs(x.v)
	if !finite(x.v) || x.isUnknown() {
		return x
	}
	err := x.err + roundings*(a.unit*(size+x.err)+a.tiny)
	switch {
	case size-err > a.huge*(1+a.unit):
		return exact(math.Copysign(math.Inf(1), x.v))
	case size+err > a.huge:
		return unknown(x.v)
	}
	return cell{v: x.v, err: err}
}

// roundedUnless adds one rounding to x, unless it is the true result of exact operands, and fits the type.
func (a arithmetic) roundedUnless(isTrue bool, x cell) cell {
	if isTrue && x.err == 0 && (!a.narrow || float64(float32(x.v)) == x.v) {
		return x
	}
	return a.rounded(x, 1)
}

// narrow converts to f32.
func narrow(x cell) cell {
	if x.err == 0 {
		x.v = float64(float32(x.v))
		return x
	}
	return single.rounded(x, 1)
}

func (a arithmetic) add(x, y cell) cell {
	v := x.v + y.v
	if !finite(v) || x.isUnknown() || y.isUnknown() {
		return corners(func(x, y float64) float64 { return x + y }, x, y)
	}
	return a.roundedUnless(v-x.v == y.v && v-y.v == x.v, cell{v: v, err: x.err + y.err}.from(x, y))
}

func negate(x cell) cell {
	x.v = -x.v
	return x
}

func (a arithmetic) sub(x, y cell) cell { return a.add(x, negate(y)) }

func (a arithmetic) mul(x, y cell) cell {
	if x.zero == absent || y.zero == absent {
		return cell{zero: absent}
	}
	v := float64(x.v * y.v)
	if !finite(x.v) || !finite(y.v) || x.isUnknown() || y.isUnknown() {
		if x.zero == unsigned || y.zero == unsigned { // it may have stayed sparse
			return unknown(v)
		}
		return corners(func(x, y float64) float64 { return x * y }, x, y)
	}
	if x.isZero() || y.isZero() {
		return exact(v).from(x, y)
	}
	if math.Abs(v) > a.huge { // fused into an add, it need not overflow
		return unknown(v * math.Inf(1))
	}
	r := cell{v: v, err: math.Abs(x.v)*y.err + math.Abs(y.v)*x.err + x.err*y.err}
	return a.roundedUnless(x.err == 0 && y.err == 0 && isProduct(x.v, y.v, v), r)
}

// isProduct reports whether x*y is p with no rounding. Near underflow it cannot tell, and says no.
func isProduct(x, y, p float64) bool { return math.Abs(p) > 0x1p-900 && math.FMA(x, y, -p) == 0 }

// div allows for a multiplication by the reciprocal.
func (a arithmetic) div(x, y cell) cell {
	if y.signUnsure() || x.zero != signed && (y.v == 0 || y.isNaN()) {
		return unknown(x.v / y.v)
	}
	q := corners(func(x, y float64) float64 { return x / y }, x, y)
	if x.isZero() || math.IsInf(y.v, 0) {
		return q
	}
	if fraction, _ := math.Frexp(y.v); math.Abs(fraction) == 0.5 {
		return a.roundedUnless(y.err == 0 && isProduct(q.v, y.v, x.v), q)
	}
	return a.rounded(q, 2)
}

func (a arithmetic) square(x cell) cell { return a.mul(x, x) }

func (a arithmetic) sqrt(x cell) cell {
	r := corners1(math.Sqrt, x)
	return a.roundedUnless(x.isZero() || isProduct(r.v, r.v, x.v), r)
}

// accumulator adds up terms that an implementation may take in any order.
type accumulator struct {
	sum, lost float64 // of the finite terms: lost is what rounding took from sum
	special   float64 // the sum of the other terms
	size, err float64 // the sums of the magnitudes and of the bounds
	terms     int     // that are not zero
	inexact   bool    // some term is not an exact integer
	negative  bool    // some term may be -0
	positive  bool    // some term is surely not -0
}

func (t *accumulator) add(x cell) {
	t.err += x.err
	if x.isZero() && (x.zero != signed || math.Signbit(x.v)) {
		t.negative = true
		return
	}
	t.positive = true
	if !finite(x.v) {
		t.special += x.v
	} else if !x.isZero() {
		sum := t.sum + x.v
		part := sum - t.sum
		t.lost += (t.sum - (sum - part)) + (x.v - part)
		t.sum, t.size, t.terms = sum, t.size+math.Abs(x.v), t.terms+1
		t.inexact = t.inexact || x.err > 0 || x.v != math.Trunc(x.v)
	}
}

// result returns the total, given the error allowed relative to the sum of magnitudes.
func (t *accumulator) result(a arithmetic, relative float64) cell {
	v := t.sum
	if finite(t.lost) {
		v += t.lost
	}
	switch {
	case t.size+t.err > a.huge:
		return unknown(v + t.special)
	case t.special != 0:
		return exact(t.special)
	case t.negative && !t.positive:
		return cell{zero: unsigned}
	case t.terms <= 1 || !t.inexact && t.size*a.unit <= 1:
		return cell{v: v, err: t.err}
	}
	return cell{v: v, err: t.err + relative*(t.size+t.err) + a.tiny}
}

// running returns the total within the error of adding the terms one by one.
func (t *accumulator) running(a arithmetic) cell { return t.result(a, float64(t.terms+4)*a.unit/2) }
