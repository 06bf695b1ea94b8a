// Package array holds what the file formats share: arrays in memory, their stored forms, and the limits on reading.
// It does not import package tensor, which imports it.
package array

import (
	"math"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/status"
)

// MaxRank is the most dimensions that an array may have, as in NumPy.
const MaxRank = 64

// Shape is the size of each dimension. It is empty for a scalar.
type Shape []int

// Cells returns the product of the sizes. It fails if one is negative, or if their bytes could overflow an int.
func (s Shape) Cells() (int, error) {
	if len(s) > MaxRank {
		return 0, TooLarge("an array has %d dimensions; the limit is %d", len(s), MaxRank)
	}
	cells, nonzero := 1, 1
	for _, n := range s {
		if n < 0 {
			return 0, Invalid("the shape %v has a negative size", s)
		}
		if n > math.MaxInt/8/nonzero {
			return 0, TooLarge("the shape %v is too large", s)
		}
		cells, nonzero = cells*n, nonzero*max(n, 1)
	}
	return cells, nil
}

// Matrix returns the sizes as a matrix: the first dimension by the product of the rest.
func (s Shape) Matrix() (rows, cols int) {
	if len(s) == 0 {
		return 1, 1
	}
	cols = 1
	for _, n := range s[1:] {
		cols *= n
	}
	return s[0], cols
}

// String returns the shape as a Python tuple.
func (s Shape) String() string {
	sizes := make([]string, len(s))
	for i, n := range s {
		sizes[i] = strconv.Itoa(n)
	}
	if len(s) == 1 {
		return "(" + sizes[0] + ",)"
	}
	return "(" + strings.Join(sizes, ", ") + ")"
}

// Number is a Go type in which the repeated cells of a sparse matrix are added up.
type Number interface {
	float32 | float64 | int | uint64
}

// Array is an array in memory: dense and row-major, or a CSR matrix if it has offsets.
type Array struct {
	Key   string
	Shape Shape
	// Name is the key to write it under if it has no Key and its file needs one.
	Name             string
	Cells            elem.Slice
	Offsets, Indices []int
	// FromText says that it was read from a format that has no rank above 2.
	FromText bool
}

// Sparse reports whether the array is a CSR matrix.
func (a Array) Sparse() bool { return a.Offsets != nil }

// Info describes an array as its file stores it.
type Info struct {
	Key    string `json:"key"`
	DType  DType  `json:"dtype"`
	Shape  []int  `json:"shape"`
	Sparse bool   `json:"sparse,omitempty"`
}

// Entry is an array of a file, not yet read.
type Entry struct {
	Info
	// Load reads the cells so that [Array.As] can give them the type as without a second rounding.
	Load func(as elem.Type, limit Limit) (Array, error)
	// Unlisted marks what can be read by its key but is not one of the file's arrays, such as a checkpoint's epoch.
	Unlisted bool
	// View is set for a dense array that has not been loaded.
	View *View
}

// Loaded returns the entry for an array that had to be read to be listed.
func Loaded(a Array) Entry {
	return Entry{Info: Info{a.Key, DTypeOf(a.Cells.Type), a.Shape, a.Sparse()}, Load: func(elem.Type, Limit) (Array, error) { return a, nil }}
}

// Unreadable returns the entry for what can be listed, but gives err when it is read.
func Unreadable(dtype DType, err error) Entry {
	return Entry{Info: Info{DType: dtype, Shape: []int{}}, Load: func(elem.Type, Limit) (Array, error) { return Array{}, err }}
}

// Invalid returns the error for a malformed file.
func Invalid(format string, args ...any) error {
	return status.Errorf(status.InvalidArguments, format, args...)
}

// Unsupported returns the error for something valid that opcc cannot read or write.
func Unsupported(format string, args ...any) error {
	return status.Errorf(status.Unimplemented, format, args...)
}

// TooLarge returns the error for a file past a limit.
func TooLarge(format string, args ...any) error {
	return status.Errorf(status.OutOfMemory, format, args...)
}
