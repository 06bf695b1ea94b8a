package lower

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// A ByteMatMul runs on the tiles of any other product, with a word of four bytes for a cell: see [fused.WordBytes]. The last
// word of each column of B is padded with zeros. What is left is to suit A to the target:
//
//   - a mixed dot product reads it as it is;
//   - a signed one needs 128 taken from each byte, which the column sums make up for;
//   - without either, its even and its odd bytes become two matrices of 16-bit pairs.
const (
	wordSigns = 0x8080_8080
	// stripPitch is the bytes from a row of A to the next once they are copied, and oddPairs from the even bytes to the odd.
	stripPitch = fused.PackedDepth*fused.WordBytes + fused.LineBytes
	oddPairs   = fused.TileRows * stripPitch
)

// terms returns the inner size of the product in bytes, rather than in words.
func (p *product) terms() vir.Int { return p.count(p.node.Args[0].Type.Cols) }

// copiesStrips reports whether the tiles read A from a copy. They cannot read past its last byte.
func (p *product) copiesStrips() bool {
	if p.arithmetic != onBytes {
		return false
	}
	terms, known := p.terms().Known()
	return p.Target().Dot != vir.MixedDot || p.Lanes() == 1 || !p.a.padded && (!known || terms%fused.WordBytes != 0)
}

// copyStrip copies the words of some rows of A that a block of B takes, in the form that the target needs.
func (p *product) copyStrip(a strips, rows int, b panels) strips {
	store := func(to vir.Addr, words vir.Vec) {
		switch p.Target().Dot {
		case vir.SignedDot:
			words = p.Xor(words, p.Bits(wordSigns))
		case vir.NoDot:
			p.Store(p.Offset(to, vir.N(oddPairs)), p.ExtendBytes(words, 1, false), vir.AllLanes)
			words = p.ExtendBytes(words, 0, false)
		}
		p.Store(to, words, vir.AllLanes)
	}
	p.Scope(func() {
		bytes := p.IntMin(p.IntSub(p.terms(), p.bytes(b.row)), p.bytes(b.depth))
		whole := p.RoundDown(bytes, fused.WordBytes)
		p.loop(vir.N(rows), ints(a.base, p.scratch), ints(a.row, vir.N(stripPitch)), func(at []vir.Int) {
			p.eachVector(p.IntShr(whole, 2), func(offset vir.Int, part vir.ActiveLanes) {
				if p.Lanes() > 1 && !p.a.padded {
					p.Prefetch(p.At(at[0], p.IntAdd(offset, a.next)))
				}
				store(p.At(at[1], offset), p.loadWords(p.At(at[0], offset), part))
			})
			p.If(whole.Is(vir.Less, bytes), func() {
				store(p.At(at[1], whole), p.Splat(p.wordAt(p.At(at[0], whole), p.IntSub(bytes, whole))))
			})
		})
	})
	return strips{base: p.scratch, first: a.first, row: vir.N(stripPitch), step: a.step, copied: true}
}

// wordAt returns a word from so many bytes, which are at least one. Those that it lacks are 0.
func (l *lowerer) wordAt(from vir.Addr, bytes vir.Int) vir.Int {
	word := l.IntVar(l.IntLoad(from, 1))
	for i := 1; i < fused.WordBytes; i++ {
		l.If(bytes.Is(vir.Greater, vir.N(i)), func() { l.Advance(word, l.IntShl(l.IntLoad(l.Offset(from, vir.N(i)), 1), 8*i)) })
	}
	return l.Snapshot(word)
}

// loadWords reads a vector of words. Plain Go reads bytes, since it may run where the first of a word is the highest.
func (l *lowerer) loadWords(from vir.Addr, part vir.ActiveLanes) vir.Vec {
	if l.Lanes() == 1 {
		return l.Splat(l.wordAt(from, vir.N(fused.WordBytes)))
	}
	return l.Load(from, part)
}

// packWords fills panels from a B of bytes.
func (p *product) packWords(to panels) {
	first := p.bytes(to.row)
	terms := p.IntMin(p.IntSub(p.terms(), first), p.bytes(to.depth))
	if p.bT {
		p.packWordsOfRows(to, p.from(p.b, to.first, first), terms)
		return
	}
	from := p.from(p.b, first, to.first)
	p.For(vir.N(0), terms, vir.N(fused.WordBytes), func(term vir.Int) {
		source, target := p.from(from, term, vir.N(0)).base, p.IntAdd(to.base, p.times(term, fused.LineBytes/fused.WordBytes))
		p.eachVector(to.cols, func(offset vir.Int, part vir.ActiveLanes) {
			words, at := p.Var(p.Bits(0), 1), p.IntAdd(source, p.offsetIn(from, offset))
			for i := range fused.WordBytes {
				p.If(p.IntAdd(term, vir.N(i)).Is(vir.Less, terms), func() {
					bytes := p.LoadInts(p.At(at, p.times(from.stride, i)), 1, false, part)
					if i > 0 {
						bytes = p.BitsShl(bytes, 8*i)
					}
					p.Set(words, p.Or(words, bytes))
				})
			}
			p.Store(p.At(target, p.columnOffset(to, offset)), words, vir.AllLanes)
		})
	})
}

// packWordsOfRows is packWords for a B that is stored transposed, whose words lie in memory already.
func (p *product) packWordsOfRows(to panels, from view, terms vir.Int) {
	whole := to
	if whole.depth = vir.N(0); p.Lanes() > 1 {
		whole.depth = p.IntShr(terms, 2)
		p.packTransposed(whole, view{base: from.base, stride: from.stride, cellBytes: p.size})
	}
	p.For(p.bytes(whole.depth), terms, vir.N(fused.WordBytes), func(term vir.Int) {
		target := p.IntAdd(to.base, p.times(term, fused.LineBytes/fused.WordBytes))
		p.For(vir.N(0), to.cols, vir.N(1), func(col vir.Int) {
			word := p.wordAt(p.At(p.from(from, col, term).base), p.IntSub(terms, term))
			p.IntStore(p.At(target, p.columnOffset(to, p.bytes(col))), word, fused.WordBytes)
		})
		p.Poll(p.times(to.cols, 8))
	})
}

// startByteSums starts the sums of the first block from what the zero point of A takes away.
func (t *tile) startByteSums() {
	zero := t.node.Args[graph.ZeroPointArg]
	factor := t.BitsSub(t.Bits(0), t.scalar(zero))
	if t.Target().Dot == vir.SignedDot {
		factor = t.BitsSub(t.Bits(128), t.scalar(zero))
	} else if zero.IsZero() {
		return
	}
	t.If(t.b.adds.Not(), func() {
		sums := t.from(t.whole(t.node.Args[graph.ColumnSumsArg]), vir.N(0), t.IntAdd(t.b.first, t.col))
		for i, part := range t.parts() {
			start := t.BitsMul(t.Load(t.At(sums.base, vir.N(i*t.VectorBytes())), part), factor)
			for _, row := range t.sums[0] {
				t.Set(row.At(i), start)
			}
		}
	})
}

// byteSteps adds count words to the sums.
func (t *tile) byteSteps(count int) {
	dot, parities := func(row, word, sums vir.Vec) vir.Vec { return t.DotBytes(word, row, sums) }, 1
	switch t.Target().Dot {
	case vir.SignedDot:
		dot = func(row, word, sums vir.Vec) vir.Vec { return t.DotLane(row, word, 0, sums) }
	case vir.NoDot:
		dot, parities = t.DotPairs, 2
	}
	a, b := strider{t.lowerer, t.pa, t.a.step, 0}, strider{t.lowerer, t.pb, t.b.step, 0}
	for step := range count {
		for parity := range parities {
			for first, group := 0, min(t.vectors, 4); first < t.vectors; first += group {
				row := t.loadB(b, first, min(first+group, t.vectors), vir.AllLanes)
				if parities > 1 {
					row = t.ExtendBytes(row, parity, true)
				}
				for i, sums := range t.sums[step%len(t.sums)] {
					sums = sums[first:][:len(row)]
					t.Set(sums, dot(row, t.Broadcast(a.at(t.IntAdd(t.times(t.a.row, i), vir.N(parity*oddPairs)))), sums))
				}
			}
		}
		a.next()
		b.next()
	}
	a.commit()
	b.commit()
}
