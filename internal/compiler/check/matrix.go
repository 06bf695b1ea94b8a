package check

import (
	"slices"

	"github.com/opcc/opcc/internal/graph"
)

var axes = map[string]graph.Axis{"all": graph.AllCells, "rows": graph.EachRow, "cols": graph.EachColumn}

// matrixPrimitive evaluates an intrinsic that looks at shapes. Each takes a scalar as a 1 x 1 matrix.
func (c *checker) matrixPrimitive(name string, a []value) value {
	if name == "AsScalar" {
		v := c.conform(a[0], graph.One, graph.One, messagef("%s needs a 1 x 1 matrix, not %s", c.subject(), a[0]))
		v.matrix = false
		return v
	}
	x := c.matrix(a[0])
	switch name {
	case "AsMatrix":
		return x
	case "Rows":
		return value{node: c.b.Size(x.rows())}
	case "Cols":
		return value{node: c.b.Size(x.cols())}
	case "Transpose":
		return x.with(c.b.Transpose(x.node))
	case "MatMul":
		return c.product(x, c.matrix(a[1]))
	case "Reshape":
		return c.reshape(x, c.size(a[1]), c.size(a[2]))
	case "Shaped", "Broadcast":
		return c.shaped(x, c.size(a[1]), c.size(a[2]), name == "Broadcast")
	}
	axis := axes[c.text(a[1])]
	x.node, x.matrix = c.b.Aggregate(primitives[name], axis, x.node), axis != graph.AllCells
	return x
}

func (c *checker) matrix(v value) value {
	v = c.float(v)
	v.matrix = true
	return v
}

func (c *checker) product(x, y value) value {
	inner := c.agree(x.cols(), y.rows(), messagef("the inner sizes do not agree in %s: %s and %s", c.subject(), x, y))
	sides := []value{x.with(c.b.Reshape(x.node, x.rows(), inner)), y.with(c.b.Reshape(y.node, inner, y.cols()))}
	c.keepIntegers(sides, false)
	elem, result := unify(sides...)
	return result.with(c.b.MatMul(c.as(sides[0], elem), c.as(sides[1], elem)))
}

// shaped returns x in a shape that it must have already, or if repeat is set, that it broadcasts to.
func (c *checker) shaped(x value, rows, cols graph.Size, repeat bool) value {
	m := messagef("%s needs %s, not %s", c.subject(), shape{Elem: x.elem(), Rows: rows, Cols: cols}, x)
	switch {
	case rows == x.rows() && cols == graph.One:
		m = messagef("%s needs a column, not %s", c.subject(), x)
	case cols == x.cols() && rows == graph.One:
		m = messagef("%s needs a row, not %s", c.subject(), x)
	case rows == x.rows() && cols == rows && !repeat:
		m = messagef("%s needs a square matrix, not %s", c.subject(), x)
	}
	if !repeat {
		return c.conform(x, rows, cols, m)
	}
	x = c.conform(x, unlessOne(x.rows(), rows), unlessOne(x.cols(), cols), m)
	return x.with(c.b.Broadcast(x.node, rows, cols))
}

func (c *checker) reshape(x value, rows, cols graph.Size) value {
	b := c.b
	if !b.Holds(c.equal(x.rows(), rows)) || !b.Holds(c.equal(x.cols(), cols)) {
		have, want := b.Cell(graph.Mul, b.Size(x.rows()), b.Size(x.cols())), b.Cell(graph.Mul, b.Size(rows), b.Size(cols))
		c.require(b.Cell(graph.Equal, have, want), messagef("the cells of %s do not fill %s", x, shape{Elem: x.elem(), Rows: rows, Cols: cols}))
	}
	return x.with(b.Reshape(x.node, rows, cols))
}

// join puts matrices under each other if axis is 0, and side by side if it is 1.
func (c *checker) join(axis int, parts []value) value {
	parts = slices.Clone(parts)
	shared := sizeAlong(parts[0], 1-axis)
	for i, part := range parts {
		if part.label != "" {
			c.fail("%s has no parameter %s", c.subject(), part.label)
		}
		parts[i] = c.matrix(part)
		m := messagef("the %ss do not agree in %s: %s and %s", axisNouns[1-axis], c.subject(), parts[0], parts[i])
		shared = c.agree(shared, sizeAlong(part, 1-axis), m)
	}
	c.keepIntegers(parts, true)
	elem, result := unify(parts...)
	nodes := make([]*graph.Node, len(parts))
	for i, part := range parts {
		sizes := [2]graph.Size{shared, shared}
		sizes[axis] = sizeAlong(part, axis)
		nodes[i] = c.as(part.with(c.b.Reshape(part.node, sizes[0], sizes[1])), elem)
	}
	if axis == 0 {
		return result.with(c.b.ConcatRows(nodes...))
	}
	return result.with(c.b.ConcatCols(nodes...))
}
