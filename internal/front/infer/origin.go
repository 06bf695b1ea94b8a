package infer

import (
	"fmt"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// SetOrigin notes the call that reads a constant of numbers of the type t, for which [Builder.Constant] gave n. A printed
// plan then has that call in place of the cells, so the compiler is free to pack them in place.
func SetOrigin(n *graph.Node, t tensor.Type, read string) {
	if elem.IsPacked(t) {
		read = fmt.Sprintf("%v(%s)", n.Type.Elem, read)
	}
	stored := n
	for stored.Op != graph.Const {
		stored = stored.Args[0]
	}
	if stored != n { // it holds what packHalves made
		rows, half := stored.Type.Rows.N, stored.Type.Cols.N
		count := 1
		for _, size := range n.Type.Sizes() {
			count *= size.N
		}
		cells := fmt.Sprintf("reshape(rbind(reshape(%s, [-1]), EXPAND(%v(0), %d, 1)), [%d, %d])", read, n.Type.Elem, 2*rows*half-count, rows, 2*half)
		read = fmt.Sprintf("bitwAnd(%s[, 1:%d], 15) + 16 * %[1]s[, %[3]d:%d]", cells, half, half+1, 2*half)
	}
	if !stored.Type.IsScalar() {
		stored.Text = read
	}
}
