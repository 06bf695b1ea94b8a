package nhwc

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Winograd's F(2 x 2, 3 x 3) gives a tile of 2 x 2 results by 16 multiplications for each channel, in place of 36 (Lavin
// and Gray, "Fast Algorithms for Convolutional Neural Networks", 2016). Larger tiles save more, but only in this one
// does each result depend on the pixels of its own window alone, with factors that are exact.

const (
	// The transforms of a tile cost about so many multiplications for each channel and for each filter. They are measured.
	channelCost, filterCost = 200, 120
	// winogradTiles is the fewest tiles that make up for reading filters of 16/9 the size.
	winogradTiles = 32
)

// suitsWinograd reports whether a convolution of one group is faster that way, and about as accurate. It is not if the
// filters have many zeros, which would no longer keep their pixels out of the sums.
func (p *pass) suitsWinograd(filters tensor.Tensor, w graph.PaddedWindow) bool {
	one, three, pixels := p.Int(1), p.Int(3), graph.SizeOf(p.Volume(w.Out))
	count, channels := float64(filters.Rows()), float64(filters.Cols()/9)
	if w.Taps != (graph.Spatial{one, three, three}) || w.Stride != p.Uniform(1) || w.Dilation != p.Uniform(1) || w.Out[graph.Depth] != one ||
		filters.Type() != tensor.Float32 || (36-16)*count*channels < channelCost*channels+filterCost*count || min(count, channels) < 16 || pixels.Known() && pixels.N < 4*winogradTiles {
		return false
	}
	zeros := 0
	for _, x := range filters.Float32s() {
		if !(-0x1p100 < x && x < 0x1p100) {
			return false
		} else if x == 0 {
			zeros++
		}
	}
	return zeros <= len(filters.Float32s())/16
}

// winograd returns a convolution of x. The transforms would turn an infinity into NaN, so it takes the direct form
// instead if any result is not finite.
func (p *pass) winograd(x *graph.Node, filters tensor.Tensor, w graph.PaddedWindow, direct func() *graph.Node) *graph.Node {
	images, count := x.Type.Shape()[0], graph.Size{N: filters.Rows()}
	height, width := graph.SizeOf(w.Out[graph.Height]), graph.SizeOf(w.Out[graph.Width])
	for _, axis := range []int{graph.Height, graph.Width} {
		w.Taps[axis], w.Stride[axis] = p.Int(4), p.Int(2)
		w.Out[axis] = p.Cell(graph.Quotient, p.Cell(graph.Add, w.Out[axis], p.Int(1)), p.Int(2))
	}
	down, across := graph.SizeOf(w.Out[graph.Height]), graph.SizeOf(w.Out[graph.Width])
	transformed := p.ConcatCols(p.onBothAxes(p.Im2row(x, p.Number(tensor.Float32, 0), w), p.transformPixels)...)
	results := p.onBothAxes(p.GroupedMatMul(transformed, p.Const(p.filters.winograd(filters)), 16), p.transformProducts)
	tile := p.ConcatCols(results...)
	total := p.Aggregate(graph.ReduceSum, graph.AllCells, p.Cell(graph.Add, p.Cell(graph.Add, results[0], results[1]), p.Cell(graph.Add, results[2], results[3])))
	isFinite := p.Cell(graph.Equal, p.Cell(graph.Sub, total, total), p.Number(tensor.Float32, 0))

	p.Open()
	two := graph.Size{N: 2}
	y := p.Permute(p.Reshape(tile, p.Product(images, down), across, two, p.Product(two, count)), 0, 2, 1, 3)
	y = p.Reshape(y, images, p.Product(two, down), p.Product(two, across), count)
	y = p.SliceAxes(y, slices.Repeat([]*graph.Node{p.Int(0)}, 4), []graph.Size{images, height, width, count})
	t := graph.Shaped(tensor.Float32, images, p.Product(height, width), count)
	then := p.Close(p.Reshape(y, t.Shape()...))
	p.Open()
	return p.Extract(p.Control(graph.If, []*graph.Node{isFinite}, then, p.Close(direct())), 0, t)
}

// onBothAxes takes 16 equal parts of the columns of x as a 4 x 4 matrix. It applies a transform of four values to each
// column of that, and then to each row.
func (p *pass) onBothAxes(x *graph.Node, transform func(a, b, c, d *graph.Node) []*graph.Node) (result []*graph.Node) {
	width := graph.Size{N: x.Type.Cols.N / 16}
	part := func(i int) *graph.Node { return p.SliceCols(x, p.Int(i*width.N), width) }
	var columns [4][]*graph.Node
	for j := range columns {
		columns[j] = transform(part(j), part(4+j), part(8+j), part(12+j))
	}
	for i := range columns[0] {
		result = append(result, transform(columns[0][i], columns[1][i], columns[2][i], columns[3][i])...)
	}
	return result
}

func (p *pass) transformPixels(a, b, c, d *graph.Node) []*graph.Node {
	return []*graph.Node{p.Cell(graph.Sub, a, c), p.Cell(graph.Add, b, c), p.Cell(graph.Sub, c, b), p.Cell(graph.Sub, b, d)}
}

func (p *pass) transformProducts(a, b, c, d *graph.Node) []*graph.Node {
	return []*graph.Node{p.Cell(graph.Add, a, p.Cell(graph.Add, b, c)), p.Cell(graph.Sub, p.Cell(graph.Sub, b, c), d)}
}
