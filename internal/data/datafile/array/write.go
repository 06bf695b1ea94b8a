package array

import (
	"encoding/binary"
	"io"
	"iter"
	"math"
	"slices"
)

// Container is a file that holds arrays by key, as it was before a write.
type Container interface {
	Keys() []string
	// Write writes the file again with the arrays in it. Those under other keys are copied bit for bit.
	Write(w io.Writer, arrays []Array) error
}

// DType returns the type that the cells are written in.
func (a Array) DType() DType {
	switch a.Cells.(type) {
	case []float32:
		return Float32
	case []float64:
		return Float64
	case []int:
		return Int64
	case []bool:
		return Bool
	}
	return Text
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

// Row yields the column and the value of each stored cell in row i of an array with cells of type T.
func Row[T Number](a Array, i int) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		cells := a.Cells.([]T)
		if !a.Sparse() {
			_, cols := a.Shape.Matrix()
			slices.All(cells[i*cols:][:cols])(yield)
			return
		}
		for k := a.Offsets[i]; k < a.Offsets[i+1]; k++ {
			if !yield(a.Indices[k], cells[k]) {
				return
			}
		}
	}
}

// DenseRows yields each row with all its zeros. A row is valid until the next.
func DenseRows[T Number](a Array) iter.Seq[[]T] {
	rows, cols := a.Shape.Matrix()
	if !a.Sparse() {
		return slices.Chunk(a.Cells.([]T), max(cols, 1))
	}
	return func(yield func([]T) bool) {
		row := make([]T, cols)
		for i := range rows {
			clear(row)
			for j, v := range Row[T](a, i) {
				row[j] += v
			}
			if !yield(row) {
				return
			}
		}
	}
}

// WriteCells writes all the cells, row-major and little-endian, in the type that DType names. Text is in UTF-32.
func (a Array) WriteCells(w io.Writer) error {
	if err := a.CheckDense(); err != nil {
		return err
	}
	le := binary.LittleEndian
	switch cells := a.Cells.(type) {
	case []float32:
		return writeCells(w, a, func(b []byte, v float32) []byte { return le.AppendUint32(b, math.Float32bits(v)) })
	case []float64:
		return writeCells(w, a, func(b []byte, v float64) []byte { return le.AppendUint64(b, math.Float64bits(v)) })
	case []int:
		return writeCells(w, a, func(b []byte, v int) []byte { return le.AppendUint64(b, uint64(v)) })
	case string:
		return binary.Write(w, le, []rune(cells))
	}
	return binary.Write(w, le, a.Cells)
}

func writeCells[T Number](w io.Writer, a Array, encode func([]byte, T) []byte) error {
	var pending []byte
	for row := range DenseRows[T](a) {
		for _, v := range row {
			if pending = encode(pending, v); len(pending) >= 64<<10 {
				if _, err := w.Write(pending); err != nil {
					return err
				}
				pending = pending[:0]
			}
		}
	}
	_, err := w.Write(pending)
	return err
}
