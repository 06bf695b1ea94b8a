package lower

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/vir"
)

// gemv handles a B that is a single column at run time, which would fill only one lane of a tile. It processes several
// rows of A together to keep more loads in flight.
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
	sums, depth := p.Var(p.Const(0), rows), vir.N(fused.PackedDepth*p.Lanes()) // each lane sums as many terms as in a tile
	p.For(vir.N(0), p.k, depth, func(from vir.Int) {
		runs := p.Var(p.Const(0), rows)
		left, right := p.IntAdd(a.base, p.bytes(from)), p.IntAdd(p.b.base, p.bytes(from))
		p.eachVector(p.IntMin(p.IntSub(p.k, from), depth), func(offset vir.Int, part vir.ActiveLanes) {
			column, at := p.Load(p.At(right, offset), part), p.IntAdd(left, offset)
			for i := range rows {
				p.Set(runs.At(i), p.mulAdd(p.Load(p.At(at, p.times(a.stride, i)), part), column, runs.At(i)))
			}
		})
		p.Set(sums, p.add(sums, runs))
	})
	if c.stride == vir.N(p.size) && rows <= p.Lanes() {
		p.Store(p.At(c.base), p.TransposeReduce(func(i int) vir.Vec { return sums.At(i % rows) }, p.add), p.FirstLanes(vir.N(rows)))
		return
	}
	for i := range rows {
		p.StoreFirst(p.At(c.base, p.times(c.stride, i)), p.ReduceLanes(sums.At(i), p.add))
	}
}

// rowTimesTranspose handles an A of one row and a B that is stored transposed, as when one query meets a cache of keys.
// That is the product of B's rows with a column, and needs no packing.
func (p *product) rowTimesTranspose() {
	wanted := p.columnsIn(p.n)
	p.Scope(func() {
		swapped := *p
		swapped.m, swapped.a, swapped.b = wanted.count, p.from(p.b, wanted.first, vir.N(0)), p.a
		swapped.c = view{base: p.from(p.c, vir.N(0), wanted.first).base, stride: vir.N(p.size)}
		swapped.gemv()
	})
	p.finishBlock(vir.N(0), p.m, wanted)
}
