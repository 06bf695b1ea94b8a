package lower

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/vir"
)

// chains is how many independent sums keep the multiply-add units busy.
const chains = 8

// tile is a block of C that is summed in registers.
type tile struct {
	*product
	rows, vectors int
	a             strips
	b             panels
	// last is how many lanes of the last vector are live, or more than a vector has.
	last vir.Int
	col  vir.Int // of the block of B

	pa, pb vir.Int     // variables
	sums   [][]vir.Vec // by split of the inner dimension, then by row
}

// tiles goes along the columns of a block of B with tiles of the given height. It may skip the first few.
func (p *product) tiles(height int, a strips, b panels, c view, skipped vir.Int) {
	widths := []int{chains, 2, 1}
	if p.constant && p.group.Separable {
		widths[0] = min(chains, fused.PackedColumnStep/p.Lanes())
	}
	if p.arithmetic == onBlocks { // a vector has two sums, and the word that it is unpacked from
		widths[0] = 4
	}
	if height > 1 {
		// A tile leaves registers for a row of B and a cell of A.
		widths = []int{4, 2, 1}
		if p.Target().Registers < 32 {
			widths = widths[1:]
		}
	}
	lanes := p.Lanes()
	emit := func(vectors int, col, last vir.Int) {
		t := tile{product: p, rows: height, vectors: vectors, a: a, b: b, last: last, col: col}
		t.write(p.from(c, vir.N(0), col))
	}
	if cols, known := p.n.Known(); known && !p.upper { // every block starts at a multiple of the widest tile
		width := widths[0] * lanes
		full := p.RoundDown(b.cols, width)
		if cols >= width {
			p.Scope(func() { p.For(vir.N(0), full, vir.N(width), func(col vir.Int) { emit(widths[0], col, vir.N(lanes)) }) })
		}
		if rest := cols % width; rest > 0 {
			p.If(full.Is(vir.Less, b.cols), func() {
				p.Scope(func() { emit((rest+lanes-1)/lanes, full, vir.N((rest-1)%lanes+1)) })
			})
		}
		return
	}
	col := p.IntVar(p.RoundDown(skipped, p.panelCells()))
	for i, vectors := range widths {
		p.Scope(func() {
			// The widest tile of one row takes whole vectors only, so that it needs no mask on B.
			whole := height == 1 && i == 0 || lanes == 1
			limit := p.IntSub(b.cols, vir.N((vectors-1)*lanes))
			if whole {
				limit = p.IntSub(b.cols, vir.N(vectors*lanes-1))
			}
			p.While(col.Is(vir.Less, limit), func() {
				if whole {
					emit(vectors, col, vir.N(lanes))
				} else {
					emit(vectors, col, p.IntSub(limit, col))
				}
				p.Advance(col, vir.N(vectors*lanes))
			})
		})
	}
}

func (t *tile) write(c view) {
	splits := 1
	for splits < 4 && splits*t.rows*t.vectors < chains && t.arithmetic != onBlocks {
		splits *= 2
	}
	t.sums = make([][]vir.Vec, splits)
	for split := range t.sums {
		for range t.rows {
			t.sums[split] = append(t.sums[split], t.Var(t.Const(0), t.vectors))
		}
	}
	t.pa, t.pb = t.IntVar(t.a.base), t.IntVar(t.IntAdd(t.b.base, t.columnOffset(t.b, t.bytes(t.col))))
	t.prefetch(c)
	switch t.arithmetic {
	case onBytes:
		t.startByteSums()
		if t.sumSteps(); t.dotForm() == saturatingDot {
			t.correctSaturation()
		}
	case onBlocks:
		t.sumBlocks()
	default:
		t.sumSteps()
	}
	if sums := t.joinSplits(); t.inRegisters != nil {
		t.inRegisters.at(t.a.first, t.IntAdd(t.b.first, t.col)).run(sums, t.parts())
	} else {
		t.store(sums, c)
	}
}

// parts returns the live lanes of each vector.
func (t *tile) parts() []vir.ActiveLanes {
	parts := make([]vir.ActiveLanes, t.vectors)
	parts[t.vectors-1] = t.FirstLanes(t.IntMin(t.last, vir.N(t.Lanes())))
	return parts
}

func (t *tile) sumSteps() {
	last := vir.AllLanes
	if t.rows == 1 && t.b.ragged {
		last = t.parts()[t.vectors-1]
	}
	unroll := t.unroll()
	steps := func(count int) {
		if t.arithmetic == onBytes && (!t.byLane() || count < t.Lanes()) {
			t.byteSteps(count)
		} else {
			t.steps(count, last)
		}
	}
	lookAhead := t.startLookahead(unroll)
	t.countDown(t.RoundDown(t.b.depth, unroll), unroll, func() {
		lookAhead()
		steps(unroll)
	})
	t.countDown(t.IntAnd(t.b.depth, vir.N(unroll-1)), 1, func() { steps(1) })
}

// unroll returns the steps of the inner size that one iteration takes.
func (t *tile) unroll() int {
	switch sums := t.rows * t.vectors; {
	case t.byLane():
		return max(t.Lanes(), len(t.sums))
	case t.rows == 1 && t.constant: // a whole line of each panel
		return max(len(t.sums), t.size/t.stepBytes())
	case sums > 12:
		return 2
	case sums > chains:
		return 4
	}
	return len(t.sums)
}

// byLane reports whether a vector of each row of A serves as many steps as it has lanes.
func (t *tile) byLane() bool { return t.multipliesByLane() && !t.aT }

func (t *tile) multipliesByLane() bool {
	return t.Target().LaneMulAdd && t.arithmetic == onFloats || t.Target().Dot == vir.SignedDot && t.arithmetic == onBytes
}

func (t *tile) mulAddLane(row, cells vir.Vec, lane int, sums vir.Vec) vir.Vec {
	if t.arithmetic == onBytes {
		return t.DotLane(row, cells, lane, sums)
	}
	return t.MulAddLane(row, cells, lane, sums)
}

// byColumn reports whether a vector of a column of A serves as many rows as it has lanes.
func (t *tile) byColumn() bool { return t.multipliesByLane() && t.a.row == vir.N(t.size) }

// columnOffset returns how far into the panels a column is, given its offset in a plain row.
func (p *product) columnOffset(b panels, bytes vir.Int) vir.Int {
	if b.next == vir.N(fused.LineBytes) && !p.isPacked(b.cells) {
		return bytes
	}
	return p.IntAdd(p.IntMul(p.IntShr(bytes, 6), b.next), p.offsetIn(b.cells, p.IntAnd(bytes, vir.N(fused.LineBytes-1))))
}

// steps adds count steps of the inner dimension to the sums.
func (t *tile) steps(count int, last vir.ActiveLanes) {
	byLane := t.byLane() && count%t.Lanes() == 0
	group := t.vectors
	if byLane {
		group = 2 // the rows of A take six registers, which leaves two for B
	}
	a, b := strider{t.lowerer, t.pa, t.a.step, 0}, strider{t.lowerer, t.pb, t.b.step, 0}
	cells := make([]vir.Vec, t.rows)
	for step := range count {
		t.prefetchAlongB(b)
		for first := 0; first < t.vectors; first += group {
			row := t.loadB(b, first, min(first+group, t.vectors), last)
			for i, sums := range t.sums[step%len(t.sums)] {
				sums = sums[first:][:len(row)]
				switch lane := i % t.Lanes(); {
				case byLane:
					if first == 0 && step%t.Lanes() == 0 {
						cells[i] = t.Load(a.at(t.times(t.a.row, i)), vir.AllLanes)
					}
					t.Set(sums, t.mulAddLane(row, cells[i], step%t.Lanes(), sums))
				case t.byColumn():
					if lane == 0 {
						cells[i] = t.Load(a.at(t.times(t.a.row, i)), t.FirstLanes(vir.N(min(t.rows-i, t.Lanes()))))
					}
					t.Set(sums, t.mulAddLane(row, cells[i-lane], lane, sums))
				default:
					t.Set(sums, t.mulAdd(row, t.Broadcast(a.at(t.times(t.a.row, i))), sums))
				}
			}
		}
		a.next()
		b.next()
	}
	a.commit()
	b.commit()
}

func (t *tile) loadB(b strider, from, to int, last vir.ActiveLanes) (row vir.Vec) {
	for i := from; i < to; i++ {
		part := vir.AllLanes
		if i == t.vectors-1 {
			part = last
		}
		bytes := i * t.VectorBytes()
		addr := t.Offset(b.at(t.times(t.b.next, bytes/fused.LineBytes)), t.offsetIn(t.b.cells, vir.N(bytes%fused.LineBytes)))
		row = append(row, t.loadCells(t.b.cells, addr, part)...)
	}
	return row
}

// joinSplits returns the sums of each row.
func (t *tile) joinSplits() []vir.Vec {
	sums := t.sums[0]
	for splits := len(t.sums); splits > 1; splits /= 2 {
		for split := range splits / 2 {
			for i, sum := range t.sums[split] {
				t.Set(sum, t.add(sum, t.sums[split+splits/2][i]))
			}
		}
	}
	return sums
}

// store writes the sums to C, or adds them to it.
func (t *tile) store(sums []vir.Vec, c view) {
	columns := func(from, to int, part vir.ActiveLanes) {
		each := func(do func(addr vir.Addr, sum vir.Vec)) {
			w := strider{t.lowerer, t.IntVar(c.base), c.stride, 0}
			for i := range t.rows {
				for vector := from; vector < to; vector++ {
					do(w.at(vir.N(vector*t.VectorBytes())), sums[i].At(vector))
				}
				if i < t.rows-1 {
					w.next()
				}
			}
		}
		t.If(t.b.adds, func() {
			each(func(addr vir.Addr, sum vir.Vec) { t.Set(sum, t.add(sum, t.Load(addr, part))) })
		})
		each(func(addr vir.Addr, sum vir.Vec) { t.Store(addr, sum, part) })
	}
	if c.padded || t.last == vir.N(t.Lanes()) {
		columns(0, t.vectors, vir.AllLanes)
		return
	}
	if t.vectors > 1 {
		columns(0, t.vectors-1, vir.AllLanes)
	}
	t.IfElse(t.last.Is(vir.GreaterEqual, vir.N(t.Lanes())),
		func() { columns(t.vectors-1, t.vectors, vir.AllLanes) },
		func() { columns(t.vectors-1, t.vectors, t.FirstLanes(t.last)) })
}

// strider advances a pointer by a stride. A constant stride is folded into displacements until commit is called.
type strider struct {
	*lowerer
	pointer, stride vir.Int
	pending         int
}

func (w *strider) at(offset vir.Int) vir.Addr { return w.At(w.pointer, offset, vir.N(w.pending)) }

func (w *strider) next() {
	if stride, known := w.stride.Known(); known {
		w.pending += stride
	} else {
		w.Advance(w.pointer, w.stride)
	}
}

func (w *strider) commit() {
	w.Advance(w.pointer, vir.N(w.pending))
	w.pending = 0
}
