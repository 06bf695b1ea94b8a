package portable

import "math"

// scale is VSCALEF. Widening to float64 makes any NaN quiet, so the caller says whether x was.
func scale(x, n float64, quiet bool) float64 {
	switch {
	case math.IsNaN(x) && quiet && math.IsInf(n, 0):
		return max(n, 0)
	case math.IsNaN(x) || math.IsNaN(n):
		return x + n
	case math.IsInf(n, 0):
		return x * max(n, 0)
	}
	const ample = 4096 // takes any number out of range
	return math.Ldexp(x, int(max(-ample, min(math.Floor(n), ample))))
}

// The fields of VGETMANT's control byte.
const (
	intervalField = 3
	dropSign      = 4
	negativeIsNaN = 8
)

// The intervals of VGETMANT, other than [1, 2).
const (
	halfToTwo = 1 + iota
	halfToOne
	aroundOne // [3/4, 3/2)
)

// mantissa is VGETMANT.
func mantissa(x float64, control int64) float64 {
	if math.IsNaN(x) || x < 0 && control&negativeIsNaN != 0 {
		return math.NaN()
	}
	m := 1.0
	if x != 0 && !math.IsInf(x, 0) {
		fraction, exponent := math.Frexp(math.Abs(x))
		m = 2 * fraction
		if i := control & intervalField; i == halfToTwo && exponent%2 == 0 || i == halfToOne || i == aroundOne && m >= 1.5 {
			m = fraction
		}
	}
	if control&dropSign != 0 {
		return m
	}
	return math.Copysign(m, x)
}
