package lower

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// A loop over each row of a sparse matrix would mispredict its exit in every row, which costs more than a short row's
// work. So the terms of many rows are first put in a buffer, from which a row loads its last few under a mask.
const (
	bufferCells = 1024 // holds a run of runLength steps, and a tail
	stepVectors = 2
)

// sparseReduction aggregates the rows of a sparse matrix.
type sparseReduction struct {
	sparseLoop
	op          reducer
	buffer      vir.Addr
	start, stop vir.Int // variables: the range of stored cells in the buffer
	limit       vir.Int // the end of the block's stored cells
}

func (s sparseLoop) reduce() {
	r := sparseReduction{
		sparseLoop: s, op: s.reducer(s.node), buffer: s.Reserve(bufferCells*s.size + stepVectors*fused.LineBytes),
		start: s.IntVar(s.offset(s.first)), limit: s.offset(s.IntAdd(s.first, s.rows)),
	}
	r.stop = s.IntVar(r.start)
	s.eachSparseRow(s.first, s.rows, s.rowsOf(s.node), func(from, to, row vir.Int) {
		k, acc := s.IntVar(from), s.Var(r.op.identity(), 1)
		s.If(s.IntSub(to, k).Is(vir.Greater, r.step()), func() { s.Set(acc, r.head(k, to)) })
		r.ensureBuffered(k, to)
		x := s.ReduceLanes(r.op.combine(acc, r.tail(k, to)), r.op.combine)
		s.StoreFirst(s.At(row), r.op.negateIfMax(r.withImplicitZeros(x, s.IntSub(to, from))))
	})
}

func (r sparseReduction) step() vir.Int { return vir.N(stepVectors * r.Lanes()) }

// ensureBuffered makes the buffer hold the terms from k up to end.
func (r sparseReduction) ensureBuffered(k, end vir.Int) {
	r.If(end.Is(vir.Greater, r.stop), func() { r.Scope(func() { r.refill(k) }) })
}

func (r sparseReduction) refill(from vir.Int) {
	r.SetInt(r.start, from)
	r.SetInt(r.stop, r.IntMin(r.IntAdd(from, vir.N(bufferCells)), r.limit))
	cells := r.IntSub(r.stop, from)
	whole := r.RoundDown(cells, r.Lanes())
	r.For(vir.N(0), whole, vir.N(r.Lanes()), func(i vir.Int) {
		k := r.IntAdd(from, i)
		r.prefetchNext(k)
		r.prefetchWeights(k)
		x := r.Load(r.At(r.source.base, r.bytes(k)), vir.AllLanes)
		r.Store(r.Offset(r.buffer, r.bytes(i)), r.weighted(x, k, r.Lanes()), vir.AllLanes)
	})
	r.For(whole, cells, vir.N(1), func(i vir.Int) {
		k := r.IntAdd(from, i)
		r.StoreFirst(r.Offset(r.buffer, r.bytes(i)), r.weighted(r.value(k), k, 1))
	})
	r.Poll(r.times(cells, 4))
}

// prefetchNext prefetches the stored cells of the next refill, since the hardware prefetcher stops between refills.
func (r sparseReduction) prefetchNext(k vir.Int) {
	if r.Lanes() == 1 {
		return
	}
	next := r.IntAdd(k, vir.N(bufferCells))
	r.PrefetchFar(r.At(r.source.base, r.bytes(next)))
	for lane := 0; r.isWeighted() && lane < r.Lanes(); lane += fused.LineBytes / indexBytes {
		r.PrefetchFar(r.entryAt(graph.ColsArg, next, lane, indexBytes))
	}
}

// prefetchWeights prefetches the cells of a large dense vector that later stored cells will index. Streaming the
// stored cells evicts the vector from L2, and out-of-order execution alone does not hide those misses.
func (r sparseReduction) prefetchWeights(k vir.Int) {
	const ahead, minBytes = 64, 256 << 10
	if r.Lanes() == 1 || !r.isWeighted() {
		return
	}
	r.If(r.count(r.node.Args[graph.DenseArg].Type.Rows).Is(vir.Greater, vir.N(minBytes/r.size)), func() {
		last := r.IntSub(r.count(r.node.Args[graph.ColsArg].Type.Rows), vir.N(r.Lanes()))
		later := r.IntMin(r.IntAdd(k, vir.N(ahead)), last)
		for lane := range r.Lanes() {
			r.Prefetch(r.weightAt(later, lane))
		}
	})
}

func (r sparseReduction) weightAt(k vir.Int, lane int) vir.Addr {
	return r.At(r.dense().base, r.bytes(r.entryAfter(graph.ColsArg, k, lane)))
}

func (r sparseReduction) isWeighted() bool { return r.node.Args[graph.DenseArg].Type.IsFloat() }

// weighted returns the terms of a vector of stored cells, or of one, from their values.
func (r sparseReduction) weighted(x vir.Vec, k vir.Int, cells int) vir.Vec {
	if !r.isWeighted() {
		return r.op.negateIfMax(x)
	}
	weight := func(lane int) vir.Addr { return r.weightAt(k, lane) }
	if cells == 1 {
		return r.Mul(x, r.Broadcast(weight(0)))
	}
	return r.Mul(x, r.Gather(weight))
}

// terms returns a step's vectors, from an offset in the buffer.
func (r sparseReduction) terms(offset vir.Int) (terms vir.Vec) {
	for i := range stepVectors {
		terms = append(terms, r.Load(r.Offset(r.Offset(r.buffer, offset), vir.N(i*r.VectorBytes())), vir.AllLanes)...)
	}
	return terms
}

// head reduces whole steps, and advances k, until the row has at most one step left.
func (r sparseReduction) head(k, to vir.Int) vir.Vec {
	step := stepVectors * r.Lanes()
	acc := r.op.newAccumulator()
	r.DoWhile(func() vir.Condition {
		end := r.IntAdd(k, r.IntMin(r.RoundDown(r.IntSub(r.IntSub(to, k), vir.N(1)), step), vir.N(runLength*step)))
		r.ensureBuffered(k, end)
		run := r.Var(r.op.identity(), stepVectors)
		r.For(r.bytes(r.IntSub(k, r.start)), r.bytes(r.IntSub(end, r.start)), vir.N(step*r.size), func(offset vir.Int) {
			r.Set(run, r.op.combine(run, r.terms(offset)))
		})
		acc.add(r.op.combineAll(run))
		r.SetInt(k, end)
		return r.IntSub(to, k).Is(vir.Greater, r.step())
	})
	return acc.result()
}

// tail reduces the remaining terms: at most one step, and perhaps none.
func (r sparseReduction) tail(k, to vir.Int) vir.Vec {
	terms, count := r.terms(r.bytes(r.IntSub(k, r.start))), r.Splat(r.IntSub(to, k))
	for i := range terms {
		live := r.BitsGreater(count, r.BitsAdd(r.LaneIndices(), r.Bits(uint64(i*r.Lanes()))))
		terms[i] = r.Select(live, terms.At(i), r.op.identity())[0]
	}
	return r.op.combineAll(terms)
}

// withImplicitZeros combines x with the implicit zeros of a row that stores count cells. An implicit zero makes a
// product 0, even if x is not finite.
func (r sparseReduction) withImplicitZeros(x vir.Vec, count vir.Int) vir.Vec {
	if r.op.op == graph.ReduceSum {
		return x
	}
	x, zero := r.Var(x, 1), r.op.negateIfMax(r.Const(0))
	r.If(count.Is(vir.Less, r.integer(r.node.Args[graph.DenseArg])), func() {
		if r.op.op != graph.ReduceProd {
			zero = r.op.combine(x, zero)
		}
		r.Set(x, zero)
	})
	return x
}
