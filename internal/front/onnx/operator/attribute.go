package operator

import (
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func (c *Call) has(attribute string) bool { return c.Attributes[attribute] != nil }

// attribute returns one that has one of some kinds, or nil if it was left out.
func (c *Call) attribute(name string, kinds ...onnxpb.Attribute_Kind) *onnxpb.Attribute {
	if literal, ok := c.Literals[name]; ok {
		return c.fromLiteral(name, literal, kinds)
	}
	a := c.Attributes[name]
	if a != nil && !slices.Contains(kinds, a.GetType()) {
		c.Fail("the attribute %v must be %v, not %v", name, kinds[0], a.GetType())
	}
	return a
}

// toInt saturates where an int has 32 bits.
func toInt(v int64) int { return tensor.Scalar(v).Int() }

func (c *Call) intAttr(name string, otherwise int) int {
	if a := c.attribute(name, onnxpb.Attribute_INT); a != nil {
		return toInt(a.GetI())
	}
	return otherwise
}

// countAttr is intAttr for one that is at least 1.
func (c *Call) countAttr(name string, otherwise int) int {
	count := c.intAttr(name, otherwise)
	if count < 1 {
		c.Fail("the attribute %v must be at least 1, not %v", name, count)
	}
	return count
}

// flag returns whether an integer attribute is set to anything but 0.
func (c *Call) flag(name string) bool { return c.intAttr(name, 0) != 0 }

// floatAttr has the precision of the file, an f32, for the default too.
func (c *Call) floatAttr(name string, otherwise float32) float64 {
	switch a := c.attribute(name, onnxpb.Attribute_FLOAT, onnxpb.Attribute_INT); a.GetType() {
	case onnxpb.Attribute_FLOAT:
		return float64(a.GetF())
	case onnxpb.Attribute_INT:
		return float64(a.GetI())
	}
	return float64(otherwise)
}

func (c *Call) stringAttr(name, otherwise string) string {
	if a := c.attribute(name, onnxpb.Attribute_STRING); a != nil {
		return string(a.GetS())
	}
	return otherwise
}

// choice returns an attribute that must be one of some words, of which the first is the default.
func (c *Call) choice(name string, words ...string) string {
	word := c.stringAttr(name, words[0])
	if !slices.Contains(words, word) {
		c.Fail("the attribute %v must be one of %v, not %q", name, strings.Join(words, ", "), word)
	}
	return word
}

func (c *Call) int64sAttr(name string) []int64 {
	return c.attribute(name, onnxpb.Attribute_INTS).GetInts()
}

func (c *Call) intsAttr(name string) []int {
	list := []int{}
	for _, v := range c.int64sAttr(name) {
		list = append(list, toInt(v))
	}
	c.Spend(len(list))
	return list
}

// sizesAttr returns count integers that are not below least, which is also their default.
func (c *Call) sizesAttr(name string, count, least int) []int {
	list := c.intsAttr(name)
	switch {
	case len(list) == 0:
		return slices.Repeat([]int{least}, count)
	case len(list) != count:
		c.Fail("the attribute %v must have %v values, not %v", name, count, len(list))
	case slices.Min(list) < least:
		c.Fail("the values of the attribute %v must be at least %v, not %v", name, least, list)
	}
	return list
}

func (c *Call) floatsAttr(name string) []float32 {
	return c.attribute(name, onnxpb.Attribute_FLOATS).GetFloats()
}

func (c *Call) stringsAttr(name string) []string {
	list := []string{}
	for _, s := range c.attribute(name, onnxpb.Attribute_STRINGS).GetStrings() {
		list = append(list, string(s))
	}
	return list
}

// tensorAttr returns the zero Tensor for one that was left out.
func (c *Call) tensorAttr(name string) tensor.Tensor {
	if literal, ok := c.Literals[name]; ok {
		return literal
	}
	if a := c.attribute(name, onnxpb.Attribute_TENSOR, onnxpb.Attribute_SPARSE_TENSOR); a != nil {
		return c.Model.Decode(a)
	}
	return tensor.Tensor{}
}

// typeAttr returns the element type whose number an attribute holds.
func (c *Call) typeAttr(name string, otherwise tensor.Type) tensor.Type {
	if !c.has(name) {
		return otherwise
	}
	t, err := onnxfile.ElemType(onnxpb.DataType(tensor.Cells[int32](tensor.Scalar(float64(c.intAttr(name, 0))).Convert(tensor.Int32))[0]))
	if err != nil {
		c.FailWith(status.Unimplemented, "the attribute %v: %v", name, err)
	}
	return t
}

// graphAttr returns one that must be there.
func (c *Call) graphAttr(name string) *onnxpb.Graph {
	g := c.attribute(name, onnxpb.Attribute_GRAPH).GetG()
	if g == nil {
		c.Fail("the attribute %v holds no graph", name)
	}
	return g
}
