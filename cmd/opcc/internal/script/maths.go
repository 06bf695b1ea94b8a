package script

import (
	"math"

	"github.com/opcc/opcc/internal/data/scalar"
)

// mathsFunctions are the opcodes that need no compiling for one number.
var mathsFunctions = map[string]func(float64) float64{
	"SQRT": math.Sqrt, "EXP": math.Exp, "LOG": math.Log, "FLOOR": math.Floor, "CEIL": math.Ceil,
	"SIN": math.Sin, "COS": math.Cos, "TAN": math.Tan, "ASIN": math.Asin, "ACOS": math.Acos, "ATAN": math.Atan,
	"SINH": math.Sinh, "COSH": math.Cosh, "TANH": math.Tanh,
	"ROUND": func(x float64) float64 { return math.Floor(x) + boolValue(x-math.Floor(x) >= 0.5).float() },
	"SIGN":  func(x float64) float64 { return scalar.Choose(x > 0, 1, scalar.Choose(x < 0, -1, x)) },
}

// needsKernel reports whether package math overflows too early, or loses more than its last digits, on an argument.
func needsKernel(name string, x float64) bool {
	switch name {
	case "EXP":
		return x > 700
	case "SINH", "COSH":
		return math.Abs(x) > 700
	case "LOG":
		return 0 < x && x < 0x1p-1022
	case "ASIN", "ACOS":
		return 0.99 < math.Abs(x) && math.Abs(x) < 1
	}
	return false
}

// powerNeedsKernel is needsKernel for x^y. The error of math.Pow grows with y, since it squares repeatedly.
func powerNeedsKernel(x, y float64) bool {
	size := math.Abs(x)
	return math.Abs(y) > 1<<12 && 0.5 < size && size < 2 && size != 1 || y != math.Trunc(y) && needsKernel("LOG", x)
}

// applyMaths returns the operation for one of mathsFunctions.
func applyMaths(name string) operation {
	f := mathsFunctions[name]
	return func(in *interpreter, x *expr, args []value) value {
		if len(args) != 1 || !args[0].isNumber() || needsKernel(name, args[0].float()) {
			return in.recordOp(x, args)
		}
		return doubleValue(f(args[0].float()))
	}
}
