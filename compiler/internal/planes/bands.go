package planes

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

const (
	// fewFilters is the most filters that threads do not divide.
	fewFilters = 2 * fused.TileRows
	// largeMultiplications is the work from which threads are worth a separate kernel for what follows a convolution.
	largeMultiplications = 1 << 23
	// bandPixels is the fewest pixels in a band of the result.
	bandPixels = 1 << 10
)

// convBands returns a large convolution with few filters as a batch of equal bands of the result, which threads can
// divide. x has the axes [images, channels, pixels]. It returns nil for any other convolution, and if no size is known
// to divide the result.
func (p *pass) convBands(x, filters *graph.Node, w graph.Window) *graph.Node {
	count, pixels := filters.Type.Rows, graph.SizeOf(p.Volume(w.Out))
	work := p.Product(count, pixels, filters.Type.Cols)
	if x.Type.Rank() > 3 || !work.Known() || work.N < largeMultiplications || count.N > fewFilters {
		return nil
	}
	axis := graph.Depth
	for axis < graph.Width && w.Out[axis] == p.Int(1) {
		axis++
	}
	length := graph.SizeOf(w.Out[axis]).N
	if length < 2 {
		return nil
	}
	linePixels := pixels.N / length
	least := (bandPixels-1)/linePixels + 1
	for lines := least; lines < min(length, least+4*bandPixels); lines++ {
		if length%lines != 0 {
			continue
		}
		step := p.Cell(graph.Mul, w.Stride[axis], p.Int(lines))
		for _, size := range w.Sizes[axis+1:] {
			step = p.Cell(graph.Mul, step, size)
		}
		// The bands of the image overlap. Each is as long as the last, so that all lie within their planes.
		images, bands, plane := x.Type.Shape()[0], graph.Size{N: length / lines}, p.Size(x.Type.Cols)
		band := graph.SizeOf(p.Cell(graph.Sub, plane, p.Cell(graph.Mul, step, p.Int(bands.N-1))))
		view := p.View(x, []graph.Size{images, bands, x.Type.Rows, band}, p.Int(0), []*graph.Node{p.Cells(w.Image), step, plane, p.Int(1)})
		w.Out[axis] = p.Int(lines)
		return p.Reshape(p.Permute(p.ConvPlanes(view, filters, w), 0, 2, 1, 3), images, count, pixels)
	}
	return nil
}
