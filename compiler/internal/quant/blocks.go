package quant

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/sysmem"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

const (
	// A block is whole words of nibbles, and no longer than a sum in registers. A longer one is cut into several.
	blockMultiple = 2 * fused.WordBytes
	maxBlock      = fused.PackedDepth
	// byteOffset is what takes an i8 to a u8.
	byteOffset = 128
	panelCols  = fused.LineBytes / fused.WordBytes
)

// multiplyBlocks returns the product of f32 cells with constant weights as a BlockMatMul. It returns nil if their blocks do
// not suit one, or if they are plain bytes with a scale for each column.
func (p *pass) multiplyBlocks(x *graph.Node, w affine) *graph.Node {
	depth, cols := w.cells.Type.Rows.N, w.cells.Type.Cols.N
	block := depth
	for _, param := range []*graph.Node{w.zero, w.scale} {
		if param != nil {
			block = gcd(block, depth/param.Type.Rows.N)
		}
	}
	// Bytes on the left, in blocks that fit in those of the weights, make it a product of integers.
	a, areBytes := p.affine(x, tensor.Int8)
	if areBytes = areBytes && a.zero == nil && a.scale != nil && !a.scale.Type.IsScalar() && a.scale.Type == x.Type.WithMatrix(x.Type.Rows, a.scale.Type.Cols); areBytes {
		block = gcd(block, depth/a.scale.Type.Cols.N)
		areBytes = block*a.scale.Type.Cols.N == depth && block <= maxBlock
	}
	if block%blockMultiple != 0 || cols == 0 || w.isQuantisedPer(eachColumn) && w.zero == nil && isConstant(w.cells) && !areBytes {
		return nil
	}
	size := min(block, maxBlock)
	for block%size != 0 {
		size -= blockMultiple
	}
	panels, format := p.weights(w).panels(size, areBytes)
	if !areBytes {
		return p.BlockMatMul(x, p.Const(panels), w.cells.Type.Cols, format)
	}
	sums := p.Aggregate(graph.ReduceSum, graph.EachRow, p.Convert(p.Reshape(a.cells, append(a.scale.Type.Shape(), graph.Size{N: size})...), tensor.Int32))
	return p.BlockMatMul(a.cells, p.Const(panels), w.cells.Type.Cols, format, a.scale, p.Reshape(sums, a.scale.Type.Shape()...))
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// isConstant reports whether n is cells as they are stored, and not unpacked from others.
func isConstant(n *graph.Node) bool {
	for n.Op == graph.Transpose || n.Op == graph.Reshape {
		n = n.Args[0]
	}
	return n.Op == graph.Const
}

// weights holds the values of a constant affine matrix, with a row for each of its columns.
type weights struct {
	cells       []byte // i8
	depth, cols int
	zero        parameter[int32]
	scale       parameter[float32]
}

// parameter has a value for each block of cells.
type parameter[T int32 | float32] struct {
	values               []T
	blocks               int // in a column
	blockRows, blockCols int // the rows and the columns that have one value
}

func (q parameter[T]) at(row, col int) T { return q.values[col/q.blockCols*q.blocks+row/q.blockRows] }

func parameterOf[T int32 | float32](p *pass, n *graph.Node, cells graph.Type, otherwise T) parameter[T] {
	if n == nil {
		return parameter[T]{[]T{otherwise}, 1, cells.Rows.N, cells.Cols.N}
	}
	return parameter[T]{tensor.Cells[T](p.value(p.Transposed(n))), n.Type.Rows.N, cells.Rows.N / n.Type.Rows.N, cells.Cols.N / n.Type.Cols.N}
}

func (p *pass) weights(w affine) weights {
	t := w.cells.Type
	return weights{p.value(p.Transpose(w.cells)).Bytes(), t.Rows.N, t.Cols.N, parameterOf[int32](p, w.zero, t, 0), parameterOf[float32](p, w.scale, t, 1)}
}

// format returns the fewest bits that hold the weights, and what to add to each to make it an unsigned integer of those.
func (w weights) format(size int) (f graph.Blocks, offset int) {
	const signs, highHalves = 0x8080_8080_8080_8080, 0xf0f0_f0f0_f0f0_f0f0
	var asUnsigned, asSigned uint64 // the bits that some weight has, with each of the offsets that nibbles may need
	for _, word := range rt.Cells[uint64](w.cells) {
		asUnsigned |= word ^ signs
		asSigned |= (word&^signs + 0x0808_0808_0808_0808) ^ word&signs
	}
	least, greatest := int(slices.Min(w.zero.values)), int(slices.Max(w.zero.values))
	switch f = (graph.Blocks{Bits: 4, Size: size, Zero: graph.OwnZeros}); {
	case asUnsigned&highHalves == 0:
		offset = byteOffset
	case asSigned&highHalves == 0:
		offset = 8
	default:
		f.Bits, offset = 8, byteOffset
	}
	if least == greatest && least+offset >= 0 {
		f.Zero = least + offset
	}
	return f, offset
}

// panels lays the weights out as [fused.BlockLines] describes, for a left side of bytes or of floats.
func (w weights) panels(size int, forBytes bool) (tensor.Tensor, graph.Blocks) {
	f, offset := w.format(size)
	header, words := fused.BlockLines(f)
	lines := w.depth / size * (header + words)
	memory := sysmem.Make((w.cols + panelCols - 1) / panelCols * lines * fused.LineBytes)
	const signs = 0x8080_8080
	offsets := uint32(offset) * 0x0101_0101
	unsigned := func(cells []byte) uint32 { // adds the offset to each byte, with no carry into the next
		word := binary.LittleEndian.Uint32(cells)
		return (word&^signs + offsets&^signs) ^ (word^offsets)&signs
	}
	for col := range w.cols {
		to, at, cells := rt.Cells[uint32](memory), col/panelCols*lines*panelCols+col%panelCols, w.cells[col*w.depth:]
		put := func(word uint32) { to[at], at = word, at+panelCols }
		for row := 0; row < w.depth; row += size {
			put(math.Float32bits(w.scale.at(row, col)))
			switch {
			case f.Zero != graph.OwnZeros:
			case forBytes:
				put(uint32(-w.zero.at(row, col) - int32(offset)))
			default:
				put(math.Float32bits(float32(w.zero.at(row, col) + int32(offset))))
			}
			for range words {
				if f.Bits == 4 {
					put(unsigned(cells) | unsigned(cells[fused.WordBytes:])<<4)
				} else {
					put(unsigned(cells))
				}
				cells = cells[8*fused.WordBytes/f.Bits:]
			}
		}
	}
	return tensor.FromBytes(tensor.Uint32, memory, len(memory)/fused.LineBytes, panelCols), f
}
