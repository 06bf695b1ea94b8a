// Package nhwc is the pass that puts the channels of images last, where convolutions have constant filters and enough
// channels to fill vectors. A pixel is then a row, and a convolution is a product with filters that are packed at compile
// time. It shares a kernel with the work on single pixels around it: a depthwise convolution or pooling before it, and a
// bias, an activation and a residual after it.
//
// Each node that is computed in this layout also gets a transposed copy in the old one, which is pruned unless something
// needs it. So images change their layout only where they enter and leave a network.
package nhwc

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

type pass struct {
	*graph.Builder
	// nhwc holds, by old ID, the new tensor [images, pixels, channels] whose transpose has the node's cells.
	nhwc    []*graph.Node
	filters *Filters
}

// Func returns a function with the channels of its images last, or f itself if it has no convolution that gains by it.
// One that has gradients of convolutions is left alone too, since they take the old layout.
func Func(f *graph.Func, filters *Filters) *graph.Func {
	if !f.Body.Contains(isCandidate) && !f.Body.Contains(isQuantisedConv) || f.Body.Contains(func(n *graph.Node) bool {
		return n.Op.IsConvolution() && n.Op != graph.Conv && n.Args[1].Op != graph.Const
	}) {
		return f
	}
	filters.keepShared(f)
	p := pass{nhwc: make([]*graph.Node, f.NumNodes), filters: filters}
	return graph.Rewrite(f, p.rule)
}

func (p *pass) rule(b *graph.Builder, old *graph.Node, _ []*graph.Node) *graph.Node {
	p.Builder = b
	var y *graph.Node
	switch {
	case old.Op == graph.Reshape:
		p.nhwc[old.ID] = p.nhwc[old.Args[0].ID]
	case isQuantisedConv(old):
		y = p.New(old.Args[0])
	case old.Op == graph.Permute || old.Op == graph.Transpose:
		return p.permute(old)
	case old.Op.IsAggregate():
		return p.aggregate(old)
	case isCandidate(old):
		y = p.conv(old)
	case old.Op == graph.Pool:
		y = p.pool(old)
	case old.Op == graph.Concat || old.Op == graph.ConcatCols:
		y = p.concat(old)
	case old.Op == graph.Slice || old.Op == graph.SliceCols:
		y = p.slice(old)
	case old.Op.IsCellwise() && old.Op != graph.Broadcast && !old.IsCast() && !old.Type.IsScalar():
		y = p.cell(old)
	}
	if y == nil {
		return nil
	}
	p.nhwc[old.ID] = y
	return b.Reshape(p.Transposed(y), b.NewType(old.Type).Shape()...)
}

// isQuantisedConv reports whether n is the result of a convolution that package quant has done with the channels last: the
// transpose of a stack of products with narrow weights.
func isQuantisedConv(n *graph.Node) bool {
	if n.Op != graph.Transpose || n.Type.Rank() != 3 {
		return false
	}
	if n = n.Args[0]; n.Op == graph.Sub { // for the zero points of the weights
		n = n.Args[0]
	}
	return n.Op.IsMatMul() && fused.RightCellBytes(n) < float64(n.Type.Elem.Size())
}

// extents is the number of images, and of the channels and the pixels in each.
type extents struct{ images, channels, pixels graph.Size }

func extentsOf(nhwc *graph.Node) extents {
	return extents{nhwc.Type.Shape()[0], nhwc.Type.Cols, nhwc.Type.Rows}
}

// toNHWC returns an old node, whose cells have the given extents, with its channels last.
func (p *pass) toNHWC(old *graph.Node, e extents) *graph.Node {
	if y := p.nhwc[old.ID]; y != nil && extentsOf(y) == e {
		return y
	}
	x := p.New(old)
	if x.Op == graph.Reshape {
		x = x.Args[0]
	}
	if order := permutation(x); order != nil { // the images may have had their channels last already
		if back := p.channelsLast(x.Type.Shape(), e); back != nil {
			return p.Reshape(p.permuted(x.Args[0], graph.Permuted(order, back)), e.images, e.pixels, e.channels)
		}
	}
	return p.Transposed(p.Reshape(x, e.images, e.channels, e.pixels))
}

// divide returns where the axes of the channels and of the pixels start in a shape, if it has such axes.
func (p *pass) divide(shape []graph.Size, e extents) (channels, pixels int, ok bool) {
	for channels = range len(shape) + 1 {
		for pixels = channels; pixels <= len(shape) && p.Product(shape[:channels]...) == e.images; pixels++ {
			if p.Product(shape[channels:pixels]...) == e.channels && p.Product(shape[pixels:]...) == e.pixels {
				return channels, pixels, true
			}
		}
	}
	return 0, 0, false
}
