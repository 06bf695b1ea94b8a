package virtest

import (
	"fmt"

	"github.com/opcc/opcc/internal/ir/vir"
)

// narrowCases access each number of elements that are narrower than a lane, in operands that end there.
func (s *suite) narrowCases() {
	for n := 1; n <= s.target.Lanes(s.elem); n++ {
		for bytes := 1; bytes < s.elem.Size(); bytes *= 2 {
			s.add(fmt.Sprint("ints", n, "x", bytes), func(w *writer) {
				from, known, unknown := w.input(bytes, scrambled(n)...), w.FirstLanes(vir.N(n)), w.FirstLanes(w.unknown(n))
				v := w.LoadInts(from, bytes, true, unknown)
				w.put(v)
				w.put(w.LoadInts(from, bytes, false, known))
				w.StoreInts(w.output(n*bytes), w.BitsMul(v, v), bytes, known)
				w.StoreInts(w.output(n*bytes), v, bytes, unknown)
			})
		}
		if s.has(vir.LoadHalf) {
			s.add(fmt.Sprint("halves", n), func(w *writer) {
				part := w.FirstLanes(w.unknown(n))
				v := w.canonicalNaN(w.LoadHalves(w.input(2, scrambled(n)...), part))
				w.put(v)
				w.StoreHalves(w.output(2*n), w.canonicalNaN(w.Div(v, w.Const(3))), part)
			})
		}
	}
}

// scrambled returns n words whose bytes all differ, about half of them with the sign bit set.
func scrambled(n int) []uint64 {
	words := make([]uint64, n)
	for i := range words {
		words[i] = uint64(i+1) * 0x9e3779b97f4a7c95
	}
	return words
}
