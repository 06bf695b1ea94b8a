package onnxtest

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/opcc/opcc/tensor"
)

// Close returns how a result differs from the one wanted, if it does. The type, the shape and integers must be equal.
// Floats may differ in the fifth digit, or by two ULPs if they have 16 bits.
func Close(got, want tensor.Tensor) error { return Within(got, want, 2e-5) }

// Same is [Close] for results that must have the same bits, though any NaN is like another.
func Same(got, want tensor.Tensor) error {
	if a, b := fingerprint([]tensor.Tensor{got}), fingerprint([]tensor.Tensor{want}); a != b {
		return fmt.Errorf("got %s, want %s", a, b)
	}
	return nil
}

// Within is [Close] for another relative error of f32 and f64. A millionth of the largest cell is also allowed.
func Within(got, want tensor.Tensor, relative float64) error {
	if got.Type() != want.Type() || !slices.Equal(got.Shape(), want.Shape()) {
		return fmt.Errorf("got %v%v, want %v%v", got.Type(), got.Shape(), want.Type(), want.Shape())
	}
	var near func(k int) bool
	if want.Type().IsFloat() {
		near = nearFloats(got, want, relative)
	} else {
		a, b := cellsOf(got), cellsOf(want)
		near = func(k int) bool { return a[k] == b[k] }
	}
	for k := range want.Rows() * want.Cols() {
		if !near(k) {
			return fmt.Errorf("cell %d of %v%v is %s, want %s", k, want.Type(), want.Shape(), cellsOf(got)[k], cellsOf(want)[k])
		}
	}
	return nil
}

func nearFloats(got, want tensor.Tensor, relative float64) func(k int) bool {
	switch want.Type() {
	case tensor.Float16:
		relative = 0x1p-9
	case tensor.BFloat16:
		relative = 0x1p-6
	}
	a, b, largest := got.Convert(tensor.Float64).Float64s(), want.Convert(tensor.Float64).Float64s(), 1.0
	for _, x := range b {
		if math.Abs(x) < 1e30 {
			largest = max(largest, math.Abs(x))
		}
	}
	return func(k int) bool {
		if math.IsNaN(b[k]) || math.IsInf(b[k], 0) {
			return a[k] == b[k] || math.IsNaN(a[k]) && math.IsNaN(b[k])
		}
		return math.Abs(a[k]-b[k]) <= relative*math.Abs(b[k])+1e-6*min(largest, 1000)
	}
}

// cellsOf spells each cell exactly.
func cellsOf(t tensor.Tensor) (cells []string) {
	if !t.Type().IsFloat() {
		return tensor.Cells[string](t.Convert(tensor.String))
	}
	for _, x := range t.Convert(tensor.Float64).Float64s() {
		cells = append(cells, strconv.FormatFloat(x, 'g', -1, 64))
	}
	return cells
}
