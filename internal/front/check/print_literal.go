package check

import (
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// literalText spells a scalar so that it reads back exactly.
func literalText(v tensor.Tensor) string {
	switch v.Type() {
	case tensor.String:
		return syntax.QuoteString(v.Text())
	case tensor.Bool:
		return strings.ToUpper(strconv.FormatBool(v.Bool()))
	case tensor.Int:
		return strconv.Itoa(v.Int())
	}
	if v.Type().IsInteger() {
		return strconv.FormatInt(int64(graph.WordOf(v)), 10) // a large u64 wraps back
	}
	text := floatText(v.Float64(), v.Type())
	if !strings.ContainsAny(text, ".eIN") {
		text += ".0"
	}
	return text
}

// floatText returns the fewest digits that give the number when they are read as an f64 and converted to elem.
func floatText(number float64, elem tensor.Type) string {
	if elem.IsInteger() {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	text := strconv.FormatFloat(number, 'g', -1, 32)
	if back, _ := strconv.ParseFloat(text, 64); elem != tensor.Float32 || float32(back) != float32(number) {
		text = strconv.FormatFloat(number, 'g', -1, 64)
	}
	return strings.TrimPrefix(text, "+")
}
