package graph

import (
	"cmp"
	"math"

	"github.com/opcc/opcc/tensor"
)

// Eval computes exact cell-wise work on scalars, without allocating. It reports false for a Quotient by 0, and for
// what it leaves to others: the maths functions, Expand, and Convert, which is [tensor.Tensor.Convert].
func Eval(op Op, args ...tensor.Tensor) (tensor.Tensor, bool) {
	x, y := args[0], args[len(args)-1]
	switch elem := x.Type(); {
	case op == Select && x.Float64() != 0:
		return args[1], true
	case op == Select:
		return y, true
	case op == And:
		return tensor.Scalar(x.Float64() != 0 && y.Float64() != 0), true
	case op == Or:
		return tensor.Scalar(x.Float64() != 0 || y.Float64() != 0), true
	case op.IsPredicate() && elem == tensor.String:
		return tensor.Scalar(compare(op, x.Text(), y.Text())), true
	case op.IsPredicate() && elem == tensor.Int:
		return tensor.Scalar(compare(op, x.Int(), y.Int())), true
	case op.IsPredicate():
		return tensor.Scalar(compare(op, x.Float64(), y.Float64())), true
	case elem == tensor.String:
		return tensor.Scalar(x.Text() + y.Text()), op == Add
	case elem == tensor.Int:
		v, ok := evalInts(op, x.Int(), y.Int())
		return tensor.Scalar(v), ok
	default:
		// For these operations, rounding to f64 and then to f32 equals rounding once.
		v, ok := evalFloats(op, x.Float64(), y.Float64())
		return tensor.Scalar(v).Convert(elem), ok
	}
}

func compare[T cmp.Ordered](op Op, x, y T) bool {
	switch op {
	case Equal:
		return x == y
	case NotEqual:
		return x != y
	case Less:
		return x < y
	}
	return x <= y
}

func evalFloats(op Op, x, y float64) (float64, bool) {
	switch op {
	case Add:
		return x + y, true
	case Sub:
		return x - y, true
	case Mul:
		return x * y, true
	case Div:
		return x / y, true
	case Min:
		return min(x, y), true
	case Max:
		return max(x, y), true
	case Neg:
		return -x, true
	case Abs:
		return math.Abs(x), true
	case Sqrt:
		return math.Sqrt(x), true
	case Floor:
		return math.Floor(x), true
	case Ceil:
		return math.Ceil(x), true
	case Trunc:
		return math.Trunc(x), true
	}
	return 0, false
}

func evalInts(op Op, x, y int) (int, bool) {
	switch op {
	case Add:
		return addInts(x, y), true
	case Sub:
		return subInts(x, y), true
	case Mul:
		return mulInts(x, y), true
	case Quotient:
		if y == 0 || y == -1 {
			return subInts(0, x), y != 0
		}
		return x / y, true
	case Min:
		return min(x, y), true
	case Max:
		return max(x, y), true
	case Neg:
		return subInts(0, x), true
	case Abs:
		return max(x, subInts(0, x)), true
	}
	return 0, false
}

func saturated(negative bool) int {
	if negative {
		return math.MinInt
	}
	return math.MaxInt
}

func addInts(x, y int) int {
	if sum := x + y; (sum < x) == (y < 0) {
		return sum
	}
	return saturated(y < 0)
}

func subInts(x, y int) int {
	if difference := x - y; (difference > x) == (y < 0) {
		return difference
	}
	return saturated(y > 0)
}

func mulInts(x, y int) int {
	negative := (x < 0) != (y < 0)
	if product := x * y; x == 0 || y == 0 || product/y == x && (product < 0) == negative {
		return product
	}
	return saturated(negative)
}
