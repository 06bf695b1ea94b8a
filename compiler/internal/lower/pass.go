package lower

import (
	"math/bits"
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// pass is one traversal of a run of cells by a sweep: one row, or several unrolled and jammed.
type pass struct {
	*sweep
	rows, vectors int  // in flight; one of them is 1
	short         bool // the run is known to be too short to need a flush of its sums, or a poll
	nonTemporal   bool // its stores bypass the cache
	multiStream   bool // each of its rows belongs to a different stream

	rowCells map[*graph.Node]vir.Vec // each row's value of a column that is broadcast
	// sums holds, for each aggregate, an accumulator for each vector in flight. They are variables if there is a loop,
	// and otherwise plain values, nil until their first term.
	sums         map[*graph.Node][]vir.Vec
	loops        bool
	accumulators map[*graph.Node][]*accumulator // what the sums of a long run are flushed to: one for each row, or one for all
}

// position locates one vector relative to the cursors.
type position struct {
	row, vector int
	live        vir.ActiveLanes
}

func (s *sweep) newPass(rows, vectors int, short bool) *pass {
	return &pass{
		sweep: s, rows: rows, vectors: vectors, short: short,
		rowCells: map[*graph.Node]vir.Vec{}, sums: map[*graph.Node][]vir.Vec{}, accumulators: map[*graph.Node][]*accumulator{},
	}
}

// over processes width cells, and returns the number of cells by which the cursors have advanced.
func (p *pass) over(width vir.Int) (moved vir.Int) {
	if p.padded() {
		width = p.RoundUp(width, p.Lanes())
	}
	step := p.vectors * p.Lanes()
	known, isKnown := width.Known()
	p.short = p.short || isKnown && known <= step*p.unrolling.run
	p.loops = !isKnown || known >= 2*step
	p.start()

	moved = p.RoundDown(width, step)
	if p.mayStoreNonTemporal() {
		p.IfElse(p.storesNonTemporal().Not(), func() { p.mainLoop(moved) }, func() {
			nonTemporal := *p
			nonTemporal.nonTemporal = true
			nonTemporal.mainLoop(moved)
		})
	} else {
		p.mainLoop(moved)
	}
	if isKnown {
		p.step(p.positions(known % step))
	} else if step > 1 && (p.vectors > 1 || !p.padded()) {
		p.tailLoop(p.IntSub(width, moved))
		moved = p.RoundUp(width, p.Lanes())
	}
	p.finish()
	if !p.group.Flat {
		p.Poll(p.IntAdd(p.times(p.IntMin(p.IntShr(width, p.laneShift()), vir.N(p.vectors*p.unrolling.run)), p.rows*p.unrolling.cycles), vir.N(16*p.rows)))
	}
	return moved
}

func (l *lowerer) laneShift() int { return bits.TrailingZeros(uint(l.Lanes())) }

func (p *pass) start() {
	for _, cur := range p.cursors {
		if cur.fixed && !cur.holdsReduction(p.sweep) {
			p.at(cur.node)
			for row := range p.rows {
				p.rowCells[cur.node] = append(p.rowCells[cur.node], p.broadcastCell(cur.view, p.address(cur, position{row: row}))...)
			}
		}
	}
	for _, n := range p.aggregates {
		p.at(n)
		p.sums[n] = p.newSums(n, p.rows*p.vectors)
		if n.Axis == graph.AllCells {
			p.accumulators[n] = []*accumulator{p.lowerer.accumulators[n]}
		} else if isFloatSum(n) && !p.short {
			for range p.rows {
				p.accumulators[n] = append(p.accumulators[n], p.reducer(n).newAccumulator())
			}
		}
	}
}

func (cur *cursor) holdsReduction(s *sweep) bool { return s.cursorOf[cursorKey{cur.node, true}] == cur }

func (p *pass) newSums(n *graph.Node, count int) []vir.Vec {
	sums := make([]vir.Vec, count)
	for i := range sums {
		if p.loops {
			sums[i] = p.Var(p.reducer(n).identity(), 1)
		}
	}
	return sums
}

// mainLoop processes a multiple of the vectors in flight, in runs short enough to be summed without compensation.
func (p *pass) mainLoop(cells vir.Int) {
	step := p.vectors * p.Lanes()
	iteration := func() {
		p.step(p.positions(step))
		p.advance(step)
	}
	if p.short {
		p.countDown(cells, step, iteration)
		return
	}
	p.If(cells.Is(vir.Greater, vir.N(0)), func() {
		left := p.IntVar(cells)
		more := left.Is(vir.Greater, vir.N(0))
		p.DoWhile(func() vir.Condition {
			run := p.IntMin(left, vir.N(step*p.unrolling.run))
			p.SetInt(left, p.IntSub(left, run))
			p.countDownFromPositive(run, step, iteration)
			p.IfUnlikely(more, p.endRun)
			return more
		})
	})
}

func (p *pass) endRun() {
	for _, n := range p.aggregates {
		if isFloatSum(n) {
			p.at(n)
			p.flush(n, (*accumulator).add)
			for _, sum := range p.sums[n] {
				p.Set(sum, p.Const(0))
			}
		}
	}
	p.Poll(vir.N(p.unrolling.run * p.rows * p.vectors * p.unrolling.cycles))
}

// tailLoop takes what the main loop leaves, a vector at a time.
func (p *pass) tailLoop(rest vir.Int) {
	lanes := vir.N(p.Lanes())
	one := func(live vir.ActiveLanes) {
		positions := make([]position, p.rows)
		for row := range positions {
			positions[row] = position{row: row, live: live}
		}
		p.step(positions)
		p.advance(p.Lanes())
	}
	p.If(rest.Is(vir.Greater, vir.N(0)), func() {
		if p.vectors == 1 {
			one(p.FirstLanes(rest))
			return
		}
		defer p.separateTailSums()()
		switch {
		case p.padded() || p.Lanes() == 1:
			p.countDownFromPositive(rest, p.Lanes(), func() { one(vir.AllLanes) })
		case p.unrolling.interleaved: // one copy of heavy work is enough
			p.For(vir.N(0), rest, lanes, func(i vir.Int) { one(p.FirstLanes(p.IntMin(p.IntSub(rest, i), lanes))) })
		default:
			p.countDown(p.RoundDown(rest, p.Lanes()), p.Lanes(), func() { one(vir.AllLanes) })
			last := p.IntAnd(rest, vir.N(p.Lanes()-1))
			p.If(last.Is(vir.Greater, vir.N(0)), func() { one(p.FirstLanes(last)) })
		}
	})
}

// separateTailSums gives the tail its own accumulators, so that it does not lengthen a run, until restore is called.
func (p *pass) separateTailSums() (restore func()) {
	main := p.sums
	p.sums = map[*graph.Node][]vir.Vec{}
	for _, n := range p.aggregates {
		red, sums := p.reducer(n), main[n]
		p.Set(sums[0], red.combine(sums[0], sums[1]))
		p.Set(sums[1], red.identity())
		p.sums[n] = sums[1:2]
	}
	return func() { p.sums = main }
}

// positions returns the vectors that hold the given number of cells of each row.
func (p *pass) positions(cells int) []position {
	var positions []position
	for row := range p.rows {
		for i := 0; i*p.Lanes() < cells; i++ {
			positions = append(positions, position{row, i, p.FirstLanes(vir.N(min(cells-i*p.Lanes(), p.Lanes())))})
		}
	}
	return positions
}

func (p *pass) advance(cells int) {
	for _, cur := range p.cursors {
		if !cur.fixed {
			p.Advance(cur.address, vir.N(cells*cur.cellBytes))
		}
	}
}

// combined reduces the partial sums to one vector, skipping those that have no term yet.
func (p *pass) combined(n *graph.Node, sums []vir.Vec) vir.Vec {
	var bundle vir.Vec
	for _, sum := range sums {
		bundle = append(bundle, sum...)
	}
	if bundle == nil {
		return p.reducer(n).identity()
	}
	return p.reducer(n).combineAll(bundle)
}

// flush adds an aggregate's partial sums to its accumulators. The first of packedSums does so for all of them.
func (p *pass) flush(n *graph.Node, add func(*accumulator, vir.Vec)) {
	accumulators := p.accumulators[n]
	switch slices.Index(p.packedSums, n) {
	case -1:
		each := len(p.sums[n]) / len(accumulators)
		for i, acc := range accumulators {
			add(acc, p.combined(n, p.sums[n][i*each:][:each]))
		}
	case 0:
		runs := make(vir.Vec, len(p.packedSums))
		for i, sum := range p.packedSums {
			runs[i] = p.combined(sum, p.sums[sum])[0]
		}
		add(accumulators[0], p.TransposeReduce(runs.At, p.Add))
	}
}

// finish passes the run's aggregates on, to their accumulators or to scratch memory.
func (p *pass) finish() {
	for _, n := range p.aggregates {
		p.at(n)
		switch {
		case n.Axis == graph.AllCells && p.group.Flat && !p.multiStream:
			p.flush(n, (*accumulator).addLast)
		case n.Axis == graph.AllCells:
			p.flush(n, (*accumulator).add)
		default:
			for row := range p.rows {
				lanes := p.combined(n, p.sums[n][row*p.vectors:][:p.vectors])
				if accumulators := p.accumulators[n]; accumulators != nil {
					accumulators[row].addLast(lanes)
					lanes = accumulators[row].result()
				}
				p.Store(p.address(p.cursorOf[cursorKey{n, true}], position{row: row}), lanes, vir.AllLanes)
			}
		}
	}
}
