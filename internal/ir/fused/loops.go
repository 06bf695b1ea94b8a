package fused

import (
	"cmp"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Loops is the plan of a kernel: it takes a block of rows at a time, and runs each stage over the block. What one
// stage hands to the next never leaves the cache.
type Loops struct {
	// Flat says that the one stage treats all its matrices as single runs of cells, and there are no blocks.
	Flat bool
	Rows graph.Size
	// Separable says that the stages are products and then cell-wise sweeps, all of one width. The kernel then takes
	// a range of columns, and its last product runs the sweeps on each block of its result while that is in cache.
	Separable bool
	// RowFactors, unless it is nil, are the sizes whose product is Rows, which is then no node of the function.
	RowFactors []graph.Size
	// Locals gives each tensor the node for one of its matrices, which has the same ID. Loops refer to those alone.
	Locals map[*graph.Node]*graph.Node
	// Strided holds the operands that are not dense.
	Strided map[*graph.Node]Strides
	Stages  []*Stage
	// Reductions lists the aggregates over all rows, which last from block to block and are combined across chunks.
	Reductions []*graph.Node
	// Buffers says where each matrix that a stage reads or writes is kept.
	Buffers map[*graph.Node]Buffer
	// ScalarBuffers lists the scalars that have a buffer, which they are copied to at the start or from at the end.
	ScalarBuffers []*graph.Node
	// Scratch gives the regions of each node that needs some of its own.
	Scratch map[*graph.Node]Scratch
	// Regions lists all scratch memory, in the order in which it is laid out.
	Regions []*Region
	// Words gives the word of the argument block that holds each operand.
	Words map[*graph.Node]int
	// Contracted holds the multiplications that form an FMA with the one addition that uses them.
	Contracted map[*graph.Node]bool
	// Recomputed holds the nodes that another stage or kernel computes too, and must compute in the very same way.
	Recomputed map[*graph.Node]bool
	// Packed gives, for a product with a constant right side, that side in panels.
	Packed map[*graph.Node]*graph.Node
}

// Strides places the rows of a matrix in an operand's memory. They count cells.
type Strides struct {
	Offset graph.Size
	Row    []graph.Size // their product
}

// Local returns the node that stands for n in the loops.
func (l *Loops) Local(n *graph.Node) *graph.Node { return cmp.Or(l.Locals[n], n) }

// Factors returns sizes that the kernel is passed, and that have the same product as the given ones.
func (l *Loops) Factors(sizes ...graph.Size) []graph.Size {
	if l.RowFactors == nil {
		return sizes
	}
	var factors []graph.Size
	for _, size := range sizes {
		if size == l.Rows {
			factors = append(factors, l.RowFactors...)
		} else {
			factors = append(factors, size)
		}
	}
	return factors
}

// StageKind is the kind of loop that a stage is.
type StageKind string

// The kinds of stage.
const (
	// RowSweep sweeps along each row. A row aggregate leaves it as one vector of partial results for each row.
	RowSweep StageKind = "along rows"
	// ColumnSweep sweeps over values that have one cell in each row, a row to a lane, and finishes row aggregates.
	ColumnSweep StageKind = "across rows"
	// NarrowSweep is a ColumnSweep that also takes matrices for which [IsNarrow] holds. Each of their columns is a
	// vector, so their row aggregates need no further stage.
	NarrowSweep StageKind = "across narrow rows"
	// Scalars computes maths functions of scalars.
	Scalars StageKind = "scalars"
	// Gemm computes the block's rows of a product.
	Gemm StageKind = "product"
	// GemmReduce adds the block's share to a product whose inner size is the rows.
	GemmReduce StageKind = "inner product"
	// Transpose computes the block's rows of a transpose.
	Transpose StageKind = "transpose"
	// RowLoop is the loop of one primitive that works on whole rows, such as a convolution.
	RowLoop StageKind = "whole rows"
	// SparseLoop is the loop of one primitive over the stored cells of a sparse matrix.
	SparseLoop StageKind = "stored cells"
)

// Stage is one loop nest over a block of rows.
type Stage struct {
	Kind   StageKind
	Width  graph.Size
	Nodes  []*graph.Node // what it computes, in order
	Stores []*graph.Node // which of those it writes to their buffers
	// InRegisters says that a sweep has no loop of its own. The stage before it runs it on each vector of its result,
	// which it does not store.
	InRegisters bool
}

// Buffer is the memory of an operand, or else a region of scratch with one row for each row of the block.
type Buffer struct {
	Operand *graph.Node
	Region  *Region
	// IsPart says that it has only some columns of that memory, from Column on.
	IsPart bool
	Column int
}

// Part returns the part of a buffer that starts at one of its columns.
func (b Buffer) Part(column int) Buffer {
	b.IsPart, b.Column = true, b.Column+column
	return b
}

// Scratch is the regions that one node works in. Those that it has no use for are nil.
type Scratch struct {
	// Accumulator holds a reduction down the rows, or a scan's running value. A sum has a second copy for its
	// compensation term, and a column sum a third for the partial sum of its latest rows.
	Accumulator *Region
	// Lanes holds a row reduction before its lanes are combined: one vector for each row.
	Lanes *Region
	// Packing holds the packed operands of a product: [PackedLeftBytes] if its left side is transposed or bytes, then the panels.
	Packing *Region
	// Patches holds one [Im2colTile] of a convolution's image.
	Patches *Region
}

// Region is a part of scratch memory: Copies of a run of cells, each padded to whole cache lines.
type Region struct {
	Cells     []graph.Size // their product is the cells in the run
	CellBytes int
	Elem      tensor.Type // of cells that are narrower than the lanes, and otherwise Invalid
	Copies    int         // zero for a copy for each row of the block, which is not padded if it is a single cell
}

// The layout of scratch memory and the blocking of loops. They are the same for every instruction set, so that the
// same Go code serves them all and constants are packed once.
const (
	// LineBytes is a cache line, and the widest vector.
	LineBytes = 64
	// PaddingRows follow a region of single cells, so that a vector across rows may run past the block's last.
	PaddingRows = 16
	// UnrollRows is the most rows that a sweep unrolls and jams.
	UnrollRows = 4
	// PackedBytes is the most of a product's right side that is packed at a time. It is laid out in panels one line
	// wide: all the rows of the first line of columns, then all those of the second, padded with zeros.
	PackedBytes = 256 << 10
	// PackedDepth is the most steps of a product's inner size that are summed in registers.
	PackedDepth = 256
	// TileRows is the rows of a register tile.
	TileRows = 6
	// ColumnStep aligns the ranges into which threads divide a product's columns. It is a multiple of every tile's width,
	// so the result has the same bits however the columns are divided.
	ColumnStep = 128
	// PackedColumnStep is ColumnStep for a right side that is packed at compile time, whose tiles of one row are narrower.
	PackedColumnStep = 64
	// PackedRows is the most rows of a transposed left side that are packed at a time.
	PackedRows = 8 * TileRows
	// A product's scratch memory is its packed left side, if that is transposed, then the padded panels of its right.
	PackedLeftBytes  = (PackedRows / TileRows) * (PackedDepth + 2) * LineBytes
	PackedRightBytes = PackedBytes + 32<<10
)

// Width returns the columns that the node's loop runs over.
func Width(n *graph.Node) graph.Size {
	if n.Op.IsAggregate() {
		return n.Args[0].Type.Cols
	}
	return n.Type.Cols
}

// IsNarrow reports whether the rows of a matrix are known to have several cells, but too few to fill the widest vector.
func IsNarrow(t graph.Type) bool {
	return t.Cols.Known() && 1 < t.Cols.N && t.Cols.N < LineBytes/ElemOf(t.Elem).Size()
}

// IsRowPerLane reports whether the stage gives each row a lane.
func (s *Stage) IsRowPerLane() bool { return s.Kind == ColumnSweep || s.Kind == NarrowSweep }

// Finishes reports whether n is a row aggregate that an earlier stage has left unfinished for this one.
func (s *Stage) Finishes(n *graph.Node) bool {
	return n.Axis == graph.EachRow && (s.Kind == ColumnSweep || s.Kind == NarrowSweep && !IsNarrow(n.Args[0].Type))
}

// IsOverAllCells reports whether a node aggregates a matrix to a scalar.
func IsOverAllCells(n *graph.Node) bool { return n.Op.IsAggregate() && n.Axis == graph.AllCells }

// PartialOf returns the memory that holds one chunk's partial result for a node of [Loops.Reductions].
func PartialOf(n *graph.Node) *Region {
	if IsOverAllCells(n) {
		return &Region{CellBytes: LineBytes, Copies: 1}
	}
	return &Region{Cells: []graph.Size{n.Type.Rows, n.Type.Cols}, CellBytes: ElemOf(n.Type.Elem).Size(), Copies: 1}
}
