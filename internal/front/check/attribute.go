package check

import (
	"slices"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// attribute evaluates an attribute of an operator. Untyped numbers get the types that ONNX's attributes have, i64 and f32.
func (c *checker) attribute(arg syntax.Arg) tensor.Tensor {
	if name, ok := arg.Value.(*syntax.Ident); ok && c.scope.vars[name.Name].Node == nil && c.consts[name.Name] == nil {
		if c.funcs[name.Name] != nil || syntax.ElemType(name.Name) != tensor.Invalid {
			return tensor.Scalar(name.Name)
		}
	}
	list, inBrackets := arg.Value.(*syntax.ListLit)
	if !inBrackets {
		return c.attributeValue(arg, c.operand(arg.Value))
	}
	items := mapped(list.Elems, func(x syntax.Expr) tensor.Tensor { return c.attributeValue(arg, c.operand(x)) })
	isString := func(t tensor.Tensor) bool { return t.Type() == tensor.String }
	switch hasStrings := slices.ContainsFunc(items, isString); {
	case slices.ContainsFunc(items, func(t tensor.Tensor) bool { return t.Rows()*t.Cols() != 1 || isString(t) != hasStrings }):
		c.Fail("the attribute %s takes a list of numbers or a list of strings", arg.Name)
	case hasStrings:
		return vectorOf[string](items, tensor.String)
	case slices.ContainsFunc(items, func(t tensor.Tensor) bool { return t.Type().IsFloat() }):
		return vectorOf[float32](items, tensor.Float32)
	}
	return vectorOf[int64](items, tensor.Int64)
}

func vectorOf[T tensor.Cell](scalars []tensor.Tensor, t tensor.Type) tensor.Tensor {
	return tensor.Shaped(mapped(scalars, func(x tensor.Tensor) T { return tensor.Cells[T](x.Convert(t))[0] }), len(scalars))
}

func (c *checker) attributeValue(arg syntax.Arg, v infer.Value) tensor.Tensor {
	if c.at(arg); v.Node.Op != graph.Const || v.Node.IsSparseConst() {
		c.Fail("the attribute %s must be a literal or a const", arg.Name)
	}
	t := v.Node.Value
	switch {
	case v.IsCoded():
		t = tensor.Shaped(mapped(tensor.Cells[int32](t), c.knownString), t.Shape()...)
	case v.Elem() == tensor.Int:
		t = t.Convert(tensor.Int64)
	case v.Untyped:
		t = t.Convert(tensor.Float32)
	}
	return t.Reshape(mapped(v.Shape()[:rankOf(v)], func(s graph.Size) int { return s.N })...)
}

// knownString returns the string that has a code at compile time. A code that none has gives "", as it does at run time.
func (c *checker) knownString(code int32) string {
	if dictionary := c.Dictionary(); uint(code) < uint(len(dictionary)) {
		return dictionary[code]
	}
	return ""
}
