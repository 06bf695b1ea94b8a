package lower

import (
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// A ByteMatMul runs on the tiles of any other product, with a word of four bytes for a cell: see [fused.WordBytes]. The last
// word of each column of B is padded with zeros.

// dotForm is how a target multiplies words.
type dotForm uint8

const (
	// mixedDot has an instruction for the dot product of four unsigned and four signed bytes.
	mixedDot dotForm = iota
	// signedDot has one for signed bytes only. It subtracts 128 from each byte of A, and adds 128 times the column sums of B.
	signedDot
	// saturatingDot sums pairs of products in 16 bits, and then corrects the few steps in which those may have saturated.
	saturatingDot
	// pairedDot splits both sides into their even and their odd bytes, and multiplies those as 16-bit integers.
	pairedDot
)

func (p *product) dotForm() dotForm {
	switch t := p.Target(); {
	case t.Dot == vir.MixedDot:
		return mixedDot
	case t.Dot == vir.SignedDot:
		return signedDot
	case t.BytePairs && len(p.node.Args) > graph.SaturatingStepsArg:
		return saturatingDot
	}
	return pairedDot
}

const (
	// stripPitch is the bytes from a row of A to the next once they are copied, and oddPairs from the even bytes to the odd.
	stripPitch = fused.PackedDepth*fused.WordBytes + fused.LineBytes
	oddPairs   = fused.TileRows * stripPitch
	// blockSums is where in scratch memory the sums of the columns of a block of B are, unless that is constant.
	blockSums = 2 * oddPairs
)

// terms returns the inner size of the product in bytes, rather than in words.
func (p *product) terms() vir.Int { return p.count(p.node.Args[0].Type.Cols) }

// copiesStrips reports whether the tiles read A from a copy. They cannot read past its last byte.
func (p *product) copiesStrips() bool {
	if p.arithmetic != onBytes {
		return false
	}
	terms, known := p.terms().Known()
	return p.dotForm() == signedDot || p.dotForm() == pairedDot || p.Lanes() == 1 || !p.a.padded && (!known || terms%fused.WordBytes != 0)
}

// copyStrip copies the words of some rows of A that a block of B takes, in the form that the target needs.
func (p *product) copyStrip(a strips, rows int, b panels) strips {
	store := func(to vir.Addr, words vir.Vec) {
		switch p.dotForm() {
		case signedDot:
			words = p.Xor(words, p.Bits(vir.ByteSigns))
		case pairedDot:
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

func (p *product) zeroPoint() vir.Vec { return p.scalar(p.node.Args[graph.ZeroPointArg]) }

// needsColumnSums reports whether the tiles multiply other bytes than those of A less its zero point.
func (p *product) needsColumnSums() bool {
	return p.arithmetic == onBytes && (p.dotForm() == signedDot || !p.node.Args[graph.ZeroPointArg].IsZero())
}

// addBytes adds the signed bytes of each word to a sum.
func (l *lowerer) addBytes(words, sum vir.Vec) vir.Vec {
	return l.DotNibbles(l.Bits(0x0101_0101), words, sum)
}

// sumColumns leaves the sums of the columns of a block of B at blockSums.
func (p *product) sumColumns(b panels) {
	p.For(vir.N(0), p.bytes(b.cols), vir.N(p.VectorBytes()), func(offset vir.Int) {
		sum := p.Var(p.Bits(0), 1)
		p.loop(b.depth, ints(p.IntAdd(b.base, p.columnOffset(b, offset))), ints(b.step), func(at []vir.Int) {
			p.Set(sum, p.BitsAdd(sum, p.addBytes(p.Load(p.At(at[0]), vir.AllLanes), p.Bits(0))))
		})
		p.Store(p.At(p.scratch, offset, vir.N(blockSums)), sum, vir.AllLanes)
		p.Poll(b.depth)
	})
}

// startByteSums starts the sums from what the zero point of A takes away. With a constant B the first block does that for all.
func (t *tile) startByteSums() {
	if !t.needsColumnSums() {
		return
	}
	factor := t.BitsSub(t.Bits(scalar.Choose[uint64](t.dotForm() == signedDot, 128, 0)), t.zeroPoint())
	sums, when := t.IntAdd(t.scratch, t.IntAdd(t.bytes(t.col), vir.N(blockSums))), vir.Always
	if t.constant {
		sums, when = t.from(t.whole(t.node.Args[graph.ColumnSumsArg]), vir.N(0), t.IntAdd(t.b.first, t.col)).base, t.b.adds.Not()
	}
	t.If(when, func() {
		for i, part := range t.parts() {
			start := t.BitsMul(t.Load(t.At(sums, vir.N(i*t.VectorBytes())), part), factor)
			for _, row := range t.sums[0] {
				t.Set(row.At(i), start)
			}
		}
	})
}

// byteSteps adds count words to the sums.
func (t *tile) byteSteps(count int) {
	dot, parities := func(row, word, sums vir.Vec) vir.Vec { return t.DotBytes(word, row, sums) }, 1
	switch t.dotForm() {
	case saturatingDot:
		dot = func(row, word, sums vir.Vec) vir.Vec { return t.DotSaturating(word, row, 1, sums) }
	case signedDot:
		dot = t.DotSigned
	case pairedDot:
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

// correctSaturation subtracts from the sums the steps that may have saturated, and adds them again with one byte of each
// pair at a time, which cannot saturate.
func (t *tile) correctSaturation() {
	const entryBytes = 4
	list, perPanel := t.whole(t.node.Args[graph.SaturatingStepsArg]).base, t.panelCells()/t.Lanes()
	bounds := t.IntAdd(list, t.IntShr(t.IntAdd(t.b.first, t.col), 2))
	entry := func(base, offset vir.Int) vir.Int { return t.IntLoad(t.At(base, offset), entryBytes) }
	for panel := range t.panels() {
		first, end := panel*perPanel, min((panel+1)*perPanel, t.vectors)
		t.For(entry(bounds, vir.N(panel*entryBytes)), entry(bounds, vir.N((panel+1)*entryBytes)), vir.N(1), func(i vir.Int) {
			step := t.IntSub(entry(list, t.times(i, entryBytes)), t.b.row)
			t.IfUnlikely(t.IntMin(step, t.IntSub(t.IntSub(t.b.depth, step), vir.N(1))).Is(vir.GreaterEqual, vir.N(0)), func() {
				back := t.IntSub(step, t.b.depth) // the pointers are at the end of the block
				a, b := t.IntAdd(t.pa, t.IntMul(back, t.a.step)), strider{t.lowerer, t.IntAdd(t.pb, t.IntMul(back, t.b.step)), vir.N(0), 0}
				for _, part := range []struct {
					bytes uint64
					sign  int16
				}{{0xffff_ffff, -1}, {0x00ff_00ff, 1}, {0xff00_ff00, 1}} {
					row := t.And(t.loadB(b, first, end, vir.AllLanes), t.Bits(part.bytes))
					for r, sums := range t.sums[0] {
						t.Set(sums[first:end], t.DotSaturating(t.Broadcast(t.At(a, t.times(t.a.row, r))), row, part.sign, sums[first:end]))
					}
				}
			})
		})
	}
}
