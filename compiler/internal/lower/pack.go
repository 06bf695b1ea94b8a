package lower

import (
	"math"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/vir"
)

const (
	// smallRightBytes is the bytes of a B that stays in the first-level cache however it is laid out.
	smallRightBytes = 32 << 10
	// fewRows is the most rows of A for which packing B is not worthwhile.
	fewRows = 4 * fused.TileRows
	// rowsAhead is the prefetch distance of packing, in rows.
	rowsAhead = 6
	// shortStride is the stride of a transposed A whose columns are close enough to be read in place.
	shortStride = 512
)

// inPlace tests whether the tiles read B without packing it. Only a one-row tile masks its loads, so taller tiles need
// B's rows to be whole vectors.
func (p *product) inPlace() vir.Condition {
	if p.mustPack() {
		return vir.Always.Not()
	}
	if p.unpacked {
		return vir.Always
	}
	most := p.pick(p.packedBytes().Is(vir.LessEqual, vir.N(smallRightBytes)), vir.N(math.MaxInt32), vir.N(fewRows))
	if !p.b.padded {
		most = p.pick(p.IntAnd(p.n, vir.N(p.Lanes()-1)).Is(vir.Equal, vir.N(0)), most, vir.N(fused.TileRows-1))
	}
	if most == vir.N(math.MaxInt32) {
		return vir.Always
	}
	return p.m.Is(vir.LessEqual, most)
}

// mustPack reports whether B is stored in a form that the tiles cannot read.
func (p *product) mustPack() bool { return p.bT || p.isPacked(p.b) }

// panelsAt makes a block of B ready for the tiles.
func (p *product) panelsAt(row, col, depth, cols vir.Int) panels {
	line := vir.N(p.stepBytes() * p.panelCells())
	// The offset of the block in the panels of all of B.
	offset := p.IntAdd(p.IntMul(p.times(col, p.stepBytes()), p.k), p.IntMul(row, line))
	b := panels{next: p.IntMul(p.k, line), step: line, depth: depth, cols: cols, row: row, first: col}
	if p.constant {
		b.base, b.cells = p.IntAdd(p.b.base, offset), p.b
		return b
	}
	// A block that is packed alone has a spare line in each panel, which spreads the panels over the cache's sets.
	if b.base = p.scratch; p.aT || p.arithmetic == onBytes {
		b.base = p.IntAdd(p.scratch, vir.N(fused.PackedLeftBytes))
	}
	b.base = p.IntAdd(b.base, p.pick(p.fits(), offset, vir.N(0)))
	b.next = p.pick(p.fits(), b.next, vir.N((fused.PackedDepth+1)*fused.LineBytes))
	inPlace := p.inPlace()
	p.If(inPlace.Not(), func() {
		p.If(p.kept.Is(vir.Equal, vir.N(0)), func() {
			p.Scope(func() {
				switch {
				case p.arithmetic == onBytes:
					p.packWords(b)
				case p.bT:
					p.packTransposed(b, p.from(p.b, col, row))
				default:
					p.pack(b, p.from(p.b, row, col))
				}
			})
		})
	})
	if holds, known := inPlace.Known(); known && !holds {
		return b
	}
	b.base = p.pick(inPlace, p.from(p.b, row, col).base, b.base)
	b.next, b.step, b.ragged = p.pick(inPlace, line, b.next), p.pick(inPlace, p.b.stride, line), !p.b.padded
	return b
}

// pack copies a block of B into panels, a row at a time.
func (p *product) pack(to panels, from view) {
	source, target := p.IntVar(from.base), p.IntVar(to.base)
	whole := p.RoundDown(to.cols, p.panelCells())
	rest := p.IntSub(to.cols, whole)
	p.countDown(to.depth, 1, func() {
		src, dst := p.IntVar(source), p.IntVar(target)
		p.countDown(whole, p.panelCells(), func() {
			p.Prefetch(p.At(src, p.times(from.stride, rowsAhead)))
			for i := 0; i < fused.LineBytes; i += p.VectorBytes() {
				p.Store(p.At(dst, vir.N(i)), p.loadCells(from, p.At(src, p.offsetIn(from, vir.N(i))), vir.AllLanes), vir.AllLanes)
			}
			p.Advance(src, p.offsetIn(from, vir.N(fused.LineBytes)))
			p.Advance(dst, to.next)
		})
		p.copyRagged(dst, from.at(src), rest)
		p.Advance(source, from.stride)
		p.Advance(target, to.step)
		p.Poll(p.IntAdd(to.cols, vir.N(8)))
	})
}

// copyRagged copies a few cells to padded memory.
func (l *lowerer) copyRagged(to vir.Int, from view, cells vir.Int) {
	lanes := vir.N(l.Lanes())
	l.For(vir.N(0), cells, lanes, func(i vir.Int) {
		part := l.FirstLanes(l.IntMin(l.IntSub(cells, i), lanes))
		l.Store(l.At(to, l.bytes(i)), l.loadCells(from, l.At(from.base, l.offsetIn(from, l.bytes(i))), part), vir.AllLanes)
	})
}

// packTransposed fills panels from a B that is stored transposed.
func (p *product) packTransposed(to panels, from view) {
	width := vir.N(p.panelCells())
	panel := view{base: p.IntVar(to.base), stride: to.step, cellBytes: p.size, padded: true}
	p.For(vir.N(0), to.cols, width, func(col vir.Int) {
		rows := p.from(from, col, vir.N(0))
		rows.ahead = p.times(from.stride, 2*p.panelCells())
		p.transpose(panel, rows, p.IntMin(p.IntSub(to.cols, col), width), to.depth)
		p.Advance(panel.base, to.next)
	})
}

// packLeft packs the next rows of a transposed A, unless their stride is short. left is the number of rows that
// remain.
func (p *product) packLeft(from view, depth, left vir.Int) strips {
	const next = (fused.PackedDepth + 2) * fused.LineBytes
	stripBytes := fused.TileRows * p.size
	step, base := (stripBytes+15)&^15, p.scratch
	far := from.stride.Is(vir.Greater, vir.N(shortStride))
	p.If(far, func() {
		p.Scope(func() {
			src, dst := p.IntVar(from.base), p.IntVar(base)
			// A store may run over into the next step's cells, which are written later.
			p.countDown(depth, 1, func() {
				for i := 0; i <= fused.PackedRows*p.size; i += fused.LineBytes {
					p.Prefetch(p.At(src, p.times(from.stride, rowsAhead), vir.N(i)))
				}
				p.IfElse(left.Is(vir.GreaterEqual, vir.N(fused.PackedRows+p.Lanes())), func() {
					for strip := range fused.PackedRows / fused.TileRows {
						for i := 0; i < stripBytes; i += p.VectorBytes() {
							p.Store(p.At(dst, vir.N(strip*next+i)), p.Load(p.At(src, vir.N(strip*stripBytes+i)), vir.AllLanes), vir.AllLanes)
						}
					}
				}, func() {
					strip := p.IntVar(dst)
					p.For(vir.N(0), p.IntMin(left, vir.N(fused.PackedRows)), vir.N(fused.TileRows), func(row vir.Int) {
						p.copyRagged(strip, view{base: p.IntAdd(src, p.bytes(row))}, p.IntMin(p.IntSub(left, row), vir.N(fused.TileRows)))
						p.Advance(strip, vir.N(next))
					})
				})
				p.Advance(src, from.stride)
				p.Advance(dst, vir.N(step))
			})
			p.Poll(p.times(depth, 64))
		})
	})
	return strips{
		base: p.pick(far, base, from.base), next: p.pick(far, vir.N(next), vir.N(stripBytes)),
		row: vir.N(p.size), step: p.pick(far, vir.N(step), from.stride),
	}
}
