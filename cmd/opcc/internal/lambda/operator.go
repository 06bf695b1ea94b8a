package lambda

import (
	"cmp"
	"math"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/scalar"
)

func kindOf(v value) string {
	switch v.(type) {
	case string:
		return "a String"
	case int64:
		return "an int"
	case float64:
		return "a double"
	case bool:
		return "a boolean"
	case char:
		return "a char"
	case []value:
		return "an array"
	}
	return "null"
}

func as[T any](v value) T {
	x, ok := v.(T)
	if !ok {
		fail("the lambda has %s where it needs %s", kindOf(v), kindOf(x))
	}
	return x
}

// textOf is String.valueOf.
func textOf(v value) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case char:
		return string(rune(v))
	case []value:
		fail("the lambda has an array where it needs a String")
	}
	return frame.Text(v)
}

// promoted returns a char as an int.
func promoted(v value) value {
	if c, isChar := v.(char); isChar {
		return int64(c)
	}
	return v
}

func floatOf(v value) float64 {
	if n, isInt := promoted(v).(int64); isInt {
		return float64(n)
	}
	return as[float64](v)
}

func intOf(v value) int64 {
	if x, isFloat := v.(float64); isFloat {
		return scalar.Saturate[int64](x)
	}
	return as[int64](promoted(v))
}

// index returns an int from 0 to last.
func index(v value, last int) int {
	i := as[int64](promoted(v))
	if i < 0 || i > int64(last) {
		fail("the index %d is outside 0 to %d", i, last)
	}
	return int(i)
}

var prefixes = map[string]func(value) value{
	"!": func(v value) value { return !as[bool](v) },
	"-": func(v value) value { return operate("*", v, int64(-1)) },
	"+": func(v value) value { return operate("*", v, int64(1)) },
}

var casts = map[string]func(value) value{
	"int":    func(v value) value { return intOf(v) },
	"long":   func(v value) value { return intOf(v) },
	"double": func(v value) value { return floatOf(v) },
	"char":   func(v value) value { return char(intOf(v)) },
	"String": func(v value) value { return as[string](v) },
}

// operate applies a binary operator. Unlike Java's, == compares strings by their text, and an int has 64 bits.
func operate(op string, x, y value) value {
	_, leftText := x.(string)
	_, rightText := y.(string)
	_, isBool := x.(bool)
	a, leftInt := promoted(x).(int64)
	b, rightInt := promoted(y).(int64)
	switch {
	case op == "+" && (leftText || rightText):
		return textOf(x) + textOf(y)
	case (op == "==" || op == "!=") && (leftText || rightText || isBool || x == nil || y == nil):
		return (kindOf(x) == kindOf(y) && textOf(x) == textOf(y)) == (op == "==")
	case isBool && (op == "&" || op == "|" || op == "^"):
		return onInts(op, scalar.Choose[int64](as[bool](x), 1, 0), scalar.Choose[int64](as[bool](y), 1, 0)) == int64(1)
	case leftInt && rightInt:
		return onInts(op, a, b)
	case op == "%":
		return math.Mod(floatOf(x), floatOf(y))
	}
	return onNumbers(op, floatOf(x), floatOf(y))
}

func onInts(op string, a, b int64) value {
	switch {
	case b == 0 && (op == "/" || op == "%"):
		fail("the lambda divides an int by 0")
	case op == "%":
		return a % b
	case op == "&":
		return a & b
	case op == "|":
		return a | b
	case op == "^":
		return a ^ b
	}
	return onNumbers(op, a, b)
}

func onNumbers[T int64 | float64](op string, a, b T) value {
	switch op {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	}
	holds, ok := map[string]bool{"==": a == b, "!=": a != b, "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b}[op]
	if !ok {
		fail("%s does not take a double", op)
	}
	return holds
}

// extreme is Math.min for the sign -1, and Math.max for 1.
func extreme(sign int) func([]value) value {
	return func(v []value) value {
		if kindOf(v[0]) == "a double" || kindOf(v[1]) == "a double" {
			return scalar.Choose(sign < 0, math.Min, math.Max)(floatOf(v[0]), floatOf(v[1]))
		}
		return scalar.Choose(cmp.Compare(intOf(v[0]), intOf(v[1])) == sign, intOf(v[0]), intOf(v[1]))
	}
}
