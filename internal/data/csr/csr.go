// Package csr works on the patterns of sparse matrices in compressed sparse row form: row i stores the columns
// indices[offsets[i]:offsets[i+1]], in increasing order. A function that takes dst fills it, and none allocates.
package csr

import (
	"slices"
	"strconv"

	"github.com/opcc/opcc/internal/data/scalar"
)

// IntBytes returns the size of an int.
func IntBytes() int { return strconv.IntSize / 8 }

// Stored returns how many cells a matrix stores.
func Stored(offsets []int) int { return offsets[len(offsets)-1] }

func accumulate(counts []int) {
	sum := 0
	for i, count := range counts {
		sum += count
		counts[i] = sum
	}
}

// StoredRows gives the row of each stored cell.
func StoredRows(dst, offsets []int) {
	clear(dst)
	for _, start := range offsets[1:] {
		if start < len(dst) {
			dst[start]++
		}
	}
	accumulate(dst)
}

// TransposedOffsets gives the offsets of the transpose.
func TransposedOffsets(dst, indices []int) {
	clear(dst)
	for _, j := range indices {
		dst[j+1]++
	}
	accumulate(dst)
}

// TransposedOrder gives the place of each of the transpose's cells among the matrix's own.
// It counts in the transpose's offsets, and leaves them as they were.
func TransposedOrder(dst, offsets, indices []int) {
	for k, j := range indices {
		dst[offsets[j]] = k
		offsets[j]++
	}
	copy(offsets[1:], offsets)
	offsets[0] = 0
}

// Permuted gives src in another order.
func Permuted(dst, src, order []int) {
	for i, k := range order {
		dst[i] = src[k]
	}
}

// merge visits the columns that both of two rows store or, for a union, that either does.
func merge(a, b []int, union bool, visit func(column int)) {
	for len(a) > 0 && len(b) > 0 {
		x, y := a[0], b[0]
		if union || x == y {
			visit(min(x, y))
		}
		a, b = a[1-below(y, x):], b[1-below(x, y):]
	}
	if union {
		for _, j := range scalar.Choose(len(a) > 0, a, b) {
			visit(j)
		}
	}
}

// MergedOffsets gives the offsets of the cells that both of two matrices store or, for a union, that either does.
func MergedOffsets(dst, aOffsets, a, bOffsets, b []int, union bool) {
	count := 0
	for i := range dst[1:] {
		dst[i] = count
		merge(a[aOffsets[i]:aOffsets[i+1]], b[bOffsets[i]:bOffsets[i+1]], union, func(int) { count++ })
	}
	dst[len(dst)-1] = count
}

// MergedIndices gives the indices that go with [MergedOffsets].
func MergedIndices(dst, aOffsets, a, bOffsets, b []int, union bool) {
	for i := range aOffsets[1:] {
		merge(a[aOffsets[i]:aOffsets[i+1]], b[bOffsets[i]:bOffsets[i+1]], union, func(j int) { dst[0], dst = j, dst[1:] })
	}
}

// Realigned gives the cells of the matrix b at the places that a stores.
func Realigned[T scalar.Float](dst []T, aOffsets, a, bOffsets, b []int, values []T) {
	for i := range aOffsets[1:] {
		at, end := bOffsets[i], bOffsets[i+1]
		for k := aOffsets[i]; k < aOffsets[i+1]; k++ {
			for at < end && b[at] < a[k] {
				at++
			}
			if dst[k] = 0; at < end && b[at] == a[k] {
				dst[k] = values[at]
			}
		}
	}
}

// NonzeroOffsets gives the offsets of the cells of a dense matrix that are not zero.
func NonzeroOffsets[T scalar.Number](dst []int, cells []T, cols int) {
	count := 0
	for i := range dst[1:] {
		dst[i] = count
		for _, cell := range cells[i*cols : (i+1)*cols] {
			if cell != 0 {
				count++
			}
		}
	}
	dst[len(dst)-1] = count
}

// NonzeroIndices gives the indices that go with [NonzeroOffsets].
func NonzeroIndices[T scalar.Number](dst []int, cells []T, cols int) {
	for ; len(dst) > 0; cells = cells[cols:] {
		for j, cell := range cells[:cols] {
			if cell != 0 {
				dst[0], dst = j, dst[1:]
			}
		}
	}
}

// NonzeroValues gives the values that go with [NonzeroOffsets].
func NonzeroValues[T scalar.Number](dst, cells []T) {
	for _, cell := range cells {
		if cell != 0 {
			dst[0], dst = cell, dst[1:]
		}
	}
}

// ProductOffsets gives the offsets of the product of two sparse matrices. It writes over seen, which has a cell for
// each column of the product.
func ProductOffsets(dst, aOffsets, a, bOffsets, b, seen []int) {
	count := 0
	clear(seen)
	for i := range dst[1:] {
		dst[i] = count
		productRow(i+1, a[aOffsets[i]:aOffsets[i+1]], bOffsets, b, seen, func(int) { count++ })
	}
	dst[len(dst)-1] = count
}

// productRow visits each column of a row of a product once, by leaving the row's mark in seen.
func productRow(mark int, row, bOffsets, b, seen []int, visit func(column int)) {
	for _, k := range row {
		for _, j := range b[bOffsets[k]:bOffsets[k+1]] {
			if seen[j] != mark {
				seen[j] = mark
				visit(j)
			}
		}
	}
}

// ProductIndices gives the indices that go with [ProductOffsets].
func ProductIndices(dst, aOffsets, a, bOffsets, b, seen []int) {
	clear(seen)
	for i := range aOffsets[1:] {
		row := dst[:0]
		productRow(i+1, a[aOffsets[i]:aOffsets[i+1]], bOffsets, b, seen, func(j int) { row = append(row, j) })
		slices.Sort(row)
		dst = dst[len(row):]
	}
}

// ProductValues gives the values that go with [ProductOffsets], from the product's own offsets and indices.
func ProductValues[T scalar.Float](dst []T, offsets, indices, aOffsets, a, bOffsets, b, places []int, aValues, bValues []T) {
	clear(dst)
	for i := range offsets[1:] {
		for k := offsets[i]; k < offsets[i+1]; k++ {
			places[indices[k]] = k
		}
		for k := aOffsets[i]; k < aOffsets[i+1]; k++ {
			for at := bOffsets[a[k]]; at < bOffsets[a[k]+1]; at++ {
				dst[places[b[at]]] += T(aValues[k] * bValues[at]) //nolint:unconvert // it forbids a fused multiply-add
			}
		}
	}
}

// Room does nothing. A host program calls it to allocate dst as scratch memory for other routines.
func Room([]int) {}
