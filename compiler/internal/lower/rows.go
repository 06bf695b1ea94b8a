package lower

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// integer returns an integer scalar.
func (l *lowerer) integer(n *graph.Node) vir.Int { return l.count(graph.SizeOf(n)) }

// eachRow runs body for each row of the block, with the address of that row in each of the matrices.
func (l *lowerer) eachRow(views []view, cycles int, body func(rows []vir.Int)) {
	rows := make([]vir.Int, len(views))
	for i, v := range views {
		rows[i] = l.IntVar(v.base)
	}
	l.countDownFromPositive(l.rows, 1, func() {
		body(rows)
		for i, v := range views {
			l.Advance(rows[i], v.stride)
		}
		l.Poll(vir.N(cycles))
	})
}

// loadPart is Load, but reads a single cell without a mask. The other lanes are then unspecified.
func (l *lowerer) loadPart(from vir.Addr, part vir.ActiveLanes) vir.Vec {
	if part.Count == vir.N(1) {
		return l.Broadcast(from)
	}
	return l.Load(from, part)
}

// loadAt is loadPart for the cells of a view, at the offset of some lanes from its base.
func (l *lowerer) loadAt(from view, offset vir.Int, part vir.ActiveLanes) vir.Vec {
	addr := l.At(from.base, l.offsetIn(from, offset))
	if part.Count == vir.N(1) {
		return l.broadcastCell(from, addr)
	}
	return l.loadCells(from, addr, part)
}

// copyCells copies a run of cells from the base of one view to that of another.
func (l *lowerer) copyCells(to, from view, cells vir.Int) {
	l.eachVector(cells, func(offset vir.Int, part vir.ActiveLanes) {
		l.storeCells(to, l.At(to.base, l.offsetIn(to, offset)), l.loadAt(from, offset, part), part)
	})
}

func (l *lowerer) copyRun(to, from, cells vir.Int) {
	l.copyCells(view{base: to}, view{base: from}, cells)
}

func (l *lowerer) fillRun(to, cells vir.Int, value vir.Vec) {
	l.eachVector(cells, func(offset vir.Int, part vir.ActiveLanes) { l.Store(l.At(to, offset), value, part) })
}

// columnsOf returns a view of a range of columns in the block's rows.
func (l *lowerer) columnsOf(n *graph.Node) view {
	v := l.from(l.rowsOf(n.Args[0]), vir.N(0), l.integer(n.Args[1]))
	v.padded = false
	return v
}

func (l *lowerer) copyRows(to, from view, cells vir.Int) {
	n, known := cells.Known()
	mayBeLong := l.Lanes() > 1 && (!known || n*l.size > 2*rowPrefetchDistance)
	l.Scope(func() {
		l.eachRow([]view{to, from}, shortRunCycles, func(rows []vir.Int) {
			l.eachVector(cells, func(offset vir.Int, part vir.ActiveLanes) {
				target := l.At(rows[0], l.offsetIn(to, offset))
				if mayBeLong && part.IsAll() {
					l.PrefetchFar(l.At(rows[1], l.offsetIn(from, offset), vir.N(rowPrefetchDistance)))
					l.PrefetchFar(l.Offset(target, vir.N(rowPrefetchDistance)))
				}
				l.storeCells(to, target, l.loadAt(from.at(rows[1]), offset, part), part)
			})
		})
	})
}

// column copies out a single column, whose cells are not contiguous as a sweep needs.
func (l *lowerer) column(n *graph.Node) { l.copyRows(l.rowsOf(n), l.columnsOf(n), vir.N(1)) }

// concatCols puts matrices side by side, but for those that were computed in their places. A copy is that for one matrix.
func (l *lowerer) concatCols(n *graph.Node) {
	to, column := l.rowsOf(n), vir.N(0)
	for _, part := range n.Args {
		cells := l.count(part.Type.Cols)
		if first, known := column.Known(); !known || l.group.Buffers[part] != l.group.Buffers[n].Part(first) {
			l.copyRows(l.from(to, vir.N(0), column), l.rowsOf(part), cells)
		}
		column = l.IntAdd(column, cells)
	}
}

// scanState returns where a scan keeps each column's running value and compensation term between blocks.
func (l *lowerer) scanState(n *graph.Node) (value, compensation vir.Int) {
	region := l.group.Scratch[n].Accumulator
	return l.regions[region], l.IntAdd(l.regions[region], l.runBytes(region))
}

func (l *lowerer) startScan(n *graph.Node) {
	value, compensation := l.scanState(n)
	l.eachVector(l.count(n.Type.Cols), func(offset vir.Int, _ vir.ActiveLanes) {
		l.Store(l.At(value, offset), l.reducer(n).identity(), vir.AllLanes)
		l.Store(l.At(compensation, offset), l.Const(0), vir.AllLanes)
	})
}

// scan goes down the block a vector of columns at a time.
func (l *lowerer) scan(n *graph.Node) {
	const cyclesPerRow = 20
	red := l.reducer(n)
	valueAt, compensationAt := l.scanState(n)
	l.eachVector(l.count(n.Type.Cols), func(offset vir.Int, part vir.ActiveLanes) {
		views := []view{l.rowsOf(n)}
		for _, arg := range n.Args {
			views = append(views, l.rowsOf(arg))
		}
		t := accumulator{reducer: red, value: l.Var(l.Load(l.At(valueAt, offset), vir.AllLanes), 1)}
		if red.compensates() && len(n.Args) == 1 {
			t.compensation = l.Var(l.Load(l.At(compensationAt, offset), vir.AllLanes), 1)
		}
		l.eachRow(views, cyclesPerRow, func(rows []vir.Int) {
			if len(n.Args) > 1 {
				l.Set(t.value, l.Mul(t.value, l.loadAt(views[2].at(rows[2]), offset, part)))
			}
			t.add(red.negateIfMax(l.loadAt(views[1].at(rows[1]), offset, part)))
			l.storeCells(views[0], l.At(rows[0], l.offsetIn(views[0], offset)), red.negateIfMax(t.value), part)
		})
		l.Store(l.At(valueAt, offset), t.value, vir.AllLanes)
		if t.compensation != nil {
			l.Store(l.At(compensationAt, offset), t.compensation, vir.AllLanes)
		}
	})
}
