package reference

import (
	"math"
	"slices"

	"github.com/opcc/opcc/tensor"
)

// reducer makes one cell of many.
type reducer func(a arithmetic, cells []cell) cell

var aggregateOps = slices.Concat(
	onEachAxis("UAKP UAP sum", "UARKP UARP rowSums", "UACKP UACP UCUMACKP colSums", arithmetic.sum),
	onEachAxis("UASQKP", "UARSQKP", "UACSQKP", arithmetic.sumOfSquares),
	onEachAxis("UAM prod", "UARM rowProds", "UACM UCUMACM colProds", arithmetic.product),
	onEachAxis("UAMAX", "UARMAX rowMaxs", "UACMAX UCUMACMAX colMaxs", arithmetic.maximum),
	onEachAxis("UAMIN", "UARMIN rowMins", "UACMIN UCUMACMIN colMins", arithmetic.minimum),
	mapped(slices.Concat(
		onEachAxis("UAMEAN mean avg", "UARMEAN rowMeans", "UACMEAN colMeans", arithmetic.mean),
		onEachAxis("UAVAR var", "UARVAR rowVars", "UACVAR colVars", arithmetic.variance),
		onEachAxis("sd", "rowSds", "colSds", func(a arithmetic, x []cell) cell { return a.sqrt(a.variance(x)) }),
	), floating),
	[]builtin{
		stacked(builtin{"UARIMAX rowIndexMax", "X", func(c *call) value { return c.rowIndexMax(c.arg("X")) }}),
		stacked(builtin{"UARIMIN rowIndexMin", "X", func(c *call) value { return c.rowIndexMax(c.arg("X").each(negate)) }}),
		{"UAKTRACE UATRACE trace", "X", func(c *call) value { return scalar(c.sum(c.diagonal(c.arg("X")).cells)) }},
		{"TAKPM", "A B C", func(c *call) value { return c.delegate("UAKP", c.zip(c.mul, mapped(c.args, c.common)...).as(c.elem)) }},
		{"TACKPM", "A B C", func(c *call) value { return c.delegate("UACKP", c.zip(c.mul, mapped(c.args, c.common)...).as(c.elem)) }},
		{"CONTAINS contains", "target pattern", contains},
		{"UAGGOUTERCHAIN", "u v op agg", func(c *call) value {
			return c.delegate(c.raw("agg").text, c.delegate("outer", c.raw("u"), c.raw("v"), c.raw("op")))
		}},
		{"BINUAGGCHAIN", "X op agg", func(c *call) value {
			return c.delegate(c.operator("op"), c.raw("X"), c.delegate(c.raw("agg").text, c.raw("X")))
		}},
		{"outer", "u v op", func(c *call) value { return c.delegate(c.operator("op"), c.raw("u"), c.raw("v")) }},
	},
)

// onEachAxis returns the aggregates over all cells, over each row and over each column.
func onEachAxis(all, rows, cols string, f reducer) []builtin {
	return []builtin{
		{all, "X", func(c *call) value { return scalar(f(c.arithmetic, c.arg("X").cells)) }},
		stacked(builtin{rows, "X", func(c *call) value { return c.eachRow(f, c.arg("X")) }}),
		stacked(builtin{cols, "X", func(c *call) value { return c.eachColumn(f, c.arg("X")) }}),
	}
}

func (a arithmetic) eachRow(f reducer, x value) value {
	return build(x.rows, 1, func(i, _ int) cell { return f(a, x.row(i)) })
}

func (a arithmetic) eachColumn(f reducer, x value) value {
	return a.eachRow(f, x.transposed()).transposed()
}

// operator returns the built-in that a string argument names, by its operator or its name.
func (c *call) operator(param string) string {
	spelling := c.raw(param).text
	for op, opcode := range opcodeOfOperator {
		if op.String() == spelling {
			return opcode
		}
	}
	return spelling
}

func (a arithmetic) sum(cells []cell) cell {
	var t accumulator
	for _, x := range cells {
		t.add(x)
	}
	return t.result(a, a.sumError)
}

func (a arithmetic) sumOfSquares(cells []cell) cell { return a.sum(mapped(cells, a.square)) }

func (a arithmetic) maximum(cells []cell) cell { return fold(larger, exact(math.Inf(-1)), cells) }
func (a arithmetic) minimum(cells []cell) cell { return fold(smaller, exact(math.Inf(1)), cells) }

func count(n int) cell { return exact(float64(n)) }

func (a arithmetic) mean(cells []cell) cell { return a.div(a.sum(cells), count(len(cells))) }

// centred subtracts the mean.
func (a arithmetic) centred(cells []cell) []cell {
	mean := a.mean(cells)
	return mapped(cells, func(x cell) cell { return a.sub(x, mean) })
}

func (a arithmetic) variance(cells []cell) cell {
	switch {
	case len(cells) == 0: // the opcode does not say
		return unknown(math.NaN())
	case len(cells) == 1 && (!finite(cells[0].v) || cells[0].isUnknown()):
		return unknown(0)
	case len(cells) == 1:
		return exact(0)
	}
	return a.div(a.sumOfSquares(a.centred(cells)), count(len(cells)-1))
}

// product allows for any order of the factors, in which a part of them may overflow or underflow.
func (a arithmetic) product(cells []cell) cell {
	result, largest, smallest := exact(1), 1.0, 1.0
	for _, x := range cells {
		result = a.mul(result, stored(x))
		if finite(x.v) && !x.isZero() {
			largest, smallest = largest*max(1, math.Abs(x.v)+x.err), smallest*min(1, math.Abs(x.v))
		}
	}
	underflows := smallest < a.tiny/a.unit*8
	switch {
	case largest > a.huge/2 || underflows && !finite(result.v):
		return unknown(result.v)
	case underflows && !result.isZero():
		result.err += largest * a.tiny * float64(len(cells))
	}
	if result.err > 0 { // roundings that this order happened to avoid
		result = a.rounded(result, float64(len(cells))/2)
	}
	return result
}

func (c *call) rowIndexMax(x value) value {
	c.require(x.cols > 0, "a row has no cells")
	c.elem = tensor.Int
	return build(x.rows, 1, func(i, _ int) cell {
		row, best := x.row(i), 0
		for j, x := range row {
			if x.v >= row[best].v || row[best].isNaN() && !x.isNaN() {
				best = j
			}
		}
		for j, x := range row {
			if j != best && less(x, row[best]).err > 0 {
				return unknown(float64(best + 1))
			}
		}
		return count(best + 1)
	})
}

func contains(c *call) value {
	x, pattern := c.arg("target"), c.arg("pattern")
	found := c.zip(matches, x, pattern)
	if pattern.cols > 1 {
		found = c.eachRow(func(_ arithmetic, row []cell) cell { return fold(and, exact(1), row) }, found)
	}
	return c.logical(scalar(fold(or, exact(0), found.cells)))
}
