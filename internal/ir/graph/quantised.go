package graph

import "github.com/opcc/opcc/tensor"

// The arguments of a ByteMatMul after its two sides.
const (
	ZeroPointArg  = 2 + iota
	ColumnSumsArg // a row of i32, if the right side is constant
	// SaturatingStepsArg, which may be absent, is a row of i32. It lists where in each panel of the right side two
	// neighbours in a column, times 255, add up to more than 16 bits hold. It starts with the index of each panel's list,
	// and of the end of the last; then come the lists, of steps as package fused counts them.
	SaturatingStepsArg
)

// ByteMatMul returns the i32 product of x - zero and y, for u8 cells x, an i32 scalar zero and i8 cells y. It wraps as i32
// does. A constant y comes with the arguments from [ColumnSumsArg] on.
func (b *Builder) ByteMatMul(x, y, zero *Node, ofConstant ...*Node) *Node {
	return b.pure(ByteMatMul, productType(x.Type, y.Type).WithElem(tensor.Int32), append([]*Node{x, y, zero}, ofConstant...)...)
}

// Blocks describes weights that are quantised in blocks: runs of Size cells down a column, each with a scale. A weight is
// an unsigned integer of 4 or 8 bits, less a zero point, times that scale.
type Blocks struct {
	Bits, Size int
	Zero       int // the zero point of all blocks, or OwnZeros
}

// OwnZeros says that each block has its own zero point.
const OwnZeros = -1

// The arguments of a BlockMatMul after its two sides: the fields of its [Blocks], and then two more if its left side is i8.
const (
	blocksArg     = 2
	LeftScalesArg = 5 // for each block of each row, an f32
	LeftSumsArg   = 6 // and the i32 sum of its cells
)

// BlockMatMul returns the f32 product of x and so many columns of weights, which are in panels as package fused lays them
// out. x is f32, or else i8 cells in blocks of the same size, with their scales and sums.
func (b *Builder) BlockMatMul(x, panels *Node, cols Size, f Blocks, scalesAndSums ...*Node) *Node {
	args := append([]*Node{x, panels, b.Int(f.Bits), b.Int(f.Size), b.Int(f.Zero)}, scalesAndSums...)
	return b.pure(BlockMatMul, x.Type.WithMatrix(x.Type.Rows, cols).WithElem(tensor.Float32), args...)
}

// WeightBlocks returns the format of the right side of a BlockMatMul.
func (n *Node) WeightBlocks() Blocks {
	field := func(i int) int { return n.Args[blocksArg+i].Value.Int() }
	return Blocks{field(0), field(1), field(2)}
}

// MultipliesBytes reports whether n is a product of which both sides are bytes or less.
func (n *Node) MultipliesBytes() bool { return n.Op.IsMatMul() && n.Args[0].Type.Elem.Size() == 1 }

// RoundInBlocks returns f32 cells with each run of size in a row rounded to 8 bits, by a scale that takes its greatest
// magnitude to 127. The runs divide the rows evenly, and x has fewer than [MaxRank] axes.
func (b *Builder) RoundInBlocks(x *Node, size int) *Node {
	shape := x.Type.Shape()
	blocks := b.Reshape(x, append(x.Type.WithMatrix(x.Type.Rows, Size{N: x.Type.Cols.N / size}).Shape(), Size{N: size})...)
	scales := b.Cell(Div, b.Aggregate(ReduceMax, EachRow, b.Cell(Abs, blocks)), b.Number(tensor.Float32, 127))
	cells := b.Convert(b.Cell(Rint, b.Cell(Div, blocks, scales)), tensor.Int8)
	return b.Reshape(b.Cell(Mul, b.Convert(cells, tensor.Float32), scales), shape...)
}
