package nhwc

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// isCandidate reports whether an old node is a convolution that is faster with the channels last.
func isCandidate(n *graph.Node) bool {
	if n.Op != graph.Conv || n.Args[1].Op != graph.Const || n.Args[1].Type.Rows.N < graph.LeastChannels || !n.Window().SuitsNHWC() {
		return false
	}
	groups := n.Window().Groups
	return groups.Count.IsOne() || groups.Channels.IsOne() && groups.Filters.IsOne() && isFinite(n.Args[1].Value)
}

func isFinite(t tensor.Tensor) bool {
	return !slices.ContainsFunc(t.Convert(tensor.Float64).Float64s(), func(x float64) bool { return x-x != 0 })
}

// unpadded returns the old images of a convolution or a pooling, and its new window over them. If they were padded with
// the value that adds nothing, it returns them as they were before.
func (p *pass) unpadded(old *graph.Node, neutral float64) (*graph.Node, graph.PaddedWindow) {
	args := make([]*graph.Node, len(old.Args))
	for i, arg := range old.Args {
		args[i] = p.New(arg)
	}
	w, wasPadded := p.Unpadded(&graph.Node{Args: args}, neutral)
	if wasPadded {
		return old.Args[0].Args[0], w
	}
	return old.Args[0], w
}

func (p *pass) extentsUnder(images *graph.Node, w graph.PaddedWindow) extents {
	return extents{p.NewType(images.Type).Rows, graph.SizeOf(w.Channels), graph.SizeOf(p.Volume(w.Sizes))}
}

func (p *pass) conv(old *graph.Node) *graph.Node {
	images, w := p.unpadded(old, 0)
	e, taps := p.extentsUnder(images, w), graph.SizeOf(p.Volume(w.Taps)).N
	x, filters := p.toNHWC(images, e), old.Args[1].Value
	switch {
	case x.Type.Rows == graph.One && x.Type.Cols == graph.One, filters.Rows()*filters.Cols()%(e.channels.N*taps) != 0:
		return nil
	case !w.Groups.Count.IsOne():
		if x.Op == graph.Transpose && p.nhwc[images.ID] == nil { // a depthwise convolution alone does not repay a transpose
			return nil
		}
		return p.DepthwiseNHWC(x, p.Const(p.filters.tapsFirst(filters, e.channels.N, taps).Reshape(taps, e.channels.N)), w)
	case taps > 1:
		direct := func() *graph.Node {
			return p.MatMul(p.Unfold(x, p.Number(x.Type.Elem, 0), w), p.Transpose(p.Const(p.filters.tapsFirst(filters, e.channels.N, taps))))
		}
		if p.suitsWinograd(filters, w) {
			return p.winograd(x, filters, w, direct)
		}
		return direct()
	}
	return p.MatMul(p.Unfold(x, p.Number(x.Type.Elem, 0), w), p.Transposed(p.New(old.Args[1])))
}

func (p *pass) pool(old *graph.Node) *graph.Node {
	neutral := 0.0
	if old.Reducer == graph.ReduceMax {
		neutral = math.Inf(-1)
	}
	images, w := p.unpadded(old, neutral)
	if x := p.nhwc[images.ID]; x != nil && w.SuitsNHWC() && extentsOf(x) == p.extentsUnder(images, w) {
		return p.PoolNHWC(old.Reducer, x, w)
	}
	return nil
}
