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

// pack returns the right side of a product in panels, if it is a constant.
func (fs *fuser) pack(product *graph.Node) *graph.Node {
	if product.Op != graph.MatMul || accumulates(product) {
		return nil
	}
	side, transposed := fused.ProductOperand(product, 1)
	if side.Op != graph.Const {
		return nil
	}
	key := packKey{side, transposed}
	if fs.packs[key] == nil {
		k, n := product.Args[1].Type.Rows.N, product.Args[1].Type.Cols.N
		packed := *side
		if side.Type.Elem.Size() == 4 {
			packed.Value = panels[uint32](side.Value, k, n, transposed)
		} else {
			packed.Value = panels[uint64](side.Value, k, n, transposed)
		}
		packed.Type.Rows, packed.Type.Cols = graph.Size{N: packed.Value.Rows()}, graph.Size{N: packed.Value.Cols()}
		packed.ID = fs.out.NumNodes
		fs.out.NumNodes++
		fs.packs[key] = &packed
	}
	return fs.packs[key]
}

// panels lays a k x n matrix out as [fused.PackedBytes] describes.
func panels[T uint32 | uint64](matrix tensor.Tensor, k, n int, transposed bool) tensor.Tensor {
	cells, width := rt.Cells[T](matrix.Bytes()), fused.LineBytes/matrix.Type().Size()
	count := (n + width - 1) / width
	packed := make([]T, count*k*width)
	rowStep, colStep := n, 1
	if transposed {
		rowStep, colStep = 1, k
	}
	for panel := range count {
		for i := range k {
			line := packed[(panel*k+i)*width:]
			for j := range min(width, n-panel*width) {
				line[j] = cells[i*rowStep+(panel*width+j)*colStep]
			}
		}
	}
	return tensor.FromBytes(matrix.Type(), tensor.Shaped(packed, len(packed)).Bytes(), count*k, width)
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
	}
	slices.SortFunc(packed, func(a, b fused.Step) int { return a.Node.ID - b.Node.ID })
	body := fs.out.Body
	fs.out.Steps[body] = append(packed, slices.DeleteFunc(fs.out.Steps[body], func(s fused.Step) bool { return unread[s.Node] })...)
}
