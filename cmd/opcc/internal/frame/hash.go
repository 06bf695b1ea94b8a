package frame

import (
	"math"
	"unicode/utf16"

	"github.com/opcc/opcc/internal/data/scalar"
)

// HashCode returns Java's hash of a cell, so that features land in the buckets that they have in SystemDS.
func HashCode(c Cell) (hash int32) {
	switch c := c.(type) {
	case string:
		for _, unit := range utf16.Encode([]rune(c)) {
			hash = 31*hash + int32(unit)
		}
	case float64:
		return HashCode(int64(math.Float64bits(c)))
	case int64:
		return int32(c ^ c>>32)
	case bool:
		return scalar.Choose[int32](c, 1, 0)
	}
	return hash
}
