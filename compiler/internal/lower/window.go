package lower

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// window is a [graph.Window] in a kernel.
type window struct {
	*lowerer
	channels, strideX, outWidth vir.Int
	taps, out                   spatial
	tapStep, stride             spatial // in bytes
	plane                       vir.Int // in bytes
}

// spatial is a [graph.Spatial] in a kernel.
type spatial [3]vir.Int

func (l *lowerer) spatial(s graph.Spatial) spatial {
	return spatial{l.integer(s[0]), l.integer(s[1]), l.integer(s[2])}
}

func (l *lowerer) volume(s spatial) vir.Int { return l.IntMul(l.IntMul(s[0], s[1]), s[2]) }

// pixelSteps returns the bytes from a pixel to the next along each axis of a plane, and the bytes of the plane.
func (l *lowerer) pixelSteps(sizes spatial) (steps spatial, plane vir.Int) {
	plane = vir.N(l.size)
	for axis, size := range slices.Backward(sizes[:]) {
		steps[axis], plane = plane, l.IntMul(plane, size)
	}
	return steps, plane
}

func (l *lowerer) window(n *graph.Node) window {
	g := n.Window()
	steps, plane := l.pixelSteps(l.spatial(g.Sizes))
	w := window{
		lowerer: l, channels: l.integer(g.Channels), taps: l.spatial(g.Taps), out: l.spatial(g.Out), plane: plane,
		strideX: l.integer(g.Stride[graph.Width]), outWidth: l.integer(g.Out[graph.Width]),
	}
	for axis, step := range steps {
		w.tapStep[axis], w.stride[axis] = l.IntMul(step, l.integer(g.Dilation[axis])), l.IntMul(step, l.integer(g.Stride[axis]))
	}
	return w
}

// unrolled is the greatest constant count that walk unrolls.
const unrolled = 3

// unrolledLoop runs body count times, advancing the addresses by their steps each time. A small constant count is unrolled.
func (l *lowerer) unrolledLoop(count vir.Int, starts, steps []vir.Int, body func(at []vir.Int)) {
	if n, known := count.Known(); known && n <= unrolled {
		at := make([]vir.Int, len(starts))
		for iteration := range n {
			for i := range at {
				at[i] = l.IntAdd(starts[i], l.times(steps[i], iteration))
			}
			body(at)
		}
		return
	}
	l.loop(count, starts, steps, body)
}

// loop is walk without unrolling.
func (l *lowerer) loop(count vir.Int, starts, steps []vir.Int, body func(at []vir.Int)) {
	if count == vir.N(1) {
		body(starts)
		return
	}
	at := make([]vir.Int, len(starts))
	for i := range at {
		at[i] = l.IntVar(starts[i])
	}
	l.countDown(count, 1, func() {
		body(at)
		for i := range at {
			l.Advance(at[i], steps[i])
		}
	})
}

func ints(x ...vir.Int) []vir.Int { return x }

// pixelCycles is the rough cost of one vector of pixels.
var pixelCycles = vir.N(4)

// eachPixel runs body, which costs the given cycles, with the offset of each pixel of a window from its first. It
// polls in the innermost loop that may be long. For a small window, the caller's loop must poll.
func (w window) eachPixel(cycles vir.Int, body func(offset vir.Int)) {
	const smallArea = 9
	cols, colsKnown := w.taps[graph.Width].Known()
	rows, rowsKnown := w.IntMul(w.taps[graph.Depth], w.taps[graph.Height]).Known()
	narrow := colsKnown && cols <= shortRunVectors
	small := narrow && rowsKnown && rows <= smallArea/max(cols, 1)
	along := func(axis int, from []vir.Int, body func([]vir.Int)) {
		w.unrolledLoop(w.taps[axis], from, ints(w.tapStep[axis]), body)
	}
	along(graph.Depth, ints(vir.N(0)), func(slice []vir.Int) {
		along(graph.Height, slice, func(row []vir.Int) {
			along(graph.Width, row, func(at []vir.Int) {
				if body(at[0]); !narrow {
					w.Poll(cycles)
				}
			})
			if narrow && !small {
				w.Poll(w.times(cycles, cols))
			}
		})
	})
}

// runCycles is the cost of a run of cells that its own polls may miss: all of a short one, and the start of any.
func (l *lowerer) runCycles(cells vir.Int) vir.Int {
	return l.IntAdd(l.IntMin(cells, vir.N(256)), vir.N(shortRunCycles))
}

// windowVector is neighbouring positions of a window along a line, one per lane.
type windowVector struct {
	out, in vir.Int // the offsets of the first in a line of the result, and in one of the image
	live    vir.ActiveLanes
	pixels  func(vir.Addr) vir.Vec // loads the same pixel of each window
}

// eachVectorOfWindows goes along a line of the result. If body stores pixels, it gets more than one position at a time
// only when the stride is 1.
func (w window) eachVectorOfWindows(stores bool, body func(windowVector)) {
	adjacent := func() {
		w.eachVector(w.outWidth, func(offset vir.Int, live vir.ActiveLanes) {
			body(windowVector{offset, offset, live, func(at vir.Addr) vir.Vec { return w.loadPart(at, live) }})
		})
	}
	alternate := func() {
		w.eachVector(w.outWidth, func(offset vir.Int, live vir.ActiveLanes) {
			body(windowVector{offset, w.times(offset, 2), live, func(at vir.Addr) vir.Vec { return w.loadAlternate(at, live) }})
		})
	}
	singly := func() {
		w.For(vir.N(0), w.bytes(w.outWidth), vir.N(w.size), func(offset vir.Int) {
			body(windowVector{offset, w.IntMul(offset, w.strideX), w.FirstLanes(vir.N(1)), w.Broadcast})
			w.Poll(vir.N(shortRunCycles))
		})
	}
	w.IfElse(w.strideX.Is(vir.Equal, vir.N(1)), adjacent, func() {
		if stores || w.Lanes() == 1 {
			singly()
		} else {
			w.IfElse(w.strideX.Is(vir.Equal, vir.N(2)), alternate, singly)
		}
	})
}

// loadAlternate loads every other cell, and touches nothing after the last.
func (l *lowerer) loadAlternate(from vir.Addr, live vir.ActiveLanes) vir.Vec {
	lanes, count := vir.N(l.Lanes()), live.Count
	if live.IsAll() {
		count = lanes
	}
	span := l.IntSub(l.times(count, 2), vir.N(1))
	// If one vector holds them all, the second is the last cell again.
	skip := l.IntMin(l.IntSub(span, vir.N(1)), lanes)
	first := l.Load(from, l.FirstLanes(l.IntMin(span, lanes)))
	return l.EvenLanes(first, l.Load(l.Offset(from, l.bytes(skip)), l.FirstLanes(l.IntSub(span, skip))))
}

// eachLine runs body for each line of the result of each plane of each image in the block. It gets that line of
// the first matrix, and the line of the others where those windows start.
func (w window) eachLine(views []view, prepare func(rows []vir.Int), body func(out vir.Int, in []vir.Int)) {
	w.eachRow(views, shortRunCycles, func(rows []vir.Int) {
		prepare(rows)
		w.eachLineOfImage(rows, body)
	})
}

// eachLineOfImage is eachLine for one row of each matrix.
func (w window) eachLineOfImage(rows []vir.Int, body func(out vir.Int, in []vir.Int)) {
	outSteps, outPlane := w.pixelSteps(w.out)
	steps := func(out, in vir.Int) []vir.Int { return append(ints(out), slices.Repeat(ints(in), len(rows)-1)...) }
	w.unrolledLoop(w.channels, rows, steps(outPlane, w.plane), func(plane []vir.Int) {
		w.loop(w.out[graph.Depth], plane, steps(outSteps[graph.Depth], w.stride[graph.Depth]), func(slice []vir.Int) {
			w.unrolledLoop(w.out[graph.Height], slice, steps(outSteps[graph.Height], w.stride[graph.Height]), func(at []vir.Int) {
				body(at[0], at[1:])
				w.Poll(w.IntMul(w.volume(w.taps), w.runCycles(w.outWidth)))
			})
		})
	})
}

func (l *lowerer) pool(n *graph.Node) {
	w, red := l.window(n), l.reducer(n)
	w.eachLine([]view{l.rowsOf(n), l.rowsOf(n.Args[0])}, func([]vir.Int) {}, func(out vir.Int, in []vir.Int) {
		w.eachVectorOfWindows(false, func(p windowVector) {
			combined, first := l.Var(red.identity(), 1), l.IntAdd(in[0], p.in)
			w.eachPixel(pixelCycles, func(offset vir.Int) {
				l.Set(combined, red.combine(combined, red.negateIfMax(p.pixels(l.At(first, offset)))))
			})
			l.Store(l.At(out, p.out), red.negateIfMax(combined), p.live)
		})
	})
}

func (l *lowerer) poolGrad(n *graph.Node) {
	w, views := l.window(n), []view{l.rowsOf(n.Args[0]), l.rowsOf(n)}
	if n.Reducer == graph.ReduceMax {
		views = append(views, l.rowsOf(n.Args[1]))
	}
	zero := func(rows []vir.Int) { l.fillRun(rows[1], l.count(n.Type.Cols), l.Const(0)) }
	w.eachLine(views, zero, func(out vir.Int, in []vir.Int) {
		w.eachVectorOfWindows(true, func(p windowVector) {
			gradient, to := l.loadPart(l.At(out, p.out), p.live), l.IntAdd(in[0], p.in)
			share := func(vir.Int) vir.Vec { return gradient }
			if n.Reducer == graph.ReduceMax {
				share = w.toArgmax(gradient, l.IntAdd(in[1], p.in), p)
			}
			w.eachPixel(pixelCycles, func(offset vir.Int) {
				l.Store(l.At(to, offset), l.Add(p.pixels(l.At(to, offset)), share(offset)), p.live)
			})
		})
	})
}

// toArgmax returns a function that, called on each pixel of the windows in iteration, gives the gradient to the first
// maximal pixel and 0 to the others.
func (w window) toArgmax(gradient vir.Vec, image vir.Int, p windowVector) func(offset vir.Int) vir.Vec {
	lowest := w.Const(math.Inf(-1))
	best := w.Var(lowest, 1)
	w.eachPixel(pixelCycles, func(offset vir.Int) {
		pixel := p.pixels(w.At(image, offset))
		w.Set(best, w.Select(w.Compare(best, vir.Less, pixel), pixel, best))
	})
	left := w.Var(w.Select(w.Compare(lowest, vir.Less, best), gradient, w.Const(0)), 1)
	return func(offset vir.Int) vir.Vec {
		wins := w.Compare(p.pixels(w.At(image, offset)), vir.Equal, best)
		share := w.Select(wins, left, w.Const(0))
		w.Set(left, w.Select(wins, w.Const(0), left))
		return share
	}
}

// padOrCrop adds a margin to each image, or takes it off.
func (l *lowerer) padOrCrop(n *graph.Node) {
	f := n.Padding()
	sizes, before, padded := l.spatial(f.Sizes), l.spatial(f.Before), spatial{}
	for axis, size := range sizes {
		padded[axis] = l.IntAdd(size, l.IntAdd(before[axis], l.integer(f.After[axis])))
	}
	innerSteps, innerPlane := l.pixelSteps(sizes)
	outerSteps, outerPlane := l.pixelSteps(padded)
	steps := func(axis int) []vir.Int { return ints(innerSteps[axis], outerSteps[axis]) }
	inner, outer, from := l.rowsOf(n), l.rowsOf(n.Args[0]), 1
	if n.Op == graph.Pad {
		inner, outer, from = outer, inner, 0
	}
	l.eachRow([]view{inner, outer}, shortRunCycles, func(rows []vir.Int) {
		if n.Op == graph.Pad {
			l.fillRun(rows[1], l.count(n.Type.Cols), l.scalar(n.Args[1]))
		}
		corner := rows[1]
		for axis, step := range outerSteps {
			corner = l.IntAdd(corner, l.IntMul(before[axis], step))
		}
		l.unrolledLoop(l.integer(f.Channels), ints(rows[0], corner), ints(innerPlane, outerPlane), func(plane []vir.Int) {
			l.loop(sizes[graph.Depth], plane, steps(graph.Depth), func(slice []vir.Int) {
				l.unrolledLoop(sizes[graph.Height], slice, steps(graph.Height), func(at []vir.Int) {
					l.copyRun(at[1-from], at[from], sizes[graph.Width])
					l.Poll(vir.N(shortRunCycles))
				})
			})
			l.Poll(vir.N(1)) // the image may have no lines
		})
	})
}
