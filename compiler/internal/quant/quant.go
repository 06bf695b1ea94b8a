// Package quant holds the passes for quantised tensors. [Products] and [Windows] have kernels read them as they are stored.
// [Scales] folds the scales between one layer and the next. [Weights] quantises a function's weights, on request.
package quant

import (
	"math"
	"slices"

	"github.com/opcc/opcc/compiler/internal/rewrite"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

const (
	// minTerms is the shortest inner size for which a ByteMatMul is faster.
	minTerms = 8
	// maxTerms is the longest for which every sum of products of centred bytes fits in an i32.
	maxTerms = math.MaxInt32 / (255 * 255)
)

type pass struct {
	*graph.Builder
	constants rewrite.Constants
	err       error
}

// Products returns a function whose products and convolutions take the integers under their operands, with the scales and the
// zero points applied to the sums. It finds them by their algebra, however a model or a plan has spelt it.
func Products(f *graph.Func, evaluate rewrite.Evaluator) (*graph.Func, error) {
	if !f.Body.Contains((*graph.Node).IsWidening) {
		return f, nil
	}
	p := pass{constants: rewrite.NewConstants(evaluate)}
	f = graph.Rewrite(f, func(b *graph.Builder, old *graph.Node, args []*graph.Node) *graph.Node {
		switch p.Builder = b; {
		case p.err != nil:
		case old.Op == graph.MatMul:
			return p.matMul(args[0], args[1])
		case old.Op == graph.ReduceSum && old.Axis == graph.EachRow && args[0].Op == graph.Mul && old.Type.Elem == tensor.Int32:
			return p.timesVector(args[0].Args[0], args[0].Args[1])
		case old.Op == graph.Conv:
			return p.conv(b.Copy(old, args))
		}
		return nil
	})
	if p.err != nil {
		return nil, p.err
	}
	return rewrite.Fold(f, evaluate)
}

// value returns the cells of a node that is computed from constants alone.
func (p *pass) value(n *graph.Node) tensor.Tensor {
	v, err := p.constants.Value(n)
	if err != nil {
		p.err = err
		return tensor.FromBytes(n.Type.Elem, make([]byte, n.Type.Rows.N*n.Type.Cols.N*n.Type.Elem.Size()), n.Type.Rows.N, n.Type.Cols.N)
	}
	return v
}

// folded returns n as a constant if it is computed from those alone, and otherwise as it is.
func (p *pass) folded(n *graph.Node) *graph.Node {
	if n.Op == graph.Const || !p.constants.Has(n) {
		return n
	}
	if v := p.value(n); p.err == nil {
		return p.Const(v)
	}
	return n
}

func (p *pass) matMul(x, y *graph.Node) *graph.Node {
	w, ok := p.affine(y, tensor.Int8)
	if !ok || x.Op == graph.Transpose {
		return nil
	}
	if sums, scales := p.multiply(x, w); sums != nil {
		return p.scaled(sums, scales, x.Type.Elem)
	}
	return nil
}

// timesVector returns the sums of the rows of x * row, which is how a product with a vector is written by now, if x is i8.
func (p *pass) timesVector(x, row *graph.Node) *graph.Node {
	if !x.IsWidening() || x.Args[0].Type.Elem != tensor.Int8 || x.Type.IsBatched() || row.Type != x.Type.WithSize(0, graph.One) {
		return nil
	}
	if product := p.matMul(row, p.Transpose(x)); product != nil {
		return p.Transposed(product)
	}
	return nil
}

// multiply returns a product as some sums and the scales that they have yet to be multiplied by. It returns nil where
// the usual product does as well.
func (p *pass) multiply(x *graph.Node, w affine) (sums *graph.Node, scales []*graph.Node) {
	depth, isWeights := x.Type.Cols, p.constants.Has(w.cells) && !w.cells.Type.IsBatched()
	if depth.Known() && depth.N < minTerms || w.cells.Type.Cols == graph.One {
		return nil, nil
	}
	// Sums in i32 wrap as the product's own do. Those of any other type must not.
	exact := x.Type.Elem == tensor.Int32 || x.Type.IsFloat() && isWeights && depth.N <= maxTerms
	if a, ok := p.affine(x, tensor.Uint8); ok && exact && a.isQuantisedPer(eachRow) && w.isQuantisedPer(eachColumn) {
		return p.multiplyBytes(a, w), []*graph.Node{a.scale, w.scale}
	}
	if !isWeights || x.Type.Elem != tensor.Float32 || !p.constants.Has(w.zero) || !p.constants.Has(w.scale) {
		return nil, nil
	}
	if sums = p.multiplyBlocks(x, w); sums != nil || !w.isQuantisedPer(eachColumn) {
		return sums, nil
	}
	// The product widens such cells as it reads them.
	cells := w.cells
	if w.zero != nil {
		cells = p.Cell(graph.Sub, p.Convert(cells, tensor.Int16), p.Convert(w.zero, tensor.Int16))
	}
	return p.MatMul(x, p.widened(p.stored(cells))), []*graph.Node{w.scale}
}

// stored is folded for the right side of a product, which reads a transpose in place.
func (p *pass) stored(n *graph.Node) *graph.Node {
	if n.Op == graph.Transpose {
		return p.Transpose(p.folded(n.Args[0]))
	}
	return p.folded(n)
}

// widened converts the right side of a product to f32, under any transpose.
func (p *pass) widened(n *graph.Node) *graph.Node {
	if n.Op == graph.Transpose {
		return p.Transpose(p.Convert(n.Args[0], tensor.Float32))
	}
	return p.Convert(n, tensor.Float32)
}

// scaled converts sums, and multiplies them by those of the scales that exist.
func (p *pass) scaled(sums *graph.Node, scales []*graph.Node, elem tensor.Type) *graph.Node {
	sums = p.Convert(sums, elem)
	if len(scales) == 2 && scales[0] != nil && scales[1] != nil && (scales[0].Type.IsScalar() || scales[1].Type.IsScalar()) {
		scales = []*graph.Node{p.Cell(graph.Mul, scales[0], scales[1])}
	}
	for _, scale := range scales {
		if scale != nil {
			sums = p.Cell(graph.Mul, sums, scale)
		}
	}
	return sums
}

// multiplyBytes returns the i32 product of two matrices less their zero points:
//
//	(a - za)(w - zw) = a w - za colSums(w) - rowSums(a - za) zw
func (p *pass) multiplyBytes(a, w affine) *graph.Node {
	cells, zero := p.stored(w.cells), p.Number(tensor.Int32, 0)
	sum := func(axis graph.Axis, x *graph.Node) *graph.Node {
		return p.Aggregate(graph.ReduceSum, axis, p.Convert(x, tensor.Int32))
	}
	var columnSums, correction *graph.Node
	if cells.Op == graph.Transpose {
		columnSums = p.Transposed(p.folded(sum(graph.EachRow, cells.Args[0])))
	} else {
		columnSums = p.folded(sum(graph.EachColumn, cells))
	}
	if a.zero != nil && a.zero.Type.IsScalar() {
		zero = a.zero
	} else if a.zero != nil {
		correction = p.Cell(graph.Mul, a.zero, columnSums)
	}
	if w.zero != nil {
		rowSums := sum(graph.EachRow, a.cells)
		if a.zero != nil {
			rowSums = p.Cell(graph.Sub, rowSums, p.Cell(graph.Mul, a.zero, p.Convert(p.Size(a.cells.Type.Cols), tensor.Int32)))
		}
		if term := p.Cell(graph.Mul, rowSums, w.zero); correction == nil {
			correction = term
		} else {
			correction = p.Cell(graph.Add, correction, term)
		}
	}
	var ofConstant []*graph.Node
	if p.constants.Has(cells) {
		ofConstant = slices.DeleteFunc([]*graph.Node{columnSums, p.saturatingSteps(cells)}, func(n *graph.Node) bool { return n == nil })
	}
	product := p.ByteMatMul(a.cells, cells, zero, ofConstant...)
	if correction == nil {
		return product
	}
	return p.Cell(graph.Sub, product, correction)
}
