package lower

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// step is the body of a pass: all the stage's work on some vectors.
type step struct {
	*pass
	shared  map[*graph.Node]vir.Vec // loads that serve all the rows
	columns map[*graph.Node]vir.Vec // column aggregates of the rows so far
}

func (p *pass) step(positions []position) {
	s := step{p, map[*graph.Node]vir.Vec{}, map[*graph.Node]vir.Vec{}}
	p.prefetch(positions)
	together := 1
	if p.unrolling.interleaved {
		together = len(positions)
	}
	for i := 0; i < len(positions); i += together {
		if positions[i].row == 0 {
			clear(s.shared)
			clear(s.columns)
		}
		s.bundle(positions[i : i+together])
	}
}

func (p *pass) address(cur *cursor, at position) vir.Addr {
	return p.At(cur.address, p.times(cur.pitch, at.row), vir.N(cur.offset+at.vector*p.Lanes()*cur.cellBytes))
}

// bundle processes some vectors in lockstep. Its stores come last, since a result may alias an input.
func (s step) bundle(positions []position) {
	c := s.newCells(func(n *graph.Node) vir.Vec { return s.fetch(cursorKey{node: n}, positions) })
	c.invariant = s.usesReciprocal
	for _, n := range s.stage.Nodes {
		s.at(n)
		switch {
		case n.Op.IsCellwise():
			c.compute(n)
		case n.Op == graph.SliceCols:
			c.values[n] = s.fetch(cursorKey{n, true}, positions)
		case s.stage.Finishes(n):
			c.values[n] = s.finishRows(n, positions)
		case s.isNarrow(n):
			s.reduceNarrow(c, n, positions[0].live)
		case n.Axis == graph.EachColumn:
			s.reduceColumns(c, n, positions)
		default:
			s.reduceInLanes(c, n, positions)
		}
	}
	for _, n := range s.stage.Stores {
		s.at(n)
		cur := s.cursorOf[cursorKey{node: n}]
		s.store(cur, c.toStore(cur.view, n), positions)
	}
}

// usesReciprocal reports whether a divisor is invariant for long enough that its reciprocal is worth computing.
func (s step) usesReciprocal(n *graph.Node) bool {
	divisor := n.Args[1].Type
	return s.unrolling.reciprocals && s.rows == 1 && s.loops && (divisor.IsScalar() || s.stage.Kind == fused.RowSweep && divisor.Cols == graph.One)
}

func (s step) store(cur *cursor, v vir.Vec, positions []position) {
	if cur.columns > 0 {
		s.storeColumns(cur, v, positions[0].live)
		return
	}
	for i, at := range positions {
		if s.nonTemporal {
			s.StoreNonTemporal(s.address(cur, at), v.At(i))
		} else {
			s.storeCells(cur.view, s.address(cur, at), v.At(i), cur.partIn(at.live))
		}
	}
}

func (s step) fetch(key cursorKey, positions []position) (v vir.Vec) {
	cur, n := s.cursorOf[key], key.node
	if cur.columns > 0 {
		return s.fetchColumns(cur, positions[0].live)
	}
	if cur.fixed {
		for _, at := range positions {
			v = append(v, s.rowCells[n][at.row])
		}
		return v
	}
	if cur.stride == vir.N(0) && s.rows > 1 {
		if s.shared[n] == nil {
			s.shared[n] = s.loadCells(cur.view, s.address(cur, positions[0]), cur.partIn(positions[0].live))
		}
		return s.shared[n]
	}
	for _, at := range positions {
		v = append(v, s.loadCells(cur.view, s.address(cur, at), cur.partIn(at.live))...)
	}
	return v
}

// finishRows finishes a row aggregate for a vector of rows.
func (s step) finishRows(n *graph.Node, positions []position) (v vir.Vec) {
	cur, red := s.cursorOf[cursorKey{n, true}], s.reducer(n)
	for _, at := range positions {
		row := func(i int) vir.Vec { return s.Load(s.Offset(s.address(cur, at), vir.N(i*cur.cellBytes)), vir.AllLanes) }
		v = append(v, red.negateIfMax(s.TransposeReduce(row, red.combine))...)
	}
	return v
}

func (s step) reduceInLanes(c *cells, n *graph.Node, positions []position) {
	for i, at := range positions {
		sum := &s.sums[n][at.row*s.vectors+at.vector]
		s.update(sum, c.term(n, i, *sum, at.live))
	}
}

func (s step) update(sum *vir.Vec, combined vir.Vec) {
	if s.loops {
		s.Set(*sum, combined)
	} else {
		*sum = combined
	}
}

// reduceColumns combines the current rows in registers, and then updates memory once. Dead lanes go to its padding.
func (s step) reduceColumns(c *cells, n *graph.Node, positions []position) {
	cur := s.cursorOf[cursorKey{n, true}]
	for i, at := range positions {
		addr := s.address(cur, at)
		if s.rows == 1 {
			s.Store(addr, c.term(n, i, s.Load(addr, vir.AllLanes), vir.AllLanes), vir.AllLanes)
		} else if s.columns[n] = c.term(n, i, s.columns[n], vir.AllLanes); at.row == s.rows-1 {
			s.Store(addr, s.reducer(n).combine(s.Load(addr, vir.AllLanes), s.columns[n]), vir.AllLanes)
		}
	}
}
