package infer

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// A scalar string is held as one, and Go code works on it. A tensor of strings is held as i32 codes, so that kernels can
// move and compare its cells.

// Code returns the code of a string in a tensor of strings, and adds it to the function's dictionary if it is new.
func (b *Builder) Code(s string) int32 {
	code, ok := b.codes[s]
	if !ok {
		code = int32(len(b.dictionary))
		b.codes[s], b.dictionary = code, append(b.dictionary, s)
	}
	return code
}

// Dictionary returns the strings that have codes so far, for [graph.Func.Dictionary].
func (b *Builder) Dictionary() []string { return b.dictionary }

// Strings returns the tensor of strings that has some i32 codes.
func Strings(codes *graph.Node) Value { return Value{Node: codes, Matrix: true, coded: true} }

// IsCoded reports whether v is a tensor of strings.
func (v Value) IsCoded() bool { return v.coded }

// Tensor is [Builder.Matrix] for work that only moves cells, and so takes a tensor of strings too.
func (b *Builder) Tensor(v Value) Value {
	if v.coded {
		return v
	}
	return b.Matrix(v)
}

// Encode returns any value as a tensor of strings. A number is written as + would join it to a string.
func (b *Builder) Encode(v Value) Value {
	g := b.Graph
	switch v = b.Widen(v); {
	case v.coded:
		return v
	case b.IsWhole(v) && v.Matrix:
		v.Node = b.As(v, tensor.Int64)
	}
	cells := g.Flatten(v.Node)
	if cells.Type.IsScalar() {
		if cells = g.Convert(cells, tensor.String); cells.Op == graph.Const {
			return Strings(g.Reshape(g.Const(tensor.Scalar(b.Code(cells.Value.Text()))), v.Shape()...))
		}
	}
	codes := g.Extract(g.Library("CODES", graph.Type{}, false, cells), graph.ExtractValue, cells.Type.WithElem(tensor.Int32))
	return Strings(g.Reshape(codes, v.Shape()...))
}

// decode returns the one cell of a tensor of strings.
func (b *Builder) decode(v Value) Value {
	g := b.Graph
	if n := v.Node; n.Op == graph.Const && uint(n.Value.Int()) < uint(len(b.dictionary)) {
		return Value{Node: g.Const(tensor.Scalar(b.dictionary[n.Value.Int()]))}
	}
	call := g.Library("STRING_OF", graph.Type{}, false, v.Node)
	return Value{Node: g.Extract(call, graph.ExtractValue, graph.Scalar(tensor.String))}
}

// toStrings converts a scalar to a string, and anything else to a tensor of them.
func (b *Builder) toStrings(v Value) Value {
	if v.Matrix {
		return b.Encode(v)
	}
	return Value{Node: b.Graph.Convert(v.Node, tensor.String), Joined: v.Joined}
}

// encodeAll makes the operands tensors of strings if any is a string, and reports whether it did.
func (b *Builder) encodeAll(operands []Value) bool {
	if !slices.ContainsFunc(operands, Value.IsString) {
		return false
	}
	for i, v := range operands {
		if !v.IsString() {
			b.Fail("%s cannot mix a string with %s", b.Subject(), v.String())
		}
		operands[i] = b.Encode(v)
	}
	return true
}

// codedCell compares or selects the cells of tensors of strings.
func (b *Builder) codedCell(op graph.Op, operands []Value) Value {
	sides := operands[len(operands)-2:]
	b.encodeAll(sides)
	sides[0].coded, sides[1].coded = false, false
	if op == graph.Select {
		return Strings(b.Cell(op, operands...).Node)
	}
	return b.Cell(op, operands...)
}

// stringConstant returns a constant tensor of strings.
func (b *Builder) stringConstant(t tensor.Tensor) Value {
	b.host.Reserve(t.Rows(), t.Cols(), tensor.Int32)
	codes := make([]int32, t.Rows()*t.Cols())
	for i, text := range tensor.Cells[string](t) {
		codes[i] = b.Code(text)
	}
	return Strings(b.Graph.Const(tensor.Shaped(codes, t.Shape()...)))
}
