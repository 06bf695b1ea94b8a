// Package rewrite holds the algebraic simplification and constant folding passes. Each takes a graph and returns one
// that gives the same values and fuses better. No rule changes what happens to NaN, infinities or signed zeros; sums
// and products of matrices may be reordered.
package rewrite

import (
	"math"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Simplify applies the algebraic rules. Fusion relies on two of them: no vector is transposed, and no product is a column.
func Simplify(f *graph.Func) *graph.Func {
	uses := f.Uses()
	chains, reshapes, tables := chains{uses}, reshapes{uses}, tables{map[*graph.Node]int{}}
	return graph.Rewrite(f, func(b *graph.Builder, old *graph.Node, args []*graph.Node) *graph.Node {
		switch t := b.NewType(old.Type); {
		case movesWidened(old, args):
			return widenLast(b, old, args)
		case tables.takesRows(old, args):
			return tables.rowsOf(b, args[0], old, args[1:])
		case old.Op == graph.Convert && isExactInF32(args[0], t.Elem):
			return b.Cell(args[0].Op, b.Convert(args[0].Args[0], t.Elem), b.Convert(args[0].Args[1], t.Elem))
		case old.Op == graph.Transpose:
			return transpose(b, args[0])
		case old.Op == graph.Reshape && !t.IsScalar() && reshapes.canSink(old.Args[0]):
			return reshapes.sink(b, old.Args[0], t)
		case old.Op == graph.Reshape:
			return reshape(b, args[0], t)
		case old.Op == graph.MatMul:
			if mean := deferSoftmaxDivision(b, old, uses); mean != nil {
				return mean
			}
			return chains.multiply(b, old)
		case old.Op.IsAggregate():
			return aggregate(b, old.Op, old.Axis, args[0])
		case old.Op.IsCellwise() && old.Op != graph.Convert && old.Op != graph.Broadcast && t.IsFloat():
			if inner, ok := reshapes.innerShape(old, args); ok {
				return reshape(b, cell(b, old.Op, inner, reshapeAll(b, args, inner)), t)
			}
			return cell(b, old.Op, t, args)
		}
		return nil
	})
}

// transpose turns the transpose of a vector into a reshape, since a row and a column have the same layout in memory.
func transpose(b *graph.Builder, x *graph.Node) *graph.Node {
	if t := x.Type; t.Rows == graph.One || t.Cols == graph.One {
		return reshape(b, x, t.WithMatrix(t.Cols, t.Rows))
	}
	return b.Transpose(x)
}

func reshape(b *graph.Builder, x *graph.Node, t graph.Type) *graph.Node {
	if x.Op == graph.Const && t.IsKnown() && x.Type != t && t.FitsKernels() {
		if v, ok := reshapedValue(x.Value, t); ok {
			return b.Const(v)
		}
	}
	return b.Reshape(x, t.Shape()...)
}

// reshapedValue fails if the cells are too few or too many, which they may be behind a Check that fails.
func reshapedValue(v tensor.Tensor, t graph.Type) (_ tensor.Tensor, ok bool) {
	var sizes []int
	for _, s := range t.Sizes() {
		sizes = append(sizes, s.N)
	}
	v = v.Reshape(sizes...)
	return v, v.Validate() == nil
}

// aggregate reduces a transposed argument along the other axis instead, which avoids the transpose.
func aggregate(b *graph.Builder, op graph.Op, axis graph.Axis, x *graph.Node) *graph.Node {
	if x.Op != graph.Transpose {
		return b.Aggregate(op, axis, x)
	}
	other := [...]graph.Axis{graph.AllCells: graph.AllCells, graph.EachRow: graph.EachColumn, graph.EachColumn: graph.EachRow}
	return transpose(b, b.Aggregate(op, other[axis], x.Args[0]))
}

// cell moves broadcasts after the op, and turns a division into a multiplication where that is exact.
func cell(b *graph.Builder, op graph.Op, t graph.Type, args []*graph.Node) *graph.Node {
	for i, arg := range args {
		if arg.Op == graph.Broadcast {
			args[i] = arg.Args[0]
		}
	}
	if last := args[len(args)-1]; op == graph.Div && hasExactReciprocal(last) {
		op, args[1] = graph.Mul, b.Number(t.Elem, 1/last.Value.Float64())
	}
	return b.Broadcast(b.Convert(b.Cell(op, args...), t.Elem), t.Shape()...)
}

func hasExactReciprocal(n *graph.Node) bool {
	if !n.IsScalarConst() {
		return false
	}
	fraction, exponent := math.Frexp(n.Value.Float64())
	return math.Abs(fraction) == 0.5 && exponent > -100 && exponent < 100
}
