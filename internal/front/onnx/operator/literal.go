package operator

import (
	"slices"

	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/tensor"
)

// SetLiteral gives a call an attribute that a plan wrote. That has no kind until the operator asks for one: 1 may be an
// integer, a float, a list of either or a tensor, and a string may name an element type or a graph.
func (c *Call) SetLiteral(name string, value tensor.Tensor) {
	if c.Literals == nil {
		c.Literals, c.Attributes = map[string]tensor.Tensor{}, map[string]*onnxpb.Attribute{}
	}
	c.Literals[name], c.Attributes[name] = value, &onnxpb.Attribute{Name: name}
}

var kindNouns = map[onnxpb.Attribute_Kind]string{
	onnxpb.Attribute_INT: "an integer", onnxpb.Attribute_INTS: "a list of integers",
	onnxpb.Attribute_FLOAT: "a number", onnxpb.Attribute_FLOATS: "a list of numbers",
	onnxpb.Attribute_STRING: "a string", onnxpb.Attribute_STRINGS: "a list of strings",
	onnxpb.Attribute_GRAPH: "the name of a function",
}

// fromLiteral returns a literal as the first of some kinds that it can be.
func (c *Call) fromLiteral(name string, value tensor.Tensor, kinds []onnxpb.Attribute_Kind) *onnxpb.Attribute {
	count, isScalar := value.Rows()*value.Cols(), value.Rank() == 0
	a, fits := &onnxpb.Attribute{Name: name}, map[onnxpb.Attribute_Kind]bool{}
	c.Spend(count)
	if value.Type() == tensor.String || count == 0 {
		fits[onnxpb.Attribute_STRINGS], fits[onnxpb.Attribute_STRING], fits[onnxpb.Attribute_GRAPH] = true, isScalar, isScalar
		for _, text := range tensor.Cells[string](value.Convert(tensor.String)) {
			a.Strings, a.S, a.G = append(a.Strings, []byte(text)), []byte(text), &onnxpb.Graph{Name: text}
			a.I = int64(onnxfile.DataType(syntax.ElemType(text)))
		}
		fits[onnxpb.Attribute_INT] = isScalar && a.I != 0
	}
	if value.Type() != tensor.String {
		a.Ints, a.Floats = tensor.Cells[int64](value.Convert(tensor.Int64)), tensor.Cells[float32](value.Convert(tensor.Float32))
		isWhole := !value.Type().IsFloat()
		fits[onnxpb.Attribute_INTS], fits[onnxpb.Attribute_FLOATS] = isWhole, true
		if isScalar {
			a.I, a.F, fits[onnxpb.Attribute_INT], fits[onnxpb.Attribute_FLOAT] = a.Ints[0], a.Floats[0], isWhole, true
		}
	}
	i := slices.IndexFunc(kinds, func(kind onnxpb.Attribute_Kind) bool { return fits[kind] })
	if i < 0 && kinds[0] == onnxpb.Attribute_INT && fits[onnxpb.Attribute_STRING] {
		c.Fail("the attribute %v must be an integer or an element type, not %q", name, a.GetS())
	} else if i < 0 {
		c.Fail("the attribute %v must be %v", name, kindNouns[kinds[0]])
	}
	a.Type = kinds[i]
	return a
}
