package reference

import (
	"cmp"
	"math"
	"slices"

	"github.com/opcc/opcc/tensor"
)

// orderOps sort, or tell values apart. Values that are too close to call make them fail with ErrUndecided.
var orderOps = slices.Concat([]builtin{
	{"SORT order", "target by decreasing index.return", order},
	{"topk", "x k", topk},
	{"rowTopk", "X k", rowTopk},
	{"QSORT", "x w", func(c *call) value {
		sample := c.sortedSample(c.args)
		return c.beside(column(sample.values), column(sample.weights))
	}},
	{"quantile", "...", func(c *call) value {
		c.require(len(c.args) >= 2, "a probability is missing")
		return c.quantiles(c.sortedSample(c.args[:len(c.args)-1]), c.args[len(c.args)-1])
	}},
	floating(builtin{"median", "x w", func(c *call) value { return c.median(c.sortedSample(c.args)) }}),
	floating(builtin{"interQuartileMean", "x w", func(c *call) value { return c.interQuartileMean(c.sortedSample(c.args)) }}),
	{"QPICK", "X p type", func(c *call) value {
		table := c.shaped("X", c.arg("X").rows, 2).transposed()
		s := sample{table.row(0), table.row(1)}
		switch c.option("type", "VALUEPICK", "MEDIAN", "IQM") {
		case "MEDIAN":
			return c.median(s)
		case "IQM":
			return c.interQuartileMean(s)
		}
		return c.quantiles(s, c.raw("p"))
	}},
},
	onEachDirection("UNIQUE unique", "UNIQUER", "UNIQUEC", (*call).distinct),
	onEachDirection("UACD UACDAP countDistinct countDistinctApprox", "UACDR UACDAPR rowCountDistinct rowCountDistinctApprox",
		"UACDC UACDAPC colCountDistinct colCountDistinctApprox", (*call).countDistinct),
)

// compare orders numbers, with NaN last.
func (c *call) compare(x, y cell) int {
	decide(equal(x, y), c.pos)
	if x.isNaN() || y.isNaN() {
		return cmp.Compare(y.v, x.v)
	}
	return cmp.Compare(x.v, y.v)
}

// ranking returns the indices of n things in a stable order.
func ranking(n int, compare func(i, j int) int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	slices.SortStableFunc(indices, compare)
	return indices
}

func positions(indices []int) value {
	return column(mapped(indices, func(i int) cell { return count(i + 1) })).as(tensor.Int)
}

func order(c *call) value {
	x, by, direction := c.arg("target"), []int{1}, 1
	if c.has("by") {
		by = c.integers("by")
	}
	for _, j := range by {
		c.require(1 <= j && j <= x.cols, "column %d is outside %s", j, x.shape())
	}
	if c.flag("decreasing", false) {
		direction = -1
	}
	rows := ranking(x.rows, func(a, b int) int {
		for _, j := range by {
			if sign := c.compare(x.at(a, j-1), x.at(b, j-1)); sign != 0 {
				return direction * sign
			}
		}
		return 0
	})
	if c.flag("index.return", false) {
		c.elem = tensor.Int
		return positions(rows)
	}
	return build(x.rows, x.cols, func(i, j int) cell { return x.at(rows[i], j) })
}

// largest returns the indices of at most k cells in falling order, the earlier of two equal ones first.
func (c *call) largest(cells []cell, k int) []int {
	all := ranking(len(cells), func(i, j int) int { return cmp.Compare(cells[j].v, cells[i].v) })
	best := all[:min(k, len(all))]
	for rank, i := range best {
		for _, j := range all[rank+1:] {
			c.compare(cells[i], cells[j])
		}
	}
	return best
}

func topk(c *call) value {
	cells := c.arg("x").cells
	best := c.largest(cells, c.size("k"))
	c.more = []value{positions(best)}
	return column(mapped(best, func(i int) cell { return cells[i] }))
}

func rowTopk(c *call) value {
	x := c.arg("X")
	k := min(c.size("k"), x.cols)
	var values []cell
	var columns []int
	for row := range slices.Chunk(x.cells, max(x.cols, 1)) {
		for _, j := range c.largest(row, k) {
			values, columns = append(values, row[j]), append(columns, j)
		}
	}
	places := positions(columns)
	places.leading, places.rows, places.cols = x.leading, x.rows, k
	c.more = []value{places}
	return value{leading: x.leading, rows: x.rows, cols: k, cells: values}
}

// onEachDirection lifts f to all cells, to each row and to each column. Short results are padded with zeros.
func onEachDirection(all, rows, cols string, f func(*call, []cell) value) []builtin {
	run := func(c *call, direction string) value {
		x := c.arg("X")
		if direction == "rc" {
			return f(c, x.cells)
		}
		elem := c.elem
		if direction == "c" {
			x = x.transposed()
		}
		lines, width := make([][]cell, x.rows), 0
		for i := range lines {
			lines[i] = f(c, x.row(i)).cells
			width = max(width, len(lines[i]))
		}
		y := zeros(x.rows, width)
		for i, line := range lines {
			copy(y.row(i), line)
		}
		if c.elem = elem; direction == "c" {
			return y.transposed()
		}
		return y
	}
	return []builtin{
		{all, "X dir", func(c *call) value { return run(c, c.option("dir", "rc", "r", "c")) }},
		{rows, "X", func(c *call) value { return run(c, "r") }},
		{cols, "X", func(c *call) value { return run(c, "c") }},
	}
}

// distinct keeps the first of each value. The opcode leaves their order open.
func (c *call) distinct(cells []cell) value {
	var kept []cell
	for _, x := range cells {
		if !slices.ContainsFunc(kept, func(y cell) bool { return c.compare(x, y) == 0 && identical(x.v, y.v) }) {
			kept = append(kept, x)
		}
	}
	return column(kept)
}

func (c *call) countDistinct(cells []cell) value {
	c.elem = tensor.Int
	return integer(c.distinct(mapped(cells, func(x cell) cell { return cell{v: x.v + 0, err: x.err} })).rows)
}

// sample holds values in rising order, and their weights.
type sample struct{ values, weights []cell }

// sortedSample sorts the first operand, with the second as its weights if there is one.
func (c *call) sortedSample(operands []value) sample {
	c.require(len(operands) > 0, "the values are missing")
	values, weights := c.common(operands[0]).cells, c.weights(len(operands[0].cells), operands[1:])
	indices := ranking(len(values), func(i, j int) int { return c.compare(values[i], values[j]) })
	var s sample
	for _, i := range indices {
		if last := len(s.values) - 1; last >= 0 && s.values[last].v == 0 && values[i].v == 0 { // the zeros share one row
			s.weights[last] = c.add(s.weights[last], weights[i])
		} else {
			s.values, s.weights = append(s.values, values[i]), append(s.weights, weights[i])
		}
	}
	return s
}

// slice returns how much of each value's weight lies between two cumulative weights.
func (s sample) slice(from, to float64) []cell {
	start := 0.0
	return mapped(s.weights, func(w cell) cell {
		end := start + w.v
		overlap := max(0, min(to, end)-max(from, start))
		start = end
		return exact(overlap)
	})
}

func (c *call) totalWeight(s sample) float64 {
	n := 0.0
	for _, w := range s.weights {
		n += decide(w, c.pos)
	}
	c.require(n > 0, "the sample is empty")
	return n
}

func (s sample) hasNaN() bool {
	return slices.ContainsFunc(slices.Concat(s.values, s.weights), cell.isNaN)
}

// first returns the least value that has weight between two cumulative weights.
func (s sample) first(from, to float64) cell {
	return s.values[slices.IndexFunc(s.slice(from, to), func(x cell) bool { return x.v > 0 })]
}

func (c *call) quantiles(s sample, p value) value {
	return p.each(func(p cell) cell {
		c.require(0 <= p.v && p.v <= 1, "the probability %v is outside [0, 1]", p.v)
		if s.hasNaN() {
			return exact(math.NaN())
		}
		n := c.totalWeight(s)
		return s.first(p.v*n*(1-1e-15), n)
	})
}

func (c *call) median(s sample) value {
	if s.hasNaN() {
		return scalar(exact(math.NaN()))
	}
	n := c.totalWeight(s)
	low, high := s.first(n/2*(1-1e-15), n), s.first(n/2, n)
	if low == high {
		return scalar(low)
	}
	return scalar(c.mean([]cell{low, high}))
}

func (c *call) interQuartileMean(s sample) value {
	if s.hasNaN() {
		return scalar(exact(math.NaN()))
	}
	n := c.totalWeight(s)
	return scalar(c.div(c.sum(c.sampled(c.mul, column(s.slice(n/4, 3*n/4)), column(s.values)).cells), exact(n/2)))
}
