package fused

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// A product goes along its inner size in steps. A step is one term of floats or integers, the [WordBytes] terms of a
// ByteMatMul that share a word, or a block of a BlockMatMul.

// WordBytes is how many bytes a dot product takes in a lane. The first is the lowest.
const WordBytes = 4

// StepTerms returns the terms in each step of a product.
func StepTerms(product *graph.Node) int {
	switch product.Op {
	case graph.ByteMatMul:
		return WordBytes
	case graph.BlockMatMul:
		return product.WeightBlocks().Size
	}
	return 1
}

// BlockLines returns the lines that a block takes in a panel of a BlockMatMul, whose 16 columns have a word in each line:
//
//   - the scale, an f32;
//   - if it has its own, the zero point: an f32, or negated as an i32 if the left side is bytes;
//   - the weights. A word of nibbles has its first four in the low halves of its bytes, and the others in the high halves.
func BlockLines(f graph.Blocks) (header, weights int) {
	if header = 1; f.Zero == graph.OwnZeros {
		header++
	}
	return header, f.Size * f.Bits / (8 * WordBytes)
}

// RightCellBytes returns the memory that a product reads for each cell of its right side.
func RightCellBytes(product *graph.Node) float64 {
	if product.Op == graph.BlockMatMul {
		header, weights := BlockLines(product.WeightBlocks())
		return float64((header+weights)*WordBytes) / float64(StepTerms(product))
	}
	side, _ := ProductOperand(product, 1)
	return float64(Unwidened(side).Type.Elem.Size())
}

// MultipliesBytes reports whether the kernel gains by an instruction for dot products.
func (g *Group) MultipliesBytes() bool {
	return slices.ContainsFunc(g.Nodes, (*graph.Node).MultipliesBytes)
}

// ProductOperand returns operand i of a product as it lies in memory. Only a MatMul reads its left side transposed.
func ProductOperand(product *graph.Node, i int) (matrix *graph.Node, transposed bool) {
	side := product.Args[i]
	if side.Op == graph.Transpose && (i == 1 || product.Op == graph.MatMul) {
		return side.Args[0], true
	}
	return side, false
}

// Unwidened returns the matrix that a product reads for the right side x. It converts a narrow one as it packs it.
func Unwidened(x *graph.Node) *graph.Node {
	if x.IsWidening() && x.Type.Elem.Size() >= vir.F32.Size() {
		return x.Args[0]
	}
	return x
}
