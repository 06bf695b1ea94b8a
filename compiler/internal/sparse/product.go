package sparse

import (
	"github.com/opcc/opcc/internal/ir/graph"
)

// product returns a matrix product of type t, or nil if neither side is sparse.
func (p *pass) product(x, y *graph.Node, t graph.Type) *graph.Node {
	left, leftSparse := p.sparse(x)
	right, rightSparse := p.sparse(y)
	switch {
	case !leftSparse && !rightSparse:
		return nil
	case t.IsBatched() && rightSparse:
		return p.Reshape(p.timesFlat(p.Flatten(x), y), t.Shape()...)
	case t.IsBatched(): // t(Y) has the batch's columns as rows
		flipped := p.timesFlat(p.Flatten(p.Transpose(y)), p.classify(p.Transpose(x)))
		return p.Transpose(p.Reshape(flipped, t.WithMatrix(t.Cols, t.Rows).Shape()...))
	case t.IsScalar():
		return p.sum(graph.AllCells, p.classify(p.Cell(graph.Mul, p.classify(p.Transpose(x)), y)))
	case leftSparse && rightSparse:
		return p.placeholder(p.sparseProduct(p.oriented(left, false), p.oriented(right, false), t), t.Rows, t.Cols)
	case leftSparse:
		return p.timesDense(left, y, t.Rows)
	}
	return p.Transpose(p.timesDense(right.flipped(), p.Transpose(x), t.Cols))
}

// timesFlat multiplies all the rows of a batch by a sparse matrix.
func (p *pass) timesFlat(rows, y *graph.Node) *graph.Node {
	if n := p.product(rows, y, rows.Type.WithMatrix(rows.Type.Rows, y.Type.Cols)); n != nil {
		return n
	}
	return p.MatMul(rows, y)
}

// timesDense multiplies a sparse matrix with the given rows by a dense one.
func (p *pass) timesDense(m matrix, y *graph.Node, rows graph.Size) *graph.Node {
	switch {
	case m.transposed:
		return p.onRows(graph.TransposedSpMM, graph.Invalid, m, rows, y.Type.Cols, y)
	case y.Type.Cols == graph.One:
		return p.onRows(graph.SparseReduce, graph.ReduceSum, m, rows, graph.One, y)
	}
	return p.onRows(graph.SpMM, graph.Invalid, m, rows, y.Type.Cols, y)
}

func (p *pass) sparseProduct(a, b matrix, t graph.Type) matrix {
	room := p.SparseCall("Room", p.offsetsType(t.Cols))
	sides := []*graph.Node{a.offsets, a.indices, b.offsets, b.indices, room}
	offsets := p.SparseCall("ProductOffsets", p.offsetsType(t.Rows), sides...)
	count := p.count(offsets)
	indices := p.SparseCall("ProductIndices", ints(count), sides...)
	args := append(append([]*graph.Node{offsets, indices}, sides...), a.values, b.values)
	return matrix{layout{p.pattern(offsets, indices, t.Rows, t.Cols), false}, p.SparseCall("ProductValues", column(t.Elem, count), args...)}
}

func (p *pass) sum(axis graph.Axis, x *graph.Node) *graph.Node {
	if n := p.aggregate(graph.ReduceSum, axis, x); n != nil {
		return n
	}
	return p.Aggregate(graph.ReduceSum, axis, x)
}

// aggregate returns an aggregate that does not need x in full, or nil.
func (p *pass) aggregate(op graph.Op, axis graph.Axis, x *graph.Node) *graph.Node {
	m, isSparse := p.sparse(x)
	switch {
	case !isSparse && op == graph.ReduceSum && x.Op == graph.MatMul && p.usage(x) == sampled:
		return p.sumOfProduct(axis, x.Args[0], x.Args[1])
	case !isSparse:
		return nil
	case axis == graph.AllCells:
		return p.overAllCells(op, m, x.Type)
	case axis == graph.EachRow:
		return p.reduce(op, m, x.Type.Rows, x.Type.Cols)
	}
	return p.Transpose(p.reduce(op, m.flipped(), x.Type.Cols, x.Type.Rows))
}

func (p *pass) reduce(op graph.Op, m matrix, rows, cols graph.Size) *graph.Node {
	return p.onRows(graph.SparseReduce, op, p.oriented(m, false), rows, graph.One, p.Size(cols))
}

// overAllCells aggregates the stored values, and a zero if any cell is absent.
func (p *pass) overAllCells(op graph.Op, m matrix, t graph.Type) *graph.Node {
	stored := p.Aggregate(op, graph.AllCells, m.values)
	withZero := p.Number(t.Elem, 0)
	switch op {
	case graph.ReduceSum:
		return stored
	case graph.ReduceMin:
		withZero = p.Cell(graph.Min, stored, withZero)
	case graph.ReduceMax:
		withZero = p.Cell(graph.Max, stored, withZero)
	}
	cells := p.Cell(graph.Mul, p.Size(t.Rows), p.Size(t.Cols))
	return p.Cell(graph.Select, p.Cell(graph.Less, p.Size(m.count()), cells), withZero, stored)
}

// sumOfProduct sums the operands before multiplying, so that a product needed only at stored cells is not computed in
// full.
func (p *pass) sumOfProduct(axis graph.Axis, x, y *graph.Node) *graph.Node {
	if axis != graph.EachRow {
		x = p.Aggregate(graph.ReduceSum, graph.EachColumn, x)
	}
	if axis != graph.EachColumn {
		y = p.Aggregate(graph.ReduceSum, graph.EachRow, y)
	}
	return p.MatMul(x, y)
}
