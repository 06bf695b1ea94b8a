package schedule

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
)

// findUpdated returns, by ID, the matrices that an update may overwrite in place, or a Concat may extend.
func findUpdated(f *graph.Func) []bool {
	updated := make([]bool, f.NumNodes)
	var mark func(n *graph.Node)
	mark = func(n *graph.Node) {
		if updated[n.ID] = true; n.Op == graph.Reshape {
			mark(n.Args[0])
		}
	}
	f.Body.Walk(func(n *graph.Node) {
		switch {
		case n.IsUpdate() || n.Op == graph.Concat:
			mark(n.Args[0])
		case n.Op == graph.While || n.Op == graph.For:
			initial, params, _ := n.Carried()
			for i, p := range params {
				if updated[p.ID] {
					mark(initial[i])
				}
			}
		}
	})
	return updated
}

// corner returns the cell of x that the last two arguments of n name.
func (b *builder) corner(n, x *graph.Node) host.CellIndex {
	last := len(n.Args) - 1
	return host.CellIndex{Row: b.read(n.Args[last-1]), Col: b.read(n.Args[last]), Stride: b.size(x.Type.Cols)}
}

// slice makes a view. If the source may be updated in place it copies the cells instead, since a live view would force
// the update to copy the whole matrix.
func (b *builder) slice(n *graph.Node) {
	x := n.Args[0]
	src, at := b.inMemory(x).Var, b.corner(n, x)
	if !isMatrix(n) {
		b.emit(&host.Load{Dst: b.define(n), Matrix: src, At: at})
		return
	}
	view := b.define(n)
	b.emit(&host.View{Dst: b.shaped(view, n.Type), Src: src, At: at})
	if isMatrix(x) && (!b.updated[x.ID] || b.slots[x.ID] == host.NoSlot) {
		b.bases[view] = b.base(src)
		b.hold(n, b.slots[x.ID])
		return
	}
	b.clone(n, view)
}

// clone makes the matrix n a copy of src, in a free slot.
func (b *builder) clone(n *graph.Node, src *host.Var) *host.Var {
	v, slot := b.define(n), b.freeSlot(n.Type)
	b.hold(n, slot)
	b.emit(&host.Clone{Node: n, Dst: v, Src: src, Slot: slot})
	return v
}

// updateSlice writes into the old matrix if that dies here, and else into a copy.
func (b *builder) updateSlice(n *graph.Node, dying []*graph.Node) {
	x, y := n.Args[0], n.Args[1]
	dst := b.inMemory(x).Var
	switch {
	case !isMatrix(n):
	case slices.Contains(dying, x) && b.heldOnlyBy([]*graph.Node{x}, x):
		b.vars[n.ID] = dst
		b.hold(n, b.slots[x.ID])
	default:
		src := dst
		dst = b.destination(n)
		b.emit(&host.Copy{Dst: dst, Src: src})
	}
	if isMatrix(y) {
		b.emit(&host.UpdateSlice{Dst: dst, Src: b.inMemory(y), At: b.corner(n, x)})
	} else {
		b.emit(&host.Store{Matrix: dst, Src: b.read(y), At: b.corner(n, x)})
	}
	b.loadIfScalar(n, dst)
}

// fill schedules a node whose every cell Go code writes.
func (b *builder) fill(n *graph.Node) {
	s := &host.Fill{Node: n, Dst: b.destination(n)}
	for _, arg := range n.Args {
		s.Args = append(s.Args, b.inMemory(arg))
	}
	if n.Op == graph.Scatter {
		s.Rows = b.size(n.Type.Rows)
	}
	b.emit(s)
	b.loadIfScalar(n, s.Dst)
}

// canExtend reports whether a Concat can append to its first part, which has its memory to itself and dies in the block.
func (b *builder) canExtend(n *graph.Node, block *graph.Block) bool {
	_, isResult := b.resultBuffers[n]
	head := n.Args[0]
	return !isResult && isMatrix(n) && b.diesIn[head.ID] == block && b.heldOnlyBy(n.Args[:1], head)
}

// extend appends to the first part of a Concat. If that is read again, it becomes a view of the start of the result.
func (b *builder) extend(n *graph.Node, dying []*graph.Node) {
	head, slot := n.Args[0], b.slots[n.Args[0].ID]
	s := &host.Fill{Node: n, Dst: b.define(n), Kept: b.read(head)}
	b.hold(n, slot)
	b.emit(&host.Extend{Node: n, Dst: b.shaped(s.Dst, n.Type), Head: s.Kept, Slot: slot})
	if !slices.Contains(dying, head) || slices.Contains(n.Args[1:], head) {
		b.emit(&host.View{Dst: b.shaped(b.define(head), head.Type), Src: s.Dst})
	}
	for _, arg := range n.Args[1:] {
		s.Args = append(s.Args, b.inMemory(arg))
	}
	b.emit(s)
}

// destination finds memory for a value that is about to be written: the caller's, or a free slot.
func (b *builder) destination(n *graph.Node) *host.Var {
	if !isMatrix(n) {
		return b.temporary(n).Var
	}
	if h, ok := b.resultBuffers[n]; ok {
		return b.useResultBuffer(n, h)
	}
	return b.alloc(n, nil)
}

// inMemory reads a value as a matrix, even if it is a scalar.
func (b *builder) inMemory(n *graph.Node) host.Value {
	if isMatrix(n) {
		return b.shaped(b.read(n), n.Type)
	}
	v := b.temporary(n)
	b.emit(&host.Store{Matrix: v.Var, Src: b.read(n)})
	return v
}

// oneCell returns a 1 x 1 matrix for a scalar, in a slot that is still free.
func (b *builder) oneCell(n *graph.Node) (host.Value, host.Slot) {
	v, slot := b.shaped(b.newVar(n.Name, n.Type.Elem, true), n.Type), b.freeSlot(n.Type)
	b.emit(&host.Alloc{Node: n, Dst: v, Slot: slot})
	return v, slot
}

// box is oneCell, with the scalar stored in it.
func (b *builder) box(n *graph.Node) (*host.Var, host.Slot) {
	v, slot := b.oneCell(n)
	b.emit(&host.Store{Matrix: v.Var, Src: b.read(n)})
	return v.Var, slot
}

// temporary is oneCell, held until the end of the step.
func (b *builder) temporary(n *graph.Node) host.Value {
	v, slot := b.oneCell(n)
	b.addUsers(slot, +1)
	b.temporaries = append(b.temporaries, slot)
	return v
}

func (b *builder) dropTemporaries() {
	for _, slot := range b.temporaries {
		b.addUsers(slot, -1)
	}
	b.temporaries = b.temporaries[:0]
}

func (b *builder) loadIfScalar(n *graph.Node, from *host.Var) {
	if !isMatrix(n) {
		b.emit(&host.Load{Dst: b.define(n), Matrix: from})
	}
}
