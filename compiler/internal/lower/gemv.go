package lower

import (
	"math/bits"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// gemv is the product of a matrix and a vector, which would fill only one lane of a tile. It takes the dot products of
// several rows together, one from each of as many parts of the matrix, to keep more loads in flight.
type gemv struct {
	*product
	matrix, vector view
	result         view    // has a row for each of the matrix
	partRows       vir.Int // the rows in each part
}

// timesColumn handles a B that is a single column at run time.
func (p *product) timesColumn() {
	p.Scope(func() { gemv{product: p, matrix: p.a, vector: p.b, result: p.c}.run(p.m) })
	p.finishBlock(vir.N(0), p.m, columnRange{vir.N(0), vir.N(1)})
}

// rowTimesTranspose handles an A of one row and a B that is stored transposed, as when one query meets many keys. That
// needs no packing.
func (p *product) rowTimesTranspose() {
	wanted := p.columnsIn(p.n)
	p.Scope(func() {
		result := view{base: p.from(p.c, vir.N(0), wanted.first).base, stride: vir.N(p.size)}
		gemv{product: p, matrix: p.from(p.b, wanted.first, vir.N(0)), vector: p.a, result: result}.run(wanted.count)
	})
	p.finishBlock(vir.N(0), p.m, wanted)
}

func (g gemv) run(rows vir.Int) {
	g.partRows = g.IntShr(rows, bits.TrailingZeros(rt.Streams))
	g.take(vir.N(0), g.partRows, rt.Streams)
	g.take(g.RoundDown(rows, rt.Streams), g.IntAnd(rows, vir.N(rt.Streams-1)), 1)
}

// take computes count results from the first, and as many in each further part.
func (g gemv) take(first, count vir.Int, parts int) {
	g.matrix.base, g.result.base = g.IntVar(g.from(g.matrix, first, vir.N(0)).base), g.IntVar(g.from(g.result, first, vir.N(0)).base)
	g.countDown(count, 1, func() {
		if g.arithmetic == onBytes {
			g.store(g.sumBytes(parts))
		} else {
			g.store(g.sum(parts))
		}
		g.Advance(g.matrix.base, g.matrix.stride)
		g.Advance(g.result.base, g.result.stride)
		g.Poll(vir.N(shortRunCycles))
	})
}

// rowAt returns the address of a byte of one of the current rows, and prefetches what follows.
func (g gemv) rowAt(row int, offset vir.Int) vir.Addr {
	at := g.At(g.IntAdd(g.matrix.base, offset), g.times(g.IntMul(g.matrix.stride, g.partRows), row))
	if g.Lanes() > 1 {
		g.PrefetchFar(g.Offset(at, vir.N(rowPrefetchDistance)))
	}
	return at
}

// sum returns a vector of partial sums for each of so many rows.
func (g gemv) sum(rows int) vir.Vec {
	sums, depth := g.Var(g.Const(0), rows), vir.N(fused.PackedDepth*g.Lanes()) // each lane sums as many terms as in a tile
	g.For(vir.N(0), g.k, depth, func(from vir.Int) {
		runs := g.Var(g.Const(0), rows)
		g.eachVector(g.IntMin(g.IntSub(g.k, from), depth), func(offset vir.Int, part vir.ActiveLanes) {
			offset = g.IntAdd(offset, g.bytes(from))
			vector, inRow := g.Load(g.At(g.vector.base, offset), part), g.offsetIn(g.matrix, offset)
			for i := range rows {
				g.Set(runs.At(i), g.mulAdd(g.loadCells(g.matrix, g.rowAt(i, inRow), part), vector, runs.At(i)))
			}
		})
		g.Set(sums, g.add(sums, runs))
	})
	return sums
}

// sumBytes is sum for a matrix of i8 and a vector of u8, less its zero point.
func (g gemv) sumBytes(rows int) vir.Vec {
	sums, cells := g.Var(g.Bits(0), rows), g.Var(g.Bits(0), rows)
	add := func(offset vir.Int, load func(vir.Addr) vir.Vec) {
		vector := load(g.At(g.vector.base, offset))
		for i := range rows {
			words := load(g.rowAt(i, offset))
			g.Set(sums.At(i), g.DotBytes(vector, words, sums.At(i)))
			g.Set(cells.At(i), g.addBytes(words, cells.At(i)))
		}
	}
	whole := g.RoundDown(g.terms(), fused.WordBytes)
	g.eachVector(g.IntShr(whole, 2), func(offset vir.Int, part vir.ActiveLanes) {
		add(offset, func(from vir.Addr) vir.Vec { return g.loadWords(from, part) })
	})
	g.IfUnlikely(whole.Is(vir.Less, g.terms()), func() {
		add(whole, func(from vir.Addr) vir.Vec {
			return g.Select(g.BitsEqual(g.LaneIndices(), g.Bits(0)), g.Splat(g.wordAt(from, g.IntSub(g.terms(), whole))), g.Bits(0))
		})
	})
	return g.BitsSub(sums, g.BitsMul(cells, g.zeroPoint()))
}

func (g gemv) store(sums vir.Vec) {
	for first := 0; first < len(sums); first += g.Lanes() {
		totals := g.TransposeReduce(func(i int) vir.Vec { return sums.At(first + i%len(sums)) }, g.add)
		for i := range min(len(sums)-first, g.Lanes()) {
			g.StoreFirst(g.At(g.result.base, g.times(g.IntMul(g.result.stride, g.partRows), first+i)), g.Lane(totals, i))
		}
	}
}
