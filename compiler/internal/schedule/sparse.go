package schedule

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/tensor"
)

// declareSparse gives a sparse parameter its other variables.
func (b *builder) declareSparse(p *host.Port) {
	p.Offsets, p.Indices = b.newVar(p.Name+"Offsets", tensor.Int, true), b.newVar(p.Name+"Indices", tensor.Int, true)
}

func (b *builder) sparseCall(n *graph.Node) {
	param := func() *host.Port { return &b.Params[n.Args[0].Index-len(b.Sizes)] }
	switch n.Text {
	case graph.OffsetsOf:
		b.vars[n.ID] = param().Offsets
	case graph.IndicesOf:
		b.vars[n.ID] = param().Indices
	case graph.ValuesOf:
		b.vars[n.ID] = param().Var
	case graph.Assemble:
		b.assemble(n)
	default:
		s := &host.SparseCall{Node: n, Args: b.readAll(n.Args)}
		if isMatrix(n) {
			s.Dst = b.alloc(n, nil)
		} else {
			s.Dst = b.define(n)
		}
		b.emit(s)
	}
}

// assemble keeps the parts of a sparse result to the end, in memory that is not the caller's.
func (b *builder) assemble(n *graph.Node) {
	parts := b.readAll(n.Args)
	for i, part := range n.Args {
		slot := b.slots[part.ID]
		if slot == host.NoSlot {
			clone := &host.Clone{Node: n, Dst: b.newVarFor(part), Src: parts[i], Slot: b.freeSlot(part.Type)}
			parts[i], slot = clone.Dst, clone.Slot
			b.emit(clone)
		}
		b.addUsers(slot, +1)
	}
	for i, result := range b.Fused.Body.Results {
		if p := &b.Results[i]; result == n {
			p.Offsets, p.Indices, p.Value = parts[0], parts[1], b.shaped(parts[2], n.Type)
		}
	}
}

// patternChecks checks that no result overlaps the offsets or indices of a parameter, which kernels use unchecked.
func (b *builder) patternChecks(buffers []*host.Var) (list []host.Stmt) {
	for _, p := range b.Params {
		for _, result := range buffers {
			if p.IsSparse() && result.Elem == tensor.Int {
				list = append(list, &host.CheckOverlap{Result: result, Other: p.Offsets, Slot: host.NoSlot}, &host.CheckOverlap{Result: result, Other: p.Indices, Slot: host.NoSlot})
			}
		}
	}
	return list
}
