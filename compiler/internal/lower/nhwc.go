package lower

import (
	"math/bits"
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// paddedWindow is a [graph.PaddedWindow] in a kernel, at the position of the current row.
type paddedWindow struct {
	*lowerer
	channels                             int
	taps                                 [3]int
	sizes, out, stride, dilation, before spatial
	steps                                spatial // the bytes from a pixel to the next

	node       *graph.Node
	row        vir.Int // a variable: the current one of the block
	image      vir.Int // a variable: the address of the current image
	imageBytes vir.Int
	position   spatial // variables, but for axes that have one position
}

func (l *lowerer) paddedWindow(n *graph.Node) *paddedWindow {
	g := n.PaddedWindow()
	w := &paddedWindow{
		lowerer: l, channels: graph.SizeOf(g.Channels).N, node: n, row: l.IntVar(vir.N(0)),
		sizes: l.spatial(g.Sizes), out: l.spatial(g.Out), stride: l.spatial(g.Stride), dilation: l.spatial(g.Dilation), before: l.spatial(g.Before),
	}
	w.imageBytes = vir.N(w.channels * n.Args[0].Type.Elem.Size())
	index := l.first
	for axis, size := range slices.Backward(w.sizes[:]) {
		w.taps[axis] = graph.SizeOf(g.Taps[axis]).N
		w.steps[axis], w.imageBytes = w.imageBytes, l.IntMul(w.imageBytes, size)
		index, w.position[axis] = l.divide(index, w.out[axis])
	}
	w.image = l.IntVar(l.IntAdd(l.whole(n.Args[0]).base, l.IntMul(index, w.imageBytes)))
	return w
}

// result returns the rows of the result from the current one on.
func (w *paddedWindow) result() view { return w.from(w.rowsOf(w.node), w.row, vir.N(0)) }

// firstTap returns the index of the window's first tap on an axis, which is negative in the padding.
func (w *paddedWindow) firstTap(axis int) vir.Int {
	return w.IntSub(w.IntMul(w.position[axis], w.stride[axis]), w.before[axis])
}

// slack returns how far the last of count windows along an axis may move before it leaves the image. It is negative if a
// tap of any of them lies in the padding.
func (w *paddedWindow) slack(axis, count int) vir.Int {
	reach := w.IntAdd(w.times(w.stride[axis], count-1), w.times(w.dilation[axis], w.taps[axis]-1))
	first := w.firstTap(axis)
	return w.IntMin(first, w.IntSub(w.IntSub(w.IntSub(w.sizes[axis], vir.N(1)), reach), first))
}

// corner returns the address that the window's first tap would have.
func (w *paddedWindow) corner() vir.Int {
	at := w.image
	for axis, step := range w.steps {
		at = w.IntAdd(at, w.IntMul(w.firstTap(axis), step))
	}
	return w.Snapshot(at)
}

// eachPosition goes through the block's rows. The body takes one or more of them, from a line that has so many left in
// the block, and moves on past them.
func (w *paddedWindow) eachPosition(body func(left vir.Int, moveOn func(count int))) {
	rows := w.IntVar(w.rows)
	w.DoWhile(func() vir.Condition {
		left := w.IntVar(w.IntMin(rows, w.IntSub(w.out[graph.Width], w.position[graph.Width])))
		w.SetInt(rows, w.IntSub(rows, left))
		w.DoWhile(func() vir.Condition {
			body(left, func(count int) {
				if w.out[graph.Width] != vir.N(1) {
					w.Advance(w.position[graph.Width], vir.N(count))
				}
				w.Advance(w.row, vir.N(count))
				w.Advance(left, vir.N(-count))
				w.Poll(vir.N(count*w.taps[0]*w.taps[1]*w.taps[2]*(w.channels/w.Lanes()+1) + shortRunCycles))
			})
			return left.Is(vir.Greater, vir.N(0))
		})
		w.carry(graph.Width)
		return rows.Is(vir.Greater, vir.N(0))
	})
}

// carry goes from the end of an axis to the start of the next line, slice or image.
func (w *paddedWindow) carry(axis int) {
	if w.out[axis] != vir.N(1) {
		w.SetInt(w.position[axis], vir.N(0))
	}
	switch outer := axis - 1; {
	case outer < 0:
		w.Advance(w.image, w.imageBytes)
	case w.out[outer] == vir.N(1):
		w.carry(outer)
	default:
		w.Advance(w.position[outer], vir.N(1))
		w.If(w.position[outer].Is(vir.Equal, w.out[outer]), func() { w.carry(outer) })
	}
}

// eachTap runs body for the taps on the axes before end, with the address of each in the image, and in a row that has
// tapBytes for every tap of the window. It leaves out those in the padding, unless there are known to be none.
func (w *paddedWindow) eachTap(axis, end int, inside bool, pixel, tap vir.Int, tapBytes int, body func(pixel, tap vir.Int)) {
	if axis == end {
		body(pixel, tap)
		return
	}
	inner := tapBytes
	for _, taps := range w.taps[axis+1:] {
		inner *= taps
	}
	starts, steps := ints(pixel, tap), ints(w.IntMul(w.dilation[axis], w.steps[axis]), vir.N(inner))
	next := func(at []vir.Int) { w.eachTap(axis+1, end, inside, at[0], at[1], tapBytes, body) }
	if inside || w.taps[axis] == 1 && w.out[axis] == vir.N(1) && w.before[axis] == vir.N(0) {
		w.unrolledLoop(vir.N(w.taps[axis]), starts, steps, next)
		return
	}
	w.loop(vir.N(w.taps[axis]), append(starts, w.firstTap(axis)), append(steps, w.dilation[axis]), func(at []vir.Int) {
		w.If(at[2].Is(vir.GreaterEqual, vir.N(0)), func() { w.If(at[2].Is(vir.Less, w.sizes[axis]), func() { next(at) }) })
	})
}

func (l *lowerer) im2row(n *graph.Node) {
	w := l.paddedWindow(n)
	size, fill := n.Type.Elem.Size(), l.scalar(n.Args[1])
	if size == 1 {
		fill = l.BitsMul(fill, l.Bits(0x0101_0101))
	}
	copyTaps := func(axes int, inside bool, cells int) {
		w.eachTap(0, axes, inside, w.corner(), w.result().base, w.channels*size, func(pixel, tap vir.Int) { l.copyBytes(tap, pixel, cells*size) })
	}
	w.eachPosition(func(_ vir.Int, moveOn func(int)) {
		slack := l.IntMin(l.IntMin(w.slack(graph.Depth, 1), w.slack(graph.Height, 1)), w.slack(graph.Width, 1))
		l.IfElse(slack.Is(vir.GreaterEqual, vir.N(0)), func() {
			if w.dilation[graph.Width] == vir.N(1) { // the taps of a line are one run of cells
				copyTaps(graph.Width, true, w.taps[graph.Width]*w.channels)
			} else {
				copyTaps(len(w.taps), true, w.channels)
			}
		}, func() {
			l.fillBytes(w.result().base, n.Type.Cols.N*size, fill)
			copyTaps(len(w.taps), false, w.channels)
		})
		moveOn(1)
	})
}

// eachVectors runs body for a known number of cells, so many vectors at a time. It gets the offset of the first in bytes,
// and the live lanes of each.
func (l *lowerer) eachVectors(cells, vectors int, body func(offset vir.Int, parts []vir.ActiveLanes)) {
	parts := func(cells int) (live []vir.ActiveLanes) {
		for ; cells > 0; cells -= l.Lanes() {
			live = append(live, l.FirstLanes(vir.N(min(cells, l.Lanes()))))
		}
		return live
	}
	step := vectors * l.Lanes()
	whole := vir.N(cells / step * step * l.size)
	l.For(vir.N(0), whole, vir.N(step*l.size), func(offset vir.Int) { body(offset, parts(step)) })
	if cells%step > 0 {
		body(whole, parts(cells%step))
	}
}

// eachRun covers a known number of bytes with vectors, and what is too little for a lane with single bytes.
func (l *lowerer) eachRun(bytes int, vector func(offset vir.Int, disp int, part vir.ActiveLanes), single func(offset int)) {
	l.eachVectors(bytes/l.size, 4, func(offset vir.Int, parts []vir.ActiveLanes) {
		for i, part := range parts {
			vector(offset, i*l.VectorBytes(), part)
		}
	})
	for i := bytes / l.size * l.size; i < bytes; i++ {
		single(i)
	}
}

func (l *lowerer) copyBytes(to, from vir.Int, bytes int) {
	l.eachRun(bytes, func(offset vir.Int, disp int, part vir.ActiveLanes) {
		l.Store(l.At(to, offset, vir.N(disp)), l.Load(l.At(from, offset, vir.N(disp)), part), part)
	}, func(i int) { l.IntStore(l.At(to, vir.N(i)), l.IntLoad(l.At(from, vir.N(i)), 1), 1) })
}

func (l *lowerer) fillBytes(to vir.Int, bytes int, fill vir.Vec) {
	l.eachRun(bytes, func(offset vir.Int, disp int, part vir.ActiveLanes) {
		l.Store(l.At(to, offset, vir.N(disp)), fill, part)
	},
		func(i int) { l.StoreInts(l.At(to, vir.N(i)), fill, 1, l.FirstLanes(vir.N(1))) })
}

const (
	// jammedWindows is how many windows of a line are reduced together, to share their loads of pixels and of weights.
	jammedWindows = 4
	// maxUnrolledTaps is the widest window for which that is worth the code.
	maxUnrolledTaps = 7
)

// reduceWindows is a depthwise convolution or a pooling. Every window takes its taps in the same order, so a row has the
// same bits whichever others it is taken with.
func (l *lowerer) reduceWindows(n *graph.Node) {
	w := l.paddedWindow(n)
	w.eachPosition(func(left vir.Int, moveOn func(int)) {
		single := func() {
			w.reduce(n, 1)
			moveOn(1)
		}
		if width, known := w.out[graph.Width].Known(); known && width < jammedWindows || w.taps[graph.Width] > maxUnrolledTaps {
			single()
			return
		}
		l.IfElse(l.IntMin(l.IntSub(left, vir.N(jammedWindows)), w.slack(graph.Width, jammedWindows)).Is(vir.GreaterEqual, vir.N(0)), func() {
			w.reduce(n, jammedWindows)
			moveOn(jammedWindows)
		}, single)
	})
}

// reduce computes count rows. If that is more than one, their taps lie within the width of the image.
func (w *paddedWindow) reduce(n *graph.Node, count int) {
	red, weights, rowBytes := w.reducer(n), vir.N(0), w.channels*w.size
	if n.Op == graph.DepthwiseNHWC {
		weights = w.whole(n.Args[1]).base
	}
	axes, taps := len(w.taps), 1 // the axes that are loops, and the taps that are unrolled within them
	if count > 1 {
		axes, taps = graph.Width, w.taps[graph.Width]
	}
	corner, inRegisters, images := w.corner(), w.registerSweepOf(n), w.whole(n.Args[0])
	images.widened = n.Type.Elem
	load := func(from vir.Addr, part vir.ActiveLanes) vir.Vec {
		x := w.loadCells(images, from, part)
		if n.Op == graph.DepthwiseNHWC && !n.Args[graph.DepthwiseZeroArg].IsZero() {
			return w.Sub(x, w.scalar(n.Args[graph.DepthwiseZeroArg]))
		}
		return x
	}
	w.eachVectors(w.channels, min(chains, w.Target().Registers/2)/count, func(offset vir.Int, parts []vir.ActiveLanes) {
		sums := make([]vir.Vec, count)
		for i := range sums {
			sums[i] = w.Var(red.identity(), len(parts))
		}
		w.eachTap(0, axes, false, w.IntAdd(corner, w.offsetIn(images, offset)), w.IntAdd(weights, offset), rowBytes, func(pixel, weights vir.Int) {
			for vector, part := range parts {
				lanes, loaded := vir.N(vector*w.VectorBytes()), map[vir.Int]vir.Vec{}
				for tap := range taps {
					add := func(sum, x vir.Vec) vir.Vec { return red.combine(sum, red.negateIfMax(x)) }
					if n.Op == graph.DepthwiseNHWC {
						weight := w.Load(w.At(weights, vir.N(tap*rowBytes), lanes), part)
						add = func(sum, x vir.Vec) vir.Vec { return w.RelaxedMulAdd(x, weight, sum) }
					}
					for i, sum := range sums {
						along := w.times(w.IntAdd(w.times(w.stride[graph.Width], i), w.times(w.dilation[graph.Width], tap)), w.channels*images.cellBytes)
						if loaded[along] == nil {
							loaded[along] = load(w.At(pixel, along, w.offsetIn(images, lanes)), part)
						}
						w.Set(sum.At(vector), add(sum.At(vector), loaded[along]))
					}
				}
			}
		})
		if inRegisters != nil {
			inRegisters.at(w.row, w.IntShr(offset, bits.TrailingZeros(uint(w.size)))).run(sums, parts)
			return
		}
		result := w.result()
		for i, sum := range sums {
			row := w.IntAdd(w.IntAdd(result.base, offset), w.times(result.stride, i))
			for vector, part := range parts {
				w.Store(w.At(row, vir.N(vector*w.VectorBytes())), red.negateIfMax(sum.At(vector)), result.partIn(part))
			}
		}
	})
}
