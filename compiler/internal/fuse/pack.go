package fuse

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

type packKey struct {
	constant   *graph.Node
	transposed bool
	groups     int
	width      int
	inWords    bool
}

// pack returns the node for the right side of a product in panels, if that is a constant.
func (fs *fuser) pack(product *graph.Node) *graph.Node {
	if product.Op != graph.MatMul && product.Op != graph.GroupedMatMul && product.Op != graph.ByteMatMul || fused.Accumulates(product) {
		return nil
	}
	side, transposed := fused.ProductOperand(product, 1)
	if side = fused.Unwidened(side); side.Op != graph.Const || product.Op == graph.ByteMatMul && len(product.Args) <= graph.ColumnSumsArg {
		return nil
	}
	key := packKey{side, transposed, product.Groups(), fused.LineBytes / product.Type.Elem.Size(), product.Op == graph.ByteMatMul}
	if fs.packs[key] == nil {
		packed, layout := *side, layoutOf(key)
		elem, rows := layout.Panels()
		packed.Type = side.Type.WithElem(elem).WithMatrix(graph.Size{N: key.groups * rows}, graph.Size{N: key.width})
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
	return fused.PackLayout{
		Elem: t.Elem, Matrices: matrices, Depth: t.Rows.N / key.groups, Cols: t.Cols.N,
		Width: key.width, Transposed: key.transposed, InWords: key.inWords,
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
