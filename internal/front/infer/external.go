package infer

import (
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// These methods take values across the edge of a function, where tensors of strings and 4-bit integers change their
// types. See [graph.Decl.External].

// Constant returns a constant of any element type.
func (b *Builder) Constant(t tensor.Tensor) Value {
	switch {
	case elem.IsPacked(t.Type()):
		return b.packedConstant(t)
	case t.Type() == tensor.String && !t.IsScalar():
		return b.stringConstant(t)
	}
	return Value{Node: b.Graph.Const(t), Matrix: !t.IsScalar()}
}

// Param adds a parameter that callers see with some element type. Its node is a scalar until its Type is set.
func (b *Builder) Param(t tensor.Type, matrix bool) Value {
	if t == tensor.String && matrix {
		return Strings(b.Graph.Param(graph.Scalar(tensor.Int32)))
	}
	n := b.Graph.Param(graph.Scalar(elem.Unpacked(t)))
	if elem.IsPacked(t) {
		return packed(n, n, matrix)
	}
	return Value{Node: n, Matrix: matrix}
}

// External returns the type that callers would see for v as a result, if that is not its node's, and else Invalid.
// A value has 4 bits only until something is done to it.
func (v Value) External() tensor.Type {
	switch {
	case v.coded:
		return tensor.String
	case v.fourBits.node != v.Node:
		return tensor.Invalid
	case v.Elem().IsSigned():
		return tensor.Int4
	}
	return tensor.Uint4
}

// Result returns the node that a function yields for v. It need not wrap 4-bit integers, since their port does.
func (v Value) Result() *graph.Node {
	if v.fourBits.node == v.Node {
		return v.fourBits.unwrapped
	}
	return v.Node
}
