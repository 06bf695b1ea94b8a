package check

import (
	"strings"

	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/internal/syntax"
	"github.com/opcc/opcc/tensor"
)

// require makes sure of a truth about sizes, now if it is a constant and else at the call.
func (c *checker) require(truth *graph.Node, m message) {
	if c.b.Holds(truth) {
		return
	}
	if truth.Op == graph.Const {
		c.fail("%s", m.static())
	}
	var sizes []*graph.Node
	text := m.render(func(s graph.Size) string {
		if s.Known() {
			return s.String()
		}
		sizes = append(sizes, s.Node)
		return "%v"
	}, func(s string) string { return strings.ReplaceAll(s, "%", "%%") })
	c.b.Check(truth, text, sizes...)
}

func (c *checker) equal(x, y graph.Size) *graph.Node {
	return c.b.Cell(graph.Equal, c.b.Size(x), c.b.Size(y))
}

// agree makes sure that two sizes are equal, and returns the one about which more is known.
func (c *checker) agree(x, y graph.Size, m message) graph.Size {
	if x == y {
		return x
	}
	xNamed, yNamed := c.sizeNames[x.Node] != "", c.sizeNames[y.Node] != ""
	if xNamed && yNamed {
		c.fail("%s", m.static())
	}
	c.require(c.equal(x, y), m)
	if y.Known() || yNamed && !x.Known() {
		return y
	}
	return x
}

// conform returns v under the shape that it must have.
func (c *checker) conform(v value, rows, cols graph.Size, m message) value {
	c.agree(v.rows(), rows, m)
	c.agree(v.cols(), cols, m)
	return v.with(c.b.Reshape(v.node, rows, cols))
}

// broadcast makes each size of the operands either One or the same.
func (c *checker) broadcast(operands []value) {
	rows, cols := graph.One, graph.One
	var rowsFrom, colsFrom value
	for _, v := range operands {
		for _, other := range operands {
			c.refuseCrosswise(v, other)
		}
	}
	meet := func(size *graph.Size, from *value, s graph.Size, v value) {
		if *size == graph.One {
			*size, *from = s, v
		} else if s != graph.One && s != *size {
			m := messagef("the shapes do not agree in %s: %s and %s", c.subject(), *from, v)
			if !c.inScript && (!size.Known() || !s.Known()) {
				m.format += "; a size broadcasts only if it is 1 at compile time"
			}
			*size = c.agree(*size, s, m)
		}
	}
	for _, v := range operands {
		meet(&rows, &rowsFrom, v.rows(), v)
		meet(&cols, &colsFrom, v.cols(), v)
	}
	for i, v := range operands {
		operands[i].node = c.b.Reshape(v.node, unlessOne(v.rows(), rows), unlessOne(v.cols(), cols))
	}
}

// refuseCrosswise fails on a vector that is sure to fit the other axis of a matrix, but not its own. That is a missing
// t(), which would go unnoticed whenever the matrix happened to be square. A script is checked for the sizes that it has.
func (c *checker) refuseCrosswise(vector, matrix value) {
	for axis, words := range [2][4]string{{"column", "width", "height", "row"}, {"row", "height", "width", "column"}} {
		length, along, across := sizeAlong(vector, axis), sizeAlong(matrix, axis), sizeAlong(matrix, 1-axis)
		if sizeAlong(vector, 1-axis) != graph.One || length == graph.One || along == graph.One || length == along || length != across {
			continue
		}
		if fits := c.equal(length, along); c.b.Holds(fits) || c.inScript && fits.Op != graph.Const {
			continue
		}
		name := "..."
		if vector.node.Name != "" && !c.inScript {
			name = syntax.QuoteName(vector.node.Name)
		}
		c.fail("the shapes do not agree in %s: the %s %s fits the %s of %s, but not its %s; t(%s) would be a %s",
			c.subject(), words[0], describe(vector), words[1], describe(matrix), words[2], name, words[3])
	}
}

func unlessOne(s, wanted graph.Size) graph.Size {
	if s == graph.One {
		return s
	}
	return wanted
}

// size returns a number as a size, which must not be negative.
func (c *checker) size(v value) graph.Size {
	c.numbers(v)
	n := c.as(c.scalar(v, "a size"), tensor.Int)
	if n.Op == graph.Const && n.Value.Int() < 0 {
		c.fail("a size cannot be %d", n.Value.Int())
	}
	if !c.isNatural(n) {
		c.b.Check(c.b.Cell(graph.LessEqual, c.b.Int(0), n), "a size cannot be %v", n)
	}
	return graph.SizeOf(n)
}

// reach is how many operations deep the checker looks into an integer.
const reach = 6

func (c *checker) isNatural(n *graph.Node) bool { return c.isNaturalWithin(n, reach) }

func (c *checker) isNaturalWithin(n *graph.Node, depth int) bool {
	switch {
	case n.Op == graph.Const:
		return n.Value.Int() >= 0
	case c.natural[n] || depth == 0:
		return c.natural[n]
	}
	switch n.Op {
	case graph.Add, graph.Mul, graph.Min, graph.Quotient, graph.Remainder:
		return c.isNaturalWithin(n.Args[0], depth-1) && c.isNaturalWithin(n.Args[1], depth-1)
	case graph.Max:
		return c.isNaturalWithin(n.Args[0], depth-1) || c.isNaturalWithin(n.Args[1], depth-1)
	}
	return false
}

// dependsOnData reports whether a size needs more than integer arithmetic on the function's parameters.
func dependsOnData(s graph.Size) bool {
	seen := map[*graph.Node]bool{nil: true}
	for work := []*graph.Node{s.Node}; len(work) > 0; work = work[1:] {
		if n := work[0]; !seen[n] {
			if n.Type.Elem != tensor.Int || n.Op != graph.Param && n.Op != graph.Const && n.Op.Row().InSize == "" {
				return true
			}
			seen[n], work = true, append(work, n.Args...)
		}
	}
	return false
}
