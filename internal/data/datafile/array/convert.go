package array

import (
	"math"

	"github.com/opcc/opcc/internal/data/elem"
)

// Lossless is the type to read as when the caller names none: Float32 for floats of at most that size, and Float64
// for all else. An integer that Float64 cannot hold is then an error.
const Lossless = elem.Invalid

// MaxExact is the bound up to which float64 holds every integer.
const MaxExact = 1 << 53

// FitsFloat reports whether float64 holds an integer exactly.
func FitsFloat[T int64 | uint64](n T) bool {
	x := float64(n)
	if x >= 1<<64 || x >= 1<<63 && T(0)-1 < 0 { // rounded up past the type's range
		return false
	}
	return T(x) == n
}

// WouldRound is the message for an integer that does not fit a float64.
const WouldRound = `f64 cannot hold the integer %v exactly; read it as an int, or pass value_type="double" to round it`

// resultType returns the type that reading as a type gives for a stored one.
func resultType(stored, as elem.Type) elem.Type {
	switch {
	case as != Lossless:
		return as
	case stored.IsFloat() && stored != elem.Float64:
		return elem.Float32
	}
	return elem.Float64
}

// Holds reports whether n is in the range of an integer type.
func Holds(t elem.Type, n int64) bool {
	least, most := elem.Range(t)
	return n >= least && uint64(max(n, 0)) <= most
}

// checkFit fails for the first cell that cannot be read as a type. Only a float that the caller names may round, and
// any number may become a Bool.
func checkFit(cells elem.Slice, as elem.Type) error {
	from := cells.Type
	switch {
	case as == Lossless && from.IsInteger() && from.Size() == 8 && from.IsSigned():
		return checkEach(cells, FitsFloat[int64], WouldRound)
	case as == Lossless && from == elem.Uint64:
		return checkEach(cells, FitsFloat[uint64], WouldRound)
	case !as.IsInteger() || as == from:
		return nil
	}
	least, most := elem.Range(as)
	misfit := "%v is no " + as.String()
	switch {
	case from.IsFloat():
		return checkEach(cells, func(x float64) bool { return x == math.Trunc(x) && x >= float64(least) && x < float64(most)+1 }, misfit)
	case from.IsSigned():
		return checkEach(cells, func(n int64) bool { return Holds(as, n) }, misfit)
	}
	return checkEach(cells, func(n uint64) bool { return n <= most }, misfit)
}

func checkEach[T elem.Cell](cells elem.Slice, fits func(T) bool, message string) error {
	for cell := range elem.Values[T](cells) {
		if !fits(cell) {
			return Invalid(message, cell)
		}
	}
	return nil
}

// As converts an array of numbers to a type, or to Lossless. A sparse matrix is made dense if it cannot have that type.
func (a Array) As(as elem.Type, limit Limit) (Array, error) {
	if from, to := a.Cells, resultType(a.Cells.Type, as); from.Type != to {
		limit = limit.Holding(int64(len(from.Bytes())))
		if err := limit.Check(int64(from.Len), elem.Unpacked(to).Size()); err != nil {
			return a, err
		}
		if err := checkFit(from, as); err != nil {
			return a, err
		}
		a.Cells = elem.Make(to, from.Len)
		elem.Convert(a.Cells, from)
	}
	if a.Sparse() && !a.Cells.Type.CanBeSparse() {
		return a.dense(limit)
	}
	return a, nil
}

// dense stores the zeros of a sparse matrix that lists no cell twice.
func (a Array) dense(limit Limit) (Array, error) {
	count, err := a.Shape.Cells()
	if err != nil {
		return a, err
	}
	if err := limit.Check(int64(count), elem.Unpacked(a.Cells.Type).Size()); err != nil {
		return a, err
	}
	cells := elem.Make(a.Cells.Type, count)
	for i := range a.Shape[0] {
		for j, k := range a.Row(i) {
			at := i*a.Shape[1] + j
			elem.Convert(cells.Sub(at, at+1), a.Cells.Sub(k, k+1))
		}
	}
	return Array{Key: a.Key, Shape: a.Shape, Cells: cells}, nil
}

// Scalar returns an array of one cell as one of no dimensions.
func (a Array) Scalar() Array {
	if a.Cells.Len == 0 { // a sparse zero
		a.Cells = elem.Make(a.Cells.Type, 1)
	}
	return Array{Key: a.Key, Shape: Shape{}, Cells: a.Cells}
}

// Nonzeros counts the cells that are not zero. Strings count as none.
func (a Array) Nonzeros() (n int) {
	if a.Cells.Type == elem.String {
		return 0
	}
	if a.Sparse() {
		a.Cells = a.Cells.Sub(0, a.Offsets[len(a.Offsets)-1])
	}
	for x := range elem.Values[float64](a.Cells) {
		if x != 0 {
			n++
		}
	}
	return n
}
