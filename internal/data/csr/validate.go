package csr

import (
	"fmt"
	"math/bits"
	"slices"
)

// Validate returns an error unless the slices describe a rows x cols matrix with the given number of values.
// The message lacks its subject, for the caller to put the matrix's name before it.
func Validate(offsets, indices []int, values, rows, cols int) error {
	switch {
	case rows < 0 || cols < 0:
		return fmt.Errorf("cannot be %d x %d", rows, cols)
	case len(offsets)-1 != rows:
		return fmt.Errorf("has %d rows, so it needs %d offsets, not %d", rows, uint(rows)+1, len(offsets))
	case len(indices) != values:
		return fmt.Errorf("has %d indices but %d values", len(indices), values)
	case offsets[0] != 0 || offsets[rows] != values:
		return fmt.Errorf("has offsets from %d to %d, not from 0 to its %d values", offsets[0], offsets[rows], values)
	case isWellFormed(offsets, indices, cols):
		return nil
	}
	for i := 0; i < rows; i++ {
		if offsets[i] > offsets[i+1] {
			return fmt.Errorf("has offsets that fall: offsets[%d] is %d, after %d", i+1, offsets[i+1], offsets[i])
		}
	}
	for i := 0; i < rows; i++ {
		for k := offsets[i]; k < offsets[i+1]; k++ {
			if j := indices[k]; j < 0 || j >= cols {
				return fmt.Errorf("has %d columns, but indices[%d] is %d", cols, k, j)
			} else if k > offsets[i] && j <= indices[k-1] {
				return fmt.Errorf("is unsorted or repeats an entry: indices[%d] is %d, after %d in the same row", k, j, indices[k-1])
			}
		}
	}
	return nil
}

// isWellFormed is the fast path of [Validate]. It has no loop over a row, whose exit would be mispredicted. It counts
// the indices that do not increase, which must all start a row. Then a row's last index is its greatest, as an unsigned
// number, and only that needs a range check.
func isWellFormed(offsets, indices []int, cols int) bool {
	const rowsAtOnce = 256 // so that the second look at their indices finds them in cache
	from := 0
	for rest := offsets[1:]; len(rest) > 0; {
		ends := rest[:min(rowsAtOnce, len(rest))]
		to := ends[len(ends)-1]
		if to < from || to > len(indices) {
			return false
		}
		if part := indices[from:to]; !rowsEndWell(ends, from, part, cols, len(part)-rises(part)) {
			return false
		}
		from, rest = to, rest[len(ends):]
	}
	return true
}

// below returns 1 if x < y as unsigned numbers, and else 0.
func below(x, y int) uint {
	_, borrow := bits.Sub(uint(x), uint(y), 0)
	return borrow
}

// plusBelow returns count + below(x, y), in two instructions.
func plusBelow(count uint, x, y int) uint {
	count, _ = bits.Add(count, 0, below(x, y))
	return count
}

// rises counts the indices that are above the one before.
func rises(s []int) int {
	var count uint
	for ; len(s) > 8; s = s[8:] {
		count = plusBelow(plusBelow(plusBelow(plusBelow(count, s[0], s[1]), s[1], s[2]), s[2], s[3]), s[3], s[4])
		count = plusBelow(plusBelow(plusBelow(plusBelow(count, s[4], s[5]), s[5], s[6]), s[6], s[7]), s[7], s[8])
	}
	for ; len(s) > 1; s = s[1:] {
		count = plusBelow(count, s[0], s[1])
	}
	return int(count)
}

// rowsEndWell reports whether some rows, whose indices start at first, end in range and account for every index that
// does not rise. The very first counts as one of those.
func rowsEndWell(ends []int, first int, indices []int, cols, falls int) bool {
	if len(indices) == 0 {
		return !slices.ContainsFunc(ends, func(end int) bool { return end != first })
	}
	var start int
	var explained uint = 1
	for _, end := range ends {
		if end -= first; end < start || end > len(indices) {
			return false
		}
		last := indices[max(end, 1)-1]
		if uint(last) >= uint(cols) {
			return false
		}
		if end < len(indices) {
			explained += below(start, end) &^ below(last, indices[end])
		}
		start = end
	}
	return int(explained) == falls
}
