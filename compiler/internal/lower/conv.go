package lower

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// convolution lowers a convolution, or one of its gradients, to products with the im2col matrix. That has a row for
// each tap (a pixel of the window) and a column for each position of the window, and is built one tile at a time.
type convolution struct {
	window
	node    *graph.Node
	patches view
	scratch vir.Int
}

// im2colTile is the current tile of the im2col matrix.
type im2colTile struct {
	tap, taps, position, positions vir.Int
	channels, lines                vir.Int
	filter, filters                vir.Int // the first filter of its group, and their number
	corner                         vir.Int // the offset of its first window in the image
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
	groups, height := c.node.Window().Groups, c.out[graph.Height]
	maxLines, maxChannels, area := c.integer(tile.Lines), c.integer(tile.Channels), c.volume(c.taps)
	channels, filters := c.integer(groups.Channels), c.integer(groups.Filters)
	c.loop(c.integer(groups.Count), ints(vir.N(0), vir.N(0)), ints(c.IntMul(channels, c.plane), filters), func(group []vir.Int) {
		c.loop(c.out[graph.Depth], ints(group[0], vir.N(0)), ints(c.stride[graph.Depth], height), func(slice []vir.Int) {
			c.For(vir.N(0), height, maxLines, func(line vir.Int) {
				c.For(vir.N(0), channels, maxChannels, func(channel vir.Int) {
					p := im2colTile{
						lines: c.IntMin(c.IntSub(height, line), maxLines), channels: c.IntMin(c.IntSub(channels, channel), maxChannels),
						tap: c.IntMul(channel, area), position: c.IntMul(c.IntAdd(slice[1], line), c.outWidth), filter: group[1], filters: filters,
						corner: c.IntAdd(slice[0], c.IntAdd(c.IntMul(channel, c.plane), c.IntMul(line, c.stride[graph.Height]))),
					}
					p.taps, p.positions = c.IntMul(p.channels, area), c.IntMul(p.lines, c.outWidth)
					body(p)
				})
			})
		})
	})
}

// eachCell pairs the cells of the tile with the pixels of the image that they correspond to.
func (c convolution) eachCell(p im2colTile, image vir.Int, stores bool, body func(cell, pixel vir.Addr, at windowVector)) {
	c.Scope(func() {
		row := c.IntVar(c.patches.base)
		c.unrolledLoop(p.channels, ints(c.IntAdd(image, p.corner)), ints(c.plane), func(plane []vir.Int) {
			c.eachPixel(c.runCycles(p.positions), func(offset vir.Int) {
				c.unrolledLoop(p.lines, ints(row, c.IntAdd(plane[0], offset)), ints(c.bytes(c.outWidth), c.stride[graph.Height]), func(line []vir.Int) {
					c.eachVectorOfWindows(stores, func(at windowVector) { body(c.At(line[0], at.out), c.At(line[1], at.in), at) })
				})
				c.Advance(row, c.patches.stride)
			})
			c.Poll(c.IntMul(c.volume(c.taps), c.runCycles(p.positions)))
		})
	})
}

func (c convolution) im2col(p im2colTile, image vir.Int) {
	c.eachCell(p, image, false, func(cell, pixel vir.Addr, at windowVector) { c.Store(cell, at.pixels(pixel), vir.AllLanes) })
}

// planes returns one image of the result, or of its gradient, as a matrix with a row for each filter of the group.
func (c convolution) planes(image vir.Int, p im2colTile) view {
	v := view{base: image, stride: c.bytes(c.volume(c.out)), cellBytes: c.size}
	return c.from(v, p.filter, p.position)
}

func (c convolution) multiply(p product) {
	p.lowerer, p.scratch, p.allRows = c.lowerer, c.scratch, vir.N(fused.TileRows)
	c.Scope(p.blocks)
}

// conv multiplies the filters by the im2col matrix.
func (l *lowerer) conv(n *graph.Node) {
	c, filters := l.convolution(n), n.Args[1]
	l.eachRow([]view{l.rowsOf(n), l.rowsOf(n.Args[0])}, shortRunCycles, func(rows []vir.Int) {
		c.eachTile(func(p im2colTile) {
			c.im2col(p, rows[1])
			c.multiply(product{
				m: p.filters, n: p.positions, k: p.taps, adds: p.tap, unpacked: true,
				a: l.from(l.whole(filters), p.filter, p.tap), b: c.patches, c: c.planes(rows[0], p),
			})
		})
	})
}

// convPlanes is conv for one image, and the block's rows of the filters.
func (l *lowerer) convPlanes(n *graph.Node) {
	c, image, filters, out := l.convolution(n), l.whole(n.Args[0]), l.whole(n.Args[1]), l.rowsOf(n)
	if n.Args[1].Type.Rows == l.group.Rows {
		filters = l.rowsOf(n.Args[1])
	}
	out.padded = false // a tile may end within a row
	c.eachTile(func(p im2colTile) {
		c.im2col(p, image.base)
		c.multiply(product{
			m: l.rows, n: p.positions, k: p.taps, adds: p.tap, unpacked: true,
			a: l.from(filters, vir.N(0), p.tap), b: c.patches, c: l.from(out, vir.N(0), p.position),
		})
	})
}

// convGradInput multiplies the transposed filters by the gradient, and accumulates that into an image (col2im).
func (l *lowerer) convGradInput(n *graph.Node) {
	c, filters := l.convolution(n), n.Args[1]
	l.eachRow([]view{l.rowsOf(n), l.rowsOf(n.Args[0])}, shortRunCycles, func(rows []vir.Int) {
		l.fillRun(rows[0], l.count(n.Type.Cols), l.Const(0))
		c.eachTile(func(p im2colTile) {
			c.multiply(product{
				m: p.taps, n: p.positions, k: p.filters, aT: true,
				a: l.from(l.whole(filters), p.filter, p.tap), b: c.planes(rows[1], p), c: c.patches,
			})
			c.eachCell(p, rows[0], true, func(cell, pixel vir.Addr, at windowVector) {
				l.Store(pixel, l.Add(at.pixels(pixel), l.Load(cell, vir.AllLanes)), at.live)
			})
		})
	})
}

// convGradFilter accumulates the gradient times the transposed im2col matrix.
func (l *lowerer) convGradFilter(n *graph.Node) {
	c := l.convolution(n)
	sum := view{base: l.matrixAccumulator(n).run, stride: l.bytes(l.count(n.Type.Cols)), cellBytes: l.size}
	l.eachRow([]view{l.rowsOf(n.Args[0]), l.rowsOf(n.Args[1])}, shortRunCycles, func(rows []vir.Int) {
		c.eachTile(func(p im2colTile) {
			c.im2col(p, rows[0])
			c.multiply(product{
				m: p.filters, n: p.taps, k: p.positions, bT: true, adds: vir.N(1),
				a: c.planes(rows[1], p), b: c.patches, c: l.from(sum, p.filter, p.tap),
			})
		})
	})
}

// conv1D multiplies h by a Hankel matrix: a view of x with a row stride of one cell, which needs no memory of its own.
func (l *lowerer) conv1D(n *graph.Node) {
	x, h := n.Args[0], n.Args[1]
	p := product{
		lowerer: l, m: vir.N(1), n: l.rows, k: l.count(h.Type.Rows), allRows: vir.N(fused.TileRows), unpacked: true,
		a: l.whole(h), b: l.from(l.whole(x), l.first, vir.N(0)), c: l.rowsOf(n),
	}
	p.blocks()
}
