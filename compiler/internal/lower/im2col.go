package lower

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// TileConvolutions gives each convolution its [fused.Im2colTile]. It runs on the graph, ahead of fusion, because the
// tile's sizes are operands of the kernel.
func TileConvolutions(f *graph.Func) *graph.Func {
	if !f.Body.Contains(func(n *graph.Node) bool { return n.Op.IsConvolution() }) {
		return f
	}
	return graph.Rewrite(f, func(b *graph.Builder, old *graph.Node, args []*graph.Node) *graph.Node {
		if !old.Op.IsConvolution() {
			return nil
		}
		return b.Copy(old, append(args, chooseTile(b, (&graph.Node{Args: args}).Window()).Args()...))
	})
}

// chooseTile makes the tile about as deep and as wide as a block of a product's right side.
func chooseTile(b *graph.Builder, w graph.Window) (t fused.Im2colTile) {
	const side, lineCells = fused.PackedDepth, fused.LineBytes / 4
	one := b.Int(1)
	times := func(x, y *graph.Node) *graph.Node { return b.Cell(graph.Mul, x, y) }
	ceilDiv := func(x, y *graph.Node) *graph.Node {
		return b.Cell(graph.Add, b.Cell(graph.Quotient, b.Cell(graph.Sub, x, one), y), one)
	}
	fitting := func(each *graph.Node) *graph.Node {
		return b.Cell(graph.Max, b.Cell(graph.Quotient, b.Int(side), each), one)
	}
	channels, taps, width := w.Groups.Channels, b.Volume(w.Taps), w.Out[graph.Width]
	t.Channels = ceilDiv(channels, ceilDiv(channels, fitting(taps))) // in equal shares
	t.Lines = b.Cell(graph.Min, fitting(width), w.Out[graph.Height])
	t.Rows = times(t.Channels, taps)
	// A spare cache line lets a store of a whole vector run past the end of a row.
	t.Stride = times(b.Cell(graph.Add, ceilDiv(times(t.Lines, width), b.Int(lineCells)), one), b.Int(lineCells))
	return t
}
