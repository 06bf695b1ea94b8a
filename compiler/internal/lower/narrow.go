package lower

import (
	"math/bits"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// A narrow stage holds a vector of rows as a bundle with a vector for each column. A value with one cell in each row is
// a bundle of one, and so is broadcast like any other.

// isNarrow reports whether the stage works on the node as a bundle of columns.
func (s *sweep) isNarrow(n *graph.Node) bool {
	return s.stage.Kind == fused.NarrowSweep && fused.Width(n) != graph.One && !s.stage.Finishes(n)
}

func (s *sweep) openColumns(n *graph.Node) {
	v := s.rowsOrBroadcast(n)
	v.cellBytes, _ = v.stride.Known()
	s.open(cursorKey{node: n}, v, false).columns = n.Type.Cols.N
}

// rowChunk returns the address and the lanes of one vector of a row, from the given column on. A row past the last
// live one maps to that one. The lanes are rounded up to a power of two, which needs no mask, if that stays within the
// current rows.
func (s step) rowChunk(cur *cursor, row, column int, live vir.ActiveLanes) (vir.Addr, vir.ActiveLanes) {
	cells, offset := min(cur.columns-column, s.Lanes()), vir.N(row*cur.cellBytes)
	rounded := 1 << bits.Len(uint(cells-1))
	if cur.padded || live.IsAll() && (column+rounded)*s.size <= (s.Lanes()-row)*cur.cellBytes {
		cells = rounded
	}
	if !live.IsAll() && row > 0 {
		offset = s.IntMin(offset, s.times(s.IntSub(live.Count, vir.N(1)), cur.cellBytes))
	}
	return s.At(cur.address, offset, vir.N(column*s.size)), s.FirstLanes(vir.N(cells))
}

func (s step) fetchColumns(cur *cursor, live vir.ActiveLanes) (columns vir.Vec) {
	if cur.cellBytes == 0 { // one row serves all
		for column := range cur.columns {
			columns = append(columns, s.Broadcast(s.At(cur.address, vir.N(column*s.size)))...)
		}
		return columns
	}
	for column := 0; column < cur.columns; column += s.Lanes() {
		var rows vir.Vec
		for row := range s.Lanes() {
			rows = append(rows, s.Load(s.rowChunk(cur, row, column, live))...)
		}
		columns = append(columns, s.Transpose(rows)...)
	}
	return columns[:cur.columns]
}

// storeColumns transposes columns back into rows and stores them. Stores may overlap, so the correct value of a cell
// must be written last. A full vector of rows goes forwards, overwriting the excess lanes of the row before. A partial
// one goes backwards, overwriting what its dead lanes stored.
func (s step) storeColumns(cur *cursor, columns vir.Vec, live vir.ActiveLanes) {
	lanes := s.Lanes()
	for first := (cur.columns - 1) / lanes * lanes; first >= 0; first -= lanes {
		var square vir.Vec
		for column := first; column < min(first+lanes, cur.columns); column++ {
			square = append(square, columns.At(column)...)
		}
		rows := s.Transpose(square)
		for row := range lanes {
			if !live.IsAll() {
				row = lanes - 1 - row
			}
			addr, part := s.rowChunk(cur, row, first, live)
			s.Store(addr, rows.At(row), part)
		}
	}
}

// reduceNarrow evaluates an aggregate of narrow rows.
func (s step) reduceNarrow(c *cells, n *graph.Node, live vir.ActiveLanes) {
	const chain = 4 // short, so that a row adds little to the error of a sum over all cells
	red, width := s.reducer(n), fused.Width(n).N
	var chains vir.Vec
	for first := 0; first < width; first += chain {
		var acc vir.Vec
		for column := first; column < min(first+chain, width); column++ {
			acc = c.term(n, column, acc, vir.AllLanes)
		}
		chains = append(chains, acc...)
	}
	combined := red.combineAll(chains)
	if n.Axis == graph.EachRow {
		c.values[n] = red.negateIfMax(combined)
		return
	}
	sum := &s.sums[n][0]
	if *sum != nil {
		combined = red.combine(*sum, combined)
	}
	s.update(sum, red.masked(live, combined, *sum))
}
