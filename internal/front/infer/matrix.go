package infer

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// Matrix returns a number as a matrix of floats. A scalar becomes a 1 x 1 one.
func (b *Builder) Matrix(v Value) Value {
	v = b.Float(v)
	v.Matrix = true
	return v
}

// Reduce returns a reduction of x along an axis.
func (b *Builder) Reduce(op graph.Op, axis graph.Axis, x Value) Value {
	x = b.Matrix(x)
	x.Node, x.Matrix = b.Graph.Aggregate(op, axis, x.Node), axis != graph.AllCells
	return x
}

// MatMul returns the matrix product.
func (b *Builder) MatMul(x, y Value) Value {
	x, y = b.Matrix(x), b.Matrix(y)
	inner := b.Agree(x.Cols(), y.Rows(), Messagef("the inner sizes do not agree in %s: %s and %s", b.Subject(), x, y))
	sides := []Value{x.With(b.Graph.Reshape(x.Node, x.Rows(), inner)), y.With(b.Graph.Reshape(y.Node, inner, y.Cols()))}
	b.keepIntegers(sides, false)
	elem, result := Promote(sides...)
	return result.With(b.Graph.MatMul(b.As(sides[0], elem), b.As(sides[1], elem)))
}

// Broadcast repeats x to a shape. Each of its sizes must be 1, or that of the shape.
func (b *Builder) Broadcast(x Value, rows, cols graph.Size) Value {
	x = b.Conform(x, unlessOne(x.Rows(), rows), unlessOne(x.Cols(), cols), b.needsShape(x, rows, cols))
	return x.With(b.Graph.Broadcast(x.Node, rows, cols))
}

// RequireShape returns x under a shape that it must have already.
func (b *Builder) RequireShape(x Value, rows, cols graph.Size) Value {
	return b.Conform(x, rows, cols, b.needsShape(x, rows, cols))
}

func (b *Builder) needsShape(x Value, rows, cols graph.Size) Message {
	switch {
	case rows == x.Rows() && cols == graph.One:
		return Messagef("%s needs a column, not %s", b.Subject(), x)
	case cols == x.Cols() && rows == graph.One:
		return Messagef("%s needs a row, not %s", b.Subject(), x)
	case rows == x.Rows() && cols == rows:
		return Messagef("%s needs a square matrix, not %s", b.Subject(), x)
	}
	return Messagef("%s needs %s, not %s", b.Subject(), Shape{Elem: x.Elem(), Rows: rows, Cols: cols}, x)
}

// Reshape returns the cells of x, in the same order, under a shape that must hold as many.
func (b *Builder) Reshape(x Value, rows, cols graph.Size) Value {
	g := b.Graph
	if !g.Holds(b.equal(x.Rows(), rows)) || !g.Holds(b.equal(x.Cols(), cols)) {
		have, want := g.Cell(graph.Mul, g.Size(x.Rows()), g.Size(x.Cols())), g.Cell(graph.Mul, g.Size(rows), g.Size(cols))
		b.Require(g.Cell(graph.Equal, have, want), Messagef("the cells of %s do not fill %s", x, Shape{Elem: x.Elem(), Rows: rows, Cols: cols}))
	}
	return x.With(g.Reshape(x.Node, rows, cols))
}

// Concat puts matrices under each other if axis is 0, and side by side if it is 1.
func (b *Builder) Concat(axis int, parts []Value) Value {
	parts = slices.Clone(parts)
	shared := parts[0].Size(1 - axis)
	for i, part := range parts {
		parts[i] = b.Matrix(part)
		m := Messagef("the %ss do not agree in %s: %s and %s", axisNouns[1-axis], b.Subject(), parts[0], parts[i])
		shared = b.Agree(shared, part.Size(1-axis), m)
	}
	b.keepIntegers(parts, true)
	elem, result := Promote(parts...)
	nodes := make([]*graph.Node, len(parts))
	for i, part := range parts {
		sizes := [2]graph.Size{shared, shared}
		sizes[axis] = part.Size(axis)
		nodes[i] = b.As(part.With(b.Graph.Reshape(part.Node, sizes[0], sizes[1])), elem)
	}
	if axis == 0 {
		return result.With(b.Graph.ConcatRows(nodes...))
	}
	return result.With(b.Graph.ConcatCols(nodes...))
}
