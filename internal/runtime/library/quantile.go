package library

import (
	"math"
	"sort"

	"github.com/opcc/opcc/internal/data/scalar"
)

func requireProbability(c *Call, p float64) {
	if !(0 <= p && p <= 1) {
		c.fail("the probability %v is outside [0, 1]", p)
	}
}

// Weigh maps (X, weights) to a table of the values in rising order and their weights. The zeros share one row.
func Weigh(c *Call) {
	cells := argument[float64](c, 0).cells
	weight, zeros := weightsOf(c, 1, len(cells)), 0
	for _, x := range cells {
		if x == 0 {
			zeros++
		}
	}
	out, i := zeroResult[float64](c, 0, len(cells)-max(0, zeros-1), 2), -1
	for _, e := range sortedEntries(c, cells) {
		if c.advance(1); cells[e.index] != 0 || i < 0 || out.row(i)[0] != 0 {
			i++
			out.row(i)[0] = cells[e.index]
		}
		out.row(i)[1] += weight(e.index)
	}
}

// weightedValues is a table from [Weigh], with the total weight up to each row's end.
type weightedValues struct {
	table  dense[float64]
	ends   []float64
	total  float64
	hasNaN bool // among the values or the weights
}

func weightedArgument(c *Call) weightedValues {
	s := weightedValues{table: argument[float64](c, 0)}
	if s.table.cols != 2 {
		c.fail("want two columns, the values and their weights, not %d", s.table.cols)
	}
	s.ends = scratch[float64](c, s.table.rows, 1)
	var sum compensatedSum
	for i := range s.ends {
		w := s.table.row(i)[1]
		if w < 0 || math.IsInf(w, 0) {
			c.fail("a weight cannot be %v", w)
		}
		sum.add(w)
		s.total, s.hasNaN = max(s.total, sum.value()), s.hasNaN || math.IsNaN(w) || math.IsNaN(s.table.row(i)[0])
		s.ends[i] = s.total
	}
	if s.total == 0 && !s.hasNaN {
		c.fail("there are no values to take a quantile of")
	}
	return s
}

// around returns the value at which a share of the weight is reached, and the one at which it is passed. They differ if
// the share ends between two values, up to rounding: 0.07 of 100 values is 7 of them.
func (s weightedValues) around(share float64) (reached, passed float64) {
	if s.hasNaN {
		return math.NaN(), math.NaN()
	}
	const slack = 0x1p-51
	valueAt := func(weight float64) float64 {
		return s.table.row(sort.SearchFloat64s(s.ends, min(max(weight, math.SmallestNonzeroFloat64), s.total)))[0]
	}
	return valueAt(share * s.total * (1 - slack)), valueAt(share * s.total * (1 + slack))
}

// Quantile maps (a table from [Weigh], P, type) to the value at each share P of the weight, or to a middle value.
func Quantile(c *Call) {
	s := weightedArgument(c)
	if kind := c.option(2, "type", "VALUEPICK", "MEDIAN", "IQM"); kind != "VALUEPICK" {
		c.requireDefault(1, "p", 0, "type", kind)
		result[float64](c, 0, 1, 1).cells[0] = scalar.Choose(kind == "IQM", s.interquartileMean, s.median)()
		return
	}
	chances := argument[float64](c, 1)
	out := result[float64](c, 0, chances.rows, chances.cols)
	for i, p := range chances.cells {
		c.advance(1)
		requireProbability(c, p)
		out.cells[i], _ = s.around(p)
	}
}

func (s weightedValues) median() float64 {
	middle, next := s.around(0.5)
	return scalar.Choose(middle == next, middle, middle/2+next/2)
}

// interquartileMean returns the mean of the middle half of the weight.
func (s weightedValues) interquartileMean() float64 {
	if s.hasNaN {
		return math.NaN()
	}
	var sum compensatedSum
	start := 0.0
	for i, end := range s.ends {
		if inside := min(end, 0.75*s.total) - max(start, 0.25*s.total); inside > 0 {
			sum.add(inside * s.table.row(i)[0])
		}
		start = end
	}
	return sum.value() / (s.total / 2)
}

// compensatedSum keeps what each addition rounds off, so that its error does not grow with the number of terms.
type compensatedSum struct{ high, low float64 }

func (s *compensatedSum) add(x float64) {
	next := s.high + x
	taken := next - s.high
	s.high, s.low = next, s.low+((s.high-(next-taken))+(x-taken))
}

func (s compensatedSum) value() float64 {
	if math.IsNaN(s.low) { // the sum is not finite
		return s.high
	}
	return s.high + s.low
}
