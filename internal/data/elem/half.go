package elem

import (
	"math"

	"github.com/x448/float16"
)

// F16 holds the bits of an IEEE 754 binary16.
type F16 uint16

// BF16 holds the bits of a bfloat16, which are the upper half of a float32's.
type BF16 uint16

// Float32 returns the value, exactly.
func (h F16) Float32() float32 { return float16.Frombits(uint16(h)).Float32() }

// Float32 returns the value, exactly.
func (h BF16) Float32() float32 { return math.Float32frombits(uint32(h) << 16) }

// ToF16 returns the nearest F16, with ties to even.
func ToF16(x float64) F16 { return F16(float16.Fromfloat32(roundToOdd(x))) }

// ToBF16 returns the nearest BF16, with ties to even.
func ToBF16(x float64) BF16 {
	b := math.Float32bits(roundToOdd(x))
	if math.IsNaN(x) {
		const quiet = 0x40
		return BF16(b>>16 | quiet)
	}
	return BF16((b + 0x7fff + b>>16&1) >> 16)
}

// roundToOdd truncates x to a float32, and sets its last bit if that was inexact. Rounding the result to 16 bits gives
// what rounding x would, whereas the nearest float32 may be a tie that x is not.
func roundToOdd(x float64) float32 {
	nearest := float32(x)
	if float64(nearest) == x || math.IsNaN(x) {
		return nearest
	}
	b := math.Float32bits(nearest)
	if math.Abs(float64(nearest)) > math.Abs(x) {
		b--
	}
	return math.Float32frombits(b | 1)
}

// widen returns a float64 that rounds to 16 bits as x does. An integer too long for it is rounded to odd.
func widen[T number](x T) float64 {
	wide := float64(x)
	if isFloat[T]() || math.Abs(wide) < 1<<53 {
		return wide
	}
	const dropped = 1<<11 - 1
	magnitude := uint64(x)
	if x < 0 {
		magnitude = -magnitude
	}
	if magnitude&dropped != 0 {
		magnitude = magnitude&^dropped | (dropped + 1)
	}
	return math.Copysign(float64(magnitude), wide)
}
