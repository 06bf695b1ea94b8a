package lower

import (
	"math/bits"

	"github.com/opcc/opcc/internal/backend/vtype"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/tensor"
)

// Operands hold cells in their own types. Scratch memory holds them as the lanes do.

// isPacked reports whether the cells are narrower than the lanes.
func (l *lowerer) isPacked(v view) bool { return v.elem != tensor.Invalid && v.elem.Size() < l.size }

// loadCells reads the live lanes of a vector from an address in a view.
func (l *lowerer) loadCells(v view, from vir.Addr, part vir.ActiveLanes) vir.Vec {
	if !l.isPacked(v) {
		return l.Load(from, part)
	}
	x := vtype.Load(l.Builder, v.elem, from, part)
	if v.widened != tensor.Invalid {
		x = vtype.Convert(l.Builder, v.elem, v.widened, x)
	}
	return x
}

func (l *lowerer) broadcastCell(v view, from vir.Addr) vir.Vec {
	if !l.isPacked(v) {
		return l.Broadcast(from)
	}
	return vtype.Broadcast(l.Builder, v.elem, from)
}

func (l *lowerer) storeCells(v view, to vir.Addr, x vir.Vec, part vir.ActiveLanes) {
	if l.isPacked(v) {
		vtype.Store(l.Builder, v.elem, to, x, part)
	} else {
		l.Store(to, x, part)
	}
}

// offsetIn converts the offset of some lanes, in bytes, to that of as many cells of a view.
func (l *lowerer) offsetIn(v view, offset vir.Int) vir.Int {
	if !l.isPacked(v) {
		return offset
	}
	return l.IntShr(offset, bits.TrailingZeros(uint(l.size/v.elem.Size())))
}

// scalar returns a constant or an operand in each lane.
func (l *lowerer) scalar(n *graph.Node) vir.Vec {
	switch word := l.group.Words[n]; {
	case n.Op == graph.Const:
		return l.number(n.Value)
	case l.group.Buffers[n].Operand != nil: // one for each matrix of a batch
		return l.broadcastCell(view{elem: n.Type.Elem}, l.At(l.whole(n).base))
	case n.Type.IsFloat():
		return l.ScalarArg(argument(word))
	default:
		return vtype.FromBits(l.Builder, n.Type.Elem, l.Splat(l.word(word)))
	}
}

func (l *lowerer) number(v tensor.Tensor) vir.Vec {
	if v.Type().IsFloat() {
		return l.Const(v.Float64())
	}
	return l.Bits(graph.WordOf(v))
}

// setScalar writes the first lane of x to the word of a scalar result.
func (l *lowerer) setScalar(n *graph.Node, x vir.Vec) {
	word := l.wordAddr(n)
	l.StoreFirst(word, vtype.ToBits(l.Builder, n.Type.Elem, x))
	if !n.Type.IsFloat() {
		l.IntStore(word, l.IntLoad(word, l.size), 8)
	}
}

// sizedArithmetic gives the vector code of the primitives on integers. Those that keep only the low bits of their
// result need only the low bits of their arguments.
var sizedArithmetic = map[graph.Op]struct {
	apply   func(b *vir.Builder, t tensor.Type, x, y vir.Vec) vir.Vec
	lowBits bool
}{
	graph.Add: {vtype.Add, true}, graph.Sub: {vtype.Sub, true}, graph.Mul: {vtype.Mul, true},
	graph.Quotient: {vtype.Quotient, false}, graph.Remainder: {vtype.Remainder, false},
	graph.Min: {vtype.Min, false}, graph.Max: {vtype.Max, false},
	graph.BitAnd: {vtype.And, true}, graph.BitOr: {vtype.Or, true}, graph.BitXor: {vtype.Xor, true},
	graph.ShiftLeft: {vtype.ShiftLeft, false}, graph.ShiftRight: {vtype.ShiftRight, false},
	graph.Neg: {func(b *vir.Builder, t tensor.Type, x, _ vir.Vec) vir.Vec { return vtype.Neg(b, t, x) }, true},
	graph.Abs: {func(b *vir.Builder, t tensor.Type, x, _ vir.Vec) vir.Vec { return vtype.Abs(b, t, x) }, false},
}

// computeInteger evaluates arithmetic on integers.
func (c *cells) computeInteger(n *graph.Node) {
	op, operand := sizedArithmetic[n.Op], c.value
	if op.lowBits {
		operand = c.unnormalizedValue
	}
	x := op.apply(c.Builder, n.Type.Elem, operand(n.Args[0]), operand(n.Args[len(n.Args)-1]))
	if n.Op == graph.Min || n.Op == graph.Max || n.Op == graph.Remainder || n.Op == graph.ShiftRight {
		c.values[n] = x
	} else {
		c.setUnnormalized(n, x)
	}
}

// convert evaluates a conversion.
func (c *cells) convert(n *graph.Node) {
	arg, to := n.Args[0], n.Type.Elem
	switch from := arg.Type.Elem; {
	case (to == tensor.Bool || from == tensor.Bool || c.masks[arg] != nil) && (!n.Type.IsFloat() || !arg.Type.IsFloat()):
		c.setTruth(n, c.mask(arg))
	case c.quantise(n), c.dequantise(n):
	case from.IsFloat() && to.IsInteger() || graph.Holds(to, from):
		c.values[n] = vtype.Convert(c.Builder, from, to, c.value(arg))
	default:
		c.setUnnormalized(n, vtype.Convert(c.Builder, from, to, c.value(arg)))
	}
}

func (c *cells) setTruth(n *graph.Node, m vir.Mask) {
	c.masks[n], c.values[n] = m, c.Select(m, c.number(tensor.Scalar(1).Convert(n.Type.Elem)), c.Const(0))
}

// setUnnormalized gives a node a value that is not yet wrapped or rounded to its type. The wrapping or rounding is
// dead code unless a user needs it.
func (c *cells) setUnnormalized(n *graph.Node, x vir.Vec) {
	c.unnormalized[n], c.values[n] = x, vtype.Normalize(c.Builder, n.Type.Elem, x)
}

// unnormalizedValue returns a value for a user that wraps or rounds it anyway.
func (c *cells) unnormalizedValue(n *graph.Node) vir.Vec {
	if x := c.unnormalized[n]; x != nil {
		return x
	}
	return c.value(n)
}

// toStore returns a value to store in a view. Narrow cells wrap or round it themselves.
func (c *cells) toStore(v view, n *graph.Node) vir.Vec {
	if c.isPacked(v) {
		return c.unnormalizedValue(n)
	}
	return c.value(n)
}

// arithmetic is how a product multiplies and adds.
type arithmetic uint8

const (
	onFloats arithmetic = iota
	onIntegers
	onBytes  // see bytes.go
	onBlocks // see blocks.go
)

func arithmeticOf(product *graph.Node) arithmetic {
	switch {
	case product.Op == graph.ByteMatMul:
		return onBytes
	case product.Op == graph.BlockMatMul:
		return onBlocks
	case product.Type.IsFloat():
		return onFloats
	}
	return onIntegers
}

func (p *product) add(x, y vir.Vec) vir.Vec {
	if p.arithmetic == onFloats || p.arithmetic == onBlocks {
		return p.Add(x, y)
	}
	return p.BitsAdd(x, y)
}

func (p *product) mulAdd(x, y, z vir.Vec) vir.Vec {
	if p.arithmetic == onIntegers {
		return p.BitsAdd(z, p.BitsMul(x, y))
	}
	return p.RelaxedMulAdd(x, y, z)
}
