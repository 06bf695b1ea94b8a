package nhwc

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

const (
	// leastChannels is the fewest channels of a result that keep the lanes of a vector busy enough.
	leastChannels = 8
	// mostWindowCells bounds the work on one position of a window, which kernels do without a poll.
	mostWindowCells = 1 << 16
)

// suits reports whether an old node is a convolution to do with the channels last.
func suits(n *graph.Node) bool {
	if n.Op != graph.Conv || n.Args[1].Op != graph.Const || n.Args[1].Type.Rows.N < leastChannels || !isSmallAndKnown(n.Window()) {
		return false
	}
	groups := n.Window().Groups
	return isOne(groups.Count) || isOne(groups.Channels) && isOne(groups.Filters) && isFinite(n.Args[1].Value)
}

func isOne(n *graph.Node) bool { return graph.SizeOf(n) == graph.One }

func isSmallAndKnown(w graph.Window) bool {
	cells := 1.0
	for _, n := range append(w.Taps[:], w.Channels) {
		cells *= float64(graph.SizeOf(n).N)
	}
	return cells >= 1 && cells <= mostWindowCells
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
	x, w := old.Args[0], graph.PaddedWindow{Window: (&graph.Node{Args: args}).Window(), Before: p.Uniform(0)}
	if x.Op == graph.Pad && x.Args[1].IsScalarConst() && x.Args[1].Value.Float64() == neutral {
		if padding := p.New(x).Padding(); p.Padded(padding) == w.Image {
			x, w.Image, w.Before = x.Args[0], padding.Image, padding.Before
		}
	}
	return x, w
}

func (p *pass) extentsUnder(images *graph.Node, w graph.PaddedWindow) extents {
	return extents{p.NewType(images.Type).Rows, graph.SizeOf(w.Channels), graph.SizeOf(p.Volume(w.Sizes))}
}

func (p *pass) conv(old *graph.Node) *graph.Node {
	images, w := p.unpadded(old, 0)
	e, taps := p.extentsUnder(images, w), graph.SizeOf(p.Volume(w.Taps)).N
	x, filters := p.lastOf(images, e), old.Args[1].Value
	switch {
	case x.Type.Rows == graph.One && x.Type.Cols == graph.One, filters.Rows()*filters.Cols()%(e.channels.N*taps) != 0:
		return nil
	case !isOne(w.Groups.Count):
		if x.Op == graph.Transpose && p.last[images.ID] == nil { // too little work to be worth that
			return nil
		}
		return p.DepthwiseNHWC(x, p.Const(p.filters.tapsFirst(filters, e.channels.N, taps).Reshape(taps, e.channels.N)), w)
	case taps > 1:
		direct := func() *graph.Node {
			return p.MatMul(p.Unfold(x, w), p.Transpose(p.Const(p.filters.tapsFirst(filters, e.channels.N, taps))))
		}
		if p.suitsWinograd(filters, w) {
			return p.winograd(x, filters, w, direct)
		}
		return direct()
	}
	return p.MatMul(p.Unfold(x, w), p.transposed(p.New(old.Args[1])))
}

func (p *pass) pool(old *graph.Node) *graph.Node {
	neutral := 0.0
	if old.Reducer == graph.ReduceMax {
		neutral = math.Inf(-1)
	}
	images, w := p.unpadded(old, neutral)
	if x := p.last[images.ID]; x != nil && isSmallAndKnown(w.Window) && extentsOf(x) == p.extentsUnder(images, w) {
		return p.PoolNHWC(old.Reducer, x, w)
	}
	return nil
}
