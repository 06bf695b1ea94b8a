package check

import (
	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/tensor"
)

// indices returns a matrix as an int matrix. Inside a function that is an untyped f64 which holds whole numbers.
func (c *checker) indices(v value) value {
	b, n := c.b, beforeTruncation(c.beforeInt(v))
	r := valueRange{integers, exactInF64}
	if from := c.rangeOf(n); from.content == integers || from.content == wholeConsts {
		r.bound = min(r.bound, from.bound)
	}
	switch zero := b.Number(n.Type.Elem, 0); {
	case n.Type.IsScalar():
		n, r = b.Convert(n, tensor.Int), anyInt
	case n.Type.IsFloat() && n.Op != graph.Iota:
		n = b.Cell(graph.Select, b.Cell(graph.Equal, n, n), b.Cell(graph.Add, b.Cell(graph.Trunc, n), zero), zero)
	}
	return c.intMatrix(n, r)
}

// intMatrix returns a matrix of whole numbers in a range as an int matrix.
func (c *checker) intMatrix(n *graph.Node, r valueRange) value {
	if n = c.b.Convert(n, tensor.Float64); n.Op != graph.Const {
		c.ranges[n], c.converted[n] = r, true
	}
	return value{node: n, matrix: true, untyped: true}
}

// beforeInt returns the node from which v is converted to int, once it is sure that no integer was rounded to get it.
func (c *checker) beforeInt(v value) *graph.Node {
	if c.isCount(v) && c.rangeOf(v.node).bound > exactInF32 {
		v = value{node: c.as(v, tensor.Float64), untyped: true}
	}
	if v.untyped && !v.isConst() {
		c.requireExact(v.node)
	}
	return v.node
}

// toInt converts a scalar to int.
func (c *checker) toInt(v value) *graph.Node { return c.b.Convert(c.beforeInt(v), tensor.Int) }

// beforeTruncation undoes the work of indices, which a conversion to int need not wait for.
func beforeTruncation(n *graph.Node) *graph.Node {
	if n.Op == graph.Convert && n.Type.Elem == tensor.Float64 {
		n = n.Args[0]
	}
	if n.Op != graph.Select || !n.Args[2].IsZero() {
		return n
	}
	test, sum := n.Args[0], n.Args[1]
	if test.Op != graph.Equal || sum.Op != graph.Add || sum.Args[0].Op != graph.Trunc || !sum.Args[1].IsZero() {
		return n
	}
	if x := sum.Args[0].Args[0]; test.Args[0] == x && test.Args[1] == x {
		return x
	}
	return n
}
