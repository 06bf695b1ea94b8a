package lower

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// convolution writes a convolution, or one of its gradients, as products with the unfolded image: a matrix with a row
// for each pixel of a window, its tap, and a column for each place of the window. That matrix exists only a piece
// at a time.
type convolution struct {
	window
	node    *graph.Node
	patches view
	scratch vir.Int
}

// im2colTile is the part of the unfolded image that is in hand.
type im2colTile struct {
	tap, taps, place, places vir.Int
	channels, lines          vir.Int
	corner                   vir.Int // the offset of its first window in the image
}

func (l *lowerer) convolution(n *graph.Node) convolution {
	scratch := l.group.Scratch[n]
	return convolution{
		window: l.window(n), node: n, scratch: l.regions[scratch.Packing],
		patches: view{base: l.regions[scratch.Patches], stride: l.bytes(l.integer(fused.TileOf(n).Stride)), cellBytes: l.size, padded: true},
	}
}

func (c convolution) eachTile(body func(im2colTile)) {
	tile := fused.TileOf(c.node)
	mostLines, mostChannels, area := c.integer(tile.Lines), c.integer(tile.Channels), c.IntMul(c.rows, c.cols)
	c.For(vir.N(0), c.outHeight, mostLines, func(line vir.Int) {
		c.For(vir.N(0), c.channels, mostChannels, func(channel vir.Int) {
			p := im2colTile{
				lines: c.IntMin(c.IntSub(c.outHeight, line), mostLines), channels: c.IntMin(c.IntSub(c.channels, channel), mostChannels),
				tap: c.IntMul(channel, area), place: c.IntMul(line, c.outWidth),
				corner: c.IntAdd(c.IntMul(channel, c.plane), c.IntMul(line, c.strideY)),
			}
			p.taps, p.places = c.IntMul(p.channels, area), c.IntMul(p.lines, c.outWidth)
			body(p)
		})
	})
}

// eachCell pairs the cells of the piece with the pixels of the image that they stand for.
func (c convolution) eachCell(p im2colTile, image vir.Int, stores bool, body func(cell, pixel vir.Addr, at windowVector)) {
	c.Scope(func() {
		row := c.IntVar(c.patches.base)
		c.walk(p.channels, ints(c.IntAdd(image, p.corner)), ints(c.plane), func(plane []vir.Int) {
			c.eachPixel(c.runCycles(p.places), func(offset vir.Int) {
				c.walk(p.lines, ints(row, c.IntAdd(plane[0], offset)), ints(c.bytes(c.outWidth), c.strideY), func(line []vir.Int) {
					c.eachVectorOfWindows(stores, func(at windowVector) { body(c.At(line[0], at.out), c.At(line[1], at.in), at) })
				})
				c.Advance(row, c.patches.stride)
			})
			c.Poll(c.IntMul(c.IntMul(c.rows, c.cols), c.runCycles(p.places)))
		})
	})
}

func (c convolution) im2col(p im2colTile, image vir.Int) {
	c.eachCell(p, image, false, func(cell, pixel vir.Addr, at windowVector) { c.Store(cell, at.pixels(pixel), vir.AllLanes) })
}

// planes returns one image of the result, or of its gradient, as a matrix with a row for each filter.
func (c convolution) planes(image vir.Int, p im2colTile) view {
	v := view{base: image, stride: c.bytes(c.IntMul(c.outHeight, c.outWidth)), cellBytes: c.size}
	return c.from(v, vir.N(0), p.place)
}

func (c convolution) multiply(p product) {
	p.lowerer, p.scratch, p.allRows = c.lowerer, c.scratch, vir.N(fused.TileRows)
	c.Scope(p.blocks)
}

// conv multiplies the filters by the unfolded image.
func (l *lowerer) conv(n *graph.Node) {
	c, filters := l.convolution(n), n.Args[1]
	l.eachRow([]view{l.rowsOf(n), l.rowsOf(n.Args[0])}, shortRunCycles, func(rows []vir.Int) {
		c.eachTile(func(p im2colTile) {
			c.im2col(p, rows[1])
			c.multiply(product{
				m: l.count(filters.Type.Rows), n: p.places, k: p.taps, adds: p.tap, unpacked: true,
				a: l.from(l.whole(filters), vir.N(0), p.tap), b: c.patches, c: c.planes(rows[0], p),
			})
		})
	})
}

// convGradInput multiplies the transposed filters by the gradient, and folds that back into an image.
func (l *lowerer) convGradInput(n *graph.Node) {
	c, filters := l.convolution(n), n.Args[1]
	l.eachRow([]view{l.rowsOf(n), l.rowsOf(n.Args[0])}, shortRunCycles, func(rows []vir.Int) {
		l.fillRun(rows[0], l.count(n.Type.Cols), l.Const(0))
		c.eachTile(func(p im2colTile) {
			c.multiply(product{
				m: p.taps, n: p.places, k: l.count(filters.Type.Rows), aT: true,
				a: l.from(l.whole(filters), vir.N(0), p.tap), b: c.planes(rows[1], p), c: c.patches,
			})
			c.eachCell(p, rows[0], true, func(cell, pixel vir.Addr, at windowVector) {
				l.Store(pixel, l.Add(at.pixels(pixel), l.Load(cell, vir.AllLanes)), at.live)
			})
		})
	})
}

// convGradFilter adds up the gradient times the transposed, unfolded image.
func (l *lowerer) convGradFilter(n *graph.Node) {
	c := l.convolution(n)
	sum := view{base: l.matrixAccumulator(n).run, stride: l.bytes(l.count(n.Type.Cols)), cellBytes: l.size}
	l.eachRow([]view{l.rowsOf(n.Args[0]), l.rowsOf(n.Args[1])}, shortRunCycles, func(rows []vir.Int) {
		c.eachTile(func(p im2colTile) {
			c.im2col(p, rows[0])
			c.multiply(product{
				m: l.count(n.Type.Rows), n: p.taps, k: p.places, bT: true, adds: vir.N(1),
				a: c.planes(rows[1], p), b: c.patches, c: l.from(sum, vir.N(0), p.tap),
			})
		})
	})
}

// conv1D multiplies h by a matrix whose rows are x, each one cell further on, and so need no memory of their own.
func (l *lowerer) conv1D(n *graph.Node) {
	x, h := n.Args[0], n.Args[1]
	p := product{
		lowerer: l, m: vir.N(1), n: l.rows, k: l.count(h.Type.Rows), allRows: vir.N(fused.TileRows), unpacked: true,
		a: l.whole(h), b: l.from(l.whole(x), l.first, vir.N(0)), c: l.rowsOf(n),
	}
	p.blocks()
}
