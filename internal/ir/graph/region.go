package graph

import "github.com/opcc/opcc/tensor"

// Region returns a rectangle of x, whose corner is at the integers top and left, counted from 0.
// The caller has proved or checked that it lies within x.
func (b *Builder) Region(x, top, left *Node, rows, cols Size) *Node {
	if rows == One {
		return b.slice(x, top, left, rows, cols)
	}
	return b.SliceCols(b.slice(x, top, b.Int(0), rows, x.Type.Cols), left, cols)
}

// slice is Region for cells that lie next to each other: whole rows, or a part of one.
func (b *Builder) slice(x, top, left *Node, rows, cols Size) *Node {
	t := Type{Elem: x.Type.Elem, Rows: rows, Cols: cols}
	switch {
	case t == x.Type:
		return x
	case x.Op == Broadcast && x.Args[0].Type.IsScalar():
		return b.Broadcast(x.Args[0], rows, cols)
	}
	return b.pure(Slice, t, x, top, left)
}

// UpdateSlice returns x with y in place of the rectangle whose corner is at the integers top and left, counted from 0.
// The caller has proved or checked that it lies within x.
func (b *Builder) UpdateSlice(x, y, top, left *Node) *Node {
	if x.Type == y.Type {
		return y
	}
	return b.pure(UpdateSlice, x.Type, x, y, top, left)
}

// Gather returns the rows of x that the cells of the column list name, counted from 1.
func (b *Builder) Gather(x, list *Node) *Node {
	return b.pure(Gather, Type{Elem: x.Type.Elem, Rows: list.Type.Rows, Cols: x.Type.Cols}, x, beforeWidening(list))
}

// RowIndices returns the rows of x that the column list names, once they are checked, as Ints that count from 0.
func (b *Builder) RowIndices(x, list *Node) *Node {
	return b.pure(RowIndices, Type{Elem: tensor.Int, Rows: list.Type.Rows, Cols: One}, x, list)
}

// Scatter returns a matrix with the given rows, each the sum of the rows of x that the column list sends to it.
func (b *Builder) Scatter(x, list *Node, rows Size) *Node {
	return b.pure(Scatter, Type{Elem: x.Type.Elem, Rows: rows, Cols: x.Type.Cols}, x, beforeWidening(list))
}

// beforeWidening returns a list of rows as it was before a conversion to f64.
func beforeWidening(list *Node) *Node {
	if list.Op == Convert && list.Type.Elem == tensor.Float64 && (list.Args[0].Type.IsFloat() || list.IsCast()) {
		return list.Args[0]
	}
	return list
}

// ConcatRows returns matrices of the same columns and element type under each other.
func (b *Builder) ConcatRows(parts ...*Node) *Node {
	t, rows := parts[0].Type, b.Int(0)
	for _, part := range parts {
		rows = b.Cell(Add, rows, b.Size(part.Type.Rows))
	}
	t.Rows = SizeOf(rows)
	return b.concat(t, parts)
}

func (b *Builder) concat(t Type, parts []*Node) *Node {
	if len(parts) == 1 {
		return b.Reshape(parts[0], t.Rows, t.Cols)
	}
	return b.pure(Concat, t, parts...)
}

// Iota returns a column of the floats 1, 2, and so on.
func (b *Builder) Iota(elem tensor.Type, rows Size) *Node {
	if rows == One {
		return b.Number(elem, 1)
	}
	return b.pure(Iota, Type{Elem: elem, Rows: rows, Cols: One})
}

// IsCast reports whether n converts a matrix to or from Int, which no kernel reads or writes.
func (n *Node) IsCast() bool {
	return n.Op == Convert && !n.Type.IsScalar() && (n.Type.Elem == tensor.Int || n.Args[0].Type.Elem == tensor.Int)
}
