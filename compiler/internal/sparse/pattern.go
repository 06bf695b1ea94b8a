package sparse

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// pattern is a sparsity pattern in CSR form.
type pattern struct {
	offsets, indices *graph.Node
	rows, cols       graph.Size
}

func (at *pattern) count() graph.Size { return at.indices.Type.Rows }

// layout is a pattern, or its transpose.
type layout struct {
	*pattern
	transposed bool
}

func (l layout) flipped() layout { return layout{l.pattern, !l.transposed} }

// matrix is a sparse matrix.
type matrix struct {
	layout
	values *graph.Node
}

func (m matrix) flipped() matrix { return matrix{m.layout.flipped(), m.values} }

func column(elem tensor.Type, rows graph.Size) graph.Type {
	return graph.Type{Elem: elem, Rows: rows, Cols: graph.One}
}

func ints(rows graph.Size) graph.Type { return column(tensor.Int, rows) }

// pattern returns the same pointer for the same indices.
func (p *pass) pattern(offsets, indices *graph.Node, rows, cols graph.Size) *pattern {
	if p.patterns[indices] == nil {
		p.patterns[indices] = &pattern{offsets, indices, rows, cols}
	}
	return p.patterns[indices]
}

func (p *pass) count(offsets *graph.Node) graph.Size {
	return graph.SizeOf(p.SparseCall("Stored", graph.Scalar(tensor.Int), offsets))
}

// dynamicOne returns a size of 1 that is not a constant, for a single cell that must not become a scalar.
func (p *pass) dynamicOne() graph.Size {
	return graph.SizeOf(p.Cell(graph.Min, p.IntBytes(), p.Int(1)))
}

func (p *pass) offsetsType(rows graph.Size) graph.Type {
	length := graph.SizeOf(p.Cell(graph.Add, p.Size(rows), p.Int(1)))
	if length == graph.One {
		length = p.dynamicOne()
	}
	return ints(length)
}

// onRows returns work that goes through the rows of a matrix's pattern.
func (p *pass) onRows(op, aggregate graph.Op, m matrix, rows, cols graph.Size, others ...*graph.Node) *graph.Node {
	perRow := p.Cell(graph.Quotient, p.Size(m.count()), p.Cell(graph.Max, p.Size(m.rows), p.Int(1)))
	return p.SparseOp(op, aggregate, rows, cols, append([]*graph.Node{m.values, m.offsets, m.indices, p.IntBytes(), perRow}, others...)...)
}

// placeholder returns the dense node that represents a sparse matrix of the given sizes.
func (p *pass) placeholder(m matrix, rows, cols graph.Size) (n *graph.Node) {
	switch {
	case rows == graph.One && cols == graph.One:
		return p.Aggregate(graph.ReduceSum, graph.AllCells, m.values)
	case m.transposed:
		n = p.Transpose(p.placeholder(m.flipped(), cols, rows))
	default:
		n = p.onRows(graph.Densify, graph.Invalid, m, rows, cols)
	}
	p.forms[n] = form{layout: m.layout, values: m.values}
	return n
}

// coordinates returns the row and the column of each cell of a layout.
func (p *pass) coordinates(l layout) (rows, cols *graph.Node) {
	rows = p.SparseCall("StoredRows", l.indices.Type, l.offsets)
	if l.transposed {
		return l.indices, rows
	}
	return rows, l.indices
}

// reoriented converts a layout between CSR and CSC. It also returns each cell's index in the old order.
func (p *pass) reoriented(l layout) (_ layout, order *graph.Node) {
	rows, _ := p.coordinates(layout{l.pattern, false})
	offsets := p.SparseCall("TransposedOffsets", p.offsetsType(l.cols), l.indices)
	order = p.SparseCall("TransposedOrder", l.indices.Type, offsets, l.indices)
	indices := p.SparseCall("Permuted", l.indices.Type, rows, order)
	return layout{p.pattern(offsets, indices, l.cols, l.rows), !l.transposed}, order
}

// oriented returns the same matrix, stored by rows or else, transposed, by columns.
func (p *pass) oriented(m matrix, transposed bool) matrix {
	if m.transposed == transposed {
		return m
	}
	l, order := p.reoriented(m.layout)
	return matrix{l, p.SparseOp(graph.SparseMask, graph.Invalid, m.count(), graph.One, m.values, order, order, p.IntBytes())}
}

// merged returns the cells that are in both layouts or, for a union, in either. The zero layout stands for a constant.
func (p *pass) merged(a, b layout, union bool) layout {
	switch {
	case a.pattern == nil || a == b:
		return b
	case b.pattern == nil:
		return a
	case a.transposed != b.transposed:
		b, _ = p.reoriented(b)
	}
	args := []*graph.Node{a.offsets, a.indices, b.offsets, b.indices, p.Const(tensor.Scalar(union))}
	offsets := p.SparseCall("MergedOffsets", a.offsets.Type, args...)
	indices := p.SparseCall("MergedIndices", ints(p.count(offsets)), args...)
	return layout{p.pattern(offsets, indices, a.rows, a.cols), a.transposed}
}

// valuesAt returns the values of m at the cells of a layout.
func (p *pass) valuesAt(m matrix, l layout) *graph.Node {
	if m = p.oriented(m, l.transposed); m.layout == l {
		return m.values
	}
	return p.SparseCall("Realigned", column(m.values.Type.Elem, l.count()), l.offsets, l.indices, m.offsets, m.indices, m.values)
}
