package operator

import (
	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// constants make tensors from attributes and sizes.
var constants = []row{
	{"Constant", 1, "", "value sparse_value@11- value_int@12- value_ints@12- value_float@12- value_floats@12- value_string@12- value_strings@12-", constant},
	{"ConstantOfShape", 9, "input:L", "value", func(c *Call) array {
		value := c.Scalar(tensor.Float32, 0)
		if c.has("value") {
			value = c.Const(c.tensorAttr("value")).Item("the attribute value")
		}
		return value.BroadcastTo(c.in(0).Ints("the shape"))
	}},
	{"EyeLike", 9, "input:O", "dtype k", func(c *Call) array {
		c.in(0).RequireRank("the input", 2, 2)
		return diagonals(c.in(0)).Equal(c.intAttr("k", 0)).Cast(c.typeAttr("dtype", c.in(0).Elem()))
	}},
	{"Range", 11, "start:N limit:N delta:N", "", numberRange},
	{"OneHot", 9, "indices:N depth:N2 values:T", "axis", oneHot},
}

func constant(c *Call) array {
	if len(c.Attributes) != 1 {
		c.Fail("it needs exactly one attribute, not %v", len(c.Attributes))
	}
	switch {
	case c.has("value"):
		return c.Const(c.tensorAttr("value"))
	case c.has("value_int"):
		return c.Const(tensor.Scalar(c.attribute("value_int", onnxpb.Attribute_INT).GetI()))
	case c.has("value_ints"):
		return ndarray.List(c.Builder, c.int64sAttr("value_ints"))
	case c.has("value_float"):
		return c.Scalar(tensor.Float32, c.floatAttr("value_float", 0))
	case c.has("value_floats"):
		return ndarray.List(c.Builder, c.floatsAttr("value_floats"))
	case c.has("value_string"):
		return c.Const(tensor.Scalar(c.stringAttr("value_string", "")))
	case c.has("value_strings"):
		return ndarray.List(c.Builder, c.stringsAttr("value_strings"))
	}
	return c.Const(c.tensorAttr("sparse_value"))
}

// diagonals returns column - row, for the last two axes of x.
func diagonals(x array) array {
	b := x.Builder()
	return b.Iota(tensor.Int64, x.Dim(-1)).Sub(b.Iota(tensor.Int64, x.Dim(-2)).Unsqueeze(1))
}

func numberRange(c *Call) array {
	start, limit, delta := c.in(0).Item("start"), c.in(1).Item("limit"), c.in(2).Item("delta")
	c.Require(delta.NotEqual(0).All(), "delta is 0")
	if start.Elem().IsInteger() {
		return c.Iota(start.Elem(), steps(start.Int(""), limit.Int(""), delta.Int(""))).Mul(delta).Add(start)
	}
	wide := func(x array) array { return x.Cast(tensor.Float64) }
	count := wide(limit.Sub(start)).Div(wide(delta)).Apply(graph.Ceil).Int("").Max(0)
	return c.Iota(tensor.Float64, count).Mul(wide(delta)).Add(wide(start)).As(start.Elem())
}

// steps returns how many of start, start + step, and so on come before end. The step is not 0.
func steps(start, end, step integer) integer {
	forward := step.AtLeast(0)
	return forward.Choose(end.Sub(start), start.Sub(end)).Max(0).CeilDiv(forward.Choose(step, step.Neg()))
}

func oneHot(c *Call) array {
	depth, values := c.in(1).Int("depth"), c.in(2).Flat().Conform("values", 2)
	axis := c.intAttr("axis", -1)
	indices := c.in(0).Cast(tensor.Int64).Unsqueeze(axis)
	if c.Version >= 11 {
		indices = indices.Less(0).Where(indices.Add(depth), indices)
	}
	return indices.Equal(c.Iota(tensor.Int64, depth).Along(indices.Axis(axis), indices.Rank())).Where(values.At(0, 1), values.At(0, 0))
}
