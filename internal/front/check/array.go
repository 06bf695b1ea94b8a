package check

import (
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// This file takes values between plans and ONNX's operators, whose arrays have an exact rank.

// rankOf returns the rank that a value has for an operator.
func rankOf(v infer.Value) int {
	switch {
	case !v.Matrix:
		return 0
	case v.Rank() == 2 && v.Cols() == graph.One && !v.TwoAxes:
		return 1
	}
	return v.Rank()
}

// keepsTwoAxes reports whether the result of an opcode has rank 2 if it is a column: see [infer.Value.TwoAxes].
func keepsTwoAxes(o *opcode.Opcode, args []value) bool {
	if o.Name == "RESHAPE_TO" {
		return len(args[1].items) == 2
	}
	return slices.ContainsFunc(args, func(v value) bool {
		if v.Node == nil {
			return keepsTwoAxes(o, v.items)
		}
		return v.TwoAxes && v.Matrix && v.Cols() == graph.One
	})
}

// elemOf returns the element type that a value has for an operator.
func elemOf(v infer.Value) tensor.Type {
	if t := v.External(); t != tensor.Invalid {
		return t
	}
	return v.Elem()
}

// cellsAs returns a value's node as an array of elements t holds it.
func (c *checker) cellsAs(v infer.Value, t tensor.Type) *graph.Node {
	if t == tensor.String {
		return c.Encode(v).Node
	}
	return c.Convert(v, t).Node
}

func (c *checker) toArray(b *ndarray.Builder, v infer.Value, t tensor.Type) ndarray.Array {
	return b.Wrap(c.cellsAs(v, t), t, rankOf(v))
}

func (c *checker) fromArray(x ndarray.Array) value {
	v := infer.Value{Node: x.Node(), Matrix: x.Rank() > 0, Float: x.Elem().IsFloat()}
	switch {
	case x.Elem() == tensor.String && v.Matrix:
		v = infer.Strings(v.Node)
	case x.Elem() == tensor.String:
		v = c.Scalar(infer.Strings(v.Node), c.Subject())
	case elem.IsPacked(x.Elem()):
		v = c.Convert(v, x.Elem())
	}
	v.TwoAxes = x.Rank() == 2
	return plainValue(v)
}

// oneOrSeveral returns the results of a call as its value.
func oneOrSeveral(results []value) value {
	if len(results) == 1 {
		return results[0]
	}
	return value{items: results}
}
