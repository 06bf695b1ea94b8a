package lower

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// The hardware prefetcher serves a sequential pass over memory best. Software prefetches are for where the sequence is
// broken: at the ends of rows, between the stages of a block, and by a product's tiles.

// rowPrefetchDistance is the prefetch distance of a kernel with one sweep, in bytes.
const rowPrefetchDistance = 2048

// countRowSweeps counts a kernel's row sweeps. It returns 0 if other kinds of loop also read rows, since those do the
// prefetching.
func countRowSweeps(g *fused.Group) (sweeps int) {
	for _, stage := range g.Stages {
		if stage.Kind == fused.RowSweep {
			sweeps++
		} else if !stage.IsRowPerLane() {
			return 0
		}
	}
	return sweeps
}

// prefetch prefetches a later line of each operand, for each line that the positions cover. Data from main memory is
// fetched into L2 only: on a Zen 4, prefetching it into L1 is slower than no prefetch at all.
func (p *pass) prefetch(positions []position) {
	if p.multiStream && p.Lanes() > 1 {
		p.prefetchNarrow(positions)
	}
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
	uncached := p.word(rt.PrefetchWord).Is(vir.NotEqual, vir.N(0))
	if p.sweeps == 1 || p.unrolling.interleaved || p.leavesMemoryIdle() { // other sweeps only lose by prefetching cached data
		p.IfElse(uncached.Not(), near, far)
	} else {
		p.IfUnlikely(uncached, far)
	}
}

// prefetchNarrow prefetches the streams of cells that are narrower than the lanes. Widening them takes so many
// instructions for each cache line that out-of-order execution keeps too few loads in flight.
func (p *pass) prefetchNarrow(positions []position) {
	for _, cur := range p.cursors {
		for _, at := range positions {
			if cur.walksOperand() && p.isPacked(cur.view) && at.live.IsAll() {
				p.PrefetchFar(p.Offset(p.address(cur, at), vir.N(rowPrefetchDistance)))
			}
		}
	}
}

// prefetches reports whether the pass prefetches at all. A kernel's only sweep does not when it jams several rows.
func (p *pass) prefetches() bool {
	if p.stage.Kind != fused.RowSweep || p.Lanes() == 1 || !slices.ContainsFunc(p.cursors, (*cursor).walksOperand) {
		return false
	}
	return p.sweeps > 1 || p.sweeps == 1 && p.rows == 1
}

// prefetchDistance returns a cursor's prefetch distance in bytes. In a kernel with several sweeps each prefetches the
// next block, so that main memory is never idle.
func (p *pass) prefetchDistance(cur *cursor) vir.Int {
	if p.sweeps == 1 {
		return vir.N(rowPrefetchDistance)
	}
	return p.IntMul(cur.stride, p.word(rt.BlockRowsWord))
}

// leavesMemoryIdle reports whether the sweep lies between others, and only rereads what they have brought into cache.
func (s *sweep) leavesMemoryIdle() bool {
	stages := s.group.Stages
	return s.stage != stages[0] && s.stage != stages[len(stages)-1] && len(s.stage.Stores) == 0
}

// walksOperand reports whether the cursor advances through an operand from block to block.
func (cur *cursor) walksOperand() bool { return !cur.padded && !cur.fixed && cur.stride != vir.N(0) }

// prefetch prefetches a tile of C, or of the matrices that take its place, and the tile's share of the next rows of A.
func (t *tile) prefetch(c view) {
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
	linesOf := func(cellBytes int) int {
		return (t.vectors*t.Lanes()*cellBytes + fused.LineBytes - 1) / fused.LineBytes
	}
	lines := linesOf(t.size)
	if t.inRegisters != nil {
		sweep := t.inRegisters.at(t.a.first, t.IntAdd(t.b.first, t.col))
		for _, n := range sweep.matrices {
			if v := sweep.views[n]; !v.padded && n.Type.Rows == t.group.Rows && n.Type.Cols != graph.One {
				rows(v, linesOf(v.cellBytes))
			}
		}
	} else if !c.padded {
		rows(c, lines)
	}
	if !t.aT && !t.product.a.padded && !t.a.copied {
		ratio := fused.PackedDepth * fused.PackedDepth * t.size / fused.PackedBytes // of a block's depth to its columns
		rows(view{base: t.IntAdd(t.IntAdd(t.a.base, t.a.next), t.times(t.col, t.size*ratio)), stride: t.a.row}, lines*ratio)
	}
}

// prefetchAlongB prefetches what the tile after next reads of a long row of B. More lines can be on their way to the
// second-level cache than to the first, which pays for a B that comes from main memory.
func (t *tile) prefetchAlongB(row strider) {
	if !t.readsLongRowsOfB() {
		return
	}
	lines := func(prefetch func(vir.Addr)) func() {
		return func() {
			width := t.vectors * t.VectorBytes()
			for line := 0; line*fused.LineBytes < width; line++ {
				prefetch(t.Offset(row.at(t.times(t.b.next, line)), vir.N(2*width)))
			}
		}
	}
	t.IfElse(t.packedBytes().Is(vir.GreaterEqual, vir.N(rt.UncachedBytes)), lines(t.PrefetchFar), lines(t.Prefetch))
}

// readsLongRowsOfB reports whether the tile may be reading along the rows of a large, unpacked B.
func (t *tile) readsLongRowsOfB() bool {
	fits, known := t.fits().Known()
	return t.rows == 1 && t.vectors == chains && t.b.ragged && !t.unpacked && (!known || !fits)
}
