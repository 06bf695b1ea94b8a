package lower

import (
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/vir"
)

// lookahead prefetches the next block of a constant B while the tiles work on this one. A model's weights come from main
// memory, and the first rows of A would otherwise wait for all of each block. Every row takes an equal share of each
// panel, so the memory is kept busy evenly.
type lookahead struct {
	*product
	rate     vir.Int // the bytes to prefetch for each row and step, in fixed point
	distance vir.Int // the bytes from this block to the next
}

const rateBits = 8 // after the point

// newLookahead returns nil if B is no constant, or is small enough to stay in cache.
func (p *product) newLookahead() *lookahead {
	cached := scalar.Choose(p.group.InLoop, 2*fused.PackedBytes, constantBlockBytes)
	if bytes, _ := p.packedBytes().Known(); !p.constant || bytes <= cached && !p.stacked || p.Lanes() == 1 {
		return nil
	}
	rows := p.IntMax(p.m, vir.N(1))
	rate, _ := p.divide(p.IntAdd(rows, vir.N(p.stepBytes()*p.panelCells()<<rateBits-1)), rows)
	return &lookahead{product: p, rate: rate}
}

// from returns the lookahead for a block that starts at a row of B, of which the kernel takes the columns up to end.
func (a *lookahead) from(b panels, row, end vir.Int) *lookahead {
	if a == nil {
		return nil
	}
	across := a.IntMul(a.times(a.RoundUp(b.cols, a.panelCells()), a.stepBytes()), a.k)
	if !a.stacked {
		across = a.pick(a.IntAdd(b.first, b.cols).Is(vir.Less, end), across, vir.N(0))
	}
	distance := a.pick(a.IntAdd(row, b.depth).Is(vir.Less, a.k), a.IntMul(b.depth, b.step), a.IntSub(across, a.IntMul(row, b.step)))
	return &lookahead{a.product, a.rate, distance}
}

// startLookahead returns what each iteration of the tile's loop, of so many steps, does for the next block.
func (t *tile) startLookahead(steps int) func() {
	a := t.b.lookahead
	switch {
	case a == nil:
		return func() {}
	case t.rows == 1:
		return t.prefetchNextTile(steps)
	}
	share := t.IntMin(t.IntShr(t.IntMul(t.IntMul(t.a.first, a.rate), t.b.depth), rateBits), t.IntMul(t.b.depth, t.b.step))
	at := t.IntVar(t.IntAdd(t.IntAdd(t.pb, a.distance), share))
	stride := t.IntMin(t.IntShr(t.IntAdd(t.times(a.rate, t.rows*steps), vir.N(1<<rateBits-1)), rateBits), vir.N(fused.LineBytes))
	return func() {
		for panel := range t.panels() {
			t.PrefetchFar(t.At(at, t.times(t.b.next, panel)))
		}
		t.Advance(at, stride)
	}
}

// panels returns how many panels the tile reads.
func (t *tile) panels() int {
	return (t.vectors*t.VectorBytes() + fused.LineBytes - 1) / fused.LineBytes
}

// prefetchNextTile is startLookahead for a tile of one row, which is bound by memory bandwidth. The hardware
// prefetcher would have to detect a new stream in each panel.
func (t *tile) prefetchNextTile(steps int) func() {
	width := vir.N(t.panels() * t.panelCells())
	isLast := t.IntAdd(t.col, width).Is(vir.GreaterEqual, t.b.cols)
	distance := t.pick(isLast, t.IntSub(t.b.lookahead.distance, t.columnOffset(t.b, t.bytes(t.col))), t.times(t.b.next, t.panels()))
	return func() {
		at := t.IntAdd(t.pb, distance)
		for line := 0; line < steps*t.stepBytes()*t.panelCells(); line += fused.LineBytes {
			for panel := range t.panels() {
				t.PrefetchFar(t.At(at, t.times(t.b.next, panel), vir.N(line)))
			}
		}
	}
}
