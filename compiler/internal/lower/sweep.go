package lower

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// sweep writes a stage of cell-wise work and aggregates.
type sweep struct {
	*lowerer
	stage      *fused.Stage
	unrolling  unrolling
	aggregates []*graph.Node            // those that it reduces along the run of cells
	cursors    []*cursor                // one for each pointer
	inBuffer   map[fused.Buffer]*cursor // over all columns of a buffer, of which parts are taken
	cursorOf   map[cursorKey]*cursor
}

// cursor is a pointer that moves through a matrix with the sweep.
type cursor struct {
	view
	*pointer
	offset int // in bytes, from the pointer
	node   *graph.Node
	// fixed says that it does not advance along a row: it points at the row's only cell, or at its partial aggregate.
	fixed bool
	// columns, unless it is 0, is the width of narrow rows, each of which counts as one cell.
	columns int
}

// pointer is shared by the cursors over parts of one buffer's rows, which spares registers.
type pointer struct {
	address vir.Int // a variable
	pitch   vir.Int // the bytes between rows that are jammed together
}

// cursorKey distinguishes the memory that a node works in from the buffer of its value.
type cursorKey struct {
	node    *graph.Node
	scratch bool
}

func (l *lowerer) newSweep(stage *fused.Stage) *sweep {
	s := &sweep{lowerer: l, stage: stage, cursorOf: map[cursorKey]*cursor{}, inBuffer: map[fused.Buffer]*cursor{}}
	computed := make(map[*graph.Node]bool, len(stage.Nodes))
	for _, n := range stage.Nodes {
		computed[n] = true
		if n.Op == graph.SliceCols {
			s.openSlice(n)
		} else if !s.stage.Finishes(n) {
			for _, arg := range n.Args {
				if !computed[arg] && !arg.Type.IsScalar() {
					s.openValue(arg)
				}
			}
		}
		if n.Op.IsAggregate() {
			s.openAggregate(n)
		}
	}
	for _, n := range stage.Stores {
		s.openValue(n)
	}
	s.unrolling = s.chooseUnrolling()
	return s
}

func (s *sweep) openValue(n *graph.Node) {
	switch {
	case s.cursorOf[cursorKey{node: n}] != nil:
	case s.stage.Kind == fused.NarrowSweep && n.Type.Cols != graph.One:
		s.openColumns(n)
	case s.group.Buffers[n].IsPart && s.stage.Kind == fused.RowSweep:
		s.openPart(cursorKey{node: n}, s.group.Buffers[n])
	default:
		s.open(cursorKey{node: n}, s.rowsOrBroadcast(n), s.stage.Kind == fused.RowSweep && n.Type.Rows == s.group.Rows && n.Type.Cols == graph.One)
	}
}

func (s *sweep) openSlice(n *graph.Node) {
	if first := graph.SizeOf(n.Args[1]); first.Known() && s.stage.Kind == fused.RowSweep {
		s.openPart(cursorKey{n, true}, s.group.Buffers[n.Args[0]].Part(first.N))
	} else {
		s.open(cursorKey{n, true}, s.columnsOf(n), false)
	}
}

func (s *sweep) openPart(key cursorKey, part fused.Buffer) {
	all := part
	if all.Column = 0; s.inBuffer[all] == nil {
		v := s.rowsIn(all)
		v.padded = false
		s.inBuffer[all] = s.open(key, v, false)
	}
	cur := *s.inBuffer[all]
	cur.node, cur.offset = key.node, part.Column*cur.cellBytes
	s.cursorOf[key] = &cur
}

func (s *sweep) openAggregate(n *graph.Node) {
	vectors := view{stride: vir.N(s.VectorBytes()), cellBytes: s.VectorBytes(), padded: true}
	switch n.Axis {
	case graph.EachColumn:
		s.open(cursorKey{n, true}, view{base: s.matrixAccumulator(n).run, stride: vir.N(0), cellBytes: s.size, padded: true}, false)
		return
	case graph.EachRow:
		if s.isNarrow(n) {
			return
		}
		vectors.base = s.regions[s.group.Scratch[n].Lanes]
		s.open(cursorKey{n, true}, s.from(vectors, s.scratchRow, vir.N(0)), !s.stage.Finishes(n))
	}
	if !s.stage.Finishes(n) {
		s.aggregates = append(s.aggregates, n)
	}
}

func (s *sweep) open(key cursorKey, v view, fixed bool) *cursor {
	if s.active != nil && !fixed {
		v = s.from(v, vir.N(0), s.active.first)
	}
	cur := &cursor{view: v, pointer: &pointer{s.IntVar(v.base), v.stride}, node: key.node, fixed: fixed}
	s.cursors, s.cursorOf[key] = append(s.cursors, cur), cur
	return cur
}

// padded reports whether the sweep may run on to the end of its last vector.
func (s *sweep) padded() bool {
	for _, cur := range s.cursors {
		if !cur.padded && !cur.fixed || cur.columns > 0 {
			return false
		}
	}
	return len(s.aggregates) == 0
}

// columnSweep runs over the block's rows as one run of cells.
func (l *lowerer) columnSweep(stage *fused.Stage) {
	s := l.newSweep(stage)
	s.newPass(1, s.unrolling.vectors, false).over(l.rows)
}

// rowSweep runs over each row of the block. It unrolls and jams short rows, and unrolls along long ones.
func (l *lowerer) rowSweep(stage *fused.Stage) {
	s, width := l.newSweep(stage), l.count(stage.Width)
	single := l.rows
	if rows := s.unrolling.rows; rows > 1 {
		grouped := l.RoundDown(l.rows, rows)
		if !s.unrolling.anyWidth {
			grouped = l.pick(width.Is(vir.LessEqual, vir.N(s.unrolling.shortRow)), grouped, vir.N(0))
		}
		single = l.IntSub(l.rows, grouped)
		s.eachRows(grouped, rows, 1)
	}
	s.eachRows(single, 1, s.unrolling.vectors)
}

// eachRows processes count rows, with the given numbers of rows and of vectors in each iteration.
func (s *sweep) eachRows(count vir.Int, rows, vectors int) {
	s.If(count.Is(vir.Greater, vir.N(0)), func() {
		s.Scope(func() {
			s.countDownFromPositive(count, rows, func() { s.newPass(rows, vectors, rows > 1 && !s.unrolling.anyWidth).overRows(rows) })
		})
	})
}

// overRows processes the current rows, and advances the cursors by next rows.
func (p *pass) overRows(next int) {
	moved := p.over(p.columnsIn(p.count(p.stage.Width)).count)
	for _, cur := range p.cursors {
		step := p.times(cur.stride, next)
		if !cur.fixed {
			step = p.IntSub(step, p.times(moved, cur.cellBytes))
		}
		p.Advance(cur.address, step)
	}
	p.countUpdate(p.stage)
}
