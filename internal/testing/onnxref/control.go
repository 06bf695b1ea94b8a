package onnxref

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/onnxpb"
)

func init() {
	define(map[string]func(*node) *Value{
		"If": func(n *node) *Value {
			return n.also(n.graph(n.attribute([]string{"else_branch", "then_branch"}[n.in[0].only().int()]).G, nil)...)
		},
		"Loop": loop, "Scan": scan,
	})
}

const maxIterations = 1 << 12

func loop(n *node) *Value {
	body, limit, proceed, carried := n.attribute("body").G, math.MaxInt, scalar(boolean(true)), n.in[2:]
	if n.in[0] != nil {
		limit = n.in[0].only().int()
	}
	if n.in[1] != nil {
		proceed = n.in[1]
	}
	var rows [][]*Value
	for i := 0; i < limit && (n.in[1] == nil || proceed.only().int() != 0); i++ {
		need(i < maxIterations, "the loop does not end")
		results := n.graph(body, append([]*Value{scalar(index(i)), proceed}, carried...))
		proceed, carried, rows = results[0], results[1:1+len(carried)], append(rows, results[1+len(carried):])
	}
	results := slices.Clone(carried)
	for k, declared := range body.Output[1+len(carried):] {
		results = append(results, stack(rows, k, 0, declared))
	}
	return n.also(results...)
}

func scan(n *node) *Value {
	supported(n.opset >= 9)
	body, states := n.attribute("body").G, len(n.in)-n.int("num_scan_inputs", 0)
	state, inputs := n.in[:states], n.in[states:]
	option := func(name string, k int) int { return n.ints(name, make([]int, k+1))[k] }
	axisOf := func(k int) int { return within(option("scan_input_axes", k), inputs[k].rank()) }
	length := inputs[0].Shape[axisOf(0)]
	for k, x := range inputs {
		need(x.Shape[axisOf(k)] == length, "the lengths differ")
	}
	var rows [][]*Value
	for i := range length {
		args := slices.Clone(state)
		for k, x := range inputs {
			at := []int{i, length - 1 - i}[option("scan_input_directions", k)]
			args = append(args, squeeze(x.part(axisOf(k), at, 1, 1), []int{axisOf(k)}))
		}
		results := n.graph(body, args)
		for k, old := range state {
			need(slices.Equal(old.Shape, results[k].Shape), "the shape of a state changes")
		}
		state, rows = results[:states], append(rows, results[states:])
	}
	results := slices.Clone(state)
	for k, declared := range body.Output[states:] {
		ordered := slices.Clone(rows)
		if option("scan_output_directions", k) != 0 {
			slices.Reverse(ordered)
		}
		results = append(results, stack(ordered, k, option("scan_output_axes", k), declared))
	}
	return n.also(results...)
}

// stack joins value k of each iteration along a new axis. Without iterations, only its declaration can give its shape.
func stack(rows [][]*Value, k, axis int, declared *onnxpb.ValueInfo) *Value {
	if len(rows) > 0 {
		axis = within(axis, rows[0][k].rank()+1)
		return concat(mapped(rows, func(row []*Value) *Value { return unsqueeze(row[k], axis) }), axis)
	}
	typ := declared.GetType().GetTensorType()
	if typ.GetShape() == nil || slices.ContainsFunc(typ.Shape.Dim, func(d *onnxpb.Dimension) bool { return d.DimValue == nil }) {
		panic(ErrUnknown)
	}
	shape := mapped(typ.Shape.Dim, func(d *onnxpb.Dimension) int { return int(*d.DimValue) })
	return &Value{Type: elemType(int(typ.ElemType)), Shape: slices.Insert(shape, within(axis, len(shape)+1), 0)}
}
