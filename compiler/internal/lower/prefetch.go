package lower

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// The processor's own prefetcher serves a plain pass over memory best. These hints are for where its streams are
// broken: by the ends of rows, by the stages of a block, and by a product's tiles.

// rowPrefetchDistance is how far ahead a kernel of one sweep asks for its rows, in bytes.
const rowPrefetchDistance = 2048

// sweepsOf counts a kernel's sweeps along rows. It returns 0 if other loops read rows too, and ask for them.
func sweepsOf(g *fused.Group) (sweeps int) {
	for _, stage := range g.Stages {
		if stage.Kind == fused.RowSweep {
			sweeps++
		} else if !stage.IsRowPerLane() {
			return 0
		}
	}
	return sweeps
}

// prefetch asks for a later line of each operand, for each line that the spots cover. What comes from main memory
// stops at the second-level cache: on a Zen 4, asking for it in the first is slower than not asking at all.
func (p *pass) prefetch(positions []position) {
	if !p.prefetches() || len(positions)*p.VectorBytes() < fused.LineBytes {
		return
	}
	prefetchWith := func(hint func(vir.Addr)) {
		for _, cur := range p.cursors {
			for _, at := range positions {
				if cur.walksOperand() && at.vector*p.VectorBytes()%fused.LineBytes == 0 {
					hint(p.Offset(p.address(cur, at), p.prefetchDistance(cur)))
				}
			}
		}
	}
	near, far := func() { prefetchWith(p.Prefetch) }, func() { prefetchWith(p.PrefetchFar) }
	uncached := p.word(rt.FarWord).Is(vir.NotEqual, vir.N(0))
	if p.sweeps == 1 || p.unrolling.interleaved || p.leavesMemoryIdle() { // for other sweeps, hints within the caches only cost time
		p.IfElse(uncached.Not(), near, far)
	} else {
		p.IfUnlikely(uncached, far)
	}
}

// prefetches reports whether the pass gives hints at all. A kernel's only sweep gives none for rows taken side by side.
func (p *pass) prefetches() bool {
	if p.stage.Kind != fused.RowSweep || p.Lanes() == 1 || !slices.ContainsFunc(p.cursors, (*cursor).walksOperand) {
		return false
	}
	return p.sweeps > 1 || p.sweeps == 1 && p.rows == 1
}

// prefetchDistance returns how many bytes ahead a stream is asked for. Each of several sweeps asks for the next block, so that
// main memory is never idle.
func (p *pass) prefetchDistance(cur *cursor) vir.Int {
	if p.sweeps == 1 {
		return vir.N(rowPrefetchDistance)
	}
	return p.IntMul(cur.stride, p.word(rt.BlockWord))
}

// leavesMemoryIdle reports whether the sweep lies between others, and only reads again what they have brought.
func (s *sweep) leavesMemoryIdle() bool {
	stages := s.group.Stages
	return s.stage != stages[0] && s.stage != stages[len(stages)-1] && len(s.stage.Stores) == 0
}

// walksOperand reports whether the stream goes on through an operand from block to block.
func (cur *cursor) walksOperand() bool { return !cur.padded && !cur.fixed && cur.stride != vir.N(0) }

// prefetch asks for a tile of C, and for the tile's share of the next rows of A.
func (t *tile) prefetch(col vir.Int, c view) {
	rows := func(v view, lines int) {
		w := strider{t.lowerer, t.IntVar(v.base), v.stride, 0}
		for range t.rows {
			for line := range lines {
				t.Prefetch(w.at(vir.N(line * fused.LineBytes)))
			}
			w.next()
		}
	}
	if t.rows == 1 || t.Lanes() == 1 {
		return
	}
	lines := (t.vectors*t.VectorBytes() + fused.LineBytes - 1) / fused.LineBytes
	if !c.padded {
		rows(c, lines)
	}
	if !t.aT && !t.product.a.padded {
		ratio := fused.PackedDepth * fused.PackedDepth * t.size / fused.PackedBytes // of a piece's depth to its columns
		rows(view{base: t.IntAdd(t.IntAdd(t.a.base, t.a.next), t.times(col, t.size*ratio)), stride: t.a.row}, lines*ratio)
	}
}

// readsLongRowsOfB reports whether the tile may be going along the rows of a large B, where it lies.
func (t *tile) readsLongRowsOfB() bool {
	fits, known := t.fits().Known()
	return t.rows == 1 && t.vectors == chains && t.b.ragged && !t.unpacked && (!known || !fits)
}
