package reference

import (
	"math"
	"strconv"
	"strings"

	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

var generateOps = []builtin{
	{"matrix STRINGINIT", "data rows cols byrow", matrix},
	{"SEQUENCE seq", "from to incr", sequence},
	{"RANDOM rand Rand", "rows cols min max sparsity pdf seed lambda", func(c *call) value {
		if !c.has("min") || !c.has("max") || c.number("min") != c.number("max") || c.has("sparsity") && c.number("sparsity").v != 1 {
			panic(c.pos.Errorf(status.Unimplemented, "the reference evaluator draws no random numbers"))
		}
		return c.fill(c.number("min"))
	}},
}

func (c *call) fill(x cell) value {
	c.elem = untyped
	return build(c.size("rows"), c.size("cols"), func(int, int) cell { return x })
}

func matrix(c *call) value {
	data := c.raw("data")
	switch {
	case data.elem == tensor.String:
		c.elem = untyped
		cells := mapped(strings.Fields(data.text), func(field string) cell {
			v, err := strconv.ParseFloat(field, 64)
			c.require(err == nil, "%q is not a number", field)
			return exact(v)
		})
		return c.reshape(value{rows: 1, cols: len(cells), cells: cells})
	case len(data.cells) == 1 && (data.scalar || c.size("rows")*c.size("cols") != 1):
		return c.fill(data.cells[0])
	}
	return c.reshape(data)
}

// sequence counts up by default, so it is empty when from > to.
func sequence(c *call) value {
	from, to, step := c.number("from"), c.number("to"), exact(1)
	if c.has("incr") {
		step = c.number("incr")
	}
	c.require(step.v != 0 && finite(from.v+to.v+step.v), "cannot count from %v to %v by %v", from.v, to.v, step.v)
	length := max(0, 1+math.Floor(to.v/step.v-from.v/step.v))
	if next := from.v + float64(length*step.v); (to.v-next)*step.v >= 0 {
		length++
	}
	c.require(length <= math.MaxInt32, "the sequence is too long")
	c.elem = untyped
	a := c.plan.untyped
	if step.v == math.Trunc(step.v) && from.v == math.Trunc(from.v) {
		a = double
	}
	return build(int(length), 1, func(i, _ int) cell { return a.add(from, a.mul(count(i), step)) })
}
