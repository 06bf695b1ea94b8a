package quant

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// conv returns a convolution whose filters are computed from narrow constants as a product with the channels last. The
// pass nhwc then removes the transposes between one and the next.
func (p *pass) conv(n *graph.Node) *graph.Node {
	filters := n.Args[1]
	if filters.Op == graph.Const || !p.constants.Has(filters) {
		return n
	}
	window, wasPadded := p.Unpadded(n, 0)
	if window.Groups.Count.IsOne() && window.SuitsNHWC() && filters.Type.Rows.N >= graph.LeastChannels && !n.Type.IsBatched() {
		x := n.Args[0]
		if wasPadded {
			x = x.Args[0]
		}
		if y := p.convolve(x, filters, window); y != nil {
			return p.Reshape(y, n.Type.Shape()...)
		}
	}
	// The other kernels, such as those of grouped convolutions, take floats. So dequantise the filters at compile time.
	return p.Rebuild(n, n.Type, append([]*graph.Node{n.Args[0], p.folded(filters)}, n.Args[2:]...))
}

func (p *pass) convolve(images, filters *graph.Node, window graph.PaddedWindow) *graph.Node {
	count, channels, taps := filters.Type.Rows, graph.SizeOf(window.Channels), graph.SizeOf(p.Volume(window.Taps))
	if filters.Type.Cols != p.Product(channels, taps) {
		return nil // a Check before it fails
	}
	x := p.Transposed(p.Reshape(images, images.Type.Rows, channels, graph.SizeOf(p.Volume(window.Sizes))))
	x = p.Unfold(x, p.Number(x.Type.Elem, 0), window)
	tapsFirst := func(cells *graph.Node) *graph.Node {
		return p.Transpose(p.folded(p.Reshape(p.Transposed(p.Reshape(cells, count, channels, taps)), count, cells.Type.Cols)))
	}
	if filters.IsWidening() && filters.Args[0].Type.IsHalf() && x.Type.Elem == tensor.Float32 {
		return p.Transposed(p.MatMul(x, p.widened(tapsFirst(filters.Args[0]))))
	}
	w, ok := p.affine(p.Transpose(filters), tensor.Int8)
	if !ok || !w.isQuantisedPer(eachColumn) {
		return nil
	}
	w.cells = tapsFirst(p.Transpose(w.cells))
	sums, scales := p.multiply(x, w)
	if sums == nil {
		return nil
	}
	for i, scale := range scales {
		if scale != nil {
			scales[i] = p.Transposed(scale)
		}
	}
	return p.scaled(p.Transposed(sums), scales, x.Type.Elem)
}
