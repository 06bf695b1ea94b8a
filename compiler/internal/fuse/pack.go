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
	groups     int
}

// pack returns the node for the right side of a product in panels, if that is a constant.
func (fs *fuser) pack(product *graph.Node) *graph.Node {
	if product.Op != graph.MatMul && product.Op != graph.GroupedMatMul || fused.Accumulates(product) {
		return nil
	}
	side, transposed := fused.ProductOperand(product, 1)
	if side.Op != graph.Const {
		return nil
	}
	key := packKey{side, transposed, product.Groups()}
	if fs.packs[key] == nil {
		packed, layout := *side, layoutOf(key)
		rows, cols := layout.Shape()
		packed.Type.Rows, packed.Type.Cols = graph.Size{N: key.groups * rows}, graph.Size{N: cols}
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
	matrices := key.groups
	for _, size := range t.Batch.Sizes() {
		matrices *= size.N
	}
	return fused.PackLayout{Elem: t.Elem, Matrices: matrices, Depth: t.Rows.N / key.groups, Cols: t.Cols.N, Transposed: key.transposed}
}

// Panels lays the cells of a stack of matrices out in dst, whose padding must be zero already, and returns dst as a matrix.
func Panels(dst, cells []byte, l fused.PackLayout) tensor.Tensor {
	rows, cols := l.Shape()
	for i := 0; i < l.Matrices && rows > 0; i++ {
		if to, from := dst[i*rows*fused.LineBytes:], cells[i*l.Depth*l.Cols*l.Elem.Size():]; l.Elem.Size() == 4 {
			panels(rt.Cells[uint32](to), rt.Cells[uint32](from), l)
		} else {
			panels(rt.Cells[uint64](to), rt.Cells[uint64](from), l)
		}
	}
	return tensor.FromBytes(l.Elem, dst, l.Matrices*rows, cols)
}

func panels[T uint32 | uint64](packed, cells []T, l fused.PackLayout) {
	_, width := l.Shape()
	if l.Transposed {
		for col := 0; col < l.Cols && l.Depth > 0; col++ {
			to := packed[col/width*width*l.Depth+col%width:]
			for i, cell := range cells[col*l.Depth:][:l.Depth] {
				to[i*width] = cell
			}
		}
		return
	}
	const rowsAtOnce = 32 // few enough for their pages and lines to stay at hand from one panel to the next
	for top := 0; top < l.Depth; top += rowsAtOnce {
		rows := min(rowsAtOnce, l.Depth-top)
		for first := 0; first < l.Cols; first += width {
			to, from, count := packed[first*l.Depth+top*width:], cells[top*l.Cols+first:], min(width, l.Cols-first)
			for i := range rows {
				copy(to[i*width:], from[i*l.Cols:][:count])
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
