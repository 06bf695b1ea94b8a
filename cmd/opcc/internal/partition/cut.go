package partition

import (
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/tensor"
)

// Layout says where the rows of a table lie in a tensor. A reshape may merge the rows with the axes before and after them,
// so the size of Axis is Repeats * rows * k, where Repeats is the size merged in from before, and k that from after.
type Layout struct{ Axis, Repeats int }

var byRows = Layout{0, 1}

// outer returns how many times the cells run through all the rows.
func (l Layout) outer(shape []int) int { return product(shape[:l.Axis]) * l.Repeats }

func product(sizes []int) int {
	n := 1
	for _, size := range sizes {
		n *= size
	}
	return n
}

// RowsOf returns a range of a tensor's first axis, in the same memory if it is dense.
func RowsOf(t tensor.Tensor, first, count int) tensor.Tensor {
	return byRows.cut(t, t.Rows(), first, count)
}

// cut returns the part of t that belongs to count rows, from first on. All of t spans the given number of rows.
func (l Layout) cut(t tensor.Tensor, rows, first, count int) tensor.Tensor {
	if count == rows {
		return t
	}
	shape := t.Shape()
	outer, perRow := l.outer(shape), shape[l.Axis]/rows
	shape[l.Axis] = perRow * count
	switch {
	case t.IsSparse() && l.Repeats == 1:
		var corner [2]int
		corner[l.Axis] = perRow * first
		return SparseBlock(t, corner[0], corner[1], shape[0], shape[1])
	case t.Type() == tensor.String:
		return tensor.Shaped(cutCells(tensor.Cells[string](t), outer, rows, first, count), shape...)
	}
	return tensor.FromBytes(t.Type(), cutCells(t.Dense().Bytes(), outer, rows, first, count), shape...)
}

func cutCells[T any](cells []T, outer, rows, first, count int) []T {
	if len(cells) == 0 {
		return cells
	}
	inner := len(cells) / outer / rows
	if outer == 1 {
		return cells[first*inner : (first+count)*inner]
	}
	part := make([]T, 0, outer*count*inner)
	for run := range slices.Chunk(cells, rows*inner) {
		part = append(part, run[first*inner:(first+count)*inner]...)
	}
	return part
}

// SparseBlock returns a rectangle of a sparse matrix of floats.
func SparseBlock(t tensor.Tensor, top, left, rows, cols int) tensor.Tensor {
	offsets, all := make([]int, 1, rows+1), t.Convert(tensor.Float64).Float64s()
	var indices []int
	var values []float64
	for i := top; i < top+rows; i++ {
		from, to := StoredRange(&t, i, left, left+cols)
		for k := from; k < to; k++ {
			indices, values = append(indices, t.Indices()[k]-left), append(values, all[k])
		}
		offsets = append(offsets, len(indices))
	}
	return tensor.CSR(offsets, indices, values, rows, cols).Convert(t.Type())
}

// StoredRange returns the range of a sparse matrix's stored cells that lie in row i, from column left up to right.
func StoredRange(t *tensor.Tensor, i, left, right int) (from, to int) {
	start := t.Offsets()[i]
	row := t.Indices()[start:t.Offsets()[i+1]]
	from, _ = slices.BinarySearch(row, left)
	to, _ = slices.BinarySearch(row, right)
	return start + from, start + to
}

// collector is a [Sink] that puts the blocks of one value in their places.
type collector struct {
	Layout
	whole tensor.Tensor
	done  int // bytes or strings, of each run through the rows
}

func (c *collector) Write(blocks []tensor.Tensor) error {
	if outer := c.outer(c.whole.Shape()); c.whole.Type() == tensor.String {
		c.done += paste(tensor.Cells[string](c.whole), tensor.Cells[string](blocks[0]), outer, c.done)
	} else {
		c.done += paste(c.whole.Bytes(), blocks[0].Dense().Bytes(), outer, c.done)
	}
	return nil
}

// paste splits whole and block into the same number of runs, and copies each run of block to offset at of the matching run
// of whole. It returns the length of a run of block.
func paste[T any](whole, block []T, runs, at int) int {
	if len(block) == 0 {
		return 0
	}
	long, short := len(whole)/runs, len(block)/runs
	for i := range runs {
		copy(whole[i*long+at:(i+1)*long], block[i*short:(i+1)*short])
	}
	return short
}

// stack joins the pieces of each array along the first axis, as a dense tensor.
func stack(pieces [][]tensor.Tensor) []tensor.Tensor {
	if len(pieces) == 1 {
		return mapped(pieces[0], tensor.Tensor.Dense)
	}
	arrays := make([]tensor.Tensor, len(pieces[0]))
	for j, first := range pieces[0] {
		shape := first.Shape()
		for _, piece := range pieces[1:] {
			shape[0] += piece[j].Rows()
		}
		c := collector{Layout: byRows, whole: zeros(first.Type(), shape)}
		for _, piece := range pieces {
			_ = c.Write(piece[j:]) // it cannot fail
		}
		arrays[j] = c.whole
	}
	return arrays
}

func zeros(t tensor.Type, shape []int) tensor.Tensor {
	if t == tensor.String {
		return tensor.Shaped(make([]string, product(shape)), shape...)
	}
	return tensor.FromBytes(t, elem.Make(t, product(shape)).Bytes(), shape...)
}

func clone(t tensor.Tensor) tensor.Tensor {
	switch {
	case t.IsScalar():
		return t
	case t.IsSparse():
		return SparseBlock(t, 0, 0, t.Rows(), t.Cols())
	}
	c := collector{Layout: byRows, whole: zeros(t.Type(), t.Shape())}
	_ = c.Write([]tensor.Tensor{t}) // it cannot fail
	return c.whole
}

func bytesOf(t tensor.Tensor) int {
	bytes := len(t.Bytes()) + 8*(len(t.Indices())+len(t.Offsets()))
	for _, s := range tensor.Cells[string](t) {
		bytes += tensor.String.Size() + len(s)
	}
	return bytes
}
