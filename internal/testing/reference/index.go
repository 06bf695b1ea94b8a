package reference

import (
	"slices"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/tensor"
)

// index evaluates X[...].
func (f *frame) index(e *syntax.Index) value {
	x := f.eval(e.X)
	if x.rank() > 2 || len(e.Leading) > 0 {
		offsets, sizes := f.selection(e, x)
		return shaped(mapped(offsets, func(i int) cell { return x.cells[i] }), sizes).as(x.elem)
	}
	if e.Rows.From != nil && e.Rows.To == nil {
		rows := f.eval(e.Rows.From)
		if rows.scalar {
			rows = column(rows.cells)
		}
		x = f.operate("gather", e.Pos, x, rows.as(tensor.Int))
		e = &syntax.Index{At: e.At, Cols: e.Cols}
	}
	return f.operate("RIGHT_INDEX", e.Pos, append([]value{x}, f.rectangle(e, x)...)...)
}

// overwritten returns what X is after X[...] = y. A tensor that has a type keeps it.
func (f *frame) overwritten(e *syntax.Index, y value) value {
	x := f.eval(e.X)
	if x.rank() == 2 && len(e.Leading) == 0 {
		return f.operate("LEFT_INDEX", e.Pos, append([]value{x, y.withRank(2, e.Pos)}, f.rectangle(e, x)...)...)
	}
	offsets, sizes := f.selection(e, x)
	if !y.scalar && !slices.Equal(y.withRank(len(sizes), e.Pos).sizes(), sizes) {
		fail(e.Pos, "cannot store %s in %v", y.shape(), sizes)
	}
	if x.elem != tensor.Float32 && x.elem != tensor.Float64 {
		x = x.converted(commonElem([]value{x, y}))
	}
	x.cells, y = slices.Clone(x.cells), y.converted(x.elem)
	for i, offset := range offsets {
		x.cells[offset] = stored(y.cells[min(i, len(y.cells)-1)])
	}
	return x
}

// selection returns the offsets of the cells that an index selects from a tensor, and the shape that they make.
func (f *frame) selection(e *syntax.Index, x value) (offsets, sizes []int) {
	subscripts := e.Subscripts()
	if len(subscripts) != x.rank() {
		fail(e.Pos, "%s takes %d subscripts, not %d", x.shape(), x.rank(), len(subscripts))
	}
	offsets = []int{0}
	for axis, size := range x.sizes() {
		indices := f.indices(e, subscripts[axis], size)
		var within []int
		for _, outer := range offsets {
			for _, i := range indices {
				within = append(within, outer*size+i-1)
			}
		}
		offsets, sizes = within, append(sizes, len(indices))
	}
	return offsets, sizes
}

// indices lists what one subscript selects, from 1. A range that ends just before its start is empty.
func (f *frame) indices(e *syntax.Index, r syntax.Range, size int) (indices []int) {
	if r.From != nil && r.To == nil {
		return mapped(f.eval(r.From).cells, func(x cell) int {
			i := decideInt(x, e.Pos)
			if i < 1 || i > size {
				fail(e.Pos, "index %d is outside a size of %d", i, size)
			}
			return i
		})
	}
	ends := mapped(f.span(r, size), func(x value) int { return decideInt(only(x, e.Pos), e.Pos) })
	if ends[0] < 1 || ends[1] < ends[0]-1 || ends[1] > size {
		fail(e.Pos, "%d:%d is outside a size of %d", ends[0], ends[1], size)
	}
	for i := ends[0]; i <= ends[1]; i++ {
		indices = append(indices, i)
	}
	return indices
}

// rectangle returns the first and last row, then the first and last column.
func (f *frame) rectangle(e *syntax.Index, x value) []value {
	return append(f.span(e.Rows, x.rows), f.span(e.Cols, x.cols)...)
}

func (f *frame) span(r syntax.Range, size int) []value {
	if r.From == nil {
		return []value{integer(1), integer(size)}
	}
	from := f.eval(r.From).converted(tensor.Int)
	if r.To == nil {
		return []value{from, from}
	}
	return []value{from, f.eval(r.To).converted(tensor.Int)}
}
