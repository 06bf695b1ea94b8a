package library

import (
	"math"

	"github.com/opcc/opcc/internal/data/scalar"
)

// grouping is the rows of a matrix, each in a group and with a weight.
type grouping struct {
	x      dense[float64]
	groups []int // from 1; those past count are left out
	count  int
	weight func(row int) float64
}

// each visits the cells, with their places in the result.
func (g grouping) each(c *Call, visit func(at int, x, weight float64)) {
	for i, group := range g.groups {
		if c.advance(g.x.cols); group <= g.count {
			w := g.weight(i)
			for j, x := range g.x.row(i) {
				visit((group-1)*g.x.cols+j, x, w)
			}
		}
	}
}

// sums returns the weighted sums of a power of the cells, less their centres if those are given.
func (g grouping) sums(c *Call, power int, centres []float64) []compensatedSum {
	sums := scratch[compensatedSum](c, g.count, g.x.cols)
	g.each(c, func(at int, x, term float64) {
		if centres != nil {
			x -= centres[at]
		}
		for range power {
			term *= x
		}
		sums[at].add(term)
	})
	return sums
}

// Grouped maps (X, groups, fn, weights, ngroups, order) to a row of aggregates for each group, 0 for an empty one.
func Grouped(c *Call) {
	g := grouping{x: argument[float64](c, 0), groups: argument[int](c, 1).cells}
	if len(g.groups) != g.x.rows {
		c.fail("there are %d group numbers for %d rows", len(g.groups), g.x.rows)
	}
	for _, group := range g.groups {
		if g.count = max(g.count, group); group < 1 {
			c.fail("groups are numbered from 1, not from %d", group)
		}
	}
	g.count, g.weight = sizeOr(c, 4, g.count), weightsOf(c, 3, g.x.rows)
	out := zeroResult[float64](c, 0, g.count, g.x.cols).cells
	fn := c.option(2, "fn", "sum", "count", "mean", "variance", "centralmoment", "min", "max")
	if fn != "centralmoment" && c.has(5) {
		c.fail("order does not apply to fn=%q", fn)
	}
	switch fn {
	case "sum", "count":
		for at, sum := range g.sums(c, scalar.Choose(fn == "sum", 1, 0), nil) {
			out[at] = sum.value()
		}
	case "min", "max":
		met, least := scratch[bool](c, len(out), 1), fn == "min"
		g.each(c, func(at int, x, weight float64) {
			if x = scalar.Choose(math.IsNaN(weight), weight, x); weight == 0 && !math.IsNaN(x) {
				return
			}
			out[at], met[at] = scalar.Choose(met[at], scalar.Choose(least, min(out[at], x), max(out[at], x)), x), true
		})
	default:
		g.moments(c, out, fn)
	}
}

func (g grouping) moments(c *Call, out []float64, fn string) {
	weights := g.sums(c, 0, nil)
	average := func(sums []compensatedSum, lost float64) {
		for at, sum := range sums {
			total := weights[at].value()
			tooFew := (total == 0 || total == lost) && !math.IsNaN(sum.value())
			out[at] = scalar.Choose(tooFew, 0, sum.value()/(total-lost))
		}
	}
	average(g.sums(c, 1, nil), 0)
	switch fn {
	case "variance":
		average(g.sums(c, 2, out), 1)
	case "centralmoment":
		power := c.option(5, "order", "2", "3", "4", "2.0", "3.0", "4.0")[0] - '0'
		average(g.sums(c, int(power), out), 0)
	}
}
