package array

import (
	"math"
	"slices"
)

// Lossless is the type to read as when the caller names none: float32 for floats of at most that size, and float64
// for all else. An integer that float64 cannot hold is then an error.
const Lossless DType = ""

// MaxExact is the bound up to which float64 holds every integer.
const MaxExact = 1 << 53

// FitsFloat reports whether float64 holds an integer exactly.
func FitsFloat[T int | int64 | uint64](n T) bool {
	x := float64(n)
	if x >= 1<<64 || x >= 1<<63 && T(0)-1 < 0 { // rounded up past the type's range
		return false
	}
	return T(x) == n
}

// WouldRound is the message for an integer that does not fit a float64.
const WouldRound = `f64 cannot hold the integer %v exactly; read it as an int, or pass value_type="double" to round it`

// readInts reads integers of any stored type.
func (v View) readInts(limit Limit) ([]int, error) {
	wide, err := Read[int64](v, limit)
	if err == nil {
		err = limit.Check(int64(len(wide)), 16)
	}
	if err != nil {
		return nil, err
	}
	cells := make([]int, len(wide))
	for i, n := range wide {
		if cells[i] = int(n); v.DType == Uint64 && n < 0 {
			return nil, Invalid("%d is too large for an int", uint64(n))
		} else if int64(cells[i]) != n {
			return nil, Invalid("%d is too large for an int", n)
		}
	}
	return cells, nil
}

// readUnrounded reads 64-bit integers as floats. Only if one is large does it read them again, to see if any was rounded.
func (v View) readUnrounded(limit Limit) ([]float64, error) {
	cells, err := Read[float64](v, limit)
	if err != nil || !slices.ContainsFunc(cells, func(x float64) bool { return math.Abs(x) >= MaxExact }) {
		return cells, err
	}
	wide, err := Read[int64](v, limit.Holding(8*int64(len(cells))))
	for _, n := range wide {
		if v.DType == Uint64 && !FitsFloat(uint64(n)) {
			return nil, Invalid(WouldRound, uint64(n))
		} else if v.DType == Int64 && !FitsFloat(n) {
			return nil, Invalid(WouldRound, n)
		}
	}
	return cells, err
}

// As converts an array of numbers to Float32, Float64, Int64 or Lossless. Only the first two may round.
func (a Array) As(as DType, limit Limit) (_ Array, err error) {
	switch cells := a.Cells.(type) {
	case []float32:
		if as != Float32 && as != Lossless {
			a.Cells, err = convert(cells, as, limit.Holding(4*int64(len(cells))))
		}
	case []float64:
		if as != Float64 && as != Lossless {
			a.Cells, err = convert(cells, as, limit.Holding(8*int64(len(cells))))
		}
	case []int:
		if as == Lossless {
			if i := slices.IndexFunc(cells, func(n int) bool { return !FitsFloat(n) }); i >= 0 {
				return a, Invalid(WouldRound, cells[i])
			}
		}
		if as != Int64 {
			a.Cells, err = convert(cells, as, limit.Holding(8*int64(len(cells))))
		}
	}
	return a, err
}

func convert[T Number](cells []T, as DType, limit Limit) (any, error) {
	if err := limit.Check(int64(len(cells)), 8); err != nil {
		return nil, err
	}
	switch as {
	case Float32:
		return convertEach[float32](cells), nil
	case Int64:
		for _, cell := range cells {
			if x := float64(cell); x != math.Trunc(x) || x < math.MinInt || x >= -math.MinInt {
				return nil, Invalid("%v is no int", cell)
			}
		}
		return convertEach[int](cells), nil
	}
	return convertEach[float64](cells), nil
}

func convertEach[To, From Number](cells []From) []To {
	out := make([]To, len(cells))
	for i, cell := range cells {
		out[i] = To(cell)
	}
	return out
}

// Scalar returns an array of one cell as one of no dimensions.
func (a Array) Scalar() Array {
	if a.Sparse() && len(a.Indices) == 0 {
		switch a.Cells.(type) {
		case []float32:
			a.Cells = []float32{0}
		case []float64:
			a.Cells = []float64{0}
		default:
			a.Cells = []int{0}
		}
	}
	return Array{Key: a.Key, Shape: Shape{}, Cells: a.Cells}
}

// Nonzeros counts the cells that are not zero, in an array of numbers.
func (a Array) Nonzeros() int {
	switch cells := a.Cells.(type) {
	case []float32:
		return nonzeros(cells, a.Offsets)
	case []float64:
		return nonzeros(cells, a.Offsets)
	case []int:
		return nonzeros(cells, a.Offsets)
	}
	return 0
}

func nonzeros[T Number](cells []T, offsets []int) (n int) {
	if offsets != nil {
		cells = cells[:offsets[len(offsets)-1]]
	}
	for _, v := range cells {
		if v != 0 {
			n++
		}
	}
	return n
}
