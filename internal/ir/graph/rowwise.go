package graph

import "slices"

// rowwise returns a node of an op for which [Op.IsRowwise] holds.
func (b *Builder) rowwise(op Op, t Type, reducer Op, args ...*Node) *Node {
	return b.shared(Node{Op: op, Type: t, Args: args, Reducer: reducer})
}

func withCols(x *Node, cols *Node) Type {
	return x.Type.WithMatrix(x.Type.Rows, SizeOf(cols))
}

// SliceCols returns cols columns of x, from the one at the integer first, counted from 0. The caller has proved or
// checked that they exist.
func (b *Builder) SliceCols(x, first *Node, cols Size) *Node {
	switch {
	case cols == x.Type.Cols:
		return x
	case x.Type.Rows == One && !x.Type.IsBatched():
		return b.slice(x, b.Int(0), first, One, cols)
	case x.Op == SliceCols:
		x, first = x.Args[0], b.Cell(Add, x.Args[1], first)
	case x.Type.Cols == One:
		return b.Broadcast(x, x.Type.WithMatrix(x.Type.Rows, cols).Shape()...) // none, or the one
	}
	return b.rowwise(SliceCols, withCols(x, b.Size(cols)), Invalid, x, first)
}

// ConcatCols returns tensors of the same batch, rows and element type side by side.
func (b *Builder) ConcatCols(parts ...*Node) *Node {
	first, cols := parts[0], b.Int(0)
	parts = slices.DeleteFunc(slices.Clone(parts), func(part *Node) bool { return part.Type.Cols == Size{} })
	switch len(parts) {
	case 0:
		return first
	case 1:
		return parts[0]
	}
	for _, part := range parts {
		cols = b.Cell(Add, cols, b.Size(part.Type.Cols))
	}
	if first.Type.Rows == One && !first.Type.IsBatched() {
		return b.concat(withCols(first, cols), parts)
	}
	return b.rowwise(ConcatCols, withCols(first, cols), Invalid, parts...)
}

// Scan returns the running reduction down each column of x. ReduceSum may take factors of the same shape, by which the
// running sum is multiplied before each cell is added.
func (b *Builder) Scan(aggregate Op, x *Node, factors ...*Node) *Node {
	switch {
	case x.Type.Rows != One:
		return b.rowwise(Scan, x.Type, aggregate, append([]*Node{x}, factors...)...)
	case len(factors) > 0: // the sum so far is 0, but a factor may not be finite
		return b.Cell(Add, x, b.Cell(Mul, factors[0], b.Number(x.Type.Elem, 0)))
	}
	return x
}

// Conv1D returns the dot product of the column h with each run of as many cells in the column x.
func (b *Builder) Conv1D(x, h *Node) *Node {
	if h.Type.Rows == One {
		return b.Cell(Mul, x, h)
	}
	count := b.Cell(Add, b.Cell(Sub, b.Size(x.Type.Rows), b.Size(h.Type.Rows)), b.Int(1))
	t := Type{Elem: x.Type.Elem, Rows: SizeOf(b.Cell(Max, count, b.Int(0))), Cols: One}
	switch {
	case t.IsScalar() && x.Type.Rows == h.Type.Rows:
		return b.Aggregate(ReduceSum, AllCells, b.Cell(Mul, x, h))
	case x.Type.Rows == One:
		return b.Broadcast(b.Cell(Mul, x, b.Aggregate(ReduceSum, AllCells, h)), t.Rows, One) // h has one cell, or there is no run
	}
	return b.rowwise(Conv1D, t, Invalid, x, h)
}

// GroupedMatMul divides the columns of x, and the rows of the constant matrix y, into equal groups. It returns the
// products of the groups side by side.
func (b *Builder) GroupedMatMul(x, y *Node, groups int) *Node {
	return b.rowwise(GroupedMatMul, withCols(x, b.Int(groups*y.Type.Cols.N)), Invalid, x, y)
}

// Groups returns the number of products that a MatMul or a GroupedMatMul is.
func (n *Node) Groups() int {
	if n.Op != GroupedMatMul {
		return 1
	}
	return n.Type.Cols.N / n.Args[1].Type.Cols.N
}
