package check

import (
	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/internal/syntax"
	"github.com/opcc/opcc/tensor"
)

// subscript is a range of rows or columns as it was written, from 1 and with both ends. Without nodes it is all of them.
type subscript struct{ from, to value }

// span is a range that has been checked: an integer that counts from 0, and a length.
type span struct {
	first *graph.Node
	size  graph.Size
}

// counter is the index of a For in progress, which is less than count.
type counter struct{ index, count *graph.Node }

var axisNouns = [...]string{"row", "column"}

// index evaluates X[rows, cols].
func (c *checker) index(x *syntax.Index) value {
	matrix, rows, cols := c.operand(x.X), c.subscript(x.Rows), c.subscript(x.Cols)
	c.atIndex(x, "RIGHT_INDEX")
	if x.Rows.From != nil && x.Rows.To == nil && !rows.from.node.Type.IsScalar() {
		matrix, rows = c.gather(matrix, rows.from), subscript{}
	}
	return c.region(matrix, rows, cols)
}

// assignIndex evaluates X[rows, cols] = v, and returns the new X.
func (c *checker) assignIndex(x *syntax.Index, v value) value {
	matrix, rows, cols := c.operand(x.X), c.subscript(x.Rows), c.subscript(x.Cols)
	c.atIndex(x, "LEFT_INDEX")
	return c.patch(matrix, v, rows, cols)
}

func (c *checker) atIndex(x *syntax.Index, opcodeName string) {
	if c.at(x); !c.scope.definition {
		c.b.Opcode, c.spelling = opcodeName, "indexing"
	}
}

func (c *checker) subscript(r syntax.Range) (s subscript) {
	if r.From != nil {
		s.from = c.operand(r.From)
		s.to = s.from
	}
	if r.To != nil {
		s.to = c.operand(r.To)
	}
	return s
}

func (c *checker) region(x value, rows, cols subscript) value {
	x = c.matrix(x)
	down, across := c.span(x, 0, rows), c.span(x, 1, cols)
	return x.with(c.b.Region(x.node, down.first, across.first, down.size, across.size))
}

// patch keeps the type of x, if it has one. A scalar y fills the whole range.
func (c *checker) patch(x, y value, rows, cols subscript) value {
	x, y = c.matrix(x), c.float(y)
	if parts := []value{x, y}; x.untyped || c.isCount(x) {
		c.keepIntegers(parts, true)
		x, y = parts[0], parts[1]
	}
	down, across := c.span(x, 0, rows), c.span(x, 1, cols)
	elem := x.elem()
	if x.untyped {
		elem, x.untyped = y.elem(), y.untyped
	}
	if y.matrix {
		want := shape{Elem: elem, Rows: down.size, Cols: across.size}
		y = c.conform(y, down.size, across.size, messagef("cannot store %s in a range of %s", y, want))
	}
	cells := c.b.Broadcast(c.as(y, elem), down.size, across.size)
	return x.with(c.b.UpdateSlice(c.b.Convert(x.node, elem), cells, down.first, across.first))
}

func (c *checker) gather(x, list value) value {
	x, list = c.matrix(x), c.matrix(list)
	if list.rows() == graph.One {
		list.node = c.b.Reshape(list.node, list.cols(), graph.One)
	}
	list = c.conform(list, list.rows(), graph.One, messagef("a list of rows must be a vector, not %s", list))
	return x.with(c.b.Gather(x.node, c.as(list, tensor.Float64)))
}

func (c *checker) scatter(x, list value, rows graph.Size) value {
	x, list = c.matrix(x), c.matrix(list)
	list = c.conform(list, x.rows(), graph.One, messagef("%s needs a column with a place for each row of %s, not %s", c.subject(), x, list))
	return x.with(c.b.Scatter(x.node, list.node, rows))
}

// span makes sure that a subscript lies within x. A range that ends just before its start is empty.
func (c *checker) span(x value, axis int, s subscript) span {
	b, size := c.b, sizeAlong(x, axis)
	if s.from.node == nil {
		return span{b.Int(0), size}
	}
	c.numbers(s.from, s.to)
	from, to := c.as(c.scalar(s.from, "an index"), tensor.Int), c.as(c.scalar(s.to, "an index"), tensor.Int)
	first := b.Cell(graph.Sub, from, b.Int(1))
	length := b.Cell(graph.Sub, to, first)
	if first == b.Int(0) && graph.SizeOf(to) == size {
		return span{first, size}
	}
	m := messagef("%ss %s:%s are not a range of %s", axisNouns[axis], graph.SizeOf(from), graph.SizeOf(to), x)
	if from == to {
		m = messagef("%s %s is outside %s", axisNouns[axis], graph.SizeOf(from), x)
	}
	c.require(b.Cell(graph.And, c.atMost(b.Int(0), first), c.atMost(to, b.Size(size))), m)
	c.require(c.atMost(b.Int(0), length), m)
	return span{first, graph.SizeOf(length)}
}

// atMost returns x <= y for integers, as a constant if signs or the count of a loop prove it.
func (c *checker) atMost(x, y *graph.Node) *graph.Node {
	b := c.b
	truth := b.Cell(graph.LessEqual, x, y)
	if truth.Op == graph.Const {
		return truth
	}
	slack := b.Cell(graph.Sub, y, x)
	proved := c.isNatural(slack)
	for _, loop := range c.counters[max(len(c.counters)-reach, 0):] {
		toGo := b.Cell(graph.Sub, b.Cell(graph.Sub, loop.count, b.Int(1)), loop.index)
		proved = proved || c.isNatural(b.Cell(graph.Sub, slack, toGo))
	}
	if proved {
		return b.Const(tensor.Scalar(true))
	}
	return truth
}

// indexPrimitive evaluates an intrinsic that picks, joins or numbers rows and columns. It reports false if the name is not one.
func (c *checker) indexPrimitive(name string, a []value) (v value, ok bool) {
	switch name {
	case "Slice":
		v = c.region(a[0], subscript{a[1], a[2]}, subscript{a[3], a[4]})
	case "UpdateSlice":
		v = c.patch(a[0], a[1], subscript{a[2], a[3]}, subscript{a[4], a[5]})
	case "Gather":
		v = c.gather(a[0], a[1])
	case "Scatter":
		v = c.scatter(a[0], a[1], c.size(a[2]))
	case "ConcatRows":
		v = c.join(0, a)
	case "ConcatCols":
		v = c.join(1, a)
	case "Sequence":
		v = c.sequence(a[0], a[1], a[2])
	case "Iota":
		v = value{node: c.b.Iota(tensor.Float64, c.size(a[0])), matrix: true, untyped: true}
	case "RowNumbers":
		v = c.places(c.matrix(a[0]), 0)
	case "ColNumbers":
		v = c.places(c.matrix(a[0]), 1)
	}
	return v, v.node != nil
}
