package graph

import (
	"cmp"
	"math"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/tensor"
)

// Eval computes exact cell-wise work on scalars, without allocating. It reports false for a Quotient by 0, and for
// what it leaves to others: the maths functions, Broadcast, and Convert, which is [tensor.Tensor.Convert].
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
		return tensor.Scalar(Compare(op, x.Text(), y.Text())), true
	case op.IsPredicate() && elem == tensor.Int:
		return tensor.Scalar(Compare(op, x.Int(), y.Int())), true
	case op.IsPredicate() && elem.IsInteger():
		return tensor.Scalar(CompareSized(op, elem, WordOf(x), WordOf(y))), true
	case op.IsPredicate():
		return tensor.Scalar(Compare(op, x.Float64(), y.Float64())), true
	case elem == tensor.String:
		return tensor.Scalar(x.Text() + y.Text()), op == Add
	case elem == tensor.Int:
		v, ok := EvalInts(op, x.Int(), y.Int())
		return tensor.Scalar(v), ok
	case elem.IsInteger():
		word, ok := EvalSized(op, elem, WordOf(x), WordOf(y))
		return FromWord(elem, word), ok
	default:
		v, ok := EvalFloats(op, elem, x.Float64(), y.Float64())
		return tensor.Scalar(v).Convert(elem), ok
	}
}

// Compare computes Equal, NotEqual, Less or LessEqual.
func Compare[T cmp.Ordered](op Op, x, y T) bool {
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

// EvalFloats is [Eval] for arithmetic on floats. An op with one argument ignores y.
// Rounding the result to elem gives what a kernel of that type computes.
func EvalFloats(op Op, elem tensor.Type, x, y float64) (float64, bool) {
	switch op {
	case Add:
		return x + y, true
	case Sub:
		return x - y, true
	case Mul:
		return x * y, true
	case Div:
		return x / y, true
	case Quotient:
		if elem == tensor.Float32 {
			return float64(scalar.DivFloats(float32(x), float32(y))), true
		}
		return scalar.DivFloats(x, y), true
	case Remainder:
		return math.Mod(x, y), true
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
	case Rint:
		return math.RoundToEven(x), true
	}
	return 0, false
}

// EvalInts is [Eval] for arithmetic on integers. An op with one argument ignores y.
func EvalInts(op Op, x, y int) (int, bool) {
	switch op {
	case Add:
		return scalar.AddInts(x, y), true
	case Sub:
		return scalar.SubInts(x, y), true
	case Mul:
		return scalar.MulInts(x, y), true
	case Quotient:
		return scalar.DivInts(x, y), y != 0
	case Remainder:
		return scalar.ModInts(x, y), true
	case Min:
		return min(x, y), true
	case Max:
		return max(x, y), true
	case Neg:
		return scalar.SubInts(0, x), true
	case Abs:
		return scalar.AbsInt(x), true
	}
	return 0, false
}
