package scalar

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Text returns a scalar as a plan prints it.
func Text(value any) string {
	switch x := value.(type) {
	case bool:
		return Choose(x, "TRUE", "FALSE")
	case float32:
		return floatText(float64(x), 32)
	case float64:
		return floatText(x, 64)
	}
	return fmt.Sprint(value)
}

// floatText spells a float as Java does: 1.0, 1.0E-4, 1.0E7, NaN, Infinity.
func floatText(x float64, size int) string {
	magnitude := math.Abs(x)
	if math.IsNaN(x - x) {
		return Choose(x < 0, "-", "") + Choose(math.IsNaN(x), "NaN", "Infinity")
	}
	format := Choose[byte](x == 0 || 1e-3 <= magnitude && magnitude < 1e7, 'f', 'E')
	digits, exponent, scaled := strings.Cut(strconv.FormatFloat(x, format, -1, size), "E")
	power, _ := strconv.Atoi(exponent)
	return digits + Choose(strings.Contains(digits, "."), "", ".0") + Choose(scaled, "E"+strconv.Itoa(power), "")
}
