package quant

import (
	"math"

	"github.com/opcc/opcc/compiler/internal/rewrite"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Scales folds the scale by which a sum is quantised into the constant scales and biases of its terms, where those are
// integers that have been dequantised. That spares a division of each cell.
func Scales(f *graph.Func, evaluate rewrite.Evaluator) (*graph.Func, error) {
	p := scalesPass{rewrite.NewConstants(evaluate), f.Uses()}
	if !f.Body.Contains(p.requantises) {
		return f, nil
	}
	return rewrite.Fold(graph.Rewrite(f, func(b *graph.Builder, old *graph.Node, _ []*graph.Node) *graph.Node {
		if !p.requantises(old) {
			return nil
		}
		quotient := old.Args[0]
		return b.Cell(graph.Rint, p.divided(b, quotient.Args[0], b.New(quotient.Args[1])))
	}), evaluate)
}

type scalesPass struct {
	constants rewrite.Constants
	uses      []int
}

// requantises reports whether an old node rounds such a sum over a constant that cannot take a scale out of range.
func (p scalesPass) requantises(n *graph.Node) bool {
	if n.Op != graph.Rint || n.Type.Elem != tensor.Float32 || n.Args[0].Op != graph.Div || p.uses[n.Args[0].ID] > 1 {
		return false
	}
	sum, scale := n.Args[0].Args[0], n.Args[0].Args[1]
	if !scale.IsScalarConst() || !(scale.Value.Float64() > 0 && math.Abs(math.Logb(scale.Value.Float64())) < 40) {
		return false
	}
	// Cells that only change their scale are left as they are, and so exactly as specified.
	return !p.constants.Has(sum) && p.takesScale(sum, maxSteps) && (sum.Op != graph.Mul || sumsBytes(sum.Args[0]))
}

// sumsBytes reports whether n is a product or a convolution of bytes, as floats.
func sumsBytes(n *graph.Node) bool {
	return n.Op == graph.Convert && n.Args[0].Op == graph.ByteMatMul || n.Op == graph.DepthwiseNHWC && !n.Args[0].Type.IsFloat()
}

func (p scalesPass) takesScale(n *graph.Node, steps int) bool {
	switch {
	case p.constants.Has(n):
		return true
	case n.Op == graph.Mul:
		x := n.Args[0]
		return (x.Op == graph.Convert && x.Args[0].Type.IsSizedInt() || sumsBytes(x)) && p.constants.Has(n.Args[1])
	case n.Op == graph.Add || n.Op == graph.Min || n.Op == graph.Max:
		return steps > 0 && p.uses[n.ID] == 1 && p.takesScale(n.Args[0], steps-1) && p.takesScale(n.Args[1], steps-1)
	}
	return false
}

func (p scalesPass) divided(b *graph.Builder, old, scale *graph.Node) *graph.Node {
	switch {
	case p.constants.Has(old):
		return b.Cell(graph.Div, b.New(old), scale)
	case old.Op == graph.Mul:
		return b.Cell(graph.Mul, b.New(old.Args[0]), p.divided(b, old.Args[1], scale))
	}
	return b.Cell(old.Op, p.divided(b, old.Args[0], scale), p.divided(b, old.Args[1], scale))
}
