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
	Width       int  // the columns of a panel. They are less than a line if the product widens them
	Transposed  bool // the original holds its transpose
	InWords     bool // the cells are bytes, and each cell of the panels is a word of them from one column
}

// Panels returns the type of all the panels of one matrix, one below another.
func (l PackLayout) Panels() (elem tensor.Type, rows int) {
	elem, steps := l.Elem, l.Depth
	if l.InWords {
		elem, steps = tensor.Uint32, (l.Depth+WordBytes-1)/WordBytes
	}
	return elem, (l.Cols + l.Width - 1) / l.Width * steps
}

// Bytes returns the memory of the panels.
func (l PackLayout) Bytes() int {
	elem, rows := l.Panels()
	return l.Matrices * rows * l.Width * elem.Size()
}
