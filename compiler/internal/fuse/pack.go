package fuse

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

type packKey struct {
	constant   *graph.Node
	transposed bool
}

// pack returns the node for the right side of a product in panels, if that is a constant.
func (fs *fuser) pack(product *graph.Node) *graph.Node {
	if product.Op != graph.MatMul || fused.Accumulates(product) {
		return nil
	}
	side, transposed := fused.ProductOperand(product, 1)
	if side.Op != graph.Const {
		return nil
	}
	key := packKey{side, transposed}
	if fs.packs[key] == nil {
		packed, layout := *side, layoutOf(key)
		rows, cols := layout.Shape()
		packed.Type.Rows, packed.Type.Cols = graph.Size{N: rows}, graph.Size{N: cols}
		packed.ID = fs.out.NumNodes
		fs.out.NumNodes++
		fs.packs[key] = &packed
	}
	return fs.packs[key]
}

func layoutOf(key packKey) fused.PackLayout {
	t := key.constant.Type
	if key.transposed {
		t.Rows, t.Cols = t.Cols, t.Rows
	}
	return fused.PackLayout{Elem: t.Elem, Depth: t.Rows.N, Cols: t.Cols.N, Transposed: key.transposed}
}

// Panels lays the cells of a matrix out in dst, whose padding must be zero already, and returns dst as a matrix.
func Panels(dst, cells []byte, l fused.PackLayout) tensor.Tensor {
	if l.Elem.Size() == 4 {
		panels(rt.Cells[uint32](dst), rt.Cells[uint32](cells), l)
	} else {
		panels(rt.Cells[uint64](dst), rt.Cells[uint64](cells), l)
	}
	rows, cols := l.Shape()
	return tensor.FromBytes(l.Elem, dst, rows, cols)
}

func panels[T uint32 | uint64](packed, cells []T, l fused.PackLayout) {
	_, width := l.Shape()
	rowStep, colStep := l.Cols, 1
	if l.Transposed {
		rowStep, colStep = 1, l.Depth
	}
	for first := 0; first < l.Cols; first += width {
		for i := range l.Depth {
			line := packed[first*l.Depth+i*width:]
			for j := range min(width, l.Cols-first) {
				line[j] = cells[i*rowStep+(first+j)*colStep]
			}
		}
	}
}

// placeConstants adds the packed constants to the steps, and drops the originals that nothing else reads.
func (fs *fuser) placeConstants() {
	if len(fs.packs) == 0 {
		return
	}
	read := map[*graph.Node]bool{}
	for block, steps := range fs.out.Steps {
		for _, n := range block.Results {
			read[n] = true
		}
		for _, step := range steps {
			for _, n := range step.Inputs() {
				read[n] = true
			}
		}
	}
	var packed []fused.Step
	unread := map[*graph.Node]bool{}
	for key, n := range fs.packs {
		packed, unread[key.constant] = append(packed, fused.Step{Node: n}), !read[key.constant]
		pack := fused.Pack{Node: n, PackLayout: layoutOf(key)}
		if !read[key.constant] {
			pack.Unread = key.constant
		}
		fs.out.Packs = append(fs.out.Packs, pack)
	}
	slices.SortFunc(packed, func(a, b fused.Step) int { return a.Node.ID - b.Node.ID })
	body := fs.out.Body
	fs.out.Steps[body] = append(packed, slices.DeleteFunc(fs.out.Steps[body], func(s fused.Step) bool { return unread[s.Node] })...)
}
