package quant

import (
	"math"
	"slices"

	"github.com/opcc/opcc/compiler/internal/rewrite"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// nibbleBlock is how many 4-bit weights share a scale.
const nibbleBlock = 32

// Store holds the weights of a program in a narrow type, each once.
type Store struct {
	Type tensor.Type // Float16, BFloat16, Int8 or Int4
	// Before and After are the bytes of the weights that have been narrowed.
	Before, After int64

	narrowed map[storeKey]*narrowed
}

type storeKey struct {
	cells                *byte
	t                    graph.Type
	transposed, inBlocks bool
}

// narrowed is a matrix that has a channel in each row. Integers have a scale for each row, or for each block of one.
// Nibbles are offset by 8, with the left half of a row in the low halves of its bytes.
type narrowed struct {
	cells, scales tensor.Tensor
	inBlocks      bool
}

type weightsPass struct {
	pass
	*Store
	nodes map[*narrowed][2]*graph.Node // the constants of its cells and its scales
}

// Weights returns a function that computes its large weights from narrow ones: the constant sides of its products, its
// filters, and the tables that it gathers rows of. Other constants, such as masks, stay as they are.
func Weights(f *graph.Func, s *Store, evaluate rewrite.Evaluator) (*graph.Func, error) {
	if s.narrowed == nil {
		s.narrowed = map[storeKey]*narrowed{}
	}
	p := weightsPass{pass{constants: rewrite.NewConstants(evaluate)}, s, map[*narrowed][2]*graph.Node{}}
	f = graph.Rewrite(f, p.rule)
	return f, p.err
}

func (p *weightsPass) rule(b *graph.Builder, old *graph.Node, args []*graph.Node) *graph.Node {
	switch p.Builder = b; {
	case p.err != nil:
	case old.Op == graph.MatMul:
		if y := p.product(args[0], args[1]); y != nil || old.Type.IsBatched() {
			return y
		}
		return p.transposedProduct(args[0], args[1])
	case old.Op == graph.ReduceSum && args[0].Op == graph.Mul && !args[0].Type.IsBatched(): // a product with a vector
		for i, w := range args[0].Args {
			switch v := args[0].Args[1-i]; {
			case old.Axis == graph.EachRow && v.Type == w.Type.WithSize(0, graph.One) && w.Type.Rows != graph.One:
				return p.transposedProduct(w, p.Transposed(v))
			case old.Axis == graph.EachColumn && v.Type == w.Type.WithSize(1, graph.One) && w.Type.Cols != graph.One:
				return p.product(p.Transposed(v), w)
			}
		}
	case old.Op == graph.Conv && (&graph.Node{Args: args}).Window().Groups.Count.IsOne():
		if w := p.narrow(args[1], false, false); w != nil {
			args[1] = p.widen(w, nil)
			return b.Copy(old, args)
		}
	case old.Op == graph.Gather:
		if w := p.narrow(args[0], false, true); w != nil {
			return p.Convert(p.widen(w, args[1]), old.Type.Elem)
		}
	}
	return nil
}

// product returns x y with narrow weights for y, or nil if it is none.
func (p *weightsPass) product(x, y *graph.Node) *graph.Node {
	w, transposed := y, y.Op != graph.Transpose
	if !transposed {
		w = y.Args[0]
	}
	narrow := p.narrow(w, transposed, x.Type.Rank() < graph.MaxRank)
	if narrow == nil {
		return nil
	}
	if narrow.inBlocks { // quantise x too: an integer product is fast enough to be bound by memory
		x = p.RoundInBlocks(x, nibbleBlock)
	}
	return p.MatMul(x, p.Transpose(p.widen(narrow, nil)))
}

// transposedProduct is product for weights on the left.
func (p *weightsPass) transposedProduct(x, y *graph.Node) *graph.Node {
	if product := p.product(p.Transposed(y), p.Transpose(x)); product != nil {
		return p.Transposed(product)
	}
	return nil
}

// narrow returns a large constant, or its transpose, in the store's type. It returns nil for any other node, and for a
// constant that the type does not hold, or would not make smaller.
func (p *weightsPass) narrow(w *graph.Node, transposed, mayBeInBlocks bool) *narrowed {
	if w.IsWidening() && w.Type.Elem == tensor.Float32 {
		w = w.Args[0]
	}
	t := w.Type
	if w.Op != graph.Const || t.IsBatched() || graph.Computed(t.Elem) != tensor.Float32 || t.Elem.Size() <= p.Type.Size() ||
		min(t.Rows.N, t.Cols.N) < minTerms || t.Rows.N*t.Cols.N <= rewrite.SmallCells {
		return nil
	}
	x := p.Convert(w, tensor.Float32)
	if transposed {
		x = p.Transpose(x)
	}
	key := storeKey{&w.Value.Bytes()[0], t, transposed, p.Type == tensor.Int4 && mayBeInBlocks && x.Type.Cols.N%nibbleBlock == 0}
	if _, known := p.narrowed[key]; !known {
		if p.narrowed[key] = p.quantise(x, key.inBlocks); p.narrowed[key] != nil {
			p.Before += int64(len(w.Value.Bytes()))
			p.After += int64(len(p.narrowed[key].cells.Bytes()) + len(p.narrowed[key].scales.Bytes()))
		}
	}
	return p.narrowed[key]
}

func (p *weightsPass) quantise(x *graph.Node, inBlocks bool) *narrowed {
	number := func(v float64) *graph.Node { return p.Number(tensor.Float32, v) }
	shape := x.Type.Shape()
	var cells, scales *graph.Node
	switch {
	case p.Type.IsFloat():
		cells = p.Convert(x, p.Type)
		scales = p.Aggregate(graph.ReduceMax, graph.EachRow, p.Cell(graph.Abs, p.Convert(cells, tensor.Float32))) // to see if any overflows
	case !inBlocks:
		scales = p.Cell(graph.Div, p.Aggregate(graph.ReduceMax, graph.EachRow, p.Cell(graph.Abs, x)), number(math.MaxInt8))
		cells = p.Convert(p.Cell(graph.Rint, p.Cell(graph.Div, x, scales)), tensor.Int8)
	default: // the weight of the greatest magnitude becomes -8
		blocks := p.Reshape(x, graph.Size{N: shape[0].N * shape[1].N / nibbleBlock}, graph.Size{N: nibbleBlock})
		least, greatest := p.Aggregate(graph.ReduceMin, graph.EachRow, blocks), p.Aggregate(graph.ReduceMax, graph.EachRow, blocks)
		scales = p.Cell(graph.Mul, p.Cell(graph.Select, p.Cell(graph.Less, p.Cell(graph.Neg, least), greatest), greatest, least), number(-1.0/8))
		steps := p.Convert(p.Cell(graph.Min, p.Cell(graph.Rint, p.Cell(graph.Div, blocks, scales)), number(7)), tensor.Int8)
		steps = p.Cell(graph.Max, steps, p.Number(tensor.Int8, -8)) // a subnormal scale is rounded coarsely
		nibbles, half := p.Reshape(p.Cell(graph.Add, p.Convert(steps, tensor.Uint8), p.Number(tensor.Uint8, 8)), shape...), graph.Size{N: shape[1].N / 2}
		high := p.Cell(graph.ShiftLeft, p.SliceCols(nibbles, p.Size(half), half), p.Number(tensor.Uint8, 4))
		cells, scales = p.Cell(graph.BitOr, p.SliceCols(nibbles, p.Int(0), half), high), p.Reshape(scales, shape[0], graph.Size{N: shape[1].N / nibbleBlock})
	}
	values, err := p.constants.Values(cells, scales)
	if p.err = err; err != nil || slices.ContainsFunc(values[1].Float32s(), func(s float32) bool { return s-s != 0 }) {
		return nil
	}
	if p.Type.IsFloat() {
		return &narrowed{cells: values[0]}
	}
	return &narrowed{values[0], values[1], inBlocks}
}

// widen returns the f32 weights that narrow ones stand for: the rows that a column lists, or all if that is nil.
func (p *weightsPass) widen(w *narrowed, list *graph.Node) *graph.Node {
	constants, known := p.nodes[w]
	if !known {
		if constants[0] = p.Const(w.cells); !p.Type.IsFloat() {
			constants[1] = p.Const(w.scales)
		}
		p.nodes[w] = constants
	}
	cells, scales := constants[0], constants[1]
	if list != nil {
		if cells = p.Gather(cells, list); scales != nil {
			scales = p.Gather(scales, list)
		}
	}
	switch {
	case scales == nil:
		return p.Convert(cells, tensor.Float32)
	case !w.inBlocks:
		return p.Cell(graph.Mul, p.Convert(cells, tensor.Float32), scales)
	}
	cells = p.ConcatCols(p.Cell(graph.BitAnd, cells, p.Number(tensor.Uint8, 15)), p.Cell(graph.ShiftRight, cells, p.Number(tensor.Uint8, 4)))
	blocks := p.Convert(p.Reshape(cells, append(scales.Type.Shape(), graph.Size{N: nibbleBlock})...), tensor.Float32)
	blocks = p.Cell(graph.Mul, p.Cell(graph.Sub, blocks, p.Number(tensor.Float32, 8)), p.Reshape(scales, append(scales.Type.Shape(), graph.One)...))
	return p.Reshape(blocks, cells.Type.Shape()...)
}
