package lower

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// view is a matrix in memory.
type view struct {
	base, stride vir.Int // in bytes
	cellBytes    int
	elem         tensor.Type // of an operand's cells
	widened      tensor.Type // if it is set, the cells are converted to this type as they are read
	// padded says that a whole vector may be read or written wherever its first lane may.
	padded bool
	ahead  vir.Int // unless it is 0, a transpose that reads the view prefetches this many bytes further on
}

// layOutScratch finds the address of each region. The total must not exceed what the launch configuration asks for.
func (l *lowerer) layOutScratch() {
	next, rows := l.word(rt.ScratchWord), l.word(rt.BlockRowsWord)
	if len(l.group.Regions) > 0 {
		rows = l.IntMul(rows, l.streams())
	}
	for _, r := range l.group.Regions {
		l.regions[r] = next
		var bytes vir.Int
		switch {
		case r.Copies > 0:
			bytes = l.times(l.runBytes(r), r.Copies)
		case len(r.Cells) > 0:
			bytes = l.IntMul(l.runBytes(r), rows)
		default:
			bytes = l.RoundUp(l.times(l.IntAdd(rows, vir.N(fused.PaddingRows)), r.CellBytes), fused.LineBytes)
		}
		next = l.IntAdd(next, bytes)
	}
}

// runBytes returns the padded size of one copy of a region's cells.
func (l *lowerer) runBytes(r *fused.Region) vir.Int {
	return l.RoundUp(l.times(l.count(r.Cells...), r.CellBytes), fused.LineBytes)
}

// whole returns all of an operand.
func (l *lowerer) whole(n *graph.Node) view {
	if n.Type.IsScalar() && l.group.Buffers[n].Operand == nil {
		return l.rowsOf(n)
	}
	v := view{base: l.word(l.group.Words[n]), cellBytes: n.Type.Elem.Size(), elem: n.Type.Elem}
	if s, ok := l.group.Strided[n]; ok {
		v.stride = l.times(l.count(s.Row...), v.cellBytes)
		return l.from(v, vir.N(0), l.count(s.Offset))
	}
	v.stride = l.times(l.count(n.Type.Cols), v.cellBytes)
	return v
}

// rowsOf returns the block's rows of a matrix. In a flat kernel, a row is one cell.
func (l *lowerer) rowsOf(n *graph.Node) view {
	buffer := l.group.Buffers[n]
	v := l.from(l.rowsIn(buffer), vir.N(0), vir.N(buffer.Column))
	v.padded = v.padded && !buffer.IsPart
	return v
}

// rowsOrBroadcast returns the block's rows of a matrix, or the one row that is broadcast over them.
func (l *lowerer) rowsOrBroadcast(n *graph.Node) view {
	if n.Type.Rows == l.group.Rows {
		return l.rowsOf(n)
	}
	v := l.whole(n)
	v.stride = vir.N(0)
	return v
}

func (l *lowerer) rowsIn(buffer fused.Buffer) view {
	if buffer.Operand == nil {
		v := view{base: l.regions[buffer.Region], stride: vir.N(l.size), cellBytes: l.size, padded: true}
		if r := buffer.Region; len(r.Cells) > 0 {
			v.stride, v.cellBytes, v.elem = l.runBytes(r), r.CellBytes, r.Elem
		}
		return l.from(v, l.scratchRow, vir.N(0))
	}
	v := l.whole(buffer.Operand)
	if l.group.Flat {
		v.stride = vir.N(v.cellBytes)
	}
	v.base = l.IntAdd(v.base, l.IntMul(l.first, v.stride))
	return v
}

// from returns the part of a matrix that starts at a row and a column.
func (l *lowerer) from(v view, row, col vir.Int) view {
	v.base = l.IntAdd(l.IntAdd(v.base, l.IntMul(row, v.stride)), l.times(col, v.cellBytes))
	return v
}

// at returns the view that starts at another address.
func (v view) at(base vir.Int) view {
	v.base = base
	return v
}

// partIn returns the lanes to access, given the live ones. Padded memory needs no mask.
func (v view) partIn(live vir.ActiveLanes) vir.ActiveLanes {
	if v.padded {
		return vir.AllLanes
	}
	return live
}

// copyScalarBuffers copies the scalar inputs into their buffers, or else the scalar results out of theirs.
func (l *lowerer) copyScalarBuffers(inputs bool) {
	for _, n := range l.group.ScalarBuffers {
		switch buffer := l.At(l.whole(n).base); {
		case inputs && !slices.Contains(l.group.Nodes, n):
			l.StoreFirst(buffer, l.scalar(n))
		case !inputs && slices.Contains(l.group.Nodes, n):
			l.setScalar(n, l.Broadcast(buffer))
		}
	}
}
