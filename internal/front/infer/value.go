package infer

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Value is a scalar or a tensor, with what the graph does not record about it.
type Value struct {
	Node *graph.Node
	// Matrix distinguishes a 1 x 1 matrix from a scalar.
	Matrix bool
	// Untyped marks a value that takes the float type of whatever it is combined with. Until then it is an f64 or an
	// int.
	Untyped bool
	// Float marks a value that comes from a conversion to a float. It meets a sized integer as one, even if it holds
	// whole numbers.
	Float bool
	// Joined marks a string that + made. A read by such a key happens at compile time, if it is a constant.
	Joined bool
	// TwoAxes marks a column that has rank 2 for an ONNX operator, where any other has rank 1.
	TwoAxes bool

	coded    bool // the node holds the codes of strings
	fourBits fourBits
}

// Elem returns the element type.
func (v Value) Elem() tensor.Type {
	if v.coded {
		return tensor.String
	}
	return v.Node.Type.Elem
}

// Rows returns the number of rows.
func (v Value) Rows() graph.Size { return v.Node.Type.Rows }

// Cols returns the number of columns.
func (v Value) Cols() graph.Size { return v.Node.Type.Cols }

// Rank returns the number of axes, which is 2 for a scalar too.
func (v Value) Rank() int { return v.Node.Type.Rank() }

// Shape returns the sizes of all axes, in a new slice.
func (v Value) Shape() []graph.Size { return v.Node.Type.Shape() }

// side returns the rows for 0, and the columns for 1.
func (v Value) side(i int) graph.Size { return [...]graph.Size{v.Rows(), v.Cols()}[i] }

// IsConst reports whether v is a constant scalar, which its node holds.
func (v Value) IsConst() bool { return v.Node.IsScalarConst() && !v.coded }

// IsString reports whether v is a string, or a tensor of them.
func (v Value) IsString() bool { return v.Elem() == tensor.String }

// With returns a value of the same kind that holds another node.
func (v Value) With(n *graph.Node) Value {
	v.Node = n
	return v
}

// String returns the type of v as a plan would write it.
func (v Value) String() string { return Messagef("%s", v).String() }

// Literal returns a constant. A number is untyped.
func (b *Builder) Literal(t tensor.Tensor) Value {
	return Value{Node: b.Graph.Const(t), Untyped: t.Type() == tensor.Float64 || t.Type() == tensor.Int}
}

// Promote returns the common element type of numbers, and a value without a node that has the kind of their result.
// Sized operands must have one type already.
func Promote(operands ...Value) (elem tensor.Type, result Value) {
	elem, result.Untyped = tensor.Int, true
	best := 0
	for _, v := range operands {
		result.Matrix, result.Float = result.Matrix || v.Matrix, result.Float || v.Float
		if v.Node.Type.IsFloat() || v.IsSized() {
			if r := v.precedence(); r > best || r == best && v.Elem() == tensor.Float64 {
				best, elem, result.Untyped = r, v.Elem(), v.Untyped
			}
		} else if best == 0 && !v.Untyped {
			result.Untyped = false
		}
	}
	return elem, result
}

// precedence orders the types of floats in promotion: untyped, then scalar, then matrix.
func (v Value) precedence() int {
	switch {
	case v.Untyped:
		return 1
	case !v.Matrix:
		return 2
	}
	return 3
}

// RequireNumbers fails if any of the values is a string.
func (b *Builder) RequireNumbers(values ...Value) {
	if slices.ContainsFunc(values, Value.IsString) {
		b.Fail("%s needs a number, not a string", b.Subject())
	}
}

// Float returns a number as an f32 or an f64. An integer or a bool becomes an untyped one.
func (b *Builder) Float(v Value) Value {
	b.RequireNumbers(v)
	if v = b.Unsized(v); v.Node.Type.IsFloat() {
		return v
	}
	return Value{Node: b.Graph.Convert(v.Node, tensor.Float64), Untyped: true}
}

// Convert gives v an explicit element type.
func (b *Builder) Convert(v Value, elem tensor.Type) Value {
	switch {
	case elem == tensor.String:
		return b.toStrings(v)
	case v.IsString():
		b.Fail("cannot convert %s to %v", v.String(), elem)
	case elem == tensor.Int4 || elem == tensor.Uint4:
		return b.toFourBits(v, elem)
	case elem == tensor.Int && !v.Node.Type.IsScalar():
		return b.IntMatrix(v)
	case elem == tensor.Int:
		v = b.Scalar(v, "a conversion to int")
	}
	if v.Untyped && v.Node.Op == graph.Const && !v.IsConst() && v.Elem() != elem && elem != tensor.Bool {
		b.host.Reserve(v.Node.Value.Rows(), v.Node.Value.Cols(), elem)
		cells := v.Node.Value
		if elem.IsInteger() && b.IsWhole(v) {
			cells = cells.Convert(tensor.Int64)
		}
		return Value{Node: b.Graph.Const(cells.Convert(elem)), Matrix: true, Float: elem.IsFloat()}
	}
	if elem == tensor.Int {
		return Value{Node: b.toInt(v)}
	}
	return Value{Node: b.As(v, elem), Matrix: v.Matrix, Float: elem.IsFloat()}
}

// Scalar returns v, which must be a scalar or a 1 x 1 matrix, as a scalar.
func (b *Builder) Scalar(v Value, user string) Value {
	if !v.Node.Type.IsScalar() {
		m := Messagef("%s needs a scalar, not %s", user, v)
		if b.named[v.Rows().Node] || b.named[v.Cols().Node] {
			b.Fail("%s", m.String())
		}
		v = b.Conform(v, graph.One, graph.One, m)
	}
	if v.coded {
		return b.decode(v)
	}
	v.Matrix = false
	return v
}
