package reference

import "math"

// mathsULP is the error allowed of a maths function.
const mathsULP = 4

// monotonic lifts a maths function that takes its extremes over a range at the ends.
func monotonic(f func(float64) float64) func(arithmetic, cell) cell {
	return func(a arithmetic, x cell) cell {
		r := corners1(f, x)
		if r.isZero() && x.isZero() {
			return r
		}
		if math.IsNaN(r.v) && x.signUnsure() { // the range may span the whole domain
			return unknown(r.v)
		}
		return a.rounded(r, mathsULP)
	}
}

// sinusoid lifts sin or cos, whose slope is at most 1.
func sinusoid(f func(float64) float64) func(arithmetic, cell) cell {
	return func(a arithmetic, x cell) cell {
		if x.isZero() {
			return monotonic(f)(a, x)
		}
		return a.rounded(cell{v: f(x.v), err: x.err + reductionError(x.v)}, mathsULP)
	}
}

// reductionError bounds the absolute error with which package math reduces a large angle.
func reductionError(x float64) float64 {
	if finite(x) && math.Abs(x) > 1<<20 {
		return double.unit
	}
	return 0
}

func (a arithmetic) tan(x cell) cell {
	if x.err > 0 && 2*x.err >= math.Abs(math.Cos(x.v)) { // a pole may be in range
		return unknown(math.Tan(x.v))
	}
	r := monotonic(math.Tan)(a, x)
	if finite(r.v) {
		r.err += reductionError(x.v) * (1 + r.v*r.v)
	}
	return r
}

func (a arithmetic) log(x cell) cell  { return monotonic(log)(a, x) }
func (a arithmetic) tanh(x cell) cell { return monotonic(math.Tanh)(a, x) }

func (a arithmetic) sigmoid(x cell) cell {
	return monotonic(func(x float64) float64 {
		if x < 0 {
			return exp(x) / (1 + exp(x))
		}
		return 1 / (1 + exp(-x))
	})(a, x)
}

func (a arithmetic) pow(x, y cell) cell {
	switch {
	case y.isZero():
		return exact(1)
	case y == exact(2) && math.Abs(x.v) < math.Sqrt(a.huge):
		return a.square(x)
	case x.signUnsure() && (y.v < 0 || y.signUnsure()), y.err > 0 && x.ends()[0] < 0:
		return unknown(pow(x.v, y.v))
	}
	r := corners(pow, x, y)
	if x.isZero() {
		return r
	}
	if finite(r.v) && finite(y.v) && r.v != 0 {
		// math.Pow squares repeatedly, and takes the fraction of y, a half at most, through a logarithm.
		r.err += math.Abs(r.v) * (double.unit * (min(math.Abs(y.v), 1e15) + min(math.Abs(log(math.Abs(x.v))), 745)/2))
	}
	return a.rounded(r, mathsULP)
}

func (a arithmetic) atan2(y, x cell) cell {
	atan2 := func(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }
	if y.signUnsure() && (x.v <= 0 || x.signUnsure()) || y.v == 0 && x.signUnsure() {
		return unknown(atan2(y.v, x.v))
	}
	return a.rounded(corners(atan2, y, x), mathsULP)
}

// Package math loses accuracy, or overflows early, at the edges of the functions below.

func exp(x float64) float64 {
	if x > 700 {
		return math.Exp(x/2) * math.Exp(x/2)
	}
	return math.Exp(x)
}

func pow(x, y float64) float64 {
	if 0 < x && x < 0x1p-1022 && math.Abs(y) < 2 { // any other power of a subnormal number is out of range
		return math.Pow(x*0x1p100, y) * math.Pow(0x1p-100, y)
	}
	return math.Pow(x, y)
}

func log(x float64) float64 {
	if 0 < x && x < 0x1p-1000 {
		return math.Log(x*0x1p100) - 100*math.Ln2
	}
	return math.Log(x)
}

func cosh(x float64) float64 {
	if half := math.Abs(x) / 2; half > 350 {
		return math.Exp(half) / 2 * math.Exp(half)
	}
	return math.Cosh(x)
}

func sinh(x float64) float64 {
	if math.Abs(x) > 700 {
		return math.Copysign(cosh(x), x)
	}
	return math.Sinh(x)
}

func asin(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }
func acos(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }
