package reference

import (
	"math"
	"slices"

	"github.com/opcc/opcc/tensor"
)

var statsOps = []builtin{
	floating(builtin{"CM moment", "...", func(c *call) value {
		c.require(len(c.args) >= 2, "the order is missing")
		x, last := c.common(c.args[0]).cells, len(c.args)-1
		return scalar(c.moment(x, c.weights(len(x), c.args[1:last]), decideInt(only(c.args[last], c.pos), c.pos)))
	}}),
	floating(builtin{"COV cov", "x y w", covariance}),
	{"GROUPEDAGG MAPGROUPEDAGG aggregate", "target groups fn weights ngroups order", groupedAggregate},
	{"CTABLE table", "...", table},
	{"CTABLEEXPAND", "y w", func(c *call) value {
		rows := positions(ranking(len(c.raw("y").cells), func(int, int) int { return 0 }))
		return c.delegate("table", append([]value{rows}, c.args...)...)
	}},
	{"RCM rowClassMeet", "A B", rowClassMeet},
}

// weights returns the cells of the one optional operand, or n ones.
func (c *call) weights(n int, optional []value) []cell {
	if len(optional) == 0 {
		return slices.Repeat([]cell{exact(1)}, n)
	}
	c.require(len(optional) == 1 && len(optional[0].cells) == n, "want %d weights", n)
	return c.common(optional[0]).cells
}

// deviations subtracts the weighted mean.
func (a arithmetic) deviations(x, w []cell) []cell {
	mean := a.div(a.dot(x, w), a.sum(w))
	return mapped(x, func(x cell) cell { return a.sub(x, mean) })
}

func (c *call) moment(x, w []cell, order int) cell {
	c.require(2 <= order && order <= 4, "the order is %d, not 2, 3 or 4", order)
	powers := mapped(c.deviations(x, w), func(d cell) cell { return c.product(slices.Repeat([]cell{d}, order)) })
	return c.div(c.dot(powers, w), c.sum(w))
}

func (c *call) covariance(x, y, w []cell) cell {
	freedom := c.sub(c.sum(w), exact(1))
	products := c.zip(c.mul, column(c.deviations(x, w)), column(c.deviations(y, w)))
	if joint := c.dot(products.cells, w); joint.isNaN() {
		return joint
	}
	return choose(freedom, c.div(c.dot(products.cells, w), freedom), exact(0))
}

func covariance(c *call) value {
	x := c.arg("x")
	return scalar(c.covariance(x.cells, c.shaped("y", x.rows, x.cols).cells, c.weights(len(x.cells), c.args[2:])))
}

func groupedAggregate(c *call) value {
	x, groups := c.arg("target"), c.integers("groups")
	if x.rows == 1 && x.cols == len(groups) {
		x = x.transposed()
	}
	c.require(len(groups) == x.rows, "there are %d groups for %d rows", len(groups), x.rows)
	weights, size := c.weights(x.rows, nil), 0
	if c.has("weights") {
		weights = c.shaped("weights", x.rows, 1).cells
	}
	for _, group := range groups {
		c.require(group > 0, "the group %d is not positive", group)
		size = max(size, group)
	}
	if c.has("ngroups") {
		size = c.size("ngroups")
	}
	c.elem = c.raw("target").elem
	return build(size, x.cols, func(k, j int) cell {
		var members, w []cell
		for i, group := range groups {
			if group == k+1 && (weights[i].v != 0 || x.at(i, j).isNaN()) {
				members, w = append(members, x.at(i, j)), append(w, weights[i])
			}
		}
		return c.aggregateGroup(members, w)
	})
}

func (c *call) aggregateGroup(x, w []cell) cell {
	switch fn := c.option("fn", "sum", "count", "mean", "variance", "centralmoment", "min", "max"); {
	case len(x) == 0:
		return exact(0)
	case fn == "count":
		return c.sum(w)
	case fn == "mean":
		return c.div(c.dot(x, w), c.sum(w))
	case fn == "variance":
		return c.covariance(x, x, w)
	case fn == "centralmoment":
		if order := c.raw("order"); order.elem == tensor.String {
			return c.moment(x, w, slices.Index([]string{"0", "1", "2", "3", "4"}, order.text))
		}
		return c.moment(x, w, c.integer("order"))
	case fn == "min":
		return c.minimum(x)
	case fn == "max":
		return c.maximum(x)
	}
	return c.dot(x, w)
}

// table takes A and B, then optionally the weights, then optionally the numbers of rows and columns.
func table(c *call) value {
	c.require(2 <= len(c.args) && len(c.args) <= 5, "want 2 to 5 arguments")
	w, sizes := scalar(exact(1)), c.args[2:]
	if len(sizes)%2 == 1 {
		w, sizes = sizes[0], sizes[1:]
	}
	type entry struct {
		i, j   int
		weight cell
	}
	var entries []entry
	rows, cols := 0, 0
	c.broadcast(func(x []cell) cell {
		if !slices.ContainsFunc(x, cell.isNaN) {
			e := entry{decideInt(x[0], c.pos), decideInt(x[1], c.pos), x[2]}
			c.require(e.i > 0 && e.j > 0, "the index [%d, %d] is not positive", e.i, e.j)
			entries, rows, cols = append(entries, e), max(rows, e.i), max(cols, e.j)
		}
		return cell{}
	}, c.args[0], c.args[1], w)
	if len(sizes) == 2 {
		rows, cols = decideInt(only(sizes[0], c.pos), c.pos), decideInt(only(sizes[1], c.pos), c.pos)
		c.require(rows >= 0 && cols >= 0, "a size is negative")
	}
	out := newAccumulators(rows, cols)
	for _, e := range entries {
		if e.i <= rows && e.j <= cols {
			out.add(e.i-1, e.j-1, e.weight)
		}
	}
	c.elem = untyped
	return out.result(c.plan.untyped)
}

// rowClassMeet numbers a row's groups as they first appear. The opcode leaves their order open.
func rowClassMeet(c *call) value {
	a, b := c.arg("A"), c.arg("B")
	c.require(b.cols == a.cols && (b.rows == 1 || b.rows == a.rows), "%s does not fit %s", b.shape(), a.shape())
	class := func(x cell) float64 { return decide(truncate(x), c.pos) }
	numbers, sizes := zeros(a.rows, a.cols), zeros(a.rows, a.cols)
	for i := range a.rows {
		number, members := map[[2]float64]int{}, map[[2]float64][]int{}
		for j := range a.cols {
			if pair := [2]float64{class(a.at(i, j)), class(b.at(min(i, b.rows-1), j))}; math.Abs(pair[0]*pair[1]) > 0 {
				if members[pair] = append(members[pair], j); number[pair] == 0 {
					number[pair] = len(members)
				}
			}
		}
		for pair, columns := range members {
			for _, j := range columns {
				numbers.row(i)[j], sizes.row(i)[j] = count(number[pair]), count(len(columns))
			}
		}
	}
	return c.results(numbers, sizes)
}
