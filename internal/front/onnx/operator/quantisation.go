package operator

import (
	"math"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

var quantisation = []row{
	// The attribute saturate is for 8-bit floats alone.
	{"QuantizeLinear", 10, "x:N y_scale:N2 y_zero_point?:I", "axis@13- saturate@19- block_size@21- output_dtype@21- precision@23-", quantizeLinear},
	{"DequantizeLinear", 10, "x:I x_scale:F x_zero_point?:I", "axis@13- block_size@21- output_dtype@23-", dequantizeLinear},
	{"DynamicQuantizeLinear", 11, "x:F", "", func(c *Call) array {
		y, scale, zero := quantiseDynamically(c.in(0))
		c.Output(1, scale)
		c.Output(2, zero)
		return y
	}},
	{"MatMulInteger", 10, "A:I B:I2 a_zero_point?:I b_zero_point?:I2", "", func(c *Call) array {
		return integerProduct(c.in(0), c.in(2), c.in(1), c.in(3))
	}},
	{"QLinearMatMul", 10, "a:I a_scale:F a_zero_point:I b:I2 b_scale:F b_zero_point:I2 y_scale:F y_zero_point:I3", "", func(c *Call) array {
		sums, scale := scaledProduct(c.in(0), c.in(1), c.in(2), c.in(3), c.in(4), c.in(5))
		return c.requantise(sums, scale)
	}},
	{"ConvInteger", 10, "x:I w:I2 x_zero_point?:I w_zero_point?:I2", convolutionAttributes, func(c *Call) array {
		return c.integerConvolution(c.in(0), c.in(2), c.in(1), c.in(3))
	}},
	{"QLinearConv", 10, qLinearConvInputs, convolutionAttributes, qLinearConv},
}

const qLinearConvInputs = "x:I x_scale:F x_zero_point:I w:I2 w_scale:F w_zero_point:I2 y_scale:F y_zero_point:I3 B?:I4"

func qLinearConv(c *Call) array {
	sums := c.withBias(c.integerConvolution(c.in(0), c.in(2), c.in(3), c.in(5)), c.in(8))
	return c.requantise(sums, c.in(1).Item("x_scale").Mul(perIndex(sums, c.in(4), "w_scale", 1)))
}

// quantisedRanges holds the least and the greatest value of each type that floats can be quantised to.
var quantisedRanges = map[tensor.Type][2]int{
	tensor.Int4: {-8, 7}, tensor.Uint4: {0, 15},
	tensor.Int8: {math.MinInt8, math.MaxInt8}, tensor.Uint8: {0, math.MaxUint8},
	tensor.Int16: {math.MinInt16, math.MaxInt16}, tensor.Uint16: {0, math.MaxUint16},
}

// quantise rounds floats, adds a zero point, and saturates to the type of that.
func quantise(x, zero array) array {
	bounds, ok := quantisedRanges[zero.Elem()]
	if !ok {
		x.Builder().Fail("floats can be quantised to integers of 4, 8 or 16 bits, not to %v", zero.Elem())
	}
	x = x.Widened().Round()
	if x = x.Add(zero.Cast(x.Elem())); elem.IsPacked(zero.Elem()) {
		x = x.Clamp(bounds[0], bounds[1])
	}
	return x.Cast(elem.Unpacked(zero.Elem())).As(zero.Elem())
}

// centred subtracts a zero point, which may be absent, from integers, in a type that holds the difference.
func centred(x, zero array) array {
	wide := tensor.Int32
	switch size := x.Widened().Elem().Size(); {
	case size >= 4 && !zero.Exists():
		return x
	case size >= 4:
		wide = tensor.Int64
	}
	if !zero.Exists() {
		return x.Cast(wide)
	}
	return x.Cast(wide).Sub(zero.Cast(wide).FitTo(x.Shape()))
}

// dequantise returns floats of the scale's type. The zero point may be absent.
func dequantise(x, scale, zero array) array { return centred(x, zero).As(scale.Elem()).Mul(scale) }

// perIndex returns scales or zero points as an operand for x: they are one value, or one for each index of an axis.
func perIndex(x, p array, name string, axis int) array {
	if p.RequireRank(name, 0, 1); p.Count().Is(1) {
		return p.Item(name)
	}
	x.Builder().Require(p.Dim(0).Equal(1).Or(p.Dim(0).Equal(x.Dim(axis))), "%v must have 1 or %v values, but is %v", name, x.Dim(axis), p)
	return p.Along(x.Axis(axis), x.Rank()).FitTo(x.Shape())
}

// perBlock returns scales or zero points as an operand for x: there is one for each block of an axis.
func perBlock(x, p array, name string, axis, block int) array {
	shape, size := x.Shape(), x.Dim(axis)
	shape[x.Axis(axis)] = size.CeilDiv(block)
	return p.Conform(name, shape).Repeat(axis, size.Min(block)).Slice(axis, 0, size)
}

// granular returns an input of QuantizeLinear or DequantizeLinear, which may be absent, as an operand for the first.
func (c *Call) granular(i int, name string) array {
	return ifExists(c.in(i), func(p array) array {
		if c.intAttr("block_size", 0) == 0 || p.Rank() <= 1 && p.Count().Is(1) {
			return perIndex(c.in(0), p, name, c.intAttr("axis", 1))
		}
		return perBlock(c.in(0), p, name, c.intAttr("axis", 1), c.countAttr("block_size", 0))
	})
}

// chosenType is typeAttr for an attribute that is 0 by default.
func (c *Call) chosenType(name string, otherwise tensor.Type) tensor.Type {
	if !c.flag(name) {
		return otherwise
	}
	return c.typeAttr(name, otherwise)
}

func quantizeLinear(c *Call) array {
	scale, zero := c.granular(1, "y_scale"), c.granular(2, "y_zero_point")
	if !zero.Exists() {
		zero = c.Scalar(c.chosenType("output_dtype", tensor.Uint8), 0)
	} else if chosen := c.chosenType("output_dtype", zero.Elem()); chosen != zero.Elem() {
		c.Fail("output_dtype is %v, but y_zero_point is %v", chosen, c.in(2))
	}
	precision := c.chosenType("precision", scale.Elem())
	if !precision.IsFloat() {
		precision = tensor.Float64 // the quotient is rounded to the nearest, not toward zero
	}
	return quantise(c.in(0).Cast(precision).Div(scale.Cast(precision)).Cast(precision), zero)
}

func dequantizeLinear(c *Call) array {
	result := c.chosenType("output_dtype", c.in(1).Elem())
	c.Require(c.Bool(result.IsFloat()), "output_dtype must be a float, not %v", result)
	x, block := c.in(0), c.intAttr("block_size", 0)
	if block < 2 || x.Rank() == graph.MaxRank || c.in(1).Count().Is(1) || !x.Dim(c.intAttr("axis", 1)).Mod(block).Is(0) {
		return dequantise(x, c.granular(1, "x_scale").As(result), c.granular(2, "x_zero_point"))
	}
	// Whole blocks get an axis of their own, so their parameters need not be repeated.
	axis := x.Axis(c.intAttr("axis", 1))
	blocks := x.Unflatten(axis, x.Dim(axis).Div(block), block)
	each := func(p array, name string) array {
		return p.Conform(name, blocks.Shape()[:axis+1], x.Shape()[axis+1:]).Unsqueeze(axis + 1)
	}
	zero := ifExists(c.in(2), func(p array) array { return each(p, "x_zero_point") })
	return dequantise(blocks, each(c.in(1), "x_scale").As(result), zero).Merge(axis, axis+2)
}

// quantiseDynamically spreads the range of x, with 0, over that of u8.
func quantiseDynamically(x array) (y, scale, zero array) {
	x = x.Cast(tensor.Float32)
	least, greatest := x.Flat().Reduce(graph.ReduceMin, 0).Squeeze(0).Min(0), x.Flat().Reduce(graph.ReduceMax, 0).Squeeze(0).Max(0)
	scale = greatest.Equal(least).Where(1, greatest.Sub(least).Div(math.MaxUint8))
	zero = quantise(least.Neg().Div(scale), x.Builder().Scalar(tensor.Uint8, 0))
	return quantise(x.Div(scale), zero), scale, zero
}

// requantise is the end of QLinearMatMul and QLinearConv, given their sums and the scale of those.
func (c *Call) requantise(sums, scale array) array {
	scale = scale.Div(c.in(6).Item("y_scale")).Widened()
	return quantise(sums.Cast(scale.Elem()).Mul(scale), c.in(7).Item("y_zero_point"))
}

func requireBytes(x array) {
	if x.Widened().Elem().Size() != 1 {
		x.Builder().Fail("the factors must be i8 or u8, not %v", x)
	}
}

// perLine returns scales or zero points, which may be absent, as an operand for a factor of a product. They may differ
// between its rows (axis -2) or its columns (axis -1), but not along the axis that is summed.
func perLine(x, p array, name string, axis int) array {
	switch {
	case !p.Exists():
		return p
	case x.Rank() < 2:
		return p.Item(name)
	case p.Rank() < 2:
		return perIndex(x, p, name, axis)
	}
	summed := -3 - axis
	return p.Squeeze(summed).Unsqueeze(summed).FitTo(x.Shape())
}

// integerProduct multiplies bytes less their zero points, which may be absent, and gives i32.
func integerProduct(a, aZero, b, bZero array) array {
	requireBytes(a)
	requireBytes(b)
	return centred(a, perLine(a, aZero, "a_zero_point", -2)).MatMul(centred(b, perLine(b, bZero, "b_zero_point", -1)))
}

// scaledProduct returns an integerProduct, and its scales as an operand for it.
func scaledProduct(a, aScale, aZero, b, bScale, bZero array) (sums, scale array) {
	sums, scale = integerProduct(a, aZero, b, bZero), perLine(a, aScale, "a_scale", -2).Mul(perLine(b, bScale, "b_scale", -1))
	switch { // the product with a vector lacks an axis
	case scale.Rank() == 0:
	case a.Rank() == 1:
		scale = scale.Squeeze(-2)
	case b.Rank() == 1:
		scale = scale.Squeeze(-1)
	}
	return sums, scale
}

// integerConvolution convolves bytes less their zero points, which may be absent, and gives i32. The graph's convolutions
// take floats, so it uses a type that holds every sum exactly. The compiler goes back to the bytes where that is faster.
func (c *Call) integerConvolution(x, xZero, filters, filterZero array) array {
	requireBytes(x)
	requireBytes(filters)
	const termsInF32 = 1 << 24 / (255 * 255)
	exact := tensor.Float64
	// Winograd's transform, which is for f32 and one group, would round.
	if c.countAttr("group", 1) > 1 && c.Product(c.taps(x, filters)...).Mul(filters.Dim(1)).AtMost(termsInF32).IsTrue() {
		exact = tensor.Float32
	}
	x = centred(x, ifExists(xZero, func(p array) array { return p.Item("x_zero_point") }))
	filters = centred(filters, ifExists(filterZero, func(p array) array { return perIndex(filters, p, "w_zero_point", 0) }))
	sums := c.convolve(x.Cast(exact), filters.Cast(exact))
	if !c.Product(filters.Shape()[1:]...).AtMost(math.MaxInt32 / (255 * 255)).IsTrue() {
		sums = sums.Cast(tensor.Int64) // so that it wraps
	}
	return sums.Cast(tensor.Int32)
}
