package infer

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Matrix returns a number as a matrix of floats or of a sized type. A scalar becomes a 1 x 1 one.
func (b *Builder) Matrix(v Value) Value {
	if !v.IsSized() {
		v = b.Float(v)
	}
	v.Matrix = true
	return v
}

// FloatMatrix is [Builder.Matrix] for work that takes f32 and f64 alone.
func (b *Builder) FloatMatrix(v Value) Value {
	v = b.Float(v)
	v.Matrix = true
	return v
}

// Unbatched returns v, for an operation that takes no more than two axes.
func (b *Builder) Unbatched(v Value) Value {
	if !v.Node.Type.IsBatched() {
		return v
	}
	return b.Conform(v, v.Rows(), v.Cols(), Messagef("%s needs a matrix, not %s; reshape gives one", b.Subject(), v))
}

// Reduce returns a reduction of all cells, or of each row or column.
func (b *Builder) Reduce(op graph.Op, axis graph.Axis, x Value) Value {
	x = b.accumulated(op, b.Matrix(x))
	x.Node, x.Matrix = b.Graph.Aggregate(op, axis, x.Node), axis != graph.AllCells
	return x
}

// MatMul returns the matrix product. The batch axes broadcast.
func (b *Builder) MatMul(x, y Value) Value {
	sides := []Value{b.Matrix(x), b.Matrix(y)}
	inner := b.Agree(x.Cols(), y.Rows(), Messagef("the inner sizes do not agree in %s: %s and %s", b.Subject(), sides[0], sides[1]))
	b.broadcastAxes(sides, 2)
	sides[0], sides[1] = b.withMatrix(sides[0], x.Rows(), inner), b.withMatrix(sides[1], inner, y.Cols())
	b.keepIntegers(sides, false)
	sides[0], sides[1] = b.accumulated(graph.MatMul, sides[0]), b.accumulated(graph.MatMul, sides[1])
	elem, result := Promote(sides...)
	return result.With(b.Graph.MatMul(b.As(sides[0], elem), b.As(sides[1], elem)))
}

// withMatrix returns x with other names for its last two sizes.
func (b *Builder) withMatrix(x Value, rows, cols graph.Size) Value {
	return x.With(b.Graph.Reshape(x.Node, x.Node.Type.WithMatrix(rows, cols).Shape()...))
}

// Broadcast repeats x to a shape. Each of its sizes must be 1, or that of the shape.
func (b *Builder) Broadcast(x Value, shape ...graph.Size) Value {
	m := b.needsShape(x, graph.Shaped(x.Elem(), shape...))
	sizes := b.ShapeAt(x, len(shape), m)
	for axis, size := range sizes {
		sizes[axis] = unlessOne(size, shape[axis])
	}
	if x.Rank() < len(sizes) {
		sizes = sizes[len(sizes)-x.Rank():]
	}
	return x.With(b.Graph.Broadcast(b.ConformShape(x, sizes, m).Node, shape...))
}

// RequireShape returns x, whose matrices must have a shape.
func (b *Builder) RequireShape(x Value, rows, cols graph.Size) Value {
	want := x.Node.Type.WithMatrix(rows, cols)
	return b.ConformShape(x, want.Shape(), b.needsShape(x, want))
}

func (b *Builder) needsShape(x Value, want graph.Type) Message {
	switch rows, cols := want.Rows, want.Cols; {
	case want.Batch != x.Node.Type.Batch:
	case rows == x.Rows() && cols == graph.One:
		return Messagef("%s needs a column, not %s", b.Subject(), x)
	case cols == x.Cols() && rows == graph.One:
		return Messagef("%s needs a row, not %s", b.Subject(), x)
	case rows == x.Rows() && cols == rows:
		return Messagef("%s needs a square matrix, not %s", b.Subject(), x)
	}
	return Messagef("%s needs %s, not %s", b.Subject(), Shape(want), x)
}

// Reshape returns the cells of x, in the same order, under a shape that must hold as many.
func (b *Builder) Reshape(x Value, shape ...graph.Size) Value {
	g, want := b.Graph, graph.Shaped(x.Elem(), shape...)
	if !slices.EqualFunc(x.Shape(), want.Shape(), func(have, want graph.Size) bool { return g.Holds(b.equal(have, want)) }) {
		b.Require(b.equal(g.Product(x.Shape()...), g.Product(shape...)), Messagef("the cells of %s do not fill %s", x, Shape(want)))
	}
	return x.With(g.Reshape(x.Node, shape...))
}

// Concat puts matrices under each other if side is 0, and side by side if it is 1. The batch axes broadcast.
func (b *Builder) Concat(side int, parts []Value) Value {
	parts = slices.Clone(parts)
	coded := b.encodeAll(parts)
	if anySized(parts...) {
		b.meet(parts, true)
	}
	shared := parts[0].side(1 - side)
	for i, part := range parts {
		parts[i] = b.Tensor(part)
		m := Messagef("the %ss do not agree in %s: %s and %s", axisNouns[1-side], b.Subject(), parts[0], parts[i])
		shared = b.Agree(shared, part.side(1-side), m)
	}
	b.broadcastAxes(parts, 2)
	elem, result := tensor.Int32, Strings(nil)
	if !coded {
		b.keepIntegers(parts, true)
		elem, result = Promote(parts...)
	}
	var batch graph.Batch
	for _, part := range parts {
		batch = batch.Broadcast(part.Node.Type.Batch)
	}
	nodes := make([]*graph.Node, len(parts))
	for i, part := range parts {
		sizes := [2]graph.Size{shared, shared}
		sizes[side] = part.side(side)
		nodes[i] = b.Graph.Broadcast(b.As(b.withMatrix(part, sizes[0], sizes[1]), elem), append(batch.Sizes(), sizes[:]...)...)
	}
	return result.With(b.Graph.ConcatAxis(batch.Len()+side, nodes...))
}
