package ndarray

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// The methods here work cell by cell, and broadcast. An operand of the type any is an Array with the elements of the
// receiver, or a value as for [Builder.Scalar], which is converted to them.

// Like returns an operand as an array with the elements of x.
func (x Array) Like(operand any) Array {
	y, isArray := operand.(Array)
	if !isArray {
		return x.b.Scalar(x.elem, operand)
	}
	if y.elem != x.elem {
		x.b.Fail("the element types do not agree: %v and %v", x, y)
	}
	return y
}

// Apply returns a cell-wise primitive of x and the other operands.
func (x Array) Apply(op graph.Op, others ...any) Array {
	isEquality := op == graph.Equal || op == graph.NotEqual
	if op.NeedsFloats() && !x.elem.IsFloat() || x.elem == tensor.Bool && !op.IsPredicate() || x.elem == tensor.String && !isEquality {
		x.b.Fail("%v is not defined for %v", op, x.elem)
	}
	operands := []Array{x}
	for _, other := range others {
		operands = append(operands, x.Like(other))
	}
	nodes, shape := x.b.align(operands)
	g := x.b.g
	switch {
	case op == graph.Pow:
		return x.with(g.Power(nodes[0], nodes[1]), shape)
	case op.IsPredicate():
		return x.b.Scalar(tensor.Bool, 0).with(g.Convert(g.Cell(op, nodes...), tensor.Bool), shape)
	}
	return x.with(g.Cell(op, nodes...), shape)
}

// align broadcasts operands, and returns them as the arguments of cell-wise work, with the shape of its result.
func (b *Builder) align(operands []Array) ([]*graph.Node, []Int) {
	operands, shape := b.broadcast(operands, 0)
	nodes := make([]*graph.Node, len(operands))
	for i, x := range operands {
		if x.rank == 1 && len(shape) > 1 {
			x = x.Unsqueeze(0) // the graph has it as a column
		}
		nodes[i] = x.Computed()
	}
	return nodes, shape
}

// Where returns x where the bools of the receiver are true, and y elsewhere. At least one of the two is an Array.
func (x Array) Where(yes, no any) Array {
	like, isArray := yes.(Array)
	if !isArray {
		like = no.(Array)
	}
	nodes, shape := x.b.align([]Array{x.b.Scalar(tensor.Bool, 0).Like(x), like.Like(yes), like.Like(no)})
	return like.with(x.b.g.Cell(graph.Select, nodes...), shape)
}

// Add returns x + y.
func (x Array) Add(y any) Array { return x.Apply(graph.Add, y) }

// Sub returns x - y.
func (x Array) Sub(y any) Array { return x.Apply(graph.Sub, y) }

// Mul returns x * y.
func (x Array) Mul(y any) Array { return x.Apply(graph.Mul, y) }

// Div returns x / y, which for integers is rounded toward zero.
func (x Array) Div(y any) Array {
	if x.elem.IsFloat() {
		return x.Apply(graph.Div, y)
	}
	return x.Apply(graph.Quotient, x.divisor(y))
}

// Rem returns the remainder of x / y, with the sign of x.
func (x Array) Rem(y any) Array {
	if x.elem.IsFloat() {
		return x.Apply(graph.Remainder, y)
	}
	return x.Apply(graph.Remainder, x.divisor(y))
}

func (x Array) divisor(y any) Array {
	by := x.Like(y)
	x.b.Require(by.NotEqual(0).All(), "an integer is divided by 0")
	return by
}

// Min returns the lesser of x and y, or NaN if either is.
func (x Array) Min(y any) Array { return x.Apply(graph.Min, y) }

// Max returns the greater of x and y, or NaN if either is.
func (x Array) Max(y any) Array { return x.Apply(graph.Max, y) }

// Clamp holds x between two bounds. The upper one wins.
func (x Array) Clamp(low, high any) Array { return x.Max(low).Min(high) }

// Neg returns -x.
func (x Array) Neg() Array { return x.Apply(graph.Neg) }

// Abs returns the magnitude of x.
func (x Array) Abs() Array { return x.Apply(graph.Abs) }

// Square returns x * x.
func (x Array) Square() Array { return x.Mul(x) }

// Sqrt returns the square root of x.
func (x Array) Sqrt() Array { return x.Apply(graph.Sqrt) }

// Reciprocal returns 1 / x.
func (x Array) Reciprocal() Array { return x.Like(1).Div(x) }

// Exp returns e to the power x.
func (x Array) Exp() Array { return x.Apply(graph.Exp) }

// Log returns the natural logarithm of x.
func (x Array) Log() Array { return x.Apply(graph.Log) }

// Floor returns x rounded down.
func (x Array) Floor() Array { return x.Apply(graph.Floor) }

// Round returns the whole number nearest to x, with ties to even.
func (x Array) Round() Array { return x.Apply(graph.Rint) }

// Equal returns x == y, as bools.
func (x Array) Equal(y any) Array { return x.Apply(graph.Equal, y) }

// NotEqual returns x != y.
func (x Array) NotEqual(y any) Array { return x.Apply(graph.NotEqual, y) }

// Less returns x < y.
func (x Array) Less(y any) Array { return x.Apply(graph.Less, y) }

// AtMost returns x <= y.
func (x Array) AtMost(y any) Array { return x.Apply(graph.LessEqual, y) }

// Greater returns x > y.
func (x Array) Greater(y any) Array { return x.Like(y).Less(x) }

// AtLeast returns x >= y.
func (x Array) AtLeast(y any) Array { return x.Like(y).AtMost(x) }

// IsNaN returns where x is NaN.
func (x Array) IsNaN() Array { return x.NotEqual(x) }

// And returns where both bools are true.
func (x Array) And(y any) Array { return x.Apply(graph.And, y) }

// Or returns where either bool is true.
func (x Array) Or(y any) Array { return x.Apply(graph.Or, y) }

// Not returns where a bool is false.
func (x Array) Not() Array { return x.Equal(0) }

// RoundInBlocks is [graph.Builder.RoundInBlocks] along the last axis, where it applies. Elsewhere it returns x.
func (x Array) RoundInBlocks(size int) Array {
	if x.Widened().elem != tensor.Float32 || x.rank == graph.MaxRank {
		return x
	}
	rows := x.Unsqueeze(0)
	if x.rank > 1 {
		rows = x
	}
	return x.with(x.b.g.RoundInBlocks(rows.Computed(), size), x.Shape())
}
