package reference

import "slices"

// A distributed scan takes the carry of the earlier blocks as a row.
var cumulativeOps = []builtin{
	scan("UCUMKP BCUMOFFKP cumsum", func(a arithmetic, cells []cell) []cell {
		var t accumulator
		return mapped(cells, func(x cell) cell {
			t.add(x)
			return t.running(a)
		})
	}),
	scan("UCUMM BCUMOFFM cumprod", func(a arithmetic, cells []cell) []cell {
		return prefixes(func(x, y cell) cell { return a.product([]cell{x, y}) }, cells)
	}),
	scan("UCUMMIN BCUMOFFMIN cummin", func(_ arithmetic, cells []cell) []cell { return prefixes(smaller, cells) }),
	scan("UCUMMAX BCUMOFFMAX cummax", func(_ arithmetic, cells []cell) []cell { return prefixes(larger, cells) }),
	{"UCUMKPM BCUMOFFPM cumsumprod", "X carry", func(c *call) value { return column(sumProducts(c)[1:]) }},
	{"UCUMACPM", "X", func(c *call) value {
		sums := sumProducts(c)
		return column([]cell{sums[len(sums)-1], c.product(c.arg("X").transposed().row(1))}).transposed()
	}},
}

// scan returns a built-in that applies f down each column.
func scan(names string, f func(arithmetic, []cell) []cell) builtin {
	return stacked(builtin{names, "X carry", func(c *call) value {
		x := c.arg("X")
		all := x
		if c.has("carry") {
			all = c.stack(c.shaped("carry", 1, x.cols), x)
		}
		columns, scanned := all.transposed(), make([][]cell, x.cols)
		for j := range scanned {
			scanned[j] = f(c.arithmetic, columns.row(j))
		}
		return build(x.rows, x.cols, func(i, j int) cell { return scanned[j][all.rows-x.rows+i] })
	}})
}

func prefixes(f func(x, y cell) cell, cells []cell) []cell {
	cells = slices.Clone(cells)
	for i := 1; i < len(cells); i++ {
		cells[i] = f(cells[i-1], cells[i])
	}
	return cells
}

// sumProducts returns the carry, then out[i] = X[i, 1] + X[i, 2] * out[i-1] for each row.
func sumProducts(c *call) []cell {
	x := c.shaped("X", c.arg("X").rows, 2)
	out := []cell{exact(0)}
	if c.has("carry") {
		out[0] = c.number("carry")
	}
	for i := range x.rows {
		out = append(out, c.add(x.at(i, 0), c.mul(x.at(i, 1), out[i])))
	}
	return out
}
