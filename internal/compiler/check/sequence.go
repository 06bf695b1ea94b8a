package check

import (
	"math"

	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/internal/rt"
	"github.com/opcc/opcc/tensor"
)

// sequence returns the values that a For over the same range takes, as an untyped column.
func (c *checker) sequence(from, to, step value) value {
	b := c.b
	c.numbers(from, to, step)
	from, to, step = c.whole(c.scalar(from, c.subject())), c.whole(c.scalar(to, c.subject())), c.whole(c.scalar(step, c.subject()))
	wide := func(v value) *graph.Node { return c.as(v, tensor.Float64) }
	c.assert(c.cell(graph.NotEqual, step, c.literal(tensor.Scalar(0))).node, "the step of a sequence cannot be 0")
	for _, v := range []value{from, to, step} {
		if v.node.Type.IsFloat() {
			c.assert(b.Cell(graph.Less, b.Cell(graph.Abs, wide(v)), b.Number(tensor.Float64, math.Inf(1))), "a sequence needs finite numbers")
		}
	}
	length := c.iterations(from, to, step)
	if !c.isNatural(length) {
		length = b.Cell(graph.Max, length, b.Int(0))
	}
	cells, one := b.Iota(tensor.Float64, graph.SizeOf(length)), b.Number(tensor.Float64, 1)
	if wide(from) != one || wide(step) != one {
		cells = b.Cell(graph.Add, b.Cell(graph.Mul, b.Cell(graph.Sub, cells, one), wide(step)), wide(from))
	}
	return value{node: cells, matrix: true, untyped: true}
}

// whole returns a float that is known to be a small whole number as an int, so that sizes made from it stay symbolic.
func (c *checker) whole(v value) value {
	if v.isConst() && v.node.Type.IsFloat() && v.node.Value.Float64() == float64(int32(v.node.Value.Int())) {
		return c.literal(tensor.Scalar(v.node.Value.Int()))
	}
	return v
}

// places returns the numbers of the rows of x as a column, or of its columns as a row, in the type of x.
func (c *checker) places(x value, axis int) value {
	b, size := c.b, sizeAlong(x, axis)
	if x.elem() == tensor.Float32 {
		m := messagef("%s cannot number the %ss of %s exactly; convert it with f64", c.subject(), axisNouns[axis], x)
		c.require(b.Cell(graph.LessEqual, b.Size(size), b.Int(exactInF32-1)), m)
	}
	if axis == 0 {
		return x.with(b.Iota(x.elem(), size))
	}
	return x.with(b.Reshape(b.Iota(x.elem(), size), graph.One, size))
}

// iterations returns the length of seq(from, to, step), which is not positive if the step leads away from the end.
func (c *checker) iterations(from, to, step value) *graph.Node {
	bounds := []value{from, to, step}
	for i, v := range bounds {
		if x := v.node.Value; v.isConst() && v.node.Type.IsFloat() && math.Abs(x.Float64()) < math.MaxInt && x.Float64() == float64(x.Int()) {
			bounds[i] = c.literal(tensor.Scalar(x.Int()))
		}
	}
	if elem, _ := unify(bounds...); elem != tensor.Int {
		return c.floatIterations(from, to, step)
	}
	from, to, step = bounds[0], bounds[1], bounds[2]
	if isShortStep(step) {
		return c.cell(graph.Quotient, c.cell(graph.Add, c.cell(graph.Sub, to, from), step), step).node
	}
	// The distance may not fit an int, so each end is divided by itself.
	b, zero := c.b, c.b.Int(0)
	divided := func(op graph.Op) *graph.Node {
		return b.Cell(graph.Sub, c.cell(op, to, step).node, c.cell(op, from, step).node)
	}
	rest, by := divided(graph.Remainder), b.Convert(step.node, tensor.Int)
	over := b.Cell(graph.Remainder, rest, by)
	short := b.Cell(graph.Select, b.Cell(graph.Less, by, zero), b.Cell(graph.Less, zero, over), b.Cell(graph.Less, over, zero))
	steps := b.Cell(graph.Add, divided(graph.Quotient), b.Cell(graph.Quotient, rest, by))
	return b.Cell(graph.Add, steps, b.Cell(graph.Select, short, zero, b.Int(1)))
}

// isShortStep reports whether a range that saturates an int would have more steps than any call lives to take.
func isShortStep(step value) bool {
	return step.isConst() && math.Abs(step.node.Value.Float64()) <= 1<<10
}

// floatIterations allows for the rounding of each bound that has a fraction: in f32, 1 / 0.1 is just under 10.
func (c *checker) floatIterations(from, to, step value) *graph.Node {
	const leastSlack, mostSlack = 1e-10, 0.25
	b := c.b
	number := func(x float64) *graph.Node { return b.Number(tensor.Float64, x) }
	wide := func(v value) *graph.Node { return c.as(v, tensor.Float64) }
	steps := b.Cell(graph.Div, b.Cell(graph.Sub, wide(to), wide(from)), wide(step))
	slack := number(leastSlack)
	for i, v := range []value{from, to, step} {
		inSteps := rt.Choose(i == 2, steps, b.Cell(graph.Div, wide(v), wide(step)))
		doubt := b.Cell(graph.Mul, b.Cell(graph.Abs, inSteps), number(rt.Choose(v.elem() == tensor.Float32, 0x1p-24, 0x1p-51)))
		if v.node.Type.IsFloat() {
			isWhole := b.Cell(graph.Equal, b.Cell(graph.Trunc, wide(v)), wide(v))
			slack = b.Cell(graph.Add, slack, b.Cell(graph.Select, isWhole, number(0), doubt))
		}
	}
	steps = b.Cell(graph.Add, steps, b.Cell(graph.Min, slack, number(mostSlack)))
	return b.Convert(b.Cell(graph.Add, b.Cell(graph.Floor, steps), number(1)), tensor.Int)
}

// term returns from + index * step. For ints, the steps go in three parts, since all of them together may not fit one.
func (c *checker) term(from, step value, index *graph.Node) value {
	parts := []*graph.Node{index}
	if elem, _ := unify(from, step); elem == tensor.Int && !isShortStep(step) {
		half := c.b.Cell(graph.Quotient, index, c.b.Int(2))
		parts = []*graph.Node{half, half, c.b.Cell(graph.Remainder, index, c.b.Int(2))}
	}
	for _, steps := range parts {
		from = c.cell(graph.Add, from, c.cell(graph.Mul, value{node: steps}, step))
	}
	return from
}
