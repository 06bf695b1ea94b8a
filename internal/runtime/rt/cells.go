package rt

import (
	"github.com/opcc/opcc/internal/data/scalar"
)

// View returns count cells from an offset, which may lie past the end if count is 0.
func View[T any](cells []T, offset, count int) []T {
	return cells[min(offset, len(cells)):][:count:count]
}

// UpdateSlice copies the rows of src, each cols wide, to an offset in dst, whose rows are stride apart.
func UpdateSlice[T any](dst []T, offset, stride int, src []T, cols int) {
	switch dst = dst[min(offset, len(dst)):]; cols {
	case stride:
		copy(dst, src)
	case 1:
		for i, cell := range src {
			dst[i*stride] = cell
		}
	default:
		for to, from := 0, 0; from < len(src); to, from = to+stride, from+cols {
			copy(dst[to:to+cols], src[from:])
		}
	}
}

// Concat fills dst with one part after another.
func Concat[T any](dst []T, parts ...[]T) {
	for _, part := range parts {
		dst = dst[copy(dst, part):]
	}
}

// Gather fills dst with the rows of src that list names, counting from 1. A fraction is dropped.
func Gather[T any, I scalar.Number](dst, src []T, rows, cols int, list []I) error {
	for i, index := range list {
		row, ok := rowOf(index, rows)
		if !ok {
			return rowError(index, rows, cols)
		}
		if cols == 1 {
			dst[i] = src[row]
		} else {
			copy(dst[i*cols:], src[row*cols:(row+1)*cols])
		}
	}
	return nil
}

// RowIndices fills dst with the rows that [Gather] would read, counting from 0.
func RowIndices[I scalar.Number](dst []int, rows, cols int, list []I) error {
	for i, index := range list {
		row, ok := rowOf(index, rows)
		if !ok {
			return rowError(index, rows, cols)
		}
		dst[i] = row
	}
	return nil
}

// rowOf returns the row that an index names, counting from 0, and whether there is such a row.
func rowOf[I scalar.Number](index I, rows int) (int, bool) {
	row := scalar.Truncate(float64(index)) - 1
	return row, uint(row) < uint(rows)
}

func rowError(index any, rows, cols int) error {
	return Invalid("row %v is outside a %d x %d matrix", index, rows, cols)
}

// Scatter fills dst with zeros, and adds each row of src to the one that list names, as [Gather] reads it.
func Scatter[T float32 | float64, I scalar.Number](dst, src []T, rows, cols int, list []I) error {
	clear(dst)
	for i, index := range list {
		row, ok := rowOf(index, rows)
		if !ok {
			return rowError(index, rows, cols)
		}
		sums := dst[row*cols:][:cols]
		for j, cell := range src[i*cols:][:cols] {
			sums[j] += cell
		}
	}
	return nil
}

// Iota fills dst with 1, 2, and so on.
func Iota[T scalar.Number](dst []T) {
	for i := range dst {
		dst[i] = T(i + 1)
	}
}

// ToInts converts cells as [scalar.Truncate] does.
func ToInts[T float32 | float64](dst []int, src []T) {
	for i, cell := range src {
		dst[i] = scalar.Truncate(float64(cell))
	}
}

// FromInts converts cells, and fails on one so large that it might be rounded.
func FromInts(dst []float64, src []int) error {
	const limit = 1 << 53
	for i, cell := range src {
		if int64(scalar.AbsInt(cell)) > limit {
			return Invalid("an int matrix holds %d, but its cells are exact only up to 2^53", cell)
		}
		dst[i] = float64(cell)
	}
	return nil
}

// ClampInts converts cells as [scalar.ClampInt] does.
func ClampInts(dst []int, src []int64) {
	for i, cell := range src {
		dst[i] = scalar.ClampInt(cell)
	}
}

// WidenInts converts cells, exactly.
func WidenInts(dst []int64, src []int) {
	for i, cell := range src {
		dst[i] = int64(cell)
	}
}
