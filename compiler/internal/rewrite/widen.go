package rewrite

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// These rules keep cells in their narrow types until a kernel computes with them.

// movesWidened reports whether an old node takes or rearranges the cells of a matrix that is widened from memory.
func movesWidened(old *graph.Node, args []*graph.Node) bool {
	switch old.Op {
	case graph.Reshape, graph.Permute, graph.Slice, graph.SliceCols, graph.Gather:
		return args[0].IsWidening() && !args[0].Args[0].Op.IsCellwise()
	}
	return false
}

// widenLast moves the narrow cells instead.
func widenLast(b *graph.Builder, old *graph.Node, args []*graph.Node) *graph.Node {
	args[0] = args[0].Args[0]
	return b.Convert(b.Rebuild(old, b.NewType(old.Type).WithElem(args[0].Type.Elem), args), old.Type.Elem)
}

// transposeLast widens before it transposes, since a product reads a transposed operand in place.
func transposeLast(b *graph.Builder, x *graph.Node) *graph.Node {
	if x.IsWidening() && x.Args[0].Op == graph.Transpose {
		return b.Transpose(b.Convert(x.Args[0].Args[0], x.Type.Elem))
	}
	return x
}

// isExactInF32 reports whether a conversion to f32 has for its argument one operation in f64 on numbers that f32 holds,
// as in pixels / 255. Doing that in f32 gives the same bits, since f64 has more than twice the digits.
func isExactInF32(x *graph.Node, to tensor.Type) bool {
	needsF64 := func(arg *graph.Node) bool {
		if arg.IsScalarConst() {
			return float64(float32(arg.Value.Float64())) != arg.Value.Float64()
		}
		return !arg.IsWidening() || !graph.Holds(tensor.Float32, arg.Args[0].Type.Elem)
	}
	arithmetic := x.Op == graph.Add || x.Op == graph.Sub || x.Op == graph.Mul || x.Op == graph.Div
	return to == tensor.Float32 && x.Type.Elem == tensor.Float64 && arithmetic && !slices.ContainsFunc(x.Args, needsF64)
}

// widenedWeights returns the first conversion by which the right side of a product comes from narrow constants, as when they are
// unpacked, centred and scaled. It returns nil if there is none.
func widenedWeights(y *graph.Node) (widening *graph.Node) {
	const maxSteps = 24
	for range maxSteps {
		if y.IsWidening() {
			widening = y
		}
		switch {
		case y.Op == graph.Const:
			return widening
		case !canFold(y) || len(y.Args) == 0:
			return nil
		case y.Op == graph.Mul && !y.Args[0].Type.SameShape(y.Type):
			y = y.Args[1]
		default:
			y = y.Args[0]
		}
	}
	return nil
}
