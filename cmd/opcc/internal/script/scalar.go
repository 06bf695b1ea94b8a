package script

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

func allNumbers(args []value) bool {
	return !slices.ContainsFunc(args, func(v value) bool { return !v.isNumber() })
}

func anyOf(k kind, args []value) bool {
	return slices.ContainsFunc(args, func(v value) bool { return v.kind == k })
}

func applyUnary(in *interpreter, x *expr, args []value) (result value) {
	switch op, v := x.Expr.(*syntax.Unary).Op, args[0]; {
	case !v.isNumber():
		return in.recordOp(x, args)
	case op == syntax.Plus:
		result = v
	case op == syntax.Not:
		result = boolValue(v.float() == 0)
	default:
		result = integerOp(graph.Neg, v, v)
	}
	result.literal = args[0].literal
	return result
}

func applyBinary(in *interpreter, x *expr, args []value) value {
	op := x.Expr.(*syntax.Binary).Op
	if !allNumbers(args) {
		return in.onOthers(x, op, args)
	}
	if op == syntax.MatMul || op == syntax.Pow && powerNeedsKernel(args[0].float(), args[1].float()) {
		return in.recordOp(x, args)
	}
	result := onNumbers(op, args[0], args[1])
	result.literal = args[0].literal && args[1].literal
	return result
}

// onOthers applies a binary operator whose operands are not both numbers.
func (in *interpreter) onOthers(x *expr, op syntax.Op, args []value) value {
	hasText := anyOf(text, args)
	switch {
	case anyOf(dataFrame, args) && (op != syntax.Add || !hasText):
		return in.compareFrames(op, args)
	case !hasText:
		return in.recordOp(x, args)
	case op != syntax.Add && slices.ContainsFunc(args, holdsNumber) && in.hasMatrix(args): // a setting from a frame meets a matrix
		return withNumbers((*interpreter).recordOp)(in, x, args)
	}
	return in.onStrings(op, in.scalar(&args[0], op.String()+" with a string"), in.scalar(&args[1], op.String()+" with a string"))
}

func holdsNumber(v value) bool {
	if v.kind != text {
		return false
	}
	_, ok := parseNumber(v.text)
	return ok
}

func (in *interpreter) hasMatrix(args []value) bool {
	in.forceAll(args)
	return anyOf(matrix, args)
}

func (in *interpreter) onStrings(op syntax.Op, x, y value) value {
	if op == syntax.Add {
		return in.join(x.String(), y.String())
	}
	holds, ok := compare(op, x.String(), y.String())
	if !ok {
		in.fail("%v needs a number, not a string", op)
	}
	return boolValue(holds)
}

func (in *interpreter) join(head, tail string) value {
	in.reserve(len(head)+len(tail), "a string")
	return textValue(in.heap.joiner.Join(head, tail))
}

func compare[T cmp.Ordered](op syntax.Op, x, y T) (holds, ok bool) {
	switch op {
	case syntax.Less:
		return x < y, true
	case syntax.LessEqual:
		return x <= y, true
	case syntax.Greater:
		return x > y, true
	case syntax.GreaterEqual:
		return x >= y, true
	case syntax.Equal:
		return x == y, true
	}
	return x != y, op == syntax.NotEqual
}

var arithmetic = [...]graph.Op{
	syntax.Add: graph.Add, syntax.Sub: graph.Sub, syntax.Mul: graph.Mul, syntax.IntDiv: graph.Quotient, syntax.Mod: graph.Remainder,
}

func onNumbers(op syntax.Op, x, y value) value {
	a, b, whole := x.float(), y.float(), x.isWhole() && y.isWhole()
	switch op {
	case syntax.And:
		return boolValue(a != 0 && b != 0)
	case syntax.Or:
		return boolValue(a != 0 || b != 0)
	case syntax.Add, syntax.Sub, syntax.Mul:
		return integerOp(arithmetic[op], x, y)
	case syntax.Div:
		return doubleValue(a / b)
	case syntax.Pow:
		return doubleValue(math.Pow(a, b))
	case syntax.IntDiv, syntax.Mod:
		if b == 0 {
			y = doubleValue(b) // integers too give an infinity or NaN
		}
		return integerOp(arithmetic[op], x, y)
	}
	holds, _ := compare(op, a, b)
	if whole {
		holds, _ = compare(op, x.int(), y.int())
	}
	return boolValue(holds)
}

// integerOp applies an operation that keeps integers integers.
func integerOp(op graph.Op, x, y value) value {
	if x.isWhole() && y.isWhole() {
		n, _ := graph.EvalInts(op, x.int(), y.int())
		return intValue(n)
	}
	result, _ := graph.EvalFloats(op, tensor.Float64, x.float(), y.float())
	return doubleValue(result)
}

// convert returns a scalar as another kind of scalar.
func (in *interpreter) convert(v value, to kind) value {
	switch {
	case v.kind == to:
		return v
	case to == text:
		return textValue(v.String())
	case v.kind == text:
		parsed := parseArgument(strings.TrimSpace(v.text))
		if parsed.kind == text {
			in.fail("the string %q is not %s", v.text, value{kind: to}.describe())
		}
		return in.convert(parsed, to)
	case to == boolean:
		return boolValue(v.float() != 0)
	case to == double:
		return doubleValue(v.float())
	}
	return intValue(v.int())
}

// onScalars returns an operation that computes f at once if it has from least to most numbers, and else is recorded.
func onScalars(least, most int, f func(args []value) value) operation {
	return func(in *interpreter, x *expr, args []value) value {
		if len(args) < least || len(args) > most || !allNumbers(args) {
			return in.recordOp(x, args)
		}
		return f(args)
	}
}

func extreme(op graph.Op) operation {
	return onScalars(2, math.MaxInt, func(args []value) value {
		result := args[0]
		for _, v := range args[1:] {
			result = integerOp(op, result, v)
		}
		return result
	})
}
