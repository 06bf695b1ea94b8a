package operator

import (
	"math"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// features prepare the inputs of an estimator.
var features = []row{
	{"ArrayFeatureExtractor", 1, "X:T Y:I", "", func(c *Call) array {
		x, indices := c.in(0), c.in(1).Flat()
		if x.Rank() == 1 {
			x = x.Unsqueeze(0)
		}
		c.Require(indices.AtLeast(0).All(), "an index is negative")
		return x.Take(-1, indices.Indices(x.Dim(-1)))
	}},
	{"Binarizer", 1, "X:N", "threshold", func(c *Call) array {
		return inFloats(c.in(0), func(x array) array { return x.Greater(c.floatAttr("threshold", 0)).Cast(x.Elem()) })
	}},
	{"FeatureVectorizer", 1, "X...:N", "inputdimensions", vectorize},
	{"Imputer", 1, "X:N", "imputed_value_floats imputed_value_int64s replaced_value_float replaced_value_int64", impute},
	{"Normalizer", 1, "X:N", "norm", normalize},
	{"Scaler", 1, "X:N", "offset scale", func(c *Call) array {
		x := asFloats(c.in(0))
		return x.Sub(c.perColumn("offset", x, 0)).Mul(c.perColumn("scale", x, 1)).Cast(tensor.Float32)
	}},
}

// samples returns a row for each sample. An array of rank 1 is one sample.
func samples(x array) array {
	x.RequireRank("the input", 1, 2)
	return x.Along(2-x.Rank(), 2)
}

// asFloats returns numbers as f32 or f64.
func asFloats(x array) array {
	if x.Elem().IsFloat() {
		return x.Widened()
	}
	return x.Cast(tensor.Float64)
}

// spendOnData accounts for work on so many of a model's numbers, each of which is far less than a node.
func (c *Call) spendOnData(count int) { c.Spend(count / 16) }

// realsAttr returns numbers that are given as a list or a tensor, or as a tensor whose name ends in _as_tensor.
func (c *Call) realsAttr(name string) []float64 {
	if exact := name + "_as_tensor"; c.has(exact) {
		if len(c.floatsAttr(name)) > 0 {
			c.Fail("it cannot have both %v and %v", name, exact)
		}
		name = exact
	}
	var t tensor.Tensor
	if _, isLiteral := c.Literals[name]; isLiteral || c.Attributes[name].GetType() == onnxpb.Attribute_TENSOR {
		t = c.tensorAttr(name)
	} else {
		t = tensor.Shaped(c.floatsAttr(name), len(c.floatsAttr(name)))
	}
	if t.Type() == tensor.String {
		c.Fail("the attribute %v must hold numbers", name)
	}
	c.spendOnData(t.Rows() * t.Cols())
	return t.Convert(tensor.Float64).Float64s()
}

// parallel returns a list attribute that must have as many values as another one.
func parallel[T any](c *Call, get func(string) []T, name, other string, count int) []T {
	list := get(name)
	if len(list) != count {
		c.Fail("the attribute %v has %v values, but %v has %v", name, len(list), other, count)
	}
	return list
}

// perColumn returns an attribute that has a value for each index of the last axis of x, or one for all, as an operand
// for x.
func (c *Call) perColumn(name string, x array, otherwise int) array {
	list := c.realsAttr(name)
	if len(list) == 0 {
		return x.Like(otherwise)
	}
	return c.fitColumns(name, ndarray.List(c.Builder, list), x)
}

func (c *Call) fitColumns(name string, list, x array) array {
	if list = list.Cast(x.Elem()); list.Count().Is(1) {
		return list.Item(name)
	}
	c.Agree(list.Count(), x.Dim(-1), "the attribute %v has %v values, which is not one for each column of %v", name, list.Count(), x)
	return list
}

func vectorize(c *Call) array {
	inputs := c.arrays(c.Inputs)
	c.sizesAttr("inputdimensions", len(inputs), 0)
	widths := c.intsAttr("inputdimensions")
	for i, x := range inputs {
		if x.RequireRank("an input", 1, graph.MaxRank); x.Rank() == 1 {
			x = x.Unsqueeze(0)
		}
		if x = x.Merge(1, x.Rank()).Cast(tensor.Float32); len(widths) > 0 {
			x = x.Pad(1, 0, c.Int(widths[i]).Sub(x.Dim(1)), 0)
		}
		inputs[i] = x
	}
	return ndarray.Concat(1, inputs...)
}

func impute(c *Call) array {
	x, name := c.in(0), "imputed_value_floats"
	list, missing := ndarray.List(c.Builder, c.floatsAttr(name)), array{}
	switch replaced := c.floatAttr("replaced_value_float", 0); {
	case !x.Elem().IsFloat():
		name = "imputed_value_int64s"
		list, missing = ndarray.List(c.Builder, c.int64sAttr(name)), x.Cast(tensor.Int64).Equal(c.exactIntAttr("replaced_value_int64", 0))
	case math.IsNaN(replaced):
		missing = x.IsNaN()
	default:
		missing = x.Equal(replaced)
	}
	if list.Count().Is(0) {
		c.Fail("the input %v needs the attribute %v", x, name)
	}
	return missing.Where(c.fitColumns(name, list, x), x)
}

// exactIntAttr returns an i64 of rank 0.
func (c *Call) exactIntAttr(name string, otherwise int64) array {
	if c.has(name) {
		otherwise = c.attribute(name, onnxpb.Attribute_INT).GetI()
	}
	return c.Const(tensor.Scalar(otherwise))
}

func normalize(c *Call) array {
	x := c.in(0).Cast(tensor.Float64) // in which no sum of f32 or their squares overflows
	x.RequireRank("the input", 1, 2)
	var norm array
	switch c.choice("norm", "MAX", "L1", "L2") {
	case "MAX":
		norm = x.Reduce(graph.ReduceMax, -1)
	case "L1":
		norm = x.Abs().Sum(-1)
	default:
		norm = x.Square().Sum(-1).Sqrt()
	}
	return x.Div(norm.Equal(0).Where(1, norm)).Cast(tensor.Float32)
}
