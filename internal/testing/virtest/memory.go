package virtest

import (
	"fmt"
	"math"

	"github.com/opcc/opcc/internal/ir/vir"
)

func (s *suite) memoryCases() {
	for n := 1; n <= s.target.Lanes(s.elem); n++ {
		s.add(fmt.Sprint("first", n), func(w *writer) { w.partial(n, vir.N(n)) })
		s.add(fmt.Sprint("count", n), func(w *writer) { w.partial(n, w.unknown(n)) })
		if s.has(vir.LoadWiden) {
			s.add(fmt.Sprint("convert", n), func(w *writer) {
				part := w.FirstLanes(w.unknown(n))
				v := w.LoadWiden(w.input(4, counting(vir.F32, n)...), part)
				w.StoreNarrow(w.output(4*n), w.Div(v, w.Const(3)), part)
				w.OutputBytes += w.OutputBytes % 8
			})
		}
	}
	for _, disp := range []int{
		0, 4, -4, 16, 60, 64, -128, 252, 256, -256, -260, 1008, 1024, -1024, -1040, 4096, 8128, 8192, 16380, 32760,
		65520, 65536, 0x123454, -0x123454, 1 << 24, math.MaxInt32 - 4095, math.MinInt32,
	} {
		s.add(fmt.Sprint("at", disp), func(w *writer) { w.displaced(disp) })
	}
	if s.has(vir.StoreNonTemporal) {
		s.add("stream", func(w *writer) { // an output of whole vectors is aligned against either guard
			w.StoreNonTemporal(w.output(w.VectorBytes()), w.Load(w.input(s.elem.Size(), counting(s.elem, w.Lanes())...), vir.AllLanes))
		})
	}
	s.add("runs", (*writer).runs)
	s.add("private", func(w *writer) {
		x := w.Load(w.input(s.elem.Size(), counting(s.elem, w.Lanes())...), vir.AllLanes)
		near, far := w.Reserve(vir.BlockAlign), w.Offset(w.Reserve(1<<17), w.unknown(70000))
		w.Store(near, x, vir.AllLanes)
		w.Store(far, w.Neg(x), vir.AllLanes)
		last := w.Reserve(vir.BlockAlign)
		w.Store(last, w.Add(x, x), vir.AllLanes)
		w.Poll(vir.N(2)) // with x live, so that it is saved at a large offset
		w.put(append(x, w.Load(near, vir.AllLanes)[0], w.Load(far, vir.AllLanes)[0], w.Broadcast(last)[0]))
	})
}

// partial reads and writes the first n lanes of operands that end there.
func (w *writer) partial(n int, count vir.Int) {
	part, size := w.FirstLanes(count), w.Elem().Size()
	v := w.Load(w.input(size, counting(w.Elem(), n)...), part)
	w.Store(w.output(w.VectorBytes()), w.Const(-1), part)
	w.put(v)
	if !part.IsAll() {
		w.put(w.Select(part.Mask, v, w.Const(9)))
	}
	w.Store(w.output(n*size), w.Neg(v), part)
}

// displaced makes each kind of access at a displacement, with and without an index, from a base that makes up for it.
func (w *writer) displaced(disp int) {
	size, bytes := w.Elem().Size(), max(8, w.VectorBytes())
	w.input(size, counting(w.Elem(), bytes/size)...)
	most := max(1, w.Lanes()-1)
	parts := []vir.ActiveLanes{vir.AllLanes, w.FirstLanes(vir.N(most)), w.FirstLanes(w.unknown(most))}
	for _, index := range []vir.Int{vir.N(0), w.unknown(-24)} {
		at := func(base vir.Int, offset int) vir.Addr {
			return w.At(w.IntSub(w.IntAdd(base, vir.N(int64(offset)-int64(disp))), index), index, vir.N(disp))
		}
		from := at(w.in, 0)
		to := func() vir.Addr { return at(w.out, int(w.output(bytes).Disp)) }
		w.Prefetch(w.At(vir.N(8), index, vir.N(disp)))
		w.PrefetchFar(w.At(vir.N(8), index, vir.N(disp)))
		for _, part := range parts {
			w.Store(to(), w.Load(from, part), part)
		}
		w.put(w.Mul(w.Const(3), w.Load(from, vir.AllLanes)))
		w.put(w.Sub(w.Const(3), w.Broadcast(from)))
		w.StoreFirst(to(), w.Broadcast(from))
		w.IntStore(to(), w.IntLoad(from, 4), 8)
		w.IntStore(to(), w.IntLoad(from, 8), 4)
		for bytes := 1; bytes < size; bytes *= 2 {
			w.IntStore(to(), w.IntLoad(from, bytes), bytes)
			w.StoreInts(to(), w.LoadInts(from, bytes, bytes == 1, vir.AllLanes), bytes, vir.AllLanes)
		}
		if w.HasHalves() {
			w.StoreHalves(to(), w.LoadHalves(from, vir.AllLanes), vir.AllLanes)
		}
		if w.Elem() == vir.F64 {
			w.StoreNarrow(to(), w.LoadWiden(from, vir.AllLanes), vir.AllLanes)
		}
	}
}

// runs walks pointers through neighbouring vectors, which invites a back end to pair accesses and fold increments.
func (w *writer) runs() {
	const rounds = 3
	step := w.VectorBytes()
	for _, order := range [][]int{{0}, {0, 1}, {1, 0}, {0, 1, 2}, {3, 1, 2, 0}, {0, 0, 1, 1}, {0, 1, 2, 3, 4, 5}} {
		stride := len(order) * step
		from := w.IntVar(w.IntAdd(w.in, vir.N(len(w.Input))))
		w.input(w.Elem().Size(), counting(w.Elem(), rounds*len(order)*w.Lanes())...)
		to := w.IntVar(w.IntAdd(w.out, vir.N(int(w.output(rounds*stride).Disp))))
		w.For(vir.N(0), vir.N(rounds), vir.N(1), func(vir.Int) {
			var v vir.Vec
			for _, i := range order {
				v = append(v, w.Load(w.At(from, vir.N(i*step)), vir.AllLanes)...)
			}
			w.Advance(from, vir.N(stride))
			for j, i := range order {
				w.Store(w.At(to, vir.N(i*step)), v.At(j), vir.AllLanes)
			}
			for _, i := range order { // each load must see the store before it
				sum := w.Add(w.Load(w.At(to, vir.N(i*step)), vir.AllLanes), w.Load(w.At(to), vir.AllLanes))
				w.Store(w.At(to, vir.N((i+1)%len(order)*step)), sum, vir.AllLanes)
			}
			w.Advance(to, vir.N(stride))
		})
		w.IntStore(w.output(8), w.IntSub(from, w.in), 8)
	}
}
