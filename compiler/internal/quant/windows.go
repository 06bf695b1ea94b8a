package quant

import (
	"github.com/opcc/opcc/compiler/internal/rewrite"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Windows has depthwise convolutions and max poolings read the bytes that their images are dequantised from, so that the
// layer before them stores a quarter as much.
func Windows(f *graph.Func, evaluate rewrite.Evaluator) (*graph.Func, error) {
	suits := func(n *graph.Node) bool {
		return (n.Op == graph.DepthwiseNHWC || n.Op == graph.PoolNHWC && n.Reducer == graph.ReduceMax) && n.Type.Elem == tensor.Float32
	}
	if !f.Body.Contains(suits) || !f.Body.Contains((*graph.Node).IsWidening) {
		return f, nil
	}
	p := pass{constants: rewrite.NewConstants(evaluate)}
	f = graph.Rewrite(f, func(b *graph.Builder, old *graph.Node, args []*graph.Node) *graph.Node {
		if p.Builder = b; !suits(old) {
			return nil
		}
		return p.overBytes(old, args)
	})
	return f, p.err
}

func (p *pass) overBytes(old *graph.Node, args []*graph.Node) *graph.Node {
	a, ok := p.affine(args[0], eitherByte)
	if !ok || a.zero != nil && !a.zero.Type.IsScalar() || a.scale != nil && !a.scale.IsScalarConst() {
		return nil
	}
	zero, scale := p.Number(tensor.Float32, 0), p.Number(tensor.Float32, 1)
	if a.zero != nil {
		zero = p.Convert(a.zero, tensor.Float32)
	}
	if a.scale != nil {
		scale = a.scale
	}
	if !(scale.Value.Float64() > 0) { // the greatest byte might not be the greatest cell
		return nil
	}
	if args[0] = a.cells; old.Op == graph.DepthwiseNHWC {
		args[graph.DepthwiseZeroArg] = zero
		return p.Cell(graph.Mul, p.Copy(old, args), scale)
	}
	return p.Cell(graph.Mul, p.Cell(graph.Sub, p.Copy(old, args), zero), scale)
}
