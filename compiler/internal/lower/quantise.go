package lower

import (
	"math"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/tensor"
)

// Quantising is the conversion of rint(x) + zero to bytes, and dequantising starts by undoing that. Both follow most
// integer products, so they get shorter code than their operations would one by one, with the same results.

// roundingMagic is an f32 whose ULP is 1. Adding it to a small number rounds that, and leaves the integer in the low bits.
const roundingMagic = 0x1.8p23

// quantisedValue is a value that has just been quantised: its cells minus their zero point, as floats.
type quantisedValue struct {
	floats vir.Vec
	zero   float64 // NaN unless it is a constant
}

// quantise evaluates a conversion that has the form of a quantisation, and reports whether it has.
func (c *cells) quantise(n *graph.Node) bool {
	rounded, zero, known := n.Args[0], c.Const(0), 0.0
	if c.Elem() != vir.F32 || !n.Type.IsSizedInt() || n.Type.Elem.Size() != 1 || !c.computed[rounded] {
		return false
	}
	least, greatest := elem.Range(n.Type.Elem)
	low, high, offset := c.Const(float64(least)), c.Const(float64(greatest)), c.Const(roundingMagic)
	if rounded.Op == graph.Add {
		switch z := rounded.Args[1]; {
		case z.IsScalarConst() && z.Value.Float64() == math.Trunc(z.Value.Float64()) && math.Abs(z.Value.Float64()) <= math.MaxUint8:
			known = z.Value.Float64()
			zero, low, high, offset = c.Const(-known), c.Const(float64(least)-known), c.Const(float64(greatest)-known), c.Const(roundingMagic-known)
		case z.Type.IsScalar() && z.Op == graph.Convert && z.Args[0].Type.Elem == n.Type.Elem:
			known, zero = math.NaN(), c.Neg(c.value(z))
			low, high, offset = c.Add(low, zero), c.Add(high, zero), c.Add(offset, zero)
		default:
			return false
		}
		rounded = rounded.Args[0]
	}
	if rounded.Op != graph.Rint || !c.computed[rounded] || c.values[rounded.Args[0]] == nil {
		return false
	}
	x := c.values[rounded.Args[0]]
	// NaN must become 0. If the range starts at 0, the PseudoMax of the clamp below does that.
	if least != 0 || c.Target().ExactMinMax {
		x = c.Select(c.Compare(x, vir.Equal, x), x, zero)
	}
	shifted := c.Add(c.RelaxedMin(c.RelaxedMax(x, low), high), c.Const(roundingMagic))
	if c.values[n] = c.BitsSub(shifted, offset); known == 0 {
		c.unnormalized[n] = shifted
	}
	c.quantised[n] = quantisedValue{c.Sub(shifted, c.Const(roundingMagic)), known}
	return true
}

// dequantise evaluates f32(q - zero) for a q that this sweep has just quantised, by reusing the floats. It reports whether
// n has that form.
func (c *cells) dequantise(n *graph.Node) bool {
	x, zero := n.Args[0], 0.0
	if x.Op == graph.Sub && x.Type.Elem == tensor.Int32 && c.computed[x] && x.Args[1].IsScalarConst() && x.Args[0].Op == graph.Convert {
		x, zero = x.Args[0].Args[0], x.Args[1].Value.Float64()
	}
	s, found := c.quantised[x]
	if found = found && s.zero == zero && n.Type.Elem == tensor.Float32; found {
		c.values[n] = s.floats
	}
	return found
}
