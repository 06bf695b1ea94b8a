package quant

import (
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// affine is a tensor that equals (cells - zero) * scale, for cells of one byte. The zero points are i32, and within the
// range of the cells. Either parameter may be nil. Each of its sizes divides that of the cells, so that one of its values
// serves a block of them.
type affine struct{ cells, zero, scale *graph.Node }

// The ways in which parameters may vary for them to be taken out of a product.
const (
	eachRow    = true
	eachColumn = false
)

// isQuantisedPer reports whether each row, or else each column, has a single scale and zero point.
func (a affine) isQuantisedPer(byRow bool) bool {
	return !slices.ContainsFunc([]*graph.Node{a.zero, a.scale}, func(n *graph.Node) bool {
		switch t := a.cells.Type; {
		case n == nil:
			return false
		case byRow:
			return n.Type.Cols != graph.One || !broadcasts(n.Type, t)
		default:
			return n.Type.Rows != graph.One || !broadcasts(n.Type, t)
		}
	})
}

func broadcasts(from, to graph.Type) bool {
	return slices.EqualFunc(from.Aligned(to.Rank()), to.Shape(), func(a, b graph.Size) bool { return a == graph.One || a == b })
}

// maxSteps bounds the operations between the bytes and a product.
const maxSteps = 12

// eitherByte asks for i8 or u8, whichever is stored.
const eitherByte = tensor.Invalid

// affine returns n in that form, if it is. The cells are i8 or u8, as asked for.
func (p *pass) affine(n *graph.Node, cells tensor.Type) (affine, bool) {
	a, ok := p.unfold(n, cells, maxSteps)
	if ok && a.zero != nil && p.constants.Has(a.zero) {
		if zeros := tensor.Cells[int32](p.value(a.zero)); len(zeros) > 0 && slices.Min(zeros) == slices.Max(zeros) {
			if a.zero = p.Number(tensor.Int32, float64(zeros[0])); zeros[0] == 0 {
				a.zero = nil
			}
		}
	}
	return a, ok
}

func (p *pass) unfold(n *graph.Node, cells tensor.Type, steps int) (a affine, ok bool) {
	if t := n.Type.Elem; t == tensor.Int8 || t == tensor.Uint8 {
		return p.bytes(n, cells), true
	}
	if steps == 0 || len(n.Args) == 0 || !n.Type.IsFloat() && !n.Type.Elem.IsSigned() {
		return a, false
	}
	x, param := n.Args[0], n.Args[len(n.Args)-1]
	if n.Op == graph.Mul && !x.Type.SameShape(n.Type) {
		x, param = param, x
	}
	switch n.Op {
	case graph.Convert, graph.Sub, graph.Mul, graph.Reshape, graph.Transpose, graph.Permute, graph.View, graph.Im2row:
		a, ok = p.unfold(x, cells, steps-1)
	}
	switch {
	case !ok:
		return a, false
	case !n.Op.IsCellwise():
		return p.moved(a, n)
	case a.scale != nil || !x.Type.SameShape(n.Type):
		return a, false
	case n.Op == graph.Mul:
		a.scale = param
		return a, n.Type.IsFloat()
	case n.Op == graph.Sub:
		return p.subtractZeroPoint(a, x, param)
	}
	return a, true
}

// bytes returns cells as those of the wanted type, which differ by 128 if it is the other.
func (p *pass) bytes(n *graph.Node, want tensor.Type) affine {
	switch {
	case n.Type.Elem == want || want == eitherByte:
		return affine{cells: n}
	case n.Op == graph.Transpose:
		a := p.bytes(n.Args[0], want)
		return affine{p.Transpose(a.cells), a.zero, nil}
	}
	offset := 128.0
	if want == tensor.Int8 {
		offset = -128
	}
	return affine{p.Cell(graph.BitXor, p.Convert(n, want), p.Number(want, offset)), p.Number(tensor.Int32, offset), nil}
}

// subtractZeroPoint returns a - zero, where a is the affine form of x. x must be just widened bytes, whose type holds the
// zero points.
func (p *pass) subtractZeroPoint(a affine, x, zero *graph.Node) (affine, bool) {
	for x.Type.Elem.Size() > 1 {
		if x.Op == graph.Sub {
			return a, false
		}
		x = x.Args[0]
	}
	if zero.Op != graph.Convert || !graph.Holds(x.Type.Elem, zero.Args[0].Type.Elem) {
		least, greatest := elem.Range(x.Type.Elem)
		outside := func(z float64) bool { return !(float64(least) <= z && z <= float64(greatest) && z == float64(int(z))) }
		if !p.constants.Has(zero) || slices.ContainsFunc(p.value(zero).Convert(tensor.Float64).Float64s(), outside) {
			return a, false
		}
	}
	if zero = p.Convert(zero, tensor.Int32); a.zero != nil {
		zero = p.Cell(graph.Add, zero, a.zero)
	}
	a.zero = zero
	return a, true
}

// moved applies a node that rearranges cells to the parts of its argument.
func (p *pass) moved(a affine, n *graph.Node) (_ affine, ok bool) {
	ok = true
	move := func(param *graph.Node) *graph.Node {
		if param == nil || param.Type.IsScalar() {
			return param
		}
		shape := param.Type.Aligned(a.cells.Type.Rank())
		switch n.Op {
		case graph.Transpose:
			return p.Transposed(param)
		case graph.Permute:
			return p.Permute(p.Reshape(param, shape...), n.Axes.Of(len(shape))...)
		case graph.Reshape:
			if shape = p.merged(shape, a.cells.Type.Shape(), n.Type.Shape()); shape != nil {
				return p.Reshape(param, shape...)
			}
		}
		ok = false
		return nil
	}
	args := append([]*graph.Node{a.cells}, n.Args[1:]...)
	if n.Op == graph.Im2row { // the padding is 0, which is the zero point
		if a.cells.Type.Elem != tensor.Uint8 || a.zero != nil && !a.zero.Type.IsScalar() {
			return a, false
		}
		if args[1] = p.Number(tensor.Uint8, 0); a.zero != nil {
			args[1] = p.Convert(a.zero, tensor.Uint8)
		}
	}
	zero, scale := move(a.zero), move(a.scale)
	return affine{p.Rebuild(n, n.Type.WithElem(a.cells.Type.Elem), args), zero, scale}, ok
}

// merged returns the shape that a parameter has once the axes of its cells are merged into others, or nil if its blocks
// are then no longer runs of cells.
func (p *pass) merged(param, from, to []graph.Size) (shape []graph.Size) {
	for i, size := range to {
		cells, values, inBlock := graph.One, graph.One, false
		if len(from) == len(to)-i && param[0] == graph.One && slices.Equal(from[1:], to[i+1:]) { // the size may have another name
			return append(shape, param...)
		}
		for cells != size {
			if len(from) == 0 || inBlock && param[0] != graph.One {
				return nil
			}
			cells, values, inBlock = p.Product(cells, from[0]), p.Product(values, param[0]), inBlock || param[0] != from[0]
			from, param = from[1:], param[1:]
		}
		shape = append(shape, values)
	}
	if p.Product(from...) != graph.One {
		return nil
	}
	return shape
}
