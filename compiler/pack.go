package compiler

import (
	"cmp"
	"maps"
	"slices"
	"unsafe"

	"github.com/opcc/opcc/compiler/internal/fuse"
	"github.com/opcc/opcc/internal/data/sysmem"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/tensor"
)

// constantUse is one way in which the cells at a range of addresses are read.
type constantUse struct {
	start, end uintptr
	layout     fused.PackLayout // zero if they are read as they are
}

func useOf(t tensor.Tensor, layout fused.PackLayout) constantUse {
	cells := t.Bytes()
	start := uintptr(unsafe.Pointer(unsafe.SliceData(cells)))
	return constantUse{start, start + uintptr(len(cells)), layout}
}

// pack gives the packed constants of the functions their cells. Functions that pack a matrix alike share the result.
// A matrix for which overwrite holds is packed in its own memory; overwrite may be nil.
func pack(funcs []*host.Func, overwrite map[constantUse]bool) {
	done := map[constantUse]tensor.Tensor{}
	var scratch []byte
	for _, f := range funcs {
		for _, p := range f.Fused.Packs {
			// done may hold the address of freed memory, but no constant that is still to be packed can have it.
			use := useOf(p.Node.Value, p.PackLayout)
			panels, ok := done[use]
			if !ok {
				cells, dst := p.Node.Value.Bytes(), []byte(nil)
				if size := p.Bytes(); overwrite[use] && size == len(cells) {
					scratch = append(scratch[:0], cells...)
					cells, dst = scratch, cells
				} else {
					dst = sysmem.Make(size)
				}
				panels = fuse.Panels(dst, cells, p.PackLayout)
				done[use] = panels
			}
			if p.Node.Value = panels; p.Unread != nil {
				p.Unread.Value = tensor.Tensor{}
			}
		}
	}
}

// exclusiveUses returns the uses of a plan's constants that share their memory with no other use.
func exclusiveUses(p *Program) map[constantUse]bool {
	uses := map[constantUse]bool{}
	for _, f := range p.Funcs {
		packed := map[*tensor.Tensor]fused.PackLayout{}
		for _, pack := range f.Fused.Packs {
			packed[&pack.Node.Value] = pack.PackLayout
		}
		for _, v := range f.Vars {
			if v.Const != nil && v.Matrix {
				uses[useOf(*v.Const, packed[v.Const])] = true
			}
		}
	}
	for _, f := range p.Graph.Funcs {
		f.Body.Walk(func(n *graph.Node) {
			if n.Op == graph.Const && !n.Type.IsScalar() && n.Text == "" { // [Program.Ops] prints its cells
				uses[useOf(n.Value, fused.PackLayout{})] = true
			}
		})
	}
	sorted := slices.SortedFunc(maps.Keys(uses), func(a, b constantUse) int { return cmp.Compare(a.start, b.start) })
	var end uintptr
	for i, use := range sorted {
		uses[use] = use.start >= end && (i+1 == len(sorted) || sorted[i+1].start >= use.end)
		end = max(end, use.end)
	}
	return uses
}

// fromFiles returns the first byte of each constant that was read from a file, whose cells [Program.Ops] does not print.
func fromFiles(f *graph.Func) map[*byte]bool {
	starts := map[*byte]bool{}
	for _, n := range f.Body.Nodes {
		if n.Op == graph.Const && n.Text != "" {
			starts[unsafe.SliceData(n.Value.Bytes())] = true
		}
	}
	return starts
}
