package lower

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// transposeStage computes the block's rows of a transpose, from as many columns of its argument.
func (l *lowerer) transposeStage(n *graph.Node) {
	const fewRows = 4 // as in an RGBA image: blocks of a vector a side would be mostly empty
	to, from := l.rowsOf(n), l.from(l.whole(n.Args[0]), vir.N(0), l.first)
	if rows := n.Type.Cols; !rows.Known() || rows.N > fewRows || to.cellBytes != from.cellBytes {
		l.transpose(to, from, l.count(rows), l.rows)
		return
	}
	l.loop(l.rows, ints(to.base, from.base), ints(to.stride, vir.N(from.cellBytes)), func(at []vir.Int) {
		for row := range n.Type.Cols.N {
			l.IntStore(l.At(at[0], vir.N(row*to.cellBytes)), l.IntLoad(l.At(at[1], l.times(from.stride, row)), to.cellBytes), to.cellBytes)
		}
	})
	l.Poll(l.times(l.rows, fewRows))
}

// transpose copies a rows x cols matrix, transposed, in blocks of one vector a side. It polls once for each row of
// blocks, so the caller must bound the columns.
func (l *lowerer) transpose(to, from view, rows, cols vir.Int) {
	lanes := vir.N(l.Lanes())
	l.For(vir.N(0), rows, lanes, func(row vir.Int) {
		height := l.IntMin(l.IntSub(rows, row), lanes)
		l.For(vir.N(0), cols, lanes, func(col vir.Int) {
			width := l.IntMin(l.IntSub(cols, col), lanes)
			src, dst := l.from(from, row, col), l.from(to, col, row)
			whole := l.IntMin(height, width).Is(vir.Equal, lanes)
			if l.Lanes() == 1 {
				whole = vir.Always
			}
			l.IfElse(whole, func() { l.transposeBlock(dst, src, lanes, lanes) }, func() { l.transposeBlock(dst, src, height, width) })
		})
		l.Poll(l.times(l.IntAdd(cols, lanes), 2*l.Lanes()))
	})
}

// transposeBlock transposes a block of up to one vector a side. Past the last row it reads that row again. Past the last
// column it writes that column again, going backwards so that the correct value is written last.
func (l *lowerer) transposeBlock(to, from view, height, width vir.Int) {
	lanes := l.Lanes()
	within := func(v view, count vir.Int) func(offset vir.Int) vir.Addr {
		last := l.IntMul(v.stride, l.IntSub(count, vir.N(1)))
		return func(offset vir.Int) vir.Addr {
			if count != vir.N(lanes) {
				offset = l.IntMin(offset, last)
			}
			return l.At(v.base, offset)
		}
	}
	var rows vir.Vec
	source, live, offset := within(from, height), l.FirstLanes(width), l.IntVar(vir.N(0))
	for range lanes {
		rows = append(rows, l.loadCells(from, source(offset), live)...)
		if from.ahead != vir.N(0) && height == vir.N(lanes) && lanes > 1 {
			l.PrefetchFar(l.At(l.IntAdd(from.base, from.ahead), offset))
		}
		l.Advance(offset, from.stride)
	}
	columns := l.Transpose(rows)
	target, live := within(to, width), to.partIn(l.FirstLanes(height))
	l.SetInt(offset, l.times(to.stride, lanes))
	for i := lanes - 1; i >= 0; i-- {
		l.SetInt(offset, l.IntSub(offset, to.stride))
		l.storeCells(to, target(offset), columns.At(i), live)
	}
}
