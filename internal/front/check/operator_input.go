package check

import (
	"slices"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/front/onnx/operator"
	"github.com/opcc/opcc/tensor"
)

// operatorInput is an argument for an input of an operator. A list in brackets has items, and so has a sequence.
type operatorInput struct {
	operator.Input
	value
	inBrackets bool
}

// cells returns the value of an input, or the items of a list.
func (in operatorInput) cells() (values []infer.Value) {
	for _, v := range append([]value{in.value}, in.items...) {
		if v.Node != nil {
			values = append(values, v.Value)
		}
	}
	return values
}

// operatorValue converts an input, which is among all those of its call.
func (c *checker) operatorValue(b *ndarray.Builder, in operatorInput, all []operatorInput) operator.Value {
	if in.Node == nil && !in.isList && !in.inBrackets {
		return operator.Value{}
	}
	t := c.inputElem(in, all)
	if in.Node != nil {
		return operator.Value{Array: c.adapt(b, in.Value, t)}
	}
	var items []ndarray.Array
	for _, item := range c.operands(c.unlabelled(in.items)...) {
		if in.inBrackets {
			item = c.Scalar(item, "a list in brackets")
		}
		if !c.adapts(item, t) && elemOf(item) != t && !takesOnlyBools(in) {
			c.Fail("the items of a list must have one type, not %v and %v", t, elemOf(item))
		}
		items = append(items, c.adapt(b, item, t))
	}
	switch {
	case in.isList:
		return operator.Value{Sequence: b.Sequence(t, items...)}
	case items == nil:
		return operator.Value{Array: b.Full(t, 0, 0)}
	}
	return operator.Value{Array: ndarray.Stack(0, items...).Folded()}
}

func hasOwnType(v infer.Value) bool { return !v.Untyped && v.Elem() != tensor.Int }

func takesOnlyBools(in operatorInput) bool { return in.Takes(tensor.Bool) && !in.Takes(tensor.Int64) }

// adapts reports whether a value has no type of its own, and can take the type t.
func (c *checker) adapts(v infer.Value, t tensor.Type) bool {
	return !hasOwnType(v) && (t.IsFloat() || t.IsInteger() && (v.Elem() == tensor.Int || c.IsWhole(v)))
}

// adapt converts a value to the type of its input. An integer must fit, or Clip(U, max=300) would clip bytes at 44.
func (c *checker) adapt(b *ndarray.Builder, v infer.Value, t tensor.Type) ndarray.Array {
	if hasOwnType(v) || !t.IsInteger() {
		return c.toArray(b, v, t)
	}
	wide := c.toArray(b, v, tensor.Int64)
	x := wide.Cast(t)
	if t != tensor.Int64 {
		fits := x.Cast(tensor.Int64).Equal(wide).And(wide.AtLeast(0).Or(b.Bool(t != tensor.Uint64)))
		b.Require(fits.All(), "an integer does not fit %v, the type that it must have here", t)
	}
	return x
}

// inputElem returns the element type of an input. ONNX converts nothing, so only what has no type of its own adapts.
func (c *checker) inputElem(in operatorInput, all []operatorInput) tensor.Type {
	own := in.cells()
	allAdapt := func(t tensor.Type) bool {
		return !slices.ContainsFunc(own, func(v infer.Value) bool { return !c.adapts(v, t) })
	}
	peers, float := slices.Clone(own), tensor.Float64
	c.Spend(len(all) / stepsPerNode)
	for _, other := range slices.Backward(all) {
		if other.Name != "" && (in.SharesType(other.Input) || in.isList && len(own) == 0) {
			peers = append(peers, other.cells()...)
		}
		if other.Node != nil && hasOwnType(other.Value) && other.Elem().IsFloat() {
			float = other.Elem()
		}
	}
	typed := slices.IndexFunc(peers, hasOwnType)
	switch {
	case takesOnlyBools(in) && !slices.ContainsFunc(own, infer.Value.IsString):
		return tensor.Bool // a comparison of floats holds floats
	case typed >= 0 && (typed < len(own) || allAdapt(elemOf(peers[typed]))):
		return elemOf(peers[typed])
	case !in.Takes(float) && allAdapt(tensor.Int64):
		return tensor.Int64
	case in.Takes(tensor.Int64) && !slices.ContainsFunc(peers, func(v infer.Value) bool { return v.Elem() != tensor.Int }):
		return tensor.Int64
	}
	return float
}
