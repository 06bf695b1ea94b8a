package lower

import (
	"math"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// blockTile is a tile of a BlockMatMul. It sums a block of weights at a time, unpacking them in registers, and adds that
// to the tile's own sums, times the scales.
type blockTile struct {
	*tile
	format graph.Blocks
	bytes  bool      // A is bytes, and the block's sums are integers
	block  []vir.Vec // the sums of the current block, by row
	// scales and leftSums are those of A. Their bases are variables.
	scales, leftSums view
}

func (t *tile) sumBlocks() {
	b := blockTile{tile: t, format: t.node.WeightBlocks(), bytes: t.node.MultipliesBytes()}
	if b.bytes {
		cursor := func(arg int) view {
			v := t.from(t.rowsOf(t.node.Args[arg]), t.a.first, t.b.row)
			return v.at(t.IntVar(v.base))
		}
		b.scales, b.leftSums = cursor(graph.LeftScalesArg), cursor(graph.LeftSumsArg)
	}
	lookAhead := t.startLookahead(1)
	t.countDownFromPositive(t.b.depth, 1, func() {
		lookAhead()
		b.sumBlock()
	})
}

func (t *blockTile) sumBlock() {
	header, words := fused.BlockLines(t.format)
	start, unroll, step := t.Snapshot(t.pb), 1, t.wordTerms()*t.node.Args[0].Type.Elem.Size()
	for t.bytes && unroll < 4 && words%(2*unroll) == 0 {
		unroll *= 2
	}
	t.startBlock(start)
	t.Advance(t.pb, vir.N(header*fused.LineBytes))
	t.countDownFromPositive(vir.N(words), unroll, func() {
		for i := range unroll {
			weights := func() vir.Vec { return t.loadLine(t.pb, i) }
			if t.bytes {
				t.dotWord(weights, i*step)
			} else {
				t.multiplyWord(weights, start)
			}
		}
		t.Advance(t.pa, vir.N(unroll*step))
		t.Advance(t.pb, vir.N(unroll*fused.LineBytes))
	})
	t.addBlock(start)
}

func (t *blockTile) wordTerms() int { return 8 * fused.WordBytes / t.format.Bits }

// loadLine reads the tile's columns of a line, counted from an address in the first of its panels.
func (t *blockTile) loadLine(from vir.Int, line int) vir.Vec {
	return t.loadB(strider{t.lowerer, from, vir.N(0), line * fused.LineBytes}, 0, t.vectors, vir.AllLanes)
}

// flips reports whether 128 is taken from each weight, for a signed dot product.
func (t *blockTile) flips() bool { return t.format.Bits == 8 && t.Target().Dot == vir.SignedDot }

// startBlock starts integer sums from what the zero points take away.
func (t *blockTile) startBlock(header vir.Int) {
	offset := 0
	if t.flips() {
		offset = 128
	}
	for row := range t.rows {
		first := t.Const(0)
		if t.bytes {
			factor := t.Bits(uint64(offset - t.format.Zero))
			if t.format.Zero == graph.OwnZeros {
				factor = t.BitsAdd(t.loadLine(header, 1), t.Bits(uint64(offset)))
			}
			first = t.BitsMul(t.Broadcast(t.At(t.leftSums.base, t.times(t.leftSums.stride, row))), factor)
		}
		t.block = append(t.block, t.Var(first, t.vectors))
	}
}

// dotWord multiplies a word of weights with the bytes of A at an offset.
func (t *blockTile) dotWord(weights func() vir.Vec, offset int) {
	for half := range 8 / t.format.Bits {
		w, dot := weights(), t.DotBytes
		if t.format.Bits == 4 {
			if half == 1 {
				w = t.BitsShr(w, 4)
			}
			w, dot = t.And(w, t.Bits(0x0f0f_0f0f)), t.DotNibbles
		} else if t.flips() {
			w, dot = t.Xor(w, t.Bits(vir.ByteSigns)), t.DotSigned
		}
		for row, sums := range t.block {
			t.Set(sums, dot(w, t.broadcastWord(t.At(t.pa, t.times(t.a.row, row), vir.N(offset+half*fused.WordBytes))), sums))
		}
	}
}

func (t *blockTile) broadcastWord(from vir.Addr) vir.Vec {
	if t.Lanes() == 1 {
		return t.loadWords(from, vir.AllLanes)
	}
	return t.Broadcast(from)
}

// multiplyWord multiplies a word of weights with floats of A. A weight becomes a float where it lies: it is put into the
// fraction of the power of two whose ULP is its lowest bit, and that power is taken away again.
func (t *blockTile) multiplyWord(weights func() vir.Vec, header vir.Int) {
	const halfBits, fractionBits = 16, 23
	var words vir.Vec
	for place := 0; place < 2*halfBits; place += t.format.Bits {
		if hasRoom := t.rows*t.vectors <= t.Target().Registers/4; place%halfBits == 0 || !hasRoom {
			if words = weights(); place >= halfBits {
				words = t.BitsShr(words, halfBits)
			}
		}
		power := math.Ldexp(1, fractionBits-place%halfBits)
		w := t.Or(t.And(words, t.Bits((1<<t.format.Bits-1)<<(place%halfBits))), t.Const(power))
		if w = t.Sub(w, t.Const(power+float64(max(t.format.Zero, 0)))); t.format.Zero == graph.OwnZeros {
			w = t.Sub(w, t.loadLine(header, 1))
		}
		term := place/8 + place%8/4*fused.WordBytes
		for row, sums := range t.block {
			t.Set(sums, t.RelaxedMulAdd(w, t.Broadcast(t.At(t.pa, t.times(t.a.row, row), vir.N(term*t.size))), sums))
		}
	}
}

func (t *blockTile) addBlock(header vir.Int) {
	scales := t.loadLine(header, 0)
	for row, sums := range t.block {
		var left vir.Vec
		if t.bytes {
			left = t.Broadcast(t.At(t.scales.base, t.times(t.scales.stride, row)))
		}
		for i := range sums {
			sum, total := sums.At(i), t.sums[0][row].At(i)
			if t.bytes {
				sum = t.Mul(t.IntToFloat(sum), left)
			}
			t.Set(total, t.RelaxedMulAdd(sum, scales.At(i), total))
		}
	}
	if t.bytes {
		t.Advance(t.scales.base, vir.N(t.size))
		t.Advance(t.leftSums.base, vir.N(t.size))
	}
}
