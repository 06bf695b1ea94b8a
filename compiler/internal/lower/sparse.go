package lower

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// sparseLoop writes a stage on the stored cells of a sparse matrix.
type sparseLoop struct {
	*lowerer
	node   *graph.Node
	source view
}

var sparseLoops = map[graph.Op]func(sparseLoop){
	graph.Densify: sparseLoop.densify, graph.SparseMask: sparseLoop.mask, graph.SDDMM: sparseLoop.sddmm,
	graph.GatherRows:   sparseLoop.gatherRows,
	graph.SparseReduce: sparseLoop.reduce, graph.SpMM: sparseLoop.spmm, graph.TransposedSpMM: sparseLoop.transposedSpMM,
}

func (l *lowerer) sparseLoop(n *graph.Node) {
	sparseLoops[n.Op](sparseLoop{l, n, l.whole(n.Args[graph.ValuesArg])})
}

// indexBytes is the size of Go's int wherever there is a back end.
const indexBytes = 8

func (s sparseLoop) entryAt(arg int, i vir.Int, skipped, bytes int) vir.Addr {
	return s.At(s.word(s.group.Words[s.node.Args[arg]]), s.times(i, bytes), vir.N(skipped*bytes))
}

// entry returns element i of a list of Go's int.
func (s sparseLoop) entry(arg int, i vir.Int) vir.Int { return s.entryAfter(arg, i, 0) }

func (s sparseLoop) entryAfter(arg int, i vir.Int, skipped int) vir.Int {
	load := func(bytes int) vir.Int { return s.IntLoad(s.entryAt(arg, i, skipped, bytes), bytes) }
	if s.Target() != vir.Go && slices.Contains(vir.Targets, s.Target().Family()) {
		return load(indexBytes)
	}
	x := s.IntVar(vir.N(0))
	s.IfElse(s.integer(s.node.Args[graph.IntBytesArg]).Is(vir.Equal, vir.N(8)), func() { s.SetInt(x, load(8)) }, func() { s.SetInt(x, load(4)) })
	return x
}

func (s sparseLoop) index(k vir.Int) vir.Int { return s.entry(graph.ColsArg, k) }

func (s sparseLoop) offset(row vir.Int) vir.Int { return s.entry(graph.RowsArg, row) }

func (s sparseLoop) value(k vir.Int) vir.Vec { return s.Broadcast(s.At(s.source.base, s.bytes(k))) }

func (s sparseLoop) dense() view { return s.whole(s.node.Args[graph.DenseArg]) }

func (s sparseLoop) rowAt(v view, i vir.Int) vir.Int { return s.IntAdd(v.base, s.IntMul(i, v.stride)) }

// gatherRows copies the row at each index of the block.
func (s sparseLoop) gatherRows() {
	const ahead = 4 // rows; the processor cannot predict where each one starts
	k, last := s.IntVar(s.first), s.IntSub(s.IntAdd(s.first, s.rows), vir.N(1))
	to := s.rowsOf(s.node)
	s.eachRow([]view{to}, shortRunCycles, func(rows []vir.Int) {
		s.Prefetch(s.At(s.rowAt(s.source, s.offset(s.IntMin(s.IntAdd(k, vir.N(ahead)), last)))))
		s.copyCells(to.at(rows[0]), s.source.at(s.rowAt(s.source, s.offset(k))), s.count(s.node.Type.Cols))
		s.Advance(k, vir.N(1))
	})
}

// eachSparseRow runs body for count rows from first, with the range of each one's stored cells and its address in v.
func (s sparseLoop) eachSparseRow(first, count vir.Int, v view, body func(from, to, row vir.Int)) {
	row, from := s.IntVar(v.base), s.IntVar(s.offset(first))
	s.For(s.IntAdd(first, vir.N(1)), s.IntAdd(s.IntAdd(first, count), vir.N(1)), vir.N(1), func(next vir.Int) {
		to := s.offset(next)
		body(from, to, row)
		s.SetInt(from, to)
		s.Advance(row, v.stride)
		s.Poll(vir.N(shortRunCycles))
	})
}

// eachCell runs body, which costs about the given cycles, for each stored cell in a range of any length.
func (s sparseLoop) eachCell(from, to vir.Int, cycles int, body func(k vir.Int)) {
	const cellsPerPoll = 128
	k := s.IntVar(from)
	s.While(k.Is(vir.Less, to), func() {
		end := s.IntMin(s.IntAdd(k, vir.N(cellsPerPoll)), to)
		s.Poll(s.times(s.IntSub(end, k), cycles))
		s.DoWhile(func() vir.Condition {
			body(k)
			s.Advance(k, vir.N(1))
			return k.Is(vir.Less, end)
		})
	})
}

// sparsePrefetchDistance is how many stored cells ahead a dense row is prefetched. The hardware cannot predict these
// indirect accesses.
const sparsePrefetchDistance = 24

// prefetch prefetches the first bytes of the row of v that a later stored cell indexes.
func (s sparseLoop) prefetch(v view, k vir.Int, bytes int) {
	if s.Lanes() == 1 {
		return
	}
	last := s.IntSub(s.count(s.node.Args[graph.ColsArg].Type.Rows), vir.N(1))
	row := s.rowAt(v, s.index(s.IntMin(s.IntAdd(k, vir.N(sparsePrefetchDistance)), last)))
	for offset := 0; offset < bytes; offset += fused.LineBytes {
		s.PrefetchFar(s.At(row, vir.N(offset)))
	}
	s.PrefetchFar(s.At(row, vir.N(bytes-1))) // rows need not start a line
}

func (s sparseLoop) densify() {
	s.eachSparseRow(s.first, s.rows, s.rowsOf(s.node), func(from, to, row vir.Int) {
		s.fillRun(row, s.count(s.node.Type.Cols), s.Const(0))
		s.eachCell(from, to, 4, func(k vir.Int) { s.StoreFirst(s.At(row, s.bytes(s.index(k))), s.value(k)) })
	})
}

// eachResult writes one number for each stored cell of the block.
func (s sparseLoop) eachResult(cycles int, result func(k vir.Int) vir.Vec) {
	base := s.IntSub(s.rowsOf(s.node).base, s.bytes(s.first))
	s.eachCell(s.first, s.IntAdd(s.first, s.rows), cycles, func(k vir.Int) {
		x := result(k)
		s.StoreFirst(s.At(base, s.bytes(k)), x)
	})
}

func (s sparseLoop) mask() {
	t := s.node.Args[graph.ValuesArg].Type
	s.eachResult(8, func(k vir.Int) vir.Vec {
		row := s.source.base
		if t.Rows != graph.One && t.Cols != graph.One {
			row = s.rowAt(s.source, s.entry(graph.RowsArg, k))
		}
		return s.Broadcast(s.At(row, s.bytes(s.index(k))))
	})
}

func (s sparseLoop) sddmm() {
	const maxPrefetched = 4 * fused.LineBytes
	width, right := s.integer(s.node.Args[graph.SizeArg]), s.dense()
	prefetched := fused.LineBytes
	if cells, known := width.Known(); known {
		prefetched = min(cells, maxPrefetched/s.size) * s.size
	}
	s.eachResult(shortRunCycles, func(k vir.Int) vir.Vec {
		s.prefetch(right, k, prefetched)
		x, y := s.rowAt(s.source, s.entry(graph.RowsArg, k)), s.rowAt(right, s.index(k))
		sum := s.Var(s.Const(0), 1)
		s.eachTile(width, 2, func(t columnTile) {
			for i := range t.vectors {
				s.Set(sum, s.RelaxedMulAdd(s.Load(s.tileAddr(x, t, i), t.part(i)), s.Load(s.tileAddr(y, t, i), t.part(i)), sum))
			}
		})
		return s.ReduceLanes(sum, s.Add)
	})
}

// columnTile is some vectors of a dense row.
type columnTile struct {
	offset  vir.Int // in bytes
	vectors int
	last    vir.ActiveLanes
}

func (t columnTile) part(i int) vir.ActiveLanes {
	if i == t.vectors-1 {
		return t.last
	}
	return vir.AllLanes
}

func (s sparseLoop) tileAddr(row vir.Int, t columnTile, i int) vir.Addr {
	return s.At(row, t.offset, vir.N(i*s.VectorBytes()))
}

// eachTile divides a row into tiles of up to most vectors, which is a power of two.
func (s sparseLoop) eachTile(cells vir.Int, most int, body func(columnTile)) {
	lanes := s.Lanes()
	wide, step := s.bytes(s.RoundDown(cells, most*lanes)), vir.N(most*s.VectorBytes())
	s.For(vir.N(0), wide, step, func(offset vir.Int) {
		body(columnTile{offset, most, vir.AllLanes})
		if n, known := cells.Known(); !known || n > shortRunVectors*lanes {
			s.Poll(vir.N(most))
		}
	})
	if n, known := cells.Known(); known {
		if rest := n % (most * lanes); rest > 0 {
			body(columnTile{wide, (rest + lanes - 1) / lanes, s.FirstLanes(vir.N((rest-1)%lanes + 1))})
		}
		return
	}
	for vectors := most / 2; vectors > 0; vectors /= 2 {
		s.If(s.IntAnd(cells, vir.N(vectors*lanes)).Is(vir.Greater, vir.N(0)), func() {
			body(columnTile{s.bytes(s.RoundDown(cells, 2*vectors*lanes)), vectors, vir.AllLanes})
		})
	}
	rest := s.IntAnd(cells, vir.N(lanes-1))
	s.If(rest.Is(vir.Greater, vir.N(0)), func() { body(columnTile{s.bytes(s.RoundDown(cells, lanes)), 1, s.FirstLanes(rest)}) })
}

// productVectors is the most vectors of a dense row that a product keeps in registers.
const productVectors = 8

// spmm sums, for each sparse row, the dense rows that its stored cells index, weighted by their values.
func (s sparseLoop) spmm() {
	s.eachTile(s.count(s.node.Type.Cols), productVectors, func(t columnTile) {
		s.Scope(func() {
			dense, result := s.dense(), s.rowsOf(s.node)
			dense.base, result.base, t.offset = s.IntAdd(dense.base, t.offset), s.IntAdd(result.base, t.offset), vir.N(0)
			s.eachSparseRow(s.first, s.rows, result, func(from, to, row vir.Int) {
				sums := s.Var(s.Const(0), t.vectors)
				s.eachCell(from, to, 4*t.vectors, func(k vir.Int) {
					s.prefetch(dense, k, t.vectors*s.VectorBytes())
					x, terms := s.value(k), s.rowAt(dense, s.index(k))
					for i := range t.vectors {
						s.Set(sums.At(i), s.RelaxedMulAdd(x, s.loadPart(s.tileAddr(terms, t, i), t.part(i)), sums.At(i)))
					}
				})
				for i := range t.vectors {
					s.Store(s.tileAddr(row, t, i), sums.At(i), t.part(i))
				}
			})
		})
	})
}

// transposedSpMM scatters each dense row to the result rows that the matching sparse row indexes. It runs on one
// thread, since a copy of the result for each thread could cost more than the product.
func (s sparseLoop) transposedSpMM() {
	t := s.node.Type
	s.Scope(func() { s.fillRun(s.whole(s.node).base, s.count(t.Rows, t.Cols), s.Const(0)) })
	s.eachTile(s.count(t.Cols), productVectors, func(tile columnTile) {
		s.Scope(func() {
			dense, result := s.dense(), s.whole(s.node)
			dense.base, result.base, tile.offset = s.IntAdd(dense.base, tile.offset), s.IntAdd(result.base, tile.offset), vir.N(0)
			s.eachSparseRow(vir.N(0), s.count(s.node.Args[graph.DenseArg].Type.Rows), dense, func(from, to, row vir.Int) {
				var terms vir.Vec
				for i := range tile.vectors {
					terms = append(terms, s.loadPart(s.tileAddr(row, tile, i), tile.part(i))...)
				}
				s.eachCell(from, to, 6*tile.vectors, func(k vir.Int) {
					if t.Cols != graph.One {
						s.prefetch(result, k, tile.vectors*s.VectorBytes())
					}
					x, sums := s.value(k), s.rowAt(result, s.index(k))
					for i := range tile.vectors {
						at := s.tileAddr(sums, tile, i)
						s.Store(at, s.RelaxedMulAdd(x, terms.At(i), s.loadPart(at, tile.part(i))), tile.part(i))
					}
				})
			})
		})
	})
}
