package lower

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// depthwise convolves each row with a filter of its own, a vector of positions at a time.
func (l *lowerer) depthwise(n *graph.Node) {
	w, filters := l.window(n), l.rowsOrBroadcast(n.Args[1])
	l.eachRow([]view{l.rowsOf(n), l.rowsOf(n.Args[0]), filters}, shortRunCycles, func(rows []vir.Int) {
		weights := w.weights(rows[2])
		w.eachLineOfImage(rows[:2], func(out vir.Int, in []vir.Int) {
			w.eachVectorOfWindows(false, func(p windowVector) {
				sum, first, next := l.Var(l.Const(0), 1), l.IntAdd(in[0], p.in), weights()
				w.eachPixel(pixelCycles, func(offset vir.Int) { l.Set(sum, l.RelaxedMulAdd(p.pixels(l.At(first, offset)), next(), sum)) })
				l.Store(l.At(out, p.out), sum, p.live)
			})
		})
	})
}

// weights returns a function that starts a pass over a filter. Its result, called on each pixel of eachPixel, gives
// that pixel's weight. A small filter, whose loops are unrolled, stays in registers.
func (w window) weights(filter vir.Int) func() (next func() vir.Vec) {
	long := func(taps vir.Int) bool {
		n, known := taps.Known()
		return !known || n > unrolled
	}
	if slices.ContainsFunc(w.taps[:], long) {
		return func() func() vir.Vec {
			at := w.IntVar(filter)
			return func() vir.Vec {
				defer w.Advance(at, vir.N(w.size))
				return w.Broadcast(w.At(at))
			}
		}
	}
	count, _ := w.volume(w.taps).Known()
	kept := make([]vir.Vec, count)
	for i := range kept {
		kept[i] = w.Broadcast(w.At(filter, vir.N(i*w.size)))
	}
	return func() func() vir.Vec {
		i := -1
		return func() vir.Vec {
			i++
			return kept[i]
		}
	}
}
