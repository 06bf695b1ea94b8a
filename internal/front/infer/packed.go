package infer

import (
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// The 4-bit integers are for storage alone. In a function, an i4 is an i8 and a u4 is a u8.

// fourBits records that a node has the range of a 4-bit integer. It applies only while node is the Node
// of its Value, so replacing that Node drops it.
type fourBits struct {
	node      *graph.Node
	unwrapped *graph.Node // has the same low bits
}

func packed(n, unwrapped *graph.Node, matrix bool) Value {
	return Value{Node: n, Matrix: matrix, fourBits: fourBits{n, unwrapped}}
}

// toFourBits converts a number to Int4 or Uint4. An integer wraps, and a float saturates.
func (b *Builder) toFourBits(v Value, to tensor.Type) Value {
	if v.External() == to {
		return v
	}
	g, wide := b.Graph, b.Convert(v, elem.Unpacked(to))
	number := func(x float64) *graph.Node { return g.Number(wide.Elem(), x) }
	switch least, _ := elem.Range(to); {
	case v.Elem().IsFloat() && !b.IsWhole(v):
		n := g.Cell(graph.Max, g.Cell(graph.Min, wide.Node, number(greatest(to))), number(float64(least)))
		return packed(n, n, v.Matrix)
	case to == tensor.Uint4:
		return packed(g.Cell(graph.BitAnd, wide.Node, number(15)), wide.Node, v.Matrix)
	}
	return packed(g.Cell(graph.ShiftRight, g.Cell(graph.ShiftLeft, wide.Node, number(4)), number(4)), wide.Node, v.Matrix)
}

// Repacked holds the large 4-bit constants that have been laid out for kernels, by their memory.
type Repacked map[repackedKey]tensor.Tensor

type repackedKey struct {
	cells *byte
	t     graph.Type
}

const (
	// maxUnpackedCells is the size up to which a 4-bit constant is unpacked at compile time.
	maxUnpackedCells = 1 << 14
	// minPackedCols is the least width at which such a constant is packed row by row.
	minPackedCols = 32
	// defaultPackedCols is the width of the rows that any other is cut into.
	defaultPackedCols = 256
)

// packedConstant returns a constant of 4-bit integers. Kernels unpack a large one as they use it.
func (b *Builder) packedConstant(t tensor.Tensor) Value {
	g, cells, wide := b.Graph, t.Rows()*t.Cols(), elem.Unpacked(t.Type())
	if cells <= maxUnpackedCells {
		b.host.Reserve(cells, 1, wide)
		n := g.Const(t.Convert(wide))
		return packed(n, n, !t.IsScalar())
	}
	key := repackedKey{&t.Bytes()[0], graph.TypeOf(t)}
	if _, known := b.Repacked[key]; !known {
		cols := key.t.Cols.N
		b.host.Reserve(cells, 1, t.Type())
		b.Repacked[key] = packHalves(t, scalar.Choose(cols%2 == 0 && cols >= minPackedCols, cols, defaultPackedCols))
	}
	// Folding leaves the widening of a large constant alone, and so all that follows it.
	bytes := g.Convert(g.Const(b.Repacked[key]), tensor.Int32)
	number := func(x float64) *graph.Node { return g.Number(tensor.Int32, x) }
	low := g.Cell(graph.BitAnd, bytes, number(15))
	if wide.IsSigned() {
		low = g.Cell(graph.ShiftRight, g.Cell(graph.ShiftLeft, bytes, number(28)), number(28))
	}
	n := g.Convert(g.ConcatCols(low, g.Cell(graph.ShiftRight, bytes, number(4))), wide)
	if padded := n.Type.Rows.N * n.Type.Cols.N; padded > cells {
		n = g.SliceAxis(g.Reshape(n, graph.Size{N: padded}, graph.One), 0, g.Int(0), graph.Size{N: cells})
	}
	n = g.Reshape(n, key.t.Shape()...)
	return packed(n, n, true)
}

// packHalves cuts 4-bit cells into rows of an even width, and packs each row with its left half in the lower bits of its
// bytes and its right half in the upper. Vector code then needs no shuffle to unpack them.
func packHalves(t tensor.Tensor, cols int) tensor.Tensor {
	cells, half := elem.FromBytes(t.Type(), t.Bytes()), cols/2
	rows := (t.Rows()*t.Cols() + cols - 1) / cols
	bytes, row := make([]byte, rows*half), make([]byte, cols)
	for i := range rows {
		part := cells.Sub(i*cols, min((i+1)*cols, cells.Len))
		elem.Convert(elem.SliceOf(row[:part.Len]), part)
		for j := range half {
			bytes[i*half+j] = row[j]&15 | row[half+j]<<4
		}
	}
	return tensor.FromBytes(elem.Unpacked(t.Type()), bytes, rows, half)
}
