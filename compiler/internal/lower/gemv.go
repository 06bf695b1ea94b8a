package lower

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/vir"
)

// gemv multiplies by a B that turns out to be a column, which would fill one lane of a tile. Several rows of A side
// by side keep more of it on its way from memory than one would.
func (p *product) gemv() {
	a, c := p.a, p.c
	a.base, c.base = p.IntVar(a.base), p.IntVar(c.base)
	take := func(count vir.Int, rows int) {
		p.countDown(count, rows, func() {
			p.gemvRows(a, c, rows)
			p.Advance(a.base, p.times(a.stride, rows))
			p.Advance(c.base, p.times(c.stride, rows))
			p.Poll(vir.N(shortRunCycles))
		})
	}
	take(p.RoundDown(p.m, fused.UnrollRows), fused.UnrollRows)
	take(p.IntAnd(p.m, vir.N(fused.UnrollRows-1)), 1)
}

func (p *product) gemvRows(a, c view, rows int) {
	sums, depth := p.Var(p.Const(0), rows), vir.N(fused.PackedDepth*p.Lanes()) // as many terms a lane as a tile takes
	p.For(vir.N(0), p.k, depth, func(from vir.Int) {
		runs := p.Var(p.Const(0), rows)
		left, right := p.IntAdd(a.base, p.bytes(from)), p.IntAdd(p.b.base, p.bytes(from))
		p.eachVector(p.IntMin(p.IntSub(p.k, from), depth), func(offset vir.Int, part vir.ActiveLanes) {
			column, at := p.Load(p.At(right, offset), part), p.IntAdd(left, offset)
			for i := range rows {
				p.Set(runs.At(i), p.RelaxedMulAdd(p.Load(p.At(at, p.times(a.stride, i)), part), column, runs.At(i)))
			}
		})
		p.Set(sums, p.Add(sums, runs))
	})
	for i := range rows {
		p.StoreFirst(p.At(c.base, p.times(c.stride, i)), p.ReduceLanes(sums.At(i), p.Add))
	}
}
