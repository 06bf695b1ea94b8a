package onnxrand

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/testing/onnxref"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/tensor"
)

func init() {
	steps[Control] = []step{{11, branch}, {11, loop}, {11, scan}, {7, function}}
}

// subgraph returns a graph of a few steps, which sees the values around it and its own parameters.
func (b *builder) subgraph(params ...value) *builder {
	need(b.depth < 2)
	inner := &builder{model: b.model, scope: slices.Concat(b.scope, params), depth: b.depth + 1}
	inner.grow(b.between(1, 3))
	return inner
}

// text ends a subgraph. Each output is a node's own, and is declared if its shape is fixed.
func (b *builder) text(params []value, outputs ...value) string {
	declared := mapped(outputs, func(v value) string {
		v = b.node("Identity(%v)", v)
		if b.chance(2) || slices.ContainsFunc(v.shape(), func(s size) bool { return !s.isFixed() }) {
			return v.name
		}
		return literal(v.elem(), v.shape(), 0, v.name)
	})
	return fmt.Sprintf("(%s) => (%s) {%s}", join(params), join(declared), b.body())
}

func (b *builder) body() string {
	indent := "\n" + strings.Repeat("\t", b.depth)
	return indent + "\t" + strings.Join(b.lines, indent+"\t") + indent
}

// param returns a parameter of a subgraph, whose first value is v.
func (b *builder) param(v value) value { return value{b.name(), v.in} }

func (b *builder) constantParam(text string) value {
	first := onnxref.Of(onnxtest.Tensor(text))
	return value{b.name(), [calls]*onnxref.Value{first, first, first}}
}

// like returns a value of x's type and rank. It has x's shape too, unless the sizes are free.
func (b *builder) like(x value, free bool) value {
	v, ok := b.find(func(v value) bool {
		return v.name != x.name && v.elem() == x.elem() && v.rank() == x.rank() && (free || slices.Equal(v.shape(), x.shape()))
	})
	if !ok {
		return b.shaped(x.elem(), x.shape()...)
	}
	return v
}

func (b *builder) condition() value {
	switch b.between(0, 2) {
	case 0:
		return b.shaped(tensor.Bool)
	case 1:
		return b.node("%s(%s, %s)", oneOf(b, "Equal", "Less"), b.number(), b.number())
	}
	return b.node("Less(ReduceSum<keepdims=0>(Cast<to=float>(%v)), 0.3)", b.any(anyType))
}

func branch(b *builder) {
	condition, first := b.condition(), b.subgraph()
	results := times(b.between(1, 2), func(int) value { return first.any(anyType) })
	second := b.subgraph()
	others := mapped(results, func(v value) value { return second.like(v, true) })
	b.nodeOf(len(results), "If<then_branch = %s, else_branch = %s>(%v)", first.text(nil, results...), second.text(nil, others...), condition)
}

func loop(b *builder) {
	first := times(b.between(1, 2), func(int) value { return b.any(anyType) })
	params := append([]value{b.constantParam("0"), b.constantParam("true")}, mapped(first, b.param)...)
	body, trips, start := b.subgraph(params...), oneOf(b, "2", "3", b.number()), b.maybe("%v", oneOf[any](b, "true", b.condition()))
	outputs := []value{params[1]}
	if start != "" && b.chance(2) {
		outputs[0] = oneOf(b, body.condition(), body.node("Less(%v, %s)", params[0], b.number()))
	}
	for _, v := range params[2:] {
		next := body.like(v, b.chance(2))
		if v.rank() > 0 && b.chance(4) {
			next = body.node("Concat<axis=%d>(%v, %v)", b.axis(v.rank()), v, next)
		}
		outputs = append(outputs, next)
	}
	outputs = append(outputs, times(b.flag(), func(int) value { return body.any(anyType) })...)
	b.nodeOf(len(outputs)-1, "Loop<body = %s>(%s, %s, %s)", body.text(params, outputs...), trips, start, join(first))
}

func scan(b *builder) {
	x, state := b.operand(anyType, 1, maxRank), b.any(anyType)
	axis := b.between(0, x.rank()-1)
	row := (&builder{model: b.model, scope: slices.Clone(b.scope)}).node("Gather<axis=%d>(%v, 0)", axis, x)
	params := []value{b.param(state), row}
	body := b.subgraph(params...)
	next, result := body.like(params[0], false), body.any(anyType)
	b.nodeOf(2, "Scan<num_scan_inputs=1, scan_input_axes=[%d], scan_input_directions=[%d], scan_output_axes=[%d], scan_output_directions=[%d], body = %s>(%v, %v)",
		b.negated(axis, x.rank()), b.flag(), b.axis(result.rank()+1), b.flag(), body.text(params, next, result), state, x)
}

// function makes a function whose parameters are the outer values that it names.
func function(b *builder) {
	inner := b.subgraph()
	result := inner.node("Identity(%v)", inner.any(anyType))
	named := namePattern.FindAllString(inner.body(), -1)
	params := slices.DeleteFunc(b.visible(), func(v value) bool { return !slices.Contains(named, v.name) })
	name := "local.F" + result.name
	b.functions = append(b.functions, fmt.Sprintf("\n%s(%s) => (%v) {%s}", name, join(params), result, inner.body()))
	b.node("%s(%s)", name, join(params))
}
