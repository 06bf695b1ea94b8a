package array

import (
	"bufio"
	"cmp"
	"io"
	"iter"
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
)

// Container is a file that holds arrays by key, as it was before a write.
type Container interface {
	Keys() []string
	// Write writes the file again with the arrays in it. Those under other keys are copied bit for bit.
	Write(w io.Writer, arrays []Array) error
}

// maxDensified is the most cells that a sparse matrix may have to be written in a dense format.
const maxDensified = 1 << 31

// CheckDense fails for a sparse matrix that is too large for a dense format.
func (a Array) CheckDense() error {
	if rows, cols := a.Shape.Matrix(); a.Sparse() && float64(max(rows, 1))*float64(cols) > maxDensified {
		return TooLarge("a sparse %d x %d matrix is too large to write with all its zeros; write it as .npz or .mtx", rows, cols)
	}
	return nil
}

// Row yields the column of each stored cell in row i, and its index in Cells.
func (a Array) Row(i int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		if !a.Sparse() {
			_, cols := a.Shape.Matrix()
			for j := range cols {
				if !yield(j, i*cols+j) {
					return
				}
			}
			return
		}
		for k := a.Offsets[i]; k < a.Offsets[i+1]; k++ {
			if !yield(a.Indices[k], k) {
				return
			}
		}
	}
}

// DenseRows yields each row with all its zeros. A row is valid until the next.
func (a Array) DenseRows() iter.Seq[elem.Slice] {
	switch {
	case !a.Sparse():
		_, cols := a.Shape.Matrix()
		return pieces(a.Cells, cols)
	case a.Cells.Type == elem.Float32:
		return scatteredRows[float32](a)
	case a.Cells.Type == elem.Float64:
		return scatteredRows[float64](a)
	}
	return scatteredRows[int](a)
}

// pieces yields the cells, so many at a time.
func pieces(cells elem.Slice, n int) iter.Seq[elem.Slice] {
	return func(yield func(elem.Slice) bool) {
		for from := 0; from < cells.Len; from += n {
			if !yield(cells.Sub(from, min(from+n, cells.Len))) {
				return
			}
		}
	}
}

func scatteredRows[T Number](a Array) iter.Seq[elem.Slice] {
	return func(yield func(elem.Slice) bool) {
		row, values := make([]T, a.Shape[1]), elem.Cells[T](a.Cells)
		for i := range a.Shape[0] {
			clear(row)
			for j, k := range a.Row(i) {
				row[j] += values[k]
			}
			if !yield(elem.SliceOf(row)) {
				return
			}
		}
	}
}

// WriteCells writes all the cells, row-major and little-endian, in a type that holds them exactly. Strings are in UTF-32.
func (a Array) WriteCells(w io.Writer, stored elem.Type) error {
	if err := a.CheckDense(); err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 64<<10)
	if stored == elem.String {
		return cmp.Or(a.writeStrings(out), out.Flush())
	}
	runs := slices.Values([]elem.Slice{a.Cells})
	if a.Sparse() {
		runs = a.DenseRows()
	}
	buffer := elem.Make(stored, windowCells)
	for run := range runs {
		for cells := range pieces(run, buffer.Len) {
			converted := buffer.Sub(0, cells.Len)
			if elem.IsPacked(stored) {
				clear(converted.Bytes()) // for the unused half of the last byte
			}
			if elem.Convert(converted, cells); machineIsBigEndian {
				swapBytes(converted)
			}
			if _, err := out.Write(converted.Bytes()); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}
