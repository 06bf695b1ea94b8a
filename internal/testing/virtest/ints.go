package virtest

import (
	"fmt"
	"math"

	"github.com/opcc/opcc/internal/ir/vir"
)

// intEdges straddles the limits of each back end's immediates.
var intEdges = []int64{
	0, 1, -1, 3, -8, 127, 128, -129, 255, 4095, 4096, -4096, 4097, 0xffff, 0x10000, 0xfff000, 0x123456, -0x1234567,
	math.MaxInt32, math.MinInt32, 1 << 31, math.MaxUint32, 0x123456789abcdef, 0x5555555555555555, math.MaxInt64, math.MinInt64,
}

var intOperations = []func(b *vir.Builder, x, y vir.Int) vir.Int{
	(*vir.Builder).IntAdd, (*vir.Builder).IntSub, (*vir.Builder).IntMul, (*vir.Builder).IntAnd,
	(*vir.Builder).IntMin, (*vir.Builder).IntMax,
}

func (s *suite) intCases() {
	if s.elem != vir.F64 {
		return // the element type makes no difference
	}
	for i, op := range intOperations {
		s.add(fmt.Sprint("int", i), func(w *writer) {
			w.onIntEdges(func(x, y vir.Int) vir.Int { return op(w.Builder, x, y) })
		})
	}
	for cond := range vir.Greater + 1 {
		s.add(fmt.Sprint("branch", int(cond)), func(w *writer) {
			w.onIntEdges(func(x, y vir.Int) vir.Int {
				outcome := w.IntVar(vir.N(0))
				w.IfElse(x.Is(cond, y), func() { w.SetInt(outcome, vir.N(1)) }, func() { w.SetInt(outcome, vir.N(2)) })
				return outcome
			})
		})
	}
	s.add("shifts", func(w *writer) {
		x := w.IntArg(w.arg(0x8123456789abcdef))
		for n := 1; n < 64; n++ {
			w.IntStore(w.output(8), w.IntShl(x, n), 8)
			w.IntStore(w.output(8), w.IntShr(x, n), 8)
		}
	})
	s.add("polls", func(w *writer) {
		for _, cycles := range []vir.Int{vir.N(2), vir.N(4097), vir.N(math.MaxInt32), vir.N(int64(1) << 40), w.unknown(77)} {
			w.Poll(cycles)
			w.IntStore(w.output(8), cycles, 8)
		}
	})
}

// onIntEdges applies f to each pair of edge values, with both in registers, and with either as a constant.
func (w *writer) onIntEdges(f func(x, y vir.Int) vir.Int) {
	first := w.input(8)
	for _, edge := range intEdges {
		w.input(8, uint64(edge))
	}
	bytes := 8 * len(intEdges)
	w.For(vir.N(0), vir.N(bytes), vir.N(8), func(i vir.Int) {
		x := w.IntLoad(w.Offset(first, i), 8)
		for j, edge := range intEdges {
			y := w.IntLoad(w.Offset(first, vir.N(8*j)), 8)
			for _, pair := range [][2]vir.Int{{x, y}, {x, vir.N(edge)}, {vir.N(edge), x}} {
				w.IntStore(w.Offset(w.output(bytes), i), f(pair[0], pair[1]), 8)
			}
		}
	})
}
