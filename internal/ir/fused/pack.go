package fused

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Pack is the constant right side of a product, which kernels read in panels. Its cells are laid out once all the
// functions of a plan are fused, since only then is it known what else reads the original.
type Pack struct {
	Node   *graph.Node // has the shape of the panels, but the Value of the original until then
	Unread *graph.Node // the original, unless the function reads it too. It loses its Value then.
	PackLayout
}

// PackLayout describes a stack of matrices of Depth x Cols, each of which is packed as [PackedBytes] describes.
type PackLayout struct {
	Elem        tensor.Type
	Matrices    int
	Depth, Cols int
	Transposed  bool // the original holds its transpose
}

// Shape returns the shape of all the panels of one matrix, one below another.
func (l PackLayout) Shape() (rows, cols int) {
	width := LineBytes / l.Elem.Size()
	return (l.Cols + width - 1) / width * l.Depth, width
}

// Bytes returns the memory of the panels.
func (l PackLayout) Bytes() int {
	rows, _ := l.Shape()
	return l.Matrices * rows * LineBytes
}
